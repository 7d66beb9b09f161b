//! What the analysis may ask of a world that it knows only by its samples.

use pfd_core::Error;
use pfd_core::random::Key;

/// Users and a loss that can be sampled under any deployment.
///
/// A world has no memory: its answer depends on the [`Probe`] alone. It is asked from one thread,
/// and never about a θ outside the bounds.
pub trait World {
    /// The number of agents.
    fn agents(&self) -> usize;

    /// The length of θ.
    fn dimension(&self) -> usize;

    /// Whether it knows the loss's value, which the risk and the optimum need.
    fn has_loss(&self) -> bool;

    /// Roughly the nanoseconds of one call for all agents: to draw once, or to score that draw at
    /// one θ. It sets how many draws are asked for, so it must be a formula and not a measurement.
    fn nanoseconds_per_call(&self) -> f64;

    /// Draws and scores samples. An error ends the analysis at once. Where the world is not
    /// defined, it answers NaN.
    fn answer(&self, probe: &Probe) -> Result<Answer, Error>;
}

/// One deployment, many draws under it, and the decisions at which all of those draws are scored.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Probe<'a> {
    /// The θ that every agent deploys.
    pub deployed: &'a [f64],
    /// The only source of randomness. Probes with the same key should see the same random numbers.
    pub key: Key,
    /// How often every agent's users are sampled; at least 1.
    pub draws: usize,
    /// The θ at which gradients are wanted.
    pub gradients_at: &'a [Vec<f64>],
    /// The θ at which the loss is wanted, if any. Only a world that [has one](World::has_loss) is asked.
    pub loss_at: Option<&'a [f64]>,
}

/// Means over the draws of a [`Probe`].
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Answer {
    /// For each θ of [`Probe::gradients_at`], every agent's mean gradient, one agent after another.
    pub gradients: Vec<Vec<f64>>,
    /// The mean loss over all agents, if it was wanted.
    pub loss: Option<f64>,
    /// How many samples were drawn, by all agents together.
    pub samples: u64,
}
