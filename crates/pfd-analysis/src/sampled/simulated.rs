//! A problem that is simulated in Rust, as a world to be probed.

use pfd_core::kernel::{Query, Scratch};
use pfd_core::random::Key;
use pfd_core::vector::add_scaled;
use pfd_core::{Composed, Error, Loss, Population, Problem, Rows};

use super::{Answer, Probe, World};

/// The most draws under one key. Where the number of random numbers in a sample depends on θ, two
/// probes fall out of step, and meet again at the next key.
const BATCH: usize = 64;

/// Any [`Problem`] as a [`World`]. A draw is one sample for each agent.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Simulated<'a> {
    /// Where the gradients come from.
    pub problem: &'a dyn Problem,
    /// Its loss and its samples, for the risk and the optimum.
    pub parts: Option<(&'a dyn Loss, &'a dyn Population)>,
    /// The factor that the problem puts on each agent's loss, unless they are all 1.
    pub agent_weights: Option<&'a [f64]>,
    /// Roughly the nanoseconds of one sample's gradient.
    pub nanoseconds_per_sample: f64,
}

impl<'a> Simulated<'a> {
    /// With gradients alone, which take about as long as a formula.
    pub fn new(problem: &'a dyn Problem) -> Self {
        let nanoseconds_per_sample = 15.0 + problem.dimension() as f64 / 2.0;
        Self { problem, parts: None, agent_weights: None, nanoseconds_per_sample }
    }

    /// With the loss's value too.
    pub fn composed<L: Loss, P: Population>(problem: &'a Composed<L, P>) -> Self {
        Self { parts: Some((problem.loss(), problem.population())), ..Self::new(problem) }
    }

    fn gradients(&self, theta: &[f64], probe: &Probe) -> Result<Vec<f64>, Error> {
        let [theta, deployed] = [theta, probe.deployed].map(|row| Rows::repeat(row, self.agents()));
        let (mut scratch, mut out) = (Scratch::default(), vec![0.0; theta.padded().len()]);
        let mut sum = out.clone();
        for (key, batch) in batches(probe) {
            self.problem.fused_gradients(
                &Query::all(&theta, &deployed, batch, key),
                &mut scratch,
                &mut out,
            )?;
            add_scaled(&mut sum, batch as f64 / probe.draws as f64, &out);
        }
        Ok(sum
            .chunks(theta.stride())
            .take(theta.len())
            .flat_map(|row| &row[..theta.width()])
            .copied()
            .collect())
    }

    fn loss(&self, theta: &[f64], probe: &Probe) -> Option<f64> {
        let (loss, population) = self.parts?;
        let (z, mut sum) = (&mut vec![0.0; population.sample_len()], 0.0);
        for (key, batch) in batches(probe) {
            for agent in 0..self.agents() {
                let (stream, weight) =
                    (&mut key.stream(agent), self.agent_weights.map_or(1.0, |each| each[agent]));
                for _ in 0..batch {
                    population.sample(agent, probe.deployed, stream, z);
                    sum += weight * loss.value(theta, z);
                }
            }
        }
        Some(sum / (probe.draws * self.agents()) as f64)
    }
}

/// The keys and sizes of the batches that make up a probe's draws.
fn batches(probe: &Probe) -> impl Iterator<Item = (Key, usize)> {
    let Probe { key, draws, .. } = *probe;
    (0..draws).step_by(BATCH).map(move |first| (key.child(first as u64), BATCH.min(draws - first)))
}

impl World for Simulated<'_> {
    fn agents(&self) -> usize {
        self.problem.agents()
    }

    fn dimension(&self) -> usize {
        self.problem.dimension()
    }

    fn has_loss(&self) -> bool {
        self.parts.is_some()
    }

    fn nanoseconds_per_call(&self) -> f64 {
        self.nanoseconds_per_sample * self.agents() as f64
    }

    fn answer(&self, probe: &Probe) -> Result<Answer, Error> {
        let gradients = probe.gradients_at.iter().map(|theta| self.gradients(theta, probe));
        Ok(Answer {
            gradients: gradients.collect::<Result<_, _>>()?,
            loss: probe.loss_at.and_then(|theta| self.loss(theta, probe)),
            samples: (probe.draws * self.agents()) as u64,
        })
    }
}
