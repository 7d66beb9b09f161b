//! Messages that are shorter than θ.

mod consensus_step;
mod top_k;

use pfd_core::random::{Stream, index, uniform};
use pfd_core::vector::sum_of;

use crate::{Costs, Error};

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

    /// public ← public + Q(θ − public). All three rows are padded with zeros, and `scratch` is overwritten.
    #[inline(always)]
    pub(crate) fn correct(
        self,
        dimension: usize,
        theta: &[f64],
        public: &mut [f64],
        scratch: &mut [f64],
        stream: &mut Stream,
    ) {
        if let Self::RandomK(k) = self {
            return add_random(k, &theta[..dimension], public, scratch, stream);
        }
        let difference = scratch;
        for (difference, (theta, public)) in difference.iter_mut().zip(theta.iter().zip(&*public)) {
            *difference = theta - public;
        }
        match self {
            Self::TopK(k) if k < dimension => top_k::add(k, theta, public, difference),
            Self::Qsgd(levels) => add_levels(levels, dimension, public, difference, stream),
            Self::Sign => {
                let size = sum_of(difference, f64::abs) / dimension as f64;
                for (public, &difference) in public[..dimension].iter_mut().zip(&*difference) {
                    *public += if difference < 0.0 { -size } else { size };
                }
            }
            _ => public.iter_mut().zip(&*difference).for_each(|(public, all)| *public += all),
        }
    }
}

/// What QSGD divides by, so that its error is less than the vector.
fn qsgd_divisor(levels: u32, dimension: usize) -> f64 {
    let ratio = (dimension as f64).sqrt() / f64::from(levels);
    1.0 + ratio.min(ratio * ratio)
}

/// Floyd's sampling, which takes exactly k draws.
#[inline(always)]
fn add_random(k: usize, theta: &[f64], public: &mut [f64], taken: &mut [f64], stream: &mut Stream) {
    taken.fill(0.0);
    for last in theta.len() - k..theta.len() {
        let drawn = index(stream, last + 1);
        let at = if taken[drawn] == 0.0 { drawn } else { last };
        taken[at] = 1.0;
        public[at] += theta[at] - public[at];
    }
}

#[inline(always)]
fn add_levels(
    levels: u32,
    dimension: usize,
    public: &mut [f64],
    difference: &[f64],
    stream: &mut Stream,
) {
    let norm = sum_of(difference, |value| value * value).sqrt();
    if norm == 0.0 {
        return;
    }
    let per_unit = f64::from(levels) / norm;
    let level = norm / (f64::from(levels) * qsgd_divisor(levels, dimension));
    // The padding stays at level 0.
    for (public, difference) in public.iter_mut().zip(difference) {
        let rounded = (difference.abs() * per_unit + uniform(stream)).floor();
        *public += (rounded * level).copysign(*difference);
    }
}

#[cfg(test)]
mod tests;
