//! The processes that carry one run: this one alone, or all ranks of a cluster.

use pfd_algo::mixer::Communicator;
use pfd_algo::{Costs, Simulation};
use pfd_core::Rows;

use crate::Error;
use crate::folder::Checkpoint;

/// What the runner needs of a run as a whole. Every member makes the same calls in the same order,
/// and only the leader gets `Some`.
pub(crate) trait ProcessGroup {
    /// The connection between the members, if there are several.
    fn communicator(&self) -> Option<&dyn Communicator>;

    /// Whether `here` is true for any member.
    fn any(&self, here: bool) -> bool;

    /// This member's outcome, unless any member failed.
    fn agree<T>(&self, outcome: Result<T, Error>) -> Result<T, Error>;

    /// The leader's value.
    fn of_leader(&self, here: u64) -> Result<u64, Error>;

    /// All agents' costs.
    fn costs(&self, part: &Simulation) -> Option<Costs>;

    /// What `look` makes of all agents' costs and decisions.
    fn inspect<T>(&self, part: &Simulation, look: impl FnOnce(Costs, &Rows) -> T) -> Option<T>;

    /// All agents' costs and state.
    fn save(&self, part: &mut Simulation) -> Option<(Costs, Vec<f64>)>;

    /// Returns to the checkpoint that the leader recalls, if any. The leader gets the rest of it.
    fn restore(
        &self,
        part: &mut Simulation,
        recall: impl FnOnce() -> Result<Option<Checkpoint>, Error>,
    ) -> Result<Option<Checkpoint>, Error>;
}

/// One process that holds all agents.
pub(crate) struct OneProcess;

impl ProcessGroup for OneProcess {
    fn communicator(&self) -> Option<&dyn Communicator> {
        None
    }

    fn any(&self, here: bool) -> bool {
        here
    }

    fn agree<T>(&self, outcome: Result<T, Error>) -> Result<T, Error> {
        outcome
    }

    fn of_leader(&self, here: u64) -> Result<u64, Error> {
        Ok(here)
    }

    fn costs(&self, whole: &Simulation) -> Option<Costs> {
        Some(whole.costs())
    }

    fn inspect<T>(&self, whole: &Simulation, look: impl FnOnce(Costs, &Rows) -> T) -> Option<T> {
        Some(look(whole.costs(), whole.decisions()))
    }

    fn save(&self, whole: &mut Simulation) -> Option<(Costs, Vec<f64>)> {
        Some((whole.costs(), whole.save()))
    }

    fn restore(
        &self,
        whole: &mut Simulation,
        recall: impl FnOnce() -> Result<Option<Checkpoint>, Error>,
    ) -> Result<Option<Checkpoint>, Error> {
        let Some(checkpoint) = recall()? else { return Ok(None) };
        whole.restore(checkpoint.iteration, checkpoint.costs, &checkpoint.state)?;
        Ok(Some(checkpoint))
    }
}
