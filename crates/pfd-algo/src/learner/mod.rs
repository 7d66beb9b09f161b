//! Stochastic methods, composed from their three choices.

mod agents;
mod simulated;
mod stepwise;

use agents::Rules;
use pfd_core::Bounds;
use pfd_core::random::Key;
pub use simulated::Learning;
pub use stepwise::{Observed, Stepwise};

use crate::Optimizer;
use crate::deployment::Deployment;
use crate::gradient::Estimator;
use crate::mixer::Mixer;
use crate::update::{HeldFunction, Update, UpdateFunction};

/// The description of a stochastic method. Unchanged, it is DSGD-GD from θ = 0.
///
/// Its users are [`Simulated`] after [`Learner::new`], and [`Observed`] after [`Learner::stepwise`].
#[derive(Debug)]
pub struct Learner<'a, Users = Simulated<'a>> {
    users: Users,
    rules: Rules<'a>,
}

impl<'a, Users> Learner<'a, Users> {
    /// Adds a stage between θ and what the population sees. With none, deployment is greedy.
    pub fn deployment(mut self, stage: impl Deployment + 'a) -> Self {
        self.rules.deployment.push(Box::new(stage));
        self
    }

    /// Replaces the update.
    pub fn update(self, update: impl Update + 'a) -> Self {
        self.boxed_update(Box::new(update))
    }

    /// [`Self::update`], for one that is chosen at run time.
    pub fn boxed_update(mut self, update: Box<dyn Update + 'a>) -> Self {
        self.rules.update = update;
        self
    }

    /// Adds a `function` after the update, which is then usually [`crate::update::Unchanged`].
    pub fn function(mut self, function: Box<dyn UpdateFunction>) -> Self {
        self.rules.function = Some(HeldFunction::new(function));
        self
    }

    /// Puts another direction in the place of G, whatever the update.
    pub fn optimizer(mut self, optimizer: Optimizer) -> Self {
        self.rules.optimizer = optimizer;
        self
    }

    /// Clips θ at the start and after every update.
    pub fn bounds(mut self, bounds: Bounds) -> Self {
        self.rules.bounds = bounds;
        self
    }

    /// Starts every agent at `theta`.
    pub fn start(mut self, theta: &[f64]) -> Self {
        self.rules.start = theta.to_vec();
        self
    }

    /// Chooses the random streams.
    pub fn seed(mut self, seed: u64, repeat: u64) -> Self {
        self.rules.key = Key::new(seed, repeat);
        self
    }
}

/// Marks a [`Learner`] whose gradients come from an [`Estimator`].
#[derive(Debug)]
pub struct Simulated<'a> {
    estimator: Box<dyn Estimator + 'a>,
    mixer: Box<dyn Mixer + 'a>,
}
