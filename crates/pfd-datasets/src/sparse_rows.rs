//! Rows that each differ from one common row in a few places.
//!
//! Standardising turns the zeros of a column into one other number. Those numbers are the common
//! row, the background, which enters a product once for all rows.

use std::borrow::Cow;
use std::ops::Range;

use pfd_core::vector::{add_scaled, dot};

/// Compressed sparse rows over a background.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct SparseRows {
    pub background: Vec<f64>,
    /// Where each row's entries start, and where the last row's end.
    starts: Vec<usize>,
    columns: Vec<u32>,
    values: Vec<f64>,
    /// Each value less the background. Adding that back would not give the value's very bits.
    offsets: Vec<f64>,
}

/// What is told the row, the column and the value of each entry, with the columns in rising order.
pub(crate) type Entries<'a> = &'a mut dyn FnMut(usize, usize, f64);

impl SparseRows {
    pub const BYTES_PER_ENTRY: usize = size_of::<u32>() + 2 * size_of::<f64>();

    /// `len` rows, whose entries `list` gives alike each time that it is called.
    pub fn new(len: usize, background: Vec<f64>, list: impl Fn(Entries)) -> Self {
        let differs = |column: usize, value: f64| value.to_bits() != background[column].to_bits();
        let mut starts = vec![0; len + 1];
        list(&mut |row, column, value| starts[row + 1] += usize::from(differs(column, value)));
        (0..len).for_each(|row| starts[row + 1] += starts[row]);

        let (mut columns, mut values) = (vec![0; starts[len]], vec![0.0; starts[len]]);
        let mut next = starts.clone();
        list(&mut |row, column, value| {
            if differs(column, value) {
                (columns[next[row]], values[next[row]]) = (column as u32, value);
                next[row] += 1;
            }
        });
        let offsets = columns.iter().zip(&values).map(|(&k, value)| value - background[k as usize]);
        Self { offsets: offsets.collect(), background, starts, columns, values }
    }

    pub fn bytes(&self) -> usize {
        Self::BYTES_PER_ENTRY * self.values.len()
            + size_of_val(&self.starts[..])
            + size_of_val(&self.background[..])
    }

    #[inline]
    fn span(&self, row: usize) -> Range<usize> {
        self.starts[row]..self.starts[row + 1]
    }

    /// The columns in which a row differs from the background, and its values there.
    pub fn entries(&self, row: usize) -> (&[u32], &[f64]) {
        (&self.columns[self.span(row)], &self.values[self.span(row)])
    }

    #[inline]
    pub fn row(&self, row: usize) -> Row<'_> {
        Row::Sparse(&self.columns[self.span(row)], &self.offsets[self.span(row)])
    }

    pub fn write(&self, row: usize, out: &mut [f64]) {
        out.copy_from_slice(&self.background);
        let (columns, values) = self.entries(row);
        columns.iter().zip(values).for_each(|(&k, &value)| out[k as usize] = value);
    }

    /// Each column with each value that some row has in it.
    pub fn occurring(&self) -> impl Iterator<Item = (usize, f64)> {
        let mut left_out = vec![self.starts.len() - 1; self.background.len()];
        self.columns.iter().for_each(|&k| left_out[k as usize] -= 1);
        let common =
            self.background.iter().copied().enumerate().filter(move |&(k, _)| left_out[k] > 0);
        self.columns.iter().map(|&k| k as usize).zip(self.values.iter().copied()).chain(common)
    }

    pub fn only(&self, rows: Range<usize>) -> Self {
        let span = self.starts[rows.start]..self.starts[rows.end];
        Self {
            background: self.background.clone(),
            starts: self.starts[rows.start..=rows.end].iter().map(|at| at - span.start).collect(),
            columns: self.columns[span.clone()].to_vec(),
            values: self.values[span.clone()].to_vec(),
            offsets: self.offsets[span].to_vec(),
        }
    }
}

/// What a row adds to the background. Dense rows have an empty background, which counts as 0.
#[derive(Clone)]
pub(crate) enum Row<'a> {
    Dense(Cow<'a, [f64]>),
    /// Columns, and what is added in each.
    Sparse(&'a [u32], &'a [f64]),
}

impl Row<'_> {
    #[inline(always)]
    pub fn dot(&self, v: &[f64]) -> f64 {
        match self {
            Self::Dense(x) => dot(x, v),
            Self::Sparse(columns, offsets) => {
                let (columns, offsets) = (columns.as_chunks::<4>(), offsets.as_chunks::<4>());
                // Separate sums do not wait for each other.
                let mut sums = [0.0; 4];
                for (columns, offsets) in columns.0.iter().zip(offsets.0) {
                    (0..4).for_each(|k| sums[k] += offsets[k] * v[columns[k] as usize]);
                }
                let rest = columns.1.iter().zip(offsets.1).map(|(&k, x)| x * v[k as usize]);
                sums.iter().sum::<f64>() + rest.sum::<f64>()
            }
        }
    }

    /// sum ← sum + scale·self.
    #[inline(always)]
    pub fn add_to(&self, sum: &mut [f64], scale: f64) {
        match self {
            Self::Dense(x) => add_scaled(sum, scale, x),
            Self::Sparse(columns, offsets) => {
                columns.iter().zip(*offsets).for_each(|(&k, x)| sum[k as usize] += scale * x);
            }
        }
    }

    /// The whole row.
    pub fn write(&self, background: &[f64], out: &mut [f64]) {
        match self {
            Self::Dense(x) => out.copy_from_slice(x),
            Self::Sparse(..) => {
                out.copy_from_slice(background);
                self.add_to(out, 1.0);
            }
        }
    }
}
