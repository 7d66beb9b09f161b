//! The products ΔW and ΔᵀX of a backward pass, whose rows are linear combinations of given rows.

use crate::Rows;
use crate::descent::AgentDescent;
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
        last_term: None,
        descent: None,
        len: slopes.len(),
        width,
        out_stride: out.stride(),
        out: out.padded_mut(),
    }
}

/// Row j of `out` ← Σᵢ slopes\[i\]\[j\]·x\[i\], plus the same row of a `last_term` times its factor.
/// Those rows are `width` long, which is at least a register and at most the stride of `x`.
///
/// A `descent` takes that for G and the last term for θ, and writes the next θ.
pub(super) fn of_inputs<'a>(
    slopes: &'a Rows,
    x: &'a Rows,
    width: usize,
    last_term: Option<(f64, &'a [f64])>,
    descent: Option<AgentDescent<'a>>,
    out: &'a mut [f64],
) -> Combinations<'a, true> {
    Combinations {
        factors: slopes.padded(),
        factor_stride: slopes.stride(),
        terms: x.padded(),
        term_stride: x.stride(),
        depth: slopes.len(),
        last_term,
        descent,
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
    last_term: Option<(f64, &'a [f64])>,
    descent: Option<AgentDescent<'a>>,
    len: usize,
    width: usize,
    out_stride: usize,
    out: &'a mut [f64],
}

impl<const TRANSPOSED: bool> WithSimd for Combinations<'_, TRANSPOSED> {
    /// With a descent, at least the sum of the squares of the next θ.
    type Output = f64;

    #[inline(always)]
    fn with_simd<S: Simd>(mut self, simd: S) -> f64 {
        let (mut row, squares) = (0, &mut Wide::splat(simd, 0.0));
        while row + 4 <= self.len {
            self.rows::<S, 4>(simd, row, squares);
            row += 4;
        }
        if row + 2 <= self.len {
            self.rows::<S, 2>(simd, row, squares);
            row += 2;
        }
        if row < self.len {
            self.rows::<S, 1>(simd, row, squares);
        }
        squares.sum()
    }
}

impl<const TRANSPOSED: bool> Combinations<'_, TRANSPOSED> {
    pub fn write(self) -> f64 {
        dispatch(self)
    }

    #[inline(always)]
    fn rows<S: Simd, const R: usize>(&mut self, simd: S, row: usize, squares: &mut Wide<S>) {
        // Four rows of three registers, their terms and a factor fill 16 registers.
        let mut column = match const { S::REGISTER_COUNT >= 32 || R < 4 } {
            true => self.tiles::<S, R, 4>(simd, row, 0, squares),
            false => self.tiles::<S, R, 3>(simd, row, 0, squares),
        };
        column = self.tiles::<S, R, 2>(simd, row, column, squares);
        self.tiles::<S, R, 1>(simd, row, column, squares);
    }

    /// `R` rows, `C` registers at a time while as many are needed from `column` on. Returns the next column.
    #[inline(always)]
    #[expect(clippy::needless_range_loop, reason = "iterators may not be inlined into a kernel")]
    fn tiles<S: Simd, const R: usize, const C: usize>(
        &mut self,
        simd: S,
        row: usize,
        mut column: usize,
        squares: &mut Wide<S>,
    ) -> usize {
        let (lanes, span, width) = (S::F64_LANES, C * S::F64_LANES, self.width);
        if span > width || column + span >= width + lanes {
            return column;
        }
        let mut out: [&mut [f64]; R] = std::array::from_fn(|_| Default::default());
        let mut own_factors = [&[][..]; R];
        let mut rest = &mut self.out[row * self.out_stride..];
        for r in 0..R {
            let own;
            (own, rest) = rest.split_at_mut(self.out_stride);
            out[r] = &mut own[..width];
            if !TRANSPOSED {
                own_factors[r] = &self.factors[(row + r) * self.factor_stride..][..self.depth];
            }
        }
        while column + span < width + lanes {
            // The last tile overlaps the one before it.
            let at = column.min(width - span);
            let zero = Wide::splat(simd, 0.0);
            let mut sums = [[zero; C]; R];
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
            let finish =
                Finish { last_term: self.last_term.filter(|_| TRANSPOSED), descent: self.descent };
            // As a loop it is too long to be unrolled, and the sums would leave their registers.
            let mut write = {
                #[inline(always)]
                |r: usize| {
                    if r < R {
                        finish.write(
                            sums[r],
                            (row + r) * width + at,
                            &mut out[r][at..at + span],
                            squares,
                        );
                    }
                }
            };
            write(0);
            write(1);
            write(2);
            write(3);
            column += span;
        }
        column
    }
}

/// What becomes of the sums; see [`of_inputs`].
struct Finish<'a> {
    last_term: Option<(f64, &'a [f64])>,
    descent: Option<AgentDescent<'a>>,
}

impl Finish<'_> {
    /// Writes the `sums` that belong `at` this place among the weights.
    #[inline(always)]
    fn write<S: Simd, const C: usize>(
        &self,
        mut sums: [Wide<S>; C],
        at: usize,
        out: &mut [f64],
        squares: &mut Wide<S>,
    ) {
        let (simd, lanes, place) = (squares.0, S::F64_LANES, at..at + C * S::F64_LANES);
        if let Some((factor, terms)) = self.last_term {
            let (terms, mut theta) = (&terms[place.clone()], sums);
            for c in 0..C {
                theta[c] = Wide::load(simd, &terms[c * lanes..]);
                sums[c] = theta[c].mul_add(Wide::splat(simd, factor), sums[c]);
            }
            if let Some(AgentDescent { descent, neighbors: [left, right] }) = self.descent {
                let (neighbors, mut own_squares) =
                    ([&left[place.clone()], &right[place]], Wide::splat(simd, 0.0));
                for c in 0..C {
                    let [left, right] = Wide::load_each(simd, neighbors, c * lanes);
                    sums[c] = descent.next(sums[c], [theta[c], left, right]);
                    own_squares = sums[c].mul_add(sums[c], own_squares);
                }
                *squares = *squares + own_squares;
            }
        }
        for c in 0..C {
            sums[c].store(&mut out[c * lanes..]);
        }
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
                of_inputs(&slopes, &x, width, Some((0.5, &weights)), None, &mut found)
                    .with_simd(simd);
                assert_eq!(found, in_weights);
            });
        }
    }
}
