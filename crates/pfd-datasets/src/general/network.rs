//! Sampled gradients of the built-in network, written where they belong in one pass over θ.

use pfd_core::kernel::Query;
use pfd_core::random::Stream;
use pfd_core::{Error, Model, NeuralNetwork, Rows, ScoreLoss};

use super::{Reaction, TableProblem, Users};

impl<M: Model, L: ScoreLoss, R: Reaction> TableProblem<M, L, R> {
    /// [`pfd_core::Problem::fused_gradients`], with one batch's memory for all agents.
    pub(super) fn network_gradients(
        &self,
        network: &NeuralNetwork,
        query: &Query,
        out: &mut [f64],
    ) -> Result<(), Error> {
        let mut users = Users::of(self.data.train.examples(), Vec::new());
        query.try_for_each(self.penalties.len(), out, |agent, theta, deployed, stream, out| {
            self.redraw(&mut users, agent, deployed, query.batch, stream)?;
            self.network_gradient(network, agent, theta, &users, out)
        })
    }

    /// [`Self::draw`], in the place of earlier `users`.
    pub(super) fn redraw(
        &self,
        users: &mut Users,
        agent: usize,
        theta: &[f64],
        batch: usize,
        stream: &mut Stream,
    ) -> Result<(), Error> {
        let deployed = &self.deployed(agent, theta, 1.0);
        users.replace(self.data.train.examples(), self.reaction.draw(deployed, batch, stream)?);
        self.reaction.react(deployed, users, stream)
    }

    /// Overwrites `out` with the gradient on these `users`, with the penalty and the agent's weight.
    pub(super) fn network_gradient(
        &self,
        network: &NeuralNetwork,
        agent: usize,
        theta: &[f64],
        users: &Users,
        out: &mut [f64],
    ) -> Result<(), Error> {
        let weight = self.weight_of(agent..agent + 1);
        let slopes = &mut |scores: &Rows, slopes: &mut Rows| {
            self.write_misfit_slopes(scores, users, weight, slopes);
        };
        network.write_gradient(theta, &users.x, slopes, weight * self.l2, out)?;
        self.add_centering_gradient(weight, theta, out);
        Ok(())
    }
}
