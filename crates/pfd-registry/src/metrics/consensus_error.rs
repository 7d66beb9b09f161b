//! `consensus_error`.

use crate::metric::{Better, Measure, Metric, MetricEntry, Scale};

impl Metric {
    /// Σᵢ‖θᵢ − θ̄‖².
    pub const ConsensusError: &Self = &Self::new(
        "consensus_error",
        "consensus error",
        "The consensus error sums each agent's squared distance from the mean decision.",
    )
    .on(Scale::Log)
    .better_if(Better::Lower);
}

pub(super) const ENTRY: MetricEntry = MetricEntry {
    metric: Metric::ConsensusError,
    measure: Measure::OfRun(|run| Some(run.consensus_error)),
};
