//! Solvers on exact expectations.

mod critical;
mod minimize;
mod optimum;
mod retrain;
mod root;
mod stable;
mod step;

use faer::{ColRef, Mat, c64};

pub use critical::critical_share;
pub use optimum::optimum;
pub use retrain::{refit, retrain, static_point};
pub use stable::{
    StablePoint, stable_point, stable_point_from, stable_point_near, unreactive_point,
};

use crate::Error;

/// The eigenvalues of a square matrix, or an error if it is not finite.
pub fn eigenvalues(matrix: &Mat<f64>) -> Result<Vec<c64>, Error> {
    if !matrix.is_all_finite() {
        return Err(Error::Eigenvalues);
    }
    // The Gaussian problems' matrices are diagonal, and may be large.
    let diagonal = matrix.diagonal().column_vector();
    let nonzeros = |values: ColRef<f64>| values.iter().filter(|&&value| value != 0.0).count();
    if matrix.col_iter().map(nonzeros).sum::<usize>() == nonzeros(diagonal) {
        return Ok(diagonal.iter().map(|&value| value.into()).collect());
    }
    matrix.eigenvalues().map_err(|_| Error::Eigenvalues)
}
