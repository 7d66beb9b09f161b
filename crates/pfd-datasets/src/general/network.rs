//! Sampled gradients of the built-in network, written where they belong in one pass over θ.

use pfd_core::kernel::Query;
use pfd_core::{Error, Model, NeuralNetwork, Rows, ScoreLoss};

use super::{Reaction, TableProblem, Users};

/// The most rows of a batch that are fetched ahead.
const MOST_FETCHED: usize = 32;

impl<M: Model, L: ScoreLoss, R: Reaction> TableProblem<M, L, R> {
    /// [`pfd_core::Problem::fused_gradients`], with one batch's memory for all agents.
    pub(super) fn network_gradients(
        &self,
        network: &NeuralNetwork,
        query: &Query,
        out: &mut [f64],
    ) -> Result<(), Error> {
        let examples = self.data.train.examples();
        let (dimension, stride) = (self.penalties.len(), Rows::stride_for(self.penalties.len()));
        let draw = |agent: usize| {
            let theta = &query.deployed[(agent - query.agents.start) * stride..][..dimension];
            let (deployed, mut stream) =
                (self.deployed(agent, theta, 1.0), query.key.stream(agent));
            let rows = self.reaction.draw(&deployed, query.batch, &mut stream);
            rows.iter().flatten().take(MOST_FETCHED).for_each(|&row| examples.prefetch(row));
            (deployed, stream, rows)
        };
        // Each agent's rows are on their way to the cache while the agent before is worked on.
        let mut drawn = query.agents.clone().map(draw).peekable();
        let mut users = Users::of(examples, Vec::new());
        for (theta, out) in query.theta.chunks(stride).zip(out.chunks_mut(stride)) {
            let Some((deployed, mut stream, rows)) = drawn.next() else { break };
            users.replace(examples, rows?);
            drawn.peek();
            self.reaction.react(&deployed, &mut users, &mut stream)?;
            self.network_gradient(
                network,
                deployed.agent,
                &theta[..dimension],
                &users,
                &mut out[..dimension],
            )?;
        }
        Ok(())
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
