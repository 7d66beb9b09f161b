//! Strategic users: each keeps the label, and moves the features along the deployed model.

mod analyzable;
mod exact;
mod gradients;
mod inputs;
mod kernel;
mod moment;
mod response;
mod risk;
mod score;
mod score_pass;
mod slopes;
mod sparse;
mod strip;
mod sum_pass;
mod sums;
mod terms;
mod tile;

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use pfd_core::kernel::{Growth, LANES};
use pfd_core::random::Stream;
use pfd_core::{Linear, LinearLoss, Link, Population, Problem, Rows};
pub use response::{Direction, Reacting, Response};

use crate::{Dataset, Error, TableProblem};

/// A linear model on the rows of strategic users: [`Self::general`] with a SIMD kernel and exact
/// expectations. It is also the users' [`Population`].
#[derive(Clone, Debug)]
pub struct Strategic {
    general: TableProblem<Linear, Link, Response>,
    // The same problem, in the form that the kernel reads.
    data: Arc<Dataset>,
    loss: LinearLoss,
    /// εᵢ, negative where users lower their score.
    signed_epsilon: Vec<f64>,
    reacting: Reacting,
    /// Where each agent's rows start, and then a register's worth of where the last agent's end.
    shard_starts: Vec<u64>,
    /// One row: 1 where a coordinate moves, and otherwise 0.
    movable: Rows,
    /// One row: each coordinate's β.
    penalty: Rows,
    /// One row: [`Self::background`] with its padding, or zeros.
    sparse_background: Rows,
    shortcuts: sparse::Shortcuts,
    /// Whether all coordinates before a row's last cache line move.
    is_uniform: bool,
    anybody_moves: bool,
    gradient_bound: OnceLock<Growth>,
    /// The number by which processes that divide the rows know this problem.
    subject: usize,
}

impl Strategic {
    /// The problem with the loss link(⟨x, θ⟩, y) + (`l2`/2)‖θ‖².
    pub fn new(
        data: impl Into<Arc<Dataset>>,
        link: Link,
        l2: f64,
        response: &Response,
    ) -> Result<Self, Error> {
        let data: Arc<Dataset> = data.into();
        let dimension = data.train.examples().width();
        let model = Linear { dimension, intercept: data.intercept };
        let loss = LinearLoss::new(link, l2, data.intercept)?;
        let movable = Rows::from_fn(1, dimension, |_, k| f64::from(response.moves(&data, k)));
        let penalty = Rows::from_fn(1, dimension, |_, k| loss.penalty(k, dimension));
        let background = data.train.examples().background();
        Ok(Self {
            general: TableProblem::new(data.clone(), model, link, l2, response.clone())?,
            signed_epsilon: (0..data.train.agents()).map(|i| response.signed_epsilon(i)).collect(),
            reacting: response.reacting,
            shard_starts: (0..=data.train.agents() + LANES)
                .map(|agent| data.train.rows_of(0..agent.min(data.train.agents())).end as u64)
                .collect(),
            shortcuts: sparse::Shortcuts::of(&movable[0], &penalty[0], background),
            sparse_background: Rows::from_fn(1, dimension, |_, k| {
                background.get(k).copied().unwrap_or(0.0)
            }),
            movable,
            penalty,
            is_uniform: (0..dimension.saturating_sub(1) / LANES * LANES)
                .all(|k| response.moves(&data, k)),
            anybody_moves: (0..data.train.agents()).any(|i| response.signed_epsilon(i) != 0.0),
            gradient_bound: OnceLock::new(),
            subject: data.train.others().map_or(0, |others| others.peers.next_subject()),
            loss,
            data,
        })
    }

    /// See [`TableProblem::weighted`].
    pub fn weighted(self, weights: &[f64]) -> Result<Self, Error> {
        Ok(Self { general: self.general.weighted(weights)?, ..self })
    }

    /// The factor on each agent's fᵢ, unless they are all 1.
    pub fn agent_weights(&self) -> Option<&[f64]> {
        self.general.agent_weights()
    }

    /// The largest of those factors.
    pub fn heaviest_agent(&self) -> f64 {
        self.agent_weights().into_iter().flatten().copied().fold(1.0, f64::max)
    }

    fn weight_of(&self, agents: Range<usize>) -> f64 {
        self.general.weight_of(agents)
    }

    /// The same problem as a composition.
    pub fn general(&self) -> &TableProblem<Linear, Link, Response> {
        &self.general
    }

    /// The rows, before anybody reacts.
    pub fn data(&self) -> &Dataset {
        &self.data
    }

    /// 1 for each coordinate that users can change, and otherwise 0.
    pub fn movable(&self) -> &[f64] {
        &self.movable[0]
    }

    /// Which way users move.
    pub fn direction(&self) -> Direction {
        self.general.reaction().direction
    }

    /// The loss of one sample.
    pub fn sample_loss(&self) -> &LinearLoss {
        &self.loss
    }

    /// Whether every row of an agent moves by the same vector, whatever its label.
    pub fn is_shift(&self) -> bool {
        self.reacting == Reacting::Everyone
    }

    /// Whether every score moves alike, so that the intercept can undo it. θ_PS then keeps the
    /// static weights at any sensitivity.
    pub fn intercept_absorbs_response(&self) -> bool {
        let alike = self
            .signed_epsilon
            .iter()
            .all(|&epsilon| epsilon == self.signed_epsilon[0] && epsilon != 0.0);
        self.data.intercept && alike && self.is_shift()
    }

    /// θ with zeros where users cannot move: a user's shift for a unit of ε.
    fn moving(&self, theta: &[f64]) -> Vec<f64> {
        theta.iter().zip(&self.movable[0]).map(|(theta, movable)| theta * movable).collect()
    }
}

impl Population for Strategic {
    fn agents(&self) -> usize {
        self.signed_epsilon.len()
    }

    fn sample_len(&self) -> usize {
        self.dimension() + 1
    }

    fn sample(&self, agent: usize, deployed: &[f64], stream: &mut Stream, z: &mut [f64]) {
        let (examples, row) = (self.data.train.examples(), self.data.train.draw(agent, stream));
        let (x, y) = (&mut z[..examples.width()], examples.labels()[row]);
        examples.write(row, x);
        let movable = &self.movable[0];
        let epsilon = self.signed_epsilon[agent] * self.reacting.share(y);
        for k in 0..x.len() {
            x[k] += epsilon * movable[k] * deployed[k];
        }
        z[examples.width()] = y;
    }
}
