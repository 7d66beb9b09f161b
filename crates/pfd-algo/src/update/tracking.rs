//! Gradient tracking: DIGing (Nedić, Olshevsky and Shi, 2017), here with sampled gradients.

use std::mem::swap;

use pfd_core::Rows;

use super::{Dsgd, Update};
use crate::Round;
use crate::blocks::combine;
use crate::mixer::Mixer;

/// y ← Wy + G − G_old, then θ ← Wθ − γy. The mean of y is always that of G, so agents step along
/// the network's gradient instead of their own, and unequal populations no longer pull them apart.
#[derive(Clone, Copy, Debug)]
pub struct GradientTracking;

impl Update for GradientTracking {
    /// y and G_old. From zeros, the first y is G.
    fn memory(&self, start: &Rows) -> Vec<Rows> {
        vec![start.zeros_like(); 2]
    }

    fn apply(
        &self,
        round: &Round,
        mixer: &mut dyn Mixer,
        gradient: &mut Rows,
        theta: &mut Rows,
        memory: &mut [Rows],
    ) {
        let tracker = track(round, mixer, gradient, memory);
        combine(gradient, tracker, round.threads, |_, tracker| tracker);
        Dsgd.apply(round, mixer, gradient, theta, &mut []);
    }

    fn mixes(&self) -> u64 {
        2
    }
}

/// y ← Wy + G − G_old, for a `memory` of y and G_old. It returns the new y, and leaves `gradient` as scratch space.
pub(super) fn track<'a>(
    round: &Round,
    mixer: &mut dyn Mixer,
    gradient: &mut Rows,
    memory: &'a mut [Rows],
) -> &'a Rows {
    let [tracker, old] = memory else { unreachable!("the memory is the one asked for") };
    combine(old, gradient, round.threads, |old, new| old - new);
    mixer.mix(tracker, 1.0, old);
    swap(tracker, old);
    swap(old, gradient);
    tracker
}
