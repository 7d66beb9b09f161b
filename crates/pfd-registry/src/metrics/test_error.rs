//! `test_error`.

use pfd_datasets::Performance;

use crate::metric::{Better, Measure, Metric, MetricEntry};

impl Metric {
    /// The agents' mean squared error on test rows that react to them, in a regression.
    pub const TestError: &Self = &Self::new(
        "test_error",
        "test error",
        "Test error is the agents' mean squared error, each on test rows that react to its own decision.",
    ).better_if(Better::Lower);
}

pub(super) const ENTRY: MetricEntry =
    MetricEntry { metric: Metric::TestError, measure: Measure::OfTest(Performance::squared_error) };
