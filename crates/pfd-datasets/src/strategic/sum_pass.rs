//! The kernel's second pass over the rows of a tile, which sums them, and may also mix and step.

use pfd_core::kernel::{Descent, LANES, Ring};
use pfd_core::simd::{Simd, Wide};

use super::inputs::{Inputs, Samples, is_inner};
use super::strip::{Line, Pass, Strip, load, registers, store};

/// An update, all agents' θ, and the tile's first agent.
pub(super) type TileDescent<'a> = (Descent, &'a [Line], usize);

/// Writes each agent's gradient Σℓ′x + ε·pull·φ + βθ, or the next θ that a descent makes of it. It
/// fetches the second half of each strip ahead.
pub(super) struct Sum<'a> {
    pub inputs: &'a Inputs<'a>,
    pub samples: Samples<'a>,
    /// Whether the batch is one sample, whose sum need not wait in registers.
    pub is_single: bool,
    pub slopes: &'a [f64],
    pub pulls: &'a [f64],
    /// The pull of the earlier parts of a long batch, whose Σℓ′x is in `out`.
    pub earlier_pull: Option<f64>,
    /// Whether the batch has no later part. If it has, only Σℓ′x is written.
    pub is_last: bool,
    /// 1 to add ε·pull·θ over the movable coordinates, for the performative risk, and otherwise 0.
    pub foresight: f64,
    pub descent: Option<TileDescent<'a>>,
    pub out: &'a mut [Line],
}

impl<S: Simd> Pass<S> for Sum<'_> {
    #[inline(always)]
    fn run<const N: usize>(&mut self, simd: S, strip: Strip<N>) {
        match (self.is_single && self.inputs.is_plain, self.descent) {
            (true, Some(descent)) => self.write::<S, N>(simd, strip, true, Some(descent)),
            (true, None) => self.write::<S, N>(simd, strip, true, None),
            (false, descent) => self.write::<S, N>(simd, strip, false, descent),
        }
    }
}

impl Sum<'_> {
    #[inline(always)]
    fn write<S: Simd, const N: usize>(
        &mut self,
        simd: S,
        strip: Strip<N>,
        is_direct: bool,
        descent: Option<TileDescent>,
    ) {
        let Inputs { features, theta, deployed, epsilon, movable, penalty, is_plain, .. } =
            *self.inputs;
        let Self {
            samples: Samples { each, picks, ahead }, earlier_pull, is_last, foresight, ..
        } = *self;
        let (len, out) = (picks.len(), &mut *self.out);
        let (ahead, slopes, pulls) = (&ahead[..len], &self.slopes[..len], &self.pulls[..len]);
        let (movable, penalty) = (strip.of(movable, 0), strip.of(penalty, 0));
        let (all_theta, first) = descent.map_or((theta, 0), |(_, all, first)| (all, first));
        let agents = strip.rows_in(all_theta);
        let mut left = strip.of(all_theta, Ring::neighbors(first, agents)[0]);
        let (mut theta, mut sample, l2) = (strip.of(all_theta, first), 0, penalty[0][0]);
        let epsilon = if is_direct { &epsilon[..len] } else { epsilon };
        for (agent, &epsilon) in epsilon.iter().enumerate() {
            let out = strip.of_mut(out, agent);
            let right = strip.of(all_theta, Ring::neighbors(first + agent, agents)[1]);
            let decayed = {
                #[inline(always)]
                |sum: Wide<S>, pull: f64, k: usize| {
                    let pull = pull * epsilon * (1.0 + foresight);
                    let decay = match is_inner::<S, N>(k) {
                        true => Wide::splat(simd, pull + l2),
                        false => load(simd, movable, k)
                            .mul_add(Wide::splat(simd, pull), load(simd, penalty, k)),
                    };
                    load(simd, theta, k).mul_add(decay, sum)
                }
            };
            let descended = {
                #[inline(always)]
                |(descent, ..): TileDescent, gradient: Wide<S>, k: usize| {
                    descent.next(
                        gradient,
                        [load(simd, theta, k), load(simd, left, k), load(simd, right, k)],
                    )
                }
            };
            let fetch = {
                #[inline(always)]
                |sample: usize| {
                    for line in N / 2..N {
                        strip.fetch(features, ahead[sample], line);
                    }
                    (
                        strip.of(features, picks[sample] as usize),
                        Wide::splat(simd, slopes[sample]),
                        pulls[sample],
                    )
                }
            };
            if is_direct {
                let (x, slope, pull) = fetch(agent);
                for k in 0..registers::<S, N>() {
                    let mut value = decayed(load(simd, x, k) * slope, pull, k);
                    if let Some(descent) = descent {
                        value = descended(descent, value, k);
                    }
                    store(value, out, k);
                }
                (left, theta) = (theta, right);
                continue;
            }

            let mut sums = [[Wide::splat(simd, 0.0); LANES]; N];
            let sums = &mut sums.as_flattened_mut()[..registers::<S, N>()];
            let (mut pull, end) = (earlier_pull.unwrap_or(0.0), len.min(sample + each));
            if earlier_pull.is_some() {
                for (k, sum) in sums.iter_mut().enumerate() {
                    *sum = load(simd, out, k);
                }
            }
            while sample < end {
                let (x, slope, own_pull) = fetch(sample);
                for (k, sum) in sums.iter_mut().enumerate() {
                    *sum = load(simd, x, k).mul_add(slope, *sum);
                }
                (pull, sample) = (pull + own_pull, sample + 1);
            }
            if is_last && is_plain {
                for (k, sum) in sums.iter_mut().enumerate() {
                    *sum = decayed(*sum, pull, k);
                }
            } else if is_last {
                let (deployed, foresight) =
                    (strip.of(deployed, agent), Wide::splat(simd, foresight));
                for (k, sum) in sums.iter_mut().enumerate() {
                    let theta = load(simd, theta, k);
                    let along =
                        theta.mul_add(foresight, load(simd, deployed, k)) * load(simd, movable, k);
                    *sum = load(simd, penalty, k)
                        .mul_add(theta, along.mul_add(Wide::splat(simd, pull * epsilon), *sum));
                }
            }
            if let Some(descent) = descent {
                for (k, &sum) in sums.iter().enumerate() {
                    store(descended(descent, sum, k), out, k);
                }
            } else {
                for (k, &sum) in sums.iter().enumerate() {
                    store(sum, out, k);
                }
            }
            (left, theta) = (theta, right);
        }
    }
}
