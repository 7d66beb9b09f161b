//! A matrix as numpy, pandas, R and spreadsheets save it.

use std::collections::{HashMap, HashSet};

use super::cells::{Line, Sheet, entry, number};
use super::text::excerpt;
use crate::matrix::only_count;
use crate::{Error, FileFault, Matrix, Network};

/// What a text holds, before it is checked to be a weight matrix.
pub(super) struct Grid {
    pub rows: Vec<Vec<f64>>,
    /// The agents' names, from a header or a first column.
    names: Option<Vec<String>>,
    pub labels: Labels,
}

/// What stands around the numbers.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Labels {
    /// A header and a first column with the same names.
    Both,
    /// Only a first line that numbers the columns.
    Counted,
    Other,
}

impl Matrix {
    /// Reads one row a line, with entries that are numbers or fractions such as `1/3`.
    /// A header and a first column may name the agents.
    pub fn parse(text: &str) -> Result<Self, Error> {
        Grid::parse(text)?.into_matrix(Self::new)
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
            let entries =
                entries.iter().map(|cell| entry(cell).map_err(|fault| fault.at(line.number)));
            rows.push(entries.collect::<Result<_, _>>()?);
            labels.extend(label.iter().map(|label| label.to_string()));
        }
        let columns = header.and_then(|header| header.cells.rchunks_exact(count).next());
        let columns = columns.map(|names| names.iter().map(|name| name.to_string()).collect());
        let is_counted = !has_labels && header.is_some_and(|header| !is_word(&header.cells[0]));
        let kind = if is_counted { Labels::Counted } else { Labels::Other };
        let mut grid = Self { rows, names: columns, labels: kind };
        if has_labels {
            grid.label_rows(labels)?;
        }
        Ok(grid)
    }

    /// Puts the columns in the order of the rows, if they have the same names. If not, the rows'
    /// labels name the agents, unless they are mere numbers and the columns have names.
    fn label_rows(&mut self, labels: Vec<String>) -> Result<(), FileFault> {
        if let Some(columns) = &self.names {
            let mut places: HashMap<&String, usize> = columns.iter().zip(0..).collect();
            let order: Vec<Option<usize>> = labels.iter().map(|name| places.remove(name)).collect();
            let are_numbers = |names: &[String]| !names.iter().any(|name| is_word(name));
            let is_moved = order.iter().zip(0..).any(|(place, k)| place.is_some_and(|p| p != k));
            match order.iter().position(Option::is_none) {
                None if self.is_square() => {
                    for row in &mut self.rows {
                        *row = order.iter().flatten().map(|&column| row[column]).collect();
                    }
                    self.labels = Labels::Both;
                }
                _ if only_count(&labels) && are_numbers(&labels) => return Ok(()),
                _ if are_numbers(&labels) && !are_numbers(columns) => return Ok(()),
                // Numbers that match nothing are entries, and the corner is a faulty one.
                Some(row) if is_moved || are_numbers(&labels) => {
                    return Err(FileFault::RowWithoutColumn(excerpt(&labels[row])));
                }
                _ => {}
            }
        }
        self.names = Some(labels);
        Ok(())
    }

    pub fn into_matrix(
        self,
        check: fn(Vec<Vec<f64>>) -> Result<Matrix, Error>,
    ) -> Result<Matrix, Error> {
        self.names.into_iter().try_fold(check(self.rows)?, Matrix::named)
    }

    pub fn is_square(&self) -> bool {
        self.rows.iter().all(|row| row.len() == self.rows.len())
    }

    /// Whether the diagonal is all zeros. The grid must be square.
    pub fn has_empty_diagonal(&self) -> bool {
        self.rows.iter().enumerate().all(|(i, row)| row[i] == 0.0)
    }

    /// Whether a square has a pattern that a list of nodes' numbers would hardly have by chance.
    pub fn is_like_adjacency(&self) -> bool {
        let (rows, size) = (&self.rows, self.rows.len());
        let is_symmetric = || (0..size).all(|i| (0..i).all(|j| rows[i][j] == rows[j][i]));
        rows.iter().flatten().all(|entry| (0.0..=1.0).contains(entry))
            || (size > 3 || self.has_empty_diagonal()) && is_symmetric()
    }

    /// With an arc for each entry that is not zero. Nodes without names count from 0.
    pub fn into_network(self) -> Result<Network, Error> {
        if !self.is_square() {
            return Err(FileFault::NotSquare.into());
        }
        let nodes = 0..self.rows.len();
        let names = self.names.unwrap_or_else(|| nodes.clone().map(|k| k.to_string()).collect());
        Matrix::check_distinct(&names)?;
        let pairs = nodes.clone().flat_map(|i| nodes.clone().map(move |j| (i, j)));
        let arcs = pairs.filter(|&(i, j)| self.rows[i][j] != 0.0).collect();
        drop(self.rows);
        Network::from_arcs(names, Vec::new(), arcs)
    }
}

/// A header holds words, or has a corner above the rows' labels, or numbers the columns.
fn is_header(first: &Line, rows_below: usize) -> bool {
    let (cells, mut seen) = (&first.cells, HashSet::new());
    let numbers_columns = cells.len() == rows_below
        && cells.iter().all(|cell| cell.parse().is_ok_and(|id: u64| seen.insert(id)));
    let is_label = |cell: &str| number(cell).is_none_or(|id| id.fract() == 0.0);
    let has_corner = is_word(&cells[0])
        && cells.len() == rows_below + 1
        && cells.iter().all(|cell| is_label(cell));
    numbers_columns || has_corner || cells.iter().all(|cell| is_word(cell))
}

fn is_word(cell: &str) -> bool {
    number(cell).is_none()
}
