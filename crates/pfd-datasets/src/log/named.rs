//! A row in a table's names and units, as the move at ε = 1 and the features that were then observed.

use std::ops::Range;

use super::header::Header;
use super::names::Names;
use super::row::Row;
use super::{Error, Mobility, Shift};
use crate::read::markers::Markers;
use crate::read::number::Notation;
use crate::text::{is_missing, listed};
use crate::{ColumnEncoding, EncodedColumn, Scale};

/// Reads rows so that z = z₀ + εθ + noise holds in every coordinate, if users follow the `shift`.
pub(super) struct Named<'a> {
    shift: &'a Shift,
    missing: Markers<'a>,
    pub agent: usize,
    pub known: Vec<usize>,
    moving: Vec<Moving>,
    /// The movable columns that have limits.
    limited: Vec<String>,
    /// Where only one class reacts: the label's column, all labels, and how many of the first are that class.
    label: Option<(usize, Names, usize)>,
    incomplete_rows: usize,
}

/// A column of the table that users move.
struct Moving {
    name: String,
    features: Range<usize>,
    /// See [`Header::weight`].
    weights: Vec<(usize, f64)>,
    cells: Observed,
}

enum Observed {
    Number(usize, Scale),
    Category(usize, Names),
    /// A column for each of its features.
    Encoded(Vec<usize>),
}

impl<'a> Named<'a> {
    pub fn new(names: &[String], notation: Notation, shift: &'a Shift) -> Result<Self, Error> {
        let header = Header::new(names, shift)?;
        let (mut moving, mut limited, mut first) = (Vec::new(), Vec::new(), 0);
        for column in &shift.encoder.columns {
            let (count, varies) = match &column.encoding {
                ColumnEncoding::Number { scale, .. } => (1, scale.deviation > 0.0),
                ColumnEncoding::Categories { values, .. } => (values.len(), values.len() > 1),
            };
            let features = first..first + count;
            first += count;
            let any = |has: fn(&Mobility) -> bool| shift.mobility[features.clone()].iter().any(has);
            match (varies && any(|can| can.up || can.down), any(|can| can.is_limited)) {
                (false, _) => {}
                (true, true) => limited.push(column.name.clone()),
                (true, false) => moving.push(Moving::new(column, features, &header)?),
            }
        }
        if moving.is_empty() {
            return Err(if limited.is_empty() { Error::NothingMoves } else { Error::AllLimited });
        }
        let label = shift.reacting.as_ref().map(|class| {
            let column = header.column(&class.column, "the label, since only one class reacts")?;
            let labels = Names::new(class.labels.iter().chain(&class.other_labels));
            Ok::<_, Error>((column, labels, class.labels.len()))
        });
        Ok(Self {
            shift,
            missing: Markers::new(&shift.missing, notation),
            label: label.transpose()?,
            agent: header.agent,
            known: header.known,
            moving,
            limited,
            incomplete_rows: 0,
        })
    }

    /// The coordinates of an observation's θ, and of its z.
    pub fn length(&self) -> usize {
        self.moving.iter().map(|column| column.features.len().max(2) - 1).sum()
    }

    /// θ and z; `None` for a user who does not react or lacks a cell. Filling that would hide a move.
    pub fn observation(&mut self, row: &Row) -> Result<Option<[Vec<f64>; 2]>, Error> {
        let mut is_complete = true;
        if let Some((column, labels, reacting)) = &self.label {
            match self.value(row, *column, labels, "one of the table's labels")? {
                Some(label) if label >= *reacting => return Ok(None),
                label => is_complete = label.is_some(),
            }
        }
        let (mut theta, mut z) = (Vec::new(), Vec::new());
        for column in &self.moving {
            let moves = column.features.clone().zip(&column.weights).map(|(k, &(cell, factor))| {
                Ok(self.shift.unit_move(k, row.number(cell)? * factor))
            });
            theta.extend(contrasts(moves.collect::<Result<_, Error>>()?));
            match self.features(row, column)? {
                Some(features) => z.extend(contrasts(features)),
                None => is_complete = false,
            }
        }
        self.incomplete_rows += usize::from(!is_complete);
        Ok(is_complete.then_some([theta, z]))
    }

    /// What the reader of an estimate should know of how the log was read.
    pub fn notes(&self) -> Vec<String> {
        let moving = listed(&Vec::from_iter(self.moving.iter().map(|column| column.name.clone())));
        let of_whom = self.shift.reacting.as_ref().map_or_else(String::new, |class| {
            format!(", where `{}` is {}", class.column, listed(&class.labels))
        });
        let mut notes = vec![format!("ε is in the experiment's units, from {moving}{of_whom}.")];
        if !self.limited.is_empty() {
            notes.push(format!(
                "Not used, since limits cut moves short: {}.",
                listed(&self.limited)
            ));
        }
        if self.incomplete_rows > 0 {
            notes.push(format!("Rows left out for a missing cell: {}.", self.incomplete_rows));
        }
        notes
    }

    /// A column's features as the model sees them.
    fn features(&self, row: &Row, column: &Moving) -> Result<Option<Vec<f64>>, Error> {
        Ok(match &column.cells {
            &Observed::Number(cell, scale) => self.number(row, cell)?.map(|x| vec![scale.apply(x)]),
            Observed::Category(cell, values) => {
                let value = self.value(row, *cell, values, "one of the table's categories")?;
                value.map(|own| (0..column.features.len()).map(|k| f64::from(k == own)).collect())
            }
            Observed::Encoded(cells) => {
                cells.iter().map(|&cell| self.number(row, cell)).collect::<Result<_, _>>()?
            }
        })
    }

    fn number(&self, row: &Row, column: usize) -> Result<Option<f64>, Error> {
        let cell = row.cells[column];
        if self.is_missing(row, column) {
            return Ok(None);
        }
        match ["false", "true"].iter().position(|truth| cell.eq_ignore_ascii_case(truth)) {
            Some(truth) => Ok(Some(truth as f64)),
            None => row.number(column).map(Some),
        }
    }

    /// The position of a cell among `values`, of which one may be spelled like a missing cell.
    fn value(
        &self,
        row: &Row,
        column: usize,
        values: &Names,
        expected: &'static str,
    ) -> Result<Option<usize>, Error> {
        let cell = row.cells[column];
        let as_number = || values.position(&row.notation.read(cell)?.value.to_string());
        match values.position(cell).or_else(as_number) {
            None if !self.is_missing(row, column) => Err(row.bad_cell(column, expected)),
            found => Ok(found),
        }
    }

    fn is_missing(&self, row: &Row, column: usize) -> bool {
        let cell = row.cells[column];
        is_missing(cell)
            || self.missing.has_word(cell)
            || row
                .notation
                .read(cell)
                .is_some_and(|read| self.missing.has_number_or_single(read.value))
    }
}

impl Moving {
    fn new(column: &EncodedColumn, features: Range<usize>, header: &Header) -> Result<Self, Error> {
        let weights = features.clone().map(|k| header.weight(k)).collect::<Result<_, _>>()?;
        let own = || header.column(&column.name, "what each user showed in that movable column");
        let cells = match &column.encoding {
            _ if !header.z.is_empty() => Observed::Encoded(header.z[features.clone()].to_vec()),
            ColumnEncoding::Number { scale, .. } => Observed::Number(own()?, *scale),
            ColumnEncoding::Categories { values, .. } => {
                Observed::Category(own()?, Names::new(values))
            }
        };
        Ok(Self { name: column.name.clone(), features, weights, cells })
    }
}

/// One number as it is, and several as their orthonormal Helmert contrasts. The shares of a column's
/// categories sum to 1, so only differences between them can move.
fn contrasts(values: Vec<f64>) -> Vec<f64> {
    if values.len() == 1 {
        return values;
    }
    let mut sum = 0.0;
    let contrast = |(&[before, value], count): (&[f64; 2], u32)| {
        let count = f64::from(count);
        sum += before;
        (count * value - sum) / (count * (count + 1.0)).sqrt()
    };
    values.array_windows().zip(1..).map(contrast).collect()
}
