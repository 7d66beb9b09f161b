//! Encoding another table as the training table was: one to predict on, or to test on.

mod cells;
mod classes;
mod columns;
mod mismatch;
mod test_rows;

use std::borrow::Cow;

pub use classes::{Class, LabelType};
use columns::Finder;
pub use mismatch::Mismatch;

use super::categories::Categories;
use super::encode::{Encoding, Writer};
use crate::column::{Cell, Column};
use crate::read::Reading;
use crate::text::listed;
use crate::{
    ColumnEncoding, EncodedColumn, Encoder, Error, Examples, Preparation, PreprocessingReport,
    Table,
};

/// All that it takes to read and encode a table as the training table was.
///
/// Columns are matched by name, and others are ignored. A table without names must have the training
/// table's columns in their order, with or without the label, or else just those that the model uses.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Preprocessing {
    /// The name of the label's column.
    pub label: String,
    /// The classes by their numbers, so that of two the positive one is last. A regression has none.
    pub classes: Vec<Class>,
    /// The training table's [`Reading::missing`].
    pub missing: Vec<String>,
    /// What was fitted to its rows.
    pub encoder: Encoder,
    /// Whether it named its columns.
    header: bool,
    positions: Positions,
}

/// Where things stood among the training table's columns, from 0.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Positions {
    columns: usize,
    label: usize,
    /// One for each column of the encoder.
    features: Vec<usize>,
}

impl Preprocessing {
    /// Of the table that was read with these `missing` markers, and prepared as `report` says.
    pub fn of(report: &PreprocessingReport, missing: &[String]) -> Self {
        let mut features = Vec::from_iter(report.features.iter().map(|feature| feature.column));
        features.dedup();
        let mut encoder = report.encoder.clone();
        // A column that is declared to hold categories, and is empty, makes no feature.
        encoder.columns.retain(|column| {
            !matches!(&column.encoding, ColumnEncoding::Categories { values, .. } if values.is_empty())
        });
        let label = report.columns.iter().position(|column| column.name == report.label);
        Self {
            label: report.label.clone(),
            classes: classes::of(&report.target),
            missing: missing.to_vec(),
            encoder,
            header: report.layout.header,
            positions: Positions {
                columns: report.columns.len(),
                label: label.unwrap_or(0),
                features,
            },
        }
    }

    /// How to read another table: as `stated`, and with what is known from training.
    pub fn reading(&self, mut stated: Reading) -> Reading {
        stated.missing.extend_from_slice(&self.missing);
        // A few rows may not show that the first is a header.
        stated.header = stated.header.or(self.header.then_some(true));
        for EncodedColumn { name, encoding } in &self.encoder.columns {
            if matches!(encoding, ColumnEncoding::Categories { values, .. } if cells::need_spelling(values))
            {
                stated.spelled.push(name.clone());
            }
        }
        if cells::need_spelling(&self.labels().0) {
            stated.spelled.push(self.label.clone());
        }
        stated
    }

    /// The rows of `table` that have a label, as a model sees them.
    pub fn examples(&self, table: &Table) -> Result<Examples, Error> {
        let labels = self.label_values(table)?;
        let rows = Vec::from_iter((0..table.rows()).filter(|&row| !labels[row].is_nan()));
        Ok(self.encode(table, &Preparation::default(), &labels, &rows)?.0)
    }

    /// Shows `visit` all rows in their order, some at a time. Returns sentences on what was filled.
    pub fn in_batches(
        &self,
        table: &Table,
        mut visit: impl FnMut(&Examples) -> Result<(), Error>,
    ) -> Result<Vec<String>, Error> {
        let (rows, labels) = (Vec::from_iter(0..table.rows()), vec![0.0; table.rows()]);
        let each = |encoding: &Encoding| {
            rows.chunks(encoding.batch())
                .try_for_each(|batch| visit(&encoding.apply(&labels, batch)?))
        };
        Ok(self.with_encoding(table, &rows, each)?.1)
    }

    /// These `rows`, within the memory of `preparation`. `labels` has one for every row of the table.
    fn encode(
        &self,
        table: &Table,
        preparation: &Preparation,
        labels: &[f64],
        rows: &[usize],
    ) -> Result<(Examples, Vec<String>), Error> {
        self.with_encoding(table, rows, |encoding| {
            encoding.check_size(table, preparation, rows.len())?;
            encoding.apply(labels, rows)
        })
    }

    /// What `act` makes of the table's encoding, and sentences on what is filled in these `rows`.
    fn with_encoding<T>(
        &self,
        table: &Table,
        rows: &[usize],
        act: impl FnOnce(&Encoding) -> Result<T, Error>,
    ) -> Result<(T, Vec<String>), Error> {
        let (mut columns, mut writers, mut notes) =
            (Vec::<Cow<Column>>::new(), Vec::new(), Vec::new());
        for (found, used) in
            Finder::new(table, self).features()?.into_iter().zip(&self.encoder.columns)
        {
            match &used.encoding {
                &ColumnEncoding::Number { fill, scale } => {
                    columns.push(cells::numbers(found, table.rows())?);
                    writers.push(Writer::Number { fill, scale });
                }
                ColumnEncoding::Categories { values, fill } => {
                    let cells::Matches { known, unseen } =
                        cells::among(values, &found.1, table.rows())?;
                    notes.extend((!unseen.is_empty()).then(|| {
                        let (name, unseen) = (&used.name, listed(&unseen));
                        format!(
                            "In `{name}`, what training did not have counts as missing: {unseen}."
                        )
                    }));
                    columns.push(found.1);
                    let categories = Categories::matching(values.clone(), known);
                    writers.push(Writer::OneHot { categories, fill: fill.clone() });
                }
            }
        }
        let filled: usize = columns.iter().map(|column| column.missing_in(rows)).sum();
        notes.extend(
            (filled > 0).then(|| format!("Missing cells filled from the training rows: {filled}.")),
        );
        let writers = columns.iter().map(|column| &**column).zip(writers).collect();
        Ok((act(&Encoding::of(table, writers, self.encoder.intercept))?, notes))
    }

    /// Refuses parts that do not fit each other, as in a file that was edited.
    pub(crate) fn check(&self) -> Result<(), pfd_core::Error> {
        use pfd_core::Error;
        let Positions { columns, label, features } = &self.positions;
        Error::check_length("the columns' positions", features.len(), self.encoder.columns.len())?;
        for &position in features.iter().chain([label]) {
            Error::check(
                "a column's position",
                position as f64,
                position < *columns,
                "in the table",
            )?;
        }
        let is_apart = !features.contains(label);
        Error::check("the label's position", *label as f64, is_apart, "no feature's")?;
        self.encoder.columns.iter().try_for_each(|column| match &column.encoding {
            ColumnEncoding::Categories { values, fill } => {
                Error::check_length("a column's fill", fill.len(), values.len())
            }
            ColumnEncoding::Number { .. } => Ok(()),
        })
    }

    /// Every label of training, and the class of each.
    fn labels(&self) -> (Vec<String>, Vec<usize>) {
        let each = self.classes.iter().enumerate();
        each.flat_map(|(number, class)| {
            class.labels.iter().map(move |label| (label.clone(), number))
        })
        .unzip()
    }

    /// For each row its class or its number, and NaN if it has none.
    fn label_values(&self, table: &Table) -> Result<Vec<f64>, Mismatch> {
        let (found, rows) = (Finder::new(table, self).label()?, table.rows());
        if self.classes.is_empty() {
            let column = cells::numbers(found, rows)?;
            return Ok((0..rows).map(|row| column.number(row)).collect());
        }
        let (labels, classes) = self.labels();
        let cells::Matches { known, unseen } = cells::among(&labels, &found.1, rows)?;
        if !unseen.is_empty() {
            let (name, unseen, known) = (self.label.clone(), listed(&unseen), listed(&labels));
            return Err(Mismatch::UnknownLabels { name, unseen, known });
        }
        let labels = Categories::matching(labels, known);
        let class = |cell: Cell| labels.place(cell).map_or(f64::NAN, |place| classes[place] as f64);
        Ok((0..rows).map(|row| class(found.1.cell(row))).collect())
    }
}
