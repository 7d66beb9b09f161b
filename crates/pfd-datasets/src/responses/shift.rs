//! Users move their features along a gradient of the deployed model (Perdomo and others, 2020; Li and Wai, 2024).

use pfd_core::random::Stream;
use pfd_core::{Error, Model, Rows};

use super::movable::move_all;
use super::wanted::{self, WantedScores, probability};
use super::{Movable, Reactors};
use crate::{Dataset, Deployed, MoveRates, Rate, Rates, Reaction, Smooth, Users};

/// What a [`Shift`] follows the gradient of.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Along {
    /// s.
    #[default]
    Score,
    /// p, so that those move most of whom the model is least sure.
    Probability,
}

/// Feature k moves by εᵢ·(∂s/∂xₖ)/costₖ, or along ∂p/∂xₖ, as far as it may.
#[derive(Clone, Debug, PartialEq)]
pub struct Shift {
    /// Who moves.
    pub reactors: Reactors,
    /// The class that they want.
    pub wanted: usize,
    /// What they can change.
    pub movable: Vec<Movable>,
    /// What they follow.
    pub along: Along,
}

impl Shift {
    /// The gradient of s or p in each row's scores.
    fn write_slopes(&self, deployed: &Deployed, scores: &Rows, slopes: &mut Rows) {
        for i in 0..scores.len() {
            let (scores, slopes) = (&scores[i], &mut slopes[i]);
            match self.along {
                Along::Score => deployed.loss.class_score(scores, self.wanted, slopes),
                Along::Probability => deployed.loss.class_probability(scores, self.wanted, slopes),
            };
        }
    }

    /// The factor on ∇ₓs of a user with label `y` and score `s`.
    fn length(&self, epsilon: f64, y: f64, s: f64) -> f64 {
        let own = epsilon * self.reactors.share(y);
        if self.along == Along::Score {
            return own;
        }
        let lesser = probability(-s.abs());
        own * lesser * (1.0 - lesser)
    }
}

impl Reaction for Shift {
    fn check(&self, data: &Dataset, model: &dyn Model) -> Result<(), Error> {
        wanted::check(model, self.wanted)?;
        self.movable.iter().try_for_each(|movable| movable.check(data))?;
        self.reactors.check(data)
    }

    fn react(&self, deployed: &Deployed, users: &mut Users, _: &mut Stream) -> Result<(), Error> {
        let epsilon = self.reactors.epsilon(deployed);
        if epsilon == 0.0 {
            return Ok(());
        }
        let Users { x, y, .. } = users;
        let go = |x: &mut Rows, directions: &Rows| {
            let length = |i: usize| epsilon * self.reactors.share(y[i]);
            move_all(&self.movable, x, directions, length);
        };
        let mut write =
            |scores: &Rows, slopes: &mut Rows| self.write_slopes(deployed, scores, slopes);
        if let Some(network) = deployed.model.as_network() {
            return network.change_rows(deployed.theta, x, &mut write, &go);
        }
        let slopes = |scores: &Rows| {
            let mut slopes = scores.zeros_like();
            self.write_slopes(deployed, scores, &mut slopes);
            slopes
        };
        let directions = deployed.model.input_gradients_of(deployed.theta, x, &slopes)?;
        Error::check_length("the model's gradients in x", directions.len(), x.len())?;
        go(x, &directions);
        Ok(())
    }

    fn smooth(&self) -> Option<&dyn Smooth> {
        Some(self)
    }
}

impl Smooth for Shift {
    fn rates(&self, deployed: &Deployed, before: &Users, _: &Users) -> Result<Rates, Error> {
        let epsilon = self.reactors.epsilon(deployed);
        if epsilon == 0.0 {
            return Ok(Rates::default());
        }
        let scores = WantedScores::of(deployed, &before.x, self.wanted)?;
        let mut directions = scores.directions(deployed, &before.x)?;
        let mut gains = directions.zeros_like();
        for (i, (gains, direction)) in gains.iter_mut().zip(directions.iter_mut()).enumerate() {
            let (x, length) = (&before.x[i], self.length(epsilon, before.y[i], scores.values[i]));
            for movable in &self.movable {
                let (k, gain) = (movable.feature, length / movable.cost);
                let ([lower, upper], to) = (movable.range(x[k]), x[k] + gain * direction[k]);
                gains[k] = if lower < to && to < upper { gain } else { 0.0 };
            }
            if self.along == Along::Probability {
                direction.iter_mut().zip(&*gains).for_each(|(slope, gain)| *slope *= gain);
            }
        }
        let stretch = (self.along == Along::Probability).then(|| {
            // The derivative of log p(1 − p) is 1 − 2p.
            let relative = |i: usize| -(scores.values[i] / 2.0).tanh();
            (directions, Rate { in_scores: scores.chained(relative), in_direction: None })
        });
        let moves = Some(MoveRates { gains, stretch });
        Ok(Rates { wanted: self.wanted, moves, ..Rates::default() })
    }
}
