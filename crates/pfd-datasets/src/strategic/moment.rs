//! Second moments and lengths of moved rows, dense or sparse.

use std::sync::Arc;

use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, Par};
use pfd_core::vector::{add_scaled, dot};
use pfd_core::{Operator, simd};

use crate::sparse_rows::Row;

/// One summand of a [`second_moment`].
pub(super) struct Moved<'a> {
    pub x: Row<'a>,
    pub epsilon: f64,
    /// Not negative.
    pub weight: f64,
}

/// The rows u = background + x + epsilon·shift.
struct Moment<'a> {
    rows: Vec<Moved<'a>>,
    background: &'a [f64],
    shift: Vec<f64>,
}

/// Σ weight·uuᵀ over the moved rows u = `background` + x + epsilon·`shift`. A product is one pass over them.
pub(super) fn second_moment<'a>(
    rows: impl Iterator<Item = Moved<'a>>,
    background: &'a [f64],
    shift: &[f64],
) -> Operator<'a> {
    let (moment, order) =
        (Moment { rows: rows.collect(), background, shift: shift.to_vec() }, shift.len());
    // A matrix that is far smaller than its dense rows soon repays the few dozen passes that it costs.
    let is_tall = background.is_empty() && moment.rows.len() >= 4 * order;
    if (Operator::MOST_DENSE + 1..=400).contains(&order) && is_tall {
        return moment.matrix().into();
    }
    let shared = Arc::new(moment);
    let (dense, diagonal) = (shared.clone(), shared.clone());
    Operator::symmetric(order, move |v| simd::dispatch(Product { moment: &shared, v }))
        .with_matrix(move || dense.matrix())
        .with_diagonal(move || diagonal.diagonal())
}

impl Moment<'_> {
    fn matrix(&self) -> Mat<f64> {
        const BLOCK: usize = 128;
        let order = self.shift.len();
        let (mut sum, mut block) = (Mat::zeros(order, order), Mat::zeros(order, BLOCK));
        for rows in self.rows.chunks(BLOCK) {
            for (k, row) in rows.iter().enumerate() {
                let (root, moved) = (row.weight.sqrt(), block.col_as_slice_mut(k));
                row.x.write(self.background, moved);
                for (moved, shift) in moved.iter_mut().zip(&self.shift) {
                    *moved = root * (*moved + row.epsilon * shift);
                }
            }
            let columns = block.subcols(0, rows.len());
            matmul(&mut sum, Accum::Add, columns, columns.transpose(), 1.0, Par::Seq);
        }
        sum
    }

    fn diagonal(&self) -> Vec<f64> {
        let Self { rows, background, shift } = self;
        let mut sum = vec![0.0; shift.len()];
        // Σ weight·epsilonⁿ for n = 0, 1 and 2, from which the background's part follows.
        let mut powers = [0.0; 3];
        for &Moved { ref x, epsilon, weight } in rows {
            (0..3).for_each(|n| powers[n] += weight * epsilon.powi(n as i32));
            match x {
                Row::Dense(x) => {
                    for ((sum, x), shift) in sum.iter_mut().zip(&**x).zip(shift) {
                        *sum += weight * (x + epsilon * shift).powi(2);
                    }
                }
                Row::Sparse(columns, offsets) => {
                    for (k, x) in columns.iter().map(|&k| k as usize).zip(*offsets) {
                        sum[k] += weight * x * (x + 2.0 * (background[k] + epsilon * shift[k]));
                    }
                }
            }
        }
        for ((sum, b), s) in sum.iter_mut().zip(*background).zip(shift) {
            *sum += powers[0] * b * b + 2.0 * powers[1] * b * s + powers[2] * s * s;
        }
        sum
    }
}

/// A [`second_moment`] times `v`: plain loops, which the compiler widens for each instruction set.
struct Product<'a> {
    moment: &'a Moment<'a>,
    v: &'a [f64],
}

impl simd::WithSimd for Product<'_> {
    type Output = Vec<f64>;

    #[inline(always)]
    fn with_simd<S: simd::Simd>(self, _: S) -> Vec<f64> {
        let Self { moment: Moment { rows, background, shift }, v } = self;
        let (base, gain, mut sum) = (dot(background, v), dot(shift, v), vec![0.0; v.len()]);
        let (mut along_background, mut along_shift) = (0.0, 0.0);
        for row in rows {
            let factor = row.weight * (row.x.dot(v) + base + row.epsilon * gain);
            row.x.add_to(&mut sum, factor);
            along_background += factor;
            along_shift += factor * row.epsilon;
        }
        add_scaled(&mut sum, along_background, background);
        add_scaled(&mut sum, along_shift, shift);
        sum
    }
}

/// The function ‖`background` + x + epsilon·`shift`‖² of a row x and its epsilon.
pub(super) fn squared_length(background: &[f64], shift: &[f64]) -> impl Fn(&Row, f64) -> f64 {
    let [bb, bs, ss] = [dot(background, background), dot(background, shift), dot(shift, shift)];
    move |row, epsilon| match row {
        Row::Dense(x) => x.iter().zip(shift).map(|(x, shift)| (x + epsilon * shift).powi(2)).sum(),
        Row::Sparse(_, offsets) => {
            let across = row.dot(background) + epsilon * (row.dot(shift) + bs);
            dot(offsets, offsets) + 2.0 * across + bb + epsilon * epsilon * ss
        }
    }
}
