//! `squared_gradient_norm`.

use pfd_algo::metrics::squared_gradient_norm;

use crate::metric::{Better, Measure, Metric, MetricEntry, Scale};

impl Metric {
    /// ‖∇f(θ̄; θ̄)‖².
    pub const SquaredGradientNorm: &Self = &Self::new(
        "squared_gradient_norm",
        "squared gradient norm",
        "The gradient is taken at the mean decision, on data that reacts to it.",
    )
    .on(Scale::Log)
    .better_if(Better::Lower);
}

pub(super) const ENTRY: MetricEntry = MetricEntry {
    metric: Metric::SquaredGradientNorm,
    measure: Measure::OfRun(|run| match run.risk_and_norm {
        Some([_, norm]) => Some(norm),
        None => Some(squared_gradient_norm(run.problem.measured()?, run.mean)),
    }),
};
