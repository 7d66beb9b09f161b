//! The draws of streams, a register at a time. They are the very numbers that a [`Stream`] gives.

use std::ops::Range;

use bytemuck::{cast_slice, cast_slice_mut};

use super::{AGENT_STEP, DRAW_STEP, Key, ROUNDS, Stream, first_draw, round};
use crate::kernel::LANES;
use crate::simd::{Simd, Wide};

/// A draw is a long chain, so this many go round by round, lest the processor's queues fill with steps that wait.
const CHAINS: usize = 4;

/// A stream in each lane of a register, and further such registers at an even distance.
#[derive(Clone, Copy)]
pub(crate) struct Streams {
    states: [u64; LANES],
    step: u64,
}

impl Streams {
    /// Those of consecutive agents from `first` on, along the lanes and then from register to register.
    #[inline(always)]
    pub fn of_agents<S: Simd>(key: Key, first: usize) -> Self {
        Self::along::<S>(&key.stream(first), AGENT_STEP)
    }

    /// One of the `keys` in each lane, and one agent in each register, from `first` on.
    #[inline(always)]
    pub fn of_keys<S: Simd>(keys: &[Key], first: usize) -> Self {
        let mut states = [0; LANES];
        for lane in 0..S::F64_LANES {
            states[lane] = keys[lane.min(keys.len() - 1)].stream(first).0;
        }
        Self { states, step: AGENT_STEP }
    }

    #[inline(always)]
    fn along<S: Simd>(first: &Stream, step: u64) -> Self {
        let mut states = [0; LANES];
        for (lane, state) in states.iter_mut().enumerate() {
            *state = first.0.wrapping_add(step.wrapping_mul(lane as u64));
        }
        Self { states, step: step.wrapping_mul(S::F64_LANES as u64) }
    }

    /// One lane of one register.
    pub fn stream(&self, register: usize, lane: usize) -> Stream {
        Stream(self.states[lane].wrapping_add(self.step.wrapping_mul(register as u64)))
    }

    /// Writes the first draws of `count` registers to `out`, `apart` from each other.
    #[inline(always)]
    pub fn write_draws<S: Simd>(
        mut self,
        simd: S,
        count: usize,
        apart: usize,
        out: &mut [S::f64s],
    ) {
        for group in 0..count / CHAINS {
            let mut chains = [Wide::splat(simd, 0.0); CHAINS];
            for chain in &mut chains {
                *chain = self.next_states(simd).map_bits(|state| state.wrapping_add(DRAW_STEP));
            }
            for number in 0..ROUNDS.len() {
                for chain in &mut chains {
                    *chain = chain.map_bits(|z| round(z, number));
                }
            }
            let out = &mut out[group * CHAINS * apart..][..=(CHAINS - 1) * apart];
            for (k, chain) in chains.iter().enumerate() {
                out[k * apart] = chain.1;
            }
        }
        for register in count / CHAINS * CHAINS..count {
            out[register * apart] = self.next_states(simd).map_bits(first_draw).1;
        }
    }

    /// The bits of the first register, which it then leaves behind.
    #[inline(always)]
    fn next_states<S: Simd>(&mut self, simd: S) -> Wide<S> {
        let (states, step) = (Wide::load(simd, cast_slice(&self.states)), self.step);
        states.map_bits(|state| state.wrapping_add(step)).store(cast_slice_mut(&mut self.states));
        states
    }
}

/// A number from `start` up to `end`, which is less than 2³² further: the high half of draw·count, from two
/// products of 32 bits.
#[inline(always)]
fn index(draw: u64, [start, end]: [u64; 2]) -> u64 {
    let count = end.wrapping_sub(start) & 0xffff_ffff;
    start.wrapping_add(((draw >> 32) * count + (((draw & 0xffff_ffff) * count) >> 32)) >> 32)
}

/// Writes a `batch` for each of the `agents`, who choose as [`super::index`] does from their one of `starts`
/// up to the next. `starts` and `out` must go on for a register past the last agent.
#[inline(always)]
pub fn indices<S: Simd>(
    simd: S,
    key: Key,
    agents: Range<usize>,
    starts: &[u64],
    batch: usize,
    out: &mut [u64],
) {
    let lanes = S::F64_LANES;
    if batch == 1 {
        let mut streams = Streams::of_agents::<S>(key, agents.start);
        for at in (0..agents.len().div_ceil(lanes)).map(|register| register * lanes) {
            let (starts, mut draws) = (&starts[agents.start + at..][..=lanes], [0; LANES]);
            streams.next_states(simd).map_bits(first_draw).store(cast_slice_mut(&mut draws));
            for lane in 0..lanes {
                draws[lane] = index(draws[lane], [starts[lane], starts[lane + 1]]);
            }
            out[at..at + lanes].copy_from_slice(&draws[..lanes]);
        }
        return;
    }
    for (k, agent) in agents.enumerate() {
        let mut streams = Streams::along::<S>(&key.stream(agent), DRAW_STEP);
        let shard = [starts[agent], starts[agent + 1]];
        // What goes past a batch is overwritten by the next.
        for out in out[k * batch..][..batch.next_multiple_of(lanes)].chunks_exact_mut(lanes) {
            let draws = streams.next_states(simd).map_bits(first_draw);
            draws.map_bits(|draw| index(draw, shard)).store(cast_slice_mut(out));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::on_every_simd_level;
    use crate::random::index;

    #[test]
    fn indices_are_those_of_one_draw_after_another() {
        let counts = [1, 2, 138, 1 << 31, u32::MAX.into()].into_iter().cycle().take(30);
        let starts = Vec::from_iter(
            counts.scan(7, |start, count: u64| Some(std::mem::replace(start, *start + count))),
        );
        for (batch, key) in [1, 2, 3, 8, 13, 4096].map(|batch| (batch, Key::new(3, batch as u64))) {
            let expected = Vec::from_iter((3..14).flat_map(|agent| {
                let (mut stream, [start, end]) =
                    (key.stream(agent), [starts[agent], starts[agent + 1]]);
                (0..batch).map(move |_| start + index(&mut stream, (end - start) as usize) as u64)
            }));
            on_every_simd_level!(|simd| {
                let mut found = vec![0; expected.len() + LANES];
                indices(simd, key, 3..14, &starts, batch, &mut found);
                assert_eq!(found[..expected.len()], expected);
            });
        }
    }
}
