//! From cells of text to columns, one cell at a time.

use std::collections::HashMap;

use super::markers::Markers;
use super::number::{self, Notation, Number};
use super::{Cells, Error, Layout};
use crate::column::{Cell, Column, Word};
use crate::text::{excerpt, folded};
use crate::{Table, limits};

/// A table that is still growing.
pub(super) struct Builder<'a> {
    reader: CellReader<'a>,
    columns: Vec<Growing>,
    rows: usize,
}

/// Decides whether a cell is a number, a word or missing.
struct CellReader<'a> {
    notation: Notation,
    missing: Markers<'a>,
}

/// A column, and what is needed of it only while cells are added.
struct Growing {
    column: Column,
    /// The code of each word, under its folded form and under each spelling seen.
    codes: HashMap<String, usize>,
    /// The currency or percent sign of the numbers, once there is one that is not 0.
    unit: Option<Option<char>>,
}

impl<'a> Builder<'a> {
    pub fn new(notation: Notation, missing: &'a [String]) -> Self {
        let reader = CellReader { notation, missing: Markers::new(missing, notation) };
        Self { reader, columns: Vec::new(), rows: 0 }
    }

    pub fn add_column(&mut self, name: &str, nominal: bool) {
        self.columns.push(Growing::new(name, nominal));
    }

    /// Adds a column with all its cells, in a table that gets no rows in any other way.
    pub fn add_cells(&mut self, name: &str, cells: &Cells) {
        let mut growing = Growing::new(name, matches!(cells, Cells::Categories(_)));
        self.rows = cells.len();
        for row in 0..self.rows {
            let line = row + 1;
            let cell = match cells {
                Cells::Numbers(numbers) => self.reader.number(&mut growing, numbers[row], line),
                Cells::Text(texts) => self.reader.text(&mut growing, texts[row].trim(), line),
                Cells::Categories(texts) => {
                    self.reader.category(&mut growing, texts[row].trim(), line)
                }
            };
            growing.column.set(row, cell);
        }
        self.columns.push(growing);
    }

    pub fn add_row<'c>(
        &mut self,
        line: usize,
        cells: impl Iterator<Item = &'c str>,
    ) -> Result<(), Error> {
        limits::check_size(self.rows + 1, self.columns.len(), line)?;
        for (growing, text) in self.columns.iter_mut().zip(cells) {
            let cell = self.reader.text(growing, text, line);
            growing.column.set(self.rows, cell);
        }
        self.rows += 1;
        Ok(())
    }

    pub fn into_columns(self) -> Vec<Column> {
        self.columns.into_iter().map(|growing| growing.column).collect()
    }

    pub fn finish(self, layout: Layout) -> Table {
        let rows = self.rows;
        Table::assemble(self.into_columns(), rows, layout)
    }
}

impl CellReader<'_> {
    #[inline]
    fn text(&self, growing: &mut Growing, text: &str, line: usize) -> Cell {
        match self.notation.read(text) {
            Some(number) if self.missing.has_number(number.value) => Cell::Missing,
            Some(number) if growing.takes(number) => Cell::Number(number.value),
            _ if number::is_missing(text) || self.missing.has_word(text) => Cell::Missing,
            _ => growing.word(text, line),
        }
    }

    /// A declared category may be called `NA` or `None`.
    fn category(&self, growing: &mut Growing, text: &str, line: usize) -> Cell {
        if number::is_missing(text) && !text.is_empty() && !self.missing.has_word(text) {
            growing.word(text, line)
        } else {
            self.text(growing, text, line)
        }
    }

    /// NaN and the infinities fare as their text would in a file.
    fn number(&self, growing: &mut Growing, value: f64, line: usize) -> Cell {
        match number::usable(value) {
            Some(value) if self.missing.has_number_or_single(value) => Cell::Missing,
            Some(value) => Cell::Number(value),
            None => self.text(growing, &format!("{value:?}"), line),
        }
    }
}

impl Growing {
    fn new(name: &str, nominal: bool) -> Self {
        Self { column: Column::new(name, nominal), codes: HashMap::new(), unit: None }
    }

    /// Dollars among euros, or 12 among percentages, are not numbers of the same column.
    #[inline]
    fn takes(&mut self, number: Number) -> bool {
        number.value == 0.0 || *self.unit.get_or_insert(number.unit) == number.unit
    }

    fn word(&mut self, text: &str, line: usize) -> Cell {
        if let Some(&code) = self.codes.get(text) {
            return Cell::Word(code);
        }
        let words = &mut self.column.words;
        if words.len() == Column::MOST_WORDS {
            return Cell::Unlisted;
        }
        let code = *self.codes.entry(folded(text)).or_insert(words.len());
        if code == words.len() {
            words.push(Word { text: excerpt(text), line });
        }
        self.codes.insert(text.to_owned(), code);
        Cell::Word(code)
    }
}
