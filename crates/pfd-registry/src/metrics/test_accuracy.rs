//! `test_accuracy`.

use pfd_datasets::Performance;

use crate::metric::{Better, Measure, Metric, MetricEntry, Scale};

impl Metric {
    /// The agents' mean accuracy on test rows that react to them.
    pub const TestAccuracy: &Self = &Self::new(
        "test_accuracy",
        "test accuracy",
        "Test accuracy is the agents' mean, each on test rows that react to its own decision.",
    )
    .on(Scale::Linear)
    .better_if(Better::Higher);
}

pub(super) const ENTRY: MetricEntry =
    MetricEntry { metric: Metric::TestAccuracy, measure: Measure::OfTest(Performance::accuracy) };
