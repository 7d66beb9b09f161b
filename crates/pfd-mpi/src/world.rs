//! All ranks of this MPI job.

use std::fmt;
use std::sync::Arc;
use std::thread;

use mpi::collective::SystemOperation;
use mpi::environment::Universe;
use mpi::topology::{Process, SimpleCommunicator};
use mpi::traits::{Communicator as _, *};
use mpi::{Threading, request};
use pfd_algo::mixer::{Communicator, Halo};
use pfd_experiment::cluster::Cluster;

use crate::watch::Watch;

/// MPI counts in 32 bits, so longer messages go in pieces of this many elements.
const PIECE: usize = 1 << 27;

/// Why MPI could not be started.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A process can join only once.
    #[error("MPI has already been started in this process")]
    AlreadyStarted,
    /// Runs need threads beside the one that calls MPI.
    #[error("this MPI library allows no threads; pfd needs MPI_THREAD_FUNNELED")]
    NoThreads,
}

/// This process's connection to all ranks. Dropping it ends MPI, which waits for the others.
pub struct World {
    ranks: SimpleCommunicator,
    rank_and_size: (usize, usize),
    watch: Arc<Watch>,
    _universe: Universe,
}

impl fmt::Debug for World {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("World").field("rank_and_size", &self.rank_and_size).finish_non_exhaustive()
    }
}

impl World {
    /// Starts MPI. Call it once, from the main thread.
    pub fn join() -> Result<Self, Error> {
        let (universe, threading) =
            mpi::initialize_with_threading(Threading::Funneled).ok_or(Error::AlreadyStarted)?;
        if threading == Threading::Single {
            return Err(Error::NoThreads);
        }
        let ranks = universe.world();
        let rank_and_size = (ranks.rank() as usize, ranks.size() as usize);
        Ok(Self { ranks, rank_and_size, watch: Arc::default(), _universe: universe })
    }

    /// Calls `give_up` on another thread once a [prompt](Cluster::expect_prompt_answers) exchange has
    /// lasted so many `seconds`. The exchange cannot be left, so `give_up` should end the process.
    pub fn on_silence(&self, seconds: u64, give_up: impl FnOnce() + Send + 'static) {
        self.watch.clone().start(seconds, give_up);
    }

    fn rank(&self, rank: usize) -> Process<'_> {
        self.ranks.process_at_rank(rank as i32)
    }

    fn send_to_leader<T: Equivalence>(&self, values: &[T]) {
        self.rank(0).send(&values.len());
        values.chunks(PIECE).for_each(|piece| self.rank(0).send(piece));
    }

    /// The length of what `rank` is about to send.
    fn announced(&self, rank: usize) -> usize {
        self.rank(rank).receive().0
    }

    fn receive<T: Equivalence>(&self, rank: usize, values: &mut [T]) {
        for piece in values.chunks_mut(PIECE) {
            self.rank(rank).receive_into(piece);
        }
    }
}

impl Drop for World {
    fn drop(&mut self) {
        // The other ranks would wait for this one in their next exchange, for ever.
        if thread::panicking() {
            self.ranks.abort(1);
        }
    }
}

impl Communicator for World {
    fn rank_and_size(&self) -> (usize, usize) {
        self.rank_and_size
    }

    fn swap(&self, halos: &mut [Halo]) {
        // Nothing is awaited until all is posted, so no order of peers can deadlock.
        self.watch.during(|| {
            request::scope(|scope| {
                let mut pending = Vec::with_capacity(2 * halos.len());
                for Halo { peer, outgoing, incoming } in halos {
                    let peer = self.rank(*peer);
                    for piece in incoming.chunks_mut(PIECE) {
                        pending.push(peer.immediate_receive_into(scope, piece));
                    }
                    for piece in outgoing.chunks(PIECE) {
                        pending.push(peer.immediate_send(scope, piece));
                    }
                }
                pending.into_iter().for_each(|request| request.wait_without_status());
            })
        });
    }

    fn any(&self, here: bool) -> bool {
        let mut anywhere = 0;
        let (here, most) = (i32::from(here), SystemOperation::max());
        self.watch.during(|| self.ranks.all_reduce_into(&here, &mut anywhere, most));
        anywhere != 0
    }
}

impl Cluster for World {
    fn gather(&self, bytes: &[u8]) -> Vec<Vec<u8>> {
        self.watch.during(|| {
            if !self.leads() {
                self.send_to_leader(bytes);
                return Vec::new();
            }
            let others = (1..self.rank_and_size.1).map(|rank| {
                let mut bytes = vec![0; self.announced(rank)];
                self.receive(rank, &mut bytes);
                bytes
            });
            [bytes.to_vec()].into_iter().chain(others).collect()
        })
    }

    fn broadcast(&self, mut bytes: Vec<u8>) -> Vec<u8> {
        let mut length = bytes.len();
        self.watch.during(|| {
            self.rank(0).broadcast_into(&mut length);
            bytes.resize(length, 0);
            bytes.chunks_mut(PIECE).for_each(|piece| self.rank(0).broadcast_into(piece));
        });
        bytes
    }

    fn expect_prompt_answers(&self, is_expected: bool) {
        self.watch.set(is_expected);
    }
}
