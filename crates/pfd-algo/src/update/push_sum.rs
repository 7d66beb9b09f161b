//! Stochastic gradient-push (Nedić and Olshevsky, 2016).

use std::mem::swap;

use pfd_core::Rows;

use super::{Dsgd, Update};
use crate::blocks::scale;
use crate::mixer::Mixer;
use crate::{Costs, Round};

/// u ← Au − γG and v ← Av, with θ = u/v. The columns of the mixer's A must sum to 1.
///
/// Only θ and v are kept, and u is their product. A bound that clips θ thereby clips u too, which
/// makes this a projected method.
#[derive(Clone, Copy, Debug)]
pub struct PushSum;

impl Update for PushSum {
    fn memory(&self, start: &Rows) -> Vec<Rows> {
        Denominators::memory(start)
    }

    fn bits(&self, dimension: usize) -> u64 {
        Costs::BITS_PER_NUMBER * (dimension as u64 + 1)
    }

    fn apply(
        &self,
        round: &Round,
        mixer: &mut dyn Mixer,
        gradient: &mut Rows,
        theta: &mut Rows,
        memory: &mut [Rows],
    ) {
        let denominators = Denominators::of(memory, round.threads);
        denominators.multiply(theta);
        Dsgd.apply(round, mixer, gradient, theta, &mut []);
        denominators.mix_and_divide(mixer, theta);
    }
}

/// Every agent's v.
pub(super) struct Denominators<'a> {
    current: &'a mut Rows,
    spare: &'a mut Rows,
    threads: usize,
}

impl<'a> Denominators<'a> {
    pub fn memory(start: &Rows) -> Vec<Rows> {
        vec![Rows::repeat(&[1.0], start.len()); 2]
    }

    pub fn of(memory: &'a mut [Rows], threads: usize) -> Self {
        let [current, spare] = memory else { unreachable!("the memory is the one asked for") };
        Self { current, spare, threads }
    }

    /// From θ to u.
    pub fn multiply(&self, theta: &mut Rows) {
        scale(theta, self.current.padded(), self.threads, |theta, v| theta * v);
    }

    /// v ← Av, and then from u to θ.
    pub fn mix_and_divide(self, mixer: &mut dyn Mixer, u: &mut Rows) {
        mixer.mix(self.current, 0.0, self.spare);
        swap(self.current, self.spare);
        scale(u, self.current.padded(), self.threads, |u, v| u / v);
    }
}
