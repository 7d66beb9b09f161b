//! Perturbed deployments, for methods that see nothing but samples.

use pfd_core::random::Stream;
use pfd_core::{Bounds, Population};

use super::{Effort, Perturbation, checked_batch};
use crate::{Error, Round};

/// Draws a fresh batch under each of the two deployments of a [`Perturbation`].
#[derive(Debug)]
pub struct Probe<'a> {
    population: &'a dyn Population,
    perturbation: Perturbation,
    batch: usize,
    direction: Vec<f64>,
    deployed: Vec<f64>,
    sample: Vec<f64>,
}

impl<'a> Probe<'a> {
    /// δ starts at `perturbation`, which must leave room for a pair within `bounds`.
    pub fn new(
        population: &'a dyn Population,
        dimension: usize,
        batch: usize,
        perturbation: f64,
        bounds: Bounds,
    ) -> Result<Self, Error> {
        Ok(Self {
            population,
            perturbation: Perturbation::new(perturbation, bounds)?,
            batch: checked_batch(batch)?,
            direction: vec![0.0; dimension],
            deployed: vec![0.0; dimension],
            sample: vec![0.0; population.sample_len()],
        })
    }

    pub(super) fn agents(&self) -> usize {
        self.population.agents()
    }

    pub(super) fn sample_len(&self) -> usize {
        self.sample.len()
    }

    pub(super) fn effort(&self) -> Effort {
        Effort { samples: 2 * self.batch as u64, deployments: 2 }
    }

    /// The u of the last visit.
    pub(super) fn direction(&self) -> &[f64] {
        &self.direction
    }

    /// The perturbation δ in this round.
    pub(super) fn radius(&self, round: &Round) -> f64 {
        self.perturbation.radius(round)
    }

    /// Calls `observe(±1/(2·batch), what was deployed, z)` for each sample.
    pub(super) fn visit(
        &mut self,
        agent: usize,
        mut stream: Stream,
        theta: &[f64],
        radius: f64,
        mut observe: impl FnMut(f64, &[f64], &[f64]),
    ) {
        Perturbation::aim(&mut stream, &mut self.direction);
        for side in [1.0, -1.0] {
            self.perturbation.place(theta, side, radius, &self.direction, &mut self.deployed);
            for _ in 0..self.batch {
                self.population.sample(agent, &self.deployed, &mut stream, &mut self.sample);
                observe(side / (2 * self.batch) as f64, &self.deployed, &self.sample);
            }
        }
    }
}
