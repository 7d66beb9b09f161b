//! `test_accuracy`.

use crate::metric::{Measure, Metric, MetricEntry, Scale};
use crate::problems::table::BuiltTable;

impl Metric {
    /// The agents' mean accuracy on test rows that react to them.
    pub const TestAccuracy: &Self = &Self::new(
        "test_accuracy",
        "test accuracy",
        "Test accuracy is the agents' mean, each on test rows that react to its own decision.",
    )
    .on(Scale::Linear);
}

pub(super) const ENTRY: MetricEntry = MetricEntry {
    metric: Metric::TestAccuracy,
    measure: Measure::OfRun(|run| {
        run.problem.downcast_ref::<BuiltTable>()?.strategic.as_ref()?.test_accuracy(run.decisions)
    }),
};
