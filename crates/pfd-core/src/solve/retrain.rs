//! The retraining map.

use super::minimize::minimize;
use super::quasi_newton::{TOLERANCE, descend_for};
use crate::vector::squared_distance;
use crate::{At, Bounds, Error, Expectations, Operator};

/// The most steps of [`refit_locally`].
pub const LOCAL_STEPS: usize = 100;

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
    fit(problem, &At::new(0..problem.agents(), theta, deployed, 1.0), damping, bounds)
}

/// [`refit`] for a model with hidden layers, whose loss is neither convex nor smooth: it descends from
/// φ = θ by L-BFGS, for [`LOCAL_STEPS`] steps or until nothing more is gained.
pub fn refit_locally(
    problem: &dyn Expectations,
    deployed: &[f64],
    theta: &[f64],
    damping: f64,
    bounds: Bounds,
) -> Result<Vec<f64>, Error> {
    Error::check_length("θ", theta.len(), problem.dimension())?;
    Error::check_length("the deployed θ", deployed.len(), problem.dimension())?;
    let at = At::new(0..problem.agents(), theta, deployed, 1.0);
    let (value, gradient) =
        (damped_loss(problem, &at, damping), damped_gradient(problem, &at, damping));
    let metric = Operator::scalar(theta.len(), 1.0 + damping);
    Ok(descend_for(LOCAL_STEPS, value, gradient, &metric, theta, bounds, TOLERANCE)?.0)
}

/// φ ↦ f(φ; θ′) + (damping/2)‖φ − θ‖².
fn damped_loss(problem: &dyn Expectations, at: &At, damping: f64) -> impl Fn(&[f64]) -> f64 {
    move |phi| {
        problem.loss_at(&At { theta: phi, ..at.clone() })
            + damping / 2.0 * squared_distance(phi, at.theta)
    }
}

fn damped_gradient(
    problem: &dyn Expectations,
    at: &At,
    damping: f64,
) -> impl Fn(&[f64]) -> Vec<f64> {
    move |phi| {
        let mut gradient = problem.gradient_at(&At { theta: phi, ..at.clone() });
        (0..phi.len()).for_each(|k| gradient[k] += damping * (phi[k] - at.theta[k]));
        gradient
    }
}

/// The model trained as if nobody reacted.
pub fn static_point(problem: &dyn Expectations, bounds: Bounds) -> Result<Vec<f64>, Error> {
    let zero = vec![0.0; problem.dimension()];
    fit(problem, &At::new(0..problem.agents(), &zero, &zero, 0.0), 0.0, bounds)
}

fn fit(
    problem: &dyn Expectations,
    at: &At,
    damping: f64,
    bounds: Bounds,
) -> Result<Vec<f64>, Error> {
    let theta = at.theta;
    let (value, gradient) =
        (damped_loss(problem, at, damping), damped_gradient(problem, at, damping));
    let derivatives = |phi: &[f64]| {
        (gradient(phi), problem.products(&At { theta: phi, ..at.clone() }).hessian.shifted(damping))
    };
    // After a large shift θ misjudges every row, and the loss is flat there: 0 is the better start.
    let zero = vec![bounds.clip(0.0); theta.len()];
    let start = if value(&zero) < value(theta) { &zero } else { theta };
    minimize(value, derivatives, start, bounds)
}
