//! Findings as notes for people and as JSON for programs.

use serde_json::{Value, json};

use super::findings::{AgentSensitivity, Findings, Model};

const NOT_AS_STATED: &str = "These users do not move as the experiment says: check the log's units, \
    `movable` and `cost`.";

impl Findings {
    /// What a reader must know before relying on the numbers.
    pub fn notes(&self) -> Vec<String> {
        let mut notes = self.reading.clone().unwrap_or_default();
        notes.extend(model_note(self.model).map(String::from));
        if self.reading.is_some() && self.model == (Model::General { contradicted: true }) {
            notes.push(NOT_AS_STATED.into());
        }
        let mut note_if = |applies: &dyn Fn(&AgentSensitivity) -> bool, note: &str| {
            let count = self.agents.iter().filter(|agent| applies(agent)).count();
            if count > 0 {
                notes.push(format!("For {count} of {} agents, {note}.", self.agents.len()));
            }
        };
        note_if(
            &|agent| agent.directions < self.theta_length,
            match self.model {
                Model::General { .. } => "θ varied in only some directions: ε has no upper limit",
                _ => "θ varied in only some directions: the others are assumed to be alike",
            },
        );
        note_if(
            &|agent| agent.feedback,
            "θ seems to follow earlier z: the interval allows for that",
        );
        note_if(&|agent| *agent.interval.start() == 0.0, "the log does not rule out ε = 0");
        note_if(
            &|agent| agent.slope.is_some_and(|slope| slope < 0.0) && *agent.interval.start() > 0.0,
            match self.reading {
                Some(_) => "users move against the experiment's `direction` or `wanted`",
                None => "z moves against θ: ε is the size of the slope, without its sign",
            },
        );
        if !self.ignored_columns.is_empty() {
            notes.push(format!("Ignored columns: `{}`.", self.ignored_columns.join("`, `")));
        }
        notes
    }

    /// The estimates with their notes. An interval without an upper end has null there.
    pub fn json(&self) -> Value {
        let agent = |agent: &AgentSensitivity| {
            json!({
                "agent": agent.agent,
                "rows": agent.rows,
                "sensitivity": agent.sensitivity,
                "interval": [agent.interval.start(), agent.interval.end()],
                "slope": agent.slope,
                "directions": agent.directions,
                "feedback": agent.feedback,
            })
        };
        json!({
                "sensitivity": self.sensitivity,
                "interval": [self.interval.start(), self.interval.end()],
                "model": match self.model {
                    Model::Scalar => "scalar",
                    Model::Isotropic { .. } => "isotropic",
                    Model::General { .. } => "general",
                },
                "agents": self.agents.iter().map(agent).collect::<Value>(),
                "ignored_columns": self.ignored_columns,
                "notes": self.notes(),
        })
    }
}

fn model_note(model: Model) -> Option<&'static str> {
    Some(match model {
        Model::Scalar => return None,
        Model::Isotropic { checked: true } => {
            "All coordinates share one slope. The log does not contradict that; --general drops it."
        }
        Model::Isotropic { checked: false } => {
            "All coordinates share one slope. Some agents have too few rows to check that."
        }
        Model::General { contradicted: true } => {
            "The log contradicts one slope for all coordinates, so ε is the norm of a fitted \
             matrix.\nNoise inflates a norm: the intervals allow for that."
        }
        Model::General { contradicted: false } => {
            "ε is the norm of a fitted matrix. Noise inflates a norm: the intervals allow for that."
        }
    })
}
