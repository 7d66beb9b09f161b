//! The gradient of the performative risk, through the rates of a smooth reaction.

use pfd_core::differences::slope;
use pfd_core::random::Stream;
use pfd_core::vector::{add_scaled, dot};
use pfd_core::{At, Error, Expectations, KnownResponse, Model, Rows, ScoreLoss};

use super::{Deployed, Rate, Reaction, Smooth, TableProblem, Users};
use crate::responses::wanted::{WantedScores, sign};

/// Weights on what the deployed model says of each row, whose sum is to be differentiated in its θ.
struct Pull {
    on_scores: Rows,
    on_direction: Option<Rows>,
}

impl Pull {
    fn add(&mut self, rate: &Rate, factors: &[f64]) {
        let add = |sum: &mut Rows, rate: &Rows| {
            let each = sum.iter_mut().zip(rate.iter()).zip(factors);
            each.for_each(|((sum, rate), &factor)| add_scaled(sum, factor, rate));
        };
        add(&mut self.on_scores, &rate.in_scores);
        if let Some(rate) = &rate.in_direction {
            add(self.on_direction.get_or_insert_with(|| rate.zeros_like()), rate);
        }
    }
}

impl<M: Model, L: ScoreLoss, R: Reaction> TableProblem<M, L, R> {
    /// The gradient in the deployed θ of the misfit of `theta` on these users. A change of a share
    /// counts by its user's loss above the `baseline`.
    fn pull(
        &self,
        smooth: &dyn Smooth,
        deployed: &Deployed,
        (theta, baseline): (&[f64], f64),
        users: &Users,
    ) -> Result<Vec<f64>, Error> {
        let before = Users::of(deployed.data.train.examples(), users.rows.clone());
        let rates = smooth.rates(deployed, &before, users)?;
        if rates.are_zero() {
            return Ok(vec![0.0; theta.len()]);
        }
        let scores = self.scores(theta, &users.x)?;
        let slopes = self.misfit_slopes(&scores, users);
        let mut pull = Pull { on_scores: scores.zeros_like(), on_direction: None };
        if let Some(moves) = &rates.moves {
            let mut in_x = self.model.input_gradients(theta, &users.x, &slopes)?;
            let stretch = moves.stretch.as_ref().map(|(part, rate)| {
                (rate, Vec::from_iter(in_x.iter().zip(part.iter()).map(|(a, b)| dot(a, b))))
            });
            for (in_x, gains) in in_x.iter_mut().zip(moves.gains.iter()) {
                in_x.iter_mut().zip(gains).for_each(|(slope, gain)| *slope *= gain);
            }
            pull.on_direction = Some(in_x);
            stretch.into_iter().for_each(|(rate, factors)| pull.add(rate, &factors));
        }
        if let Some(rate) = &rates.log_share {
            let excess =
                |i: usize| users.shares[i] * (self.loss.value(&scores[i], users.y[i]) - baseline);
            pull.add(rate, &Vec::from_iter((0..scores.len()).map(excess)));
        }
        if let Some(rate) = &rates.label {
            pull.add(rate, &Vec::from_iter(slopes.values().map(|slope| -slope)));
        }

        let mut gradient = self.model.gradient(deployed.theta, &before.x, &pull.on_scores)?;
        match &pull.on_direction {
            Some(weights) if self.is_inner_product => {
                weights.iter().for_each(|row| add_scaled(&mut gradient, sign(rates.wanted), row));
            }
            Some(weights) => {
                let of_s = |scores: &Rows| {
                    WantedScores::from_scores(&self.loss, scores, rates.wanted).slopes
                };
                let rate = self.model.gradient_rate(deployed.theta, &before.x, weights, &of_s)?;
                add_scaled(&mut gradient, 1.0, &rate);
            }
            None => {}
        }
        Ok(gradient)
    }

    /// The gradient of [`Expectations::loss_at`] in the deployed θ; NaN where the model fails.
    pub(super) fn deployment_gradient(&self, at: &At) -> Vec<f64> {
        let mut sum = vec![0.0; at.theta.len()];
        let Some(smooth) = self.reaction.smooth() else {
            let loss = |deployed: &[f64]| {
                vec![self.loss_at(&At::new(at.agents.clone(), at.theta, deployed, at.strength))]
            };
            let unit = |k| Vec::from_iter((0..sum.len()).map(|j| f64::from(j == k)));
            return (0..sum.len()).map(|k| slope(at.deployed, &unit(k), loss)[0]).collect();
        };
        let summed = at.agents.clone().try_for_each(|agent| {
            let mut baseline = 0.0;
            if smooth.shares_are_relative() {
                self.outcomes(agent, at, |_, users| {
                    self.misfit(at.theta, users).map(|misfit| baseline += misfit)
                })?;
            }
            self.outcomes(agent, at, |deployed, users| {
                let pull = self.pull(smooth, deployed, (at.theta, baseline), users)?;
                add_scaled(&mut sum, self.share_of(agent, at), &pull);
                Ok(())
            })
        });
        summed.map_or_else(|_| vec![f64::NAN; at.theta.len()], |()| sum)
    }
}

/// Samples need a reaction that is [smooth](Reaction::smooth).
impl<M: Model, L: ScoreLoss, R: Reaction> KnownResponse for TableProblem<M, L, R> {
    fn sample_risk_gradient(
        &self,
        agent: usize,
        theta: &[f64],
        deployed: &[f64],
        batch: usize,
        stream: &mut Stream,
        out: &mut [f64],
    ) -> Result<(), Error> {
        let unknown = || Error::Failed("the reaction does not know its derivatives".into());
        let smooth = self.reaction.smooth().ok_or_else(unknown)?;
        let users = self.draw(agent, deployed, batch, stream)?;
        // A baseline from the same users would bias the estimate.
        let baseline = match smooth.shares_are_relative() {
            true => self.misfit(theta, &self.draw(agent, deployed, batch, stream)?)?,
            false => 0.0,
        };
        let deployed = self.deployed(agent, deployed, 1.0);
        out.copy_from_slice(&self.pull(smooth, &deployed, (theta, baseline), &users)?);
        add_scaled(out, 1.0, &self.misfit_gradient(theta, &users)?);
        self.add_penalty_gradient(1.0, theta, out);
        let weight = self.weight_of(agent..agent + 1);
        out.iter_mut().for_each(|value| *value *= weight);
        Ok(())
    }

    fn risk_gradient(&self, agent: usize, theta: &[f64], deployed: &[f64], out: &mut [f64]) {
        let at = At::new(agent..agent + 1, theta, deployed, 1.0);
        out.copy_from_slice(&self.gradient_at(&at));
        add_scaled(out, 1.0, &self.deployment_gradient(&at));
    }
}
