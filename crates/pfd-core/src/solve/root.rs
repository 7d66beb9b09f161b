//! Roots of g, by damped Newton steps and continuation in the strength of the reaction.

use faer::linalg::solvers::Solve;
use faer::{Col, ColRef};

use super::step::{halvings, is_last_step, stepped};
use crate::vector::{norm, scaled};
use crate::{Bounds, Derivatives, Expectations};

const MOST_STEPS: usize = 40;
const MOST_HALVINGS: usize = 25;
const MOST_FAILED_STRIDES: usize = 20;

/// g(θ) = ∇f(θ; share·θ): the problem with every sensitivity scaled by `share`.
#[derive(Clone, Copy)]
pub(super) struct Field<'a> {
    pub problem: &'a dyn Expectations,
    pub bounds: Bounds,
    pub share: f64,
}

/// θ − clip(θ − g), which is g away from the bounds and 0 at every stable point.
struct Residual {
    values: Vec<f64>,
    /// For each coordinate, whether it was clipped.
    clipped: Vec<bool>,
}

impl Field<'_> {
    pub fn gradient(&self, theta: &[f64]) -> Vec<f64> {
        let mut gradient = vec![0.0; theta.len()];
        let deployed = scaled(self.share, theta);
        self.problem.gradient(0..self.problem.agents(), theta, &deployed, &mut gradient);
        gradient
    }

    /// H and B, the latter with the share in it.
    pub fn derivatives(&self, theta: &[f64]) -> Derivatives {
        let deployed = scaled(self.share, theta);
        let mut derivatives = self.problem.derivatives(0..self.problem.agents(), theta, &deployed);
        derivatives.feedback *= self.share;
        derivatives
    }

    fn residual(&self, theta: &[f64]) -> Residual {
        let residual = |(theta, gradient): (&f64, f64)| match self.bounds.clip(theta - gradient) {
            free if free == theta - gradient => (gradient, false),
            bound => (theta - bound, true),
        };
        let (values, clipped) = theta.iter().zip(self.gradient(theta)).map(residual).unzip();
        Residual { values, clipped }
    }

    /// The root that Newton's method reaches from `start`.
    pub fn root(&self, start: &[f64]) -> Option<Vec<f64>> {
        let mut theta = start.to_vec();
        let mut residual = self.residual(&theta);
        for _ in 0..MOST_STEPS {
            let size = norm(&residual.values);
            if size == 0.0 {
                return Some(theta);
            }
            let direction = self.newton_direction(&theta, &residual)?;
            if is_last_step(&theta, &stepped(&theta, 1.0, &direction, Bounds::NONE)) {
                return Some(stepped(&theta, 1.0, &direction, self.bounds));
            }
            (theta, residual) = halvings().take(MOST_HALVINGS).find_map(|length| {
                let next = stepped(&theta, length, &direction, self.bounds);
                let after = self.residual(&next);
                (norm(&after.values) < size).then_some((next, after))
            })?;
        }
        None
    }

    fn newton_direction(&self, theta: &[f64], residual: &Residual) -> Option<Vec<f64>> {
        let Residual { values: residual, clipped } = residual;
        let derivatives = self.derivatives(theta);
        let mut jacobian = derivatives.jacobian();
        for k in 0..theta.len() {
            let unused = residual[k] == 0.0 && jacobian.row(k).norm_max() == 0.0;
            if clipped[k] || unused {
                jacobian.row_mut(k).fill(0.0);
                jacobian[(k, k)] = 1.0;
            }
        }
        let direction: Col<f64> = jacobian.partial_piv_lu().solve(ColRef::from_slice(residual));
        // Where H and B cancel to rounding error, the step is noise divided by noise.
        let free = Col::from_fn(theta.len(), |k| if clipped[k] { 0.0 } else { direction[k] });
        let sound = direction.is_all_finite()
            && (&derivatives.hessian * free).norm_l2() <= 1e12 * norm(residual);
        sound.then(|| direction.iter().copied().collect())
    }

    /// Follows the root `theta` of this field while the share grows to `target`, and returns the
    /// root there. Strides shrink where Newton's method fails; `None` if the path ends.
    pub fn follow(mut self, mut theta: Vec<f64>, target: f64) -> Option<Vec<f64>> {
        let mut stride =
            if self.share > 0.0 { 2.0 * self.share } else { self.first_stride(&theta) };
        let mut failures = 0;
        while self.share < target {
            let next = Self { share: (self.share + stride).min(target), ..self };
            if let Some(root) = next.root(&theta) {
                self = next;
                theta = root;
                stride *= 3.0;
            } else {
                stride = (next.share - self.share) / 4.0;
                failures += 1;
                if failures > MOST_FAILED_STRIDES {
                    return None;
                }
            }
        }
        Some(theta)
    }

    /// The share at which the feedback is about as strong as the curvature.
    fn first_stride(&self, theta: &[f64]) -> f64 {
        let undeployed = vec![0.0; theta.len()];
        let derivatives = self.problem.derivatives(0..self.problem.agents(), theta, &undeployed);
        let stride = derivatives.hessian.norm_l2() / derivatives.feedback.norm_l2() / 4.0;
        if stride > 0.0 { stride } else { 1.0 }
    }
}
