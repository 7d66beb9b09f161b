//! What became of each part of a table.

use std::ops::Range;

use super::encode::Encoding;
use super::label::Label;
use super::roles::{counts_rows, is_named_like_an_id};
use super::select;
use crate::read::Layout;
use crate::{Encoder, Error, Grouping, Role, Scale, Table, Target};

/// How a table was read and prepared, for the user to check.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PreprocessingReport {
    /// How the file is written.
    pub layout: Layout,
    /// The rows that have a label.
    pub rows: usize,
    /// The rows that were left out for having none.
    pub unlabelled_rows: usize,
    /// Those of [`Self::rows`] that were left out for having the weight 0.
    pub weightless_rows: usize,
    /// The name of the label's column.
    pub label: String,
    /// What is predicted.
    pub target: Target,
    /// Every column of the table.
    pub columns: Vec<ColumnReport>,
    /// The coordinates of θ, without the intercept.
    pub features: Vec<Feature>,
    /// What was fitted to the training rows, for use on other tables.
    pub encoder: Encoder,
    /// The test rows' groups.
    pub groupings: Vec<Grouping>,
    /// What was filled or left out in [test rows of another table](Table::test_rows), in sentences.
    pub test_notes: Vec<String>,
    /// For each column, where its features are.
    pub(super) spans: Vec<Range<usize>>,
}

/// What became of one column.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct ColumnReport {
    /// Its name, which no other column has.
    pub name: String,
    /// What it is used for.
    pub role: Role,
    /// The cells of a feature that were filled from the training rows.
    pub missing: usize,
    /// Whether it is used as a number, although it looks like an identifier.
    pub may_be_identifier: bool,
}

/// One coordinate of θ.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Feature {
    /// The column's name, or `column=value` for a category.
    pub name: String,
    /// Its column's position in [`PreprocessingReport::columns`].
    pub column: usize,
    /// What a missing cell gets: the mean of the training rows, before standardising.
    pub fill: f64,
    /// From the table's units to the model's; the identity for a category, and without standardising.
    pub scale: Scale,
}

impl PreprocessingReport {
    pub(super) fn new(table: &Table, label: Label, roles: &[Role], encoding: Encoding) -> Self {
        let columns = table.columns.iter().zip(roles).map(|(column, &role)| ColumnReport {
            name: column.name.clone(),
            role,
            missing: if let Role::LeftOut(_) = role { 0 } else { column.missing_in(&label.rows) },
            may_be_identifier: role == Role::Numeric
                && (is_named_like_an_id(&column.name) || counts_rows(table, column)),
        });
        let mut spans = vec![0..0; roles.len()];
        for (position, feature) in encoding.features.iter().enumerate() {
            let span = &mut spans[feature.column];
            *span = if span.end == 0 { position } else { span.start }..position + 1;
        }
        Self {
            spans,
            layout: table.layout().clone(),
            rows: label.rows.len(),
            unlabelled_rows: table.rows() - label.rows.len(),
            weightless_rows: 0,
            groupings: Vec::new(),
            test_notes: Vec::new(),
            label: table.columns[label.column].name.clone(),
            columns: columns.collect(),
            target: label.target,
            encoder: encoding.encoder(),
            features: encoding.features,
        }
    }

    /// The cells of all features that were filled.
    pub fn missing_cells(&self) -> usize {
        self.columns.iter().map(|column| column.missing).sum()
    }

    /// The features that a column, counted from 0, became.
    pub fn features_of(&self, column: usize) -> impl Iterator<Item = &Feature> {
        self.features[self.coordinates_of(column)].iter()
    }

    /// The positions of those among all features.
    pub fn coordinates_of(&self, column: usize) -> Range<usize> {
        self.spans.get(column).cloned().unwrap_or_default()
    }

    /// The positions of the columns that the entries of the setting `key` pick, by name or number.
    pub fn select(&self, key: &'static str, entries: &[String]) -> Result<Vec<usize>, Error> {
        let names: Vec<&str> = self.columns.iter().map(|column| column.name.as_str()).collect();
        select::columns(key, entries, &names)
    }

    /// For each feature, whether it comes from one of `columns`, or by default from a numeric one.
    pub fn movable(&self, columns: Option<&[String]>) -> Result<Vec<bool>, Error> {
        let mut moves: Vec<bool> = self
            .columns
            .iter()
            .map(|known| columns.is_none() && known.role == Role::Numeric)
            .collect();
        let names: Vec<&str> = self.columns.iter().map(|column| column.name.as_str()).collect();
        for column in select::columns("response.movable", columns.unwrap_or_default(), &names)? {
            if !matches!(self.columns[column].role, Role::Numeric | Role::Categorical) {
                return Err(Error::Immovable(names[column].to_owned()));
            }
            moves[column] = true;
        }
        Ok(self.features.iter().map(|feature| moves[feature.column]).collect())
    }
}
