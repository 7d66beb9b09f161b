//! The products ΔW and ΔᵀX of a backward pass, whose rows are linear combinations of given rows.

use crate::Rows;
use crate::rows::PaddedMut;
use crate::simd::{Simd, Wide, WithSimd, dispatch};

/// out\[i\] ← Σⱼ slopes\[i\]\[j\]·(row j of `weights`). Those rows are `width` long, which is at least
/// a register and at most the stride of `out`.
pub(super) fn of_weights<'a>(
    slopes: &'a Rows,
    weights: &'a [f64],
    width: usize,
    out: &'a mut Rows,
) -> Combinations<'a, false> {
    Combinations {
        factors: slopes.padded(),
        factor_stride: slopes.stride(),
        terms: weights,
        term_stride: width,
        depth: slopes.width(),
        first_term: None,
        len: slopes.len(),
        width,
        out_stride: out.stride(),
        out: out.padded_mut(),
    }
}

/// Row j of `out` ← Σᵢ slopes\[i\]\[j\]·x\[i\], plus the same row of a `first_term` times its factor.
/// Those rows are `width` long, which is at least a register and at most the stride of `x`.
pub(super) fn of_inputs<'a>(
    slopes: &'a Rows,
    x: &'a Rows,
    width: usize,
    first_term: Option<(f64, &'a [f64])>,
    out: &'a mut [f64],
) -> Combinations<'a, true> {
    Combinations {
        factors: slopes.padded(),
        factor_stride: slopes.stride(),
        terms: x.padded(),
        term_stride: x.stride(),
        depth: slopes.len(),
        first_term,
        len: slopes.width(),
        width,
        out_stride: width,
        out,
    }
}

/// `len` combinations of `depth` terms. Their factors are rows or, if `TRANSPOSED`, columns.
pub(super) struct Combinations<'a, const TRANSPOSED: bool> {
    factors: &'a [f64],
    factor_stride: usize,
    terms: &'a [f64],
    term_stride: usize,
    depth: usize,
    first_term: Option<(f64, &'a [f64])>,
    len: usize,
    width: usize,
    out_stride: usize,
    out: &'a mut [f64],
}

impl<const TRANSPOSED: bool> WithSimd for Combinations<'_, TRANSPOSED> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(mut self, simd: S) {
        let mut row = 0;
        while row + 4 <= self.len {
            self.rows::<S, 4>(simd, row);
            row += 4;
        }
        if row + 2 <= self.len {
            self.rows::<S, 2>(simd, row);
            row += 2;
        }
        if row < self.len {
            self.rows::<S, 1>(simd, row);
        }
    }
}

impl<const TRANSPOSED: bool> Combinations<'_, TRANSPOSED> {
    pub fn write(self) {
        dispatch(self);
    }

    #[inline(always)]
    fn rows<S: Simd, const R: usize>(&mut self, simd: S, row: usize) {
        // Four rows of three registers, their terms and a factor fill 16 registers.
        let mut column = match const { S::REGISTER_COUNT >= 32 || R < 4 } {
            true => self.tiles::<S, R, 4>(simd, row, 0),
            false => self.tiles::<S, R, 3>(simd, row, 0),
        };
        column = self.tiles::<S, R, 2>(simd, row, column);
        self.tiles::<S, R, 1>(simd, row, column);
    }

    /// `R` rows, `C` registers at a time while as many are needed from `column` on. Returns the next column.
    #[inline(always)]
    #[expect(clippy::needless_range_loop, reason = "iterators may not be inlined into a kernel")]
    fn tiles<S: Simd, const R: usize, const C: usize>(
        &mut self,
        simd: S,
        row: usize,
        mut column: usize,
    ) -> usize {
        let (lanes, span, width) = (S::F64_LANES, C * S::F64_LANES, self.width);
        if span > width || column + span >= width + lanes {
            return column;
        }
        let mut out: [&mut [f64]; R] = std::array::from_fn(|_| Default::default());
        let (mut own_factors, mut first_terms) = ([&[][..]; R], [&[][..]; R]);
        let mut rest = &mut self.out[row * self.out_stride..];
        for r in 0..R {
            let own;
            (own, rest) = rest.split_at_mut(self.out_stride);
            out[r] = &mut own[..width];
            if !TRANSPOSED {
                own_factors[r] = &self.factors[(row + r) * self.factor_stride..][..self.depth];
            } else if let Some((_, terms)) = self.first_term {
                first_terms[r] = &terms[(row + r) * width..][..width];
            }
        }
        while column + span < width + lanes {
            // The last tile overlaps the one before it.
            let at = column.min(width - span);
            let zero = Wide::splat(simd, 0.0);
            let mut sums = [[zero; C]; R];
            if let (true, Some((factor, _))) = (TRANSPOSED, self.first_term) {
                for r in 0..R {
                    let term = &first_terms[r][at..at + span];
                    for c in 0..C {
                        sums[r][c] = Wide::load(simd, &term[c * lanes..]) * factor;
                    }
                }
            }
            let (mut terms, mut factors) = (self.terms, self.factors);
            for k in 0..self.depth {
                let (term, mut these, mut registers);
                (term, terms) = terms.split_at(self.term_stride);
                (these, registers) = (&[][..], [zero; C]);
                if TRANSPOSED {
                    (these, factors) = factors.split_at(self.factor_stride);
                    these = &these[row..row + R];
                }
                let term = &term[at..at + span];
                for c in 0..C {
                    registers[c] = Wide::load(simd, &term[c * lanes..]);
                }
                for r in 0..R {
                    let factor = if TRANSPOSED { these[r] } else { own_factors[r][k] };
                    for c in 0..C {
                        sums[r][c] = Wide::splat(simd, factor).mul_add(registers[c], sums[r][c]);
                    }
                }
            }
            for r in 0..R {
                let out = &mut out[r][at..at + span];
                for c in 0..C {
                    sums[r][c].store(&mut out[c * lanes..]);
                }
            }
            column += span;
        }
        column
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::on_every_simd_level;

    fn integers(len: usize, width: usize) -> Rows {
        Rows::from_fn(len, width, |i, k| ((5 * i + k * k + width) % 11) as f64 - 4.0)
    }

    #[test]
    fn every_shape_of_tile_gives_the_exact_products_of_small_integers() {
        let shapes = (8..67).flat_map(|width| [1, 2, 7].map(|units| (width, units)));
        for ((width, units), len) in shapes.flat_map(|it| [0, 1, 7].map(|len| (it, len))) {
            let (slopes, x) = (integers(len, units), integers(len, width + 1));
            let weights = Vec::from_iter(integers(units, width).values().copied());
            let in_x = Rows::from_fn(len, width, |i, k| {
                (0..units).map(|j| slopes[i][j] * weights[j * width + k]).sum()
            });
            let in_weights = Vec::from_iter(weights.iter().enumerate().map(|(at, weight)| {
                let terms = (0..len).map(|i| slopes[i][at / width] * x[i][at % width]);
                terms.sum::<f64>() + 0.5 * weight
            }));
            on_every_simd_level!(|simd| {
                let mut found = in_x.zeros_like();
                of_weights(&slopes, &weights, width, &mut found).with_simd(simd);
                assert_eq!(found, in_x);
                let mut found = vec![f64::NAN; weights.len()];
                of_inputs(&slopes, &x, width, Some((0.5, &weights)), &mut found).with_simd(simd);
                assert_eq!(found, in_weights);
            });
        }
    }
}
