//! Exact expectations of any table problem, as sums over the outcomes of its reaction.

use std::cell::RefCell;
use std::ops::Range;

use pfd_core::differences::{self, slope};
use pfd_core::vector::add_scaled;
use pfd_core::{At, Error, Expectations, Model, Operator, Products, Rows, ScoreLoss};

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

    /// What `work` makes of an agent's users under a deployment, whichever process holds their rows.
    pub(crate) fn with_users<T>(
        &self,
        agent: usize,
        theta: &[f64],
        strength: f64,
        work: impl FnOnce(&Deployed) -> T,
    ) -> T {
        let borrowed = self.data.borrow_rows_of(agent);
        let data = borrowed.as_deref().unwrap_or(&self.data);
        work(&Deployed { data, ..self.deployed(agent, theta, strength) })
    }

    /// Tells `visit` every batch of one agent's training users under `at`, with what they have reacted to.
    pub(super) fn outcomes(
        &self,
        agent: usize,
        at: &At,
        mut visit: impl FnMut(&Deployed, &Users) -> Result<(), Error>,
    ) -> Result<(), Error> {
        self.with_users(agent, at.deployed, at.strength, |deployed| {
            let train = &deployed.data.train;
            self.reaction.outcomes(deployed, train.examples(), train.of(agent), &mut |users| {
                visit(deployed, users)
            })
        })
    }

    /// The training rows of all agents, whoever holds them.
    pub(super) fn training_rows(&self) -> usize {
        self.data.train.outline().examples().labels().len()
    }

    /// Tells `visit` every batch of training users under `at`, with its agent's share of the mean.
    fn visit(
        &self,
        at: &At,
        mut visit: impl FnMut(f64, &Users) -> Result<(), Error>,
    ) -> Result<(), Error> {
        at.agents.clone().try_for_each(|agent| {
            let share = self.share_of(agent, at);
            self.outcomes(agent, at, |_, users| visit(share, users))
        })
    }

    /// The gradient of one agent's misfit under `at`. `note` is shown each batch with its scores.
    fn agent_gradient(
        &self,
        agent: usize,
        at: &At,
        note: &dyn Fn(&Rows, &Users),
    ) -> Result<Vec<f64>, Error> {
        let mut sum = Vec::new();
        self.outcomes(agent, at, |_, users| {
            let gradient = self.model.gradient_of(at.theta, &users.x, &|scores| {
                note(scores, users);
                self.misfit_slopes(scores, users)
            })?;
            Error::check_length("the model's gradient", gradient.len(), at.theta.len())?;
            match sum.is_empty() {
                true => sum = gradient,
                false => add_scaled(&mut sum, 1.0, &gradient),
            }
            Ok(())
        })?;
        Ok(sum)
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
        let summed = at.agents.clone().try_for_each(|agent| {
            let own = self.agent_gradient(agent, at, &|_, _| ());
            own.map(|own| add_scaled(&mut sum, self.share_of(agent, at), &own))
        });
        summed.map_or_else(|_| vec![f64::NAN; at.theta.len()], |()| sum)
    }

    fn risk_and_field(&self, theta: &[f64]) -> (f64, Vec<f64>) {
        // Only the built-in network is known to ask for its slopes once, at the scores of `scores`.
        if self.model.as_network().is_none() {
            return (self.risk(theta), self.field(theta));
        }
        let at = &At::new(0..self.data.train.agents(), theta, theta, 1.0);
        let weight = self.weight_of(at.agents.clone());
        let (mut risk, mut field) = (weight * self.penalty(theta), vec![0.0; theta.len()]);
        self.add_penalty_gradient(weight, theta, &mut field);
        let of_agent = |agent: usize| {
            let misfits = RefCell::new(Vec::new());
            let note = |scores: &Rows, users: &Users| {
                misfits.borrow_mut().push(self.misfit_of_scores(scores, users));
            };
            let gradient = self.agent_gradient(agent, at, &note).ok()?;
            Some((self.share_of(agent, at), misfits.into_inner(), gradient))
        };
        for own in self.map_on_threads(at.agents.len(), self.training_rows(), of_agent) {
            let Some((share, misfits, gradient)) = own else {
                return (f64::NAN, vec![f64::NAN; theta.len()]);
            };
            misfits.iter().for_each(|misfit| risk += share * misfit);
            add_scaled(&mut field, share, &gradient);
        }
        (risk, field)
    }

    fn is_costly(&self) -> bool {
        self.training_rows() * self.model.dimension() > COSTLY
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
