//! The record of a search for a step.

use pfd_algo::Step;
use serde::{Deserialize, Serialize};

/// What `step = "tuned"` seeks for one algorithm, and once it has searched, what it tried and chose.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Tuning {
    /// The algorithm's name.
    pub algorithm: String,
    /// The name of the metric whose final value is the score.
    pub metric: String,
    /// Whether a greater score is better.
    pub maximize: bool,
    /// The step that was chosen; `None` before the search.
    pub step: Option<Step>,
    /// The length of the runs for which it was chosen.
    pub iterations: u64,
    /// Whether it is as small or as large as the search goes.
    pub at_edge: bool,
    /// The steps that were run.
    pub tried: Vec<Candidate>,
}

/// A step that a search has run.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Candidate {
    /// The step.
    pub step: Step,
    /// The length of its runs.
    pub iterations: u64,
    /// How many runs it had, each on other draws.
    pub draws: u64,
    /// Their mean final value; `None` if any diverged or failed.
    pub score: Option<f64>,
}

impl Tuning {
    /// The chosen step's score, if it has one.
    pub fn score(&self) -> Option<f64> {
        self.tried.iter().rfind(|candidate| Some(candidate.step) == self.step)?.score
    }
}
