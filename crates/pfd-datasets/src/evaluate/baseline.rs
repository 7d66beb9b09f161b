//! The model that ignores the features.

use super::tally::Tally;
use super::{Evaluation, Performance, Prediction};
use crate::{Dataset, Examples};

/// What a class that no training row has is given, so that its log-loss is finite.
const LEAST_SHARE: f64 = 1e-15;

/// Gives every row the training rows' mean, or their commonest class and the classes' shares.
#[derive(Clone, Debug, PartialEq)]
pub struct Baseline {
    /// The mean, or the class.
    pub predicted: f64,
    /// The mean, or a logit for each class.
    scores: Vec<f64>,
}

impl Baseline {
    /// Training rows count by their weights only if test rows do, so balancing classes leaves it alone.
    pub fn fit(data: &Dataset, prediction: Prediction) -> Self {
        let train = data.train.outline().examples();
        let weight = |row| if data.test.weights().is_some() { train.weight(row) } else { 1.0 };
        let rows = || train.labels().iter().enumerate().map(|(row, &label)| (label, weight(row)));
        let total: f64 = rows().map(|(_, weight)| weight).sum();
        if prediction == Prediction::Number {
            let mean = rows().map(|(label, weight)| label * weight).sum::<f64>() / total;
            return Self { predicted: mean, scores: vec![mean] };
        }
        let last = train.labels().iter().chain(data.test.labels()).copied().fold(1.0, f64::max);
        let mut sums = vec![0.0; last as usize + 1];
        rows().for_each(|(label, weight)| sums[label as usize] += weight);
        let commonest =
            (1..sums.len()).fold(0, |most, k| if sums[k] > sums[most] { k } else { most });
        let logits = sums.iter().map(|sum| (sum / total).max(LEAST_SHARE).ln());
        Self { predicted: commonest as f64, scores: logits.collect() }
    }
}

impl Evaluation<'_> {
    /// Of the `baseline`, on rows that do not react.
    pub fn of_baseline(self, test: &Examples, baseline: &Baseline) -> Vec<Performance> {
        let mut tally = Tally::new(self);
        for (row, &label) in test.labels().iter().enumerate() {
            tally.add(row, &baseline.scores, label, test.weight(row), Some(baseline.predicted));
        }
        tally.finish()
    }
}
