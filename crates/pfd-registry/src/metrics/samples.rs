//! `samples`.

use crate::metric::{Better, Measure, Metric, MetricEntry, Scale};

impl Metric {
    /// The samples that all agents have drawn. Exact gradients and retraining have no such count.
    pub const Samples: &Self =
        &Self::new("samples", "samples", "Costs are totals over all agents.")
            .on(Scale::Cost)
            .better_if(Better::Lower);
}

pub(super) const ENTRY: MetricEntry = MetricEntry {
    metric: Metric::Samples,
    measure: Measure::OfRun(|run| run.is_sampled.then_some(run.costs.samples as f64)),
};
