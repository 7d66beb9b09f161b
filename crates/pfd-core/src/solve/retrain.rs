//! The retraining map.

use super::minimize::minimize;
use crate::vector::squared_distance;
use crate::{Bounds, Error, Expectations};

/// M(θ) = argmin_φ f(φ; θ), to rounding error.
pub fn retrain(
    problem: &dyn Expectations,
    theta: &[f64],
    bounds: Bounds,
) -> Result<Vec<f64>, Error> {
    refit(problem, theta, theta, 0.0, bounds)
}

/// argmin_φ f(φ; deployed) + (damping/2)‖φ − θ‖², to rounding error.
pub fn refit(
    problem: &dyn Expectations,
    deployed: &[f64],
    theta: &[f64],
    damping: f64,
    bounds: Bounds,
) -> Result<Vec<f64>, Error> {
    Error::check_length("θ", theta.len(), problem.dimension())?;
    Error::check_length("the deployed θ", deployed.len(), problem.dimension())?;
    let all = || 0..problem.agents();
    let value = |phi: &[f64]| {
        problem.loss(all(), phi, deployed) + damping / 2.0 * squared_distance(phi, theta)
    };
    let derivatives = |phi: &[f64]| {
        let mut gradient = vec![0.0; phi.len()];
        problem.gradient(all(), phi, deployed, &mut gradient);
        let mut hessian = problem.derivatives(all(), phi, deployed).hessian;
        for k in 0..phi.len() {
            gradient[k] += damping * (phi[k] - theta[k]);
            hessian[(k, k)] += damping;
        }
        (gradient, hessian)
    };
    // After a large shift θ misjudges every row, and the loss is flat there: 0 is the better start.
    let zero = vec![bounds.clip(0.0); theta.len()];
    let start = if value(&zero) < value(theta) { &zero } else { theta };
    minimize(value, derivatives, start, bounds)
}

/// M(0): the model trained as if nobody reacted.
pub fn static_point(problem: &dyn Expectations, bounds: Bounds) -> Result<Vec<f64>, Error> {
    retrain(problem, &vec![0.0; problem.dimension()], bounds)
}
