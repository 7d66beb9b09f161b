//! `bits_sent`.

use crate::metric::{Better, Measure, Metric, MetricEntry, Scale};

impl Metric {
    /// The bits that all agents have sent. Retraining has no such count.
    pub const BitsSent: &Self =
        &Self::new("bits_sent", "bits sent", "Costs are totals over all agents.")
            .on(Scale::Cost)
            .better_if(Better::Lower);
}

pub(super) const ENTRY: MetricEntry = MetricEntry {
    metric: Metric::BitsSent,
    measure: Measure::OfRun(|run| run.has_step.then_some(run.costs.bits as f64)),
};
