//! The gradient of the performative risk, with a world's response fitted from its samples.

use pfd_core::Rows;
use pfd_core::vector::add_scaled;

use super::pairs::Pairs;
use super::scored::check_finite;
use super::{Answer, ScoredWorld};
use crate::gradient::{Effort, Estimator, Perturbation, ShiftFit};
use crate::{Error, Round};

/// [`crate::gradient::LearnedResponse`], with two calls of a world in each iteration.
#[derive(Debug)]
pub struct LearnedInWorld<'a> {
    world: ScoredWorld<'a>,
    perturbation: Perturbation,
    fit: ShiftFit,
    /// Those of all agents in the last iteration.
    samples: u64,
}

impl<'a> LearnedInWorld<'a> {
    /// For a world that answers with samples of this length.
    pub fn new(world: ScoredWorld<'a>, perturbation: Perturbation, sample_len: usize) -> Self {
        Self { world, perturbation, fit: ShiftFit::new(sample_len), samples: 0 }
    }
}

impl Estimator for LearnedInWorld<'_> {
    fn agents(&self) -> usize {
        self.world.agents
    }

    fn dimension(&self) -> usize {
        self.world.dimension
    }

    fn effort(&self) -> Effort {
        Effort::of_pairs(self.samples, self.world.agents)
    }

    fn memory(&self, agents: usize) -> Vec<Rows> {
        self.fit.memory(agents, self.world.dimension)
    }

    fn estimate(
        &mut self,
        round: &Round,
        theta: &Rows,
        _: &Rows,
        memory: &mut [Rows],
        out: &mut Rows,
    ) -> Result<(), Error> {
        let Self { world, perturbation, fit, .. } = self;
        let Pairs { radius, directions, sides } = Pairs::new(perturbation, round, theta);
        let draw = |(_, deployed, key): &(f64, Rows, _)| match world
            .ask(&world.question(deployed, *key, 1))?
        {
            Answer::Samples(samples) => Ok(samples),
            Answer::Scores(_) => {
                let why = "a response is fitted to samples, but the world has given scores";
                Err(Error::Core(pfd_core::Error::Failed(why.into())))
            }
        };
        let (ahead, behind) = (draw(&sides[0])?, draw(&sides[1])?);
        let loss = world.loss_for(&ahead).and(world.loss_for(&behind))?;
        for (agent, (ahead, behind)) in ahead.batches().zip(behind.batches()).enumerate() {
            let (theta, out) = (&theta[agent], &mut out[agent]);
            out.fill(0.0);
            // A difference needs both sides.
            if ahead.len() == 0 || behind.len() == 0 {
                continue;
            }
            let samples = (ahead.len() + behind.len()) as f64;
            fit.clear();
            for (side, batch) in [(1.0, ahead), (-1.0, behind)] {
                let weight = side / (2 * batch.len()) as f64;
                for z in batch {
                    check_finite(agent, "a sample", z)?;
                    let length = fit.half_difference.len();
                    pfd_core::Error::check_length("a sample", z.len(), length)?;
                    add_scaled(&mut fit.half_difference, weight, z);
                    loss.add_gradient(theta, z, out);
                    loss.add_sample_gradient(theta, z, &mut fit.sample_gradient);
                }
            }
            fit.apply(round, (radius, &directions[agent]), memory, agent, out);
            out.iter_mut().for_each(|sum| *sum /= samples);
        }
        self.samples = ahead.count() + behind.count();
        Ok(())
    }
}
