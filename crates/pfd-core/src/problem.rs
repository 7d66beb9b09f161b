//! Losses, populations, and the stochastic gradients that they give together.

use crate::Error;
use crate::kernel::{Descent, Growth, Query, Scratch};
use crate::random::Stream;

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

    /// Draws z from Dᵢ(`deployed`), with `stream` as the only source of randomness.
    fn sample(&self, agent: usize, deployed: &[f64], stream: &mut Stream, z: &mut [f64]);
}

/// Where stochastic gradients come from. [`Composed`] makes one from a loss and a population.
pub trait Problem: Sync {
    /// The number of agents.
    fn agents(&self) -> usize;

    /// The length of θ.
    fn dimension(&self) -> usize;

    /// Overwrites `out` with the mean of ∇ℓ(`theta`; Z) over `batch` draws of Z ∼ Dᵢ(`deployed`) for
    /// agent i, with `stream` as the only source of randomness. An error ends the run.
    fn sample_gradient(
        &self,
        agent: usize,
        theta: &[f64],
        deployed: &[f64],
        batch: usize,
        stream: &mut Stream,
        out: &mut [f64],
    ) -> Result<(), Error>;

    /// The same for many agents at once, which a built-in problem replaces by a SIMD kernel.
    #[doc(hidden)]
    fn fused_gradients(
        &self,
        query: &Query,
        _: &mut Scratch,
        out: &mut [f64],
    ) -> Result<(), Error> {
        query.try_for_each(self.dimension(), out, |agent, theta, deployed, stream, out| {
            self.sample_gradient(agent, theta, deployed, query.batch, stream, out)
        })
    }

    /// For a query of all agents, writes the next θ in place of the gradients, if it has a kernel for that.
    #[doc(hidden)]
    fn fused_descent(
        &self,
        _: &Query,
        _: Descent,
        _: &mut Scratch,
        _out: &mut [f64],
    ) -> Option<Growth> {
        None
    }

    /// Whether [`Self::fused_gradients`] must be asked for all agents in one query, whatever the threads.
    #[doc(hidden)]
    fn is_vectorized(&self) -> bool {
        false
    }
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

    /// The loss of one sample.
    pub fn loss(&self) -> &L {
        &self.loss
    }

    /// Where the samples come from.
    pub fn population(&self) -> &P {
        &self.population
    }

    /// [`Problem::sample_gradient`], with `z` as the buffer for each sample.
    #[inline(always)]
    fn mean_gradient(
        &self,
        agent: usize,
        [theta, deployed]: [&[f64]; 2],
        batch: usize,
        stream: &mut Stream,
        z: &mut [f64],
        out: &mut [f64],
    ) {
        out.fill(0.0);
        for _ in 0..batch {
            self.population.sample(agent, deployed, stream, z);
            self.loss.add_gradient(theta, z, out);
        }
        out.iter_mut().for_each(|sum| *sum /= batch as f64);
    }
}

impl<L: Loss, P: Population> Problem for Composed<L, P> {
    fn agents(&self) -> usize {
        self.population.agents()
    }

    fn dimension(&self) -> usize {
        self.dimension
    }

    fn sample_gradient(
        &self,
        agent: usize,
        theta: &[f64],
        deployed: &[f64],
        batch: usize,
        stream: &mut Stream,
        out: &mut [f64],
    ) -> Result<(), Error> {
        let z = &mut vec![0.0; self.population.sample_len()];
        self.mean_gradient(agent, [theta, deployed], batch, stream, z, out);
        Ok(())
    }

    fn fused_gradients(
        &self,
        query: &Query,
        scratch: &mut Scratch,
        out: &mut [f64],
    ) -> Result<(), Error> {
        let z = scratch.numbers(self.population.sample_len());
        query.for_each(self.dimension, out, |agent, theta, deployed, out| {
            let stream = &mut query.key.stream(agent);
            self.mean_gradient(agent, [theta, deployed], query.batch, stream, z, out);
        });
        Ok(())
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
