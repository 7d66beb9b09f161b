//! Predictions that make themselves come true.

use std::ops::Range;

use pfd_core::random::{Key, Stream, uniform};
use pfd_core::vector::add_scaled;
use pfd_core::{Error, Model, Rows};

use super::Reactors;
use super::wanted::{WantedScores, probability};
use crate::{Dataset, Deployed, Examples, Rate, Rates, Reaction, Smooth, Users, Visitor};

/// Users keep x. In a regression y becomes y + εᵢs, where s is the prediction. With classes, y is drawn
/// from the deployed model's own probabilities with the chance εᵢ, at most 1.
#[derive(Clone, Debug, PartialEq)]
pub struct SelfFulfilling {
    reactors: Reactors,
    has_classes: bool,
    /// The factor on the model's scores.
    pub(super) sign: f64,
}

impl SelfFulfilling {
    /// For labels that are classes or, unless it `has_classes`, numbers.
    pub fn new(reactors: Reactors, has_classes: bool) -> Self {
        Self { reactors, has_classes, sign: 1.0 }
    }

    fn scores(&self, deployed: &Deployed, users: &Users) -> Result<Rows, Error> {
        let mut scores = deployed.scores(&users.x)?;
        scores.values_mut().for_each(|score| *score *= self.sign);
        Ok(scores)
    }

    /// The chance that a user with label `y` draws another.
    fn chance(&self, deployed: &Deployed, y: f64) -> f64 {
        self.reactors.epsilon(deployed).min(1.0) * self.reactors.share(y)
    }

    /// The chance that a user with label `y` comes to `class`, whose log-odds are `s`.
    fn chance_of(&self, deployed: &Deployed, y: f64, class: usize, s: f64) -> f64 {
        let chance = self.chance(deployed, y);
        (1.0 - chance) * f64::from(y == class as f64) + chance * probability(s)
    }

    fn by_class(&self, deployed: &Deployed, users: &Users) -> Result<Vec<WantedScores>, Error> {
        let scores = self.scores(deployed, users)?;
        Ok((0..scores.width().max(2))
            .map(|class| WantedScores::from_scores(deployed.loss, &scores, class))
            .collect())
    }
}

impl Reaction for SelfFulfilling {
    fn check(&self, data: &Dataset, model: &dyn Model) -> Result<(), Error> {
        if !self.has_classes {
            Error::check_length("a row's scores", model.outputs(), 1)?;
        }
        self.reactors.check(data)
    }

    fn react(
        &self,
        deployed: &Deployed,
        users: &mut Users,
        stream: &mut Stream,
    ) -> Result<(), Error> {
        let epsilon = self.reactors.epsilon(deployed);
        if epsilon == 0.0 {
            return Ok(());
        }
        if !self.has_classes {
            let scores = self.scores(deployed, users)?;
            for (y, score) in users.y.iter_mut().zip(scores.values()) {
                *y += epsilon * self.reactors.share(*y) * score;
            }
            return Ok(());
        }
        let classes = self.by_class(deployed, users)?;
        for (i, y) in users.y.iter_mut().enumerate() {
            let mut left = uniform(stream);
            let drawn = classes.iter().enumerate().position(|(class, scores)| {
                left -= self.chance_of(deployed, *y, class, scores.values[i]);
                left < 0.0
            });
            *y = drawn.map_or(*y, |class| class as f64);
        }
        Ok(())
    }

    fn outcomes(
        &self,
        deployed: &Deployed,
        examples: &Examples,
        rows: Range<usize>,
        visit: Visitor,
    ) -> Result<(), Error> {
        Users::in_batches(examples, rows).try_for_each(|mut users| {
            if !self.has_classes || self.reactors.epsilon(deployed) == 0.0 {
                self.react(deployed, &mut users, &mut Key::new(0, 0).stream(0))?;
                return visit(&users);
            }
            let (labels, shares) = (users.y.clone(), users.shares.clone());
            self.by_class(deployed, &users)?.iter().enumerate().try_for_each(|(class, scores)| {
                users.y.fill(class as f64);
                for (i, share) in users.shares.iter_mut().enumerate() {
                    *share =
                        shares[i] * self.chance_of(deployed, labels[i], class, scores.values[i]);
                }
                visit(&users)
            })
        })
    }

    fn smooth(&self) -> Option<&dyn Smooth> {
        Some(self)
    }
}

impl Smooth for SelfFulfilling {
    fn rates(&self, deployed: &Deployed, before: &Users, after: &Users) -> Result<Rates, Error> {
        let epsilon = self.sign * self.reactors.epsilon(deployed);
        if epsilon == 0.0 {
            return Ok(Rates::default());
        }
        let slope = |in_scores| Some(Rate { in_scores, in_direction: None });
        if !self.has_classes {
            let of_user = |i: usize, _| epsilon * self.reactors.share(before.y[i]);
            let label = slope(Rows::from_fn(before.y.len(), 1, of_user));
            return Ok(Rates { label, ..Rates::default() });
        }
        let classes = self.by_class(deployed, before)?;
        let mut in_scores = classes[0].slopes.zeros_like();
        for (i, in_scores) in in_scores.iter_mut().enumerate() {
            let (y, class) = (before.y[i], after.y[i] as usize);
            let s = classes[class].values[i];
            let own = self.chance_of(deployed, y, class, s);
            if own > 0.0 {
                let in_s = self.chance(deployed, y) * probability(s) * probability(-s) / own;
                add_scaled(in_scores, self.sign * in_s, &classes[class].slopes[i]);
            }
        }
        Ok(Rates { log_share: slope(in_scores), ..Rates::default() })
    }
}
