//! The built-in metrics, one a file.

// They are written like the variants of an enum: `Metric::Gap`.
#![expect(non_upper_case_globals)]

mod bits_sent;
mod consensus_error;
mod deployments;
mod distance_to_optimum;
mod gap;
mod numbers_sent;
mod predicted_positive_share;
mod risk;
mod samples;
mod squared_gradient_norm;
mod test_accuracy;
mod test_auc;
mod test_error;
mod test_log_loss;

use crate::metric::MetricEntry;

/// In the order of their columns.
pub(crate) const ALL: &[MetricEntry] = &[
    gap::ENTRY,
    consensus_error::ENTRY,
    squared_gradient_norm::ENTRY,
    risk::ENTRY,
    test_accuracy::ENTRY,
    test_error::ENTRY,
    distance_to_optimum::ENTRY,
    samples::ENTRY,
    deployments::ENTRY,
    numbers_sent::ENTRY,
    test_auc::ENTRY,
    test_log_loss::ENTRY,
    predicted_positive_share::ENTRY,
    bits_sent::ENTRY,
];
