//! A method's state as plain numbers.

use pfd_core::Rows;
use pfd_core::simd::{self, Simd, Wide, WithSimd};

use crate::Error;

/// A run has diverged once a coordinate passes this, whatever its scale.
pub(crate) const LIMIT: f64 = 1e100;

/// Row after row, without the padding.
pub(crate) fn save(state: Vec<&mut Rows>) -> Vec<f64> {
    let mut numbers = Vec::new();
    state.iter().flat_map(|rows| rows.iter()).for_each(|row| numbers.extend(row));
    numbers
}

/// What [`save`] gave, and the numbers that follow it.
pub(crate) fn split<'n>(state: Vec<&mut Rows>, numbers: &'n [f64]) -> (&'n [f64], &'n [f64]) {
    numbers.split_at(length(&state).min(numbers.len()))
}

fn length(state: &[&mut Rows]) -> usize {
    state.iter().map(|rows| rows.len() * rows.width()).sum()
}

pub(crate) fn restore(state: Vec<&mut Rows>, mut numbers: &[f64]) -> Result<(), Error> {
    pfd_core::Error::check_length("the saved state", numbers.len(), length(&state))?;
    for row in state.into_iter().flat_map(Rows::iter_mut) {
        let (saved, rest) = numbers.split_at(row.len());
        row.copy_from_slice(saved);
        numbers = rest;
    }
    Ok(())
}

/// Whether any of these padded numbers is past `limit`, or NaN.
#[inline]
pub(crate) fn is_past_limit(padded: &[f64], limit: f64) -> bool {
    simd::dispatch(PastLimit(padded, limit))
}

struct PastLimit<'a>(&'a [f64], f64);

impl WithSimd for PastLimit<'_> {
    type Output = bool;

    /// A sum of squares costs one instruction a register, and nearly always shows that none is past the limit.
    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> bool {
        let (groups, rest) = S::as_simd_f64s(self.0).0.as_chunks::<8>();
        let mut sums = [Wide::splat(simd, 0.0); 8];
        for group in groups {
            for (sum, &values) in sums.iter_mut().zip(group) {
                *sum = Wide(simd, values).mul_add(Wide(simd, values), *sum);
            }
        }
        let [a, b, c, d, e, f, g, h] = sums;
        let mut sum = Wide::splat(simd, 0.0);
        for &values in rest {
            sum = Wide(simd, values).mul_add(Wide(simd, values), sum);
        }
        let squares = (((a + b) + (c + d)) + ((e + f) + (g + h)) + sum).sum();
        let Self(numbers, limit) = self;
        let within = squares < 0.5 * limit * limit || numbers.iter().all(|x| x.abs() <= limit);
        !within
    }
}
