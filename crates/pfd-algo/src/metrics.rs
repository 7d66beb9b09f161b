//! Measures of the agents' decisions. The risk is [`Expectations::risk`] at their mean.

use pfd_core::vector::{dot, squared_distance, sum_of};
use pfd_core::{Expectations, Rows};

/// ‖θ̄ − θ_PS‖².
pub fn gap(mean: &[f64], stable_point: &[f64]) -> f64 {
    squared_distance(mean, stable_point)
}

/// Σᵢ‖θᵢ − θ̄‖².
pub fn consensus_error(decisions: &Rows, mean: &[f64]) -> f64 {
    squared_distances(&decisions.padded()[..decisions.len() * decisions.stride()], mean)
}

/// Σᵢ‖θᵢ − `mean`‖² over padded rows.
#[doc(hidden)]
pub fn squared_distances(block: &[f64], mean: &[f64]) -> f64 {
    if let [mean] = *mean {
        return sum_of(block, |theta| (theta - mean) * (theta - mean));
    }
    let rows = block.chunks_exact(Rows::stride_for(mean.len()));
    rows.map(|theta| squared_distance(theta, mean)).sum()
}

/// Σᵢ(θᵢ − `first`) over padded rows. Summed relative to one of them, equal vectors are exactly their mean.
#[doc(hidden)]
pub fn offsets(block: &[f64], first: &[f64]) -> Vec<f64> {
    if let [first] = *first {
        return vec![sum_of(block, |value| value - first)];
    }
    let mut sums = vec![0.0; first.len()];
    for row in block.chunks_exact(Rows::stride_for(first.len())) {
        let pairs = row.iter().zip(first);
        sums.iter_mut().zip(pairs).for_each(|(sum, (value, first))| *sum += value - first);
    }
    sums
}

/// ‖g(θ̄)‖².
pub fn squared_gradient_norm(problem: &dyn Expectations, mean: &[f64]) -> f64 {
    let field = problem.field(mean);
    dot(&field, &field)
}
