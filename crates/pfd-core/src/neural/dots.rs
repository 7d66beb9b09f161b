//! The product XWᵀ + b of a forward pass, as inner products of rows with rows.
//!
//! W is read where it lies in θ. A batch is too small to repay a transposed or padded copy.

use crate::Rows;
use crate::rows::{LANES, PaddedMut};
use crate::simd::{Simd, Wide, WithSimd, dispatch};

/// The rows of X that meet all of W before the next do, so that they stay in the nearest cache.
const BLOCK: usize = 24;
/// The rows of W whose inner products are summed across their lanes together.
const UNITS: usize = 4;

/// out\[i\]\[j\] ← ⟨x\[i\], row j of `weights`⟩ + biases\[j\], where `biases` may be empty.
///
/// The rows of `weights` are `depth` long, which is at least [`LANES`] and at most the stride of `x`.
pub(super) fn write(x: &Rows, weights: &[f64], depth: usize, biases: &[f64], out: &mut Rows) {
    let (units, out_stride) = (out.width(), out.stride());
    dispatch(Dots { x, weights, depth, biases, units, out: out.padded_mut(), out_stride });
}

struct Dots<'a> {
    x: &'a Rows,
    weights: &'a [f64],
    depth: usize,
    biases: &'a [f64],
    units: usize,
    out: &'a mut [f64],
    out_stride: usize,
}

impl WithSimd for Dots<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(mut self, simd: S) {
        let len = self.x.len();
        if self.units < UNITS {
            for unit in 0..self.units {
                let row = self.tiles::<S, 1, 4>(simd, unit, 0, len);
                self.tiles::<S, 1, 1>(simd, unit, row, len);
            }
            return;
        }
        for first in (0..len).step_by(BLOCK) {
            let end = len.min(first + BLOCK);
            for unit in (0..self.units).step_by(UNITS) {
                // The last tile overlaps the one before it.
                let unit = unit.min(self.units - UNITS);
                let mut row = match const { S::REGISTER_COUNT >= 32 } {
                    true => self.tiles::<S, UNITS, 4>(simd, unit, first, end),
                    false => self.tiles::<S, UNITS, 3>(simd, unit, first, end),
                };
                row = self.tiles::<S, UNITS, 2>(simd, unit, row, end);
                self.tiles::<S, UNITS, 1>(simd, unit, row, end);
            }
        }
    }
}

impl Dots<'_> {
    /// `U` units for `R` rows at a time, while as many are left before `end`. Returns the next row.
    #[inline(always)]
    #[expect(clippy::needless_range_loop, reason = "iterators may not be inlined into a kernel")]
    fn tiles<S: Simd, const U: usize, const R: usize>(
        &mut self,
        simd: S,
        unit: usize,
        mut row: usize,
        end: usize,
    ) -> usize {
        if row + R > end {
            return row;
        }
        let (depth, stride) = (self.depth, self.x.stride());
        let all = self.x.padded();
        // The last register of a row ends with the row, and drops what the others have covered.
        let (whole, last) = ((depth - 1) / S::F64_LANES, depth - S::F64_LANES);
        let uncovered = Wide::load(simd, &STEP[LANES + last - whole * S::F64_LANES..]).1;
        let (mut weights, mut biases) = ([&[][..]; U], [0.0; U]);
        for u in 0..U {
            weights[u] = &self.weights[(unit + u) * depth..][..depth];
        }
        if !self.biases.is_empty() {
            biases.copy_from_slice(&self.biases[unit..][..U]);
        }
        while row + R <= end {
            let zero = Wide::splat(simd, 0.0);
            let (mut x, mut sums) = ([&[][..]; R], [[zero; U]; R]);
            for r in 0..R {
                let own = &all[(row + r) * stride..][..depth];
                x[r] = &S::as_simd_f64s(own).0[..whole];
                let rest = Wide(simd, simd.and_f64s(Wide::load(simd, &own[last..]).1, uncovered));
                for u in 0..U {
                    sums[r][u] = rest * Wide::load(simd, &weights[u][last..]);
                }
            }
            let mut registers = [&[][..]; U];
            for u in 0..U {
                registers[u] = &S::as_simd_f64s(weights[u]).0[..whole];
            }
            for k in 0..whole {
                for u in 0..U {
                    let weight = Wide(simd, registers[u][k]);
                    for r in 0..R {
                        sums[r][u] = Wide(simd, x[r][k]).mul_add(weight, sums[r][u]);
                    }
                }
            }
            for r in 0..R {
                let out = &mut self.out[(row + r) * self.out_stride + unit..][..U];
                out.copy_from_slice(&totals(sums[r], biases));
            }
            row += R;
        }
        row
    }
}

/// Numbers with no bit set, and then numbers with all.
const STEP: [f64; 2 * LANES] = {
    let (mut step, mut k) = ([0.0; 2 * LANES], LANES);
    while k < step.len() {
        step[k] = f64::from_bits(u64::MAX);
        k += 1;
    }
    step
};

/// The sum of each register's lanes, plus its bias.
#[inline(always)]
fn totals<S: Simd, const U: usize>(sums: [Wide<S>; U], mut biases: [f64; U]) -> [f64; U] {
    match sums[..] {
        [a, b, c, d] if S::F64_LANES >= 4 => {
            let mut lanes = [0.0; LANES];
            lanes[..U].copy_from_slice(&biases);
            let [[a, c], [b, d]] = [partners::<S, 2>(a, c), partners::<S, 2>(b, d)];
            let [kept, crossed] = partners::<S, 1>(a + c, b + d);
            // With the biases between them, these do not become a horizontal addition, which is slow.
            let mut all = kept + Wide::load(a.0, &lanes) + crossed;
            if S::F64_LANES == 8 {
                all = all + partners::<S, 4>(all, all)[1];
            }
            all.store(&mut lanes);
            biases.copy_from_slice(&lanes[..U]);
        }
        _ => {
            for u in 0..U {
                biases[u] += sums[u].sum();
            }
        }
    }
    biases
}

/// `APART` lanes of `a` and as many of `b` by turns, and for each the lane of the same register that is so far away.
/// The compiler turns the loop into shuffles, which pulp offers for too few instruction sets.
#[inline(always)]
fn partners<S: Simd, const APART: usize>(a: Wide<S>, b: Wide<S>) -> [Wide<S>; 2] {
    let [mut of_a, mut of_b, mut kept, mut crossed] = [[0.0; LANES]; 4];
    a.store(&mut of_a);
    b.store(&mut of_b);
    for k in 0..S::F64_LANES {
        let from = if k & APART == 0 { &of_a } else { &of_b };
        (kept[k], crossed[k]) = (from[k], from[k ^ APART]);
    }
    [Wide::load(a.0, &kept), Wide::load(a.0, &crossed)]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::on_every_simd_level;

    #[test]
    fn every_shape_of_tile_gives_the_exact_products_of_small_integers() {
        let shapes = (8..26).flat_map(|depth| [1, 3, 4, 6, 9].map(|units| (depth, units)));
        for ((depth, units), len) in shapes.flat_map(|it| [0, 1, 5, 7, 27].map(|len| (it, len))) {
            let x = &Rows::from_fn(len, depth + 1, |i, k| ((5 * i + 3 * k) % 11) as f64 - 4.0);
            let weights = &Vec::from_iter((0..units * depth).map(|k| (k * k % 13) as f64 - 6.0));
            let biases = &Vec::from_iter((0..units * (len % 5).min(1)).map(|k| k as f64));
            let expected = Rows::from_fn(len, units, |i, j| {
                let terms = (0..depth).map(|k| x[i][k] * weights[j * depth + k]);
                terms.sum::<f64>() + biases.get(j).unwrap_or(&0.0)
            });
            on_every_simd_level!(|simd| {
                let mut found = expected.zeros_like();
                let (out_stride, out) = (found.stride(), found.padded_mut());
                Dots { x, weights, depth, biases, units, out, out_stride }.with_simd(simd);
                assert_eq!(found, expected);
            });
        }
    }
}
