//! Counting predictions against labels, one user at a time.

use pfd_core::Link;

use super::performance::{Mean, Performance};
use super::ranking::Ranking;
use super::{Evaluation, Prediction};

/// A user who moved onto the threshold is within this distance of it, which is rounding error.
const AT_THRESHOLD: f64 = 1e-6;

pub(super) struct Tally<'a> {
    evaluation: Evaluation<'a>,
    /// The score above which one of two classes is predicted.
    cut: f64,
    /// One for each subset.
    sums: Vec<Sums>,
    ranking: Ranking,
    /// The scores of the ranking's users, whose log-losses are worked out together.
    scores: Vec<f64>,
}

#[derive(Clone, Copy, Default)]
struct Sums {
    weight: f64,
    correct: f64,
    positive: f64,
    /// The log-loss of classes, or the squared error of numbers.
    loss: f64,
}

impl<'a> Tally<'a> {
    pub fn new(evaluation: Evaluation<'a>) -> Self {
        let cut = match evaluation.prediction {
            Prediction::Threshold(probability) => (probability / (1.0 - probability)).ln(),
            _ => 0.0,
        };
        let sums = vec![Sums::default(); evaluation.subsets()];
        Self { evaluation, cut, sums, ranking: Ranking::default(), scores: Vec::new() }
    }

    /// `given` is the class that the user gets, if that is not left to the scores.
    #[inline(always)]
    pub fn add(&mut self, row: usize, scores: &[f64], label: f64, weight: f64, given: Option<f64>) {
        let is_quick = self.evaluation.is_quick;
        let (predicted, loss) = match self.evaluation.prediction {
            Prediction::Number => (f64::NAN, (scores[0] - label).powi(2)),
            Prediction::Likeliest => {
                let (class, loss) = likeliest(scores, label as usize);
                (given.unwrap_or(class as f64), loss)
            }
            Prediction::Sign | Prediction::Threshold(_) => {
                let score = if let [other, own] = scores { own - other } else { scores[0] };
                if !is_quick {
                    let is_tied = given.is_some() && (score - self.cut).abs() < AT_THRESHOLD;
                    let rank = if is_tied { self.cut } else { score };
                    self.ranking.add(row, rank, label == 1.0, weight);
                    self.scores.push(score);
                }
                (given.unwrap_or(f64::from(score > self.cut)), 0.0)
            }
        };
        self.evaluation.for_subsets_of(row, |subset| {
            let sums = &mut self.sums[subset];
            sums.weight += weight;
            sums.correct += weight * f64::from(predicted == label);
            sums.positive += weight * f64::from(predicted == 1.0);
            sums.loss += weight * loss;
        });
    }

    fn add_log_losses(&mut self) {
        let users = self.ranking.users();
        let labels = Vec::from_iter(users.iter().map(|user| f64::from(user.is_positive)));
        let mut losses = vec![0.0; users.len()];
        Link::Logistic.write_values(&self.scores, &labels, &mut losses);
        for (user, loss) in users.iter().zip(losses) {
            let add = |subset: usize| self.sums[subset].loss += user.weight * loss;
            self.evaluation.for_subsets_of(user.row as usize, add);
        }
    }

    pub fn finish(mut self) -> Vec<Performance> {
        let Evaluation { prediction, is_quick, .. } = self.evaluation;
        let is_number = prediction == Prediction::Number;
        let has_two_classes = matches!(prediction, Prediction::Sign | Prediction::Threshold(_));
        let has_log_loss = !is_number && prediction != Prediction::Sign && !is_quick;
        if has_log_loss {
            self.add_log_losses();
        }
        let of_subset = |(sums, auc): (&Sums, Mean)| {
            let mean = |applies, sum| match applies {
                true => Mean { sum, weight: sums.weight },
                false => Mean::default(),
            };
            Performance {
                accuracy: mean(!is_number, sums.correct),
                auc,
                log_loss: mean(has_log_loss, sums.loss),
                positive_share: mean(has_two_classes, sums.positive),
                squared_error: mean(is_number, sums.loss),
                share_of_users: Mean { sum: sums.weight, weight: self.sums[0].weight },
            }
        };
        self.sums.iter().zip(self.ranking.areas(self.evaluation)).map(of_subset).collect()
    }
}

/// The first class with the greatest logit, and the cross-entropy of the softmax for `label`.
fn likeliest(logits: &[f64], label: usize) -> (usize, f64) {
    let best = (1..logits.len()).fold(0, |best, k| if logits[k] > logits[best] { k } else { best });
    let total: f64 = logits.iter().map(|logit| (logit - logits[best]).exp()).sum();
    (best, total.ln() + logits[best] - logits[label])
}
