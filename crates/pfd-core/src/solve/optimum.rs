//! The performative optimum.

use super::minimize::minimize;
use crate::random::{Key, normal, uniform};
use crate::vector::norm;
use crate::{Analyzable, Bounds, Error};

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
    let d = problem.dimension();
    hints.iter().try_for_each(|hint| Error::check_length("a hint", hint.len(), d))?;
    let (width, mut stream) = (bounds.upper() - bounds.lower(), Key::new(0, 0).stream(0));
    let scale = hints.first().map_or(1.0, |hint| norm(hint) / (d as f64).sqrt());
    let mut draw = || {
        if width.is_finite() {
            bounds.lower() + width * uniform(&mut stream)
        } else {
            scale * normal(&mut stream)
        }
    };

    let corners =
        [0.0, bounds.lower(), bounds.upper()].into_iter().filter(|value| value.is_finite());
    let starts = (hints.iter().map(|hint| hint.to_vec()))
        .chain(corners.map(|value| vec![value; d]))
        .chain((0..RANDOM_STARTS).map(|_| (0..d).map(|_| draw()).collect()));
    let descend = |start: Vec<f64>| {
        minimize(
            |theta| problem.risk(theta),
            |theta| problem.risk_derivatives(theta),
            &start,
            bounds,
        )
        .ok()
    };
    let minima = starts.filter_map(descend).map(|theta| (problem.risk(&theta), theta));
    minima.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, theta)| theta).ok_or(Error::NoMinimum)
}
