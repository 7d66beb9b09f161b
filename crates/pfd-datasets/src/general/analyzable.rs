//! What theory needs to know of any table problem.

use pfd_core::vector::{add_scaled, dot};
use pfd_core::{Analyzable, At, Expectations, Model, Operator, Problem, Rows, ScoreLoss};

use super::{Reaction, TableProblem};

/// Beyond this many numbers in the training rows, the optimum is sought from the likeliest starts alone.
const MANY_NUMBERS: usize = 50_000;

impl<M: Model, L: ScoreLoss, R: Reaction> TableProblem<M, L, R> {
    /// The mean of ‖x‖² and of ‖x‖⁴ over the outcomes.
    fn row_lengths(&self, at: &At) -> [f64; 2] {
        let mut sums = [0.0; 2];
        let summed = at.agents.clone().try_for_each(|agent| {
            self.outcomes(agent, at, |_, users| {
                for (x, share) in users.x.iter().zip(&users.shares) {
                    let square = dot(x, x);
                    add_scaled(
                        &mut sums,
                        self.share_of(agent, at) * share,
                        &[square, square * square],
                    );
                }
                Ok(())
            })
        });
        summed.map_or([f64::NAN; 2], |()| sums)
    }
}

impl<M: Model, L: ScoreLoss, R: Reaction> Analyzable for TableProblem<M, L, R> {
    fn performative_gradient(&self, theta: &[f64]) -> Vec<f64> {
        let mut gradient = self.field(theta);
        let at = At::new(0..self.agents(), theta, theta, 1.0);
        add_scaled(&mut gradient, 1.0, &self.deployment_gradient(&at));
        gradient
    }

    fn starts_without_hessian(&self) -> Option<usize> {
        let is_large = self.training_rows() * self.model.inputs() > MANY_NUMBERS;
        Some(if self.is_costly() {
            1
        } else if is_large {
            3
        } else {
            usize::MAX
        })
    }

    fn gradient_covariance(&self, at: &At) -> Option<Operator<'_>> {
        if !self.model.is_linear() {
            return None;
        }
        let second = self.moment(at, |agent, scores, y, matrix| {
            let (mut slopes, weight) = (vec![0.0; scores.len()], self.weight_of(agent..agent + 1));
            self.loss.gradient(scores, y, &mut slopes);
            for (row, slope) in matrix.chunks_mut(slopes.len()).zip(&slopes) {
                add_scaled(row, weight * slope, &slopes);
            }
        });
        let mut means = Rows::zeros(at.agents.len(), at.theta.len());
        for (agent, mean) in at.agents.clone().zip(means.iter_mut()) {
            mean.copy_from_slice(&self.gradient_at(&At::new(
                agent..agent + 1,
                at.theta,
                at.deployed,
                at.strength,
            )));
            self.add_penalty_gradient(-self.weight_of(agent..agent + 1), at.theta, mean);
        }
        let of_means = Operator::symmetric(at.theta.len(), move |v| {
            let mut image = vec![0.0; v.len()];
            means
                .iter()
                .for_each(|mean| add_scaled(&mut image, -dot(mean, v) / means.len() as f64, mean));
            image
        });
        Some(second.plus(&of_means))
    }

    fn batch_curvature(&self, at: &At, batch: f64) -> f64 {
        let Some(greatest) = self.loss.curvature_bound().filter(|_| self.model.is_linear()) else {
            return self.products(at).hessian.spectral_radius().unwrap_or(f64::INFINITY);
        };
        let moment = self.moment(at, |_, scores, _, matrix| {
            matrix.iter_mut().step_by(scores.len() + 1).for_each(|entry| *entry = 1.0);
        });
        let [mean_square, fourth_power] = self.row_lengths(at);
        let of_all_rows = moment.formed().spectral_radius().unwrap_or(mean_square);
        // Where the slope is unbounded, a rare long row can undo many steps: weigh rows by their length.
        let is_plain = self.has_bounded_gradients() || mean_square == 0.0;
        let of_one_row = if is_plain { mean_square } else { fourth_power / mean_square };
        let heaviest = self.agent_weights().into_iter().flatten().copied().fold(1.0, f64::max);
        heaviest * (greatest * (of_all_rows + of_one_row / batch) + self.l2)
    }

    fn has_bounded_gradients(&self) -> bool {
        self.model.is_linear() && self.loss.has_bounded_slopes()
    }
}
