//! Exact expectations of a linear model under [`Resample`], over all pairs of a row and a partner.
//!
//! A pair's scores are those of the features that the row keeps plus those of the ones that it takes,
//! so no pair's row is ever formed. A user who stays is their own partner.

use std::ops::Range;

use faer::Mat;
use pfd_core::dense::product;
use pfd_core::random::Stream;
use pfd_core::vector::add_scaled;
use pfd_core::{
    Analyzable, At, Derivatives, Error, Expectations, Model, Operator, Problem, Products, Rows,
    ScoreLoss, differences,
};

use super::matrices::{add_outer_products, as_matrix, scaled_rows};
use super::{TableProblem, Users};
use crate::responses::Resample;

/// The most numbers in a shard, which is held densely while its pairs are summed.
const MOST_NUMBERS: usize = 1 << 22;
/// The pairs times the scores of each beyond which a gradient takes milliseconds.
const COSTLY: usize = 200_000;

/// A [`TableProblem`] under [`Resample`], whose expectations pair every row with every other of its shard.
#[derive(Clone, Debug)]
pub struct Resampled<M, L>(TableProblem<M, L, Resample>);

/// One shard under one decision and one deployment. The shares include the agent's.
struct Shard {
    users: Users,
    share: f64,
    /// The rows without their movable features, and with nothing else; and the scores that each part adds.
    parts: [Rows; 2],
    scores: [Rows; 2],
    chances: Vec<f64>,
    /// In the deployed model's scores.
    chance_slopes: Rows,
}

impl Shard {
    /// Tells `visit` each row and partner, their scores, their share and its derivative in the row's chance.
    fn each_pair(&self, mut visit: impl FnMut([usize; 2], &[f64], [f64; 2])) {
        let (shares, mut scores) = (&self.users.shares, vec![0.0; self.scores[0].width()]);
        for (i, (kept, &chance)) in self.scores[0].iter().zip(&self.chances).enumerate() {
            let (own, partners) =
                (self.share * shares[i], if chance > 0.0 { 0..shares.len() } else { i..i + 1 });
            for j in partners {
                scores
                    .iter_mut()
                    .zip(kept)
                    .zip(&self.scores[1][j])
                    .for_each(|((sum, a), b)| *sum = a + b);
                let stays = f64::from(i == j);
                let slope = own * (shares[j] - stays);
                visit([i, j], &scores, [own * stays + chance * slope, slope]);
            }
        }
    }
}

impl<M: Model, L: ScoreLoss> Resampled<M, L> {
    /// The most rows in a shard.
    pub const MOST_ROWS: usize = 1000;

    /// `None` unless the model is linear and the shards are small enough.
    pub fn new(problem: TableProblem<M, L, Resample>) -> Option<Self> {
        let largest = problem.data.train.sizes().into_iter().max()?;
        let is_small =
            largest <= Self::MOST_ROWS && largest * problem.model.inputs() <= MOST_NUMBERS;
        (is_small && problem.model.is_linear()).then_some(Self(problem))
    }

    fn each_shard(
        &self,
        at: &At,
        mut visit: impl FnMut(&Shard) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let (problem, train) = (&self.0, &self.0.data.train);
        let of_nothing = problem.scores(at.theta, &self.empty_row())?;
        at.agents.clone().try_for_each(|agent| {
            let (examples, rows) = (train.examples(), train.of(agent));
            let total = examples.weight_of(rows.clone());
            let shares = rows.clone().map(|row| examples.weight(row) / total).collect();
            let users = Users { shares, ..Users::of(examples, rows.collect()) };
            let (mut kept, mut taken) = (users.x.clone(), users.x.zeros_like());
            for (kept, taken) in kept.iter_mut().zip(taken.iter_mut()) {
                problem
                    .reaction
                    .movable
                    .iter()
                    .for_each(|&k| taken[k] += std::mem::take(&mut kept[k]));
            }
            let mut scores = [problem.scores(at.theta, &kept)?, problem.scores(at.theta, &taken)?];
            scores[1].iter_mut().for_each(|scores| add_scaled(scores, -1.0, &of_nothing[0]));
            let deployed = problem.deployed(agent, at.deployed, at.strength);
            let (chances, chance_slopes) = problem.reaction.chances(&deployed, &users)?;
            let share = problem.share_of(agent, at);
            visit(&Shard { users, share, parts: [kept, taken], scores, chances, chance_slopes })
        })
    }

    fn empty_row(&self) -> Rows {
        Rows::zeros(1, self.0.model.inputs())
    }

    /// The sum of a vector `of` each shard; NaN where the model fails.
    fn sum(&self, at: &At, of: impl Fn(&Shard, &mut [f64]) -> Result<(), Error>) -> Vec<f64> {
        let mut sum = vec![0.0; at.theta.len()];
        let summed = self.each_shard(at, |shard| of(shard, &mut sum));
        summed.map_or_else(|_| vec![f64::NAN; at.theta.len()], |()| sum)
    }

    /// H without the penalty, and B, of the model s = ⟨x, θ⟩.
    fn matrices(&self, at: &At) -> Result<Derivatives, Error> {
        let (d, loss) = (at.theta.len(), &self.0.loss);
        let (mut hessian, mut feedback) = (Mat::zeros(d, d), Mat::zeros(d, d));
        self.each_shard(at, |shard| {
            let (n, [kept, taken]) = (shard.chances.len(), &shard.parts);
            // Each pair's share·ℓ″, and the derivative of its share·ℓ′ in the row's deployed score.
            let [mut bends, mut pulls] = [(); 2].map(|()| Rows::zeros(n, n));
            let mut partner_bends = vec![0.0; n];
            shard.each_pair(|[i, j], score, [share, in_chance]| {
                let (y, mut bend, mut slope) = (shard.users.y[i], [0.0], [0.0]);
                loss.hessian_product(score, y, &[share], &mut bend);
                loss.gradient(score, y, &mut slope);
                (bends[i][j], pulls[i][j]) =
                    (bend[0], in_chance * shard.chance_slopes[i][0] * slope[0]);
                partner_bends[j] += bend[0];
            });
            let kept_by = |pairs: &Rows| scaled_rows(kept, |i| pairs[i].iter().sum());
            add_outer_products(&mut hessian, 1.0, kept, &kept_by(&bends));
            add_outer_products(&mut hessian, 1.0, taken, &scaled_rows(taken, |j| partner_bends[j]));
            let mixed = product(
                as_matrix(kept).transpose(),
                product(as_matrix(&bends), as_matrix(taken)).as_ref(),
            );
            hessian += &mixed + mixed.transpose();
            add_outer_products(&mut feedback, 1.0, &kept_by(&pulls), &shard.users.x);
            feedback += product(
                product(as_matrix(&pulls), as_matrix(taken)).transpose(),
                as_matrix(&shard.users.x),
            );
            Ok(())
        })?;
        Ok(Derivatives { hessian, feedback })
    }
}

impl<M: Model, L: ScoreLoss> Problem for Resampled<M, L> {
    fn agents(&self) -> usize {
        self.0.agents()
    }

    fn dimension(&self) -> usize {
        self.0.dimension()
    }

    fn sample_gradient(
        &self,
        agent: usize,
        theta: &[f64],
        deployed: &[f64],
        batch: usize,
        stream: &mut Stream,
        out: &mut [f64],
    ) -> Result<(), Error> {
        self.0.sample_gradient(agent, theta, deployed, batch, stream, out)
    }
}

impl<M: Model, L: ScoreLoss> Expectations for Resampled<M, L> {
    fn loss(&self, agents: Range<usize>, theta: &[f64], deployed: &[f64]) -> f64 {
        self.loss_at(&At::new(agents, theta, deployed, 1.0))
    }

    fn gradient(&self, agents: Range<usize>, theta: &[f64], deployed: &[f64], out: &mut [f64]) {
        out.copy_from_slice(&self.gradient_at(&At::new(agents, theta, deployed, 1.0)));
    }

    fn loss_at(&self, at: &At) -> f64 {
        let mut sum = self.0.weight_of(at.agents.clone()) * self.0.penalty(at.theta);
        let summed = self.each_shard(at, |shard| {
            let mut of_rows = vec![0.0; shard.chances.len()];
            shard.each_pair(|[i, _], scores, [share, _]| {
                of_rows[i] += share * self.0.loss.value(scores, shard.users.y[i])
            });
            sum += of_rows.iter().sum::<f64>();
            Ok(())
        });
        summed.map_or(f64::NAN, |()| sum)
    }

    fn gradient_at(&self, at: &At) -> Vec<f64> {
        let TableProblem { model, loss, .. } = &self.0;
        let mut gradient = self.sum(at, |shard, sum| {
            let mut of_parts = shard.scores.each_ref().map(Rows::zeros_like);
            let mut slopes = vec![0.0; model.outputs()];
            shard.each_pair(|[i, j], scores, [share, _]| {
                loss.gradient(scores, shard.users.y[i], &mut slopes);
                add_scaled(&mut of_parts[0][i], share, &slopes);
                add_scaled(&mut of_parts[1][j], share, &slopes);
            });
            for (part, slopes) in shard.parts.iter().zip(&of_parts) {
                add_scaled(sum, 1.0, &model.gradient(at.theta, part, slopes)?);
            }
            // Both parts have counted the biases.
            let total = Rows::repeat(&of_parts[1].mean(), 1);
            let twice = model.gradient(at.theta, &self.empty_row(), &total)?;
            add_scaled(sum, -(of_parts[1].len() as f64), &twice);
            Ok(())
        });
        self.0.add_penalty_gradient(self.0.weight_of(at.agents.clone()), at.theta, &mut gradient);
        gradient
    }

    fn is_costly(&self) -> bool {
        let pairs: usize = self.0.data.train.sizes().iter().map(|size| size * size).sum();
        pairs * self.0.model.outputs() > COSTLY
    }

    fn products(&self, at: &At) -> Products<'_> {
        if at.strength == 0.0 {
            return self.0.products(at);
        }
        let is_small = self.0.is_inner_product && at.theta.len() <= Operator::MOST_DENSE;
        let Some(Ok(both)) = is_small.then(|| self.matrices(at)) else {
            return differences::products(self, at);
        };
        let hessian = Operator::from(both.hessian).plus(&self.0.penalty_hessian(at));
        Products { hessian, feedback: both.feedback.into() }
    }
}

/// The figures that only guide a step come from a sample of partners.
impl<M: Model, L: ScoreLoss> Analyzable for Resampled<M, L> {
    fn performative_gradient(&self, theta: &[f64]) -> Vec<f64> {
        let mut gradient = self.sum(&At::new(0..self.agents(), theta, theta, 1.0), |shard, sum| {
            let mut in_chances = vec![0.0; shard.chances.len()];
            shard.each_pair(|[i, _], scores, [_, in_chance]| {
                in_chances[i] += in_chance * self.0.loss.value(scores, shard.users.y[i]);
            });
            let slopes = scaled_rows(&shard.chance_slopes, |i| in_chances[i]);
            add_scaled(sum, 1.0, &self.0.model.gradient(theta, &shard.users.x, &slopes)?);
            Ok(())
        });
        add_scaled(&mut gradient, 1.0, &self.field(theta));
        gradient
    }

    fn starts_without_hessian(&self) -> Option<usize> {
        Some(if self.is_costly() { 1 } else { 3 })
    }

    fn gradient_covariance(&self, at: &At) -> Option<Operator<'_>> {
        self.0.gradient_covariance(at)
    }

    fn batch_curvature(&self, at: &At, batch: f64) -> f64 {
        self.0.batch_curvature(at, batch)
    }

    fn has_bounded_gradients(&self) -> bool {
        self.0.has_bounded_gradients()
    }
}
