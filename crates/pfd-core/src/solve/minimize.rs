//! Projected Newton minimisation (Bertsekas, 1982).

use faer::linalg::solvers::Solve;
use faer::{ColRef, Mat, Side};

use super::step::{halvings, is_last_step, stepped};
use crate::vector::{dot, squared_distance};
use crate::{Bounds, Error};

const MOST_STEPS: usize = 300;
/// The share of the decrease that the gradient promises which a step must deliver (Armijo).
const SUFFICIENT: f64 = 1e-4;

/// Descends from `start` to a local minimum of `value`, whose gradient and Hessian `derivatives` gives.
pub(super) fn minimize(
    value: impl Fn(&[f64]) -> f64,
    derivatives: impl Fn(&[f64]) -> (Vec<f64>, Mat<f64>),
    start: &[f64],
    bounds: Bounds,
) -> Result<Vec<f64>, Error> {
    let mut theta = start.to_vec();
    bounds.project(&mut theta);
    let mut height = value(&theta);
    for _ in 0..MOST_STEPS {
        let (gradient, mut hessian) = derivatives(&theta);
        decouple_blocked(&mut hessian, &theta, &gradient, bounds);
        let direction = damped_newton_direction(&hessian, &gradient).ok_or(Error::NoMinimum)?;
        let full = stepped(&theta, 1.0, &direction, bounds);
        if is_last_step(&theta, &full) {
            return Ok(full);
        }
        // Near the minimum the decrease is below rounding error, and must not block the step. The
        // height may be a small difference of large terms, whose size the curvature gives away.
        let terms: f64 =
            (0..theta.len()).map(|k| hessian[(k, k)].abs() * theta[k] * theta[k]).sum();
        let rounding = 1e-13 * (height.abs() + terms);
        let before = height;
        let descent = halvings().find_map(|length| {
            let next = stepped(&theta, length, &direction, bounds);
            let lower = value(&next);
            let promised: f64 = (0..next.len()).map(|k| gradient[k] * (theta[k] - next[k])).sum();
            (lower <= height - SUFFICIENT * promised.max(0.0) + rounding).then_some((next, lower))
        });
        (theta, height) = descent.ok_or(Error::NoMinimum)?;
        // Along a flat valley, as between collinear features, the steps stay long but gain nothing.
        if height >= before && dot(&gradient, &direction) <= 1e-7 * rounding {
            return Ok(theta);
        }
    }
    Err(Error::NoMinimum)
}

/// Cuts the coordinates that are about to stop at a bound out of the others' Newton step, which
/// would otherwise count on a move that clipping undoes.
fn decouple_blocked(hessian: &mut Mat<f64>, theta: &[f64], gradient: &[f64], bounds: Bounds) {
    let reach = squared_distance(theta, &stepped(theta, 1.0, gradient, bounds)).sqrt().min(1e-4);
    let is_blocked = |&k: &usize| bounds.pins(theta[k] - reach * gradient[k].signum(), gradient[k]);
    for k in (0..theta.len()).filter(is_blocked) {
        let diagonal = hessian[(k, k)].abs();
        hessian.row_mut(k).fill(0.0);
        hessian.col_mut(k).fill(0.0);
        hessian[(k, k)] = diagonal;
    }
}

/// (H + λD)⁻¹g, with D the size of H's diagonal and the least λ tried that makes it a descent direction.
fn damped_newton_direction(hessian: &Mat<f64>, gradient: &[f64]) -> Option<Vec<f64>> {
    let dampings = std::iter::successors(Some(1e-12), |damping| Some(damping * 4.0));
    dampings.take(50).find_map(|damping| {
        let mut damped = hessian.clone();
        for k in 0..gradient.len() {
            let size = hessian[(k, k)].abs();
            damped[(k, k)] += damping * if size > 0.0 { size } else { 1.0 };
        }
        let direction = damped.llt(Side::Lower).ok()?.solve(ColRef::from_slice(gradient));
        direction.is_all_finite().then(|| direction.iter().copied().collect())
    })
}
