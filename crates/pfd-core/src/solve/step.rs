//! What the Newton and quasi-Newton methods share.

use crate::Bounds;
use crate::vector::{norm, squared_distance};

/// The share of the gradient that an iterative solve for a Newton step may leave.
pub(super) const INEXACTNESS: f64 = 1e-2;

/// θ − length·direction, kept within the bounds.
pub(super) fn stepped(theta: &[f64], length: f64, direction: &[f64], bounds: Bounds) -> Vec<f64> {
    theta
        .iter()
        .zip(direction)
        .map(|(theta, direction)| bounds.clip(theta - length * direction))
        .collect()
}

/// Whether a Newton step is so short that taking it leaves only rounding error.
pub(super) fn is_last_step(from: &[f64], to: &[f64]) -> bool {
    // Where the loss is flat, a step can be so long that both sides overflow.
    let length = squared_distance(from, to).sqrt();
    length.is_finite() && length <= 1e-9 * norm(to) + 1e-14
}

/// The step lengths that a line search tries.
pub(super) fn halvings() -> impl Iterator<Item = f64> {
    (0..60).map(|k| 0.5f64.powi(k))
}
