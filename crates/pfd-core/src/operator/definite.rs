//! Positive definite systems: by Cholesky's method where they are small, and else by conjugate gradients.

use super::Operator;
use super::arnoldi::OVERSIGHT;
use crate::dense::Cholesky;
use crate::vector::{add_scaled, dot, norm, scaled};

impl Operator<'_> {
    /// Whether this symmetric matrix is positive definite; `None` if so many `products` cannot tell.
    ///
    /// Until conjugate gradients meet negative curvature, they shrink no part of the residual along
    /// an eigenvector whose eigenvalue is not positive. So if they solve a random system, there is none.
    pub fn is_positive_definite(&self, products: usize) -> Option<bool> {
        let (b, scales) = (Self::probe(self.order, 0), vec![1.0; self.order]);
        let mut solver = ConjugateGradients { operator: self.clone(), scales, known: Vec::new() };
        match solver.solve(&b, OVERSIGHT / norm(&b), products, 1) {
            Ok(_) => Some(true),
            Err(Failure::NotDefinite) => Some(false),
            Err(Failure::Unfinished) => None,
        }
    }
}

/// A solver for one symmetric matrix and any number of right sides.
pub(crate) enum Definite<'a> {
    Dense(Cholesky),
    Iterative(ConjugateGradients<'a>),
}

impl<'a> Definite<'a> {
    /// `None` if the matrix is seen not to be positive definite.
    pub fn new(operator: Operator<'a>) -> Option<Self> {
        if operator.is_small() {
            return Cholesky::of(operator.matrix().as_ref()).map(Self::Dense);
        }
        let scales = operator.scales();
        Some(Self::Iterative(ConjugateGradients { operator, scales, known: Vec::new() }))
    }

    /// A⁻¹b, with a residual of at most `tolerance`·‖b‖.
    pub fn solve(&mut self, b: &[f64], tolerance: f64) -> Result<Vec<f64>, Failure> {
        let (products, kept) =
            (2 * Operator::MOST_VECTORS, Operator::most_kept_directions(b.len()));
        let x: Vec<f64> = match self {
            Self::Dense(factor) => factor.solve_vector(b),
            Self::Iterative(solver) => solver.solve(b, tolerance, products, kept)?,
        };
        if x.iter().all(|x| x.is_finite()) { Ok(x) } else { Err(Failure::NotDefinite) }
    }
}

/// Why a system was not solved.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Failure {
    NotDefinite,
    Unfinished,
}

pub(crate) struct ConjugateGradients<'a> {
    operator: Operator<'a>,
    /// The preconditioner, by which residuals are divided.
    scales: Vec<f64>,
    /// Directions u with uᵀAu = 1, each with its Au. Keeping them makes up for rounding error, and
    /// gives the next right side a start.
    known: Vec<[Vec<f64>; 2]>,
}

impl ConjugateGradients<'_> {
    /// With at most so many `products`, and so many directions `kept`.
    fn solve(
        &mut self,
        b: &[f64],
        tolerance: f64,
        products: usize,
        kept: usize,
    ) -> Result<Vec<f64>, Failure> {
        let (mut x, mut residual, goal) = (vec![0.0; b.len()], b.to_vec(), tolerance * norm(b));
        let mut descend = |[direction, image]: &[Vec<f64>; 2], residual: &mut [f64]| {
            let length = dot(direction, residual);
            add_scaled(&mut x, length, direction);
            add_scaled(residual, -length, image);
        };
        self.known.iter().for_each(|known| descend(known, &mut residual));
        for _ in 0..products {
            if norm(&residual) <= goal || self.known.len() == b.len() {
                return Ok(x);
            }
            let mut direction: Vec<f64> =
                residual.iter().zip(&self.scales).map(|(part, scale)| part / scale).collect();
            for [known, image] in self.known.iter().rev() {
                let along = dot(image, &direction);
                add_scaled(&mut direction, -along, known);
            }
            let image = self.operator.apply(&direction);
            let factor = dot(&direction, &image).sqrt().recip();
            if !factor.is_finite() {
                return Err(Failure::NotDefinite);
            }
            let new = [scaled(factor, &direction), scaled(factor, &image)];
            descend(&new, &mut residual);
            self.known.truncate(kept - 1);
            self.known.push(new);
        }
        Err(Failure::Unfinished)
    }
}
