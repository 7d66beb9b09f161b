//! A case whose agents are divided among processes.

use std::sync::Arc;

use pfd_algo::mixer::{Communicator, Mixer, Owners, Share};

use super::Case;
use crate::error::Error;
use crate::methods;
use crate::problems::table::BuiltTable;

/// One process's part of a network, for one [run](Case::simulation).
#[derive(Debug)]
pub struct Part<'a> {
    pub(super) mixer: Box<dyn Mixer + 'a>,
    pub(super) agents: Share,
}

impl Case {
    /// Whether its test metrics score each agent's own decision, which sums over the agents do not give.
    pub fn scores_each_agent(&self) -> bool {
        self.problem.downcast_ref::<BuiltTable>().is_some()
    }

    /// Whether its partitioned runs know the network and the agents' numbers only through their mixers and
    /// estimators. Compression draws by the number and derives its step from W, and a user's method may.
    fn only_mixes(&self) -> bool {
        let each = self.settings.algorithms.iter().zip(&self.profiles);
        each.filter(|(_, profile)| profile.can_partition).all(|(algorithm, profile)| {
            methods::ALL.iter().any(|entry| entry.name == algorithm.kind)
                && profile.consensus_step.is_none()
        })
    }

    /// Which of so many `processes` holds each agent. A table's rows are kept for consecutive agents.
    pub fn owners(&self, processes: usize) -> Owners {
        if self.only_mixes() && !self.scores_each_agent() {
            Owners::cutting_few_links(&self.mixing.weights, processes)
        } else {
            Owners::consecutive(self.agents(), processes)
        }
    }

    /// This `process`'s part of the network, as the algorithm in this position mixes over it.
    pub fn part<'a>(
        &self,
        algorithm: usize,
        process: &'a dyn Communicator,
    ) -> Result<Part<'a>, Error> {
        let mixer = self.mixing.remote_mixer(self.profiles[algorithm].pushes, process)?;
        Ok(Part { mixer, agents: process.share(self.agents()) })
    }

    /// Lets go of the whole network, if its methods allow. Only the [parts](Self::part) that have been
    /// taken can run afterwards.
    pub fn drop_network(&mut self) {
        if self.only_mixes() {
            self.mixing = Arc::new(self.mixing.without_links());
        }
    }
}
