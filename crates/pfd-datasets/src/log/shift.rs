//! What is known of a table's users before their log is read: all but how far they move.

use crate::{Direction, Encoder, PreprocessingReport, Reacting, Target};

/// The shift of a table's rows along a linear model, without its εᵢ.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Shift {
    /// A column that may name the agents in place of `agent`.
    pub agent_column: Option<String>,
    /// As [`crate::read::Reading::missing`].
    pub missing: Vec<String>,
    /// One for each feature.
    pub(super) mobility: Vec<Mobility>,
    pub(super) encoder: Encoder,
    /// The names of all the table's columns.
    pub(super) columns: Vec<String>,
    pub(super) direction: Direction,
    /// `None` if everyone reacts.
    pub(super) reacting: Option<ReactingClass>,
}

/// How users can move one feature.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mobility {
    /// Whether they can raise it.
    pub up: bool,
    /// Whether they can lower it.
    pub down: bool,
    /// What their move is divided by.
    pub cost: f64,
    /// Whether a move may be cut short, so that it is not in proportion to ε.
    pub is_limited: bool,
}

/// The one class whose users move.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct ReactingClass {
    pub column: String,
    pub labels: Vec<String>,
    pub other_labels: Vec<String>,
}

impl Shift {
    /// On the table of this `report`, whose feature k has `mobility(k)`.
    pub fn new(
        report: &PreprocessingReport,
        direction: Direction,
        reacting: Reacting,
        mobility: impl Fn(usize) -> Mobility,
    ) -> Self {
        let classes = match (&report.target, reacting) {
            (Target::Classes { positive, negative, .. }, Reacting::Positives) => {
                Some((positive, negative))
            }
            (Target::Classes { positive, negative, .. }, Reacting::Negatives) => {
                Some((negative, positive))
            }
            _ => None,
        };
        Self {
            agent_column: None,
            missing: Vec::new(),
            mobility: (0..report.features.len()).map(mobility).collect(),
            encoder: report.encoder.clone(),
            columns: report.columns.iter().map(|column| column.name.clone()).collect(),
            direction,
            reacting: classes.map(|(labels, others)| ReactingClass {
                column: report.label.clone(),
                labels: labels.clone(),
                other_labels: others.clone(),
            }),
        }
    }

    /// The move of feature `k` at ε = 1, under a `weight`. Both are in the model's units.
    pub(super) fn unit_move(&self, k: usize, weight: f64) -> f64 {
        let Mobility { up, down, cost, .. } = self.mobility[k];
        let wanted = if self.direction == Direction::RaiseScore { weight } else { -weight } / cost;
        if wanted > 0.0 && up || wanted < 0.0 && down { wanted } else { 0.0 }
    }
}
