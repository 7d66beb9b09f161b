//! Verdicts from samples alone, for a problem without exact expectations.
//!
//! A [`World`] is probed with the same random numbers at nearby θ. That gives the roots of g, and
//! every agent's H and B there, which [`crate::analyze`] then judges like any other problem.
//! Sixteen independent groups of draws give each figure its interval.

mod differences;
mod field;
mod figures;
mod fit;
mod judge;
mod linear;
mod model;
mod points;
mod replicates;
mod sampler;
mod search;
mod simulated;
mod subject;
mod tangent;
mod way;
mod world;

pub use judge::analyze;
use pfd_core::{Bounds, Composed, Error, Loss, Population};
use pfd_graph::Weights;
pub use simulated::Simulated;
pub use subject::{MOST_DIMENSION, Subject, check_size};
pub use world::{Answer, Probe, World};

use crate::{Analysis, Depth, Setting};

/// The whole analysis of a `loss` on a `population`, whose agents mix by these `weights` and keep θ
/// within `bounds`. [`analyze`] has more choices.
pub fn analyze_population(
    loss: impl Loss,
    population: impl Population,
    start: &[f64],
    bounds: Bounds,
    weights: &Weights,
) -> Result<Analysis, Error> {
    let problem = Composed::new(loss, population, start.len());
    let world = Simulated::composed(&problem);
    let subject = Subject { bounds, start: start.to_vec(), ..Subject::new(&world) };
    let spectrum = weights.spectrum().map_err(|error| Error::Failed(error.to_string()))?;
    Ok(analyze(&subject, &[Setting::new(weights, spectrum)], Depth::Full)?.remove(0))
}
