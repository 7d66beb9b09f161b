//! H and B of the model s = ⟨x, θ⟩ as matrices, in one pass over the outcomes.

use faer::{Mat, MatRef};
use pfd_core::dense;
use pfd_core::vector::{add_scaled, dot};
use pfd_core::{At, Derivatives, Error, Model, Rows, ScoreLoss};

use super::{Rate, Rates, Reaction, Smooth, TableProblem, Users};
use crate::responses::wanted::sign;

pub(super) fn as_matrix(rows: &Rows) -> MatRef<'_, f64> {
    MatRef::from_row_major_slice_with_stride(rows.padded(), rows.len(), rows.width(), rows.stride())
}

/// sum ← sum + factor·Σ aᵢbᵢᵀ over the rows.
pub(super) fn add_outer_products(sum: &mut Mat<f64>, factor: f64, a: &Rows, b: &Rows) {
    dense::add_product(sum.as_mut(), factor, as_matrix(a).transpose(), as_matrix(b));
}

/// Each row times its own factor.
pub(super) fn scaled_rows(rows: &Rows, factor: impl Fn(usize) -> f64) -> Rows {
    let mut scaled = rows.zeros_like();
    for (i, (to, from)) in scaled.iter_mut().zip(rows.iter()).enumerate() {
        add_scaled(to, factor(i), from);
    }
    scaled
}

/// The rates of a batch, as gradients in the deployed θ.
struct Gradients<'a> {
    rates: &'a Rates,
    unmoved: &'a Rows,
}

impl Gradients<'_> {
    /// Adds to each row of `sum` its factor times its user's gradient.
    fn add(&self, sum: &mut Rows, rate: &Rate, factor: impl Fn(usize) -> f64) {
        for (i, sum) in sum.iter_mut().enumerate() {
            let factor = factor(i);
            add_scaled(sum, factor * rate.in_scores[i][0], &self.unmoved[i]);
            if let Some(in_direction) = &rate.in_direction {
                add_scaled(sum, factor * sign(self.rates.wanted), &in_direction[i]);
            }
        }
    }

    /// Adds to B the change of Σ share·ℓ′·x, for users with these share·ℓ′ and share·ℓ″.
    fn add_feedback(
        &self,
        sum: &mut Mat<f64>,
        factor: f64,
        theta: &[f64],
        x: &Rows,
        [slopes, bends]: [&[f64]; 2],
    ) {
        let (Rates { log_share, label, moves, .. }, sign) = (self.rates, sign(self.rates.wanted));
        // The gradient of each user's share·ℓ′.
        let mut changes = x.zeros_like();
        log_share.iter().for_each(|rate| self.add(&mut changes, rate, |i| slopes[i]));
        label.iter().for_each(|rate| self.add(&mut changes, rate, |i| -bends[i]));
        if let Some(moves) = moves {
            let mut diagonal = vec![0.0; theta.len()];
            for (i, (change, gains)) in changes.iter_mut().zip(moves.gains.iter()).enumerate() {
                for ((change, gain), theta) in change.iter_mut().zip(gains).zip(theta) {
                    *change += sign * bends[i] * gain * theta;
                }
                add_scaled(&mut diagonal, sign * factor * slopes[i], gains);
            }
            diagonal.into_iter().enumerate().for_each(|(k, entry)| sum[(k, k)] += entry);
            if let Some((part, rate)) = &moves.stretch {
                self.add(&mut changes, rate, |i| bends[i] * dot(&part[i], theta));
                let mut stretches = x.zeros_like();
                self.add(&mut stretches, rate, |i| slopes[i]);
                add_outer_products(sum, factor, part, &stretches);
            }
        }
        add_outer_products(sum, factor, x, &changes);
    }
}

impl<M: Model, L: ScoreLoss, R: Reaction> TableProblem<M, L, R> {
    /// Without the penalty.
    pub(super) fn matrices(&self, at: &At, smooth: &dyn Smooth) -> Result<Derivatives, Error> {
        let d = at.theta.len();
        let (mut hessian, mut feedback) = (Mat::zeros(d, d), Mat::zeros(d, d));
        for agent in at.agents.clone() {
            let share = self.share_of(agent, at);
            // The agent's gradient, and that of the sum of its shares.
            let [mut gradient, mut growth] = [(); 2].map(|()| Rows::zeros(1, d));
            self.outcomes(agent, at, |deployed, users| {
                let [mut slopes, mut bends] = [(); 2].map(|()| vec![0.0; users.y.len()]);
                for (i, x) in users.x.iter().enumerate() {
                    let score = [dot(x, at.theta)];
                    self.loss.gradient(&score, users.y[i], &mut slopes[i..=i]);
                    slopes[i] *= users.shares[i];
                    self.loss.hessian_product(
                        &score,
                        users.y[i],
                        &users.shares[i..=i],
                        &mut bends[i..=i],
                    );
                }
                add_outer_products(
                    &mut hessian,
                    share,
                    &users.x,
                    &scaled_rows(&users.x, |i| bends[i]),
                );
                let before = Users::of(deployed.data.train.examples(), users.rows.clone());
                let rates = smooth.rates(deployed, &before, users)?;
                let gradients = Gradients { rates: &rates, unmoved: &before.x };
                if !rates.are_zero() {
                    gradients.add_feedback(
                        &mut feedback,
                        share,
                        at.theta,
                        &users.x,
                        [&slopes, &bends],
                    );
                }
                if let Some(rate) =
                    rates.log_share.as_ref().filter(|_| smooth.shares_are_relative())
                {
                    let mut each = users.x.zeros_like();
                    gradients.add(&mut each, rate, |i| users.shares[i]);
                    for (i, each) in each.iter().enumerate() {
                        add_scaled(&mut growth[0], 1.0, each);
                        add_scaled(&mut gradient[0], slopes[i], &users.x[i]);
                    }
                }
                Ok(())
            })?;
            add_outer_products(&mut feedback, -share, &gradient, &growth);
        }
        Ok(Derivatives { hessian, feedback })
    }
}
