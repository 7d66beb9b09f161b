//! What theory needs to know of the strategic problem.

use pfd_core::vector::{add_scaled, scaled};
use pfd_core::{Analyzable, At, Constants, Expectations, Link, Lipschitz, Operator};

use super::Strategic;
use super::moment::{Moved, second_moment};
use crate::request::{Request, Topic, Weighting};
use crate::sparse_rows::Row;

/// The largest absolute value, or 0.
pub(super) fn largest(values: impl Iterator<Item = f64>) -> f64 {
    values.fold(0.0, |largest, value| largest.max(value.abs()))
}

impl Analyzable for Strategic {
    /// No L holds for all rows and θ, so this one is over the training rows and the ball.
    fn constants(&self, radius: f64) -> Constants {
        let link = self.loss.link();
        let extremes = self.pass(Topic::Extremes, 0..self.signed_epsilon.len(), &[], &[]);
        let [longest_square, largest_label, _] = self.sum(&extremes, &mut []);
        let longest_unmoved = longest_square.sqrt();
        let longest_row = longest_unmoved + largest(self.signed_epsilon.iter().copied()) * radius;
        let steepest = match link {
            Link::Squared => longest_row * radius + largest_label,
            _ => 1.0,
        };
        let bend = link.greatest_curvature() * longest_row;
        let beta = largest(self.penalty[0].iter().copied());
        Constants {
            strong_convexity: if self.data.intercept { 0.0 } else { beta },
            smoothness: (bend * longest_row + beta).max(steepest + bend * radius).max(1.0),
            lipschitz: Some(Lipschitz {
                in_sample: steepest * radius,
                in_decision: steepest * longest_row + beta * radius,
            }),
        }
    }

    // The score ⟨x, θ⟩ + ε⟨moving, θ⟩ has the gradient x + 2ε·moving.
    fn performative_gradient(&self, theta: &[f64]) -> Vec<f64> {
        let (moving, mut gradient) = (self.moving(theta), self.field(theta));
        let pass = self.pass(Topic::Pull, 0..self.signed_epsilon.len(), theta, &moving);
        let [pull, ..] = self.sum(&pass, &mut []);
        add_scaled(&mut gradient, pull, &moving);
        gradient
    }

    fn performative_hessian(&self, theta: &[f64]) -> Operator<'_> {
        let (everyone, moving, mut pull) = (0..self.signed_epsilon.len(), self.moving(theta), 0.0);
        let pass = self.pass(Topic::Pull, everyone.clone(), theta, &moving);
        let mut rows = self.room_for_rows(&pass);
        for terms in self.terms(everyone.clone(), theta, &moving) {
            let [slopes, curvatures] = terms.derivatives().map(|values| terms.weighted(&values));
            pull = terms.add_moving(pull, &slopes);
            rows.extend(terms.moved(&curvatures));
        }
        let [pull, ..] = self.add_others(&pass, &mut [], [pull, 0.0, 0.0]);
        self.moment_of(rows, &Request { weighting: Weighting::RiskCurvature, ..pass })
            .plus(&self.penalty_hessian(everyone))
            .plus(&Operator::from_diagonal(scaled(2.0 * pull, &self.movable[0])))
    }

    fn gradient_covariance(&self, at: &At) -> Option<Operator<'_>> {
        let shift = self.shift(at);
        let pass = self.pass(Topic::Matrix, at.agents.clone(), at.theta, &shift);
        let means = at.agents.clone().map(|agent| {
            let own = At::new(agent..agent + 1, at.theta, at.deployed, at.strength);
            let mut mean = self.gradient_at(&own);
            add_scaled(&mut mean, -1.0, &self.penalty_hessian(own.agents).apply(at.theta));
            Moved { x: Row::Dense(mean.into()), epsilon: 0.0, weight: 1.0 / at.agents.len() as f64 }
        });
        let of_means = second_moment(means, &shift);
        let of_rows = self.moment(&Request { weighting: Weighting::SquaredSlope, ..pass });
        Some(of_rows.plus(&of_means.times(-1.0)))
    }

    fn batch_curvature(&self, at: &At, batch: f64) -> f64 {
        let shift = self.shift(at);
        let pass = self.pass(Topic::FourthPowers, at.agents.clone(), at.theta, &shift);
        let moment = self.moment(&pass).formed();
        let mean_square: f64 = moment.diagonal().iter().sum();
        let of_all_rows = moment.spectral_radius().unwrap_or(mean_square);
        // Where the slope is unbounded, a rare long row can undo many steps: weigh rows by their length.
        let of_one_row = if self.has_bounded_gradients() || mean_square == 0.0 {
            mean_square
        } else {
            self.sum(&pass, &mut [])[0] / mean_square
        };
        let beta = largest(self.penalty[0].iter().copied());
        let bend = self.loss.link().greatest_curvature() * (of_all_rows + of_one_row / batch);
        self.heaviest_agent() * (bend + beta)
    }

    fn has_bounded_gradients(&self) -> bool {
        self.loss.link() != Link::Squared
    }
}
