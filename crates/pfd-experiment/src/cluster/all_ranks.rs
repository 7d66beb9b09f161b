//! One run whose agents are divided among all ranks.

use std::cell::RefCell;

use pfd_algo::mixer::{Communicator, Halo, share};
use pfd_algo::{Costs, Simulation};
use pfd_core::Rows;
use pfd_core::kernel::PaddedMut;

use super::{Cluster, agree, broadcast};
use crate::Error;
use crate::folder::Checkpoint;
use crate::process_group::ProcessGroup;

/// All ranks as the process group of one run, led by rank 0.
pub(super) struct AllRanks<'a> {
    cluster: &'a dyn Cluster,
    /// The agents whose rows are gathered here: all on rank 0, and none elsewhere.
    gathered_agents: usize,
    /// Their decisions. Kept, so that a record costs one copy and no fresh memory.
    decisions: RefCell<Rows>,
}

impl<'a> AllRanks<'a> {
    pub fn new(cluster: &'a dyn Cluster, agents: usize, dimension: usize) -> Self {
        let gathered_agents = if cluster.leads() { agents } else { 0 };
        Self { cluster, gathered_agents, decisions: Rows::zeros(gathered_agents, dimension).into() }
    }

    fn total(&self, part: Costs) -> Option<Costs> {
        let counts = [part.samples, part.deployments, part.messages, part.bits];
        let mut total = Costs::default();
        for bytes in self.cluster.gather(bytemuck::bytes_of(&counts)) {
            let [samples, deployments, messages, bits] = bytemuck::pod_read_unaligned(&bytes);
            total += Costs { samples, deployments, messages, bits };
        }
        self.cluster.leads().then_some(total)
    }

    /// The numbers of `rank` in a whole state, whose matrices have these `widths`.
    fn cut(&self, mut state: &[f64], widths: &[usize], rank: usize) -> Vec<f64> {
        let own = share(self.gathered_agents, rank, self.cluster.rank_and_size().1);
        let mut part = Vec::new();
        for width in widths {
            part.extend(&state[own.start * width..own.end * width]);
            state = &state[self.gathered_agents * width..];
        }
        part
    }

    /// This rank's numbers of the whole `state`, which only rank 0 has.
    fn scatter(&self, state: &[f64], widths: &[usize], own_agents: usize) -> Vec<f64> {
        if self.cluster.leads() {
            for peer in 1..self.cluster.rank_and_size().1 {
                let outgoing = self.cut(state, widths, peer);
                self.cluster.swap(&mut [Halo { peer, outgoing, incoming: Vec::new() }]);
            }
            return self.cut(state, widths, 0);
        }
        let incoming = vec![0.0; own_agents * widths.iter().sum::<usize>()];
        let mut halos = [Halo { peer: 0, outgoing: Vec::new(), incoming }];
        self.cluster.swap(&mut halos);
        let [Halo { incoming, .. }] = halos;
        incoming
    }
}

impl ProcessGroup for AllRanks<'_> {
    fn communicator(&self) -> Option<&dyn Communicator> {
        Some(self.cluster)
    }

    fn any(&self, here: bool) -> bool {
        self.cluster.any(here)
    }

    fn agree<T>(&self, outcome: Result<T, Error>) -> Result<T, Error> {
        agree(self.cluster, outcome)
    }

    fn of_leader(&self, here: u64) -> Result<u64, Error> {
        broadcast(self.cluster, &here)
    }

    fn costs(&self, part: &Simulation) -> Option<Costs> {
        self.total(part.costs())
    }

    fn inspect<T>(&self, part: &Simulation, look: impl FnOnce(Costs, &Rows) -> T) -> Option<T> {
        let (own, mut whole) = (part.decisions(), self.decisions.borrow_mut());
        self.cluster.concatenate(&own.padded()[..own.len() * own.stride()], whole.padded_mut());
        self.total(part.costs()).map(|costs| look(costs, &whole))
    }

    fn save(&self, part: &mut Simulation) -> Option<(Costs, Vec<f64>)> {
        let (own, own_agents) = (part.save(), part.decisions().len());
        let (mut rest, mut whole) = (&own[..], Vec::new());
        for width in part.state_widths() {
            let (matrix, start);
            ((matrix, rest), start) = (rest.split_at(own_agents * width), whole.len());
            whole.resize(start + self.gathered_agents * width, 0.0);
            self.cluster.concatenate(matrix, &mut whole[start..]);
        }
        self.total(part.costs()).map(|costs| (costs, whole))
    }

    fn restore(
        &self,
        part: &mut Simulation,
        recall: impl FnOnce() -> Result<Option<Checkpoint>, Error>,
    ) -> Result<Option<Checkpoint>, Error> {
        let widths = part.state_widths();
        let fitting = |saved: Checkpoint| {
            let expected = self.gathered_agents * widths.iter().sum::<usize>();
            pfd_core::Error::check_length("the saved state", saved.state.len(), expected)?;
            Ok(saved)
        };
        let recalled = if self.cluster.leads() { recall() } else { Ok(None) };
        let saved = self.agree(recalled.and_then(|saved| saved.map(fitting).transpose()))?;
        let iteration = broadcast(self.cluster, &saved.as_ref().map(|saved| saved.iteration))?;
        let Some(iteration) = iteration else { return Ok(None) };

        // Only the sum of the ranks' costs is ever read, so rank 0 carries all that were saved.
        let (costs, state) = saved.as_ref().map(|at| (at.costs, &at.state[..])).unwrap_or_default();
        let own = self.scatter(state, &widths, part.decisions().len());
        part.restore(iteration, costs, &own)?;
        Ok(saved)
    }
}
