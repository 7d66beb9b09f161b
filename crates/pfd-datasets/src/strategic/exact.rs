//! Exact expectations over the training rows.

use std::ops::Range;
use std::sync::Arc;

use pfd_core::vector::{add_scaled, dot, scaled};
use pfd_core::{At, Expectations, Operator, Products};

use super::Strategic;
use super::moment::Moved;
use crate::request::{Request, Topic, Weighting};
use crate::sparse_rows::Row;

/// A training row under one decision and one deployment.
pub(super) struct Term<'a> {
    /// The row without the background.
    pub x: Row<'a>,
    pub y: f64,
    /// Its agent's factor on fᵢ.
    pub agent_weight: f64,
    /// Its share of the mean: its agent's, divided among that agent's rows by their weights.
    pub weight: f64,
    /// The signed ε of this user; 0 if the user does not react.
    pub epsilon: f64,
    /// ⟨background + x + epsilon·shift, θ⟩.
    pub score: f64,
}

impl Strategic {
    /// The rows of `agents` that are held here, each moved by its epsilon times `shift`, and scored by `theta`.
    pub(super) fn terms<'a, 't>(
        &'a self,
        agents: Range<usize>,
        theta: &'t [f64],
        shift: &[f64],
    ) -> impl Iterator<Item = Term<'a>> + use<'a, 't> {
        let examples = self.data.train.examples();
        let count = agents.len();
        let (base, gain) = (dot(self.background(), theta), dot(shift, theta));
        agents.flat_map(move |agent| {
            let shard = self.data.train.of(agent);
            let agent_weight = self.weight_of(agent..agent + 1);
            let of_unit = agent_weight / (count as f64 * examples.weight_of(shard.clone()));
            shard.map(move |row| {
                let (x, y) = (examples.row(row), examples.labels()[row]);
                let epsilon = self.signed_epsilon[agent] * self.reacting.share(y);
                let weight = of_unit * examples.weight(row);
                let score = x.dot(theta) + base + epsilon * gain;
                Term { x, y, agent_weight, weight, epsilon, score }
            })
        })
    }

    /// What all training rows share; see [`crate::Examples::background`].
    pub(super) fn background(&self) -> &[f64] {
        self.data.train.examples().background()
    }

    /// ℓ′, the slope of the link at a row's score.
    pub(super) fn slope(&self, term: &Term) -> f64 {
        self.loss.link().slope(term.score, term.y)
    }

    /// What users move by under `at`, for a unit of ε. They react linearly, so the strength is a factor.
    pub(super) fn shift(&self, at: &At) -> Vec<f64> {
        self.moving(&scaled(at.strength, at.deployed))
    }

    /// The Hessian of the penalty of `agents`.
    pub(super) fn penalty_hessian<'a>(&self, agents: Range<usize>) -> Operator<'a> {
        Operator::from_diagonal(scaled(self.weight_of(agents), &self.penalty[0]))
    }
}

impl<'a> Term<'a> {
    /// The row, with its weight times `factor`.
    pub fn moved(&self, factor: f64) -> Moved<'a> {
        Moved { x: self.x.clone(), epsilon: self.epsilon, weight: self.weight * factor }
    }
}

impl Expectations for Strategic {
    fn loss(&self, agents: Range<usize>, theta: &[f64], deployed: &[f64]) -> f64 {
        let penalised = theta.iter().zip(&self.penalty[0]);
        let penalty: f64 = penalised.map(|(theta, beta)| beta * theta * theta / 2.0).sum();
        let shift = self.moving(deployed);
        let [misfit, ..] =
            self.sum(&self.pass(Topic::Misfit, agents.clone(), theta, &shift), &mut []);
        self.weight_of(agents) * penalty + misfit
    }

    fn gradient(&self, agents: Range<usize>, theta: &[f64], deployed: &[f64], out: &mut [f64]) {
        let shift = self.moving(deployed);
        let weight = self.weight_of(agents.clone());
        for (k, out) in out.iter_mut().enumerate() {
            *out = weight * self.penalty[0][k] * theta[k];
        }
        let [slopes, pull, _] = self.sum(&self.pass(Topic::Gradient, agents, theta, &shift), out);
        add_scaled(out, slopes, self.background());
        add_scaled(out, pull, &shift);
    }

    fn products(&self, at: &At) -> Products<'_> {
        let (shift, order) = (self.shift(at), at.theta.len());
        // B = lever·movingᵀ + pull·diag(movable): a deployment changes each row's score, and the row.
        let mut lever = vec![0.0; order];
        let pass = self.pass(Topic::Lever, at.agents.clone(), at.theta, &shift);
        let (own, rows) = self.add_lever(&pass, &mut lever, [0.0; 3]);
        let [bends, lever_along_shift, pull] = self.add_others(&pass, &mut lever, own);
        add_scaled(&mut lever, bends, self.background());
        add_scaled(&mut lever, lever_along_shift, &shift);
        let hessian = self
            .moment_of(rows, &Request { weighting: Weighting::Curvature, ..pass })
            .plus(&self.penalty_hessian(at.agents.clone()));

        let shared = Arc::new([lever, self.moving(at.theta)]);
        let [p, t, d] = [(); 3].map(|()| shared.clone());
        let outer = Operator::symmetric(order, move |v| scaled(dot(&p[1], v), &p[0]))
            .with_transpose(move |v| scaled(dot(&t[0], v), &t[1]))
            .with_diagonal(move || d[0].iter().zip(&d[1]).map(|(a, b)| a * b).collect());
        let feedback = outer.plus(&Operator::from_diagonal(scaled(pull, &self.movable[0])));
        Products { hessian, feedback: feedback.times(at.strength) }
    }
}
