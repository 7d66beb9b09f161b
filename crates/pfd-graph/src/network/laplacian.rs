//! The eigenvalues of a graph's Laplacian.

use faer::Mat;
use pfd_core::dense::symmetric_eigenvalues;

use crate::Error;

/// The second least and the greatest eigenvalue of a graph's Laplacian, λ₂ and λₙ.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LaplacianRange {
    pub second: f64,
    pub largest: f64,
}

impl LaplacianRange {
    /// λ₂ and λₙ by a dense solver. There must be at least two agents.
    pub(crate) fn of(n: usize, edges: impl Iterator<Item = (usize, usize)>) -> Result<Self, Error> {
        let mut laplacian = Mat::zeros(n, n);
        for (i, j) in edges {
            laplacian[(i.max(j), i.min(j))] = -1.0;
            laplacian[(i, i)] += 1.0;
            laplacian[(j, j)] += 1.0;
        }
        let ascending = eigenvalues(&laplacian)?;
        Ok(Self { second: ascending[1], largest: ascending[n - 1] })
    }
}

/// The eigenvalues of a symmetric matrix, ascending, read from its lower triangle.
pub(crate) fn eigenvalues(symmetric: &Mat<f64>) -> Result<Vec<f64>, Error> {
    symmetric_eigenvalues(symmetric.as_ref()).ok_or(Error::NoConvergence)
}
