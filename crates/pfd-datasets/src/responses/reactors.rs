//! Who reacts, and how strongly.

use pfd_core::{Error, Sensitivities};

use crate::{Dataset, Deployed, Reacting};

/// The users who react.
#[derive(Clone, Debug, PartialEq)]
pub struct Reactors {
    /// Each agent's εᵢ.
    pub sensitivities: Sensitivities,
    /// Which of two classes react.
    pub reacting: Reacting,
}

impl From<Sensitivities> for Reactors {
    /// Everyone.
    fn from(sensitivities: Sensitivities) -> Self {
        Self { sensitivities, reacting: Reacting::Everyone }
    }
}

impl Reactors {
    pub(super) fn check(&self, data: &Dataset) -> Result<(), Error> {
        Error::check_length("sensitivity", self.sensitivities.each().len(), data.train.agents())?;
        if self.reacting != Reacting::Everyone {
            for &y in data.train.examples().labels().iter().chain(data.test.labels()) {
                Error::check("the label", y, y == 0.0 || y == 1.0, "0 or 1")?;
            }
        }
        Ok(())
    }

    /// The agent's ε, at the deployment's strength.
    pub(super) fn epsilon(&self, deployed: &Deployed) -> f64 {
        deployed.strength * self.sensitivities.each()[deployed.agent]
    }

    /// 1 if a user with label `y` reacts, and otherwise 0.
    pub(super) fn share(&self, y: f64) -> f64 {
        self.reacting.share(y)
    }
}
