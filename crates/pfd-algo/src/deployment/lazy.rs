//! Lazy deployment (Mendler-Dünner and others, 2020).

use pfd_core::Rows;

use super::Deployment;
use crate::{Error, Round};

/// The population sees θ only at the start of each round of steps.
#[derive(Clone, Debug)]
pub struct Lazy {
    /// Round k has ⌈scale·k^growth⌉ steps.
    scale: f64,
    growth: f64,
    /// The next round and its first iteration. They follow from t, so checkpoints need not hold them.
    next: (u64, u64),
}

impl Lazy {
    /// Rounds of `steps` steps.
    pub fn every(steps: u64) -> Result<Self, Error> {
        let scale =
            pfd_core::Error::check("the steps in a round", steps as f64, steps > 0, "at least 1")?;
        Ok(Self { scale, growth: 0.0, next: (1, 1) })
    }

    /// Round k has ⌈kᵅ⌉ steps, with α = `growth`.
    pub fn growing(growth: f64) -> Result<Self, Error> {
        Ok(Self {
            scale: 1.0,
            growth: pfd_core::Error::check("growth", growth, growth >= 0.0, "at least 0")?,
            next: (1, 1),
        })
    }

    /// The length of every round, unless they grow.
    pub fn period(&self) -> Option<u64> {
        (self.growth == 0.0).then_some(self.scale as u64)
    }

    /// About the length of the round that holds `iteration`.
    pub fn lag_at(&self, iteration: f64) -> f64 {
        self.scale * ((1.0 + self.growth) * iteration).powf(self.growth / (1.0 + self.growth))
    }

    fn starts_a_round(&mut self, iteration: u64) -> bool {
        if self.growth == 0.0 {
            return (iteration - 1).is_multiple_of(self.scale as u64);
        }
        if iteration.saturating_add(self.length(self.next.0 - 1)) <= self.next.1 {
            self.next = (1, 1);
        }
        while self.next.1 < iteration {
            self.next = (self.next.0 + 1, self.next.1.saturating_add(self.length(self.next.0)));
        }
        self.next.1 == iteration
    }

    fn length(&self, round: u64) -> u64 {
        (round as f64).powf(self.growth).ceil() as u64
    }
}

impl Deployment for Lazy {
    fn show(&mut self, round: &Round, offered: &Rows, seen: &mut Rows) -> bool {
        let deploys = self.starts_a_round(round.iteration);
        if deploys {
            seen.copy_from(offered);
        }
        deploys
    }

    fn is_scheduled(&self) -> bool {
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounds_start_at_the_sums_of_their_lengths_in_any_order_of_asking() {
        for (mut lazy, starts) in
            [(Lazy::every(7), vec![1, 8, 15]), (Lazy::growing(1.5), vec![1, 2, 5, 11, 19])]
                .map(|(lazy, starts)| (lazy.unwrap(), starts))
        {
            for iteration in (1..=20).chain((1..=20).rev()) {
                assert_eq!(lazy.starts_a_round(iteration), starts.contains(&iteration));
            }
        }
    }
}
