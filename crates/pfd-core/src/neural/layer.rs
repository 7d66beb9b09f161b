//! One dense layer, as matrix products over a batch.

use std::ops::Range;

use faer::linalg::matmul::matmul;
use faer::{Accum, MatMut, MatRef, Par};

use crate::Rows;
use crate::rows::PaddedMut;
use crate::vector::add_scaled;

/// The map x ↦ Wx + b, and where its numbers stand in θ.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Layer {
    /// The length of x.
    pub inputs: usize,
    /// The length of the result.
    pub outputs: usize,
    /// W, row by row: one row for each output.
    pub weights: Range<usize>,
    /// b, which is empty in a model without biases.
    pub biases: Range<usize>,
}

impl Layer {
    /// Wx for each row, of which only the first [`Self::inputs`] numbers are read.
    pub(super) fn product(&self, theta: &[f64], x: &Rows) -> Rows {
        let mut out = Rows::zeros(x.len(), self.outputs);
        let (to, x) = (columns_mut(&mut out, self.outputs), columns(x, self.inputs));
        matmul(to, Accum::Replace, self.matrix(theta), x, 1.0, Par::Seq);
        out
    }

    /// Wx + b for each row.
    pub(super) fn forward(&self, theta: &[f64], x: &Rows) -> Rows {
        let mut out = self.product(theta, x);
        out.iter_mut().for_each(|row| add_scaled(row, 1.0, &theta[self.biases.clone()]));
        out
    }

    /// Wᵀδ for each row δ of `slopes`, filled up with zeros to `width`.
    pub(super) fn backward(&self, theta: &[f64], slopes: &Rows, width: usize) -> Rows {
        let mut out = Rows::zeros(slopes.len(), width);
        let (to, slopes) = (columns_mut(&mut out, self.inputs), columns(slopes, self.outputs));
        matmul(to, Accum::Replace, self.matrix(theta).transpose(), slopes, 1.0, Par::Seq);
        out
    }

    /// Adds Σδxᵀ to the weights' part of `sum`.
    pub(super) fn add_weight_gradient(&self, x: &Rows, slopes: &Rows, sum: &mut [f64]) {
        let to = &mut sum[self.weights.clone()];
        let transposed = MatMut::from_column_major_slice_mut(to, self.inputs, self.outputs);
        let (x, slopes) = (columns(x, self.inputs), columns(slopes, self.outputs));
        matmul(transposed, Accum::Add, x, slopes.transpose(), 1.0, Par::Seq);
    }

    /// Likewise, and Σδ to the biases' part.
    pub(super) fn add_gradient(&self, x: &Rows, slopes: &Rows, sum: &mut [f64]) {
        self.add_weight_gradient(x, slopes, sum);
        slopes.iter().for_each(|row| add_scaled(&mut sum[self.biases.clone()], 1.0, row));
    }

    fn matrix<'a>(&self, theta: &'a [f64]) -> MatRef<'a, f64> {
        MatRef::from_row_major_slice(&theta[self.weights.clone()], self.outputs, self.inputs)
    }
}

/// The first `height` numbers of each row, as the columns of a matrix.
fn columns(rows: &Rows, height: usize) -> MatRef<'_, f64> {
    MatRef::from_column_major_slice_with_stride(rows.padded(), height, rows.len(), rows.stride())
}

fn columns_mut(rows: &mut Rows, height: usize) -> MatMut<'_, f64> {
    let (len, stride) = (rows.len(), rows.stride());
    MatMut::from_column_major_slice_with_stride_mut(rows.padded_mut(), height, len, stride)
}
