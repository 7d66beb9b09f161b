//! Exact expectations over the training rows.

use std::ops::Range;
use std::sync::Arc;

use pfd_core::vector::{add_scaled, dot, scaled};
use pfd_core::{At, Expectations, Operator, Products};

use super::Strategic;
use crate::request::{Request, Topic, Weighting};

impl Strategic {
    /// What all training rows share; see [`crate::Examples::background`].
    pub(super) fn background(&self) -> &[f64] {
        self.data.train.examples().background()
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
