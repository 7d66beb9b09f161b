//! The forward pass of eight rows at a time, with each row in a lane of its own.
//!
//! Unlike [`super::dots`] it sums no lanes, and spends nothing on widths that fill no register.

use super::activation::Apply;
use super::{Activation, Layer};
use crate::Rows;
use crate::rows::{LANES, PaddedMut};
use crate::simd::{Level, Simd, Wide, WithSimd};

/// Every block of rows reads all of θ, which must therefore stay in the cache.
const MOST_PARAMETERS: usize = 1 << 16;

/// One number of each row of a block.
type Column = [f64; LANES];

/// Whether this is the faster way for `len` rows.
pub(super) fn gains(len: usize, parameters: usize) -> bool {
    let fills_blocks = 3 * len.next_multiple_of(LANES) <= 4 * len;
    fills_blocks && parameters <= MOST_PARAMETERS && Level::in_use() >= Level::Avx2
}

/// Overwrites `outputs` with what each layer puts out, after its activation.
pub(super) struct Forward<'a> {
    pub layers: &'a [Layer],
    pub activation: Activation,
    pub theta: &'a [f64],
    pub x: &'a Rows,
    pub outputs: &'a mut [Rows],
    pub spare: &'a mut [Rows; 2],
}

impl WithSimd for Forward<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { layers, activation, theta, x, outputs, spare: [from, to] } = self;
        let widest = layers.iter().map(|layer| layer.outputs).fold(x.width(), usize::max);
        from.reshape(widest.next_multiple_of(LANES), LANES);
        to.reshape(from.len(), LANES);
        let (mut from, mut to) =
            (from.padded_mut().as_chunks_mut().0, to.padded_mut().as_chunks_mut().0);
        for (layer, output) in layers.iter().zip(&mut *outputs) {
            output.reshape(x.len(), layer.outputs);
        }
        for first in (0..x.len().div_ceil(LANES)).map(|block| block * LANES) {
            ToColumns { rows: x, first, columns: from }.with_simd(simd);
            for (k, (layer, rows)) in layers.iter().zip(&mut *outputs).enumerate() {
                let (weights, biases) =
                    (&theta[layer.weights.clone()], &theta[layer.biases.clone()]);
                // The product overwrites all of the last line's columns but the padding.
                let end = layer.outputs.next_multiple_of(LANES);
                to[end - LANES..end].copy_from_slice(&[[0.0; LANES]; LANES]);
                let out = &mut to[..layer.outputs];
                Product { x: &from[..layer.inputs], weights, biases, out }.with_simd(simd);
                if k + 1 < layers.len() {
                    Apply(activation, out.as_flattened_mut()).with_simd(simd);
                }
                ToRows { columns: to, first, rows }.with_simd(simd);
                std::mem::swap(&mut from, &mut to);
            }
        }
    }
}

/// out ← Wx + b, where `biases` may be empty.
struct Product<'a> {
    x: &'a [Column],
    weights: &'a [f64],
    biases: &'a [f64],
    out: &'a mut [Column],
}

impl WithSimd for Product<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(mut self, simd: S) {
        // Ten sums keep the multipliers busy.
        let mut unit = 0;
        if const { S::F64_LANES == LANES } {
            unit = self.tiles::<S, 10>(simd, unit);
            unit = self.tiles::<S, 8>(simd, unit);
        } else if const { S::F64_LANES == LANES / 2 } {
            unit = self.tiles::<S, 5>(simd, unit);
        }
        if const { S::F64_LANES >= LANES / 2 } {
            unit = self.tiles::<S, 4>(simd, unit);
            unit = self.tiles::<S, 2>(simd, unit);
        }
        self.tiles::<S, 1>(simd, unit);
    }
}

impl Product<'_> {
    /// `U` units at a time, while as many are left. Returns the next unit.
    #[inline(always)]
    fn tiles<S: Simd, const U: usize>(&mut self, simd: S, mut unit: usize) -> usize {
        let (x, lanes) = (self.x, S::F64_LANES);
        while unit + U <= self.out.len() {
            let (mut weights, mut sums) = ([&[][..]; U], [[Wide::splat(simd, 0.0); LANES]; U]);
            for u in 0..U {
                weights[u] = &self.weights[(unit + u) * x.len()..][..x.len()];
                sums[u] = [Wide::splat(simd, *self.biases.get(unit + u).unwrap_or(&0.0)); LANES];
            }
            for k in 0..x.len() {
                for u in 0..U {
                    let weight = Wide::splat(simd, weights[u][k]);
                    for c in 0..LANES / lanes {
                        sums[u][c] =
                            weight.mul_add(Wide::load(simd, &x[k][c * lanes..]), sums[u][c]);
                    }
                }
            }
            let out = &mut self.out[unit..unit + U];
            for u in 0..U {
                for c in 0..LANES / lanes {
                    sums[u][c].store(&mut out[u][c * lanes..]);
                }
            }
            unit += U;
        }
        unit
    }
}

/// The block of `rows` from the `first`, as columns. The last row stands in for any that are missing.
struct ToColumns<'a> {
    rows: &'a Rows,
    first: usize,
    columns: &'a mut [Column],
}

impl WithSimd for ToColumns<'_> {
    type Output = ();

    #[inline(always)]
    #[expect(clippy::needless_range_loop, reason = "iterators may not be inlined into a kernel")]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { rows, first, columns } = self;
        let (lanes, stride, last) = (S::F64_LANES, rows.stride(), rows.len() - 1);
        if stride == 1 {
            return columns[0] = std::array::from_fn(|r| rows.padded()[last.min(first + r)]);
        }
        let count = rows.width().div_ceil(lanes);
        let columns = &mut columns[..count * lanes];
        for group in 0..LANES / lanes {
            let mut own = [&[][..]; LANES];
            for r in 0..lanes {
                let row = &rows.padded()[last.min(first + group * lanes + r) * stride..];
                own[r] = &S::as_simd_f64s(row).0[..count];
            }
            for (k, columns) in (0..count).zip(columns.chunks_exact_mut(lanes)) {
                let mut square = [Wide::splat(simd, 0.0); LANES];
                for r in 0..lanes {
                    square[r] = Wide(simd, own[r][k]);
                }
                transpose(&mut square);
                for c in 0..lanes {
                    square[c].store(&mut columns[c][group * lanes..]);
                }
            }
        }
    }
}

/// The way back, for columns that are padded with zeros.
struct ToRows<'a> {
    columns: &'a [Column],
    first: usize,
    rows: &'a mut Rows,
}

impl WithSimd for ToRows<'_> {
    type Output = ();

    #[inline(always)]
    #[expect(clippy::needless_range_loop, reason = "iterators may not be inlined into a kernel")]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { columns, first, rows } = self;
        let (lanes, stride, len) = (S::F64_LANES, rows.stride(), LANES.min(rows.len() - first));
        let columns = &columns[..rows.width().next_multiple_of(lanes)];
        let out = &mut rows.padded_mut()[first * stride..][..len * stride];
        if stride == 1 {
            return out.iter_mut().zip(columns.as_flattened()).for_each(|(out, own)| *out = *own);
        }
        let (out, stride) = (S::as_mut_simd_f64s(out).0, stride / lanes);
        for group in 0..LANES / lanes {
            for (k, columns) in columns.chunks_exact(lanes).enumerate() {
                let mut square = [Wide::splat(simd, 0.0); LANES];
                for c in 0..lanes {
                    square[c] = Wide::load(simd, &columns[c][group * lanes..]);
                }
                transpose(&mut square);
                for r in 0..lanes {
                    if let Some(out) = out.get_mut((group * lanes + r) * stride + k) {
                        *out = square[r].1;
                    }
                }
            }
        }
    }
}

/// Transposes as many of the first registers as each has lanes.
#[inline(always)]
fn transpose<S: Simd>(square: &mut [Wide<S>; LANES]) {
    // With AVX2 the general way takes three times as long.
    #[cfg(target_arch = "x86_64")]
    if S::F64_LANES == 4
        && let Some(pulp::x86::V3 { avx, .. }) = pulp::x86::V3::try_new()
    {
        use bytemuck::cast;
        let [a, b, c, d] = [square[0].1, square[1].1, square[2].1, square[3].1];
        let even =
            [avx._mm256_unpacklo_pd(cast(a), cast(b)), avx._mm256_unpacklo_pd(cast(c), cast(d))];
        let odd =
            [avx._mm256_unpackhi_pd(cast(a), cast(b)), avx._mm256_unpackhi_pd(cast(c), cast(d))];
        for (k, [upper, lower]) in [(0, even), (1, odd)] {
            square[k].1 = cast(avx._mm256_permute2f128_pd::<0x20>(upper, lower));
            square[k + 2].1 = cast(avx._mm256_permute2f128_pd::<0x31>(upper, lower));
        }
        return;
    }
    exchange::<S, 1>(square);
    exchange::<S, 2>(square);
    exchange::<S, 4>(square);
}

/// Swaps the squares of this `SIZE` that lie off the diagonal of each one twice as large.
#[inline(always)]
fn exchange<S: Simd, const SIZE: usize>(square: &mut [Wide<S>; LANES]) {
    let (simd, mut bits) = (square[0].0, [0.0; LANES]);
    for (k, bit) in bits.iter_mut().enumerate() {
        *bit = (k & SIZE) as f64;
    }
    let is_right = simd.greater_than_f64s(Wide::load(simd, &bits).1, simd.splat_f64s(0.0));
    for upper in 0..S::F64_LANES {
        if upper & SIZE == 0 && SIZE < S::F64_LANES {
            let (a, b) = (square[upper].1, square[upper + SIZE].1);
            square[upper].1 = simd.select_f64s(is_right, simd.rotate_right_f64s(b, SIZE), a);
            let back = simd.rotate_right_f64s(a, S::F64_LANES - SIZE);
            square[upper + SIZE].1 = simd.select_f64s(is_right, b, back);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::on_every_simd_level;

    #[test]
    fn a_block_gives_the_exact_products_of_small_integers_at_every_width() {
        let shapes = [1, 2, 8, 13].into_iter().flat_map(|it| (1..26).map(move |units| (it, units)));
        for ((inputs, units), len) in shapes.flat_map(|it| [3, 8, 14].map(|len| (it, len))) {
            let x = &Rows::from_fn(len, inputs, |i, k| ((5 * i + 3 * k) % 11) as f64 - 4.0);
            let weights = &Vec::from_iter((0..units * inputs).map(|k| (k * k % 13) as f64 - 6.0));
            let biases = &Vec::from_iter((0..units * (len % 2)).map(|k| k as f64));
            let expected = Rows::from_fn(len, units, |i, j| {
                let terms = (0..inputs).map(|k| x[i][k] * weights[j * inputs + k]);
                terms.sum::<f64>() + biases.get(j).unwrap_or(&0.0)
            });
            on_every_simd_level!(|simd| {
                let (mut found, [mut from, mut to]) =
                    (expected.zeros_like(), [[[0.0; LANES]; 32]; 2]);
                for first in (0..len).step_by(LANES) {
                    ToColumns { rows: x, first, columns: &mut from }.with_simd(simd);
                    Product { x: &from[..inputs], weights, biases, out: &mut to[..units] }
                        .with_simd(simd);
                    ToRows { columns: &to, first, rows: &mut found }.with_simd(simd);
                }
                assert_eq!(found, expected);
            });
        }
    }
}
