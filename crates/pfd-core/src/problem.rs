//! Losses, populations, and the stochastic gradients that they give together.

use crate::random::Stream;
use crate::{Error, Query, Scratch};

/// The loss ℓ(θ; z) of a decision θ on a sample z.
pub trait Loss: Sync {
    /// ℓ(θ; z).
    fn value(&self, theta: &[f64], z: &[f64]) -> f64;

    /// Adds ∇ℓ(θ; z), the gradient in θ, to `sum`.
    fn add_gradient(&self, theta: &[f64], z: &[f64], sum: &mut [f64]);

    /// Refuses a sample that was observed, if the loss cannot take it for a θ of this `dimension`.
    fn check_sample(&self, _dimension: usize, _z: &[f64]) -> Result<(), Error> {
        Ok(())
    }
}

/// The distribution maps Dᵢ: how each agent's users answer a deployed decision.
pub trait Population: Sync {
    /// The number of agents.
    fn agents(&self) -> usize;

    /// The length of a sample.
    fn sample_len(&self) -> usize;

    /// Draws z from Dᵢ(`deployed`), with `stream` as the only source of chance.
    fn sample(&self, agent: usize, deployed: &[f64], stream: &mut Stream, z: &mut [f64]);
}

/// Where stochastic gradients come from. Use [`Composed`] unless a fused kernel is worth writing.
pub trait Problem: Sync {
    /// The number of agents.
    fn agents(&self) -> usize;

    /// The length of θ.
    fn dimension(&self) -> usize;

    /// Writes each agent's mean of ∇ℓ(θᵢ; Z) over a batch of Z ∼ Dᵢ(deployedᵢ) to `out`, which is
    /// laid out like [`Query::theta`].
    fn sample_gradients(&self, query: &Query, scratch: &mut Scratch, out: &mut [f64]);
}

/// Any loss on any population: draw a sample, differentiate, repeat.
#[derive(Clone, Debug)]
pub struct Composed<L, P> {
    loss: L,
    population: P,
    dimension: usize,
}

impl<L: Loss, P: Population> Composed<L, P> {
    /// The problem of learning a θ of length `dimension`.
    pub fn new(loss: L, population: P, dimension: usize) -> Self {
        Self { loss, population, dimension }
    }
}

impl<L: Loss, P: Population> Problem for Composed<L, P> {
    fn agents(&self) -> usize {
        self.population.agents()
    }

    fn dimension(&self) -> usize {
        self.dimension
    }

    fn sample_gradients(&self, query: &Query, scratch: &mut Scratch, out: &mut [f64]) {
        let z = scratch.numbers(self.population.sample_len());
        query.for_each(self.dimension, out, |agent, theta, deployed, gradient| {
            let mut stream = query.key.stream(agent);
            gradient.fill(0.0);
            for _ in 0..query.batch {
                self.population.sample(agent, deployed, &mut stream, z);
                self.loss.add_gradient(theta, z, gradient);
            }
            gradient.iter_mut().for_each(|sum| *sum /= query.batch as f64);
        });
    }
}

impl<L: Loss + ?Sized> Loss for &L {
    fn value(&self, theta: &[f64], z: &[f64]) -> f64 {
        (**self).value(theta, z)
    }

    fn add_gradient(&self, theta: &[f64], z: &[f64], sum: &mut [f64]) {
        (**self).add_gradient(theta, z, sum);
    }

    fn check_sample(&self, dimension: usize, z: &[f64]) -> Result<(), Error> {
        (**self).check_sample(dimension, z)
    }
}

impl<P: Population + ?Sized> Population for &P {
    fn agents(&self) -> usize {
        (**self).agents()
    }

    fn sample_len(&self) -> usize {
        (**self).sample_len()
    }

    fn sample(&self, agent: usize, deployed: &[f64], stream: &mut Stream, z: &mut [f64]) {
        (**self).sample(agent, deployed, stream, z);
    }
}
