//! Mixing when the agents are spread over processes.
//!
//! Each process holds a run of consecutive agents. Before each mix it swaps the rows at its boundary
//! with the processes next to it, and then sums exactly what a single process would, in the same order.

use std::ops::Range;

use pfd_core::Rows;

use super::Mixer;
use crate::Round;

/// What a process needs of its connection to the others, all of which make the same calls in the same order.
pub trait Communicator {
    /// This process's number from 0, and the number of processes.
    fn rank_and_size(&self) -> (usize, usize);

    /// Sends each halo's `outgoing` to its peer, and fills its `incoming` from that peer.
    fn swap(&self, halos: &mut [Halo]);

    /// Whether `here` is true in any process.
    fn any(&self, here: bool) -> bool;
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

/// The agents of process `part` out of `parts`. Each gets at least one if `parts` ≤ `agents`.
pub fn share(agents: usize, part: usize, parts: usize) -> Range<usize> {
    agents * part / parts..agents * (part + 1) / parts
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
    /// For each halo, the own rows that it carries and the number of ghosts that it brings.
    routes: Vec<(Vec<usize>, usize)>,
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
        let (part, parts) = communicator.rank_and_size();
        let own = share(agents, part, parts);
        let owner = |agent: usize| ((agent + 1) * parts - 1) / agents;
        let distinct = |mut numbers: Vec<usize>| {
            numbers.sort_unstable();
            numbers.dedup();
            numbers
        };
        let mut crossings: Vec<(usize, usize)> = crossings.collect();
        crossings.sort_unstable_by_key(|&(_, outside)| outside);
        let (mut ghosts, mut routes, mut halos) = (Vec::new(), Vec::new(), Vec::new());
        for links in crossings.chunk_by(|a, b| owner(a.1) == owner(b.1)) {
            let (inside, outside): (Vec<usize>, Vec<usize>) =
                links.iter().map(|&(inside, outside)| (inside - own.start, outside)).unzip();
            let outside = distinct(outside);
            halos.push(Halo {
                peer: owner(outside[0]),
                outgoing: Vec::new(),
                incoming: Vec::new(),
            });
            routes.push((distinct(inside), outside.len()));
            ghosts.extend(outside);
        }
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
            halo.incoming.resize(ghosts * width, 0.0);
        }
        self.communicator.swap(&mut self.halos);
        let arrived = self.halos.iter().flat_map(|halo| halo.incoming.chunks_exact(width));
        self.ghosts.iter_mut().zip(arrived).for_each(|(ghost, row)| ghost.copy_from_slice(row));
        self.local.mix_part(values, &self.ghosts, step, out);
    }
}
