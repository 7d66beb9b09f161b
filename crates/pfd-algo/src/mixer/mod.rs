//! How agents average with their neighbours.

mod bisection;
mod changing;
mod directed;
mod fixed;
mod incidence;
mod owners;
mod remote;
mod server;

use std::ops::Range;

pub use changing::{Changing, Faults, Outage};
pub use directed::Directed;
pub use fixed::Fixed;
pub use owners::{Owners, Share, share};
use pfd_core::Rows;
use pfd_core::kernel::Ring;
pub use remote::{Communicator, Halo, Remote};
pub use server::Server;

use crate::Round;
use crate::blocks::combine;

/// An averaging matrix W, which may be sparse, changing or remote.
pub trait Mixer {
    /// The number of agents.
    fn agents(&self) -> usize;

    /// The agents whose rows this process holds. If they are [scattered](Share::Scattered), it counts
    /// from 0, and only [`crate::gradient::Scattered`] gives them their own draws.
    fn own(&self) -> Range<usize> {
        0..self.agents()
    }

    /// Whether `here` is true in any process that holds some of the agents.
    fn anywhere(&self, here: bool) -> bool {
        here
    }

    /// Chooses this round's W and who is awake, from `round` alone, so that checkpoints need neither.
    fn begin(&mut self, _round: &Round) {}

    /// The factor on each agent's gradient in this round, 0 for one who sleeps; `None` if all are 1.
    fn activity(&self) -> Option<&[f64]> {
        None
    }

    /// The vectors that one [`Self::mix`] sends in this round.
    fn messages(&self) -> u64;

    /// Every agent's row of W, if that is a ring in the order of the agents and never changes.
    #[doc(hidden)]
    fn ring(&self) -> Option<Ring> {
        None
    }

    /// out ← W·values − step·out, in one pass. Working in place keeps a third matrix out of the cache.
    fn mix(&mut self, values: &Rows, step: f64, out: &mut Rows);
}

impl<'a, M: Mixer + 'a> From<M> for Box<dyn Mixer + 'a> {
    fn from(mixer: M) -> Self {
        Box::new(mixer)
    }
}

impl<M: Mixer + Send + 'static> From<M> for Box<dyn Mixer + Send> {
    fn from(mixer: M) -> Self {
        Box::new(mixer)
    }
}

/// W = I for this many independent agents.
#[derive(Clone, Copy, Debug)]
pub struct Alone(pub usize);

impl Mixer for Alone {
    fn agents(&self) -> usize {
        self.0
    }

    fn messages(&self) -> u64 {
        0
    }

    fn mix(&mut self, values: &Rows, step: f64, out: &mut Rows) {
        combine(out, values, 1, |direction, value| value - step * direction);
    }
}
