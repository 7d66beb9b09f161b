//! The batch gradient of a linear model on sparse strategic rows.
//!
//! The background, the shift and the penalty take two passes over θ for the whole batch, and
//! each sample only as long as its entries.

use std::ops::Range;

use pfd_core::kernel::{Descent, LANES, Query, Ring};
use pfd_core::simd::{self, Simd, Wide, WithSimd};
use prefetch_index::prefetch_index;

use super::Strategic;
use crate::sparse_rows::Row;

type Line = [f64; LANES];

/// The samples whose slopes are worked out together.
const TILE: usize = 32;
/// The most numbers of θ in a group of agents, so that the second pass finds them in the nearest cache.
const GROUP_NUMBERS: usize = 2048;
/// The cache lines of a drawn row's values that are fetched at once.
const PREFETCHED_LINES: usize = 4;

/// What the passes over θ need not read.
#[derive(Clone, Copy, Debug)]
pub(super) struct Shortcuts {
    /// The first lines of a row, whose coordinates all move alike and have the same penalty.
    alike: usize,
    has_background: bool,
}

impl Shortcuts {
    pub fn of(movable: &[f64], penalty: &[f64], background: &[f64]) -> Self {
        let is_alike = |&k: &usize| movable[k] == movable[0] && penalty[k] == penalty[0];
        let alike = (0..movable.len()).take_while(is_alike).count() / LANES;
        Self { alike, has_background: background.iter().take(alike * LANES).any(|&x| x != 0.0) }
    }
}

impl Strategic {
    pub(super) fn is_sparse(&self) -> bool {
        self.data.train.examples().is_sparse()
    }

    /// The gradient of the loss for each agent of a `query`, or that of the performative risk. With a
    /// `descent`, `out` gets the next θ instead, and the sum of its squares is returned.
    pub(super) fn sparse_gradients(
        &self,
        query: &Query,
        of_risk: bool,
        descent: Option<Descent>,
        out: &mut [f64],
    ) -> f64 {
        simd::dispatch(Gradients { problem: self, query, of_risk, descent, out })
    }
}

struct Gradients<'a> {
    problem: &'a Strategic,
    query: &'a Query<'a>,
    of_risk: bool,
    descent: Option<Descent>,
    out: &'a mut [f64],
}

/// One agent's sums.
#[derive(Clone, Copy, Default)]
struct Sums {
    /// ⟨background, θ⟩, and what a unit of ε adds to a score.
    base: f64,
    gain: f64,
    /// The factor on its fᵢ.
    weight: f64,
    /// The weighted means of ℓ′ and of εℓ′.
    slopes: f64,
    pull: f64,
}

/// A drawn row.
#[derive(Clone, Copy, Default)]
struct Sample<'a> {
    /// Its agent's place in the group.
    member: usize,
    epsilon: f64,
    columns: &'a [u32],
    offsets: &'a [f64],
}

/// Samples that wait for their slopes.
#[derive(Default)]
struct Tile<'a> {
    len: usize,
    samples: [Sample<'a>; TILE],
    scores: [f64; TILE],
    labels: [f64; TILE],
}

impl WithSimd for Gradients<'_> {
    type Output = f64;

    #[inline(always)]
    fn with_simd<S: Simd>(mut self, simd: S) -> f64 {
        let (agents, stride) = (self.query.agents.len(), self.problem.movable.stride());
        let group = (GROUP_NUMBERS / stride).clamp(1, LANES);
        let (mut tile, mut squares) = (Tile::default(), 0.0);
        for first in (0..agents).step_by(group) {
            let (group, mut sums) = (first..agents.min(first + group), [Sums::default(); LANES]);
            for (at, sums) in group.clone().zip(&mut sums) {
                *sums = self.begin(simd, at);
            }
            self.add_samples(simd, group.clone(), &mut tile, &mut sums);
            for (at, sums) in group.zip(&sums) {
                squares += self.finish(simd, at, sums);
            }
        }
        squares
    }
}

impl<'a> Gradients<'a> {
    /// The first pass, for the agent `at` this place in the query. It clears the agent's output.
    #[inline(always)]
    fn begin<S: Simd>(&mut self, simd: S, at: usize) -> Sums {
        let Self { problem, query, .. } = *self;
        let (movable, Shortcuts { alike, has_background }) =
            (problem.movable.padded(), problem.shortcuts);
        let (row, alike) = (at * movable.len()..(at + 1) * movable.len(), alike * LANES);
        let (theta, deployed) = (&query.theta[row.clone()], &query.deployed[row.clone()]);
        let (background, out) = (problem.sparse_background.padded(), &mut self.out[row]);
        for (out, (movable, deployed)) in
            out[alike..].iter_mut().zip(movable[alike..].iter().zip(&deployed[alike..]))
        {
            *out = movable * deployed;
        }
        let rest = dot(simd, &out[alike..], &theta[alike..]);
        let (cleared, others) = out.split_at_mut(alike);
        others.fill(0.0);
        let gain =
            dot_and_clear(simd, &deployed[..alike], &theta[..alike], cleared) * movable[0] + rest;
        let from = if has_background { 0 } else { alike };
        let base = dot(simd, &background[from..], &theta[from..]);
        let weight =
            problem.agent_weights().map_or(1.0, |weights| weights[query.agents.start + at]);
        Sums { base: base.sum(), gain: gain.sum(), weight, ..Sums::default() }
    }

    /// Adds each sample's entries, times its slope, to its agent's output.
    #[inline(always)]
    fn add_samples<S: Simd>(
        &mut self,
        simd: S,
        group: Range<usize>,
        tile: &mut Tile<'a>,
        sums: &mut [Sums; LANES],
    ) {
        let Self { problem, query, .. } = *self;
        let (train, stride) = (&problem.data.train, problem.movable.stride());
        let (examples, share) = (train.examples(), (query.batch as f64).recip());
        for (member, at) in group.clone().enumerate() {
            let agent = query.agents.start + at;
            let mut stream = query.key.stream(agent);
            for left in (0..query.batch).rev() {
                let row = train.draw(agent, &mut stream);
                tile.labels[tile.len] = examples.labels()[row];
                let epsilon =
                    problem.signed_epsilon[agent] * problem.reacting.share(tile.labels[tile.len]);
                let Row::Sparse(columns, offsets) = examples.row(row) else {
                    unreachable!("the rows are sparse")
                };
                // A row's end cannot be foreseen, which would hold up the loads of the next row.
                for line in 0..PREFETCHED_LINES {
                    prefetch_index(offsets, line * LANES);
                    prefetch_index(columns, line / 2 * 2 * LANES);
                }
                tile.samples[tile.len] = Sample { member, epsilon, columns, offsets };
                tile.len += 1;
                if tile.len < TILE && (left > 0 || at + 1 < group.end) {
                    continue;
                }
                let samples = &tile.samples[..std::mem::take(&mut tile.len)];
                for (&Sample { member, epsilon, columns, offsets }, score) in
                    samples.iter().zip(&mut tile.scores)
                {
                    let theta = &query.theta[(group.start + member) * stride..];
                    let terms = columns.iter().zip(offsets).map(|(&k, x)| x * theta[k as usize]);
                    *score = terms.sum::<f64>() + (sums[member].base + epsilon * sums[member].gain);
                }
                for k in (0..samples.len()).step_by(S::F64_LANES) {
                    let (scores, labels) =
                        (Wide::load(simd, &tile.scores[k..]), Wide::load(simd, &tile.labels[k..]));
                    let [slopes] = problem.loss.link().slopes([scores], [labels]);
                    (slopes * share).store(&mut tile.scores[k..]);
                }
                for (&Sample { member, epsilon, columns, offsets }, slope) in
                    samples.iter().zip(&tile.scores)
                {
                    let slope = slope * sums[member].weight;
                    Row::Sparse(columns, offsets)
                        .add_to(&mut self.out[(group.start + member) * stride..], slope);
                    sums[member].slopes += slope;
                    sums[member].pull += slope * epsilon;
                }
            }
        }
    }

    /// The second pass, which adds what all coordinates get.
    #[inline(always)]
    fn finish<S: Simd>(&mut self, simd: S, at: usize, sums: &Sums) -> f64 {
        let Self { problem, query, of_risk, descent, .. } = *self;
        let Shortcuts { alike, has_background } = problem.shortcuts;
        let width = problem.movable.stride() / LANES;
        let row = |all, at: usize| &<[f64]>::as_chunks::<LANES>(all).0[at * width..][..width];
        let (theta, deployed) = (row(query.theta, at), row(query.deployed, at));
        let (movable, penalty) =
            (row(problem.movable.padded(), 0), row(problem.penalty.padded(), 0));
        let background = row(problem.sparse_background.padded(), 0);
        let mut pass = Pass {
            simd,
            mixing: descent.map(|descent| {
                let [left, right] = Ring::neighbors(at, query.agents.len());
                (descent, [theta, row(query.theta, left), row(query.theta, right)])
            }),
            squares: [Wide::splat(simd, 0.0); 2],
            out: &mut self.out.as_chunks_mut().0[at * width..][..width],
        };
        let (slopes, foresight) = (Wide::splat(simd, sums.slopes), f64::from(of_risk));
        let pull = sums.pull * movable[0][0];
        let decay = Wide::splat(simd, sums.weight * penalty[0][0] + foresight * pull);
        let pull = Wide::splat(simd, pull);
        if has_background || !std::ptr::eq(theta, deployed) {
            pass.over(
                0..alike,
                [theta, deployed, background],
                #[inline(always)]
                |sum, [theta, deployed, background]| {
                    background.mul_add(slopes, deployed.mul_add(pull, theta.mul_add(decay, sum)))
                },
            );
        } else {
            let decay = decay + pull;
            pass.over(
                0..alike,
                [theta],
                #[inline(always)]
                |sum, [theta]| theta.mul_add(decay, sum),
            );
        }
        pass.over(
            alike..width,
            [theta, deployed, background, movable, penalty],
            #[inline(always)]
            |sum, [theta, deployed, background, movable, penalty]| {
                let sum = (penalty * sums.weight).mul_add(theta, background.mul_add(slopes, sum));
                (movable * sums.pull).mul_add(deployed + theta * foresight, sum)
            },
        );
        (pass.squares[0] + pass.squares[1]).sum()
    }
}

/// An update, with the agent's θ and its neighbours'.
type Mixing<'a> = (Descent, [&'a [Line]; 3]);

/// One agent's output on its way from the sum of its samples to G, or to the next θ.
struct Pass<'a, S: Simd> {
    simd: S,
    mixing: Option<Mixing<'a>>,
    squares: [Wide<S>; 2],
    out: &'a mut [Line],
}

impl<S: Simd> Pass<'_, S> {
    /// G = gradient(the sum of the samples, the `inputs`) in these `lines`.
    #[inline(always)]
    fn over<const N: usize>(
        &mut self,
        lines: Range<usize>,
        mut inputs: [&[Line]; N],
        gradient: impl Fn(Wide<S>, [Wide<S>; N]) -> Wide<S>,
    ) {
        let (simd, out) = (self.simd, &mut self.out[lines.clone()]);
        for input in &mut inputs {
            *input = &input[lines.start..][..out.len()];
        }
        let Some((descent, [a, b, c])) = self.mixing else {
            for (line, out) in out.iter_mut().enumerate() {
                for at in (0..LANES / S::F64_LANES).map(|register| register * S::F64_LANES) {
                    let sum = Wide::load(simd, &out[at..]);
                    gradient(sum, load(simd, inputs, line, at)).store(&mut out[at..]);
                }
            }
            return;
        };
        let (first, len) = (lines.start, out.len());
        let mixed = [&a[first..][..len], &b[first..][..len], &c[first..][..len]];
        let [mut squares, mut earlier] = self.squares;
        for (line, out) in out.iter_mut().enumerate() {
            for at in (0..LANES / S::F64_LANES).map(|register| register * S::F64_LANES) {
                let sum = Wide::load(simd, &out[at..]);
                let gradient = gradient(sum, load(simd, inputs, line, at));
                let next = descent.next(gradient, load(simd, mixed, line, at));
                next.store(&mut out[at..]);
                // Two sums take turns, so that neither waits for its own last term.
                (squares, earlier) = (earlier, next.mul_add(next, squares));
            }
        }
        self.squares = [squares, earlier];
    }
}

/// The register that starts `at` this place in a `line` of each row.
#[inline(always)]
fn load<S: Simd, const N: usize>(
    simd: S,
    rows: [&[Line]; N],
    line: usize,
    at: usize,
) -> [Wide<S>; N] {
    let mut loaded = [Wide::splat(simd, 0.0); N];
    for k in 0..N {
        loaded[k] = Wide::load(simd, &rows[k][line][at..]);
    }
    loaded
}

/// The lanes' parts of ⟨a, b⟩, over whole registers.
#[inline(always)]
fn dot<S: Simd>(simd: S, a: &[f64], b: &[f64]) -> Wide<S> {
    let (a, b) = (a.chunks_exact(4 * S::F64_LANES), b.chunks_exact(4 * S::F64_LANES));
    let mut sums = [Wide::splat(simd, 0.0); 4];
    for (a, b) in
        a.remainder().chunks_exact(S::F64_LANES).zip(b.remainder().chunks_exact(S::F64_LANES))
    {
        sums[0] = Wide::load(simd, a).mul_add(Wide::load(simd, b), sums[0]);
    }
    for (a, b) in a.zip(b) {
        for (k, sum) in sums.iter_mut().enumerate() {
            *sum = Wide::load(simd, &a[k * S::F64_LANES..])
                .mul_add(Wide::load(simd, &b[k * S::F64_LANES..]), *sum);
        }
    }
    (sums[0] + sums[1]) + (sums[2] + sums[3])
}

/// [`dot`], which also fills a third row with zeros, so that all three come from the outer caches at once.
#[inline(always)]
fn dot_and_clear<S: Simd>(simd: S, a: &[f64], b: &[f64], cleared: &mut [f64]) -> Wide<S> {
    let (zero, each) = (Wide::splat(simd, 0.0), 4 * S::F64_LANES);
    let whole = a.len() / each * each;
    let mut sums = [dot(simd, &a[whole..], &b[whole..]), zero, zero, zero];
    cleared[whole..].fill(0.0);
    for ((a, b), cleared) in
        a.chunks_exact(each).zip(b.chunks_exact(each)).zip(cleared.chunks_exact_mut(each))
    {
        for (k, sum) in sums.iter_mut().enumerate() {
            let at = k * S::F64_LANES;
            *sum = Wide::load(simd, &a[at..]).mul_add(Wide::load(simd, &b[at..]), *sum);
            zero.store(&mut cleared[at..]);
        }
    }
    (sums[0] + sums[1]) + (sums[2] + sums[3])
}
