//! Each agent's fit of a shift z = z₀ + Aθ to its own probes.

use pfd_core::vector::{add_scaled, dot};
use pfd_core::{Rows, simd};

use crate::Round;

/// What one agent has seen in one round, to be filled in between [`Self::clear`] and [`Self::apply`].
///
/// Half the difference between a probe's two mean samples is Aδu plus noise, and E uuᵀ = I/d. So
/// A is about Σ(half difference)(δu)ᵀ over Σδ²/d, however θ itself has moved.
#[derive(Debug)]
pub(crate) struct ShiftFit {
    pub half_difference: Vec<f64>,
    /// The sum of ∇_zℓ over the samples.
    pub sample_gradient: Vec<f64>,
}

impl ShiftFit {
    pub fn new(sample_len: usize) -> Self {
        Self { half_difference: vec![0.0; sample_len], sample_gradient: vec![0.0; sample_len] }
    }

    /// The numerator of A, row after row; then Σδ²/d and the sum of squared half differences.
    pub fn memory(&self, agents: usize, dimension: usize) -> Vec<Rows> {
        vec![Rows::zeros(agents, self.half_difference.len() * dimension), Rows::zeros(agents, 2)]
    }

    pub fn clear(&mut self) {
        self.half_difference.fill(0.0);
        self.sample_gradient.fill(0.0);
    }

    /// Adds Aᵀ∇_zℓ to `out`, and the probe along δu to the fit in this `row` of the memory.
    pub fn apply(
        &self,
        round: &Round,
        (radius, direction): (f64, &[f64]),
        memory: &mut [Rows],
        row: usize,
        out: &mut [f64],
    ) {
        let [numerators, denominators] = memory else {
            unreachable!("the memory is the one asked for")
        };
        let (Self { half_difference, sample_gradient }, d) = (self, direction.len());
        let sums = &mut denominators[row];
        sums[0] += radius * radius / d as f64;
        sums[1] += dot(half_difference, half_difference);
        // The mean square in the denominator shrinks A to 0 while the fit is mostly noise.
        let scale = 1.0 / (sums[0] + sums[1] / round.iteration as f64);
        // The samples join the fit after they are used, so their noise is not counted twice.
        simd::dispatch(
            #[inline(always)]
            || {
                for (k, fit) in numerators[row].chunks_exact_mut(d).enumerate() {
                    add_scaled(out, scale * sample_gradient[k], fit);
                    add_scaled(fit, radius * half_difference[k], direction);
                }
            },
        );
    }
}
