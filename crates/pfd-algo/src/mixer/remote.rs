//! Mixing when the agents are spread over processes.
//!
//! Each process holds its [`Share`] of the agents. Before each mix it swaps the rows at its boundary
//! with the processes next to it, and then sums exactly what a single process would, in the same order.

use std::ops::Range;

use pfd_core::Rows;

use super::{Mixer, Owners, Share};
use crate::Round;

/// What a process needs of its connection to the others, all of which make the same calls in the same order.
pub trait Communicator {
    /// This process's number from 0, and the number of processes.
    fn rank_and_size(&self) -> (usize, usize);

    /// Sends each halo's `outgoing` to its peer, and fills its `incoming` from that peer.
    fn swap(&self, halos: &mut [Halo]);

    /// Whether `here` is true in any process.
    fn any(&self, here: bool) -> bool;

    /// Which process holds each of so many `agents`.
    fn owners(&self, agents: usize) -> Owners {
        Owners::consecutive(agents, self.rank_and_size().1)
    }

    /// Those of them that this process holds.
    fn share(&self, agents: usize) -> Share {
        self.owners(agents).share(self.rank_and_size().0)
    }
}

/// The boundary rows that this process exchanges with one other.
#[derive(Clone, Debug)]
pub struct Halo {
    /// The other process.
    pub peer: usize,
    /// The numbers to send to it.
    pub outgoing: Vec<f64>,
    /// The buffer for the numbers that it sends, of exactly their length.
    pub incoming: Vec<f64>,
}

/// A mixer for some agents, which reads the others' rows from `ghosts`.
pub(super) trait Partial: Mixer {
    /// [`Mixer::mix`], with a row in `ghosts` for each outside neighbour, in the order of their numbers.
    fn mix_part(&mut self, values: &Rows, ghosts: &Rows, step: f64, out: &mut Rows);
}

/// One process's part of a mixer; see [`super::Fixed::remote`] and [`super::Changing::remote`].
#[derive(Debug)]
pub struct Remote<'a, M> {
    local: M,
    communicator: &'a dyn Communicator,
    agents: usize,
    own: Range<usize>,
    /// For each halo, the own rows that it carries and the ghosts that it brings.
    routes: Vec<(Vec<usize>, Vec<usize>)>,
    halos: Vec<Halo>,
    ghosts: Rows,
    /// The ghosts of the width before, since push-sum mixes two widths in turn.
    spare: Rows,
}

impl<'a, M> Remote<'a, M> {
    /// `crossings` are the links from an own agent to another's. `local` is given the sorted outside ends.
    pub(super) fn new(
        agents: usize,
        communicator: &'a dyn Communicator,
        crossings: impl Iterator<Item = (usize, usize)>,
        local: impl FnOnce(&[usize]) -> M,
    ) -> Self {
        let (owners, own) = (communicator.owners(agents), communicator.share(agents));
        let distinct = |mut numbers: Vec<usize>| {
            numbers.sort_unstable();
            numbers.dedup();
            numbers
        };
        let mut crossings: Vec<(usize, usize)> = crossings.collect();
        crossings.sort_unstable_by_key(|&(_, outside)| owners.of(outside));
        let ghosts = distinct(crossings.iter().map(|&(_, outside)| outside).collect());
        let (mut routes, mut halos) = (Vec::new(), Vec::new());
        for links in crossings.chunk_by(|a, b| owners.of(a.1) == owners.of(b.1)) {
            let rows = |&(inside, outside): &(usize, usize)| {
                (own.rows_before(inside), ghosts.partition_point(|&ghost| ghost < outside))
            };
            let (inside, outside) = links.iter().map(rows).unzip();
            let peer = owners.of(links[0].1);
            halos.push(Halo { peer, outgoing: Vec::new(), incoming: Vec::new() });
            routes.push((distinct(inside), distinct(outside)));
        }
        let own = match own {
            Share::Consecutive(own) => own,
            Share::Scattered(own) => 0..own.len(),
        };
        Self {
            local: local(&ghosts),
            communicator,
            agents,
            own,
            routes,
            halos,
            ghosts: Rows::zeros(ghosts.len(), 0),
            spare: Rows::zeros(ghosts.len(), 0),
        }
    }
}

impl<M: Partial> Mixer for Remote<'_, M> {
    fn agents(&self) -> usize {
        self.agents
    }

    fn own(&self) -> Range<usize> {
        self.own.clone()
    }

    fn anywhere(&self, here: bool) -> bool {
        self.communicator.any(here)
    }

    fn begin(&mut self, round: &Round) {
        self.local.begin(round);
    }

    fn activity(&self) -> Option<&[f64]> {
        self.local.activity()
    }

    fn messages(&self) -> u64 {
        self.local.messages()
    }

    fn mix(&mut self, values: &Rows, step: f64, out: &mut Rows) {
        let width = values.width();
        if self.ghosts.width() != width {
            std::mem::swap(&mut self.ghosts, &mut self.spare);
        }
        if self.ghosts.width() != width {
            self.ghosts = Rows::zeros(self.ghosts.len(), width);
        }
        for (halo, (rows, ghosts)) in self.halos.iter_mut().zip(&self.routes) {
            halo.outgoing.clear();
            rows.iter().for_each(|&row| halo.outgoing.extend(&values[row]));
            halo.incoming.resize(ghosts.len() * width, 0.0);
        }
        self.communicator.swap(&mut self.halos);
        for (halo, (_, ghosts)) in self.halos.iter().zip(&self.routes) {
            for (&ghost, row) in ghosts.iter().zip(halo.incoming.chunks_exact(width)) {
                self.ghosts[ghost].copy_from_slice(row);
            }
        }
        self.local.mix_part(values, &self.ghosts, step, out);
    }
}
