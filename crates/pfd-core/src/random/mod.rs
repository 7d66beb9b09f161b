//! Random streams that are addressed by where they are used.
//!
//! A draw depends on the seed, the repeat, the iteration and the agent, and on nothing else. So no
//! generator is stored, shared between threads or saved in a checkpoint.

mod normal;
mod streams;

use std::convert::Infallible;

pub(crate) use normal::Ziggurat;
pub use normal::normal;
use rand::{Rng, TryRng, rand_core};
pub(crate) use streams::Streams;
#[doc(hidden)]
pub use streams::indices;

/// A generator that works with every distribution of `rand` and `rand_distr`.
///
/// It is SplitMix64, spelled out because kernels seed one for each agent and iteration, and the
/// seeding in `rand_xoshiro` is a call that cannot be inlined.
#[derive(Clone, Debug)]
pub struct Stream(u64);

impl TryRng for Stream {
    type Error = Infallible;

    #[inline(always)]
    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        let draw = first_draw(self.0);
        self.0 = self.0.wrapping_add(DRAW_STEP);
        Ok(draw)
    }

    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        Ok((self.next_u64() >> 32) as u32)
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Infallible> {
        rand_core::utils::fill_bytes_via_next_word(bytes, || self.try_next_u64())
    }
}

/// What a [`Stream`] adds to its state at each draw.
const DRAW_STEP: u64 = 0x9e37_79b9_7f4a_7c15;
/// Separates the agents' streams: the fraction of √2, made odd.
const AGENT_STEP: u64 = 0x6a09_e667_f3bc_c909;

/// A node in the tree of random streams that grows from one seed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Key(u64);

impl Key {
    /// The key of one repeat of an experiment.
    pub fn new(seed: u64, repeat: u64) -> Self {
        Self(0).child(seed).child(repeat)
    }

    /// Its state, to send to another process.
    pub fn to_bits(self) -> u64 {
        self.0
    }

    /// The key that has this [state](Self::to_bits).
    pub fn from_bits(bits: u64) -> Self {
        Self(bits)
    }

    /// An independent key for each `index`, such as an iteration.
    #[inline]
    pub fn child(self, index: u64) -> Self {
        Self(first_draw(self.0.wrapping_add(index.wrapping_mul(DRAW_STEP))))
    }

    /// One agent's stream under this key.
    #[inline]
    pub fn stream(self, agent: usize) -> Stream {
        Stream(self.0.wrapping_add((agent as u64).wrapping_mul(AGENT_STEP)))
    }
}

/// The shift and the factor of each round of SplitMix64.
const ROUNDS: [(u32, u64); 3] = [(30, 0xbf58_476d_1ce4_e5b9), (27, 0x94d0_49bb_1331_11eb), (31, 1)];

#[inline(always)]
fn round(z: u64, number: usize) -> u64 {
    (z ^ (z >> ROUNDS[number].0)).wrapping_mul(ROUNDS[number].1)
}

#[inline(always)]
fn first_draw(state: u64) -> u64 {
    round(round(round(state.wrapping_add(DRAW_STEP), 0), 1), 2)
}

/// A uniform index below `count`.
#[inline(always)]
pub fn index(stream: &mut Stream, count: usize) -> usize {
    ((u128::from(stream.next_u64()) * count as u128) >> 64) as usize
}

/// A uniform number in [0, 1).
#[inline]
pub fn uniform(stream: &mut Stream) -> f64 {
    (stream.next_u64() >> 12) as f64 * f64::EPSILON
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::*;

    #[test]
    fn a_stream_is_splitmix64() {
        let (mut ours, mut reference) = (Stream(7), rand_xoshiro::SplitMix64::seed_from_u64(7));
        assert!((0..100).all(|_| ours.next_u64() == reference.next_u64()));
    }
}
