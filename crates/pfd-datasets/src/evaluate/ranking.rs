//! The area under the ROC curve, with ties and weights.

use super::Evaluation;
use super::performance::Mean;

/// Users of two classes, to be put in the order of their scores.
#[derive(Default)]
pub(super) struct Ranking(Vec<Ranked>);

#[derive(Clone, Copy)]
pub(super) struct Ranked {
    score: f64,
    pub weight: f64,
    pub row: u32,
    pub is_positive: bool,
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

    /// In the order in which they were added.
    pub fn users(&self) -> &[Ranked] {
        &self.0
    }

    /// By rising score. Plain integers sort fastest, so the first bits of the score come first, with the
    /// user's position in the rest. The second sort then finds next to nothing to do.
    fn sorted(&self) -> Vec<Ranked> {
        let positions = self.0.len().next_power_of_two() as u64 - 1;
        let key = |(position, user): (u64, &Ranked)| {
            let bits = user.score.to_bits();
            let rising = if user.score.is_sign_negative() { !bits } else { bits | 1 << 63 };
            rising & !positions | position
        };
        let mut keys = Vec::from_iter((0..).zip(&self.0).map(key));
        keys.sort_unstable();
        let mut users = Vec::from_iter(keys.iter().map(|key| self.0[(key & positions) as usize]));
        users.sort_by(|a, b| a.score.total_cmp(&b.score));
        users
    }

    /// The AUC of each subset. It has no weight where a class is absent, and is NaN if a score is.
    pub fn areas(self, evaluation: Evaluation) -> Vec<Mean> {
        if self.0.iter().any(|user| user.score.is_nan()) {
            return vec![Mean { sum: f64::NAN, weight: 1.0 }; evaluation.subsets()];
        }
        let mut each = vec![Pairs::default(); evaluation.subsets()];
        for user in self.sorted() {
            evaluation.for_subsets_of(user.row as usize, |subset| {
                let pairs = &mut each[subset];
                if user.score != pairs.score {
                    pairs.close_tie();
                    pairs.score = user.score;
                }
                let positive = user.weight * f64::from(user.is_positive);
                pairs.tied = [pairs.tied[0] + (user.weight - positive), pairs.tied[1] + positive];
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
