//! The matrix that holds one vector per agent or per example.

use std::fmt;
use std::ops::{Index, IndexMut};

use bytemuck::{Pod, Zeroable};

/// The numbers in the widest SIMD register, and in a cache line.
pub const LANES: usize = 8;

#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C, align(64))]
struct Line([f64; LANES]);

/// Equally long vectors. `rows[i]` is the i-th vector.
#[derive(Clone, PartialEq)]
pub struct Rows {
    /// Vectors of one number lie side by side, so that kernels work across them. Longer ones are
    /// padded with zeros to whole cache lines, so that kernels have no remainder to handle.
    lines: Vec<Line>,
    len: usize,
    width: usize,
    stride: usize,
}

impl Rows {
    /// `len` vectors of `width` zeros.
    pub fn zeros(len: usize, width: usize) -> Self {
        let stride = Self::stride_for(width);
        Self { lines: vec![Line::zeroed(); (len * stride).div_ceil(LANES)], len, width, stride }
    }

    /// `len` copies of `row`.
    pub fn repeat(row: &[f64], len: usize) -> Self {
        Self::from_fn(len, row.len(), |_, k| row[k])
    }

    /// The matrix whose entry k of row i is `entry(i, k)`.
    pub fn from_fn(len: usize, width: usize, mut entry: impl FnMut(usize, usize) -> f64) -> Self {
        let mut rows = Self::zeros(len, width);
        for (i, row) in rows.iter_mut().enumerate() {
            row.iter_mut().enumerate().for_each(|(k, value)| *value = entry(i, k));
        }
        rows
    }

    /// Zeros in the shape of `self`.
    pub fn zeros_like(&self) -> Self {
        Self::zeros(self.len, self.width)
    }

    /// Makes a buffer of this shape in the same memory. Its numbers become 0 unless it has that shape already.
    #[doc(hidden)]
    #[inline]
    pub fn reshape(&mut self, len: usize, width: usize) {
        if (len, width) != (self.len, self.width) {
            (self.len, self.width, self.stride) = (len, width, Self::stride_for(width));
            self.lines.clear();
            self.lines.resize((len * self.stride).div_ceil(LANES), Line::zeroed());
        }
    }

    /// The numbers that a vector of `width` takes up with its padding.
    #[doc(hidden)]
    pub fn stride_for(width: usize) -> usize {
        if width <= 1 { 1 } else { width.next_multiple_of(LANES) }
    }

    /// The number of vectors.
    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no vectors.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The length of each vector.
    #[inline]
    pub fn width(&self) -> usize {
        self.width
    }

    /// The distance in [`Self::padded`] from one vector to the next.
    #[doc(hidden)]
    #[inline]
    pub fn stride(&self) -> usize {
        self.stride
    }

    /// All the numbers with their padding: a multiple of [`LANES`] of them.
    #[doc(hidden)]
    #[inline]
    pub fn padded(&self) -> &[f64] {
        bytemuck::cast_slice(&self.lines)
    }

    /// The vectors in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[f64]> {
        self.padded().chunks_exact(self.stride).take(self.len).map(|row| &row[..self.width])
    }

    /// The vectors in order, for writing.
    pub fn iter_mut(&mut self) -> impl ExactSizeIterator<Item = &mut [f64]> {
        let Self { len, width, stride, .. } = *self;
        self.padded_mut().chunks_exact_mut(stride).take(len).map(move |row| &mut row[..width])
    }

    /// Every number, row after row.
    pub fn values(&self) -> impl Iterator<Item = &f64> {
        self.iter().flatten()
    }

    /// Every number, row after row, for writing.
    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut f64> {
        self.iter_mut().flatten()
    }

    /// Overwrites `self` with a matrix of the same shape.
    pub fn copy_from(&mut self, other: &Self) {
        self.lines.copy_from_slice(&other.lines);
    }

    /// The mean vector. Summed relative to the first, so that equal vectors are exactly their mean.
    pub fn mean(&self) -> Vec<f64> {
        let Some(first) = self.iter().next() else { return vec![0.0; self.width] };
        let mut offset = vec![0.0; self.width];
        if let ([only], [first]) = (&mut offset[..], first) {
            *only = crate::vector::sum_of(&self.padded()[..self.len], |value| value - first);
        } else {
            for row in self.iter() {
                offset
                    .iter_mut()
                    .zip(row.iter().zip(first))
                    .for_each(|(offset, (value, first))| *offset += value - first);
            }
        }
        first.iter().zip(offset).map(|(first, offset)| first + offset / self.len as f64).collect()
    }
}

/// Write access to [`Rows::padded`]. It is a trait so that only code that imports it can reach the padding.
pub trait PaddedMut {
    /// All the numbers with their padding, which must stay zero.
    fn padded_mut(&mut self) -> &mut [f64];
}

impl PaddedMut for Rows {
    #[inline]
    fn padded_mut(&mut self) -> &mut [f64] {
        bytemuck::cast_slice_mut(&mut self.lines)
    }
}

impl fmt::Debug for Rows {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}

impl Default for Rows {
    fn default() -> Self {
        Self::zeros(0, 0)
    }
}

impl Index<usize> for Rows {
    type Output = [f64];

    #[inline]
    fn index(&self, row: usize) -> &[f64] {
        &self.padded()[row * self.stride..][..self.width]
    }
}

impl IndexMut<usize> for Rows {
    #[inline]
    fn index_mut(&mut self, row: usize) -> &mut [f64] {
        let Self { width, stride, .. } = *self;
        &mut self.padded_mut()[row * stride..][..width]
    }
}
