//! A column of numbers that most rows leave out.

use std::iter;

/// The cells that a column lists. All others hold the same number.
#[derive(Clone, Debug, Default)]
pub(crate) struct SparseColumn {
    /// In rising order.
    rows: Vec<u32>,
    /// NaN is a missing cell.
    values: Vec<f64>,
    /// What the other rows hold: 0, or NaN if that marks a missing cell.
    pub left_out: f64,
    /// The rows of the table.
    pub len: usize,
}

impl SparseColumn {
    pub const BYTES_PER_CELL: usize = size_of::<u32>() + size_of::<f64>();

    /// Lists a cell, unless its row is not after the last. It must be within [`crate::limits::ROWS`].
    pub fn push(&mut self, row: usize, value: f64) -> bool {
        let is_next = self.rows.last().is_none_or(|&last| (last as usize) < row);
        if is_next {
            self.rows.push(row as u32);
            self.values.push(value);
        }
        is_next
    }

    /// As a column of a table with `len` rows.
    pub fn finished(mut self, len: usize, left_out: f64) -> Self {
        self.rows.shrink_to_fit();
        self.values.shrink_to_fit();
        Self { len, left_out, ..self }
    }

    /// Each listed cell's row and number.
    pub fn listed(&self) -> impl ExactSizeIterator<Item = (usize, f64)> {
        self.rows.iter().zip(&self.values).map(|(&row, &value)| (row as usize, value))
    }

    pub fn get(&self, row: usize) -> f64 {
        let place = self.rows.binary_search_by(|&listed| (listed as usize).cmp(&row));
        place.map_or(self.left_out, |place| self.values[place])
    }

    /// How many cells are left out and are not missing.
    pub fn zeros(&self) -> usize {
        if self.left_out.is_nan() { 0 } else { self.len - self.rows.len() }
    }

    /// Every cell, in the order of the rows.
    pub fn in_full(&self) -> Vec<f64> {
        let mut cells = vec![self.left_out; self.len];
        self.listed().for_each(|(row, value)| cells[row] = value);
        cells
    }

    /// The numbers in `rows`, which must rise, in order and each with how often it comes in a row.
    pub fn runs(&self, rows: &[usize]) -> Vec<(f64, usize)> {
        let (mut runs, mut next) = (Vec::new(), 0);
        for (row, value) in self.listed() {
            if let Ok(place) = rows.binary_search(&row) {
                runs.extend([(self.left_out, place - next), (value, 1)]);
                next = place + 1;
            }
        }
        let all = runs.into_iter().chain(iter::once((self.left_out, rows.len() - next)));
        all.filter(|&(value, count)| count > 0 && !value.is_nan()).collect()
    }
}
