//! `distance_to_optimum`.

use pfd_analysis::Limit;
use pfd_core::vector::squared_distance;

use crate::metric::{Better, Measure, Metric, MetricEntry, Scale};

impl Metric {
    /// ‖θ̄ − θ_PO‖, in experiments where some method seeks the optimum.
    pub const DistanceToOptimum: &Self = &Self::new(
        "distance_to_optimum",
        "distance to the optimum",
        "The distance to the optimum is that of the mean decision.",
    )
    .on(Scale::Log)
    .better_if(Better::Lower);
}

pub(super) const ENTRY: MetricEntry = MetricEntry {
    metric: Metric::DistanceToOptimum,
    measure: Measure::OfMean(|mean, analysis| {
        let is_sought = analysis.algorithms.iter().any(|verdict| verdict.limit == Limit::Optimum);
        Some(squared_distance(mean, analysis.optimum.as_ref().filter(|_| is_sought)?).sqrt())
    }),
};
