//! The bias of a slope when θ is learned from earlier z.
//!
//! Noise that moves later θ also moves the mean of θ, against which every row is measured. The
//! bias is the push of the noise on the next θ, times the number of rows for which θ remembers it.

use faer::Mat;

use super::history::{History, dot, row_dot};

/// A push within this many standard errors of zero is taken for chance.
const CHANCE: f64 = 2.0;

/// The expected error of Σₜ ⟨weightsₜ, zₜ⟩, whose weights are linear in θₜ; 0 without feedback.
pub fn bias(history: &History, weights: &Mat<f64>, residuals: &Mat<f64>) -> f64 {
    push(&history.theta, weights, residuals).map_or(0.0, |push| -push * memory(weights))
}

/// The covariance of a row's noise with the next change of θ, which may be a batch of rows away.
fn push(theta: &Mat<f64>, weights: &Mat<f64>, residuals: &Mat<f64>) -> Option<f64> {
    let rows = weights.nrows();
    let mut sum = 0.0;
    let mut variance = 0.0;
    let mut deployed_at = 0;
    for next in (1..rows).filter(|&t| theta.row(t) != theta.row(t - 1)) {
        for t in deployed_at..next {
            let push = row_dot(residuals, t, weights, next) - row_dot(residuals, t, weights, t);
            sum += push;
            variance += push * push;
        }
        deployed_at = next;
    }
    (sum.abs() > CHANCE * variance.sqrt()).then(|| sum / rows as f64)
}

/// For how many rows a push counts, if θ is an autoregression of order one.
fn memory(weights: &Mat<f64>) -> f64 {
    let rows = weights.nrows() as f64;
    let coordinates = weights.ncols() as f64;
    let last = weights.nrows() - 1;
    let lagged: f64 = (0..last).map(|t| row_dot(weights, t, weights, t + 1)).sum();
    let measured = lagged / (dot(weights, weights) - row_dot(weights, last, weights, last));
    // The measured persistence has the same bias, of about −(1 + 3ρ)/rows.
    let persistence = (measured + (1.0 + 3.0 * measured) / rows).clamp(0.0, 1.0);
    let through_mean = 1.0 / (1.0 - persistence);
    let through_spread = 2.0 * persistence / (1.0 - persistence.powi(2)) / coordinates;
    // On average, only half of the log comes after a row.
    (through_mean + through_spread).min(rows / 2.0)
}
