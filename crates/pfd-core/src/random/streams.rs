//! The draws of streams, a register at a time. They are the very numbers that a [`Stream`] gives.

use bytemuck::{cast_slice, cast_slice_mut};

use super::{AGENT_STEP, DRAW_STEP, Key, ROUNDS, Stream, first_draw, round};
use crate::kernel::LANES;
use crate::simd::{Simd, Wide};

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

    /// Writes the first draws of `count` registers to `out`, `apart` from each other. A draw is a long
    /// chain, so several go round by round, lest the processor's queues fill with steps that wait.
    #[inline(always)]
    pub fn write_draws<S: Simd>(
        mut self,
        simd: S,
        count: usize,
        apart: usize,
        out: &mut [S::f64s],
    ) {
        const CHAINS: usize = 4;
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

/// Fills `out`, which must be whole registers, with `first` plus what [`super::index`] would draw.
#[inline(always)]
pub fn indices<S: Simd>(simd: S, stream: &Stream, first: u64, count: u32, out: &mut [u64]) {
    let (mut streams, count) = (Streams::along::<S>(stream, DRAW_STEP), u64::from(count));
    // The high half of draw·count, from two products of 32 bits.
    let index = |draw: u64| ((draw >> 32) * count + (((draw & 0xffff_ffff) * count) >> 32)) >> 32;
    for out in out.chunks_exact_mut(S::F64_LANES) {
        streams
            .next_states(simd)
            .map_bits(first_draw)
            .map_bits(|draw| first.wrapping_add(index(draw)))
            .store(cast_slice_mut(out));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::on_every_simd_level;
    use crate::random::index;

    #[test]
    fn indices_are_those_of_one_draw_after_another() {
        for count in [1, 2, 138, 1 << 31, u32::MAX] {
            let stream = Key::new(3, count.into()).stream(5);
            let mut alone = stream.clone();
            let expected = [(); 4096].map(|()| 7 + index(&mut alone, count as usize) as u64);
            on_every_simd_level!(|simd| {
                let mut found = [0; 4096];
                indices(simd, &stream, 7, count, &mut found);
                assert_eq!(found, expected);
            });
        }
    }
}
