//! The shift of users' features: who moves, which way, and how far.

use pfd_core::random::Stream;
use pfd_core::{Error, Model, Rows, Sensitivities};

use crate::{Dataset, Deployed, Reaction, Users};

/// Which way users move.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "kebab-case"))]
pub enum Direction {
    /// x + εᵢθ, as in the paper.
    #[default]
    RaiseScore,
    /// x − εᵢθ, as in Perdomo and others.
    LowerScore,
}

impl Direction {
    /// As an experiment file spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::RaiseScore => "raise-score",
            Self::LowerScore => "lower-score",
        }
    }
}

/// Which users move.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "kebab-case"))]
pub enum Reacting {
    /// Every user.
    #[default]
    Everyone,
    /// Those labelled 1, as when only spammers adapt.
    Positives,
    /// Those labelled 0.
    Negatives,
}

impl Reacting {
    /// 1 if a user with label `y` moves, and otherwise 0.
    #[inline(always)]
    pub(crate) fn share(self, y: f64) -> f64 {
        match self {
            Self::Everyone => 1.0,
            Self::Positives => y,
            Self::Negatives => 1.0 - y,
        }
    }
}

/// The [`Reaction`] in which users keep their labels, and move x by ±εᵢ∇ₓs under the deployed model.
#[derive(Clone, Debug, PartialEq)]
pub struct Response {
    /// How far each agent's users move.
    pub sensitivities: Sensitivities,
    /// Which way they move.
    pub direction: Direction,
    /// Which of them move.
    pub reacting: Reacting,
    /// For each feature, whether users can change it; `None` for all. An intercept is no feature.
    pub movable: Option<Vec<bool>>,
}

impl Response {
    /// The paper's response: everyone raises the score, by every feature.
    pub fn new(sensitivities: Sensitivities) -> Self {
        Self {
            sensitivities,
            direction: Direction::RaiseScore,
            reacting: Reacting::Everyone,
            movable: None,
        }
    }

    /// εᵢ, negative where users lower their score.
    pub(super) fn signed_epsilon(&self, agent: usize) -> f64 {
        let sign = if self.direction == Direction::RaiseScore { 1.0 } else { -1.0 };
        sign * self.sensitivities.each()[agent]
    }

    /// Whether users can change coordinate `k` of a row of `data`.
    pub(super) fn moves(&self, data: &Dataset, k: usize) -> bool {
        k < data.features() && self.movable.as_ref().is_none_or(|movable| movable[k])
    }
}

impl Reaction for Response {
    fn check(&self, data: &Dataset, model: &dyn Model) -> Result<(), Error> {
        Error::check_length("a row's scores", model.outputs(), 1)?;
        if let Some(movable) = &self.movable {
            Error::check_length("movable", movable.len(), data.features())?;
        }
        Error::check_length("sensitivity", self.sensitivities.each().len(), data.train.agents())?;
        if self.reacting != Reacting::Everyone {
            for &y in data.train.examples().labels().iter().chain(data.test.labels()) {
                Error::check("the label", y, y == 0.0 || y == 1.0, "0 or 1")?;
            }
        }
        Ok(())
    }

    fn react(
        &self,
        deployed: &Deployed,
        Users { x, y, .. }: &mut Users,
        _: &mut Stream,
    ) -> Result<(), Error> {
        let epsilon = deployed.strength * self.signed_epsilon(deployed.agent);
        let epsilons = Rows::from_fn(y.len(), 1, |i, _| epsilon * self.reacting.share(y[i]));
        let shifts = deployed.model.input_gradients(deployed.theta, x, &epsilons)?;
        for (x, shift) in x.iter_mut().zip(shifts.iter()) {
            let movable = (0..shift.len()).filter(|&k| self.moves(deployed.data, k));
            movable.for_each(|k| x[k] += shift[k]);
        }
        Ok(())
    }
}
