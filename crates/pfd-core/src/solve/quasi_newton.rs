//! Minimisation from gradients alone, by limited-memory BFGS within bounds. It bears kinks.

use std::collections::VecDeque;

use super::step::{halvings, stepped};
use crate::operator::Definite;
use crate::vector::{add_scaled, dot, scaled};
use crate::{Bounds, Error, Operator};

const MOST_STEPS: usize = 400;
const MEMORY: usize = 30;
const MOST_HALVINGS: usize = 30;
/// The share of the decrease that the gradient promises which a step must deliver (Armijo).
const SUFFICIENT: f64 = 1e-4;
/// The search ends after this many steps in a row that gain next to nothing.
const STILL_STEPS: usize = 3;
/// The share of the height that counts as next to nothing, unless steps are costly.
pub(super) const TOLERANCE: f64 = 1e-11;

/// A step, and the change of the gradient over it.
type Pair = (Vec<f64>, Vec<f64>);

/// Descends from `start` to a local minimum of `value`. The `metric` is a guess at the Hessian.
/// A gain of less than `tolerance` times the height counts as none.
pub(super) fn descend(
    value: impl Fn(&[f64]) -> f64,
    gradient: impl Fn(&[f64]) -> Vec<f64>,
    metric: &Operator,
    start: &[f64],
    bounds: Bounds,
    tolerance: f64,
) -> Result<Vec<f64>, Error> {
    let (theta, is_minimum) =
        descend_for(MOST_STEPS, value, gradient, metric, start, bounds, tolerance)?;
    if is_minimum { Ok(theta) } else { Err(Error::NoMinimum) }
}

/// The same for at most so many `steps`, and whether those were enough.
pub(super) fn descend_for(
    steps: usize,
    value: impl Fn(&[f64]) -> f64,
    gradient: impl Fn(&[f64]) -> Vec<f64>,
    metric: &Operator,
    start: &[f64],
    bounds: Bounds,
    tolerance: f64,
) -> Result<(Vec<f64>, bool), Error> {
    let mut theta = start.to_vec();
    bounds.project(&mut theta);
    let (mut height, mut slope) = (value(&theta), gradient(&theta));
    let (mut pairs, mut still_steps, mut stretch) = (VecDeque::<Pair>::new(), 0, 1.0);
    let (mut solver, scales) =
        (metric.is_small().then(|| Definite::new(metric.clone())).flatten(), metric.scales());
    let mut divide = |v: &[f64]| {
        let solved = solver.as_mut().and_then(|solver| solver.solve(v, 0.0).ok());
        solved.unwrap_or_else(|| v.iter().zip(&scales).map(|(v, scale)| v / scale).collect())
    };
    for _ in 0..steps {
        if !(height.is_finite() && dot(&slope, &slope).is_finite()) {
            return Err(Error::NoMinimum);
        }
        let free = |v: &[f64]| {
            Vec::from_iter(
                (0..v.len()).map(|k| if bounds.pins(theta[k], slope[k]) { 0.0 } else { v[k] }),
            )
        };
        let known = pairs.iter().map(|(step, change)| (free(step), free(change)));
        let known = Vec::from_iter(known.filter(|(step, change)| dot(step, change) > 0.0));
        let direction = direction(&known, free(&slope), |v| free(&divide(v)));
        let descent = halvings().take(MOST_HALVINGS).find_map(|length| {
            let next = stepped(&theta, stretch * length, &direction, bounds);
            let (lower, promised) = (value(&next), dot(&slope, &difference(&theta, &next)));
            (lower <= height - SUFFICIENT * promised.max(0.0)).then_some((next, lower))
        });
        let Some((next, lower)) = descent else {
            if pairs.is_empty() {
                return Ok((theta, true));
            }
            (pairs, stretch) = (VecDeque::new(), 1.0);
            continue;
        };
        still_steps = if height - lower <= tolerance * height.abs() { still_steps + 1 } else { 0 };
        if still_steps == STILL_STEPS {
            return Ok((next, true));
        }
        let after = gradient(&next);
        let pair = (difference(&next, &theta), difference(&after, &slope));
        // Where the value curves down there is nothing to learn but that steps can be longer.
        stretch = if dot(&pair.0, &pair.1) > 0.0 { 1.0 } else { 4.0 * stretch };
        pairs.push_front(pair);
        pairs.truncate(MEMORY);
        (theta, height, slope) = (next, lower, after);
    }
    Ok((theta, false))
}

/// The inverse Hessian that the `pairs` suggest, the latest first, times the gradient `v`.
fn direction(
    pairs: &[Pair],
    mut v: Vec<f64>,
    mut divide: impl FnMut(&[f64]) -> Vec<f64>,
) -> Vec<f64> {
    let mut parts = Vec::new();
    for (step, change) in pairs {
        parts.push(dot(step, &v) / dot(step, change));
        add_scaled(&mut v, -parts[parts.len() - 1], change);
    }
    let scale = pairs
        .first()
        .map_or(1.0, |(step, change)| dot(step, change) / dot(change, &divide(change)));
    let mut v = scaled(scale, &divide(&v));
    for ((step, change), part) in pairs.iter().zip(parts).rev() {
        let back = dot(change, &v) / dot(step, change);
        add_scaled(&mut v, part - back, step);
    }
    v
}

fn difference(a: &[f64], b: &[f64]) -> Vec<f64> {
    a.iter().zip(b).map(|(a, b)| a - b).collect()
}
