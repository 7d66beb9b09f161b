//! Push-DIGing (Nedić, Olshevsky and Shi, 2017), here with sampled gradients.

use std::mem::swap;

use pfd_core::Rows;

use super::Update;
use super::push_sum::Denominators;
use super::tracking::track;
use crate::blocks::combine;
use crate::mixer::Mixer;
use crate::{Costs, Round};

/// y ← Ay + G − G_old, u ← A(u − γy) and v ← Av, with θ = u/v: gradient tracking for a mixer whose
/// columns sum to 1. Bounds act as in [`super::PushSum`].
#[derive(Clone, Copy, Debug)]
pub struct PushDiging;

impl Update for PushDiging {
    /// y and G_old, and then v.
    fn memory(&self, start: &Rows) -> Vec<Rows> {
        [vec![start.zeros_like(); 2], Denominators::memory(start)].concat()
    }

    fn mixes(&self) -> u64 {
        2
    }

    fn bits(&self, dimension: usize) -> u64 {
        Costs::BITS_PER_NUMBER * (2 * dimension as u64 + 1)
    }

    fn apply(
        &self,
        round: &Round,
        mixer: &mut dyn Mixer,
        gradient: &mut Rows,
        theta: &mut Rows,
        memory: &mut [Rows],
    ) {
        let (of_tracker, rest) = memory.split_at_mut(2);
        let tracker = track(round, mixer, gradient, of_tracker);

        let denominators = Denominators::of(rest, round.threads);
        denominators.multiply(theta);
        combine(theta, tracker, round.threads, |u, tracker| u - round.step * tracker);
        mixer.mix(theta, 0.0, gradient);
        swap(theta, gradient);
        denominators.mix_and_divide(mixer, theta);
    }
}
