//! Solvers on exact expectations.

mod critical;
mod minimize;
mod optimum;
mod retrain;
mod root;
mod stable;
mod step;

pub use critical::critical_share;
pub use optimum::optimum;
pub use retrain::{refit, retrain, static_point};
pub use stable::{
    StablePoint, stable_point, stable_point_from, stable_point_near, unreactive_point,
};

use crate::Error;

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
