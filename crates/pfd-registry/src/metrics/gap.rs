//! `gap`.

use pfd_algo::metrics::gap;

use crate::metric::{Better, Measure, Metric, MetricEntry, Scale};

impl Metric {
    /// ‖θ̄ − θ_PS‖², if a stable point attracts.
    pub const Gap: &Self = &Self::new(
        "gap",
        "gap",
        "The gap is the squared distance from the agents' mean decision to the stable point.",
    )
    .on(Scale::Log)
    .better_if(Better::Lower);
}

pub(super) const ENTRY: MetricEntry = MetricEntry {
    metric: Metric::Gap,
    measure: Measure::OfMean(|mean, analysis| Some(gap(mean, analysis.stable_point.as_ref()?))),
};
