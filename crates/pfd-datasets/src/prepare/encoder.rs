//! What was fitted to the training rows, as plain data.

use super::standardize::Scale;

/// How the rows of a table become those that a model sees. It names its columns, so it can be
/// saved, and applied to any table that has them.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Encoder {
    /// The columns that become features, in the model's order.
    pub columns: Vec<EncodedColumn>,
    /// Whether a last coordinate is 1 in every row.
    pub intercept: bool,
}

/// One column that a model uses.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct EncodedColumn {
    /// Its name.
    pub name: String,
    /// What becomes of its cells.
    pub encoding: ColumnEncoding,
}

/// What becomes of the cells of one column.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "kebab-case"))]
pub enum ColumnEncoding {
    /// One feature.
    Number {
        /// What a missing cell gets, in the table's units.
        fill: f64,
        /// From the table's units to the model's.
        scale: Scale,
    },
    /// One feature for each value: 1 where the cell has it, and otherwise 0.
    Categories {
        /// The values.
        values: Vec<String>,
        /// What a missing cell gets, and one with another value: each value's share in training.
        fill: Vec<f64>,
    },
}

impl Encoder {
    /// For each feature its name, as in [`crate::Feature::name`], and its scale.
    pub fn features(&self) -> Vec<(String, Scale)> {
        let of_column = |EncodedColumn { name, encoding }: &EncodedColumn| match encoding {
            ColumnEncoding::Number { scale, .. } => vec![(name.clone(), *scale)],
            ColumnEncoding::Categories { values, .. } => {
                values.iter().map(|value| (format!("{name}={value}"), Scale::IDENTITY)).collect()
            }
        };
        self.columns.iter().flat_map(of_column).collect()
    }

    /// The length of an encoded row, with the intercept.
    pub fn width(&self) -> usize {
        let features = self.columns.iter().map(|column| match &column.encoding {
            ColumnEncoding::Number { .. } => 1,
            ColumnEncoding::Categories { values, .. } => values.len(),
        });
        features.sum::<usize>() + usize::from(self.intercept)
    }
}
