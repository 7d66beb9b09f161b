//! The area under the ROC curve, with ties and weights.

use super::Evaluation;
use super::performance::Mean;

/// Users of two classes, to be put in the order of their scores.
#[derive(Default)]
pub(super) struct Ranking(Vec<Ranked>);

#[derive(Clone, Copy)]
struct Ranked {
    score: f64,
    weight: f64,
    row: u32,
    is_positive: bool,
}

/// The sums of one subset, while the scores rise.
#[derive(Clone, Copy, Default)]
struct Pairs {
    /// The weight of the pairs whose positive scores higher, and half that of the tied ones.
    ordered: f64,
    /// The weights of the negatives and of the positives below `score`.
    below: [f64; 2],
    /// The same at `score`.
    tied: [f64; 2],
    score: f64,
}

impl Pairs {
    #[inline]
    fn close_tie(&mut self) {
        let [negatives, positives] = std::mem::take(&mut self.tied);
        self.ordered += positives * (self.below[0] + negatives / 2.0);
        self.below = [self.below[0] + negatives, self.below[1] + positives];
    }
}

impl Ranking {
    #[inline]
    pub fn add(&mut self, row: usize, score: f64, is_positive: bool, weight: f64) {
        self.0.push(Ranked { score, weight, row: row as u32, is_positive });
    }

    /// The AUC of each subset. It has no weight where a class is absent, and is NaN if a score is.
    pub fn areas(mut self, evaluation: Evaluation) -> Vec<Mean> {
        if self.0.iter().any(|user| user.score.is_nan()) {
            return vec![Mean { sum: f64::NAN, weight: 1.0 }; evaluation.subsets()];
        }
        self.0.sort_unstable_by(|a, b| a.score.total_cmp(&b.score));
        let mut each = vec![Pairs::default(); evaluation.subsets()];
        for user in self.0 {
            evaluation.for_subsets_of(user.row as usize, |subset| {
                let pairs = &mut each[subset];
                if user.score != pairs.score {
                    pairs.close_tie();
                    pairs.score = user.score;
                }
                pairs.tied[usize::from(user.is_positive)] += user.weight;
            });
        }
        let area = |mut pairs: Pairs| {
            pairs.close_tie();
            let all = pairs.below[0] * pairs.below[1];
            if all > 0.0 { Mean { sum: pairs.ordered / all, weight: 1.0 } } else { Mean::default() }
        };
        each.into_iter().map(area).collect()
    }
}
