//! Roots of g: by damped Newton steps, by continuation in the strength of the reaction, and along the flow.

use super::step::{INEXACTNESS, halvings, is_last_step, stepped};
use crate::vector::{add_scaled, dot, norm, squared_distance};
use crate::{At, Bounds, Expectations, Operator, Products};

const MOST_STEPS: usize = 40;
const MOST_FLOW_STEPS: usize = 500;
const MOST_FAILED_STRIDES: usize = 20;

/// g(θ) = ∇f(θ; θ), with every sensitivity scaled by `strength`.
#[derive(Clone, Copy)]
pub(super) struct Field<'a> {
    pub problem: &'a dyn Expectations,
    pub bounds: Bounds,
    pub strength: f64,
}

/// θ − clip(θ − g), which is g away from the bounds and 0 at every stable point.
struct Residual {
    values: Vec<f64>,
    /// For each coordinate, whether it was clipped.
    clipped: Vec<bool>,
}

impl<'a> Field<'a> {
    fn at<'t>(&self, theta: &'t [f64]) -> At<'t> {
        At::new(0..self.problem.agents(), theta, theta, self.strength)
    }

    /// Whether Newton's method can afford to fail: θ is short, and gradients are quick.
    pub fn is_cheap(&self) -> bool {
        self.problem.dimension() <= Operator::MOST_DENSE && !self.problem.is_costly()
    }

    pub fn gradient(&self, theta: &[f64]) -> Vec<f64> {
        self.problem.gradient_at(&self.at(theta))
    }

    /// H and B over the `free` coordinates.
    pub fn products(&self, theta: &[f64], free: &[usize]) -> Products<'a> {
        let Products { hessian, feedback } = self.problem.products(&self.at(theta));
        let [hessian, feedback] = [hessian, feedback].map(|whole| whole.restricted(free).formed());
        Products { hessian, feedback }
    }

    /// The coordinates that no bound pins.
    pub fn free(&self, theta: &[f64]) -> Vec<usize> {
        let gradient = self.gradient(theta);
        (0..theta.len()).filter(|&k| !self.bounds.pins(theta[k], gradient[k])).collect()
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
        // Very short steps rarely lead anywhere, and with iterative solves each is costly.
        let most_halvings = if self.is_cheap() { 25 } else { 6 };
        for _ in 0..MOST_STEPS {
            let size = norm(&residual.values);
            if size == 0.0 {
                return Some(theta);
            }
            let direction = self.newton_direction(&theta, &residual, 0.0)?;
            if is_last_step(&theta, &stepped(&theta, 1.0, &direction, Bounds::NONE)) {
                return Some(stepped(&theta, 1.0, &direction, self.bounds));
            }
            (theta, residual) = halvings().take(most_halvings).find_map(|length| {
                let next = stepped(&theta, length, &direction, self.bounds);
                let after = self.residual(&next);
                (norm(&after.values) < size).then_some((next, after))
            })?;
        }
        None
    }

    /// The root that θ′(t) = −g(θ) leads to from `start`, by implicit Euler steps that lengthen until they
    /// are Newton's (pseudo-transient continuation). Their systems are well conditioned until then.
    pub fn flow(&self, start: &[f64]) -> Option<Vec<f64>> {
        let (mut theta, mut residual) = (start.to_vec(), self.residual(start));
        // The inverse of the step in time.
        let mut shift = norm(&residual.values) / (1.0 + norm(start));
        for _ in 0..MOST_FLOW_STEPS {
            let direction = self.newton_direction(&theta, &residual, shift)?;
            let next = stepped(&theta, 1.0, &direction, self.bounds);
            if is_last_step(&theta, &next) {
                return self.root(&next);
            }
            // An exact implicit step ends where the residual is shift·direction.
            let trial = |length: f64| {
                let next = stepped(&theta, length, &direction, self.bounds);
                let after = self.residual(&next);
                let mut defect = after.values.clone();
                add_scaled(&mut defect, -shift * length, &direction);
                (next, after, defect)
            };
            let (size, (_, after, defect)) = (norm(&residual.values), trial(1.0));
            // Across the kinks of a hinge the defect is large, yet part of the step does not overshoot.
            let mut parts = halvings().take(12).map(trial);
            if norm(&defect) < size {
                shift *= (2.0 * norm(&defect) / size).clamp(0.1, 1.0);
                (theta, residual) = (next, after);
            } else if dot(&residual.values, &direction) > 0.0
                && let Some((next, after, _)) = parts.find(|part| dot(&part.2, &direction) > 0.0)
            {
                (theta, residual) = (next, after);
            } else {
                shift = (4.0 * shift).max(0.1 * size / squared_distance(&theta, &next).sqrt());
            }
        }
        None
    }

    /// Newton's step, with `shift`·I added to the residual's Jacobian.
    fn newton_direction(&self, theta: &[f64], residual: &Residual, shift: f64) -> Option<Vec<f64>> {
        let Residual { values: residual, clipped } = residual;
        let products = self.products(theta, &Vec::from_iter(0..theta.len()));
        let mut jacobian = products.jacobian();
        // A clipped coordinate goes straight to its bound, and one with a row of zeros stays put.
        if clipped.contains(&true) || residual.contains(&0.0) {
            let image = jacobian.apply(&Operator::probe(theta.len(), 0));
            let is_fixed = |k: usize| clipped[k] || residual[k] == 0.0 && image[k] == 0.0;
            let (rows, own): (Vec<f64>, _) =
                (0..theta.len()).map(|k| if is_fixed(k) { (0.0, 1.0) } else { (1.0, 0.0) }).unzip();
            jacobian =
                jacobian.scaled(&rows, &vec![1.0; theta.len()]).plus(&Operator::from_diagonal(own));
        }
        let direction = jacobian.shifted(shift).solve(residual, INEXACTNESS)?;
        // Where H and B cancel to rounding error, the step is noise divided by noise.
        let free =
            Vec::from_iter((0..theta.len()).map(|k| if clipped[k] { 0.0 } else { direction[k] }));
        (norm(&products.hessian.apply(&free)) <= 1e12 * norm(residual)).then_some(direction)
    }

    /// Follows the root `theta` of this field while the strength grows to `target`, and returns the
    /// root there. Strides shrink where Newton's method fails; `None` if the path ends.
    pub fn follow(mut self, mut theta: Vec<f64>, target: f64) -> Option<Vec<f64>> {
        let mut stride =
            if self.strength > 0.0 { 2.0 * self.strength } else { self.first_stride(&theta) };
        // The strength and the root before the present ones.
        let (mut failures, mut previous) = (0, None::<(f64, Vec<f64>)>);
        while self.strength < target {
            let next = Self { strength: (self.strength + stride).min(target), ..self };
            // Where an intercept absorbs the reaction, the root moves fast but along a straight line.
            let extrapolated = || {
                let (strength, root) = previous.as_ref()?;
                let ahead = (next.strength - self.strength) / (self.strength - strength);
                let back =
                    Vec::from_iter(root.iter().zip(&theta).map(|(root, theta)| root - theta));
                next.root(&stepped(&theta, ahead, &back, self.bounds))
            };
            if let Some(root) = next.root(&theta).or_else(extrapolated) {
                previous = Some((self.strength, std::mem::replace(&mut theta, root)));
                self = next;
                stride *= 3.0;
            } else {
                stride = (next.strength - self.strength) / 4.0;
                failures += 1;
                if failures > MOST_FAILED_STRIDES {
                    return None;
                }
            }
        }
        Some(theta)
    }

    /// The strength at which the feedback is about as strong as the curvature.
    fn first_stride(&self, theta: &[f64]) -> f64 {
        let undeployed = vec![0.0; theta.len()];
        let at = At { deployed: &undeployed, strength: 1.0, ..self.at(theta) };
        let Products { hessian, feedback } = self.problem.products(&at);
        // The Frobenius norm, which is about the length of a random vector's image.
        let size = |operator: Operator| match operator.is_small() {
            true => operator.matrix().norm_l2(),
            false => norm(&operator.apply(&Operator::probe(theta.len(), 0))),
        };
        let stride = size(hessian) / size(feedback) / 4.0;
        if stride > 0.0 { stride } else { 1.0 }
    }
}
