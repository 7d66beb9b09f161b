//! A matrix with a row for each agent, of which each rank holds its own agents' rows.
//!
//! Whatever passes through rank 0 does so a [block](blocks) at a time, in the order of the agents.

use std::ops::Range;

use pfd_algo::mixer::{Communicator, Halo, Owners, Share};

use super::Cluster;
use crate::decisions::blocks;

/// The ranks, and the agents that each holds in one run.
pub(super) struct Division<'a> {
    pub cluster: &'a dyn Cluster,
    pub owners: Owners,
    own: Share,
}

impl<'a> Division<'a> {
    pub fn new(cluster: &'a dyn Cluster, owners: Owners) -> Self {
        Self { cluster, own: owners.share(cluster.rank_and_size().0), owners }
    }

    fn send(&self, peer: usize, outgoing: Vec<f64>) {
        self.cluster.swap(&mut [Halo { peer, outgoing, incoming: Vec::new() }]);
    }

    fn receive(&self, peer: usize, len: usize) -> Vec<f64> {
        let mut halos = [Halo { peer, outgoing: Vec::new(), incoming: vec![0.0; len] }];
        self.cluster.swap(&mut halos);
        let [Halo { incoming, .. }] = halos;
        incoming
    }

    /// Rank 0's `numbers`, on every rank.
    pub fn broadcast(&self, numbers: &[f64]) -> Vec<f64> {
        let bytes = self.cluster.broadcast(bytemuck::cast_slice(numbers).into());
        bytes.as_chunks().0.iter().copied().map(f64::from_ne_bytes).collect()
    }

    /// Those of this rank's `rows`, of `stride` numbers each, that belong to these `agents`.
    fn among<'r>(&self, rows: &'r [f64], stride: usize, agents: &Range<usize>) -> &'r [f64] {
        let [start, end] = [agents.start, agents.end].map(|agent| self.own.rows_before(agent));
        &rows[start * stride..end * stride]
    }

    /// On rank 0 the rows of all these `agents`; elsewhere nothing.
    pub fn gather(&self, rows: &[f64], stride: usize, agents: Range<usize>) -> Vec<f64> {
        let own = self.among(rows, stride, &agents);
        if !self.cluster.leads() {
            if !own.is_empty() {
                // Unasked, the blocks of a fast rank would pile up in rank 0's memory.
                self.receive(0, 1);
                self.send(0, own.to_vec());
            }
            return Vec::new();
        }
        let mut counts = vec![0; self.cluster.rank_and_size().1];
        agents.clone().for_each(|agent| counts[self.owners.of(agent)] += 1);
        let asked = |(peer, &count): (usize, &usize)| Halo {
            peer,
            outgoing: vec![0.0; count.min(1)],
            incoming: vec![0.0; count * stride],
        };
        let mut halos = Vec::from_iter(counts.iter().enumerate().skip(1).map(asked));
        self.cluster.swap(&mut halos);
        let arrived = halos.iter().map(|halo| &halo.incoming[..]);
        let mut each = Vec::from_iter([own].into_iter().chain(arrived));
        let mut block = Vec::with_capacity(agents.len() * stride);
        for agent in agents {
            block.extend(each[self.owners.of(agent)].split_off(..stride).unwrap_or_default());
        }
        block
    }

    /// [`Self::gather`] for one block after another. Every rank must take them all.
    pub fn pieces(&self, rows: &[f64], stride: usize) -> impl Iterator<Item = Vec<f64>> {
        blocks(self.owners.agents(), stride).map(move |block| self.gather(rows, stride, block))
    }

    /// On rank 0 the total of the `len` numbers that `sum` makes of each block, whose padded `rows`
    /// have this `width`. A rank sums the blocks that it holds whole, and rank 0 gathers the others.
    pub fn total(
        &self,
        (rows, width): (&[f64], usize),
        len: usize,
        sum: impl Fn(&[f64]) -> Vec<f64>,
    ) -> Vec<f64> {
        let (rank, stride) = (self.cluster.rank_and_size().0, pfd_core::Rows::stride_for(width));
        let mut total = vec![0.0; len];
        for block in blocks(self.owners.agents(), width) {
            let part = match self.owners.of_all(block.clone()) {
                None => sum(&self.gather(rows, stride, block)),
                Some(0) if rank == 0 => sum(self.among(rows, stride, &block)),
                Some(owner) if rank == 0 => self.receive(owner, len),
                Some(owner) if owner == rank => {
                    self.send(0, sum(self.among(rows, stride, &block)));
                    continue;
                }
                Some(_) => continue,
            };
            pfd_core::vector::add_scaled(&mut total, 1.0, &part);
        }
        total
    }

    /// Adds this rank's rows of a matrix to `own`. Rank 0 gets the matrix from `read`, so many numbers at a time.
    pub fn scatter(
        &self,
        width: usize,
        own: &mut Vec<f64>,
        mut read: impl FnMut(usize) -> Vec<f64>,
    ) {
        for block in blocks(self.owners.agents(), width) {
            if !self.cluster.leads() {
                let rows = self.own.rows_before(block.end) - self.own.rows_before(block.start);
                own.extend(self.receive(0, rows * width));
                continue;
            }
            let to = |peer| Halo { peer, outgoing: Vec::new(), incoming: Vec::new() };
            let mut halos = Vec::from_iter((0..self.cluster.rank_and_size().1).map(to));
            for (row, agent) in read(block.len() * width).chunks(width.max(1)).zip(block) {
                halos[self.owners.of(agent)].outgoing.extend(row);
            }
            own.extend(&halos[0].outgoing);
            self.cluster.swap(&mut halos[1..]);
        }
    }
}

impl Communicator for Division<'_> {
    fn rank_and_size(&self) -> (usize, usize) {
        self.cluster.rank_and_size()
    }

    fn swap(&self, halos: &mut [Halo]) {
        self.cluster.swap(halos);
    }

    fn any(&self, here: bool) -> bool {
        self.cluster.any(here)
    }

    fn owners(&self, _: usize) -> Owners {
        self.owners.clone()
    }

    fn share(&self, _: usize) -> Share {
        self.own.clone()
    }
}
