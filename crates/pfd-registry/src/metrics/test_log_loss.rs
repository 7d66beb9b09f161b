//! `test_log_loss`.

use pfd_datasets::Performance;

use crate::metric::{Better, Measure, Metric, MetricEntry};

impl Metric {
    /// The agents' mean log-loss on test rows that react to them.
    pub const TestLogLoss: &Self = &Self::new(
        "test_log_loss",
        "test log-loss",
        "Test log-loss is the mean of −ln p, for the probability p that a row's own class is given.",
    ).better_if(Better::Lower);
}

pub(super) const ENTRY: MetricEntry =
    MetricEntry { metric: Metric::TestLogLoss, measure: Measure::OfTest(Performance::log_loss) };
