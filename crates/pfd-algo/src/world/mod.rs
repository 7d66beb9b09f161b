//! Worlds that answer for all agents at once, and the methods that question them.
//!
//! A [`crate::Stepwise`] learner is handed one answer an iteration. The methods here choose what to
//! deploy themselves, several times an iteration, so they need a [`World`] that they can call.

mod derivative_free;
mod learned;
mod pairs;
mod refit;
mod retraining;
mod samples;
mod scored;

pub use derivative_free::DerivativeFreeInWorld;
pub use learned::LearnedInWorld;
use pfd_core::random::Key;
use pfd_core::{Bounds, Rows};
pub use retraining::RetrainingInWorld;
pub use samples::Samples;
pub use scored::ScoredWorld;

#[doc(no_inline)]
pub use crate::Error;

/// Users who can be asked about any deployment. It has no memory: its answer depends on the
/// [`Question`] alone.
pub trait World: Send + Sync {
    /// Draws samples, or draws and scores them. Where the world is not defined, it answers NaN.
    fn answer(&self, question: &Question) -> Result<Answer, Error>;

    /// What it works out from its samples by itself.
    fn scoring(&self) -> Scoring {
        Scoring::None
    }
}

/// What a [`World`] works out from its samples.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scoring {
    /// Nothing. It answers with [`Answer::Samples`], for a loss that the experiment names.
    None,
    /// Gradients, but not the loss's value.
    Gradients,
    /// Both, each from a function of its own.
    GradientsAndLosses,
    /// Losses, and gradients from two of them for each coordinate.
    Losses,
}

/// One deployment, and what to find out from the draws under it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Question<'a> {
    /// What each agent's users see.
    pub deployed: &'a Rows,
    /// The agents' names, if they have any.
    pub agent_names: &'a [String],
    /// The only source of randomness.
    pub key: Key,
    /// How often all agents' users answer; at least 1.
    pub draws: usize,
    /// For a world that scores: the decisions of all agents at which gradients are wanted.
    pub gradients_at: &'a [Rows],
    /// For a world that scores: the decisions at which losses are wanted, if any are.
    pub losses_at: Option<&'a Rows>,
    /// The box outside which the loss need not be defined.
    pub bounds: Bounds,
}

/// What a [`World`] says, as its [`Scoring`] has announced.
#[derive(Clone, Debug, PartialEq)]
pub enum Answer {
    /// A batch for each agent, draw after draw.
    Samples(Samples),
    /// What the world has made of them.
    Scores(Scores),
}

/// Means over the draws of a [`Question`].
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scores {
    /// Every agent's gradient, for each of [`Question::gradients_at`].
    pub gradients: Vec<Rows>,
    /// Every agent's loss, if that was wanted.
    pub losses: Vec<f64>,
    /// The samples behind them, or 0 if that is not known.
    pub samples: u64,
}
