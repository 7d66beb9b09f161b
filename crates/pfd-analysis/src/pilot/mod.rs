//! Short runs of the very method, which check what theory only estimates.

mod bias;
mod search;
mod trial;

pub(crate) use bias::{MOST_DIFFERENCES, constant_step_limit};
use pfd_algo::{Simulation, Step};
pub(crate) use search::Search;
pub(crate) use trial::{Target, Trial};

pfd_core::debug_by_name!(dyn Pilot + '_);

/// How to run one algorithm in one setting.
pub trait Pilot: Send + Sync {
    /// Roughly the nanoseconds of an iteration. It sets the length of a pilot, so it must be a formula.
    fn work(&self) -> u64;

    /// A run from the start, on draws that differ with the `attempt` and that no reported run uses.
    fn run(&self, step: Option<Step>, attempt: u64) -> Option<Simulation<'_>>;

    /// The mean run at a constant `step` from `start`, with exact gradients on the mean network, and
    /// the number of iterations after which its rules repeat.
    fn mean_run(&self, step: f64, start: &[f64]) -> Option<(Simulation<'_>, u64)>;
}

/// The nanoseconds that one pilot may take.
const BUDGET: u64 = 20_000_000;
/// A pilot's least and greatest length. Neither depends on the length of the run.
const ITERATIONS: [u64; 2] = [64, 100_000];

/// How long a pilot of an algorithm with a step may be; `None` if it would be too short to show anything.
pub(crate) fn horizon(pilot: &dyn Pilot) -> Option<u64> {
    let [least, most] = ITERATIONS;
    Some((BUDGET / pilot.work().max(1)).min(most)).filter(|&horizon| horizon >= least)
}
