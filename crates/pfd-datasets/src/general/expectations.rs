//! Exact expectations of any table problem, as sums over the outcomes of its reaction.

use std::ops::Range;

use pfd_core::differences::{self, slope};
use pfd_core::vector::add_scaled;
use pfd_core::{At, Error, Expectations, Model, Operator, Products, ScoreLoss};

use super::{Deployed, Reaction, TableProblem, Users};

/// The rows times the length of θ beyond which a gradient takes milliseconds.
const COSTLY: usize = 400_000;

impl<M: Model, L: ScoreLoss, R: Reaction> TableProblem<M, L, R> {
    /// The mean factor of some agents.
    pub(crate) fn weight_of(&self, agents: Range<usize>) -> f64 {
        let count = agents.len() as f64;
        self.agent_weights().map_or(1.0, |weights| weights[agents].iter().sum::<f64>() / count)
    }

    /// An agent's share of the mean under `at`.
    pub(super) fn share_of(&self, agent: usize, at: &At) -> f64 {
        self.weight_of(agent..agent + 1) / at.agents.len() as f64
    }

    /// Tells `visit` every batch of one agent's training users.
    pub(super) fn outcomes(
        &self,
        deployed: &Deployed,
        mut visit: impl FnMut(&Users) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let train = &self.data.train;
        self.reaction.outcomes(deployed, train.examples(), train.of(deployed.agent), &mut visit)
    }

    /// Tells `visit` every batch of training users under `at`, with its agent's share of the mean.
    fn visit(
        &self,
        at: &At,
        mut visit: impl FnMut(f64, &Users) -> Result<(), Error>,
    ) -> Result<(), Error> {
        at.agents.clone().try_for_each(|agent| {
            let (share, deployed) =
                (self.share_of(agent, at), self.deployed(agent, at.deployed, at.strength));
            self.outcomes(&deployed, |users| visit(share, users))
        })
    }

    /// The Hessian of the penalty under `at`.
    pub(super) fn penalty_hessian(&self, at: &At) -> Operator<'_> {
        let weight = self.weight_of(at.agents.clone());
        let product = move |v: &[f64]| {
            let mut image = vec![0.0; v.len()];
            self.add_penalty_gradient(weight, v, &mut image);
            image
        };
        Operator::symmetric(at.theta.len(), product)
            .with_diagonal(move || product(&vec![1.0; self.model.dimension()]))
    }

    fn linear_hessian(&self, at: &At) -> Operator<'_> {
        let misfit = self.moment(at, |_, scores, y, matrix| {
            let mut unit = vec![0.0; scores.len()];
            for (class, row) in matrix.chunks_mut(scores.len()).enumerate() {
                unit[class] = 1.0;
                self.loss.hessian_product(scores, y, &unit, row);
                unit[class] = 0.0;
            }
        });
        misfit.plus(&self.penalty_hessian(at))
    }
}

/// Where the model fails, they are NaN.
impl<M: Model, L: ScoreLoss, R: Reaction> Expectations for TableProblem<M, L, R> {
    fn loss(&self, agents: Range<usize>, theta: &[f64], deployed: &[f64]) -> f64 {
        self.loss_at(&At::new(agents, theta, deployed, 1.0))
    }

    fn gradient(&self, agents: Range<usize>, theta: &[f64], deployed: &[f64], out: &mut [f64]) {
        out.copy_from_slice(&self.gradient_at(&At::new(agents, theta, deployed, 1.0)));
    }

    fn loss_at(&self, at: &At) -> f64 {
        let mut sum = self.weight_of(at.agents.clone()) * self.penalty(at.theta);
        let summed = self.visit(at, |share, users| {
            self.misfit(at.theta, users).map(|misfit| sum += share * misfit)
        });
        summed.map_or(f64::NAN, |()| sum)
    }

    fn gradient_at(&self, at: &At) -> Vec<f64> {
        let mut sum = vec![0.0; at.theta.len()];
        self.add_penalty_gradient(self.weight_of(at.agents.clone()), at.theta, &mut sum);
        let summed = self.visit(at, |share, users| {
            self.misfit_gradient(at.theta, users)
                .map(|gradient| add_scaled(&mut sum, share, &gradient))
        });
        summed.map_or_else(|_| vec![f64::NAN; at.theta.len()], |()| sum)
    }

    fn is_costly(&self) -> bool {
        self.data.train.examples().labels().len() * self.model.dimension() > COSTLY
    }

    fn products(&self, at: &At) -> Products<'_> {
        let (order, smooth) = (at.theta.len(), self.reaction.smooth());
        let is_small = self.is_inner_product && order <= Operator::MOST_DENSE;
        if let Some(Ok(both)) = smooth.filter(|_| is_small).map(|smooth| self.matrices(at, smooth))
        {
            let hessian = Operator::from(both.hessian).plus(&self.penalty_hessian(at));
            return Products { hessian, feedback: both.feedback.into() };
        }
        let Products { mut hessian, mut feedback } = differences::products(self, at);
        if self.model.is_linear() {
            hessian = self.linear_hessian(at);
        }
        if at.strength == 0.0 {
            feedback = Operator::scalar(order, 0.0);
        } else if smooth.is_some() {
            let (agents, theta, deployed, strength) =
                (at.agents.clone(), at.theta.to_vec(), at.deployed.to_vec(), at.strength);
            feedback = feedback.with_transpose(move |v| {
                slope(&theta, v, |to| {
                    self.deployment_gradient(&At::new(agents.clone(), to, &deployed, strength))
                })
            });
        }
        Products { hessian, feedback }
    }
}
