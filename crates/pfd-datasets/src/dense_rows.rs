//! Products with consecutive dense rows, which must be longer than one number.
//!
//! A row's arithmetic does not depend on its place, so processes that divide the rows get the same bits.

use std::ops::Range;

use pfd_core::Rows;
use pfd_core::kernel::{LANES, PaddedMut};
use pfd_core::simd::{Simd, Wide, WithSimd, dispatch};

/// ⟨x, θ⟩ of these `rows` of `x`, for each of the `thetas`. A few rows meet all θ before the next are read.
pub(crate) fn scores(x: &Rows, rows: Range<usize>, thetas: &Rows) -> Vec<Vec<f64>> {
    let mut scores = vec![vec![0.0; rows.len().next_multiple_of(LANES)]; thetas.len()];
    dispatch(Scores { x, rows: rows.clone(), thetas, scores: &mut scores });
    scores.iter_mut().for_each(|own| own.truncate(rows.len()));
    scores
}

struct Scores<'a> {
    x: &'a Rows,
    rows: Range<usize>,
    thetas: &'a Rows,
    scores: &'a mut [Vec<f64>],
}

impl WithSimd for Scores<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { x, rows, thetas, scores } = self;
        let (lanes, width) = (S::F64_LANES, x.stride() / S::F64_LANES);
        let (x, thetas) = (S::as_simd_f64s(x.padded()).0, S::as_simd_f64s(thetas.padded()).0);
        for at in (0..rows.len().div_ceil(LANES)).map(|group| group * LANES) {
            // The last row stands in for any that are missing.
            let mut group = [&x[..0]; LANES];
            for r in 0..LANES {
                group[r] = &x[(rows.start + at + r).min(rows.end - 1) * width..][..width];
            }
            for (n, scores) in scores.iter_mut().enumerate() {
                let (theta, mut sums) =
                    (&thetas[n * width..][..width], [simd.splat_f64s(0.0); LANES]);
                for k in 0..width {
                    for r in 0..LANES {
                        sums[r] = simd.mul_add_e_f64s(group[r][k], theta[k], sums[r]);
                    }
                }
                for r in (0..LANES / lanes).map(|register| register * lanes) {
                    Wide::sums(simd, &sums[r..]).store(&mut scores[at + r..]);
                }
            }
        }
    }
}

/// Adds the rows of `x` from the `first` on to `sum`, one after another, each times its one of the `factors`.
pub(crate) fn add_combination(x: &Rows, first: usize, factors: &[f64], sum: &mut [f64]) {
    let mut padded = Rows::repeat(sum, 1);
    let x = &x.padded()[first * x.stride()..][..factors.len() * x.stride()];
    dispatch(Combination { x, factors, sum: padded.padded_mut() });
    sum.copy_from_slice(&padded[0]);
}

struct Combination<'a> {
    x: &'a [f64],
    factors: &'a [f64],
    sum: &'a mut [f64],
}

impl WithSimd for Combination<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(mut self, simd: S) {
        let column = self.columns::<S, 6>(simd, 0);
        let column = self.columns::<S, 2>(simd, column);
        self.columns::<S, 1>(simd, column);
    }
}

impl Combination<'_> {
    /// `N` registers at a time, while as many are left from `column` on. Returns the next column.
    #[inline(always)]
    fn columns<S: Simd, const N: usize>(&mut self, simd: S, mut column: usize) -> usize {
        let (stride, span) = (self.sum.len(), N * S::F64_LANES);
        while column + span <= stride {
            let out = &mut S::as_mut_simd_f64s(&mut self.sum[column..]).0[..N];
            let mut sums = [out[0]; N];
            sums.copy_from_slice(out);
            for (row, &factor) in self.factors.iter().enumerate() {
                let x = &S::as_simd_f64s(&self.x[row * stride + column..]).0[..N];
                for k in 0..N {
                    sums[k] = simd.mul_add_e_f64s(x[k], simd.splat_f64s(factor), sums[k]);
                }
            }
            out.copy_from_slice(&sums);
            column += span;
        }
        column
    }
}

#[cfg(test)]
mod tests {
    use pfd_core::on_every_simd_level;
    use pfd_core::vector::dot;

    use super::*;

    #[test]
    fn every_width_gives_the_exact_products_of_small_integers() {
        let integers =
            |len, d| Rows::from_fn(len, d, |i, k| ((5 * i + k * k + len) % 11) as f64 - 4.0);
        for (d, rows) in (2..80).flat_map(|d| [3..3, 0..8, 2..21].map(|rows| (d, rows))) {
            let (x, thetas) = (&integers(21, d), &integers(3, d));
            let factors = &Vec::from_iter(rows.clone().map(|row| row as f64 - 7.0));
            let combination =
                |k| rows.clone().zip(factors).map(|(row, factor)| factor * x[row][k]).sum::<f64>();
            on_every_simd_level!(|simd| {
                let scores = &mut vec![vec![0.0; 24]; 3];
                Scores { x, rows: rows.clone(), thetas, scores }.with_simd(simd);
                for (scores, theta) in scores.iter().zip(thetas.iter()) {
                    assert!(
                        rows.clone().zip(scores).all(|(row, &score)| score == dot(&x[row], theta))
                    );
                }
                let mut sum = Rows::repeat(&thetas[0], 1);
                Combination {
                    x: &x.padded()[rows.start * x.stride()..],
                    factors,
                    sum: sum.padded_mut(),
                }
                .with_simd(simd);
                assert_eq!(sum, Rows::from_fn(1, d, |_, k| thetas[0][k] + combination(k)));
            });
        }
    }
}
