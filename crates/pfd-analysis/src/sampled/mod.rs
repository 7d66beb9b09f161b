//! Verdicts from samples alone, for a problem without exact expectations.

mod subject;
mod world;

use pfd_core::Error;
use pfd_core::random::Key;
pub use subject::Subject;
pub use world::{Answer, Probe, World};

use crate::{Analysis, Depth, Setting};

/// The longest θ that is analysed from samples.
pub const MOST_DIMENSION: usize = 100;

/// The analysis of each setting, from one set of probes.
pub fn analyze(subject: &Subject, settings: &[Setting], _: Depth) -> Result<Vec<Analysis>, Error> {
    let unknown = |setting| Analysis::without_verdicts(setting, subject.bounds);
    Ok(settings.iter().map(unknown).collect())
}

/// An estimate of the risk f(θ; θ) from so many `draws`; `None` if the world has no loss. Under one
/// `key` the estimates at all θ share their random numbers, so a curve of them is smooth.
pub fn risk(
    world: &dyn World,
    theta: &[f64],
    key: Key,
    draws: usize,
) -> Result<Option<f64>, Error> {
    if !world.has_loss() {
        return Ok(None);
    }
    let probe = Probe {
        deployed: theta,
        key,
        draws: draws.max(1),
        gradients_at: &[],
        loss_at: Some(theta),
    };
    Ok(world.answer(&probe)?.loss)
}
