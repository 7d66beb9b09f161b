//! How much memory an analysis takes.

use pfd_core::Operator;

use crate::dynamics::MOST_SIZE;
use crate::pilot::MOST_DIFFERENCES;
use crate::theory::{MOST_KEPT, MOST_TESTED};

/// An upper estimate of the bytes that the analysis of one problem holds at once. It leaves out the
/// problem's own data, beside which a table needs about 100 bytes a row.
pub fn peak_bytes(problem_dimension: usize, agents: usize, is_affine: bool) -> f64 {
    let (d, n) = (problem_dimension as f64, agents as f64);
    let block = if is_affine { 1.0 } else { d };
    let exact_step = 4.0 * (n * block).min(MOST_SIZE as f64).powi(2);
    let dense = 40.0 * d.min(Operator::MOST_DENSE as f64).powi(2);
    let rest = if is_affine {
        2.0 * n * (d + 4.0) + 100.0 * d
    } else if problem_dimension <= Operator::MOST_DENSE {
        3.0 * n * d + 2.0 * (n * d * d).min(MOST_KEPT as f64)
    } else {
        // The retraining radius holds three lists of vectors, one of them twice as long. Up to
        // their limit, the safe step may have to fall back on matrices.
        let vectors = d.min(Operator::most_basis_vectors(problem_dimension) as f64);
        let directions = d.min(Operator::most_kept_directions(problem_dimension) as f64);
        let last_resort = if vectors == d { 20.0 * d * d } else { 0.0 };
        let is_tested = vectors == d || n * d <= MOST_TESTED as f64;
        last_resort
            + (n * d * d).min(MOST_KEPT as f64)
            + if is_tested { 24.0 } else { 3.0 } * n * d
            + 2.0 * (vectors + directions) * d
            + 4.0 * vectors * vectors
    };
    // Trajectories keep some hundred points, and the search for a bias some differences of the state.
    let forecast = 200.0 * d + (500.0 * n * d).min(2.0 * MOST_DIFFERENCES as f64);
    size_of::<f64>() as f64 * (exact_step + dense + rest + forecast)
}
