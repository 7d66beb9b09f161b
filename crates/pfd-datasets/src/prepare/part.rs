//! Preparing one process's part of a table, with the bits that the whole table gives it.

use std::slice;
use std::sync::Arc;

use pfd_core::Rows;

use super::encode::Encoding;
use super::roles::is_named_like_an_id;
use super::{Dealt, select};
use crate::read::AbridgedTable;
use crate::{
    Dataset, Error, Examples, Partition, Peers, Preparation, PreprocessingReport, RowWeights,
    Scale, Shards, Table,
};

/// For each column of a table, whether its name or the `preparation` makes its every number matter
/// before the rows are dealt.
pub(crate) fn needed_in_full(table: &Table, preparation: &Preparation) -> Vec<bool> {
    let Preparation { label, categorical, groups, partition, row_weights, .. } = preparation;
    let mut entries = Vec::from_iter(label.iter().chain(categorical).chain(groups));
    if let Partition::Column(entry) = partition {
        entries.push(entry);
    }
    if let RowWeights::Column(entry) = row_weights {
        entries.push(entry);
    }
    let names = table.names();
    // The first often numbers the rows, and the last is the default label.
    let is_outer = |k: usize| k == 0 || k + 1 == names.len();
    let mut needed =
        Vec::from_iter((0..names.len()).map(|k| is_outer(k) || is_named_like_an_id(names[k])));
    // An entry that picks no column is refused later, under its own key.
    let picked = |entry| select::columns("", slice::from_ref(entry), &names).unwrap_or_default();
    entries.into_iter().flat_map(picked).for_each(|column| needed[column] = true);
    needed
}

/// What becomes of one row of the table.
#[derive(Clone, Copy, Default)]
struct Use {
    is_labelled: bool,
    trains: bool,
    /// Its position among the rows that are held here: those for training, and then those for testing.
    place: Option<u32>,
}

/// The running sums of one abridged feature. They have the terms of [`Scale::fit`] in its order:
/// the training rows that have a number as they stand in the file, and then those that are filled.
#[derive(Clone, Copy, Default)]
struct Sums {
    feature: usize,
    origin: Option<f64>,
    numbers: usize,
    offsets: f64,
    squares: f64,
    /// In all labelled rows.
    missing: usize,
}

impl Sums {
    /// The fill of so many training `rows`, and their mean.
    fn means(&self, rows: usize) -> [f64; 2] {
        let Some(origin) = self.origin else { return [0.0; 2] };
        let fill = origin + self.offsets / self.numbers as f64;
        let offsets = (self.numbers..rows).fold(self.offsets, |sum, _| sum + (fill - origin));
        [fill, origin + offsets / rows as f64]
    }

    fn scale(&self, rows: usize) -> Scale {
        let [fill, mean] = self.means(rows);
        let squares = (self.numbers..rows).fold(self.squares, |sum, _| sum + (fill - mean).powi(2));
        Scale { mean, deviation: (squares / rows as f64).sqrt() }
    }
}

impl AbridgedTable {
    /// [`Table::prepare_with_report`] with the training rows of this process's agents alone, and all
    /// test rows. It reads the file once for the means, and once more to standardise.
    pub fn prepare_part(
        &self,
        preparation: &Preparation,
        peers: Arc<dyn Peers>,
    ) -> Result<(Dataset, PreprocessingReport), Error> {
        let (table, intercept) = (&self.table, preparation.intercept);
        let dealt = table.deal(preparation)?;
        let Dealt { label, weights, roles, sizes, train, test, .. } = &dealt;
        let labels = |rows: &[usize]| Vec::from_iter(rows.iter().map(|&row| label.values[row]));
        let outline = Examples::new(Rows::zeros(train.len(), 0), labels(train))?;
        let outline = Shards::new(weights.on_training(outline, train)?, sizes)?;
        let own = &train[outline.rows_of(peers.agents_of(peers.rank_and_size().0, sizes.len()))];

        // What this fits and writes for abridged columns is replaced below.
        let unlimited = Preparation { memory: None, ..preparation.clone() };
        let mut encoding = Encoding::fit(table, &unlimited, roles, label, train)?;
        let numbers = (own.len() + test.len()) * Rows::stride_for(encoding.width());
        table.check_memory(preparation, numbers * size_of::<f64>())?;
        let mut held = [own, test].map(|rows| encoding.dense(rows));

        let mut uses = vec![Use::default(); table.rows()];
        label.rows.iter().for_each(|&row| uses[row].is_labelled = true);
        train.iter().for_each(|&row| uses[row].trains = true);
        own.iter().chain(test).zip(0..).for_each(|(&row, place)| uses[row].place = Some(place));
        let mut each = vec![None; table.columns.len()];
        for (feature, of) in encoding.features.iter().enumerate() {
            let is_abridged = table.columns[of.column].abridged.is_some();
            each[of.column] = is_abridged.then_some(Sums { feature, ..Sums::default() });
        }
        self.take_numbers(&uses, &mut each, &mut held)?;
        if preparation.standardize {
            self.add_squares(&uses, &mut each, train.len())?;
        }

        let mut fits = Vec::new();
        for sums in each.iter().flatten() {
            let [fill, _] = sums.means(train.len());
            let scale =
                if preparation.standardize { sums.scale(train.len()) } else { Scale::IDENTITY };
            encoding.refit(roles, sums.feature, fill, scale);
            fits.push((sums.feature, fill, scale));
        }
        for row in held.iter_mut().flat_map(|rows| rows.iter_mut()) {
            for &(k, fill, scale) in &fits {
                row[k] = scale.apply(if row[k].is_nan() { fill } else { row[k] });
            }
        }
        let [own, tested] = held;
        let test = weights.on_test(Examples::new(tested, labels(test))?, test)?;
        let data = Dataset { train: Shards::part(outline, own, peers), test, intercept };
        let mut report = dealt.report(table, encoding);
        for (column, sums) in report.columns.iter_mut().zip(each) {
            column.missing = sums.map_or(column.missing, |sums| sums.missing);
        }
        Ok((data, report))
    }

    /// Sums each abridged feature for its mean, and writes its numbers to the `held` rows as they are.
    fn take_numbers(
        &self,
        uses: &[Use],
        each: &mut [Option<Sums>],
        [train, test]: &mut [Rows; 2],
    ) -> Result<(), Error> {
        self.for_each_number(|row, column, value| {
            let (Some(sums), Use { is_labelled, trains, place }) = (&mut each[column], uses[row])
            else {
                return;
            };
            sums.missing += usize::from(is_labelled && value.is_nan());
            if trains && !value.is_nan() {
                sums.offsets += value - *sums.origin.get_or_insert(value);
                sums.numbers += 1;
            }
            match place.map(|place| place as usize) {
                Some(place) if place < train.len() => train[place][sums.feature] = value,
                Some(place) => test[place - train.len()][sums.feature] = value,
                None => {}
            }
        })
    }

    fn add_squares(
        &self,
        uses: &[Use],
        each: &mut [Option<Sums>],
        rows: usize,
    ) -> Result<(), Error> {
        let means = Vec::from_iter(each.iter().map(|sums| sums.unwrap_or_default().means(rows)[1]));
        self.for_each_number(|row, column, value| {
            if let Some(sums) =
                each[column].as_mut().filter(|_| uses[row].trains && !value.is_nan())
            {
                sums.squares += (value - means[column]).powi(2);
            }
        })
    }
}
