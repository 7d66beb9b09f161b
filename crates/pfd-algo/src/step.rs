//! Step sizes, and what else changes from one iteration to the next.

use pfd_core::random::Key;

use crate::Error;

/// The rule for γ_t.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(untagged))]
pub enum Step {
    /// The same γ throughout.
    Constant(f64),
    /// γ_t = a₀/(a₁ + t)^p, which falls more slowly than 1/t.
    // Untagged variants are tried in order, and `Decaying` would accept these fields too.
    Power {
        /// The numerator.
        a0: f64,
        /// The delay, which holds the early steps down.
        a1: f64,
        /// p, between 0 and 1.
        power: f64,
    },
    /// γ_t = a₀/(a₁ + t).
    Decaying {
        /// The numerator, which sets the late steps.
        a0: f64,
        /// The delay, which holds the early steps down.
        a1: f64,
    },
}

impl Step {
    /// γ_t, for t from 1.
    #[inline]
    pub fn at(self, iteration: u64) -> f64 {
        match self {
            Self::Constant(step) => step,
            Self::Decaying { a0, a1 } => a0 / (a1 + iteration as f64),
            Self::Power { a0, a1, power } => a0 / (a1 + iteration as f64).powf(power),
        }
    }

    /// The rule whose every step is `factor` times as large.
    pub fn scaled(self, factor: f64) -> Self {
        match self {
            Self::Constant(step) => Self::Constant(factor * step),
            Self::Decaying { a0, a1 } => Self::Decaying { a0: factor * a0, a1 },
            Self::Power { a0, a1, power } => Self::Power { a0: factor * a0, a1, power },
        }
    }

    /// The iteration from which γ_t is at most `size`; `None` if it never is.
    pub fn falls_to(self, size: f64) -> Option<f64> {
        let iteration = match self {
            Self::Constant(step) => return (step <= size).then_some(0.0),
            Self::Decaying { a0, a1 } => a0 / size - a1,
            Self::Power { a0, a1, power } => (a0 / size).powf(power.recip()) - a1,
        };
        (size > 0.0 && iteration.is_finite()).then_some(iteration.max(0.0))
    }

    /// About γ₁ + … + γ_t: the time for which a run has followed its flow.
    pub fn sum_to(self, iteration: u64) -> f64 {
        match self {
            Self::Constant(step) => step * iteration as f64,
            Self::Decaying { a0, a1 } => a0 * (iteration as f64 / (a1 + 0.5)).ln_1p(),
            Self::Power { a0, a1, power } => {
                let integral = |t: f64| (a1 + 0.5 + t).powf(1.0 - power) / (1.0 - power);
                a0 * (integral(iteration as f64) - integral(0.0))
            }
        }
    }

    /// Returns the rule if all its steps are positive and finite.
    pub fn checked(self) -> Result<Self, Error> {
        match self {
            Self::Constant(step) => pfd_core::Error::check("step", step, step > 0.0, "above 0")?,
            Self::Decaying { a0, a1 } => {
                pfd_core::Error::check("a0", a0, a0 > 0.0, "above 0")?;
                pfd_core::Error::check("a1", a1, a1 >= 0.0, "at least 0")?
            }
            Self::Power { a0, a1, power } => {
                Self::Decaying { a0, a1 }.checked()?;
                let is_valid = power > 0.0 && power < 1.0;
                pfd_core::Error::check("power", power, is_valid, "between 0 and 1")?
            }
        };
        Ok(self)
    }
}

/// One iteration, as the parts of a method see it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Round {
    /// t, from 1.
    pub iteration: u64,
    /// γ_t.
    pub step: f64,
    /// The key of this iteration's samples.
    pub key: Key,
    /// The key of the next iteration's samples, whose rows a kernel fetches early.
    pub(crate) next_key: Key,
    /// The key of the network's random events, which is the same in every iteration.
    pub network_key: Key,
    /// The agent in the first row, which is 0 unless the agents are spread over processes.
    pub first_agent: usize,
    /// How many of rayon's threads the iteration may use. That must change no result.
    pub threads: usize,
}
