//! One row of a log, from a file or from memory.

use super::Error;
use crate::read::number::{Notation, is_unclear};

/// A row as long as the header, which can say where it is wrong.
pub(super) struct Row<'a> {
    pub line: usize,
    pub cells: &'a [&'a str],
    pub names: &'a [String],
    pub notation: Notation,
}

impl Row<'_> {
    pub fn name(&self, column: usize) -> Result<&str, Error> {
        match self.cells[column] {
            "" => Err(self.bad_cell(column, "a name")),
            name => Ok(name),
        }
    }

    pub fn numbers(&self, columns: &[usize]) -> Result<Vec<f64>, Error> {
        columns.iter().map(|&column| self.number(column)).collect()
    }

    pub fn number(&self, column: usize) -> Result<f64, Error> {
        let cell = self.cells[column];
        if let Some(number) = self.notation.read(cell) {
            return Ok(number.value);
        }
        if is_unclear(cell) {
            return Err(self.bad_cell(column, "a number with an unmistakable decimal mark"));
        }
        // Numbers that are too large for a table get their own message from the fit.
        let large = cell.parse().ok().filter(|value: &f64| value.is_finite());
        large.ok_or_else(|| self.bad_cell(column, "a finite number"))
    }

    pub fn bad_cell(&self, column: usize, expected: &'static str) -> Error {
        let (name, cell) = (self.names[column].clone(), self.cells[column].into());
        Error::Cell { line: self.line, column: column + 1, name, expected, cell }
    }
}
