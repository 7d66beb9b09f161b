//! Products and factorizations of dense matrices. It is public only for the other crates of pfd.
//!
//! faer is generic, so each crate that called it directly would spend seconds on compiling it again.

use faer::linalg::matmul::matmul;
use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::linalg::solvers::{DenseSolveCore, Llt, PartialPivLu, Solve};
use faer::{Accum, Mat, MatMut, MatRef, Par, Side, c64};

pub use faer::linalg::solvers::Svd;

/// AB.
#[inline(never)]
pub fn product(a: MatRef<f64>, b: MatRef<f64>) -> Mat<f64> {
    let mut product = Mat::zeros(a.nrows(), b.ncols());
    matmul(&mut product, Accum::Replace, a, b, 1.0, Par::Seq);
    product
}

/// sum ← sum + factor·AB.
#[inline(never)]
pub fn add_product(sum: MatMut<f64>, factor: f64, a: MatRef<f64>, b: MatRef<f64>) {
    matmul(sum, Accum::Add, a, b, factor, Par::Seq);
}

/// The lower triangle of sum ← sum + AAᵀ.
#[inline(never)]
pub fn add_lower_gram(sum: MatMut<f64>, a: MatRef<f64>) {
    let (lower, whole) = (BlockStructure::TriangularLower, BlockStructure::Rectangular);
    triangular::matmul(sum, lower, Accum::Add, a, whole, a.transpose(), whole, 1.0, Par::Seq);
}

/// A vector as a matrix of one column.
pub fn column(vector: &[f64]) -> MatRef<'_, f64> {
    MatRef::from_column_major_slice(vector, vector.len(), 1)
}

/// `None` here and below if the iteration does not converge.
#[inline(never)]
pub fn eigenvalues(matrix: MatRef<f64>) -> Option<Vec<c64>> {
    matrix.eigenvalues().ok()
}

/// Rising, from the lower triangle.
#[inline(never)]
pub fn symmetric_eigenvalues(matrix: MatRef<f64>) -> Option<Vec<f64>> {
    matrix.self_adjoint_eigenvalues(Side::Lower).ok()
}

/// Falling.
#[inline(never)]
pub fn singular_values(matrix: MatRef<f64>) -> Option<Vec<f64>> {
    matrix.singular_values().ok()
}

/// With as many singular vectors as values.
#[inline(never)]
pub fn thin_svd(matrix: MatRef<f64>) -> Option<Svd<f64>> {
    matrix.thin_svd().ok()
}

/// The factor of a symmetric matrix A.
#[derive(Clone, Debug)]
pub struct Cholesky(Llt<f64>);

impl Cholesky {
    /// From the lower triangle. `None` unless A is positive definite.
    #[inline(never)]
    pub fn of(matrix: MatRef<f64>) -> Option<Self> {
        matrix.llt(Side::Lower).ok().map(Self)
    }

    /// A⁻¹B.
    #[inline(never)]
    pub fn solve(&self, b: MatRef<f64>) -> Mat<f64> {
        self.0.solve(b)
    }

    /// A⁻¹b.
    pub fn solve_vector(&self, b: &[f64]) -> Vec<f64> {
        self.solve(column(b)).col_as_slice(0).to_vec()
    }

    /// A⁻¹.
    #[inline(never)]
    pub fn inverse(&self) -> Mat<f64> {
        self.0.inverse()
    }

    /// ln det A.
    pub fn log_determinant(&self) -> f64 {
        2.0 * self.0.L().diagonal().column_vector().iter().map(|entry| entry.ln()).sum::<f64>()
    }
}

/// The factors of a square matrix A, by partial pivoting.
#[derive(Clone, Debug)]
pub struct Lu(PartialPivLu<f64>);

impl Lu {
    /// If A is singular, solutions are not finite.
    #[inline(never)]
    pub fn of(matrix: MatRef<f64>) -> Self {
        Self(matrix.partial_piv_lu())
    }

    /// A⁻¹B.
    #[inline(never)]
    pub fn solve(&self, b: MatRef<f64>) -> Mat<f64> {
        self.0.solve(b)
    }

    /// A⁻¹b.
    pub fn solve_vector(&self, b: &[f64]) -> Vec<f64> {
        self.solve(column(b)).col_as_slice(0).to_vec()
    }
}
