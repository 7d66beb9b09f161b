//! Columns that a program already holds.

use super::budget::Budget;
use super::builder::{Builder, Cells};
use super::number::Notation;
use super::{Error, Layout, Reading};
use crate::{Table, limits};

impl Table {
    /// A table of equally long columns, whose names may be empty. Cells that equal one of the
    /// `missing` markers count as missing. Where a message names a line, that is the row from 1.
    pub fn from_columns(columns: &[(String, Cells)], missing: &[String]) -> Result<Self, Error> {
        Self::read_columns(columns, &Reading { missing: missing.into(), ..Reading::default() })
    }

    /// [`Self::from_columns`] under the `missing`, `not_missing` and `memory` of a [`Reading`].
    pub fn read_columns(columns: &[(String, Cells)], reading: &Reading) -> Result<Self, Error> {
        let rows = columns.first().map_or(0, |(_, cells)| cells.len());
        if let Some(odd) = columns.iter().position(|(_, cells)| cells.len() != rows) {
            let found = columns[odd].1.len();
            return Err(Error::ColumnLength { column: odd + 1, expected: rows, found });
        }
        if rows == 0 {
            return Err(Error::Empty);
        }
        limits::COLUMNS.check(columns.len(), 1)?;
        let stored = columns.iter().map(|(_, cells)| cells.stored()).sum();
        limits::ROWS.check(rows, rows)?;
        limits::CELLS.check(stored, rows)?;
        let budget = Budget::new(reading.memory);
        budget.check(stored, 1)?;

        let mut builder = Builder::new(Notation::Plain, reading, budget);
        for (name, cells) in columns {
            builder.add_cells(name.trim(), cells)?;
        }
        let header = columns.iter().any(|(name, _)| !name.trim().is_empty());
        Ok(builder.finish(Layout { header, ..Layout::default() }))
    }
}
