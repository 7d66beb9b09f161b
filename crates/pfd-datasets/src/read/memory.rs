//! Columns that a program already holds.

use super::builder::Builder;
use super::number::Notation;
use super::{Error, Layout, Reading};
use crate::{Table, limits};

/// The cells of one column.
#[derive(Clone, Debug, PartialEq)]
pub enum Cells {
    /// NaN is a missing cell.
    Numbers(Vec<f64>),
    /// Read like the cells of a CSV file: `12` is a number, and an empty one is missing.
    Text(Vec<String>),
    /// [`Self::Text`] that stands for categories, even where it is numbers.
    Categories(Vec<String>),
}

impl Cells {
    fn len(&self) -> usize {
        match self {
            Self::Numbers(cells) => cells.len(),
            Self::Text(cells) | Self::Categories(cells) => cells.len(),
        }
    }
}

impl Table {
    /// A table of equally long columns, whose names may be empty. Cells that equal one of the
    /// `missing` markers count as missing. Where a message names a line, that is the row from 1.
    pub fn from_columns(columns: &[(String, Cells)], missing: &[String]) -> Result<Self, Error> {
        let rows = columns.first().map_or(0, |(_, cells)| cells.len());
        limits::COLUMNS.check(columns.len(), 1)?;
        limits::check_size(rows, columns.len(), rows)?;
        let reading = Reading { missing: missing.to_vec(), ..Reading::default() };
        let mut builder = Builder::new(Notation::Plain, &reading);
        for (index, (name, cells)) in columns.iter().enumerate() {
            if cells.len() != rows {
                let found = cells.len();
                return Err(Error::ColumnLength { column: index + 1, expected: rows, found });
            }
            builder.add_cells(name.trim(), cells);
        }
        let header = columns.iter().any(|(name, _)| !name.is_empty());
        let layout = Layout { header, ..Layout::default() };
        if rows == 0 { Err(Error::Empty) } else { Ok(builder.finish(layout)) }
    }
}
