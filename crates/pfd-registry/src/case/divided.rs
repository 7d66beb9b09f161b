//! A case whose table is divided among processes. Only the first may analyse or measure it, while the
//! others [answer](Case::answer).

use super::{Algorithm, Case, Settings};
use crate::method::Need;
use crate::methods;
use crate::problems::table::BuiltTable;
use crate::shared::Shared;

impl Shared {
    /// Keeps tables whole unless these `cases` have so few runs that each is partitioned, and none
    /// needs all rows in one process.
    pub fn for_cases(mut self, cases: &[Settings]) -> Self {
        let runs = |case: &Settings| case.repeats.saturating_mul(case.algorithms.len() as u64);
        let runs = cases.iter().map(runs).fold(0, u64::saturating_add);
        // A budget is measured by a trial of the whole network in every process.
        let suit = cases.iter().all(|case| {
            case.budget.is_unlimited() && case.algorithms.iter().all(suits_divided_rows)
        });
        self.peers.take_if(|peers| !suit || runs >= peers.rank_and_size().1 as u64);
        self
    }
}

/// Whether it asks the problem for the gradients of the loss alone. The trials of a tuned step run whole.
fn suits_divided_rows(algorithm: &Algorithm) -> bool {
    let more = [Need::Probes, Need::Shift, Need::KnownResponse, Need::Fits];
    methods::ALL.iter().any(|entry| entry.name == algorithm.kind)
        && algorithm.own.is_none()
        && algorithm.tuned.is_none()
        && !more.into_iter().any(|need| algorithm.needs(need))
}

impl Case {
    fn divided_table(&self) -> Option<&BuiltTable> {
        self.problem.downcast_ref().filter(|table: &&BuiltTable| table.is_divided())
    }

    /// Whether this process holds the training rows of only some agents.
    pub fn has_divided_rows(&self) -> bool {
        self.divided_table().is_some()
    }

    /// Whether it has divided rows, but has turned out to need them all. It must then be built again.
    pub fn needs_whole_table(&self, processes: usize) -> bool {
        let is_partitioned =
            processes <= self.agents() && self.profiles.iter().all(|profile| profile.can_partition);
        self.has_divided_rows() && !is_partitioned
    }

    fn problems(&self) -> impl Iterator<Item = Option<&BuiltTable>> {
        let reacting = self.reacting.iter().map(|(problem, _)| problem);
        [&self.problem].into_iter().chain(reacting).map(|problem| problem.downcast_ref())
    }

    /// The answer to the numbers of a [`pfd_datasets::Question`], if that is about this case.
    pub fn answer(&self, question: &[f64]) -> Option<Vec<f64>> {
        self.problems().find_map(|table| table?.answer(question))
    }

    /// A hash of what every process knows of a divided table, which shows whether all have read the same.
    pub fn common_digest(&self) -> Option<[u8; 32]> {
        Some(self.divided_table()?.prepared.common_digest())
    }

    /// The hash of all rows of a divided table, which the first process fetches for it.
    pub fn rows_digest(&self) -> Option<[u8; 32]> {
        self.divided_table()?.prepared.digest().try_into().ok()
    }

    /// Takes on the first process's [`Self::rows_digest`], and the greatest [`Self::first_gradient`] of any.
    pub fn complete(&mut self, digest: [u8; 32], first_gradient: f64) {
        if let Some(table) = self.divided_table() {
            table.prepared.digest.get_or_init(|| digest);
            self.first_gradient = Some(first_gradient).into();
        }
    }
}
