//! Normal numbers by the ziggurat method (Marsaglia and Tsang, 2000).
//!
//! The half-bell e^(−x²/2) is covered by layers of equal area. A point drawn in a layer is nearly
//! always under the layer above, and is then accepted for one multiplication. `rand_distr` has the
//! same method, but its 256 layers miss four times as often, and the misses are most of its cost.

use std::sync::LazyLock;

use bytemuck::{cast_slice, cast_slice_mut};
use rand::Rng;

use super::{Stream, first_draw, uniform};
use crate::simd::{Simd, Wide};

const LAYERS: usize = 1024;
/// Where the tail begins, and the area of a layer, such that the last layer ends at the top.
const TAIL: f64 = 4.038_849_846_109_505;
const AREA: f64 = 0.001_226_324_646_353_088;

/// The lowest bits of each width hold the share of it that surely lies under the layer above, so
/// that one lookup gives both. That moves a width by at most 2⁻³⁶ of itself.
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

    /// Replaces streams, given as [`Stream::as_number`], by their first samples. Only the lookups
    /// are done one by one; lanes that may miss are redone by [`Self::sample`].
    #[inline(always)]
    pub fn sample_each<S: Simd>(&self, simd: S, streams: &mut [S::f64s]) {
        const GROUP: usize = 16;
        let [mut draws, mut widths] = [[simd.splat_f64s(0.0); GROUP]; 2];
        for streams in streams.chunks_mut(GROUP) {
            for (draw, &state) in
                cast_slice_mut::<_, u64>(&mut draws).iter_mut().zip(cast_slice::<_, u64>(streams))
            {
                *draw = first_draw(state);
            }
            self.look_up(cast_slice(&draws[..streams.len()]), cast_slice_mut(&mut widths));
            for k in 0..streams.len() {
                let (u, width) =
                    (Wide(simd, draws[k]).map_bits(two_to_four) - 3.0, Wide(simd, widths[k]));
                let safe =
                    width.map_bits(|bits| bits << (64 - SHARE_BITS) >> 12 | 1f64.to_bits()) - 1.0;
                let doubtful = simd.greater_than_or_equal_f64s(simd.abs_f64s(u.1), safe.1);
                let states = std::mem::replace(&mut streams[k], (u * width).1);
                if simd.first_true_m64s(doubtful) < S::F64_LANES {
                    let lanes = [states, u.1, safe.1];
                    self.redo(cast_slice(&lanes), cast_slice_mut(&mut streams[k..=k]));
                }
            }
        }
    }

    /// Kept out of the wide code, where the compiler would use gather instructions, which are slower.
    #[inline(never)]
    fn look_up(&self, draws: &[u64], widths: &mut [f64]) {
        draws
            .iter()
            .zip(widths)
            .for_each(|(&draw, width)| *width = self.widths[draw as usize % LAYERS]);
    }

    /// `lanes` holds the streams' states, then their u, then the safe shares.
    #[cold]
    #[inline(never)]
    fn redo(&self, lanes: &[f64], samples: &mut [f64]) {
        let n = samples.len();
        for lane in (0..n).filter(|lane| lanes[n + lane].abs() >= lanes[2 * n + lane]) {
            samples[lane] = self.sample(&mut Stream(lanes[lane].to_bits()));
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
