//! The processes that carry one run: this one alone, or all ranks of a cluster.

use pfd_algo::{Costs, Simulation};
use pfd_registry::case::Part;

use crate::Error;
use crate::decisions::Decisions;
use crate::folder::{Checkpoint, Pieces, SavedState};

/// What the runner needs of a run as a whole. Every member makes the same calls in the same order,
/// and only the leader gets `Some`.
pub(crate) trait ProcessGroup {
    /// This member's part of the network, if there are several. It is given once.
    fn part(&self) -> Option<Part<'_>>;

    /// Whether `here` is true for any member.
    fn any(&self, here: bool) -> bool;

    /// This member's outcome, unless any member failed.
    fn agree<T>(&self, outcome: Result<T, Error>) -> Result<T, Error>;

    /// The leader's value.
    fn of_leader(&self, here: u64) -> Result<u64, Error>;

    /// All agents' costs.
    fn costs(&self, part: &Simulation) -> Option<Costs>;

    /// What `look` makes of all agents' costs and decisions.
    fn inspect<T: Send>(
        &self,
        part: &Simulation,
        look: impl FnOnce(Costs, &Decisions) -> T + Send,
    ) -> Option<T>;

    /// Keeps what the leader has not seen of the last decisions.
    fn end(&self, _part: &Simulation) {}

    /// Lets the leader `store` all agents' costs and state. All members fail if that does.
    fn save(
        &self,
        part: &mut Simulation,
        store: impl FnOnce(Costs, Pieces) -> Result<(), Error>,
    ) -> Result<(), Error>;

    /// Returns to the checkpoint that the leader recalls, if any. The leader gets the rest of it.
    fn restore(
        &self,
        part: &mut Simulation,
        recall: impl FnOnce() -> Result<Option<(Checkpoint, SavedState)>, Error>,
    ) -> Result<Option<Checkpoint>, Error>;
}

/// One process that holds all agents.
pub(crate) struct OneProcess;

impl ProcessGroup for OneProcess {
    fn part(&self) -> Option<Part<'_>> {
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

    fn inspect<T: Send>(
        &self,
        whole: &Simulation,
        look: impl FnOnce(Costs, &Decisions) -> T + Send,
    ) -> Option<T> {
        Some(look(whole.costs(), &Decisions::of(whole.decisions())))
    }

    fn save(
        &self,
        whole: &mut Simulation,
        store: impl FnOnce(Costs, Pieces) -> Result<(), Error>,
    ) -> Result<(), Error> {
        store(whole.costs(), &mut [whole.save()].into_iter())
    }

    fn restore(
        &self,
        whole: &mut Simulation,
        recall: impl FnOnce() -> Result<Option<(Checkpoint, SavedState)>, Error>,
    ) -> Result<Option<Checkpoint>, Error> {
        let Some((checkpoint, mut state)) = recall()? else { return Ok(None) };
        whole.restore(checkpoint.iteration, checkpoint.costs, &state.read(state.left())?)?;
        Ok(Some(checkpoint))
    }
}
