//! What methods need that seek the optimum instead of the stable point.

use crate::{Loss, Problem, Query, Scratch};

/// A problem that knows how its distribution depends on the deployed decision.
///
/// Both methods give the gradient of θ ↦ fᵢ(θ; θ), with its first argument at `theta` and its second at
/// `deployed`: G + Aᵀ∇_zℓ for a shift z = z₀ + Aθ, and otherwise G + ℓ·∇ log p(z; θ).
pub trait KnownResponse: Problem {
    /// From batches, with the draws and the layout of [`Problem::sample_gradients`].
    fn sample_risk_gradients(&self, query: &Query, scratch: &mut Scratch, out: &mut [f64]);

    /// Exactly, for one agent.
    fn risk_gradient(&self, agent: usize, theta: &[f64], deployed: &[f64], out: &mut [f64]);
}

/// A loss that can also be differentiated in the sample.
pub trait SampleGradient: Loss {
    /// Adds ∇_zℓ(θ; z) to `sum`, with 0 for parts of z that never move, such as a label.
    fn add_sample_gradient(&self, theta: &[f64], z: &[f64], sum: &mut [f64]);
}
