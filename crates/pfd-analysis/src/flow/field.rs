//! The fields that methods follow as their steps shrink.

use std::ops::Range;

use pfd_algo::deployment::Exposure;
use pfd_core::vector::{add_scaled, scaled};
use pfd_core::{Analyzable, At, Operator, Products, Rows};

/// The F of θ′(t) = −F(θ).
pub(crate) trait Field {
    fn value(&self, theta: &[f64]) -> Vec<f64>;
    fn jacobian(&self, theta: &[f64]) -> Operator<'_>;
}

/// `pace`·∇f(θ; θ) of some agents, under a reaction of some strength.
pub(super) struct Greedy<'a> {
    pub problem: &'a dyn Analyzable,
    pub agents: Range<usize>,
    pub strength: f64,
    pub pace: f64,
}

impl Greedy<'_> {
    fn at<'t>(&self, theta: &'t [f64]) -> At<'t> {
        At::new(self.agents.clone(), theta, theta, self.strength)
    }
}

impl Field for Greedy<'_> {
    fn value(&self, theta: &[f64]) -> Vec<f64> {
        scaled(self.pace, &self.problem.gradient_at(&self.at(theta)))
    }

    fn jacobian(&self, theta: &[f64]) -> Operator<'_> {
        self.problem.products(&self.at(theta)).jacobian().times(self.pace)
    }
}

/// The gradient of the performative risk.
pub(super) struct Risk<'a>(pub &'a dyn Analyzable);

impl Field for Risk<'_> {
    fn value(&self, theta: &[f64]) -> Vec<f64> {
        self.0.performative_gradient(theta)
    }

    fn jacobian(&self, theta: &[f64]) -> Operator<'_> {
        self.0.performative_hessian(theta)
    }
}

/// Each agent's own gradient, while its users react to others too. θ lists all agents' decisions.
pub(super) struct Players<'a> {
    pub problem: &'a dyn Analyzable,
    pub exposure: &'a Exposure,
    pub paces: Vec<f64>,
}

impl Players<'_> {
    /// Each agent's part of `theta`, and what its users see.
    fn split(&self, theta: &[f64]) -> [Rows; 2] {
        let d = self.problem.dimension();
        let own = Rows::from_fn(self.paces.len(), d, |agent, k| theta[agent * d + k]);
        let mut seen = own.zeros_like();
        self.exposure.apply(&own, &mut seen);
        [own, seen]
    }

    fn each<T>(&self, theta: &[f64], of: impl Fn(&At, f64) -> T) -> Vec<T> {
        let [own, seen] = self.split(theta);
        let agents = self.paces.iter().enumerate();
        agents.map(|(i, &pace)| of(&At::new(i..i + 1, &own[i], &seen[i], 1.0), pace)).collect()
    }
}

impl Field for Players<'_> {
    fn value(&self, theta: &[f64]) -> Vec<f64> {
        self.each(theta, |at, pace| scaled(pace, &self.problem.gradient_at(at))).concat()
    }

    fn jacobian(&self, theta: &[f64]) -> Operator<'_> {
        let blocks = self.each(theta, |at, pace| {
            let Products { hessian, feedback } = self.problem.products(at);
            [hessian, feedback].map(|block| block.times(pace).formed())
        });
        Operator::new(theta.len(), move |v| {
            let [own, seen] = self.split(v);
            let of_agent = |(i, [hessian, feedback]): (usize, &[Operator; 2])| {
                let mut image = hessian.apply(&own[i]);
                add_scaled(&mut image, 1.0, &feedback.apply(&seen[i]));
                image
            };
            blocks.iter().enumerate().flat_map(of_agent).collect()
        })
    }
}

/// A field's tangent at one point.
pub(super) struct Linearized<'a> {
    point: &'a [f64],
    value: Vec<f64>,
    jacobian: Operator<'a>,
}

impl<'a> Linearized<'a> {
    pub fn new(field: &'a dyn Field, point: &'a [f64]) -> Self {
        Self { point, value: field.value(point), jacobian: field.jacobian(point).formed() }
    }
}

impl Field for Linearized<'_> {
    fn value(&self, theta: &[f64]) -> Vec<f64> {
        let mut error = theta.to_vec();
        add_scaled(&mut error, -1.0, self.point);
        let mut value = self.jacobian.apply(&error);
        add_scaled(&mut value, 1.0, &self.value);
        value
    }

    fn jacobian(&self, _: &[f64]) -> Operator<'_> {
        self.jacobian.clone()
    }
}
