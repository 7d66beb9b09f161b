//! Stochastic gradient-push (Nedić and Olshevsky, 2016).

use std::mem::swap;

use pfd_core::Rows;
use pfd_core::kernel::PaddedMut;

use super::Update;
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
        let denominators = Denominators::of(memory);
        denominators.multiply(theta);
        mixer.mix(theta, round.step, gradient);
        swap(theta, gradient);
        denominators.mix_and_divide(mixer, theta);
    }
}

/// Every agent's v.
pub(super) struct Denominators<'a> {
    current: &'a mut Rows,
    spare: &'a mut Rows,
}

impl<'a> Denominators<'a> {
    pub fn memory(start: &Rows) -> Vec<Rows> {
        vec![Rows::repeat(&[1.0], start.len()); 2]
    }

    pub fn of(memory: &'a mut [Rows]) -> Self {
        let [current, spare] = memory else { unreachable!("the memory is the one asked for") };
        Self { current, spare }
    }

    /// From θ to u.
    pub fn multiply(&self, theta: &mut Rows) {
        self.scale(theta, |theta, v| theta * v);
    }

    /// v ← Av, and then from u to θ.
    pub fn mix_and_divide(self, mixer: &mut dyn Mixer, u: &mut Rows) {
        mixer.mix(self.current, 0.0, self.spare);
        swap(self.current, self.spare);
        self.scale(u, |u, v| u / v);
    }

    fn scale(&self, rows: &mut Rows, rule: impl Fn(f64, f64) -> f64) {
        let (stride, width) = (rows.stride(), rows.width());
        // The padding after the last agent has no v, and must stay zero.
        let each = self.current.padded().iter().step_by(self.current.stride()).take(rows.len());
        pfd_core::simd::dispatch(
            #[inline(always)]
            || {
                for (row, &v) in rows.padded_mut().chunks_exact_mut(stride).zip(each) {
                    row[..width].iter_mut().for_each(|value| *value = rule(*value, v));
                }
            },
        );
    }
}
