//! Local steps that are averaged afterwards.

use pfd_core::Rows;

use super::Update;
use crate::Round;
use crate::blocks::combine;
use crate::mixer::Mixer;

/// θ ← W(θ − γG). Over a [`crate::mixer::Server`] this is centralized SGD or federated averaging.
#[derive(Clone, Copy, Debug)]
pub struct StepThenMix;

impl Update for StepThenMix {
    fn apply(
        &self,
        round: &Round,
        mixer: &mut dyn Mixer,
        gradient: &mut Rows,
        theta: &mut Rows,
        _: &mut [Rows],
    ) {
        combine(theta, gradient, round.threads, |theta, gradient| theta - round.step * gradient);
        mixer.mix(theta, 0.0, gradient);
        std::mem::swap(theta, gradient);
    }
}
