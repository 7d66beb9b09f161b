//! The gradient of the performative risk from a world's losses alone.

use pfd_core::Rows;
use pfd_core::vector::add_scaled;

use super::ScoredWorld;
use super::pairs::Pairs;
use super::scored::check_finite;
use crate::gradient::{Effort, Estimator, Perturbation};
use crate::{Error, Round};

/// [`crate::gradient::DerivativeFree`], with two calls of a world in each iteration.
#[derive(Debug)]
pub struct DerivativeFreeInWorld<'a> {
    world: ScoredWorld<'a>,
    perturbation: Perturbation,
    /// Those of all agents in the last iteration.
    samples: u64,
}

impl<'a> DerivativeFreeInWorld<'a> {
    /// For a world that [has losses](ScoredWorld::has_losses).
    pub fn new(world: ScoredWorld<'a>, perturbation: Perturbation) -> Self {
        Self { world, perturbation, samples: 0 }
    }
}

impl Estimator for DerivativeFreeInWorld<'_> {
    fn agents(&self) -> usize {
        self.world.agents
    }

    fn dimension(&self) -> usize {
        self.world.dimension
    }

    fn effort(&self) -> Effort {
        Effort::of_pairs(self.samples, self.world.agents)
    }

    fn estimate(
        &mut self,
        round: &Round,
        theta: &Rows,
        _: &Rows,
        _: &mut [Rows],
        out: &mut Rows,
    ) -> Result<(), Error> {
        let Pairs { radius, directions, sides } = Pairs::new(&self.perturbation, round, theta);
        out.values_mut().for_each(|value| *value = 0.0);
        self.samples = 0;
        for (side, deployed, key) in sides {
            let scores = self.world.scores(&deployed, (key, 1), &[], Some(&deployed))?;
            self.samples += scores.samples;
            for (agent, &loss) in scores.losses.iter().enumerate() {
                check_finite(agent, "the loss", &[loss])?;
                let slope = side * theta.width() as f64 * loss / (2.0 * radius);
                add_scaled(&mut out[agent], slope, &directions[agent]);
            }
        }
        Ok(())
    }
}
