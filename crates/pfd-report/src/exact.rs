//! The exact expected curves, drawn over the simulated ones.

use pfd_experiment::{CaseResults, Metric, Record};

use crate::figure::{Panel, Point, Series};
use crate::style::{Colour, Stroke, Style};

const LABEL: &str = "exact expectation";

/// The sentence for the caption of a figure that [`is_in`] holds for.
pub(crate) const EXPLANATION: &str = "Thin lines with rings are exact expectations, from the \
    recursion for the decisions' mean and covariance.";

/// The expected values of `metric`, in the colour of their `simulated` curve.
pub(crate) fn series(
    case: &CaseResults,
    algorithm: &str,
    metric: &Metric,
    simulated: &Series,
) -> Option<Series> {
    let expected = case.expected.iter().find(|expected| expected.algorithm == algorithm)?;
    let point = |record: &Record| Some(Point::new(record.iteration as f64, record.get(metric)?));
    let points: Vec<Point> = expected.records.iter().filter_map(point).collect();
    let style = Style::new(simulated.style.colour, Stroke::Beaded);
    let label = format!("{}, {LABEL}", simulated.label);
    (!points.is_empty()).then_some(Series { label, points, style, ..*simulated })
}

/// Lays `curves` over a panel, with one line of the legend for them all.
pub(crate) fn overlay(panel: &mut Panel, curves: Vec<Series>) {
    if !curves.is_empty() {
        let style = Style::new(Colour::NEUTRAL, Stroke::Beaded);
        panel.legend.push((LABEL.to_owned(), style));
        panel.series.extend(curves);
    }
}

/// Whether any of `panels` shows an exact curve.
pub(crate) fn is_in(panels: &[Panel]) -> bool {
    let mut series = panels.iter().flat_map(|panel| &panel.series);
    series.any(|series| series.style.stroke == Stroke::Beaded)
}

/// Whether an exact curve of this case stops before all of its runs do.
pub(crate) fn ends_early(case: &CaseResults) -> bool {
    case.expected.iter().any(|expected| {
        let end = expected.records.last().map_or(0, |record| record.iteration);
        let mut runs = case.runs.iter().filter(|run| run.algorithm == expected.algorithm);
        runs.all(|run| run.iterations > end)
    })
}
