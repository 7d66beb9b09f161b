//! What a method says of itself, and what it may ask in order to say it.
//!
//! Methods that descend follow the same flow as their steps shrink, so the flow margin decides where
//! small steps lead. How large a step may be is known exactly only for some; the others give a rule.

use std::fmt;

use crate::Limit;

/// What is known of a method. The analysis itself allows for momentum and Adam.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Theory {
    /// Nothing. It gets no verdict, and its user must give a step.
    Unknown,
    /// Small steps lead to its `limit`, if that attracts.
    Descent {
        /// The point that it seeks.
        limit: Limit,
        /// A constant step at which it is expected to be stable. The automatic one starts at half of it.
        safe_step: f64,
        /// Whose critical step it has.
        iteration: Iteration,
    },
    /// It minimises f(φ; θ) + (`damping`/2)‖φ − θ‖² in each round, and has no step.
    Retraining {
        /// r.
        damping: f64,
    },
}

impl Theory {
    /// A [`Self::Descent`] whose critical step is not known.
    pub fn descent(limit: Limit, safe_step: f64) -> Self {
        Self::Descent { limit, safe_step, iteration: Iteration::Other }
    }
}

/// The iterations whose critical step is worked out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Iteration {
    /// θ ← Wθ − γG.
    OnNetwork,
    /// One θ, stepped along the mean of all G.
    Averaged,
    /// θ ← θ − γG for each agent alone.
    Alone,
    /// None of these.
    Other,
}

/// The case near its stable point, as a method's theory sees it. A step is worked out when it is asked for.
pub struct Local<'a> {
    /// The length of θ.
    pub dimension: usize,
    /// The least eigenvalue of W.
    pub least_eigenvalue: f64,
    /// Whether users react to other agents than their own.
    pub has_exposure: bool,
    pub(crate) steps: &'a dyn Steps,
    pub(crate) unreactive: &'a dyn Steps,
    pub(crate) batch: f64,
    pub(crate) consensus_step: f64,
}

/// The steps that the dynamics around one point bear.
pub(crate) trait Steps {
    fn network_step(&self) -> f64;
    fn slowed_network_step(&self, share: f64) -> f64;
    fn centralized_step(&self) -> f64;
    fn batch_curvature(&self, batch: f64) -> f64;

    /// The spectral gap, if some links lead one way.
    fn circling_gap(&self) -> Option<f64> {
        None
    }
}

impl Local<'_> {
    /// A step at which θ ← Wθ − γG is expected to be stable: on a steady network the critical one or
    /// a bound on it, and on a changing one half the bound for its mean round.
    pub fn network_step(&self) -> f64 {
        self.steps.network_step()
    }

    /// [`Self::network_step`] at the static point, with users who do not react.
    pub fn unreactive_network_step(&self) -> f64 {
        self.unreactive.network_step()
    }

    /// [`Self::network_step`] on I − η(I − W), for the algorithm's consensus step η.
    pub fn slowed_network_step(&self) -> f64 {
        self.steps.slowed_network_step(self.consensus_step)
    }

    /// The step that a method which tracks the mean gradient bears on one-way links; infinite without any.
    ///
    /// A mode λ of the network moves by about √(γh(1 − λ)) at the curvature h. On a directed ring,
    /// the worst case, that takes it out of the unit circle at γh = √2·gap^1.5.
    pub fn tracking_step(&self) -> f64 {
        let curvature = || self.curvature().max(2.0 / self.centralized_step());
        self.steps.circling_gap().map_or(f64::INFINITY, |gap| gap.max(1e-6).powf(1.5) / curvature())
    }

    /// The critical step with one θ for all.
    pub fn centralized_step(&self) -> f64 {
        self.steps.centralized_step()
    }

    /// How sharply the loss of one of the algorithm's batches can curve.
    pub fn batch_curvature(&self) -> f64 {
        self.steps.batch_curvature(self.batch)
    }

    /// How sharply an agent's expected loss can curve.
    pub fn curvature(&self) -> f64 {
        self.steps.batch_curvature(f64::INFINITY)
    }

    /// The theory of θ ← Wθ − γG on users who react, for which the analysis suggests a step.
    pub fn greedy_on_network(&self) -> Theory {
        let safe_step = self.network_step() / if self.has_exposure { 2.0 } else { 1.0 };
        Theory::Descent { limit: Limit::StablePoint, safe_step, iteration: Iteration::OnNetwork }
    }
}

impl fmt::Debug for Local<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Local").field("dimension", &self.dimension).finish_non_exhaustive()
    }
}
