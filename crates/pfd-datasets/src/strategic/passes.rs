//! The kernel's passes over the rows of a tile.

use pfd_core::kernel::{Descent, LANES};
use pfd_core::simd::{Simd, Wide};
use prefetch_index::prefetch_index;

use super::strip::{Line, Pass, Strip, lines, load, registers, store};

/// What all passes know of the problem, and of the agents of a tile.
#[derive(Clone, Copy)]
pub(super) struct Inputs<'a> {
    pub features: &'a [Line],
    pub labels: &'a [f64],
    /// These three begin with the tile's first agent, and `epsilon` ends with its last.
    pub theta: &'a [Line],
    pub deployed: &'a [Line],
    pub epsilon: &'a [f64],
    pub movable: &'a [Line],
    pub penalty: &'a [Line],
    /// Whether φ is θ itself and the penalty is the same throughout, but for a row's last line.
    pub is_plain: bool,
    /// A user with the label y reacts if `reacts[0]` + y·`reacts[1]` is 1, and not if it is 0.
    pub reacts: [f64; 2],
}

/// Whether register `k` of a strip lies before its last line, which may hold an intercept.
#[inline(always)]
fn is_inner<S: Simd, const N: usize>(k: usize) -> bool {
    k < registers::<S, N>() - registers::<S, 1>()
}

/// Two sums that do not wait for each other.
#[inline(always)]
fn two_sums<S: Simd>(simd: S) -> [Wide<S>; 2] {
    [Wide::splat(simd, -0.0); 2]
}

/// ⟨x + εφ, θ⟩ for one sample an agent, as a register of partial sums. It fetches the first half of
/// each strip ahead.
pub(super) struct ScoreSamples<'a, S: Simd> {
    pub inputs: &'a Inputs<'a>,
    pub samples: Samples<'a>,
    /// Gets the samples' labels.
    pub labels: &'a mut [f64],
    pub scores: &'a mut [S::f64s],
}

impl<S: Simd> Pass<S> for ScoreSamples<'_, S> {
    #[inline(always)]
    fn run<const N: usize>(&mut self, simd: S, strip: Strip<N>) {
        let Inputs {
            features,
            labels: all_labels,
            theta,
            deployed,
            epsilon,
            movable,
            is_plain,
            reacts,
            ..
        } = *self.inputs;
        let (movable, len) = (strip.of(movable, 0), epsilon.len());
        let (picks, ahead) = (&self.samples.picks[..len], &self.samples.ahead[..len]);
        let (labels, scores) = (&mut self.labels[..len], &mut self.scores[..len]);
        for agent in 0..len {
            let (x, theta) = (strip.of(features, picks[agent] as usize), strip.of(theta, agent));
            for line in 0..N / 2 {
                strip.fetch(features, ahead[agent], line);
            }
            labels[agent] = all_labels[picks[agent] as usize];
            let epsilon =
                Wide::splat(simd, epsilon[agent] * (reacts[0] + labels[agent] * reacts[1]));
            let mut sums = two_sums(simd);
            if is_plain {
                for k in 0..registers::<S, N>() {
                    let theta = load(simd, theta, k);
                    let shift =
                        if is_inner::<S, N>(k) { theta } else { theta * load(simd, movable, k) };
                    sums[k % 2] =
                        shift.mul_add(epsilon, load(simd, x, k)).mul_add(theta, sums[k % 2]);
                }
            } else {
                let deployed = strip.of(deployed, agent);
                for k in 0..registers::<S, N>() {
                    let shift = load(simd, deployed, k) * load(simd, movable, k);
                    sums[k % 2] = shift
                        .mul_add(epsilon, load(simd, x, k))
                        .mul_add(load(simd, theta, k), sums[k % 2]);
                }
            }
            let score = sums[0] + sums[1];
            scores[agent] =
                if strip.is_first() { score } else { score + Wide(simd, scores[agent]) }.1;
        }
    }
}

/// Samples of a tile, `each` an agent, and as many rows to fetch meanwhile.
#[derive(Clone, Copy)]
pub(super) struct Samples<'a> {
    pub each: usize,
    pub picks: &'a [u64],
    pub ahead: &'a [u64],
}

/// The same for several samples an agent, as ⟨x, θ⟩ + ε⟨φ, θ⟩. It fetches the first half of each strip ahead.
pub(super) struct ScoreBatches<'a, S: Simd> {
    pub inputs: &'a Inputs<'a>,
    pub samples: Samples<'a>,
    /// Gets the samples' labels.
    pub labels: &'a mut [f64],
    pub scores: &'a mut [S::f64s],
}

impl<S: Simd> Pass<S> for ScoreBatches<'_, S> {
    #[inline(always)]
    fn run<const N: usize>(&mut self, simd: S, strip: Strip<N>) {
        let Inputs {
            features,
            labels: all_labels,
            theta,
            deployed,
            epsilon,
            movable,
            is_plain,
            reacts,
            ..
        } = *self.inputs;
        let movable = strip.of(movable, 0);
        let Samples { each, picks, ahead } = self.samples;
        let len = picks.len();
        let (ahead, labels, scores) =
            (&ahead[..len], &mut self.labels[..len], &mut self.scores[..len]);
        for (agent, &epsilon) in epsilon.iter().enumerate() {
            // A copy stays in registers, which the original cannot.
            let theta = &{ *strip.of(theta, agent) };
            let mut sums = two_sums(simd);
            if is_plain {
                for k in 0..registers::<S, N>() {
                    let theta = load(simd, theta, k);
                    let shift =
                        if is_inner::<S, N>(k) { theta } else { theta * load(simd, movable, k) };
                    sums[k % 2] = shift.mul_add(theta, sums[k % 2]);
                }
            } else {
                let deployed = strip.of(deployed, agent);
                for k in 0..registers::<S, N>() {
                    let shift = load(simd, deployed, k) * load(simd, movable, k);
                    sums[k % 2] = shift.mul_add(load(simd, theta, k), sums[k % 2]);
                }
            }
            let gain = sums[0] + sums[1];
            let gains = [gain * (epsilon * reacts[0]), gain * (epsilon * reacts[1])];
            for sample in agent * each..len.min((agent + 1) * each) {
                for line in 0..N / 2 {
                    strip.fetch(features, ahead[sample], line);
                }
                let x = strip.of(features, picks[sample] as usize);
                let mut sums = two_sums(simd);
                labels[sample] = all_labels[picks[sample] as usize];
                sums[1] = Wide::splat(simd, labels[sample]).mul_add(gains[1], gains[0]);
                for k in 0..registers::<S, N>() {
                    sums[k % 2] = load(simd, x, k).mul_add(load(simd, theta, k), sums[k % 2]);
                }
                let score = sums[0] + sums[1];
                scores[sample] =
                    if strip.is_first() { score } else { score + Wide(simd, scores[sample]) }.1;
            }
        }
    }
}

/// Σℓ′x and the sum of the pulls, for each agent. It fetches the second half of each strip ahead.
pub(super) struct SumBatches<'a> {
    pub inputs: &'a Inputs<'a>,
    pub samples: Samples<'a>,
    pub slopes: &'a [f64],
    pub pulls: &'a [f64],
    /// Whether to add to the sums of an earlier part of the batch.
    pub goes_on: bool,
    pub sums: &'a mut [Line],
    pub total_pulls: &'a mut [f64],
}

impl<S: Simd> Pass<S> for SumBatches<'_> {
    #[inline(always)]
    fn run<const N: usize>(&mut self, simd: S, strip: Strip<N>) {
        let (Inputs { features, epsilon, .. }, goes_on) = (*self.inputs, self.goes_on);
        let Samples { each, picks, ahead } = self.samples;
        let (len, out) = (picks.len(), &mut *self.sums);
        let (ahead, slopes, pulls) = (&ahead[..len], &self.slopes[..len], &self.pulls[..len]);
        for (agent, total_pull) in self.total_pulls[..epsilon.len()].iter_mut().enumerate() {
            let out = strip.of_mut(out, agent);
            let (mut sums, mut pull) = ([[Wide::splat(simd, 0.0); LANES]; N], 0.0);
            let sums = &mut sums.as_flattened_mut()[..registers::<S, N>()];
            if goes_on {
                for (k, sum) in sums.iter_mut().enumerate() {
                    *sum = load(simd, out, k);
                }
                pull = *total_pull;
            }
            for sample in agent * each..len.min((agent + 1) * each) {
                for line in N / 2..N {
                    strip.fetch(features, ahead[sample], line);
                }
                let (x, slope) =
                    (strip.of(features, picks[sample] as usize), Wide::splat(simd, slopes[sample]));
                for (k, sum) in sums.iter_mut().enumerate() {
                    *sum = load(simd, x, k).mul_add(slope, *sum);
                }
                pull += pulls[sample];
            }
            for (k, &sum) in sums.iter().enumerate() {
                store(sum, out, k);
            }
            if strip.is_first() {
                *total_pull = pull;
            }
        }
    }
}

/// Writes each agent's gradient slope·x + ε·pull·φ + βθ, or the next θ that a descent makes of it.
pub(super) struct Finish<'a> {
    pub inputs: &'a Inputs<'a>,
    /// Where each agent's x is picked from: the table, or the sums of the batches.
    pub rows: &'a [Line],
    pub picks: &'a [u64],
    pub slopes: &'a [f64],
    pub pulls: &'a [f64],
    /// A row of the table for each agent, of whose strips to fetch the second half.
    pub ahead: &'a [u64],
    /// 1 to add ε·pull·θ over the movable coordinates, for the performative risk, and otherwise 0.
    pub foresight: f64,
    /// Its neighbours begin with the tile's first agent.
    pub descent: Option<Descent<'a>>,
    pub out: &'a mut [Line],
}

impl<S: Simd> Pass<S> for Finish<'_> {
    #[inline(always)]
    fn run<const N: usize>(&mut self, simd: S, strip: Strip<N>) {
        match (self.inputs.is_plain, self.descent) {
            (true, Some(descent)) => self.write::<S, N>(simd, strip, true, Some(descent)),
            (true, None) => self.write::<S, N>(simd, strip, true, None),
            (false, Some(descent)) => self.write::<S, N>(simd, strip, false, Some(descent)),
            (false, None) => self.write::<S, N>(simd, strip, false, None),
        }
    }
}

impl Finish<'_> {
    #[inline(always)]
    fn write<S: Simd, const N: usize>(
        &mut self,
        simd: S,
        strip: Strip<N>,
        is_plain: bool,
        descent: Option<Descent>,
    ) {
        let Inputs {
            features, labels: all_labels, theta, deployed, epsilon, movable, penalty, ..
        } = *self.inputs;
        let (rows, len) = (self.rows, epsilon.len());
        let (movable, penalty) = (strip.of(movable, 0), strip.of(penalty, 0));
        let (picks, ahead) = (&self.picks[..len], &self.ahead[..len]);
        let (slopes, pulls, out) = (&self.slopes[..len], &self.pulls[..len], &mut *self.out);
        let (l2, foresight) = (Wide::splat(simd, penalty[0][0]), self.foresight);
        let (all_theta, neighbors, step) = match descent {
            Some(descent) => {
                (lines(descent.theta.padded()), &descent.neighbors[..len], descent.step)
            }
            None => (theta, &[][..], 0.0),
        };
        for agent in 0..len {
            let (x, theta) = (strip.of(rows, picks[agent] as usize), strip.of(theta, agent));
            let deployed = if is_plain { theta } else { strip.of(deployed, agent) };
            let out = strip.of_mut(out, agent);
            let (mut mixed, mut weights) = ([theta; 3], [Wide::splat(simd, 0.0); 3]);
            if descent.is_some() {
                for n in 0..3 {
                    mixed[n] = strip.of(all_theta, neighbors[agent].agents[n] as usize);
                    weights[n] = Wide::splat(simd, neighbors[agent].weights[n]);
                }
            }
            let slope = Wide::splat(simd, slopes[agent]);
            let pull = Wide::splat(simd, pulls[agent] * epsilon[agent]);
            let whole_pull = pull * (1.0 + foresight);
            let decay = whole_pull + l2;
            prefetch_index(all_labels, ahead[agent] as usize);
            let ahead = ahead[agent];
            let mut write_line = {
                #[inline(always)]
                |line: usize, is_inner: bool| {
                    if line >= N / 2 {
                        strip.fetch(features, ahead, line);
                    }
                    for within in 0..registers::<S, 1>() {
                        let k = line * registers::<S, 1>() + within;
                        let (theta, loss) = (load(simd, theta, k), load(simd, x, k) * slope);
                        let (movable, penalty) = (load(simd, movable, k), load(simd, penalty, k));
                        let mut value = if !is_plain {
                            let along = theta
                                .mul_add(Wide::splat(simd, foresight), load(simd, deployed, k))
                                * movable;
                            penalty.mul_add(theta, along.mul_add(pull, loss))
                        } else if is_inner {
                            theta.mul_add(decay, loss)
                        } else {
                            theta.mul_add(movable.mul_add(whole_pull, penalty), loss)
                        };
                        if descent.is_some() {
                            value = value * -step;
                            for n in 0..3 {
                                value = load(simd, mixed[n], k).mul_add(weights[n], value);
                            }
                        }
                        store(value, out, k);
                    }
                }
            };
            for line in 0..N - 1 {
                write_line(line, true);
            }
            write_line(N - 1, false);
        }
    }
}
