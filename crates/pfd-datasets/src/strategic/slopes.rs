//! The link between the kernel's two passes.

use pfd_core::Link;
use pfd_core::simd::{Simd, Wide};

use super::tile::MOST_SAMPLES;

/// From the scores of a tile to its slopes and pulls.
pub(super) struct Slopes {
    pub link: Link,
    /// What one sample of a batch counts for.
    pub share: f64,
    /// See [`super::inputs::Inputs::reacts`].
    pub reacts: [f64; 2],
}

impl Slopes {
    /// Of at least `len` samples.
    #[inline(always)]
    pub fn write<S: Simd>(
        &self,
        simd: S,
        len: usize,
        partial_scores: &[S::f64s],
        labels: &[f64],
        [slopes, pulls]: [&mut [f64]; 2],
    ) {
        let (partial_scores, labels) = (&partial_scores[..MOST_SAMPLES], &labels[..MOST_SAMPLES]);
        let (slopes, pulls) = (&mut slopes[..MOST_SAMPLES], &mut pulls[..MOST_SAMPLES]);
        let (lanes, mut at) = (S::F64_LANES, 0);
        while at < len.min(MOST_SAMPLES) {
            let out = [&mut slopes[at..], &mut pulls[at..]];
            if len - at <= 2 * lanes {
                return self.write_registers::<S, 2>(
                    simd,
                    &partial_scores[at..],
                    &labels[at..],
                    out,
                );
            }
            self.write_registers::<S, 4>(simd, &partial_scores[at..], &labels[at..], out);
            at += 4 * lanes;
        }
    }

    #[inline(always)]
    fn write_registers<S: Simd, const N: usize>(
        &self,
        simd: S,
        partial_scores: &[S::f64s],
        labels: &[f64],
        [slopes, pulls]: [&mut [f64]; 2],
    ) {
        let (lanes, [mut scores, mut y]) = (S::F64_LANES, [[Wide::splat(simd, 0.0); N]; 2]);
        for k in 0..N {
            scores[k] = Wide::sums(simd, &partial_scores[k * lanes..]);
            y[k] = Wide::load(simd, &labels[k * lanes..]);
        }
        let found = self.link.slopes(scores, y);
        for k in 0..N {
            let slope = found[k] * self.share;
            slope.store(&mut slopes[k * lanes..]);
            (slope * (y[k] * self.reacts[1] + self.reacts[0])).store(&mut pulls[k * lanes..]);
        }
    }
}
