//! How each agent finds its gradient G.

mod batched_repeats;
mod batches;
mod derivative_free;
mod exact;
mod learned;
mod performative;
mod perturbation;
mod probe;
mod sampled;
mod scaled;
mod scattered;
mod shift_fit;

pub use batched_repeats::BatchedRepeats;
pub use derivative_free::DerivativeFree;
pub use exact::Exact;
pub use learned::LearnedResponse;
pub use performative::Performative;
pub use perturbation::Perturbation;
use pfd_core::Rows;
use pfd_core::kernel::{Descent, Growth};
pub use probe::Probe;
pub use sampled::Sampled;
pub use scaled::Scaled;
pub use scattered::Scattered;
pub(crate) use shift_fit::ShiftFit;

use crate::{Error, Round};

/// A source of every agent's gradient.
pub trait Estimator {
    /// The number of agents.
    fn agents(&self) -> usize;

    /// The length of θ.
    fn dimension(&self) -> usize;

    /// What one agent spends on one gradient.
    fn effort(&self) -> Effort;

    /// What it remembers between rounds, at the start, with a row for each of `agents`.
    fn memory(&self, _agents: usize) -> Vec<Rows> {
        Vec::new()
    }

    /// Overwrites `out` with the gradients at `theta`, while the populations react to `deployed`.
    fn estimate(
        &mut self,
        round: &Round,
        theta: &Rows,
        deployed: &Rows,
        memory: &mut [Rows],
        out: &mut Rows,
    ) -> Result<(), Error>;

    /// Overwrites `out` with the θ after a descent along those gradients, if it can do both in one pass.
    #[doc(hidden)]
    fn descend(
        &mut self,
        _: &Round,
        _: Descent,
        _theta: &Rows,
        _deployed: &Rows,
        _out: &mut Rows,
    ) -> Option<Growth> {
        None
    }
}

impl<'a, E: Estimator + 'a> From<E> for Box<dyn Estimator + 'a> {
    fn from(estimator: E) -> Self {
        Box::new(estimator)
    }
}

/// What one agent spends on one gradient.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Effort {
    /// The samples that it draws.
    pub samples: u64,
    /// The decisions that it draws them under.
    pub deployments: u64,
}

impl Effort {
    /// One batch under one deployment.
    pub fn of(batch: usize) -> Self {
        Self { samples: batch as u64, deployments: 1 }
    }

    /// Two deployments, under which so many `agents` together drew these `samples`.
    pub(crate) fn of_pairs(samples: u64, agents: usize) -> Self {
        Self { samples: (samples as f64 / agents as f64).round() as u64, deployments: 2 }
    }
}

fn checked_batch(batch: usize) -> Result<usize, Error> {
    pfd_core::Error::check("batch", batch as f64, batch > 0, "at least 1")?;
    Ok(batch)
}
