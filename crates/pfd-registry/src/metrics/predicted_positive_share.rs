//! `predicted_positive_share`.

use pfd_datasets::Performance;

use crate::metric::{Measure, Metric, MetricEntry, Scale};

impl Metric {
    /// The share of reacting test rows that the agents predict positive, of two classes.
    pub const PredictedPositiveShare: &Self = &Self::new(
        "predicted_positive_share",
        "predicted positive",
        "Predicted positive is the share of test rows whose probability is above the threshold.",
    )
    .on(Scale::Linear);
}

pub(super) const ENTRY: MetricEntry = MetricEntry {
    metric: Metric::PredictedPositiveShare,
    measure: Measure::OfTest(Performance::predicted_positive_share),
};
