//! What each row counts for.

use std::collections::HashMap;

use super::label::Label;
use super::select;
use crate::column::Cell;
use crate::{Error, Examples, Preparation, Table, Target};

const KEY: &str = "problem.row_weights";
/// Sums and products of weights in this range neither overflow nor vanish.
const USABLE: std::ops::RangeInclusive<f64> = 1e-100..=1e100;

/// What each row counts for in the loss.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "kebab-case"))]
#[non_exhaustive]
pub enum RowWeights {
    /// All the same.
    #[default]
    Equal,
    /// The training rows of each class weigh the same together. Test rows all count the same.
    Balanced,
    /// Its number in this column, which is then no feature. Test rows count by theirs too, and a row
    /// with 0 is left out.
    Column(String),
}

/// The weights of one table's rows.
pub(super) enum Weights {
    Equal,
    Balanced,
    /// One for each row of the table.
    Given(Vec<f64>),
}

/// The position of the column of weights, if there is one.
pub(super) fn column(table: &Table, preparation: &Preparation) -> Result<Option<usize>, Error> {
    let RowWeights::Column(entry) = &preparation.row_weights else { return Ok(None) };
    select::column(KEY, entry, &table.names()).map(Some)
}

impl Weights {
    pub fn find(table: &Table, preparation: &Preparation, label: &Label) -> Result<Self, Error> {
        if let Some(position) = column(table, preparation)? {
            return Self::read(table, position, label);
        }
        match (&preparation.row_weights, &label.target) {
            (RowWeights::Balanced, Target::Number { .. }) => {
                Err(Error::RowWeights("is \"balanced\", but a regression has no classes".into()))
            }
            (RowWeights::Balanced, _) => Ok(Self::Balanced),
            _ => Ok(Self::Equal),
        }
    }

    /// The column at `position`, which must be usable in every row that has a label.
    pub fn read(table: &Table, position: usize, label: &Label) -> Result<Self, Error> {
        let column = &table.columns[position];
        let refuse = |fault: &str| {
            Err(Error::RowWeights(format!("is the column `{}`, which {fault}", column.name)))
        };
        if position == label.column {
            return refuse("is the label; name another, or set `problem.label`");
        }
        for &row in &label.rows {
            let found = match column.cell(row) {
                Cell::Number(weight) if weight == 0.0 || USABLE.contains(&weight) => continue,
                Cell::Number(weight) => format!("{weight:?}"),
                Cell::Missing => "a missing cell".into(),
                Cell::Word(code) => format!("`{}`", column.words[code].text),
                Cell::Unlisted => "text".into(),
            };
            return refuse(&format!(
                "has {found} in row {} of the data; a weight is a number from 1e-100 to 1e100, or 0 \
                 to leave its row out",
                row + 1
            ));
        }
        if label.rows.iter().all(|&row| column.number(row) == 0.0) {
            return refuse("is 0 in every row");
        }
        Ok(Self::Given((0..table.rows()).map(|row| column.number(row)).collect()))
    }

    /// Those of the `rows` that count for anything.
    pub fn counted(&self, mut rows: Vec<usize>) -> Vec<usize> {
        if let Self::Given(weights) = self {
            rows.retain(|&row| weights[row] > 0.0);
        }
        rows
    }

    /// The training `examples` that were made of these `rows`, with their weights.
    pub fn on_training(&self, examples: Examples, rows: &[usize]) -> Result<Examples, Error> {
        let Self::Balanced = self else { return self.on_test(examples, rows) };
        let mut counts = HashMap::<u64, f64>::new();
        examples.labels().iter().for_each(|y| *counts.entry(y.to_bits()).or_default() += 1.0);
        let of_class = rows.len() as f64 / counts.len() as f64;
        let weights = examples.labels().iter().map(|y| of_class / counts[&y.to_bits()]).collect();
        examples.weighted(weights)
    }

    /// Likewise for test rows.
    pub fn on_test(&self, examples: Examples, rows: &[usize]) -> Result<Examples, Error> {
        match self {
            Self::Given(weights) => examples.weighted(rows.iter().map(|&r| weights[r]).collect()),
            _ => Ok(examples),
        }
    }
}
