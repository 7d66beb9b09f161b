//! The kernel's arithmetic on single rows.

use std::array;

use pfd_core::LANES;
use pfd_core::simd::{Simd, Wide};
use prefetch_index::prefetch_index;

/// The problem's rows and vectors, as blocks of registers.
pub(super) struct Shape<'a, S: Simd, const N: usize> {
    pub simd: S,
    pub width: usize,
    pub features: &'a [[S::f64s; N]],
    pub movable: &'a [[S::f64s; N]],
    pub penalty: &'a [[S::f64s; N]],
    /// Whether a user with label y reacts: `share[0] + share[1]·y`.
    pub share: [f64; 2],
}

impl<S: Simd, const N: usize> Shape<'_, S, N> {
    #[inline(always)]
    fn prefetch(&self, pick: u64, b: usize) {
        let numbers: &[f64] = bytemuck::cast_slice(self.features.as_flattened());
        for line in (0..N * S::F64_LANES).step_by(LANES) {
            prefetch_index(numbers, (pick as usize * self.width + b) * N * S::F64_LANES + line);
        }
    }

    /// ⟨φ, θ⟩ over the movable coordinates, lane by lane.
    #[inline(always)]
    pub fn gain(&self, theta: &[[S::f64s; N]], deployed: &[[S::f64s; N]]) -> Wide<S> {
        let (simd, mut sum) = (self.simd, Wide::splat(self.simd, -0.0));
        for b in 0..self.width {
            for k in 0..N {
                sum = (Wide(simd, self.movable[b][k]) * Wide(simd, deployed[b][k]))
                    .mul_add(Wide(simd, theta[b][k]), sum);
            }
        }
        sum
    }

    /// ⟨x, θ⟩ for the row as it was recorded, plus the lanes of `start`.
    #[inline(always)]
    pub fn score(&self, pick: u64, theta: &[[S::f64s; N]], start: Wide<S>) -> f64 {
        let (simd, x) = (self.simd, &self.features[pick as usize * self.width..][..self.width]);
        let mut sums = [Wide::splat(simd, -0.0), start];
        for b in 0..self.width {
            for k in 0..N {
                sums[k % 2] = Wide(simd, x[b][k]).mul_add(Wide(simd, theta[b][k]), sums[k % 2]);
            }
        }
        (sums[0] + sums[1]).sum()
    }

    /// Block `b` of Σℓ′x. These rows are in the nearest cache, which leaves the way free to fetch those `ahead`.
    #[inline(always)]
    pub fn weighted_rows(
        &self,
        b: usize,
        picks: &[u64],
        slopes: &[f64],
        ahead: Option<&[u64]>,
    ) -> [Wide<S>; N] {
        let mut sums: [Wide<S>; N] = array::repeat(Wide::splat(self.simd, -0.0));
        for (j, (&pick, &slope)) in picks.iter().zip(slopes).enumerate() {
            if let Some(ahead) = ahead {
                self.prefetch(ahead[j], b);
            }
            let x = &self.features[pick as usize * self.width + b];
            for k in 0..N {
                sums[k] = Wide(self.simd, x[k]).mul_add(Wide::splat(self.simd, slope), sums[k]);
            }
        }
        sums
    }
}
