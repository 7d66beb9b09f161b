//! One run whose agents are divided among all ranks.

use std::cell::Cell;

use pfd_algo::metrics::{offsets, squared_distances};
use pfd_algo::{Costs, Simulation};
use pfd_core::Rows;
use pfd_core::kernel::PaddedMut;
use pfd_registry::case::Part;

use super::division::Division;
use super::leader::Leader;
use super::{agree, broadcast};
use crate::decisions::{Decisions, blocks, mean_from};
use crate::folder::{Checkpoint, Pieces, SavedState};
use crate::process_group::ProcessGroup;
use crate::{Error, Plan};

/// All ranks as the process group of one run, led by rank 0.
pub(super) struct AllRanks<'a> {
    division: &'a Division<'a>,
    leader: &'a Leader<'a>,
    plan: &'a Plan,
    /// Until the run takes it.
    part: Cell<Option<Part<'a>>>,
    /// Whether rank 0 must see every agent's decision.
    gathers: bool,
    /// This rank's decisions once the run has ended, unless rank 0 has all.
    last: Cell<Option<Rows>>,
}

impl<'a> AllRanks<'a> {
    pub fn new(
        division: &'a Division<'a>,
        leader: &'a Leader,
        plan: &'a Plan,
        part: Part<'a>,
        gathers: bool,
    ) -> Self {
        Self { division, leader, plan, part: Some(part).into(), gathers, last: None.into() }
    }

    /// The last decisions that rank 0 lacks, as [`Folder::save_with`](crate::folder::Folder::save_with) takes them.
    pub fn last_decisions(&self) -> impl Iterator<Item = Option<Rows>> {
        self.last.take().into_iter().flat_map(move |own| {
            let pieces = blocks(self.division.owners.agents(), own.width()).map(move |block| {
                let numbers = self.division.gather(own.padded(), own.stride(), block);
                let mut piece = Rows::zeros(numbers.len() / own.stride(), own.width());
                piece.padded_mut()[..numbers.len()].copy_from_slice(&numbers);
                Some(piece)
            });
            pieces.chain([None])
        })
    }

    fn total(&self, part: Costs) -> Option<Costs> {
        let counts = [part.samples, part.deployments, part.messages, part.bits];
        let mut total = Costs::default();
        for bytes in self.division.cluster.gather(bytemuck::bytes_of(&counts)) {
            let [samples, deployments, messages, bits] = bytemuck::pod_read_unaligned(&bytes);
            total += Costs { samples, deployments, messages, bits };
        }
        self.division.cluster.leads().then_some(total)
    }

    /// Rank 0 would have to gather a lone block in any case, and twice.
    fn gathers(&self, width: usize) -> bool {
        self.gathers || blocks(self.division.owners.agents(), width).nth(1).is_none()
    }

    /// On rank 0 all agents' decisions; elsewhere none.
    fn gathered(&self, own: &Rows) -> Rows {
        let Division { cluster, owners, .. } = self.division;
        let mut all = Rows::zeros(if cluster.leads() { owners.agents() } else { 0 }, own.width());
        let mut filled = 0;
        for piece in self.division.pieces(own.padded(), own.stride()) {
            all.padded_mut()[filled..][..piece.len()].copy_from_slice(&piece);
            filled += piece.len();
        }
        all
    }

    /// Only rank 0's figures are those of all agents.
    fn summed<'r>(&self, own: &Rows, no_rows: &'r Rows) -> Decisions<'r> {
        let (division, width) = (self.division, own.width());
        let mut first = division.broadcast(&division.gather(own.padded(), own.stride(), 0..1));
        first.truncate(width);
        let rows = (own.padded(), width);
        let total = division.total(rows, width, |block| offsets(block, &first));
        let mean = division.broadcast(&mean_from(&first, total, division.owners.agents()));
        let error = division.total(rows, 1, |block| vec![squared_distances(block, &mean)])[0];
        // The bits of sizes are in the order of the sizes, with NaN last.
        let largest = own.padded().iter().map(|value| value.abs().to_bits()).max().unwrap_or(0);
        let each = division.cluster.gather(bytemuck::bytes_of(&largest));
        let largest = each.iter().map(|bytes| bytemuck::pod_read_unaligned::<u64>(bytes)).max();
        Decisions::summed(no_rows, mean, error, f64::from_bits(largest.unwrap_or(0)))
    }
}

impl ProcessGroup for AllRanks<'_> {
    fn part(&self) -> Option<Part<'_>> {
        self.part.take()
    }

    fn any(&self, here: bool) -> bool {
        self.division.cluster.any(here)
    }

    fn agree<T>(&self, outcome: Result<T, Error>) -> Result<T, Error> {
        agree(self.division.cluster, outcome)
    }

    fn of_leader(&self, here: u64) -> Result<u64, Error> {
        broadcast(self.division.cluster, &here)
    }

    fn costs(&self, part: &Simulation) -> Option<Costs> {
        self.total(part.costs())
    }

    fn inspect<T: Send>(
        &self,
        part: &Simulation,
        look: impl FnOnce(Costs, &Decisions) -> T + Send,
    ) -> Option<T> {
        let own = part.decisions();
        let gathers = self.gathers(own.width());
        let rows = if gathers { self.gathered(own) } else { Rows::zeros(0, own.width()) };
        let decisions = if gathers { Decisions::of(&rows) } else { self.summed(own, &rows) };
        let costs = self.total(part.costs());
        self.leader.alone(self.plan, |_| costs.map(|costs| look(costs, &decisions))).flatten()
    }

    fn end(&self, part: &Simulation) {
        let own = part.decisions();
        self.last.set((!self.gathers(own.width())).then(|| own.clone()));
    }

    fn save(
        &self,
        part: &mut Simulation,
        store: impl FnOnce(Costs, Pieces) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let (own, own_agents, costs) = (part.save(), part.decisions().len(), self.costs(part));
        let mut rest = &own[..];
        let mut pieces = part.state_widths().into_iter().flat_map(|width| {
            self.division.pieces(rest.split_off(..own_agents * width).unwrap_or_default(), width)
        });
        let stored = costs.map_or(Ok(()), |costs| store(costs, &mut pieces));
        // The other ranks send theirs here, and rank 0 takes any that a failed write has left.
        pieces.for_each(drop);
        self.agree(stored)
    }

    fn restore(
        &self,
        part: &mut Simulation,
        recall: impl FnOnce() -> Result<Option<(Checkpoint, SavedState)>, Error>,
    ) -> Result<Option<Checkpoint>, Error> {
        let (Division { cluster, owners, .. }, widths) = (self.division, part.state_widths());
        let width = widths.iter().sum::<usize>();
        let fitting = |(saved, state): (Checkpoint, SavedState)| {
            pfd_core::Error::check_length(
                "the saved state",
                state.left(),
                owners.agents() * width,
            )?;
            Ok((saved, state))
        };
        let recalled = if cluster.leads() { recall() } else { Ok(None) };
        let (saved, mut state) =
            self.agree(recalled.and_then(|saved| saved.map(fitting).transpose()))?.unzip();
        let iteration = broadcast(*cluster, &saved.as_ref().map(|saved| saved.iteration))?;
        let Some(iteration) = iteration else { return Ok(None) };

        let (mut own, mut outcome) = (Vec::with_capacity(part.decisions().len() * width), Ok(()));
        for width in widths {
            // The other ranks wait for their rows, so a failed read is told only afterwards.
            self.division.scatter(width, &mut own, |count| {
                let read = state.as_mut().map(|state| state.read(count)).transpose();
                let read = read.map_err(|error| outcome = Err(error));
                read.ok().flatten().unwrap_or_else(|| vec![0.0; count])
            });
        }
        self.agree(outcome)?;
        // Only the sum of the ranks' costs is ever read, so rank 0 carries all that were saved.
        part.restore(iteration, saved.as_ref().map(|at| at.costs).unwrap_or_default(), &own)?;
        Ok(saved)
    }
}
