//! The fused batch gradient of a linear model on strategic rows.
//!
//! With φ the deployed θ over the movable coordinates, the moved row x + εφ is never built.
//! Its score is ⟨x, θ⟩ + ε⟨φ, θ⟩, and with ℓ′ the slope of the
//! link there, the gradient is Σℓ′x + ε(Σℓ′)φ + βθ. Agents go through in tiles: all of a tile's rows
//! are drawn, then scored, then sent through the link a register at a time, then summed while they
//! are still in the nearest cache and the next tile's rows are on their way there. After the last
//! tile comes the first of the next iteration.

use std::ops::Range;

use pfd_core::kernel::{LANES, Query, Scratch};
use pfd_core::random::{self, Key, Stream};
use pfd_core::simd::{self, Simd, WithSimd};
use pfd_core::{Composed, Error, Problem};

use super::Strategic;
use super::shape::{Decisions, Shape, blocks};
use super::tile::Tile;

/// The samples in a tile, unless one batch is larger.
const TILE: usize = 32;

impl Problem for Strategic {
    fn agents(&self) -> usize {
        self.signed_epsilon.len()
    }

    fn dimension(&self) -> usize {
        self.movable.width()
    }

    fn sample_gradient(
        &self,
        agent: usize,
        theta: &[f64],
        deployed: &[f64],
        batch: usize,
        stream: &mut Stream,
        out: &mut [f64],
    ) -> Result<(), Error> {
        self.general.sample_gradient(agent, theta, deployed, batch, stream, out)
    }

    fn fused_gradients(
        &self,
        query: &Query,
        scratch: &mut Scratch,
        out: &mut [f64],
    ) -> Result<(), Error> {
        if self.is_sparse() {
            self.sparse_gradients(query, false, out);
            return Ok(());
        }
        match self.suits_kernel() {
            false => Composed::new(&self.loss, self, self.dimension())
                .fused_gradients(query, scratch, out)?,
            true => {
                simd::dispatch(Gradients { problem: self, query, of_risk: false, scratch, out })
            }
        }
        self.weigh(query, out);
        Ok(())
    }
}

impl Strategic {
    /// The kernel draws all rows alike, and works across a row, so it gains nothing on rows of one number.
    pub(super) fn suits_kernel(&self) -> bool {
        self.dimension() > 1 && self.data.train.examples().weights().is_none()
    }

    /// Multiplies each agent's sampled gradient by its factor.
    pub(super) fn weigh(&self, query: &Query, out: &mut [f64]) {
        let Some(weights) = self.agent_weights() else { return };
        let rows = out.chunks_mut(self.movable.stride());
        for (row, weight) in rows.zip(&weights[query.agents.clone()]) {
            row.iter_mut().for_each(|value| *value *= weight);
        }
    }
}

pub(super) struct Gradients<'a> {
    pub problem: &'a Strategic,
    pub query: &'a Query<'a>,
    /// Whether to add Aᵀ∇_zℓ = ε(Σℓ′)θ over the movable coordinates, for the performative risk.
    pub of_risk: bool,
    pub scratch: &'a mut Scratch,
    pub out: &'a mut [f64],
}

impl WithSimd for Gradients<'_> {
    type Output = ();

    /// Cuts a row into equal blocks of as many registers as can be held at once.
    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        match self.problem.movable.stride() / S::F64_LANES {
            _ if S::IS_SCALAR => self.in_blocks::<S, LANES>(simd),
            registers if registers % 8 == 0 => self.in_blocks::<S, 8>(simd),
            registers if registers % 7 == 0 => self.in_blocks::<S, 7>(simd),
            registers if registers % 6 == 0 => self.in_blocks::<S, 6>(simd),
            registers if registers % 5 == 0 => self.in_blocks::<S, 5>(simd),
            registers if registers % 4 == 0 => self.in_blocks::<S, 4>(simd),
            registers if registers % 3 == 0 => self.in_blocks::<S, 3>(simd),
            registers if registers % 2 == 0 => self.in_blocks::<S, 2>(simd),
            _ => self.in_blocks::<S, 1>(simd),
        }
    }
}

impl Gradients<'_> {
    #[inline(always)]
    fn in_blocks<S: Simd, const N: usize>(self, simd: S) {
        // Spelling out the common cases lets the compiler drop their loops, and their second loads of θ.
        let plain = std::ptr::eq(self.query.theta, self.query.deployed) && self.problem.is_shift();
        match (self.problem.movable.stride() / S::F64_LANES / N, self.query.batch) {
            (1, 1) if plain => self.run::<S, N>(simd, 1, 1, true),
            (1, batch) => self.run::<S, N>(simd, 1, batch, false),
            (width, batch) => self.run::<S, N>(simd, width, batch, false),
        }
    }

    /// Rows are `width` blocks of `N` registers. It is `plain` if all users react to θ itself.
    #[inline(always)]
    fn run<S: Simd, const N: usize>(self, simd: S, width: usize, batch: usize, plain: bool) {
        let Self { problem, query, of_risk, scratch, out } = self;
        let shape = Shape::<S, N> { simd, width, batch, plain, of_risk, problem };
        let out = S::as_mut_simd_f64s(out).0.as_chunks_mut::<N>().0;
        let agents_per_tile = (TILE / batch).max(1);
        let tile_from = |first: usize| first..query.agents.end.min(first + agents_per_tile);
        let first = tile_from(query.agents.start);

        let ahead = query.next_key.map(|key| (key, first.clone()));
        let room = batch.max(TILE).next_multiple_of(LANES);
        scratch.numbers(Tile::numbers(room));
        let is_drawn = scratch.drawn_ahead == Some((query.key, first.clone()));
        scratch.drawn_ahead = ahead.clone();
        let mut tile = Tile::new(scratch.numbers(Tile::numbers(room)), room);
        if !is_drawn {
            draw(problem, query.key, first.clone(), batch, tile.next_picks);
        }

        let mut agents = first;
        while !agents.is_empty() {
            tile.advance(agents.len() * batch);
            let next = tile_from(agents.end);
            let upcoming =
                if next.is_empty() { ahead.clone() } else { Some((query.key, next.clone())) };
            if let Some((key, agents)) = upcoming {
                draw(problem, key, agents, batch, tile.next_picks);
            }
            let skipped = agents.start - query.agents.start;
            let rows = skipped * width..(skipped + agents.len()) * width;
            let decisions = Decisions {
                theta: &blocks::<S, N>(query.theta)[rows.clone()],
                deployed: &blocks::<S, N>(query.deployed)[rows.clone()],
                epsilon: &problem.signed_epsilon[agents],
            };
            shape.score(&decisions, &mut tile);
            shape.differentiate(&mut tile);
            shape.sum(&decisions, &tile, &mut out[rows]);
            agents = next;
        }
    }
}

/// Draws the rows of some agents' batches.
#[inline(always)]
fn draw(problem: &Strategic, key: Key, agents: Range<usize>, batch: usize, picks: &mut [u64]) {
    let shards = problem.data.train.each(agents.clone());
    for ((agent, shard), picks) in agents.zip(shards).zip(picks.chunks_exact_mut(batch)) {
        let mut stream = key.stream(agent);
        for pick in picks {
            *pick = (shard.start + random::index(&mut stream, shard.end - shard.start)) as u64;
        }
    }
}

#[cfg(test)]
mod tests {
    use pfd_core::kernel::PaddedMut;
    use pfd_core::random::{Key, normal};
    use pfd_core::vector::squared_distance;
    use pfd_core::{
        KnownResponse, Link, Population, Problem, Rows, Sensitivities, on_every_simd_level,
    };
    use proptest::prelude::*;
    use proptest::sample::select;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::{Dataset, Direction, Examples, Reacting, Response, Shards};

    proptest! {
        #![proptest_config(ProptestConfig { cases: 24, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn equals_the_general_composition_at_every_dimension(
            seed: u64,
            sizes in prop::collection::vec(1..5usize, 1..40),
            batch in select(&[1, 1, 3, 8, 37]),
            link in select(&[Link::Logistic, Link::SmoothHinge, Link::Squared]),
            reacting in select(&[Reacting::Everyone, Reacting::Positives, Reacting::Negatives]),
            direction in select(&[Direction::RaiseScore, Direction::LowerScore]),
            intercept: bool,
        ) {
            let (key, agents, rows) = (Key::new(seed, 0), sizes.len(), sizes.iter().sum());
            let mut stream = key.child(1).stream(0);
            for d in (1..=70).chain([100, 128, 200]) {
                let [x, theta, deployed] = [rows, agents, agents].map(|len| Rows::from_fn(len, d, |_, _| normal(&mut stream) / 2.0));
                let examples = Examples::new(x, (0..rows).map(|row| (row % 2) as f64).collect()).unwrap();
                let data = Dataset { train: Shards::new(examples.clone(), &sizes).unwrap(), test: examples, intercept };
                let movable = Some((usize::from(intercept)..d).map(|k| k % 3 != 1).collect());
                let sensitivities = Sensitivities::spread(0.3, 0.6, agents).unwrap();
                let problem = &Strategic::new(data, link, 0.1, &Response { sensitivities, direction, reacting, movable }).unwrap();
                let query = &Query::all(&theta, &deployed, batch, key);
                let (mut plain, mut fused) = (theta.zeros_like(), theta.zeros_like());
                query.try_for_each(d, plain.padded_mut(), |i, theta, deployed, stream, out| problem.sample_risk_gradient(i, theta, deployed, batch, stream, out))?;
                problem.fused_risk_gradients(query, &mut Scratch::default(), fused.padded_mut())?;
                prop_assert!(squared_distance(fused.padded(), plain.padded()) < 1e-23);
                for query in [&Query::all(&theta, &theta, batch, key), query] {
                    query.try_for_each(d, plain.padded_mut(), |i, theta, deployed, stream, out| problem.sample_gradient(i, theta, deployed, batch, stream, out))?;
                    problem.fused_gradients(query, &mut Scratch::default(), fused.padded_mut())?;
                    prop_assert!(squared_distance(fused.padded(), plain.padded()) < 1e-23);
                }
                let (mut z, mut general_z) = (vec![0.0; d + 1], vec![0.0; d + 1]);
                problem.sample(agents - 1, &deployed[0], &mut key.stream(0), &mut z);
                problem.general().sample(agents - 1, &deployed[0], &mut key.stream(0), &mut general_z);
                prop_assert_eq!(z, general_z);
                // Rows that were drawn ahead are those that would be drawn now, and serve no other key.
                let scratch = &mut Scratch::default();
                for next_key in [key, key.child(2)] {
                    let mut again = theta.zeros_like();
                    let before = Query { key: key.child(3), next_key: Some(next_key), ..query.clone() };
                    problem.fused_gradients(&before, scratch, again.padded_mut())?;
                    problem.fused_gradients(query, scratch, again.padded_mut())?;
                    prop_assert_eq!(&again, &fused);
                }
                if d > 1 {
                    on_every_simd_level!(|simd| {
                        let mut fused = theta.zeros_like();
                        Simd::vectorize(simd, Gradients { problem, query, of_risk: false, scratch: &mut Default::default(), out: fused.padded_mut() });
                        prop_assert!(squared_distance(fused.padded(), plain.padded()) < 1e-23);
                    });
                }
            }
        }
    }
}
