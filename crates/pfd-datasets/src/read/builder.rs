//! From cells of text to columns, one cell at a time.

use std::collections::{HashMap, HashSet};

use super::budget::{Budget, check_size};
use super::markers::Markers;
use super::number::{self, Notation, Number};
use super::{Error, Layout, Reading};
use crate::Table;
use crate::column::{Cell, Column, Declared, Word};
use crate::sparse_column::SparseColumn;
use crate::text::{excerpt, folded, is_missing};

/// The cells of one column.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Cells {
    /// NaN is a missing cell.
    Numbers(Vec<f64>),
    /// Read like the cells of a CSV file: `12` is a number, and an empty one is missing. Numbers
    /// have a decimal point, and no commas.
    Text(Vec<String>),
    /// [`Self::Text`] that stands for categories, even where it is numbers or `NA`.
    Categories(Vec<String>),
    /// [`Self::Numbers`] that are 0 wherever none is listed.
    Sparse {
        /// The number of rows.
        rows: usize,
        /// The row, from 0, and the number of each listed cell, with the rows in rising order.
        listed: Vec<(usize, f64)>,
    },
}

impl Cells {
    pub(crate) fn len(&self) -> usize {
        match self {
            Self::Numbers(cells) => cells.len(),
            Self::Text(cells) | Self::Categories(cells) => cells.len(),
            Self::Sparse { rows, .. } => *rows,
        }
    }

    /// The cells that take memory.
    pub(super) fn stored(&self) -> usize {
        if let Self::Sparse { listed, .. } = self { listed.len() } else { self.len() }
    }
}

/// A table that is still growing.
pub(super) struct Builder<'a> {
    reader: CellReader<'a>,
    /// The folded names of [`Reading::spelled`].
    spelled: HashSet<String>,
    columns: Vec<Growing>,
    rows: usize,
    budget: Budget,
}

/// Decides whether a cell is a number, a word or missing.
struct CellReader<'a> {
    notation: Notation,
    missing: Markers<'a>,
    not_missing: Markers<'a>,
}

/// A column, and what is needed of it only while cells are added.
struct Growing {
    column: Column,
    /// The code of each word, under its folded form and under each spelling seen.
    codes: HashMap<String, usize>,
    /// The currency or percent sign of the numbers, once there is one that is not 0.
    unit: Option<Option<char>>,
    /// The bytes that new words have taken since they were last counted.
    new_bytes: usize,
}

/// What a word takes beside its text: its entries in `codes` and in the column.
const BYTES_PER_WORD: usize = 150;

impl<'a> Builder<'a> {
    pub fn new(notation: Notation, reading: &'a Reading, budget: Budget) -> Self {
        let [missing, not_missing] =
            [&reading.missing, &reading.not_missing].map(|cells| Markers::new(cells, notation));
        let reader = CellReader { notation, missing, not_missing };
        let spelled = reading.spelled.iter().map(|name| folded(name)).collect();
        Self { reader, spelled, columns: Vec::new(), rows: 0, budget }
    }

    fn begin(&self, name: &str, declared: Declared) -> Growing {
        let is_spelled = self.spelled.contains(&folded(name));
        Growing::new(name, if is_spelled { Declared::Spellings } else { declared })
    }

    pub fn add_column(&mut self, name: &str, declared: Declared) {
        self.columns.push(self.begin(name, declared));
    }

    /// Adds a column with all its cells, in a table that gets no rows in any other way.
    pub fn add_cells(&mut self, name: &str, cells: &Cells) -> Result<(), Error> {
        let is_categories = matches!(cells, Cells::Categories(_));
        let declared = if is_categories { Declared::Categories } else { Declared::Nothing };
        let mut growing = self.begin(name, declared);
        self.rows = cells.len();
        for row in 0..self.rows {
            let line = row + 1;
            let cell = match cells {
                Cells::Numbers(numbers) => self.reader.number(&mut growing, numbers[row], line),
                Cells::Text(texts) | Cells::Categories(texts) => {
                    self.reader.cell(&mut growing, texts[row].trim(), line)
                }
                Cells::Sparse { listed, .. } => return self.add_sparse(name, listed),
            };
            growing.column.set(row, cell);
        }
        self.budget.spend(growing.new_bytes)?;
        self.columns.push(growing);
        Ok(())
    }

    fn add_sparse(&mut self, name: &str, listed: &[(usize, f64)]) -> Result<(), Error> {
        let (mut growing, mut cells) =
            (Growing::new(name, Declared::Nothing), SparseColumn::default());
        for &(row, value) in listed {
            let (line, column) = (row.saturating_add(1), self.columns.len() + 1);
            let refusal = |what| {
                Error::syntax(line, format!("{what} in column {column}"), &format!("{value:?}"))
            };
            let value = match self.reader.number(&mut growing, value, line) {
                Cell::Number(value) => value,
                Cell::Missing => f64::NAN,
                Cell::Word(_) | Cell::Unlisted => return Err(refusal("a finite number")),
            };
            if row >= self.rows || !cells.push(row, value) {
                return Err(refusal("the table's rows in rising order"));
            }
        }
        let column =
            Column::of_sparse(name, cells.finished(self.rows, self.reader.missing.left_out()));
        self.columns.push(Growing { column, ..growing });
        Ok(())
    }

    pub fn add_row<'c>(
        &mut self,
        line: usize,
        cells: impl Iterator<Item = &'c str>,
    ) -> Result<(), Error> {
        self.add_some_of_row(line, cells, self.columns.len(), |_, _, _| true)
    }

    /// Sets only the cells for whose row and column it is told to `keep` them. So many columns are `held` in full.
    #[inline]
    pub fn add_some_of_row<'c>(
        &mut self,
        line: usize,
        cells: impl Iterator<Item = &'c str>,
        held: usize,
        mut keep: impl FnMut(usize, usize, Cell) -> bool,
    ) -> Result<(), Error> {
        check_size(self.rows + 1, self.columns.len(), line)?;
        self.budget.check(self.rows + 1, held)?;
        let mut new_bytes = 0;
        for (position, (growing, text)) in self.columns.iter_mut().zip(cells).enumerate() {
            let cell = self.reader.cell(growing, text, line);
            new_bytes += std::mem::take(&mut growing.new_bytes);
            if keep(self.rows, position, cell) {
                growing.column.set(self.rows, cell);
            }
        }
        self.rows += 1;
        self.budget.spend(new_bytes)
    }

    pub fn into_columns(self) -> Vec<Column> {
        self.columns.into_iter().map(|growing| growing.column.finished()).collect()
    }

    pub fn finish(self, layout: Layout) -> Table {
        let rows = self.rows;
        Table::assemble(self.into_columns(), rows, layout)
    }
}

impl CellReader<'_> {
    #[inline]
    fn cell(&self, growing: &mut Growing, text: &str, line: usize) -> Cell {
        match growing.column.declared {
            Declared::Nothing | Declared::Numbers => self.text(growing, text, line),
            _ if text.is_empty() || self.missing.has_word(text) => Cell::Missing,
            // A declared category may be called `NA` or `None`.
            Declared::Categories if !is_missing(text) => self.text(growing, text, line),
            _ => growing.word(text, line),
        }
    }

    #[inline]
    fn text(&self, growing: &mut Growing, text: &str, line: usize) -> Cell {
        match self.notation.read(text) {
            Some(number) if self.missing.has_number(number.value) => Cell::Missing,
            Some(number) if growing.takes(number) => Cell::Number(number.value),
            _ if self.missing.has_word(text) => Cell::Missing,
            _ if !is_missing(text) || self.not_missing.has_word(text) => growing.word(text, line),
            _ => {
                if text == "NA" {
                    growing.column.first_na.get_or_insert(line);
                }
                Cell::Missing
            }
        }
    }

    /// An infinity is treated as its text would be in a file.
    fn number(&self, growing: &mut Growing, value: f64, line: usize) -> Cell {
        match number::usable(value) {
            Some(value) if self.missing.has_number_or_single(value) => Cell::Missing,
            Some(value) => Cell::Number(value),
            None if value.is_nan() => Cell::Missing,
            None => self.text(growing, &format!("{value:?}"), line),
        }
    }
}

impl Growing {
    fn new(name: &str, declared: Declared) -> Self {
        Self {
            column: Column::new(name, declared),
            codes: HashMap::new(),
            unit: None,
            new_bytes: 0,
        }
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
        self.new_bytes += 2 * text.len() + BYTES_PER_WORD;
        let key =
            if self.column.declared == Declared::Spellings { text.into() } else { folded(text) };
        let code = *self.codes.entry(key).or_insert(words.len());
        if code == words.len() {
            words.push(Word { text: excerpt(text), line });
        }
        self.codes.insert(text.to_owned(), code);
        Cell::Word(code)
    }
}
