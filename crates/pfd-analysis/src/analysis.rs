//! What will happen in a case, worked out before it is run.

use std::collections::BTreeMap;

use pfd_algo::Step;
use pfd_core::Bounds;
use serde::{Deserialize, Serialize};

use crate::{Assessment, Interval, Setting, Skew, Tuning, Verdict};

/// The most agents that a list in an analysis holds.
pub(crate) const MOST_LISTED: usize = 1000;

/// The verdicts on one case. A value that does not exist, or was not worked out, is `None`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Analysis {
    /// The swept values.
    pub case: serde_json::Map<String, serde_json::Value>,
    /// Whether the problem is known only by its samples, so that it has no sensitivities or constants.
    /// Unless it was probed and is [`Self::estimated`], nothing is known but the network, and the
    /// stable point if the user gave it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub own_world: bool,
    /// Whether the model has hidden layers. It then has many stable points, of which none is solved for.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub hidden_layers: bool,
    /// Whether everything was worked out. The analysis before a run leaves out the costly parts.
    pub complete: bool,
    /// Whether the verdicts on convergence hold only near the stable point.
    pub local: bool,
    /// Whether the figures come from samples.
    pub estimated: bool,
    /// The 95% interval of each figure that does, under its name.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub intervals: BTreeMap<String, Interval>,
    /// How many samples they took.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub samples_spent: Option<u64>,

    /// Whether an intercept undoes the users' whole reaction, because it is the same for all of them.
    pub intercept_absorbs_response: bool,

    /// Whether the test metrics are estimated from a hundred of the agents.
    pub test_metrics_are_estimates: bool,
    /// Whether θ has bounds.
    pub bounded: bool,
    /// Whether links or agents come and go. The spectral gap is then that of all links together.
    pub network_changes: bool,
    /// Where DSGD-GD is headed, if a directed network makes it count the agents unequally.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub skew: Option<Skew>,
    /// The users' inertia δ.
    pub inertia: f64,
    /// Who moves, and to what end; `None` unless the problem is a table.
    pub movement: Option<Movement>,
    /// The fewest and the most training rows of an agent, if they are far apart and yet all agents
    /// weigh the same.
    pub unequal_shards: Option<[usize; 2]>,
    /// Sets of a table's features that are collinear, and of which users can move one. The analysis
    /// before a run looks for them only if retraining is not known to converge.
    pub collinear_features: Vec<Vec<String>>,
    /// Whether `response.spread` is above 0 beside sensitivities by name, which leave it no part.
    pub spread_is_unused: bool,
    /// The names of the first thousand agents, if they have any.
    pub agent_names: Vec<String>,

    /// θ_PS, if one attracts. Of several, it is the one that the start leads to.
    pub stable_point: Option<Vec<f64>>,
    /// ‖g‖ there, where g jumps and so need have no exact root. Coordinates that a bound pins are left out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stable_point_residual: Option<f64>,
    /// Every attracting point that was found, with [`Self::stable_point`] first. Without that, the
    /// start leads to none of them.
    pub stable_points: Vec<Vec<f64>>,
    /// A root of g that repels, if no other was found. Nothing converges to it.
    pub repelling_point: Option<Vec<f64>>,
    /// M(0), the model trained as if nobody reacted.
    pub static_point: Option<Vec<f64>>,
    /// θ_PO, the best of the local minima of the risk that were found.
    pub optimum: Option<Vec<f64>>,
    /// The static point's risk in a world where nobody reacts.
    pub risk_without_reaction: Option<f64>,
    /// f(θ_PS; θ_PS).
    pub risk_at_stable_point: Option<f64>,
    /// f(θ_PO; θ_PO).
    pub risk_at_optimum: Option<f64>,
    /// On a table of classes, the static point's test accuracy where nobody reacts.
    pub accuracy_without_reaction: Option<f64>,
    /// That of θ_PS, on test rows that react to it.
    pub accuracy_at_stable_point: Option<f64>,
    /// Likewise that of θ_PO.
    pub accuracy_at_optimum: Option<f64>,
    /// That of the model that always predicts the commonest class.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub baseline_accuracy: Option<f64>,
    /// On a table of two classes, the static point's test AUC where nobody reacts.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub auc_without_reaction: Option<f64>,
    /// That of θ_PS, on test rows that react to it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub auc_at_stable_point: Option<f64>,
    /// Likewise that of θ_PO.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub auc_at_optimum: Option<f64>,
    /// What θ_PS comes to on a table. The analysis before a run leaves it out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub assessment: Option<Assessment>,
    /// ‖θ_PO − θ_PS‖.
    pub distance_to_optimum: Option<f64>,
    /// Perdomo's bound on that distance.
    pub distance_bound: Option<f64>,
    /// Perdomo's bound on the difference of the two risks.
    pub risk_bound: Option<f64>,

    /// ε_avg, under the agents' weights.
    pub sensitivity: f64,
    /// μ.
    pub strong_convexity: f64,
    /// L.
    pub smoothness: Option<f64>,
    /// The radius of the ball of θ over which L and Perdomo's constants hold, where they need one.
    pub constants_radius: Option<f64>,
    /// Whether ε_avg < μ/L. If not, the case may converge all the same.
    pub certified: bool,
    /// How many agents have εᵢ ≥ μ/L.
    pub uncertified_alone_count: usize,
    /// The first thousand of them.
    pub uncertified_alone: Vec<usize>,
    /// Their names, if they have any.
    pub uncertified_alone_names: Vec<String>,
    /// Whether Σ(εᵢ‖Cᵢ‖)² < μ²/L², which competing players need. Cᵢ is row i of the exposure.
    pub certified_as_competitors: bool,

    /// The spectral radius of H⁻¹B, or of retraining with the users' inertia; `None` also where H is singular.
    pub retraining_radius: Option<f64>,
    /// Whether repeated retraining converges.
    pub retraining_converges: Option<bool>,
    /// The ε_avg at which it stops converging; not worked out under inertia.
    pub critical_sensitivity: Option<f64>,
    /// The least real part of the eigenvalues of H + B; `None` also where bounds pin all of θ.
    pub flow_margin: Option<f64>,
    /// Whether greedy deployment with small steps converges.
    pub greedy_converges: Option<bool>,
    /// The least constant step at which DSGD-GD on this network leaves the stable point; not
    /// worked out for a network that changes, or under inertia or exposure.
    pub critical_step: Option<f64>,
    /// Whether `critical_step` is only a safe lower bound.
    pub critical_step_is_bound: bool,
    /// ρ = 1 − SLEM.
    pub spectral_gap: f64,
    /// Whether `spectral_gap` is an estimate.
    pub spectral_gap_is_estimate: bool,
    /// What `step = "auto"` gives DSGD-GD at the first algorithm's batch.
    pub suggested_step: Option<Step>,

    /// The verdict on each algorithm of the experiment.
    pub algorithms: Vec<Verdict>,
    /// One for each algorithm whose step is tuned. Until that is found, its verdict is on the automatic step.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tunings: Vec<Tuning>,
}

impl Analysis {
    /// What is known of a problem without exact expectations: only its setting.
    pub fn without_verdicts(setting: &Setting, bounds: Bounds) -> Self {
        let unknown = |algorithm: &crate::Algorithm| Verdict::blank(algorithm, algorithm.step);
        Self {
            own_world: true,
            bounded: bounds != Bounds::NONE,
            network_changes: setting.changes.is_some(),
            inertia: setting.inertia,
            spectral_gap: setting.spectrum.gap(),
            spectral_gap_is_estimate: setting.spectrum.estimated,
            algorithms: setting.algorithms.iter().map(unknown).collect(),
            ..Self::default()
        }
    }

    /// Gives the agents these names, one for each, if there are any.
    pub fn name_agents(&mut self, names: &[String]) {
        self.agent_names = names.iter().take(MOST_LISTED).cloned().collect();
        self.uncertified_alone_names =
            self.uncertified_alone.iter().filter_map(|&agent| names.get(agent).cloned()).collect();
    }

    /// The tuning of the algorithm with this name, if its step is tuned.
    pub fn tuning(&self, algorithm: &str) -> Option<&Tuning> {
        self.tunings.iter().find(|tuning| tuning.algorithm == algorithm)
    }

    /// As results keep it: without verdicts where nothing is known.
    pub fn known(&self) -> Self {
        match self.is_unknown() {
            true => Self { algorithms: Vec::new(), agent_names: Vec::new(), ..self.clone() },
            false => self.clone(),
        }
    }

    /// Whether it is of a world of the user's own that was not probed, and so has no verdicts.
    pub fn is_unknown(&self) -> bool {
        self.own_world && !self.estimated
    }

    /// As JSON, without the fields that a world of the user's own leaves at meaningless defaults.
    pub fn json(&self) -> serde_json::Value {
        const WITHOUT_PROBES: &[&str] = &[
            "case",
            "own_world",
            "bounded",
            "network_changes",
            "inertia",
            "stable_point",
            "spectral_gap",
            "spectral_gap_is_estimate",
            "tunings",
        ];
        const NOT_FROM_SAMPLES: &[&str] = &[
            "intercept_absorbs_response",
            "test_metrics_are_estimates",
            "movement",
            "collinear_features",
            "accuracy_without_reaction",
            "accuracy_at_stable_point",
            "accuracy_at_optimum",
            "unequal_shards",
            "spread_is_unused",
            "distance_bound",
            "risk_bound",
            "sensitivity",
            "strong_convexity",
            "smoothness",
            "constants_radius",
            "certified",
            "uncertified_alone_count",
            "uncertified_alone",
            "uncertified_alone_names",
            "certified_as_competitors",
            "critical_sensitivity",
        ];
        let mut json = serde_json::json!(self);
        if let Some(fields) = json.as_object_mut().filter(|_| self.own_world) {
            fields.retain(|field, _| match self.estimated {
                true => !NOT_FROM_SAMPLES.contains(&field.as_str()),
                false => WITHOUT_PROBES.contains(&field.as_str()),
            });
        }
        json
    }
}

/// How the users of a table react, in its own words.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Movement {
    /// The label's column.
    pub label: String,
    /// Whether they raise the score, rather than lower it.
    pub raises_score: bool,
    /// The labels that they move to be given; none in a regression.
    pub wanted: Vec<String>,
    /// The labels of those who move; none if everyone does.
    pub reacting: Vec<String>,
    /// How many features they can change.
    pub movable_features: usize,
    /// `response.kind`, unless it is "shift".
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kind: Option<String>,
    /// Whether some react even at a sensitivity of 0.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub has_base: bool,
    /// The figures that pair each row with a fixed sample of partners, rather than with all.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub from_sampled_partners: Vec<String>,
}
