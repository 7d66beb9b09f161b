//! How a model does on the test rows: for all of them and for groups, from one pass over their scores.

mod baseline;
mod effects;
mod performance;
mod ranking;
mod tally;

pub use baseline::Baseline;
pub use effects::{Effects, FeatureMove};
pub use performance::Performance;
use pfd_core::{Error, Model, ScoreLoss};
use tally::Tally;

use crate::{Examples, Reaction, TableProblem, Users};

/// How a row's scores become a prediction.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Prediction {
    /// The score is the predicted number.
    Number,
    /// The class is 1 where the score is above 0, and the score is no logit.
    Sign,
    /// The class is 1 where its probability is above this threshold.
    Threshold(f64),
    /// The class is the likeliest of many.
    Likeliest,
}

/// The test rows, divided by the values of one column.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Grouping {
    /// The column's name.
    pub column: String,
    /// The values that occur; `None` is a missing cell.
    pub values: Vec<Option<String>>,
    /// For each test row, the position of its value.
    pub of_rows: Vec<usize>,
}

/// What to measure. Each way of measuring gives a [`Performance`] for all test rows, and then one for
/// each value of each grouping.
#[derive(Clone, Copy, Debug)]
pub struct Evaluation<'a> {
    /// How scores become predictions.
    pub prediction: Prediction,
    /// The groups.
    pub groupings: &'a [Grouping],
    /// Whether to leave out the AUC and the log-loss, which cost ten times as much as the rest.
    pub is_quick: bool,
}

impl Evaluation<'_> {
    /// Of these `scores`, one for each row of `test`.
    pub fn of_scores(self, test: &Examples, scores: &[f64]) -> Vec<Performance> {
        let mut tally = Tally::new(self);
        for (row, (&score, &label)) in scores.iter().zip(test.labels()).enumerate() {
            tally.add(row, &[score], label, test.weight(row), None);
        }
        tally.finish()
    }

    /// Of `theta`, on test rows that react to it as the users of `agent` do, or with `None` not at all.
    pub fn of_model<M: Model, L: ScoreLoss, R: Reaction>(
        self,
        problem: &TableProblem<M, L, R>,
        theta: &[f64],
        agent: Option<usize>,
    ) -> Result<Vec<Performance>, Error> {
        let (test, mut tally) = (&problem.data().test, Tally::new(self));
        let rows = 0..test.labels().len();
        let total = test.weight_of(rows.clone());
        let mut visit = |users: &Users| {
            let scores = problem.model().scores(theta, &users.x)?;
            Error::check_length("the model's batch of scores", scores.len(), users.y.len())?;
            let mut given = vec![None; scores.len()];
            users.accepted.iter().for_each(|&(i, class)| given[i] = Some(class as f64));
            for (i, scores) in scores.iter().enumerate() {
                tally.add(users.rows[i], scores, users.y[i], total * users.shares[i], given[i]);
            }
            Ok(())
        };
        match agent.map(|agent| problem.deployed(agent, theta, 1.0)) {
            Some(deployed) => problem.reaction().outcomes(&deployed, test, rows, &mut visit)?,
            None => Users::in_batches(test, rows).try_for_each(|users| visit(&users))?,
        }
        Ok(tally.finish())
    }

    /// The number of performances that it gives.
    pub fn subsets(self) -> usize {
        1 + self.groupings.iter().map(|grouping| grouping.values.len()).sum::<usize>()
    }

    /// Tells `visit` the position of each performance that a test row counts in.
    #[inline(always)]
    fn for_subsets_of(self, row: usize, mut visit: impl FnMut(usize)) {
        visit(0);
        let mut first = 1;
        for grouping in self.groupings {
            visit(first + grouping.of_rows[row]);
            first += grouping.values.len();
        }
    }
}
