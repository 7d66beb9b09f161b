//! A weight matrix as numpy, pandas, R and spreadsheets save it.

use std::collections::HashSet;

use super::FileFault;
use super::cells::{Line, Sheet, number};
use super::fault::excerpt;
use crate::{Error, Matrix};

/// What a text holds, before it is checked to be a weight matrix.
pub(super) struct Grid {
    pub rows: Vec<Vec<f64>>,
    /// The agents' names, from a header or a first column.
    names: Option<Vec<String>>,
}

impl Matrix {
    /// Reads one row a line, with entries that are numbers or fractions such as `1/3`.
    /// A header and a first column may name the agents.
    pub fn parse(text: &str) -> Result<Self, Error> {
        let Grid { rows, names } = Grid::parse(text)?;
        Ok(Self::new(rows)?.with_names(names))
    }

    /// The value of one entry: a finite number, or a fraction such as `1/3`.
    pub fn parse_entry(text: &str) -> Option<f64> {
        number(text)
    }
}

impl Grid {
    pub fn parse(text: &str) -> Result<Self, Error> {
        let sheet = Sheet::new(text);
        let mut lines = sheet.lines().take(Matrix::MAX_ROWS + 2).peekable();
        let Some(first) = lines.next() else { return Err(Error::RowCount(0)) };
        let width = lines.peek().unwrap_or(&first).cells.len();
        let below = lines.count();
        let header = (below > 0 && is_header(&first, below)).then_some(&first);
        let count = below + usize::from(header.is_none());
        if count > Matrix::MAX_ROWS {
            return Err(Error::RowCount(sheet.lines().count() - usize::from(header.is_some())));
        }

        let has_labels = width == count + 1 && (header.is_some() || is_word(&first.cells[0]));
        let mut rows = Vec::new();
        let mut labels = Vec::new();
        for line in sheet.lines().skip(usize::from(header.is_some())) {
            let (label, entries) = line.cells.split_at(usize::from(has_labels));
            let entry = |cell: &str| {
                number(cell).ok_or_else(|| FileFault::NotANumber(excerpt(cell)).at(line.number))
            };
            rows.push(entries.iter().map(|cell| entry(cell)).collect::<Result<_, _>>()?);
            labels.extend(label.iter().map(|label| label.to_string()));
        }
        let columns = header.and_then(|header| header.cells.rchunks_exact(count).next());
        let columns = columns.map(|names| names.iter().map(|name| name.to_string()).collect());
        Ok(Self { rows, names: names(has_labels.then_some(labels), columns)? })
    }
}

/// A header holds words, or has an empty corner, or counts the columns from 0 or 1.
fn is_header(first: &Line, rows_below: usize) -> bool {
    let cells = &first.cells;
    let counts_from = |start: usize| cells.iter().zip(start..).all(|(c, k)| *c == k.to_string());
    let counts = cells.len() == rows_below && (counts_from(0) || counts_from(1));
    let has_corner = cells[0].is_empty() && cells.len() == rows_below + 1;
    counts || has_corner || cells.iter().all(|cell| is_word(cell))
}

fn is_word(cell: &str) -> bool {
    number(cell).is_none()
}

/// The rows' labels, unless they only count the rows and the columns have names.
fn names(
    rows: Option<Vec<String>>,
    columns: Option<Vec<String>>,
) -> Result<Option<Vec<String>>, FileFault> {
    let (Some(rows), Some(columns)) = (&rows, &columns) else { return Ok(rows.or(columns)) };
    if rows != columns && HashSet::<_>::from_iter(rows) == HashSet::from_iter(columns) {
        return Err(FileFault::RowOrder);
    }
    let are_words = rows.iter().any(|label| is_word(label));
    Ok(Some(if are_words { rows } else { columns }.clone()))
}
