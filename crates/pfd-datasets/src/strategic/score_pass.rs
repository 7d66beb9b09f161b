//! The kernel's first pass over the rows of a tile, which scores them.

use pfd_core::simd::{Simd, Wide};

use super::inputs::{Inputs, Samples, is_inner};
use super::strip::{Line, Pass, Strip, load, registers};

/// ⟨x + εφ, θ⟩ for each sample, as a register of partial sums. It fetches the first half of each strip ahead.
pub(super) struct Score<'a, S: Simd> {
    pub inputs: &'a Inputs<'a>,
    pub samples: Samples<'a>,
    /// Whether the batch is one sample, which then gains nothing by sharing ⟨φ, θ⟩.
    pub is_single: bool,
    /// Gets the samples' labels.
    pub labels: &'a mut [f64],
    pub scores: &'a mut [S::f64s],
}

impl<S: Simd> Pass<S> for Score<'_, S> {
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
        let Samples { each, picks, ahead } = self.samples;
        let (movable, len) = (strip.of(movable, 0), picks.len());
        let (ahead, labels, scores) =
            (&ahead[..len], &mut self.labels[..len], &mut self.scores[..len]);
        let mut fetch = {
            #[inline(always)]
            |sample: usize| {
                for line in 0..N / 2 {
                    strip.fetch(features, ahead[sample], line);
                }
                labels[sample] = all_labels[picks[sample] as usize];
                (strip.of(features, picks[sample] as usize), labels[sample])
            }
        };
        let mut keep = {
            #[inline(always)]
            |sample: usize, [even, odd]: [Wide<S>; 2]| {
                let score = even + odd;
                scores[sample] =
                    if strip.is_first() { score } else { score + Wide(simd, scores[sample]) }.1;
            }
        };
        // Two sums do not wait for each other.
        let zeros = [Wide::splat(simd, -0.0); 2];
        if self.is_single && is_plain {
            for (agent, epsilon) in epsilon[..len].iter().enumerate() {
                let ((x, y), theta, mut sums) = (fetch(agent), strip.of(theta, agent), zeros);
                let epsilon = Wide::splat(simd, epsilon * (reacts[0] + y * reacts[1]));
                for k in 0..registers::<S, N>() {
                    let moved =
                        plain_shift(simd, theta, movable, k).mul_add(epsilon, load(simd, x, k));
                    sums[k % 2] = moved.mul_add(load(simd, theta, k), sums[k % 2]);
                }
                keep(agent, sums);
            }
            return;
        }
        for (agent, &epsilon) in epsilon.iter().enumerate() {
            // A copy stays in registers, which the original cannot.
            let (theta, mut sums) = (&{ *strip.of(theta, agent) }, zeros);
            if is_plain {
                for k in 0..registers::<S, N>() {
                    sums[k % 2] = plain_shift(simd, theta, movable, k)
                        .mul_add(load(simd, theta, k), sums[k % 2]);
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
                let ((x, y), mut sums) = (fetch(sample), zeros);
                sums[1] = Wide::splat(simd, y).mul_add(gains[1], gains[0]);
                for k in 0..registers::<S, N>() {
                    sums[k % 2] = load(simd, x, k).mul_add(load(simd, theta, k), sums[k % 2]);
                }
                keep(sample, sums);
            }
        }
    }
}

/// Register `k` of φ, where [`Inputs::is_plain`].
#[inline(always)]
fn plain_shift<S: Simd, const N: usize>(
    simd: S,
    theta: &[Line; N],
    movable: &[Line; N],
    k: usize,
) -> Wide<S> {
    let theta = load(simd, theta, k);
    if is_inner::<S, N>(k) { theta } else { theta * load(simd, movable, k) }
}
