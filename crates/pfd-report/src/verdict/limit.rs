//! Where an algorithm ends, against the point that it seeks.

use pfd_core::vector::{norm, squared_distance};
use pfd_experiment::{Analysis, Limit, Verdict};

/// Below this the distance between two points is a solver's rounding error.
const ROUNDING: f64 = 1e-9;

/// How far a limit lies from its aim.
#[derive(Clone, Copy)]
pub(super) struct Offset {
    pub distance: f64,
    /// Of the aim's size.
    pub share: f64,
}

/// The point that the algorithm seeks, if it is known.
pub(super) fn aim<'a>(analysis: &'a Analysis, verdict: &Verdict) -> Option<&'a [f64]> {
    match verdict.limit {
        Limit::StablePoint => analysis.stable_point.as_deref(),
        Limit::StaticPoint => analysis.static_point.as_deref(),
        Limit::Optimum => analysis.optimum.as_deref(),
        _ => None,
    }
}

/// `None` if the limit is the aim, or either is not known.
pub(super) fn offset(analysis: &Analysis, verdict: &Verdict) -> Option<Offset> {
    let (limit, aim) = verdict.limit_theta.as_ref().zip(aim(analysis, verdict))?;
    let distance = squared_distance(limit, aim).sqrt();
    let share = distance / norm(aim);
    (distance > ROUNDING * norm(aim).max(1e-3)).then_some(Offset { distance, share })
}
