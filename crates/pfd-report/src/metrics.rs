//! How metrics are plotted.

use pfd_experiment::{Metric, Record, Results, Scale as MetricScale};

use crate::figure::{Axis, Formula, Panel, Scale, Series};

pub(crate) fn records(results: &Results) -> impl Iterator<Item = &Record> {
    results.cases.iter().flat_map(|case| &case.runs).flat_map(|run| &run.records)
}

/// The metrics that some run has, without the costs, which serve as axes.
pub(crate) fn present(results: &Results) -> impl Iterator<Item = &Metric> {
    recorded(results).filter(|metric| metric.scale() != MetricScale::Cost)
}

/// The metrics that count what some run has spent.
pub(crate) fn costs(results: &Results) -> impl Iterator<Item = &Metric> {
    recorded(results).filter(|metric| metric.scale() == MetricScale::Cost)
}

fn recorded(results: &Results) -> impl Iterator<Item = &Metric> {
    let is_recorded =
        |metric: &&Metric| records(results).any(|record| record.get(metric).is_some());
    results.metrics.iter().filter(is_recorded)
}

pub(crate) fn iteration_axis() -> Axis {
    Axis::new("iteration t", Scale::Log)
}

/// `series` against iteration, on the scale that suits their values.
pub(crate) fn panel(metric: &Metric, series: Vec<Series>) -> Panel {
    // A diverged curve leaves the frame, so it has no say unless all do.
    let all_overflow = series.iter().all(|series| series.may_overflow);
    let framed = || series.iter().filter(|series| all_overflow || !series.may_overflow);
    let values = || framed().flat_map(|series| &series.points).map(|point| point.y);
    let least = values().fold(f64::INFINITY, f64::min);
    let greatest = values().fold(f64::NEG_INFINITY, f64::max);
    let logarithmic = match metric.scale() {
        MetricScale::Adaptive => least > 0.0 && greatest > 20.0 * least,
        MetricScale::Linear => false,
        _ => greatest > 0.0,
    };
    let y = Axis::new(metric.label(), if logarithmic { Scale::Log } else { Scale::Linear });
    Panel { series, ..Panel::new(iteration_axis(), Axis { formula: formula(metric), ..y }) }
}

fn formula(metric: &Metric) -> Option<Formula> {
    let (text, latex) = match metric.name() {
        "gap" => ("‖θ̄ − θ_PS‖²", r"\|\bar{\theta} - \theta_{\mathrm{PS}}\|^2"),
        "consensus_error" => ("Σᵢ‖θᵢ − θ̄‖²", r"\Sigma_i\|\theta_i - \bar{\theta}\|^2"),
        "squared_gradient_norm" => ("‖∇f(θ̄; θ̄)‖²", r"\|\nabla f(\bar{\theta}; \bar{\theta})\|^2"),
        "risk" => ("f(θ̄; θ̄)", r"f(\bar{\theta}; \bar{\theta})"),
        "distance_to_optimum" => ("‖θ̄ − θ_PO‖", r"\|\bar{\theta} - \theta_{\mathrm{PO}}\|"),
        _ => return None,
    };
    Some(Formula { text, latex })
}
