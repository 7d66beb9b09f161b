//! `numbers_sent`.

use pfd_algo::Costs;

use crate::metric::{Better, Measure, Metric, MetricEntry, Scale};

impl Metric {
    /// The bits that all agents have sent, in numbers of 64. Retraining has no such count.
    pub const NumbersSent: &Self =
        &Self::new("numbers_sent", "numbers sent", "Costs are totals over all agents.")
            .on(Scale::Cost)
            .better_if(Better::Lower);
}

pub(super) const ENTRY: MetricEntry = MetricEntry {
    metric: Metric::NumbersSent,
    measure: Measure::OfRun(|run| {
        run.has_step.then_some(run.costs.bits as f64 / Costs::BITS_PER_NUMBER as f64)
    }),
};
