//! The verdict on one algorithm.

use pfd_algo::Step;
use serde::{Deserialize, Serialize};

use crate::{Algorithm, ConsensusStep};

/// What one algorithm of the experiment will do.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Verdict {
    /// The algorithm's name.
    pub algorithm: String,
    /// Whether it settles; `None` if theory cannot say.
    pub expected_to_settle: Option<bool>,
    /// Where, if it does.
    pub limit: Limit,
    /// Where θ̄ ends in the long run, from this start and with the bias of a constant step.
    pub limit_theta: Option<Vec<f64>>,
    /// Its step; `None` for retraining.
    pub step: Option<Step>,
    /// Whether the step was chosen automatically, or tuned.
    pub step_is_automatic: bool,
    /// The η of a method that compresses its messages.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub consensus_step: Option<f64>,
    /// Whether that was chosen automatically.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub consensus_step_is_automatic: bool,
    /// About the iteration from which noise, and no longer the network, dominates the gap.
    pub network_dominates_until: Option<f64>,
    /// What is wrong with the step.
    pub warnings: Vec<Warning>,
    /// What the verdict does not cover.
    pub caveats: Vec<Caveat>,
    /// Where each of the first thousand independent agents settles, in every coordinate.
    pub equilibrium: Option<Vec<f64>>,
    /// The spectral radius of retraining, with its damping and the users' inertia.
    pub retraining_radius: Option<f64>,
    /// Whether it is θ ← Wθ − γG on a steady network, and its users see each θᵢ at once or never.
    pub follows_linear_theory: bool,
}

impl Verdict {
    /// That nothing is known of an algorithm with this step.
    pub fn unknown(algorithm: &str, step: Option<Step>) -> Self {
        Self { algorithm: algorithm.into(), step, ..Self::default() }
    }

    /// What can be said of an algorithm before any analysis.
    pub(crate) fn blank(algorithm: &Algorithm, step: Option<Step>) -> Self {
        let eta = algorithm.consensus_step;
        Self {
            consensus_step: eta.map(ConsensusStep::value),
            consensus_step_is_automatic: eta.is_some_and(|eta| eta.given.is_none()),
            ..Self::unknown(algorithm.name, step)
        }
    }

    /// Leaves it undecided, with its step.
    pub(crate) fn withdraw(&mut self) {
        (self.expected_to_settle, self.limit_theta) = (None, None);
        self.warnings
            .retain(|it| !matches!(it, Warning::TooShort { .. } | Warning::TooNoisy { .. }));
    }
}

/// The point that an algorithm seeks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Limit {
    /// θ_PS.
    #[default]
    StablePoint,
    /// M(0).
    StaticPoint,
    /// A local minimum of the performative risk, which is θ_PO if there is only one.
    Optimum,
    /// A point of its own for each agent.
    Equilibrium,
}

/// A fault of a step.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", tag = "kind")]
#[non_exhaustive]
pub enum Warning {
    /// The first step is past the critical one.
    PastCriticalStep {
        /// The critical step.
        critical_step: f64,
    },
    /// The first step is past a safe bound, and the critical step is not known.
    PastSafeStep {
        /// The bound.
        safe_step: f64,
    },
    /// The first step can overshoot on single batches, whose gradients are unbounded.
    PastNoiseLimit {
        /// The step that the batches bear.
        noise_limit: f64,
    },
    /// All the run's steps together are too short to get from the start to the limit.
    TooShort {
        /// About the share of the distance that is left at the end.
        share_left: f64,
    },
    /// Noise, or the agents' disagreement, keeps θ̄ far from its limit even at the run's last step.
    TooNoisy {
        /// About that distance, as a share of the way to the limit or of the limit's size.
        share_off: f64,
    },
    /// A short pilot run on other draws blew up.
    PilotDiverged {
        /// The iteration by which it had.
        iteration: u64,
    },
    /// Several points attract, and chance decides which a run reaches.
    MayEndElsewhere,
    /// a₀·flow_margin ≤ ½, so the gap falls more slowly than 1/t.
    TooSmallForRate {
        /// The a₀ that must be exceeded.
        least_a0: f64,
    },
}

/// What the verdict does not cover.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Caveat {
    /// The method comes without any theory.
    NoTheory,
    /// The critical step of this method in this setting is not worked out.
    NoCriticalStep,
    /// The method does not use the network, so the network's changes leave it alone.
    IgnoresNetwork,
    /// Where these independent agents settle is not worked out.
    UnsolvedGame,
    /// Some agents are cut off for good, so there is no common limit.
    LastingOutage,
    /// An agent who is cut off for a while may explode alone.
    RiskyOutage,
    /// In an outage on one-way links, an agent may push its v away and get none, so that γ/v explodes.
    OneWayOutage,
    /// Nothing attracts it, but it leaves so slowly that a run of this length looks settled.
    SlowEscape,
    /// The verdict rests on a pilot from this start, which did not settle.
    SeenInPilot,
    /// The automatic step does not wait for a direction that changes no prediction, so the gap levels off above 0.
    FlatDirection,
    /// The bias of its constant step was not found, so `limit_theta` is where small steps lead.
    UnknownBias,
    /// The noise of probes has no bound, since θ has none.
    UnboundedProbes,
    /// It takes the response for one shift Aθ of all users, which here is only an approximation.
    ApproximateShift,
    /// Adam rescales each agent's gradient on its own, so where it ends is not known.
    RescaledGradients,
    /// Its consensus step is above the automatic one, so its compressed gossip may diverge.
    LargeConsensusStep,
    /// A directed network makes it count the agents unequally, so it does not end at the point that it seeks.
    Skewed,
    /// An agent who pushes but hears nothing for a while has so small a v that its step γ/v can overshoot.
    VanishingDenominator,
}
