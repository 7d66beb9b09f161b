//! Measures of the agents' decisions. The risk is [`Expectations::risk`] at their mean.

use pfd_core::vector::{dot, squared_distance, sum_of};
use pfd_core::{Expectations, Rows};

/// ‖θ̄ − θ_PS‖².
pub fn gap(mean: &[f64], stable_point: &[f64]) -> f64 {
    squared_distance(mean, stable_point)
}

/// Σᵢ‖θᵢ − θ̄‖².
pub fn consensus_error(decisions: &Rows, mean: &[f64]) -> f64 {
    match *mean {
        [mean] => {
            sum_of(&decisions.padded()[..decisions.len()], |theta| (theta - mean) * (theta - mean))
        }
        _ => decisions.iter().map(|theta| squared_distance(theta, mean)).sum(),
    }
}

/// ‖g(θ̄)‖².
pub fn squared_gradient_norm(problem: &dyn Expectations, mean: &[f64]) -> f64 {
    let field = problem.field(mean);
    dot(&field, &field)
}
