//! How a row of the table becomes a row that the model sees.

use pfd_core::Rows;

use super::categories::Categories;
use super::label::Label;
use super::roles::Roles;
use super::sparse;
use super::standardize::Scale;
use crate::column::Column;
use crate::sparse_rows::SparseRows;
use crate::{
    ColumnEncoding, EncodedColumn, Encoder, Error, Examples, Feature, Preparation, Role, Table,
    limits,
};

const BATCH_CELLS: usize = 1 << 18;

/// The fills, scales and categories that are fitted to the training rows.
pub(super) struct Encoding<'a> {
    writers: Vec<(&'a Column, Writer)>,
    pub features: Vec<Feature>,
    intercept: bool,
    /// At most how many entries the rows have, if they stay sparse.
    entries: Option<usize>,
}

/// A [`ColumnEncoding`] that knows the cells of one table's column.
pub(super) enum Writer {
    Number {
        fill: f64,
        scale: Scale,
    },
    /// Indicators stay 0 and 1: standardised, a rare category would be a huge outlier.
    OneHot {
        categories: Categories,
        fill: Vec<f64>,
    },
}

impl<'a> Encoding<'a> {
    pub fn fit(
        table: &'a Table,
        preparation: &Preparation,
        roles: &Roles,
        label: &Label,
        train: &[usize],
    ) -> Result<Self, Error> {
        let mut train = train.to_vec();
        train.sort_unstable();
        let mut writers = Vec::new();
        let mut features = Vec::new();
        for &position in &roles.features {
            let column = &table.columns[position];
            let writer = match roles.each[position] {
                Role::Categorical => Writer::one_hot(column, &label.rows, &train)?,
                _ => Writer::number(column, preparation.standardize, &train),
            };
            features.extend(writer.features(&column.name, position));
            writers.push((column, writer));
        }
        let encoding = Self { features, ..Self::of(table, writers, preparation.intercept) };
        encoding.check_size(table, preparation, label.rows.len()).map(|()| encoding)
    }

    /// Of what was fitted before, for the columns of any `table`. It lists no features.
    pub fn of(table: &Table, writers: Vec<(&'a Column, Writer)>, intercept: bool) -> Self {
        let entries = sparse::entries(&writers, table.rows());
        Self { writers, features: Vec::new(), intercept, entries }
    }

    /// Whether so many encoded `rows` of the table are within the limits.
    pub fn check_size(
        &self,
        table: &Table,
        preparation: &Preparation,
        rows: usize,
    ) -> Result<(), Error> {
        let cells = rows * (self.width() - usize::from(self.intercept));
        if self.entries.is_none() && cells > limits::CELLS.most {
            return Err(Error::TooLarge { found: cells, limit: limits::CELLS });
        }
        let dense = table.rows() * Rows::stride_for(self.width()) * size_of::<f64>();
        let sparse = self.entries.map(|all| all * SparseRows::BYTES_PER_ENTRY);
        table.check_memory(preparation, sparse.unwrap_or(dense))
    }

    /// How many rows to encode at a time where they need not be kept. Sparse ones cost least all at once.
    pub fn batch(&self) -> usize {
        if self.entries.is_some() { usize::MAX } else { (BATCH_CELLS / self.width()).max(1) }
    }

    pub fn width(&self) -> usize {
        let features = self.writers.iter().map(|(_, writer)| sparse::width(writer));
        features.sum::<usize>() + usize::from(self.intercept)
    }

    pub fn encoder(&self) -> Encoder {
        let columns = self.writers.iter().map(|(column, writer)| EncodedColumn {
            name: column.name.clone(),
            encoding: match writer {
                &Writer::Number { fill, scale } => ColumnEncoding::Number { fill, scale },
                Writer::OneHot { categories, fill } => ColumnEncoding::Categories {
                    values: categories.names.clone(),
                    fill: fill.clone(),
                },
            },
        });
        Encoder { columns: columns.collect(), intercept: self.intercept }
    }

    /// `labels` has one for every row of the table.
    pub fn apply(&self, labels: &[f64], rows: &[usize]) -> Result<Examples, Error> {
        let labels = rows.iter().map(|&row| labels[row]).collect();
        if self.entries.is_some() {
            return Ok(Examples::of_sparse(
                sparse::encode(&self.writers, self.intercept, rows),
                labels,
            ));
        }
        Examples::new(self.dense(rows), labels)
    }

    /// The features of these `rows`, written out in full.
    pub fn dense(&self, rows: &[usize]) -> Rows {
        let mut encoded = Rows::zeros(rows.len(), self.width());
        // In file order, every column is read front to back.
        let mut places: Vec<(usize, usize)> = rows.iter().copied().zip(0..).collect();
        places.sort_unstable();
        for (row, place) in places {
            let mut rest = &mut encoded[place];
            for (column, writer) in &self.writers {
                let written = writer.write(column, row, rest);
                rest = &mut rest[written..];
            }
            // What is left is the intercept, if there is one.
            rest.fill(1.0);
        }
        encoded
    }

    /// Gives a numeric `feature` another fill and scale.
    pub fn refit(&mut self, roles: &Roles, feature: usize, fill: f64, scale: Scale) {
        let feature = &mut self.features[feature];
        (feature.fill, feature.scale) = (fill, scale);
        if let Some(at) = roles.features.iter().position(|&column| column == feature.column) {
            self.writers[at].1 = Writer::Number { fill, scale };
        }
    }
}

impl Writer {
    fn number(column: &Column, standardize: bool, train: &[usize]) -> Self {
        if let Some(cells) = column.sparse() {
            let (fill, scale) = sparse::fit(cells, standardize, train);
            return Self::Number { fill, scale };
        }
        let values = train.iter().map(|&row| column.number(row));
        let mut values: Vec<f64> = values.filter(|value| !value.is_nan()).collect();
        let fill = if values.is_empty() { 0.0 } else { Scale::mean(&values) };
        values.resize(train.len(), fill);
        let scale = if standardize { Scale::fit(&values) } else { Scale::IDENTITY };
        Self::Number { fill, scale }
    }

    /// The categories are those of all `labelled` rows, so that the seed does not change them.
    fn one_hot(column: &Column, labelled: &[usize], train: &[usize]) -> Result<Self, Error> {
        let categories = Categories::of(column, labelled, limits::CATEGORIES.most);
        let categories = categories.ok_or_else(|| Error::ManyCategories(column.name.clone()))?;
        let mut counts = vec![0.0; categories.names.len()];
        for place in train.iter().filter_map(|&row| categories.place(column.cell(row))) {
            counts[place] += 1.0;
        }
        let total = counts.iter().sum::<f64>().max(1.0);
        Ok(Self::OneHot { categories, fill: counts.iter().map(|count| count / total).collect() })
    }

    fn features(&self, name: &str, column: usize) -> Vec<Feature> {
        let feature = |name, fill, scale| Feature { name, column, fill, scale };
        match self {
            &Self::Number { fill, scale } => vec![feature(name.to_owned(), fill, scale)],
            Self::OneHot { categories, fill } => {
                let names = categories.names.iter().map(|value| format!("{name}={value}"));
                names.zip(fill).map(|(name, &fill)| feature(name, fill, Scale::IDENTITY)).collect()
            }
        }
    }

    /// Writes one cell at the front of `zeros`, and returns how many features it makes.
    #[inline]
    pub fn write(&self, column: &Column, row: usize, zeros: &mut [f64]) -> usize {
        match self {
            &Self::Number { fill, scale } => {
                let value = column.number(row);
                zeros[0] = scale.apply(if value.is_nan() { fill } else { value });
                1
            }
            Self::OneHot { categories, fill } => {
                match categories.place(column.cell(row)) {
                    Some(place) => zeros[place] = 1.0,
                    None => zeros[..fill.len()].copy_from_slice(fill),
                }
                fill.len()
            }
        }
    }
}
