//! Distributed stochastic gradient tracking (Pu and Nedić, 2021).

use pfd_core::Rows;

use super::tracking::track;
use super::{StepThenMix, Update};
use crate::Round;
use crate::blocks::combine;
use crate::mixer::Mixer;

/// y ← Wy + G − G_old, then θ ← W(θ − γy). Unlike [`super::GradientTracking`], it mixes the step too.
#[derive(Clone, Copy, Debug)]
pub struct Dsgt;

impl Update for Dsgt {
    /// y and G_old. From zeros, the first y is G.
    fn memory(&self, start: &Rows) -> Vec<Rows> {
        vec![start.zeros_like(); 2]
    }

    fn mixes(&self) -> u64 {
        2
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
        StepThenMix.apply(round, mixer, gradient, theta, &mut []);
    }
}
