//! Decentralized stochastic gradient descent.

use std::mem::swap;

use pfd_core::Rows;

use super::Update;
use crate::Round;
use crate::mixer::Mixer;

/// θ ← Wθ − γG, with G taken before mixing.
#[derive(Clone, Copy, Debug)]
pub struct Dsgd;

impl Update for Dsgd {
    fn is_descent(&self) -> bool {
        true
    }

    fn apply(
        &self,
        round: &Round,
        mixer: &mut dyn Mixer,
        gradient: &mut Rows,
        theta: &mut Rows,
        _: &mut [Rows],
    ) {
        mixer.mix(theta, round.step, gradient);
        swap(theta, gradient);
    }
}
