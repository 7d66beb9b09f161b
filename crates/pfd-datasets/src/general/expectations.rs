//! Exact expectations of any table problem, as sums over the outcomes of its reaction.

use std::ops::Range;

use pfd_core::vector::add_scaled;
use pfd_core::{Analyzable, At, Expectations, Model, ScoreLoss};

use super::{Reaction, TableProblem};

impl<M: Model, L: ScoreLoss, R: Reaction> TableProblem<M, L, R> {
    /// The mean factor of some agents.
    pub(crate) fn weight_of(&self, agents: Range<usize>) -> f64 {
        let count = agents.len() as f64;
        self.agent_weights().map_or(1.0, |weights| weights[agents].iter().sum::<f64>() / count)
    }

    /// Tells `visit` every batch of training users under `at`, with its agent's share of the mean.
    fn visit(
        &self,
        at: &At,
        mut visit: impl FnMut(f64, &super::Users) -> Result<(), pfd_core::Error>,
    ) -> Result<(), pfd_core::Error> {
        let train = &self.data.train;
        at.agents.clone().try_for_each(|agent| {
            let share = self.weight_of(agent..agent + 1) / at.agents.len() as f64;
            let deployed = self.deployed(agent, at.deployed, at.strength);
            self.reaction.outcomes(&deployed, train.examples(), train.of(agent), &mut |users| {
                visit(share, users)
            })
        })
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
}

impl<M: Model, L: ScoreLoss, R: Reaction> Analyzable for TableProblem<M, L, R> {}
