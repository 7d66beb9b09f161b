//! Roots of g, by damped Newton steps and continuation in the strength of the reaction.

use faer::linalg::solvers::Solve;
use faer::{Col, ColRef};

use super::step::{halvings, is_last_step, stepped};
use crate::vector::{norm, scaled};
use crate::{Bounds, Expectations};

const MOST_STEPS: usize = 40;

/// g(θ) = ∇f(θ; share·θ): the problem with every sensitivity scaled by `share`.
#[derive(Clone, Copy)]
pub(super) struct Field<'a> {
    pub problem: &'a dyn Expectations,
    pub bounds: Bounds,
    pub share: f64,
}

impl Field<'_> {
    pub fn gradient(&self, theta: &[f64]) -> Vec<f64> {
        let mut gradient = vec![0.0; theta.len()];
        self.problem.gradient(
            0..self.problem.agents(),
            theta,
            &scaled(self.share, theta),
            &mut gradient,
        );
        gradient
    }

    /// H and B, the latter with the share in it.
    pub fn derivatives(&self, theta: &[f64]) -> crate::Derivatives {
        let mut derivatives =
            self.problem.derivatives(0..self.problem.agents(), theta, &scaled(self.share, theta));
        derivatives.feedback *= self.share;
        derivatives
    }

    /// θ − clip(θ − g), which is g away from the bounds and 0 at every stable point, and for each
    /// coordinate whether it was clipped.
    fn residual(&self, theta: &[f64]) -> (Vec<f64>, Vec<bool>) {
        let residual = |(theta, gradient): (&f64, f64)| match self.bounds.clip(theta - gradient) {
            free if free == theta - gradient => (gradient, false),
            bound => (theta - bound, true),
        };
        theta.iter().zip(self.gradient(theta)).map(residual).unzip()
    }

    /// The root that Newton's method reaches from `start`.
    pub fn root(&self, start: &[f64]) -> Option<Vec<f64>> {
        let mut theta = start.to_vec();
        let (mut residual, mut clipped) = self.residual(&theta);
        for _ in 0..MOST_STEPS {
            if norm(&residual) == 0.0 {
                return Some(theta);
            }
            let direction = self.newton_direction(&theta, &residual, &clipped)?;
            if is_last_step(&theta, &stepped(&theta, 1.0, &direction, Bounds::NONE)) {
                return Some(stepped(&theta, 1.0, &direction, self.bounds));
            }
            (theta, (residual, clipped)) = halvings().take(25).find_map(|length| {
                let next = stepped(&theta, length, &direction, self.bounds);
                let after = self.residual(&next);
                (norm(&after.0) < norm(&residual)).then_some((next, after))
            })?;
        }
        None
    }

    fn newton_direction(
        &self,
        theta: &[f64],
        residual: &[f64],
        clipped: &[bool],
    ) -> Option<Vec<f64>> {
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
                (self, theta, stride) = (next, root, 3.0 * stride);
            } else {
                stride = (next.share - self.share) / 4.0;
                failures += 1;
                if failures > 20 {
                    return None;
                }
            }
        }
        Some(theta)
    }

    /// The share at which the feedback is about as strong as the curvature.
    fn first_stride(&self, theta: &[f64]) -> f64 {
        let derivatives =
            self.problem.derivatives(0..self.problem.agents(), theta, &vec![0.0; theta.len()]);
        let stride = derivatives.hessian.norm_l2() / derivatives.feedback.norm_l2() / 4.0;
        if stride > 0.0 { stride } else { 1.0 }
    }
}
