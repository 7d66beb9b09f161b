//! `deployments`.

use crate::metric::{Better, Measure, Metric, MetricEntry, Scale};

impl Metric {
    /// How often an agent has shown its users a new decision.
    pub const Deployments: &Self =
        &Self::new("deployments", "deployments", "Costs are totals over all agents.")
            .on(Scale::Cost)
            .better_if(Better::Lower);
}

pub(super) const ENTRY: MetricEntry = MetricEntry {
    metric: Metric::Deployments,
    measure: Measure::OfRun(|run| Some(run.costs.deployments as f64)),
};
