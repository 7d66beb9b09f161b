//! The fused batch gradient of a linear model on strategic rows.
//!
//! The moved row x + εφ is never built. Its score is ⟨x, θ⟩ + ε⟨φ, θ⟩, and with ℓ′ the slope of the
//! link there, the gradient is Σℓ′x + ε(Σℓ′)φ + βθ. Agents go through in tiles: all of a tile's rows
//! are drawn, then scored, then sent through the link a register at a time, then summed while they
//! are still in the nearest cache and the next tile's rows are on their way there.

use std::array;
use std::mem::swap;
use std::ops::Range;

use pfd_core::simd::{Simd, Wide, WithSimd};
use pfd_core::vector::sum_of;
use pfd_core::{LANES, Query, random};

use super::Strategic;
use super::shape::Shape;

/// The samples in a tile, unless one batch is larger.
const TILE: usize = 32;

pub(super) struct Gradients<'a> {
    pub problem: &'a Strategic,
    pub query: &'a Query<'a>,
    /// Whether to add Aᵀ∇_zℓ = ε(Σℓ′)θ over the movable coordinates, for the performative risk.
    pub of_risk: bool,
    pub scratch: &'a mut Vec<f64>,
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

#[inline(always)]
fn blocks<S: Simd, const N: usize>(values: &[f64]) -> &[[S::f64s; N]] {
    S::as_simd_f64s(values).0.as_chunks().0
}

impl Gradients<'_> {
    #[inline(always)]
    fn in_blocks<S: Simd, const N: usize>(self, simd: S) {
        // Spelling out the common cases lets the compiler drop their loops, and their second loads of θ.
        let greedy = std::ptr::eq(self.query.theta, self.query.deployed);
        match (self.problem.movable.stride() / S::F64_LANES / N, self.query.batch) {
            (1, 1) if greedy => self.run::<S, N>(simd, 1, 1, true),
            (1, batch) => self.run::<S, N>(simd, 1, batch, false),
            (width, batch) => self.run::<S, N>(simd, width, batch, false),
        }
    }

    /// Rows are `width` blocks of `N` registers.
    #[inline(always)]
    fn run<S: Simd, const N: usize>(self, simd: S, width: usize, batch: usize, greedy: bool) {
        let Self { problem, query, of_risk, scratch, out } = self;
        let shape = Shape::<S, N> {
            simd,
            width,
            features: blocks::<S, N>(problem.data.train.examples().features().padded()),
            movable: &blocks::<S, N>(problem.movable.padded())[..width],
            penalty: &blocks::<S, N>(problem.penalty.padded())[..width],
            share: [
                problem.reacting.share(0.0),
                problem.reacting.share(1.0) - problem.reacting.share(0.0),
            ],
        };
        let (everyone, foresight) = (problem.is_shift(), Wide::splat(simd, f64::from(of_risk)));
        let room = batch.max(TILE).next_multiple_of(LANES);
        scratch.resize(6 * room, 0.0);
        let mut buffers = scratch.chunks_exact_mut(room);
        let [picks, next_picks, mut labels, mut next_labels, values, pulls] =
            array::from_fn(|_| buffers.next().unwrap_or_default());
        let [mut picks, mut next_picks]: [&mut [u64]; 2] =
            [picks, next_picks].map(bytemuck::cast_slice_mut);

        let agents_per_tile = (TILE / batch).max(1);
        let tile_from = |first: usize| first..query.agents.end.min(first + agents_per_tile);
        let mut tile = tile_from(query.agents.start);
        draw(problem, query, tile.clone(), batch, picks, labels);

        while !tile.is_empty() {
            let (next, samples) = (tile_from(tile.end), tile.len() * batch);
            draw(problem, query, next.clone(), batch, next_picks, next_labels);
            let rows =
                (tile.start - query.agents.start) * width..(tile.end - query.agents.start) * width;
            let thetas = blocks::<S, N>(query.theta)[rows.clone()].chunks_exact(width);
            let decisions = thetas
                .zip(blocks::<S, N>(query.deployed)[rows.clone()].chunks_exact(width))
                .zip(&problem.reach[tile.clone()]);
            let drawn = picks[..samples].chunks_exact(batch);

            let outputs = values[..samples]
                .chunks_exact_mut(batch)
                .zip(pulls[..samples].chunks_exact_mut(batch));
            for ((((theta, deployed), &reach), picks), (scores, gains)) in
                decisions.clone().zip(drawn.clone()).zip(outputs)
            {
                let gain = shape.gain(theta, if greedy { theta } else { deployed }) * reach;
                if batch == 1 && everyone {
                    // One sum across lanes then serves both parts of the score.
                    (scores[0], gains[0]) = (shape.score(picks[0], theta, gain), 0.0);
                    continue;
                }
                gains.fill(gain.sum());
                for (&pick, score) in picks.iter().zip(scores) {
                    *score = shape.score(pick, theta, Wide::splat(simd, -0.0));
                }
            }

            for at in (0..samples).step_by(S::F64_LANES) {
                let y = Wide::load(simd, &labels[at..]);
                let share = y * shape.share[1] + shape.share[0];
                let score =
                    Wide::load(simd, &pulls[at..]).mul_add(share, Wide::load(simd, &values[at..]));
                let slopes = problem.loss.link().slopes(score, y) * (1.0 / batch as f64);
                slopes.store(&mut values[at..]);
                (slopes * share).store(&mut pulls[at..]);
            }

            let outs =
                S::as_mut_simd_f64s(out).0.as_chunks_mut::<N>().0[rows].chunks_exact_mut(width);
            let inputs =
                values[..samples].chunks_exact(batch).zip(pulls[..samples].chunks_exact(batch));
            let samples_of_agents =
                drawn.zip(next_picks[..samples].chunks_exact(batch)).zip(inputs);
            for ((((theta, deployed), &reach), ((picks, ahead), (slopes, pulls))), out) in
                decisions.zip(samples_of_agents).zip(outs)
            {
                let pull = Wide::splat(
                    simd,
                    reach * if batch == 1 { pulls[0] } else { sum_of(pulls, |pull| pull) },
                );
                for b in 0..width {
                    let sums = shape.weighted_rows(
                        b,
                        &picks[..batch],
                        &slopes[..batch],
                        (!next.is_empty()).then_some(&ahead[..batch]),
                    );
                    for k in 0..N {
                        let (theta, deployed) =
                            (Wide(simd, theta[b][k]), Wide(simd, deployed[b][k]));
                        let (movable, penalty) =
                            (Wide(simd, shape.movable[b][k]), Wide(simd, shape.penalty[b][k]));
                        out[b][k] = if greedy {
                            movable
                                .mul_add(pull * (foresight + 1.0), penalty)
                                .mul_add(theta, sums[k])
                                .1
                        } else {
                            let along = movable * theta.mul_add(foresight, deployed);
                            penalty.mul_add(theta, along.mul_add(pull, sums[k])).1
                        };
                    }
                }
            }
            tile = next;
            swap(&mut picks, &mut next_picks);
            swap(&mut labels, &mut next_labels);
        }
    }
}

/// Draws the rows of some agents' batches, and looks up their labels.
#[inline(always)]
fn draw(
    problem: &Strategic,
    query: &Query,
    agents: Range<usize>,
    batch: usize,
    picks: &mut [u64],
    labels: &mut [f64],
) {
    let (shards, key) = (&problem.data.train, query.key);
    let all_labels = shards.examples().labels();
    for ((agent, picks), labels) in
        agents.zip(picks.chunks_exact_mut(batch)).zip(labels.chunks_exact_mut(batch))
    {
        let (shard, mut stream) = (shards.of(agent), key.stream(agent));
        for (pick, label) in picks.iter_mut().zip(labels) {
            let drawn = shard.start + random::index(&mut stream, shard.end - shard.start);
            (*pick, *label) = (drawn as u64, all_labels[drawn]);
        }
    }
}

#[cfg(test)]
mod tests {
    use pfd_core::random::{Key, normal};
    use pfd_core::vector::squared_distance;
    use pfd_core::{
        Composed, KnownResponse, Link, Problem, Rows, Sensitivities, on_every_simd_level,
    };
    use proptest::prelude::*;
    use proptest::sample::select;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::{Dataset, Direction, Examples, Reacting, Response, Shards};

    proptest! {
        #![proptest_config(ProptestConfig { cases: 24, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn equals_the_plain_composition_at_every_dimension(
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
                Composed::new(problem.sample_loss(), problem, d).sample_gradients(query, &mut vec![], plain.padded_mut());
                problem.sample_gradients(query, &mut vec![], fused.padded_mut());
                prop_assert!(squared_distance(fused.padded(), plain.padded()) < 1e-23);
                let (mut plain_risk, mut fused_risk) = (theta.zeros_like(), theta.zeros_like());
                problem.plain_risk_gradients(query, &mut vec![], plain_risk.padded_mut());
                problem.sample_risk_gradients(query, &mut vec![], fused_risk.padded_mut());
                prop_assert!(squared_distance(fused_risk.padded(), plain_risk.padded()) < 1e-23);
                if d > 1 {
                    on_every_simd_level!(|simd| {
                        let mut fused = theta.zeros_like();
                        Simd::vectorize(simd, Gradients { problem, query, of_risk: false, scratch: &mut vec![], out: fused.padded_mut() });
                        prop_assert!(squared_distance(fused.padded(), plain.padded()) < 1e-23);
                    });
                }
            }
        }
    }
}
