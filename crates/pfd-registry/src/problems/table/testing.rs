//! Scoring the agents on a table's test rows.

use pfd_core::{Problem, Rows, TableLoss};
use pfd_datasets::{Evaluation, Grouping, Performance, Prediction, Target};

use super::{BuiltTable, TableSpec};
use crate::error::Error;
use crate::keys::{Section, rule};

/// The most agents that are scored, so that a record never costs agents × test rows.
const MOST_SCORED: usize = 100;
/// The agents who share one pass over the test rows.
const SCORED_TOGETHER: usize = 8;
/// Roughly the nanoseconds that a record before the last may spend on the costly measures.
const EARLY_WORK: usize = 2_000_000;
/// Those of one row's log-loss and its place in the order of scores.
const RANKING_WORK: usize = 50;
const USUAL_THRESHOLD: f64 = 0.5;

/// It enters a run's identity, since the stored records depend on it.
pub(super) fn threshold(problem: &mut Section) -> Result<f64, Error> {
    let probability = rule::number("above 0 and below 1", |value| value > 0.0 && value < 1.0);
    problem.or("threshold", USUAL_THRESHOLD, probability)
}

impl TableSpec {
    /// How scores become predictions. A threshold that nothing would use is refused.
    pub(super) fn prediction(&self, target: &Target) -> Result<Prediction, Error> {
        let (prediction, why) = match self.loss(target) {
            TableLoss::Squared => (Prediction::Number, "the squared loss"),
            TableLoss::SmoothHinge => (Prediction::Sign, "the smooth hinge"),
            TableLoss::Softmax => (Prediction::Likeliest, "the softmax"),
            _ => return Ok(Prediction::Threshold(self.threshold)),
        };
        if self.threshold == USUAL_THRESHOLD {
            return Ok(prediction);
        }
        let complaint =
            format!("is a probability of one of two classes, which {why} does not give");
        Err(Error::key("problem.threshold", complaint))
    }
}

impl BuiltTable {
    /// Whether only some of the agents are scored, even at the end.
    pub(super) fn scores_are_estimates(&self) -> bool {
        self.general.agents() > MOST_SCORED && self.test_rows() > 0
    }

    pub(super) fn test_rows(&self) -> usize {
        self.prepared.data.test.labels().len()
    }

    /// The agents' mean at a record before the last. What is costly comes from as many of them as a
    /// record can afford: under the linear shift that is the AUC and the log-loss, and otherwise all.
    pub(crate) fn early_performance(&self, decisions: &Rows) -> Option<Performance> {
        let scoring = if self.strategic.is_some() { 0 } else { decisions.width() };
        let affordable = EARLY_WORK.checked_div(self.test_rows() * (RANKING_WORK + scoring))?;
        let scored = self.scored_agents();
        let in_full = evenly_spaced(&scored, affordable.max(1));
        let mut mean = Performance::default();
        let Some(linear) = &self.strategic else {
            for agent in in_full {
                let own = self.performance(self.evaluation(&[]), &decisions[agent], Some(agent))?;
                mean.add(self.agent_weight(agent), &own[0]);
            }
            return Some(mean);
        };
        for agents in scored.chunks(SCORED_TOGETHER) {
            for (agent, scores) in agents.iter().zip(linear.test_scores_of(agents, decisions)) {
                let evaluation =
                    Evaluation { is_quick: !in_full.contains(agent), ..self.evaluation(&[]) };
                mean.add(
                    self.agent_weight(*agent),
                    &evaluation.of_scores(&self.prepared.data.test, &scores)[0],
                );
            }
        }
        Some(mean)
    }

    /// The agents' mean if all deploy `theta`, on rows that react to it or not.
    pub(super) fn performance_at(&self, theta: &[f64], reacts: bool) -> Option<Performance> {
        let mut mean = Performance::default();
        let agents = self.scored_agents().into_iter().take(if reacts { MOST_SCORED } else { 1 });
        for agent in agents {
            let own = self.performance(self.evaluation(&[]), theta, reacts.then_some(agent))?;
            mean.add(self.agent_weight(agent), &own[0]);
        }
        Some(mean)
    }

    /// Of `theta` on test rows that react as the users of `agent` do, or not at all. `None` without
    /// test rows, or if the model fails.
    pub(super) fn performance(
        &self,
        evaluation: Evaluation,
        theta: &[f64],
        agent: Option<usize>,
    ) -> Option<Vec<Performance>> {
        let test = &self.prepared.data.test;
        match (&self.strategic, agent) {
            _ if self.test_rows() == 0 => None,
            (Some(_), None) => Some(evaluation.of_scores(test, &test.scores(theta))),
            (Some(fast), Some(agent)) => {
                Some(evaluation.of_scores(test, &fast.test_scores(agent, theta)))
            }
            (None, _) => evaluation.of_model(&self.general, theta, agent).ok(),
        }
    }

    pub(super) fn evaluation<'a>(&self, groupings: &'a [Grouping]) -> Evaluation<'a> {
        Evaluation { prediction: self.prediction, groupings, is_quick: false }
    }

    pub(super) fn scored_agents(&self) -> Vec<usize> {
        evenly_spaced(&Vec::from_iter(0..self.general.agents()), MOST_SCORED)
    }

    pub(super) fn agent_weight(&self, agent: usize) -> f64 {
        self.general.agent_weights().map_or(1.0, |weights| weights[agent])
    }
}

/// All of these agents, or the middle one of each of `most` equal parts.
fn evenly_spaced(agents: &[usize], most: usize) -> Vec<usize> {
    let count = agents.len().min(most);
    (0..count).map(|k| agents[(2 * k + 1) * agents.len() / (2 * count)]).collect()
}
