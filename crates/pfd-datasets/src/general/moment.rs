//! Second moments of a linear model's outcomes, of which H is one.

use std::sync::{Arc, OnceLock};

use faer::Mat;
use pfd_core::vector::{add_scaled, dot};
use pfd_core::{At, Error, Model, Operator, Rows, ScoreLoss};

use super::matrices::{add_outer_products, scaled_rows};
use super::{Reaction, TableProblem};

/// The most numbers that are kept between products. Beyond that, users react anew for each.
const MOST_KEPT: usize = 1 << 23;

/// Rows, each with a square matrix over its scores.
type Batch = (Rows, Rows);

/// What gives a user's matrix, from the agent, the scores and the label.
type Local<'a> = Box<dyn Fn(usize, &[f64], f64, &mut [f64]) + Send + Sync + 'a>;

struct Moment<'a, M, L, R> {
    problem: &'a TableProblem<M, L, R>,
    agents: std::ops::Range<usize>,
    theta: Vec<f64>,
    deployed: Vec<f64>,
    strength: f64,
    local: Local<'a>,
    kept: OnceLock<Option<Vec<Batch>>>,
}

impl<M: Model, L: ScoreLoss, R: Reaction> Moment<'_, M, L, R> {
    fn react(&self, mut visit: impl FnMut(Batch) -> Result<(), Error>) -> Result<(), Error> {
        let (problem, at) = (
            self.problem,
            At::new(self.agents.clone(), &self.theta, &self.deployed, self.strength),
        );
        at.agents.clone().try_for_each(|agent| {
            let share = problem.share_of(agent, &at);
            problem.outcomes(agent, &at, |_, users| {
                let scores = problem.scores(at.theta, &users.x)?;
                let mut matrices = Rows::zeros(scores.len(), scores.width().pow(2));
                for (i, matrix) in matrices.iter_mut().enumerate() {
                    (self.local)(agent, &scores[i], users.y[i], matrix);
                    matrix.iter_mut().for_each(|entry| *entry *= share * users.shares[i]);
                }
                visit((users.x.clone(), matrices))
            })
        })
    }

    fn each(&self, mut visit: impl FnMut(&Batch) -> Result<(), Error>) -> Result<(), Error> {
        let kept = self.kept.get_or_init(|| {
            let rows = self.problem.data.train.outline().rows_of(self.agents.clone()).len();
            if rows * self.problem.model.inputs() > MOST_KEPT {
                return None;
            }
            let (mut kept, mut numbers) = (Vec::new(), 0);
            let all = self.react(|batch| {
                numbers += batch.0.padded().len() + batch.1.padded().len();
                kept.push(batch);
                if numbers > MOST_KEPT { Err(Error::Failed(String::new())) } else { Ok(()) }
            });
            all.ok().map(|()| kept)
        });
        match kept {
            Some(kept) => kept.iter().try_for_each(visit),
            None => self.react(|batch| visit(&batch)),
        }
    }

    /// The sum of a vector `of` each batch; NaN where the model fails.
    fn sum(&self, of: impl Fn(&Batch) -> Result<Vec<f64>, Error>) -> Vec<f64> {
        let mut sum = vec![0.0; self.theta.len()];
        let summed = self.each(|batch| of(batch).map(|part| add_scaled(&mut sum, 1.0, &part)));
        summed.map_or_else(|_| vec![f64::NAN; self.theta.len()], |()| sum)
    }

    /// The scores are linear in θ, so those under `v` are their change along it.
    fn product(&self, v: &[f64]) -> Vec<f64> {
        self.sum(|(x, matrices)| {
            self.problem.model.gradient_of(v, x, &|changes: &Rows| {
                let k = changes.width();
                Rows::from_fn(x.len(), k, |i, class| dot(&matrices[i][class * k..], &changes[i]))
            })
        })
    }

    fn diagonal(&self) -> Vec<f64> {
        let k = self.problem.model.outputs();
        self.sum(|(x, matrices)| {
            let mut squares = x.clone();
            squares.values_mut().for_each(|x| *x *= *x);
            let own = Rows::from_fn(x.len(), k, |i, class| matrices[i][class * (k + 1)]);
            self.problem.model.gradient(&self.theta, &squares, &own)
        })
    }

    fn matrix_of_inner_product(&self) -> Mat<f64> {
        let d = self.theta.len();
        let mut sum = Mat::zeros(d, d);
        let summed = self.each(|(x, weights)| {
            add_outer_products(&mut sum, 1.0, x, &scaled_rows(x, |i| weights[i][0]));
            Ok(())
        });
        summed.map_or_else(|_| Mat::full(d, d, f64::NAN), |()| sum)
    }
}

impl<M: Model, L: ScoreLoss, R: Reaction> TableProblem<M, L, R> {
    /// The mean of JᵀAJ over the outcomes, where J is the derivative of a user's scores in θ, and `local`
    /// writes the symmetric A from the agent, the scores and the label. The model must be linear.
    pub(super) fn moment<'a>(
        &'a self,
        at: &At,
        local: impl Fn(usize, &[f64], f64, &mut [f64]) + Send + Sync + 'a,
    ) -> Operator<'a> {
        let moment = Arc::new(Moment {
            problem: self,
            agents: at.agents.clone(),
            theta: at.theta.to_vec(),
            deployed: at.deployed.to_vec(),
            strength: at.strength,
            local: Box::new(local),
            kept: OnceLock::new(),
        });
        let [of_product, of_diagonal] = [(); 2].map(|()| moment.clone());
        let operator = Operator::symmetric(at.theta.len(), move |v| of_product.product(v))
            .with_diagonal(move || of_diagonal.diagonal());
        match self.is_inner_product {
            true => operator.with_matrix(move || moment.matrix_of_inner_product()),
            false => operator,
        }
    }
}
