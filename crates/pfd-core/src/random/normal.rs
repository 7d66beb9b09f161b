//! Normal numbers by the ziggurat method (Marsaglia and Tsang, 2000).
//!
//! The half-bell e^(−x²/2) is covered by layers of equal area. A point drawn in a layer is nearly
//! always under the layer above, and is then accepted for one multiplication. `rand_distr` has the
//! same method, but its 256 layers miss four times as often, and the misses are most of its cost.

use std::slice;
use std::sync::LazyLock;

use bytemuck::{cast_slice, cast_slice_mut};
use rand::Rng;

use super::{Stream, Streams, uniform};
use crate::simd::{Simd, Wide};

const LAYERS: usize = 1024;
/// Where the tail begins, and the area of a layer, such that the last layer ends at the top.
const TAIL: f64 = 4.038_849_846_109_505;
const AREA: f64 = 0.001_226_324_646_353_088;

/// The lowest bits of each width are the share of it that lies under the layer above. That moves a
/// width by at most 2⁻³⁶ of itself, and must stay, since it is part of the numbers that a seed gives.
const SHARE_BITS: u32 = 16;

/// A standard normal number.
#[inline]
pub fn normal(stream: &mut Stream) -> f64 {
    Ziggurat::get().sample(stream)
}

/// The bits of a uniform number in [2, 4), from those of a draw that do not choose the layer.
#[inline(always)]
fn two_to_four(draw: u64) -> u64 {
    draw >> 12 | 2f64.to_bits()
}

fn bell(x: f64) -> f64 {
    (-x * x / 2.0).exp()
}

pub(crate) struct Ziggurat {
    /// From the bottom layer, which includes the tail, to 0 at the top.
    widths: [f64; LAYERS + 1],
    /// The bell at each width.
    heights: [f64; LAYERS + 1],
}

impl Ziggurat {
    #[inline]
    pub fn get() -> &'static Self {
        static ZIGGURAT: LazyLock<Ziggurat> = LazyLock::new(|| {
            let mut widths = [0.0; LAYERS + 1];
            (widths[0], widths[1]) = (AREA / bell(TAIL), TAIL);
            for layer in 1..LAYERS - 1 {
                widths[layer + 1] =
                    (-2.0 * (AREA / widths[layer] + bell(widths[layer])).ln()).sqrt();
            }
            for layer in 0..LAYERS {
                let safe_share =
                    (widths[layer + 1] / widths[layer] * f64::from(1 << SHARE_BITS)) as u64;
                widths[layer] = f64::from_bits(
                    widths[layer].to_bits() >> SHARE_BITS << SHARE_BITS
                        | safe_share.saturating_sub(1),
                );
            }
            Ziggurat { widths, heights: widths.map(bell) }
        });
        &ZIGGURAT
    }

    #[inline(always)]
    pub fn sample(&self, stream: &mut Stream) -> f64 {
        let draw = stream.next_u64();
        let layer = draw as usize % LAYERS;
        let x = (f64::from_bits(two_to_four(draw)) - 3.0) * self.widths[layer];
        if x.abs() < self.widths[layer + 1] {
            return x;
        }
        // Passed by value, so that the stream can stay in a register on the usual path.
        let (x, after) = self.at_the_edge(stream.clone(), layer, x);
        *stream = after;
        x
    }

    /// The first samples of one `register` of `streams`, whose first draws are given. Only the lookups
    /// are done one by one; lanes that miss are redone by [`Self::sample`].
    #[inline(always)]
    pub fn sample_each<S: Simd>(
        &self,
        simd: S,
        draws: &S::f64s,
        streams: &Streams,
        register: usize,
    ) -> Wide<S> {
        let bits: &[u64] = cast_slice(slice::from_ref(draws));
        if S::IS_SCALAR {
            return Wide::splat(simd, self.sample(&mut streams.stream(register, 0)));
        }
        let pair = |lane: usize| &self.widths[bits[lane] as usize % LAYERS..].as_chunks().0[0];
        let [width, above] = Wide::unzip(simd, pair);
        let x = (Wide(simd, *draws).map_bits(two_to_four) - 3.0) * width;
        let misses = !(x.abs() - above).signs() % (1 << S::F64_LANES);
        if misses == 0 {
            return x;
        }
        let mut samples = x.1;
        self.redo(cast_slice_mut(slice::from_mut(&mut samples)), misses, streams, register);
        Wide(simd, samples)
    }

    /// `misses` has a bit for each lane.
    #[cold]
    #[inline(never)]
    fn redo(&self, samples: &mut [f64], mut misses: u32, streams: &Streams, register: usize) {
        while misses != 0 {
            let lane = misses.trailing_zeros() as usize;
            samples[lane] = self.sample(&mut streams.stream(register, lane));
            misses &= misses - 1;
        }
    }

    #[cold]
    #[inline(never)]
    fn at_the_edge(&self, mut stream: Stream, layer: usize, x: f64) -> (f64, Stream) {
        if layer == 0 {
            return (tail(&mut stream).copysign(x), stream);
        }
        let (bottom, top) = (self.heights[layer], self.heights[layer + 1]);
        let under_the_bell = bottom + (top - bottom) * uniform(&mut stream) < bell(x);
        (if under_the_bell { x } else { self.sample(&mut stream) }, stream)
    }
}

/// A normal number, given that it is beyond [`TAIL`].
fn tail(stream: &mut Stream) -> f64 {
    let mut exponential = || -(1.0 - uniform(stream)).ln();
    loop {
        let excess = exponential() / TAIL;
        if 2.0 * exponential() > excess * excess {
            return TAIL + excess;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_layer_ends_at_the_top() {
        let width = Ziggurat::get().widths[LAYERS - 1];
        assert!((width * (1.0 - bell(width)) / AREA - 1.0).abs() < 1e-9);
    }

    #[test]
    fn the_far_tail_has_the_normal_shape() {
        let mut stream = Stream(1);
        let draws: Vec<f64> = (0..2_000_000).map(|_| tail(&mut stream)).collect();
        // P(Z > x) from tables; the bottom layer gives P(Z > TAIL).
        let beyond_tail = (AREA - TAIL * bell(TAIL)) / std::f64::consts::TAU.sqrt();
        for (edge, mass) in [(4.5, 3.397_673e-6), (5.0, 2.866_516e-7), (6.0, 9.865_876e-10)] {
            let count = draws.iter().filter(|&&z| z > edge).count() as f64;
            let expected = mass / beyond_tail * draws.len() as f64;
            assert!(
                (count - expected).abs() < 4.0 * expected.sqrt(),
                "{count} beyond {edge}, not {expected}"
            );
        }
    }
}
