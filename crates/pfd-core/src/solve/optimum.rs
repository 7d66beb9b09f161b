//! The performative optimum.

use super::minimize::minimize;
use super::quasi_newton::{TOLERANCE, descend};
use crate::random::{Key, normal, uniform};
use crate::vector::norm;
use crate::{Analyzable, At, Bounds, Error};

const RANDOM_STARTS: usize = 4;

/// θ_PO: the lowest of the local minima of f(θ; θ) that are reached from several starts.
///
/// The risk need not be convex, so this is no proof of a global minimum. The starts are the
/// `hints`, such as θ_PS, then 0, the two extreme corners of the bounds, and a few fixed random points.
pub fn optimum(
    problem: &dyn Analyzable,
    bounds: Bounds,
    hints: &[&[f64]],
) -> Result<Vec<f64>, Error> {
    let dimension = problem.dimension();
    for hint in hints {
        Error::check_length("a hint", hint.len(), dimension)?;
    }
    let risk = |theta: &[f64]| problem.risk(theta);
    let derivatives =
        |theta: &[f64]| (problem.performative_gradient(theta), problem.performative_hessian(theta));
    let (starts, most) = (starts(dimension, bounds, hints), problem.starts_without_hessian());
    let first = At::new(0..problem.agents(), &starts[0], &starts[0], 1.0);
    let metric = most.map(|_| problem.products(&first).hessian.formed());
    let gradient = |theta: &[f64]| problem.performative_gradient(theta);
    let tolerance = if problem.is_costly() { 1e-7 } else { TOLERANCE };
    let minima = starts
        .iter()
        .take(most.unwrap_or(usize::MAX))
        .filter_map(|start| match &metric {
            Some(metric) => descend(risk, gradient, metric, start, bounds, tolerance).ok(),
            None => minimize(risk, derivatives, start, bounds).ok(),
        })
        .map(|theta| (risk(&theta), theta));
    let (_, lowest) = minima.min_by(|a, b| a.0.total_cmp(&b.0)).ok_or(Error::NoMinimum)?;
    Ok(lowest)
}

fn starts(dimension: usize, bounds: Bounds, hints: &[&[f64]]) -> Vec<Vec<f64>> {
    let mut starts: Vec<Vec<f64>> = hints.iter().map(|hint| hint.to_vec()).collect();
    for value in [0.0, bounds.lower(), bounds.upper()] {
        if value.is_finite() {
            starts.push(vec![value; dimension]);
        }
    }

    let width = bounds.width();
    let scale = hints.first().map_or(1.0, |hint| norm(hint) / (dimension as f64).sqrt());
    let mut stream = Key::new(0, 0).stream(0);
    let mut draw = || {
        if width.is_finite() {
            bounds.lower() + width * uniform(&mut stream)
        } else {
            scale * normal(&mut stream)
        }
    };
    starts.extend((0..RANDOM_STARTS).map(|_| (0..dimension).map(|_| draw()).collect()));
    starts
}
