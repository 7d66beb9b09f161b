//! Tests for the methods that do not mix over the network.

use faer::linalg::solvers::Solve;
use faer::{Col, Mat, Side};
use pfd_core::solve::{StablePoint, eigenvalues};
use pfd_core::{Analyzable, Error, Rows};

use super::Linearization;
use crate::deployment::Exposure;

/// The spectral radius of retraining at θ_PS, with `damping` r and users' `inertia` δ. Errors follow
/// s ← δs + (1 − δ)θ and then θ ← (H + rI)⁻¹(rθ − Bs).
pub fn retraining_radius(
    problem: &dyn Analyzable,
    point: &StablePoint,
    damping: f64,
    inertia: f64,
) -> Result<f64, Error> {
    let derivatives = problem.derivatives(0..problem.agents(), &point.theta, &point.theta);
    // In an affine problem one coordinate stands for all.
    let d = if problem.affine().is_some() { point.free.len().min(1) } else { point.free.len() };
    let free =
        |matrix: &Mat<f64>| Mat::from_fn(d, d, |i, j| matrix[(point.free[i], point.free[j])]);
    let identity = Mat::<f64>::identity(d, d);
    let Ok(factor) = (free(&derivatives.hessian) + &identity * damping).llt(Side::Lower) else {
        return Ok(f64::INFINITY);
    };
    let (keep, answer) =
        (factor.solve(&identity * damping), -factor.solve(free(&derivatives.feedback)));
    let blocks = [
        [keep + &answer * (1.0 - inertia), answer * inertia],
        [&identity * (1.0 - inertia), &identity * inertia],
    ];
    let map = Mat::from_fn(2 * d, 2 * d, |i, j| blocks[i / d][j / d][(i % d, j % d)]);
    Ok(eigenvalues(&map)?.iter().map(|value| value.norm()).fold(0.0, f64::max))
}

impl Linearization<'_> {
    /// The critical step of centralized SGD, at which I − γ(H + B) has spectral radius 1.
    pub fn centralized_critical_step(&self) -> Result<f64, Error> {
        let values = eigenvalues(&self.mean_jacobian(0..self.problem.agents()))?;
        Ok(values
            .iter()
            .map(|value| 2.0 * value.re / value.norm_sqr())
            .fold(f64::INFINITY, f64::min))
    }

    /// The size of B: how hard users push back for each unit that they lag behind.
    pub fn feedback_strength(&self) -> f64 {
        let feedback = self
            .problem
            .derivatives(0..self.problem.agents(), &self.point.theta, &self.deployed)
            .feedback;
        let largest_sum = |matrix: faer::MatRef<f64>| {
            matrix.col_iter().map(|column| column.norm_l1()).fold(0.0, f64::max)
        };
        let bound = (largest_sum(feedback.as_ref()) * largest_sum(feedback.transpose())).sqrt();
        self.point.share * bound.min(feedback.norm_l2())
    }
}

/// The game of independent agents on an affine problem without bounds.
#[derive(Clone, Debug, PartialEq)]
pub struct Game {
    /// The least real part of the eigenvalues of the agents' joint Jacobian; small steps converge if it is positive.
    pub margin: f64,
    /// The least constant step that does not.
    pub critical_step: f64,
    /// Where each agent settles, in every coordinate; empty if they do not.
    pub equilibrium: Vec<f64>,
}

impl Game {
    /// With an exposure this takes time cubic in the agents. `None` unless the problem is affine.
    pub fn of(problem: &dyn Analyzable, exposure: Option<&Exposure>) -> Option<Self> {
        let (affine, n) = (problem.affine()?, problem.agents());
        let (zero, mut gradient) = (vec![0.0; problem.dimension()], vec![0.0; problem.dimension()]);
        let targets = Col::from_fn(n, |agent| {
            problem.gradient(agent..agent + 1, &zero, &zero, &mut gradient);
            -gradient[0]
        });
        let (values, equilibrium): (Vec<faer::c64>, Vec<f64>) = match exposure {
            None => affine
                .feedbacks
                .iter()
                .zip(targets.iter())
                .map(|(b, target)| {
                    (faer::c64::from(affine.hessian + b), target / (affine.hessian + b))
                })
                .unzip(),
            Some(exposure) => {
                let mut shares = Rows::zeros(n, n);
                exposure.apply(&Rows::from_fn(n, n, |i, j| f64::from(i == j)), &mut shares);
                let jacobian = Mat::from_fn(n, n, |i, j| {
                    affine.hessian * f64::from(i == j) + affine.feedbacks[i] * shares[i][j]
                });
                (
                    eigenvalues(&jacobian).ok()?,
                    jacobian.partial_piv_lu().solve(&targets).iter().copied().collect(),
                )
            }
        };
        let least = |measure: fn(&faer::c64) -> f64| {
            values.iter().map(measure).fold(f64::INFINITY, f64::min)
        };
        let margin =
            Some(least(|value| value.re)).filter(|margin| margin.abs() > 1e-12).unwrap_or(0.0);
        let equilibrium = if margin > 0.0 { equilibrium } else { Vec::new() };
        Some(Self {
            margin,
            critical_step: least(|value| 2.0 * value.re / value.norm_sqr()),
            equilibrium,
        })
    }
}
