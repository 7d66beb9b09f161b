//! `test_auc`.

use pfd_datasets::Performance;

use crate::metric::{Better, Measure, Metric, MetricEntry, Scale};

impl Metric {
    /// The agents' mean area under the ROC curve, on test rows of two classes that react to them.
    pub const TestAuc: &Self = &Self::new(
        "test_auc",
        "test AUC",
        "Test AUC is the chance that a positive row scores above a negative one; guessing gives 0.5.",
    ).on(Scale::Linear).better_if(Better::Higher);
}

pub(super) const ENTRY: MetricEntry =
    MetricEntry { metric: Metric::TestAuc, measure: Measure::OfTest(Performance::auc) };
