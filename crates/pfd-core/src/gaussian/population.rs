//! The Gaussian population.

use std::ops::Range;

use crate::random::{Stream, normal};
use crate::vector::sum_of;
use crate::{Error, LANES, Population, Sensitivities};

/// Dᵢ(θ) = N(z̄ᵢ + εᵢθ, σ²I), with the same z̄ᵢ in every coordinate.
#[derive(Clone, Debug, PartialEq)]
pub struct GaussianPopulation {
    /// z̄ᵢ, and a register of zeros so that a kernel can load from any agent on.
    pub(super) means: Vec<f64>,
    /// εᵢ, padded alike.
    pub(super) slopes: Vec<f64>,
    pub(super) deviation: f64,
    pub(super) dimension: usize,
}

impl GaussianPopulation {
    /// `means` holds one z̄ for all agents, or one for each.
    pub fn new(
        means: &[f64],
        sensitivities: &Sensitivities,
        variance: f64,
        dimension: usize,
    ) -> Result<Self, Error> {
        let agents = sensitivities.each().len();
        let means = if let [mean] = *means { &vec![mean; agents] } else { means };
        Error::check_length("mean", means.len(), agents)?;
        Error::check("dimension", dimension as f64, dimension > 0, "at least 1")?;
        for &mean in means {
            Error::check("mean", mean, true, "finite")?;
        }
        Ok(Self {
            means: [means, &[0.0; LANES]].concat(),
            slopes: [sensitivities.each(), &[0.0; LANES]].concat(),
            deviation: Error::check("variance", variance, variance >= 0.0, "at least 0")?.sqrt(),
            dimension,
        })
    }

    /// Every z̄ᵢ.
    pub fn means(&self) -> &[f64] {
        &self.means[..self.agents()]
    }

    /// How far each agent's mean moves for a unit of θ.
    pub fn slopes(&self) -> &[f64] {
        &self.slopes[..self.agents()]
    }

    /// σ².
    pub fn variance(&self) -> f64 {
        self.deviation * self.deviation
    }

    /// The means of z̄ᵢ and of the slopes.
    pub(super) fn mean_and_slope(&self, agents: Range<usize>) -> (f64, f64) {
        let mean =
            |values: &[f64]| sum_of(&values[agents.clone()], |value| value) / agents.len() as f64;
        (mean(&self.means), mean(&self.slopes))
    }

    /// The mean over agents of `term(z̄ᵢ, εᵢ)`.
    pub(super) fn average(&self, agents: Range<usize>, term: impl Fn(f64, f64) -> f64) -> f64 {
        let pairs = self.means[agents.clone()].iter().zip(&self.slopes[agents.clone()]);
        pairs.map(|(&mean, &slope)| term(mean, slope)).sum::<f64>() / agents.len() as f64
    }
}

impl Population for GaussianPopulation {
    fn agents(&self) -> usize {
        self.means.len() - LANES
    }

    fn sample_len(&self) -> usize {
        self.dimension
    }

    fn sample(&self, agent: usize, deployed: &[f64], stream: &mut Stream, z: &mut [f64]) {
        for (z, theta) in z.iter_mut().zip(deployed) {
            *z = self.means[agent] + self.slopes[agent] * theta + self.deviation * normal(stream);
        }
    }
}
