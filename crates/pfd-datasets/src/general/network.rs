//! Sampled gradients of the built-in network, written where they belong in one pass over θ.

use pfd_core::kernel::{AgentDescent, Descent, Query, Ring};
use pfd_core::{Error, Model, NeuralNetwork, Rows, ScoreLoss};

use super::{Reaction, TableProblem, Users};

/// The most rows of a batch that are fetched ahead.
const MOST_FETCHED: usize = 32;

impl<M: Model, L: ScoreLoss, R: Reaction> TableProblem<M, L, R> {
    /// [`pfd_core::Problem::fused_gradients`], with one batch's memory for all agents. With a `descent`,
    /// `out` gets the next θ instead, and a bound on the sum of its squares is returned.
    pub(super) fn network_gradients(
        &self,
        network: &NeuralNetwork,
        query: &Query,
        descent: Option<Descent>,
        out: &mut [f64],
    ) -> Result<f64, Error> {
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
        let (mut users, mut squares) = (Users::of(examples, Vec::new()), 0.0);
        for (theta, out) in query.theta.chunks(stride).zip(out.chunks_mut(stride)) {
            let Some((deployed, mut stream, rows)) = drawn.next() else { break };
            users.replace(examples, rows?);
            drawn.peek();
            self.reaction.react(&deployed, &mut users, &mut stream)?;
            let descent = descent.map(|descent| {
                let neighbors = Ring::neighbors(deployed.agent, query.agents.len());
                AgentDescent {
                    descent,
                    neighbors: neighbors.map(|agent| &query.theta[agent * stride..]),
                }
            });
            let (theta, out) = (&theta[..dimension], &mut out[..dimension]);
            squares +=
                self.network_gradient(network, deployed.agent, theta, &users, descent, out)?;
        }
        Ok(squares)
    }

    /// Overwrites `out` with the gradient on these `users`, with the penalty and the agent's weight.
    /// A `descent` is as in [`Self::network_gradients`], and only for a model without centered coordinates.
    pub(super) fn network_gradient(
        &self,
        network: &NeuralNetwork,
        agent: usize,
        theta: &[f64],
        users: &Users,
        descent: Option<AgentDescent>,
        out: &mut [f64],
    ) -> Result<f64, Error> {
        let weight = self.weight_of(agent..agent + 1);
        let slopes = &mut |scores: &Rows, slopes: &mut Rows| {
            self.write_misfit_slopes(scores, users, weight, slopes);
        };
        let squares =
            network.write_gradient(theta, &users.x, slopes, weight * self.l2, descent, out)?;
        self.add_centering_gradient(weight, theta, out);
        Ok(squares)
    }
}
