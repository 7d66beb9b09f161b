//! How models do on test rows that react to them.

use pfd_core::vector::dot;
use pfd_core::{Link, Rows};

use super::Strategic;

/// The most agents that are scored, so that a record never costs agents × test rows.
const MOST_SCORED: usize = 100;

impl Strategic {
    /// Whether the test metrics are estimates, from a hundred evenly spaced agents.
    pub fn scores_are_estimates(&self) -> bool {
        self.reach.len() > MOST_SCORED && !self.data.test.labels().is_empty()
    }

    /// The mean over agents of θᵢ's accuracy on the whole test set as shifted by εᵢ and θᵢ.
    /// `None` for regression, or without test rows.
    pub fn test_accuracy(&self, decisions: &Rows) -> Option<f64> {
        let classifies = self.loss.link() != Link::Squared;
        classifies
            .then(|| self.test_mean(decisions, |score, y| f64::from((score > 0.0) == (y == 1.0))))?
    }

    /// Likewise the mean squared error. `None` for classification, or without test rows.
    pub fn test_error(&self, decisions: &Rows) -> Option<f64> {
        (self.loss.link() == Link::Squared)
            .then(|| self.test_mean(decisions, |score, y| (score - y).powi(2)))?
    }

    fn test_mean(&self, decisions: &Rows, measure: impl Fn(f64, f64) -> f64) -> Option<f64> {
        let test = &self.data.test;
        let of_agent = |(theta, reach): (&[f64], &f64)| -> f64 {
            let gain = reach * dot(&self.moving(theta), theta);
            let rows = test.features().iter().zip(test.labels());
            rows.map(|(x, &y)| measure(dot(x, theta) + self.reacting.share(y) * gain, y)).sum()
        };
        let (agents, scored) =
            (decisions.len().min(self.reach.len()), decisions.len().min(MOST_SCORED));
        let chosen = (0..scored).map(|k| (2 * k + 1) * agents / (2 * scored));
        let total: f64 =
            chosen.map(|agent| of_agent((&decisions[agent], &self.reach[agent]))).sum();
        (!test.labels().is_empty()).then(|| total / (scored * test.labels().len()) as f64)
    }
}
