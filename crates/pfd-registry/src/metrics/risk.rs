//! `risk`.

use crate::metric::{Better, Measure, Metric, MetricEntry};

impl Metric {
    /// f(θ̄; θ̄), which is estimated in a world of the user's own, if that is probed.
    pub const Risk: &Self = &Self::new(
        "risk",
        "risk",
        "The risk is the mean decision's expected loss on data that reacts to it.",
    )
    .better_if(Better::Lower);
}

pub(super) const ENTRY: MetricEntry = MetricEntry {
    metric: Metric::Risk,
    measure: Measure::OfRun(|run| match (run.risk_and_norm, run.problem.measured()) {
        (Some([risk, _]), _) => Some(risk),
        (None, Some(exact)) => Some(exact.risk(run.mean)),
        (None, None) => run.case.estimated_risk(run.mean),
    }),
};
