//! How models do on test rows that react to them.

use pfd_core::vector::dot;
use pfd_core::{Link, Rows};

use super::Strategic;

/// The most agents that are scored, so that a record never costs agents × test rows.
const MOST_SCORED: usize = 100;

impl Strategic {
    /// Whether the test metrics are estimates, from a hundred evenly spaced agents.
    pub fn scores_are_estimates(&self) -> bool {
        self.signed_epsilon.len() > MOST_SCORED && !self.data.test.labels().is_empty()
    }

    /// The mean over agents of θᵢ's accuracy on the whole test set as shifted by εᵢ and θᵢ.
    /// `None` for regression, or without test rows.
    pub fn test_accuracy(&self, decisions: &Rows) -> Option<f64> {
        if self.loss.link() == Link::Squared {
            return None;
        }
        self.test_mean(decisions, |score, y| f64::from((score > 0.0) == (y == 1.0)))
    }

    /// The mean squared error, averaged as in [`Self::test_accuracy`]. `None` for classification, or without test rows.
    pub fn test_error(&self, decisions: &Rows) -> Option<f64> {
        if self.loss.link() != Link::Squared {
            return None;
        }
        self.test_mean(decisions, |score, y| (score - y).powi(2))
    }

    /// The score that `theta` gives each test row, once it has reacted as the users of `agent` do.
    pub fn test_scores(&self, agent: usize, theta: &[f64]) -> Vec<f64> {
        self.reacted(agent, theta, self.data.test.scores(theta))
    }

    /// The same for each of some `agents` and its row of `decisions`, from one pass over the test rows.
    #[doc(hidden)]
    pub fn test_scores_of(&self, agents: &[usize], decisions: &Rows) -> Vec<Vec<f64>> {
        let (test, thetas) = (
            &self.data.test,
            Rows::from_fn(agents.len(), decisions.width(), |n, k| decisions[agents[n]][k]),
        );
        let each = agents.iter().zip(test.scores_of(0..test.labels().len(), &thetas));
        each.map(|(&agent, scores)| self.reacted(agent, &decisions[agent], scores)).collect()
    }

    fn reacted(&self, agent: usize, theta: &[f64], mut scores: Vec<f64>) -> Vec<f64> {
        let gain = self.signed_epsilon[agent] * dot(&self.moving(theta), theta);
        let rows = scores.iter_mut().zip(self.data.test.labels());
        rows.for_each(|(score, &y)| *score += self.reacting.share(y) * gain);
        scores
    }

    /// The mean of `measure(score, label)` over the scored agents, by their weights, and the test rows.
    fn test_mean(&self, decisions: &Rows, measure: impl Fn(f64, f64) -> f64) -> Option<f64> {
        let test = &self.data.test;
        if test.labels().is_empty() {
            return None;
        }
        let of_agent = |agent: usize| -> f64 {
            let rows = self.test_scores(agent, &decisions[agent]).into_iter().zip(test.labels());
            rows.map(|(score, &y)| measure(score, y)).sum()
        };
        let agents = decisions.len().min(self.signed_epsilon.len());
        let scored = decisions.len().min(MOST_SCORED);
        let evenly_spaced = (0..scored).map(|k| (2 * k + 1) * agents / (2 * scored));
        let weight = |agent: usize| self.weight_of(agent..agent + 1);
        let total: f64 = evenly_spaced.clone().map(|agent| weight(agent) * of_agent(agent)).sum();
        Some(total / (evenly_spaced.map(weight).sum::<f64>() * test.labels().len() as f64))
    }
}
