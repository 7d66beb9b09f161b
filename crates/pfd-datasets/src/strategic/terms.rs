//! The training rows under one decision and one deployment, a block at a time.

use std::ops::Range;

use pfd_core::vector::dot;
use pfd_core::{Link, Rows};

use super::Strategic;
use super::moment::Moved;
use crate::Examples;

/// The most numbers in the rows of a block, so that a second pass finds them in the cache.
const BLOCK_NUMBERS: usize = 16_384;

/// Consecutive rows, with a number for each in every list.
pub(super) struct Terms<'a> {
    examples: &'a Examples,
    link: Link,
    rows: Range<usize>,
    /// Its agent's factor on fᵢ.
    pub agent_weights: Vec<f64>,
    /// Its share of the mean: its agent's, divided among that agent's rows by their weights.
    pub weights: Vec<f64>,
    /// The signed ε of this user; 0 if the user does not react.
    pub epsilons: Vec<f64>,
    /// ⟨background + x + epsilon·shift, θ⟩.
    scores: Vec<f64>,
}

impl Strategic {
    /// The rows of `agents` that are held here, each moved by its epsilon times `shift`, and scored by `theta`.
    pub(super) fn terms(
        &self,
        agents: Range<usize>,
        theta: &[f64],
        shift: &[f64],
    ) -> impl Iterator<Item = Terms<'_>> + use<'_> {
        let (train, count) = (&self.data.train, agents.len() as f64);
        let (examples, all) = (train.examples(), train.rows_of(agents.clone()));
        let (gain, theta) = (dot(shift, theta), Rows::repeat(theta, 1));
        let size = if examples.is_sparse() {
            256
        } else {
            (BLOCK_NUMBERS / examples.width()).clamp(8, 256)
        };
        let (mut agent, mut of_unit) = (agents.start, None);
        all.clone().step_by(size).map(move |first| {
            let rows = first..all.end.min(first + size);
            let [mut agent_weights, mut weights, mut epsilons] =
                [(); 3].map(|()| Vec::with_capacity(size));
            while weights.len() < rows.len() {
                let (shard, agent_weight) = (train.of(agent), self.weight_of(agent..agent + 1));
                let own = first + weights.len()..shard.end.min(rows.end);
                let unit = *of_unit.get_or_insert_with(|| {
                    agent_weight / (count * examples.weight_of(shard.clone()))
                });
                let epsilon = self.signed_epsilon[agent];
                epsilons.extend(
                    examples.labels()[own.clone()]
                        .iter()
                        .map(|&y| epsilon * self.reacting.share(y)),
                );
                weights.extend(own.map(|row| unit * examples.weight(row)));
                agent_weights.resize(weights.len(), agent_weight);
                if shard.end <= rows.end {
                    (agent, of_unit) = (agent + 1, None);
                }
            }
            let mut scores = examples.scores_of(rows.clone(), &theta).remove(0);
            scores.iter_mut().zip(&epsilons).for_each(|(score, epsilon)| *score += epsilon * gain);
            Terms {
                examples,
                link: self.loss.link(),
                rows,
                agent_weights,
                weights,
                epsilons,
                scores,
            }
        })
    }
}

impl<'a> Terms<'a> {
    /// ℓ, the loss of each score.
    pub fn losses(&self) -> Vec<f64> {
        let mut losses = vec![0.0; self.rows.len()];
        self.link.write_values(
            &self.scores,
            &self.examples.labels()[self.rows.clone()],
            &mut losses,
        );
        losses
    }

    /// ℓ′ and ℓ″.
    pub fn derivatives(&self) -> [Vec<f64>; 2] {
        let [mut slopes, mut curvatures] = [(); 2].map(|()| vec![0.0; self.rows.len()]);
        let labels = &self.examples.labels()[self.rows.clone()];
        self.link.write_derivatives(&self.scores, labels, [&mut slopes, &mut curvatures]);
        [slopes, curvatures]
    }

    /// Each of the `values` times its row's weight.
    pub fn weighted(&self, values: &[f64]) -> Vec<f64> {
        values.iter().zip(&self.weights).map(|(value, weight)| value * weight).collect()
    }

    /// `sum` + Σ ε·value. It adds one row after another, so blocks change no bit.
    pub fn add_moving(&self, sum: f64, values: &[f64]) -> f64 {
        values.iter().zip(&self.epsilons).fold(sum, |sum, (value, epsilon)| sum + value * epsilon)
    }

    /// Adds each row, without the background, times its one of the `factors`.
    pub fn add_rows(&self, factors: &[f64], sum: &mut [f64]) {
        self.examples.add_rows(self.rows.start, factors, sum);
    }

    /// The rows as the summands of a second moment with these `weights`.
    pub fn moved(&self, weights: &[f64]) -> impl Iterator<Item = Moved<'a>> {
        let (examples, each) = (self.examples, self.epsilons.iter().zip(weights));
        self.rows.clone().zip(each).map(|(row, (&epsilon, &weight))| Moved {
            x: examples.row(row),
            epsilon,
            weight,
        })
    }
}
