//! A world together with its loss.

use pfd_core::random::Key;
use pfd_core::vector::add_scaled;
use pfd_core::{Bounds, Rows, SampleGradient};

use super::{Answer, Question, Samples, Scores, Scoring, World};
use crate::{Error, Fault, Stepwise};

/// A [`World`] whose answers are checked, and scored by a loss unless it scores them itself.
#[derive(Clone, Copy, Debug)]
pub struct ScoredWorld<'a> {
    /// Who answers.
    pub world: &'a dyn World,
    /// For a world that only draws samples.
    pub loss: Option<&'a dyn SampleGradient>,
    /// The number of agents.
    pub agents: usize,
    /// Their names, if they have any.
    pub agent_names: &'a [String],
    /// The length of θ.
    pub dimension: usize,
    /// The box that θ is kept in.
    pub bounds: Bounds,
}

impl<'a> ScoredWorld<'a> {
    /// Whether the loss's value is known, and not only its gradient.
    pub fn has_losses(&self) -> bool {
        self.world.scoring() != Scoring::Gradients
    }

    /// The scores of so many `draws` under `deployed`. They may be NaN.
    pub fn scores(
        &self,
        deployed: &Rows,
        (key, draws): (Key, usize),
        gradients_at: &[Rows],
        losses_at: Option<&Rows>,
    ) -> Result<Scores, Error> {
        let question = self.question(deployed, key, draws);
        let question = Question { gradients_at, losses_at, ..question };
        self.score(&self.ask(&question)?, &question)
    }

    /// Does one iteration of `learner` on one answer to what it has deployed.
    pub fn teach(&self, learner: &mut Stepwise, key: Key) -> Result<(), Error> {
        let gradients_at = std::slice::from_ref(learner.decisions());
        match self.ask(&Question { gradients_at, ..self.question(learner.deployed(), key, 1) })? {
            Answer::Scores(scores) => learner.descend(scores.gradients[0].iter()),
            Answer::Samples(samples) => {
                learner.observe(self.loss_for(&samples)?, Vec::from_iter(samples.batches()))
            }
        }
    }

    /// One that wants no scores yet.
    pub(super) fn question<'q>(&self, deployed: &'q Rows, key: Key, draws: usize) -> Question<'q>
    where
        'a: 'q,
    {
        let Self { bounds, agent_names, .. } = *self;
        Question { deployed, agent_names, key, draws, gradients_at: &[], losses_at: None, bounds }
    }

    /// The world's answer, if it has the shape that was asked for.
    pub(super) fn ask(&self, question: &Question) -> Result<Answer, Error> {
        let check = pfd_core::Error::check_length;
        let answer = self.world.answer(question)?;
        match &answer {
            Answer::Samples(samples) => {
                let expected = question.draws * self.agents;
                check("the world's list of batches", samples.batch_count(), expected)?;
            }
            Answer::Scores(Scores { gradients, losses, .. }) => {
                check("the list of gradients", gradients.len(), question.gradients_at.len())?;
                for rows in gradients {
                    check("the agents' list of gradients", rows.len(), self.agents)?;
                    check("a gradient", rows.width(), self.dimension)?;
                }
                if question.losses_at.is_some() {
                    check("the agents' list of losses", losses.len(), self.agents)?;
                }
            }
        }
        Ok(answer)
    }

    /// The loss for these `samples`, if it takes all that are finite.
    pub(super) fn loss_for(&self, samples: &Samples) -> Result<&dyn SampleGradient, Error> {
        let missing = || pfd_core::Error::Failed("the world's samples need a loss".into());
        let loss = self.loss.ok_or_else(missing)?;
        for (position, batch) in samples.batches().enumerate() {
            for z in batch.filter(|z| z.iter().all(|value| value.is_finite())) {
                let unfit = |cause| refusal(position % self.agents, Fault::Unfit(cause));
                loss.check_sample(self.dimension, z).map_err(unfit)?;
            }
        }
        Ok(loss)
    }

    pub(super) fn score(&self, answer: &Answer, question: &Question) -> Result<Scores, Error> {
        let samples = match answer {
            Answer::Scores(scores) => return Ok(scores.clone()),
            Answer::Samples(samples) => samples,
        };
        let loss = self.loss_for(samples)?;
        let mut gradients = Vec::from_iter(question.gradients_at.iter().map(Rows::zeros_like));
        let (mut losses, mut sum) = (vec![0.0; self.agents], vec![0.0; self.dimension]);
        for (position, batch) in samples.batches().enumerate() {
            let agent = position % self.agents;
            if batch.clone().flatten().any(|value| !value.is_finite()) {
                gradients.iter_mut().for_each(|rows| rows[agent].fill(f64::NAN));
                losses[agent] = f64::NAN;
                continue;
            }
            let weight = 1.0 / (batch.len().max(1) * question.draws) as f64;
            for (theta, gradient) in question.gradients_at.iter().zip(&mut gradients) {
                sum.fill(0.0);
                batch.clone().for_each(|z| loss.add_gradient(&theta[agent], z, &mut sum));
                add_scaled(&mut gradient[agent], weight, &sum);
            }
            if let Some(theta) = question.losses_at {
                let each = batch.map(|z| loss.value(&theta[agent], z));
                losses[agent] += weight * each.sum::<f64>();
            }
        }
        Ok(Scores { gradients, losses, samples: samples.count() })
    }
}

fn refusal(agent: usize, fault: Fault) -> Error {
    Error::Probe { agent, name: None, fault }
}

/// Refuses an agent's numbers unless all are finite.
pub(super) fn check_finite(agent: usize, what: &'static str, all: &[f64]) -> Result<(), Error> {
    crate::error::check_finite(what, all).map_err(|fault| refusal(agent, fault))
}
