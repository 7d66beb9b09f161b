//! Solvers on exact expectations.

mod critical;
mod minimize;
mod optimum;
mod retrain;
mod root;
mod stable;

pub use critical::critical_share;
pub use optimum::optimum;
pub use retrain::{refit, retrain, static_point};
pub use stable::{
    StablePoint, stable_point, stable_point_from, stable_point_near, unreactive_point,
};

use crate::vector::norm;
use crate::{Bounds, Error};

/// The eigenvalues of a square matrix, or an error if it is not finite.
pub fn eigenvalues(matrix: &faer::Mat<f64>) -> Result<Vec<faer::c64>, Error> {
    let diagonal = matrix.diagonal().column_vector();
    let nonzero = |values: faer::ColRef<f64>| values.iter().filter(|&&value| value != 0.0).count();
    // The Gaussian problems' matrices are diagonal, and may be large.
    if diagonal.is_all_finite()
        && matrix.col_iter().map(nonzero).sum::<usize>() == nonzero(diagonal)
    {
        return Ok(diagonal.iter().map(|&value| value.into()).collect());
    }
    matrix.is_all_finite().then(|| matrix.eigenvalues().ok()).flatten().ok_or(Error::Eigenvalues)
}

/// θ − length·direction, kept within the bounds.
fn stepped(theta: &[f64], length: f64, direction: &[f64], bounds: Bounds) -> Vec<f64> {
    theta
        .iter()
        .zip(direction)
        .map(|(theta, direction)| bounds.clip(theta - length * direction))
        .collect()
}

/// Whether a Newton step is so short that taking it leaves only rounding error.
fn is_last_step(from: &[f64], to: &[f64]) -> bool {
    crate::vector::squared_distance(from, to).sqrt() <= 1e-9 * norm(to) + 1e-14
}

/// The step lengths that a line search tries.
fn halvings() -> impl Iterator<Item = f64> {
    (0..60).map(|k| 0.5f64.powi(k))
}
