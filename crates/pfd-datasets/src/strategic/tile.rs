//! The samples that the kernel is working on, which are few enough for the nearest cache.

use std::mem::{replace, swap};
use std::ops::Range;

use pfd_core::kernel::{LANES, Query, Scratch};
use pfd_core::random;
use pfd_core::simd::Simd;

use super::Strategic;

/// The most samples that are scored before any is summed, and the fewest that are worth a pass.
pub(super) const MOST_SAMPLES: usize = 32;
const FEWEST_SAMPLES: usize = 4;
/// The most lines that their rows and their agents' θ should take. As many again are on their way,
/// and the nearest cache may hold no more than 512.
const MOST_LINES: usize = 256;

/// The batches of a few consecutive agents, or that of one agent in several parts.
pub(super) struct Tile<'a, S: Simd> {
    pub agents: Range<usize>,
    /// Tiles have this many agents, and those that begin before `larger_end` one more.
    fewest_agents: usize,
    larger_end: usize,
    /// The samples of a batch that are worked on at once.
    pub part: usize,
    /// The rows drawn, agent after agent.
    pub picks: &'a mut [u64],
    /// Those of the next tile, which are fetched meanwhile. After a query's last tile comes the
    /// first of the next iteration.
    pub next_picks: &'a mut [u64],
    /// For each sample that is worked on: a register that adds up to its score, its label, its slope
    /// ℓ′/batch, and its pull, which is the slope if the user reacts and otherwise 0.
    pub scores: &'a mut [S::f64s],
    pub labels: &'a mut [f64],
    pub slopes: &'a mut [f64],
    pub pulls: &'a mut [f64],
}

impl<'a, S: Simd> Tile<'a, S> {
    /// The empty tile before a query's first.
    #[inline(always)]
    pub fn new(simd: S, problem: &Strategic, query: &Query, scratch: &'a mut Scratch) -> Self {
        let (stride, batch, agents) = (problem.movable.stride(), query.batch, query.agents.clone());
        // Wider registers take the link of more samples at once, and mostly come with a larger cache.
        let lines = if S::F64_LANES == LANES { MOST_LINES * 3 / 2 } else { MOST_LINES };
        let rows = lines * LANES / stride;
        // Cutting a batch into parts costs more than overfilling that cache a little.
        let part = batch
            .min((2 * rows).clamp(FEWEST_SAMPLES, MOST_SAMPLES).next_multiple_of(FEWEST_SAMPLES));
        let most_agents = match batch {
            1 => (rows / 2).clamp(FEWEST_SAMPLES, MOST_SAMPLES),
            _ if part < batch => 1,
            _ => (rows / (batch + 1)).min(MOST_SAMPLES / batch).max(1),
        };
        // Tiles of equal size leave none too short to fetch the next.
        let tiles = agents.len().div_ceil(most_agents).max(1);
        let (fewest_agents, larger) = (agents.len() / tiles, agents.len() % tiles);
        let larger_end = agents.start + larger * (fewest_agents + 1);
        let first = agents.start..agents.start + fewest_agents + usize::from(larger > 0);

        // Fetching ahead and drawing whole registers go past the last sample.
        let room = batch.max(MOST_SAMPLES).next_multiple_of(LANES) + MOST_SAMPLES;
        let len = 2 * room + MOST_SAMPLES * (LANES + 3);
        scratch.numbers(len);
        let ahead = query.next_key.map(|key| (key, first.clone()));
        let is_drawn = replace(&mut scratch.drawn_ahead, ahead) == Some((query.key, first.clone()));
        // The two sets of draws swap places with each tile.
        let is_swapped = scratch.is_swapped;
        scratch.is_swapped ^= tiles % 2 == 1;

        let (draws, rest) = scratch.numbers(len).split_at_mut(2 * room);
        let (mut picks, mut next_picks) = bytemuck::cast_slice_mut(draws).split_at_mut(room);
        if is_swapped {
            swap(&mut picks, &mut next_picks);
        }
        if !is_drawn {
            random::indices(simd, query.key, first, &problem.shard_starts, batch, next_picks);
        }
        let (scores, rest) = rest.split_at_mut(MOST_SAMPLES * LANES);
        let (labels, rest) = rest.split_at_mut(MOST_SAMPLES);
        let (slopes, pulls) = rest.split_at_mut(MOST_SAMPLES);
        let scores = S::as_mut_simd_f64s(scores).0;
        let agents = agents.start..agents.start;
        Self {
            agents,
            fewest_agents,
            larger_end,
            part,
            picks,
            next_picks,
            scores,
            labels,
            slopes,
            pulls,
        }
    }

    #[inline(always)]
    fn agents_from(&self, first: usize, query: &Query) -> Range<usize> {
        first
            ..query
                .agents
                .end
                .min(first + self.fewest_agents + usize::from(first < self.larger_end))
    }

    /// Moves on to the next tile, if there is one.
    #[inline(always)]
    pub fn advance(&mut self, query: &Query) -> bool {
        self.agents = self.agents_from(self.agents.end, query);
        swap(&mut self.picks, &mut self.next_picks);
        !self.agents.is_empty()
    }

    /// Must be called once for each tile.
    #[inline(always)]
    pub fn draw_next(&mut self, simd: S, problem: &Strategic, query: &Query) {
        let (key, first) = match self.agents.end < query.agents.end {
            true => (Some(query.key), self.agents.end),
            false => (query.next_key, query.agents.start),
        };
        if let Some(key) = key {
            let agents = self.agents_from(first, query);
            random::indices(simd, key, agents, &problem.shard_starts, query.batch, self.next_picks);
        }
    }
}
