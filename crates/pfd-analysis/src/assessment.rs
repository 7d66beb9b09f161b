//! What a model comes to on a table: how well it does, for whom, and what the reaction does to its users.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// The test metrics that exist, by name.
pub type Figures = BTreeMap<String, f64>;

/// The agents' decisions, held against a table.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Assessment {
    /// All test rows, then each agent that was scored, then each group. Empty without test rows.
    pub subsets: Vec<Subset>,
    /// The label that the trivial model gives everybody; `None` in a regression, where it gives the mean.
    pub baseline_label: Option<String>,
    /// What the reaction does; `None` if it does nothing.
    pub effects: Option<Effects>,
    /// For a small, smooth model with hidden layers: the flow margin at the agents' mean decision.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub local_flow_margin: Option<f64>,
    /// Likewise the retraining radius, if H is positive definite there.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub local_retraining_radius: Option<f64>,
}

impl Assessment {
    /// The metrics of all agents on all test rows.
    pub fn overall(&self) -> Option<&Subset> {
        self.by(By::All).next()
    }

    /// The subsets of one kind.
    pub fn by(&self, kind: By) -> impl Iterator<Item = &Subset> {
        self.subsets.iter().filter(move |subset| subset.by == kind)
    }
}

/// What picks out a [`Subset`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum By {
    /// The mean over agents, on all test rows.
    #[default]
    All,
    /// One agent, on all test rows.
    Agent,
    /// The mean over agents, on the test rows with one value in one column.
    Group,
}

/// The test metrics of some agents on some rows.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Subset {
    /// Its kind.
    pub by: By,
    /// A group's column.
    pub column: Option<String>,
    /// A group's value, which is `None` for missing cells; or an agent's name, or else its number.
    pub value: Option<String>,
    /// Its test rows.
    pub rows: usize,
    /// What its users make up of all, once they have reacted.
    pub share: f64,
    /// The same before they react.
    pub share_without_reaction: f64,
    /// On rows that react.
    pub metrics: Figures,
    /// Of the same decisions, if nobody reacted.
    pub without_reaction: Figures,
    /// Of the static point, which is trained as if nobody reacted, if nobody did. Empty if it is unknown.
    pub static_model: Figures,
    /// Of the trivial model, if nobody reacted.
    pub baseline: Figures,
}

/// What a reaction does to the training rows. Shares are of all users.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Effects {
    /// The share who change some column.
    pub moved_share: f64,
    /// The share who move some column out of its observed range.
    pub outside_share: f64,
    /// How many features anybody changes.
    pub moved_features: usize,
    /// Those features, or of very many the ones that move most.
    pub moves: Vec<Move>,
    /// Whether the moves are those of only some rows.
    pub is_estimate: bool,
    /// The share whose label changes.
    pub relabelled_share: f64,
    /// In a regression, the mean distance by which those labels change.
    pub label_distance: Option<f64>,
    /// The share whose place is taken by other users.
    pub departed_share: f64,
}

/// How users change one feature, in the table's units.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Move {
    /// The column's name, or `column=value` for a category.
    pub feature: String,
    /// The median distance, among those who change it.
    pub median_distance: f64,
    /// The share who raise it.
    pub up_share: f64,
    /// The share who lower it.
    pub down_share: f64,
    /// Its least and its greatest value in the training rows.
    pub observed_range: [f64; 2],
    /// The share who move it out of that range.
    pub outside_share: f64,
}
