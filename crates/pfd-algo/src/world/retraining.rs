//! Repeated retraining on a world's samples.

use pfd_core::Rows;
use pfd_core::random::Key;

use super::refit::minimize;
use super::scored::check_finite;
use super::{Answer, Question, ScoredWorld};
use crate::deployment::Inertia;
use crate::{Costs, Error, Method};

/// [`crate::Retraining`] where expectations are not known: each round fits θ to fresh draws.
#[derive(Debug)]
pub struct RetrainingInWorld<'a> {
    world: ScoredWorld<'a>,
    draws: usize,
    damping: f64,
    inertia: Inertia,
    key: Key,
    theta: Rows,
    /// What the users react to.
    seen: Rows,
}

impl<'a> RetrainingInWorld<'a> {
    /// Starts from `start`, clipped to the bounds. In a round all agents' users answer `draws` times.
    pub fn new(
        world: ScoredWorld<'a>,
        start: &[f64],
        draws: usize,
        damping: f64,
        inertia: Inertia,
    ) -> Result<Self, Error> {
        pfd_core::Error::check_length("start", start.len(), world.dimension)?;
        pfd_core::Error::check("draws", draws as f64, draws > 0, "at least 1")?;
        pfd_core::Error::check("damping", damping, damping >= 0.0, "at least 0")?;
        let theta = Rows::from_fn(world.agents, start.len(), |_, k| world.bounds.clip(start[k]));
        Ok(Self { world, draws, damping, inertia, key: Key::new(0, 0), seen: theta.clone(), theta })
    }
}

impl Method for RetrainingInWorld<'_> {
    fn step(&mut self, round: u64) -> Result<Costs, Error> {
        let Self { world, theta, seen, damping, .. } = self;
        seen.iter_mut().for_each(|seen| self.inertia.follow(&theta[0], seen));
        let draws = world.question(seen, self.key.child(round), self.draws);
        let (mut last, mut samples) = (None, 0);
        let gradient = |phi: &[f64]| {
            let question = Question { gradients_at: &[Rows::repeat(phi, world.agents)], ..draws };
            // A world that scores by itself makes the same draws again, from the same key.
            let answer = match last.take() {
                Some(kept @ Answer::Samples(_)) => kept,
                _ => world.ask(&question)?,
            };
            let scores = world.score(last.insert(answer), &question)?;
            for (agent, gradient) in scores.gradients[0].iter().enumerate() {
                check_finite(agent, "the gradient", gradient)?;
            }
            samples = scores.samples;
            let mut mean = scores.gradients[0].mean();
            (0..phi.len()).for_each(|k| mean[k] += *damping * (phi[k] - theta[0][k]));
            Ok(mean)
        };
        let next = minimize(gradient, &theta[0], world.bounds)?;
        theta.iter_mut().for_each(|theta| theta.copy_from_slice(&next));
        Ok(Costs { samples, deployments: theta.len() as u64, ..Costs::default() })
    }

    fn use_key(&mut self, key: Key) {
        self.key = key;
    }

    fn decisions(&self) -> &Rows {
        &self.theta
    }

    fn state(&mut self) -> Vec<&mut Rows> {
        vec![&mut self.theta, &mut self.seen]
    }
}
