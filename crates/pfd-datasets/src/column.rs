//! One column as it was recorded: numbers, words and gaps.

use std::iter;

use crate::read::totals::Ending;
use crate::sparse_column::SparseColumn;
use crate::text::{excerpt, is_missing};

/// What stands in one row of a column.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Cell {
    Missing,
    Number(f64),
    /// A position in [`Column::words`].
    Word(usize),
    /// Text that came after the list of words was full.
    Unlisted,
}

/// A distinct text, as it was first spelled, and where.
#[derive(Clone, Debug)]
pub(crate) struct Word {
    pub text: String,
    pub line: usize,
}

/// What a file says that a column holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Declared {
    Nothing,
    Numbers,
    Categories,
    /// Categories that only their spelling tells apart, such as `Aa` and `AA`, or `1` and `01`.
    Spellings,
    /// Text, even where it is all digits.
    Text,
    Dates,
}

/// Cells are stored by kind, and each vector ends at the last cell of its kind. A column of
/// numbers thus takes no more memory than they do, and free text is not kept.
#[derive(Clone, Debug)]
pub(crate) struct Column {
    pub name: String,
    /// Whether the name is the file's own.
    pub named: bool,
    pub declared: Declared,
    /// The first line where `NA` was taken for a missing cell, without the user saying so.
    pub first_na: Option<usize>,
    pub words: Vec<Word>,
    /// How it ends, if its cells are only a few of its numbers; see [`crate::read::AbridgedTable`].
    pub abridged: Option<Ending>,
    /// NaN where a cell is no number.
    numbers: Vec<f64>,
    /// Positions in `words`, or one of the two codes below.
    codes: Vec<u16>,
    /// All its cells, in place of the two vectors.
    sparse: Option<SparseColumn>,
}

const NO_WORD: u16 = u16::MAX;
const UNLISTED: u16 = u16::MAX - 1;

impl Column {
    pub const MOST_WORDS: usize = 10_000;

    pub fn new(name: &str, declared: Declared) -> Self {
        Self { declared, ..Self::of_numbers(name, Vec::new()) }
    }

    pub fn of_numbers(name: &str, numbers: Vec<f64>) -> Self {
        let named = !name.is_empty();
        let name = excerpt(name);
        Self {
            name,
            named,
            declared: Declared::Nothing,
            first_na: None,
            words: Vec::new(),
            abridged: None,
            numbers,
            codes: Vec::new(),
            sparse: None,
        }
    }

    /// It stays sparse unless most of its cells are listed.
    pub fn of_sparse(name: &str, cells: SparseColumn) -> Self {
        if 2 * cells.listed().len() > cells.len {
            return Self::of_numbers(name, cells.in_full());
        }
        Self { sparse: Some(cells), ..Self::of_numbers(name, Vec::new()) }
    }

    pub fn sparse(&self) -> Option<&SparseColumn> {
        self.sparse.as_ref()
    }

    /// Makes the decisions about its kind that need all of its cells.
    pub fn finished(mut self) -> Self {
        if self.is_boolean() {
            let value = |word: &Word| f64::from(word.text.eq_ignore_ascii_case("true"));
            let value = |&code| self.words.get(usize::from(code)).map_or(f64::NAN, value);
            self.numbers = self.codes.iter().map(value).collect();
        } else if matches!(self.declared, Declared::Nothing | Declared::Numbers)
            && !self.numbers.is_empty()
            && self.words.iter().all(|word| is_missing(&word.text))
        {
            // `not_missing` is meant for other columns: among numbers, `NA` can be no value.
            (self.words, self.codes) = Default::default();
        }
        self
    }

    /// Whether it holds only `True` and `False`. Its cells are then words, and also the numbers 1 and 0.
    pub fn is_boolean(&self) -> bool {
        let is_truth =
            |word: &Word| ["true", "false"].iter().any(|t| word.text.eq_ignore_ascii_case(t));
        self.declared == Declared::Nothing
            && !self.words.is_empty()
            && self.words.iter().all(is_truth)
            && (0..self.numbers.len()).all(|row| !matches!(self.cell(row), Cell::Number(_)))
    }

    /// Whether all its numbers are whole.
    pub fn is_whole(&self) -> bool {
        self.listed_numbers().all(|value| value.fract() == 0.0)
    }

    /// The memory that its cells take.
    pub fn bytes(&self) -> usize {
        let listed = self.sparse().map_or(0, |cells| cells.listed().len());
        size_of_val(&self.numbers[..])
            + size_of_val(&self.codes[..])
            + listed * SparseColumn::BYTES_PER_CELL
    }

    /// Rows must be set in order.
    #[inline]
    pub fn set(&mut self, row: usize, cell: Cell) {
        match cell {
            Cell::Missing => {}
            Cell::Number(value) => put(&mut self.numbers, row, value, f64::NAN),
            Cell::Word(code) => put(&mut self.codes, row, code as u16, NO_WORD),
            Cell::Unlisted => put(&mut self.codes, row, UNLISTED, NO_WORD),
        }
    }

    /// NaN if the cell is no number.
    #[inline]
    pub fn number(&self, row: usize) -> f64 {
        let otherwise = || self.sparse().map_or(f64::NAN, |cells| cells.get(row));
        self.numbers.get(row).copied().unwrap_or_else(otherwise)
    }

    #[inline]
    pub fn cell(&self, row: usize) -> Cell {
        match (self.codes.get(row).copied().unwrap_or(NO_WORD), self.number(row)) {
            (NO_WORD, value) if value.is_nan() => Cell::Missing,
            (NO_WORD, value) => Cell::Number(value),
            (UNLISTED, _) => Cell::Unlisted,
            (code, _) => Cell::Word(code.into()),
        }
    }

    /// All its numbers, in file order unless it is sparse.
    pub fn numbers(&self) -> impl Iterator<Item = f64> {
        self.listed_numbers().chain(iter::repeat_n(0.0, self.unlisted_zeros()))
    }

    /// Its numbers but for the zeros that a sparse column leaves out.
    pub fn listed_numbers(&self) -> impl Iterator<Item = f64> {
        let sparse = self.sparse.iter().flat_map(|cells| cells.listed().map(|(_, value)| value));
        self.numbers.iter().copied().chain(sparse).filter(|value| !value.is_nan())
    }

    pub fn unlisted_zeros(&self) -> usize {
        self.sparse().map_or(0, SparseColumn::zeros)
    }

    /// The number of its missing cells in `rows`, which must rise.
    pub fn missing_in(&self, rows: &[usize]) -> usize {
        match self.sparse() {
            Some(cells) => rows.len() - cells.runs(rows).iter().map(|run| run.1).sum::<usize>(),
            None => rows.iter().filter(|&&row| self.cell(row) == Cell::Missing).count(),
        }
    }

    /// The number of cells with text.
    pub fn texts(&self) -> usize {
        self.codes.iter().filter(|&&code| code != NO_WORD).count()
    }

    /// The number of different texts, if none that is unlisted occurs twice.
    pub fn distinct_texts(&self) -> usize {
        self.words.len() + self.codes.iter().filter(|&&code| code == UNLISTED).count()
    }

    pub fn distinct_numbers(&self) -> usize {
        let mut numbers: Vec<f64> = self.numbers().collect();
        numbers.sort_unstable_by(f64::total_cmp);
        numbers.dedup();
        numbers.len()
    }
}

#[inline]
fn put<T: Copy>(cells: &mut Vec<T>, row: usize, value: T, gap: T) {
    if cells.len() < row {
        cells.resize(row, gap);
    }
    cells.push(value);
}
