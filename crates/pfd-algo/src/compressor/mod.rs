//! Messages that are shorter than θ.

mod consensus_step;
mod sender;
mod top_k;

use std::ops::Add;

use pfd_core::Rows;
use pfd_core::random::{Key, uniform};
use pfd_core::simd::{Simd, Wide, WithSimd};
use sender::Sender;

use crate::{Costs, Error};

/// The most agents in a group, and the most numbers in their θ, so that their rows stay in the nearest cache.
const GROUP_AGENTS: usize = 32;
const GROUP_NUMBERS: usize = 1280;

/// Q: what an agent sends in the place of a vector of length d.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Compressor {
    /// The vector as it is.
    None,
    /// The k coordinates of the largest size. Of equal ones, the first are taken.
    TopK(usize),
    /// k coordinates at random, unscaled, from a seed that both ends know.
    RandomK(usize),
    /// Each size rounded at random to one of s levels of the norm, and divided by 1 + min(d/s², √d/s).
    Qsgd(u32),
    /// The signs, times the mean size. One bit cannot say 0, which counts as positive.
    Sign,
}

impl Compressor {
    /// The size of one message.
    pub fn bits(self, dimension: usize) -> u64 {
        let (number, d) = (Costs::BITS_PER_NUMBER, dimension as u64);
        let bits_to_choose = |among: u64| u64::from(among.next_power_of_two().ilog2());
        match self {
            Self::None => number * d,
            Self::TopK(k) => k as u64 * (number + bits_to_choose(d)),
            Self::RandomK(k) => k as u64 * number,
            Self::Qsgd(levels) => number + d * (1 + bits_to_choose(u64::from(levels) + 1)),
            Self::Sign => number + d,
        }
    }

    pub(crate) fn checked(self, dimension: usize) -> Result<Self, Error> {
        let (name, value, most, range) = match self {
            Self::TopK(k) | Self::RandomK(k) => ("k", k, dimension, "from 1 to the length of θ"),
            Self::Qsgd(levels) => ("the levels", levels as usize, usize::MAX, "at least 1"),
            Self::None | Self::Sign => return Ok(self),
        };
        pfd_core::Error::check(name, value as f64, (1..=most).contains(&value), range)?;
        Ok(self)
    }
}

/// What QSGD divides by, so that its error is less than the vector.
fn qsgd_divisor(levels: u32, dimension: usize) -> f64 {
    let ratio = (dimension as f64).sqrt() / f64::from(levels);
    1.0 + ratio.min(ratio * ratio)
}

/// θ ← θ − γG, then θ̂ ← θ̂ + Q(θ − θ̂), for consecutive agents. G is overwritten.
pub(crate) struct StepAndSend<'a> {
    pub compressor: Compressor,
    pub dimension: usize,
    pub step: f64,
    /// Agent i draws from `key.stream(i)`.
    pub key: Key,
    pub first_agent: usize,
    /// θ, θ̂ and G, with their padding.
    pub rows: [&'a mut [f64]; 3],
}

impl StepAndSend<'_> {
    /// Rows of one number have no padding, and only QSGD changes such a message.
    #[inline(always)]
    fn on_single_numbers(self) {
        let [theta, public, gradient] = self.rows;
        for (row, (theta, (public, gradient))) in
            theta.iter_mut().zip(public.iter_mut().zip(gradient)).enumerate()
        {
            *theta -= self.step * *gradient;
            let mut message = *theta - *public;
            if let Compressor::Qsgd(levels) = self.compressor {
                let (per_unit, level) = qsgd_scales(levels, 1, message * message);
                let uniform = uniform(&mut self.key.stream(self.first_agent + row));
                message = ((message.abs() * per_unit + uniform).floor() * level).copysign(message);
            }
            *public += message;
        }
    }
}

impl WithSimd for StepAndSend<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        if self.dimension == 1 {
            return self.on_single_numbers();
        }
        let Self { compressor, dimension, step, key, first_agent, mut rows } = self;
        let (stride, zero) = (Rows::stride_for(dimension), Wide::splat(simd, 0.0));
        let agents = rows[0].len() / stride;
        // Each pass serves a group of agents, who do not wait for each other, before the next one starts.
        let group = (GROUP_NUMBERS / stride).clamp(1, GROUP_AGENTS);
        let mut sums = [0.0; GROUP_AGENTS];
        for first in (0..agents).step_by(group) {
            let group = first..agents.min(first + group);
            if let Compressor::TopK(k) = compressor {
                top_k::step_and_send(simd, k, dimension, step, &mut rows, group);
                continue;
            }
            for (agent, sum) in group.clone().zip(&mut sums) {
                let mut sender = Sender::new(simd, &mut rows, agent, stride);
                let mut stream = key.stream(first_agent + agent);
                match compressor {
                    Compressor::Sign => {
                        *sum = sender.step(step, Wide::abs, Add::add).iter().sum();
                        sender.notes.as_flattened_mut()[dimension..].fill(-1.0);
                    }
                    Compressor::Qsgd(_) => {
                        *sum = sender.step(step, square, Add::add).iter().sum();
                        sender.draw_uniform(stream);
                    }
                    _ => {
                        sender.step(step, |_| zero, |_, folded| folded);
                        if let Compressor::RandomK(k) = compressor {
                            sender.draw(k, dimension, &mut stream);
                        }
                    }
                }
            }
            for (agent, &sum) in group.zip(&sums) {
                let mut sender = Sender::new(simd, &mut rows, agent, stride);
                match compressor {
                    Compressor::Sign => sender.send_signs(sum / dimension as f64),
                    Compressor::Qsgd(levels) => {
                        let (per_unit, level) = qsgd_scales(levels, dimension, sum);
                        sender.send_levels(per_unit, level);
                    }
                    _ => sender.send_noted(f64::from(compressor != Compressor::None)),
                }
            }
        }
    }
}

#[inline(always)]
fn square<S: Simd>(value: Wide<S>) -> Wide<S> {
    value * value
}

/// The levels in a unit, and what one level stands for, in a vector of this squared norm.
#[inline(always)]
fn qsgd_scales(levels: u32, dimension: usize, squared_norm: f64) -> (f64, f64) {
    let norm = squared_norm.sqrt();
    let per_unit = if norm == 0.0 { 0.0 } else { f64::from(levels) / norm };
    (per_unit, norm / (f64::from(levels) * qsgd_divisor(levels, dimension)))
}

#[cfg(test)]
mod tests;
