//! Choosing the model, and the answers for every agent and their mean.

use std::ops::RangeInclusive;

use super::estimate::Estimate;
use super::history::History;
use super::{Error, Log, general, isotropic};

/// What is assumed of A in z = z₀ + Aθ + noise, and why.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Model {
    /// θ and z are numbers, and so is A.
    Scalar,
    /// A = slope·I: each coordinate of z follows its own coordinate of θ, all equally.
    Isotropic {
        /// Whether every agent had the rows to contradict it.
        checked: bool,
    },
    /// A is any matrix.
    General {
        /// Whether the isotropic model was tried first, and the log contradicted it.
        contradicted: bool,
    },
}

/// The estimates from a log.
#[derive(Clone, Debug, PartialEq)]
pub struct Findings {
    /// The model of every agent.
    pub model: Model,
    /// ε_avg, the mean of the agents' sensitivities.
    pub sensitivity: f64,
    /// The 95% interval of ε_avg. It has no upper end if an agent's has none.
    pub interval: RangeInclusive<f64>,
    /// Each agent's own estimate.
    pub agents: Vec<AgentSensitivity>,
    pub(super) theta_length: usize,
    pub(super) ignored_columns: Vec<String>,
    pub(super) reading: Option<Vec<String>>,
}

/// The estimate for one agent.
#[derive(Clone, Debug, PartialEq)]
pub struct AgentSensitivity {
    /// The agent's name in the log.
    pub agent: String,
    /// The number of its observations.
    pub rows: usize,
    /// εᵢ, which is never negative.
    pub sensitivity: f64,
    /// The 95% interval of εᵢ. It ends at infinity if A is general and θ missed a direction.
    pub interval: RangeInclusive<f64>,
    /// εᵢ with the sign of the reaction. A general A has no sign.
    pub slope: Option<f64>,
    /// The number of directions in which θ varied.
    pub directions: usize,
    /// Whether θ seems to follow earlier z, for which the interval was widened.
    pub feedback: bool,
}

impl Log {
    /// Estimates every εᵢ and ε_avg, with 95% intervals.
    ///
    /// If z is as long as θ, A is isotropic unless the log contradicts that.
    pub fn estimate(&self) -> Result<Findings, Error> {
        self.estimate_under(|histories| {
            if self.theta_length != self.z_length {
                Model::General { contradicted: false }
            } else if isotropic::is_contradicted(histories) {
                Model::General { contradicted: true }
            } else {
                Model::Isotropic { checked: histories.iter().all(isotropic::is_checkable) }
            }
        })
    }

    /// Like [`Self::estimate`], but never assumes that A is isotropic.
    pub fn estimate_general(&self) -> Result<Findings, Error> {
        self.estimate_under(|_| Model::General { contradicted: false })
    }

    fn estimate_under(
        &self,
        model_for_vectors: impl FnOnce(&[History]) -> Model,
    ) -> Result<Findings, Error> {
        let histories = History::of_all(self)?;
        let model = match (self.theta_length, self.z_length) {
            (1, 1) => Model::Scalar,
            _ => model_for_vectors(&histories),
        };
        let fits = histories.iter().map(|history| fit(history, model));
        let (agents, estimates): (Vec<_>, Vec<_>) = fits.collect::<Result<_, _>>()?;
        let mean = Estimate::mean(&estimates);
        Ok(Findings {
            model,
            sensitivity: mean.value,
            interval: mean.interval(),
            agents,
            theta_length: self.theta_length,
            ignored_columns: self.ignored_columns.clone(),
            reading: self.reading.clone(),
        })
    }
}

fn fit(history: &History, model: Model) -> Result<(AgentSensitivity, Estimate), Error> {
    let (estimate, slope) = match model {
        Model::General { .. } => (general::norm(history)?, None),
        Model::Scalar | Model::Isotropic { .. } => {
            let slope = isotropic::slope(history)?;
            (slope.magnitude(), Some(slope.value))
        }
    };
    if !(estimate.value + estimate.standard_error).is_finite() {
        return Err(history.bad_scale());
    }
    let agent = AgentSensitivity {
        agent: history.agent.to_owned(),
        rows: history.rows(),
        sensitivity: estimate.value,
        interval: estimate.interval(),
        slope,
        directions: history.directions(),
        feedback: estimate.feedback_bias != 0.0,
    };
    Ok((agent, estimate))
}
