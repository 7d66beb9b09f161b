//! One metric against iteration, for every case and algorithm of an experiment.

use pfd_experiment::{CaseResults, Metric, Record, Results};

use crate::figure::{Axis, Panel, Scale, Series};
use crate::repeats::{LINES_AND_BANDS, Repeats};
use crate::style::{Colour, Mark, Stroke, Style};
use crate::{cases, exact, metrics};

/// How many cases the legend names when there are more than the palette has colours.
const NAMED_CASES: usize = 5;

/// Panels of a metric against iteration, where each case and algorithm keeps one style.
///
/// In a sweep, colour and mark tell the case, and the stroke the algorithm; with more algorithms
/// than strokes, the other way round. If only one of the two varies, it gets all three.
#[derive(Clone, Debug)]
pub struct Curves<'a> {
    results: &'a Results,
    algorithms: Vec<&'a str>,
    /// What takes the place of the iteration on the horizontal axis.
    cost: Option<&'a Metric>,
    shows_exact: bool,
}

impl<'a> Curves<'a> {
    /// The curves of these results.
    pub fn of(results: &'a Results) -> Self {
        let mut algorithms = Vec::new();
        for repeats in results.cases.iter().flat_map(Repeats::of) {
            if !algorithms.contains(&repeats.algorithm()) {
                algorithms.push(repeats.algorithm());
            }
        }
        Self { results, algorithms, cost: None, shows_exact: true }
    }

    pub(crate) fn against(self, cost: &'a Metric) -> Self {
        Self { cost: Some(cost), ..self.without_exact() }
    }

    pub(crate) fn without_exact(self) -> Self {
        Self { shows_exact: false, ..self }
    }

    /// Whether there are too many cases for a colour, a band, an exact curve and a line of the
    /// legend each.
    pub(crate) fn is_crowded(&self) -> bool {
        self.results.cases.len() > Colour::PALETTE.len()
    }

    /// The curves of all algorithms.
    pub fn panel(&self, metric: &Metric) -> Panel {
        self.panel_of(metric, |_| true)
    }

    /// The curves of the algorithms whose names are `wanted`.
    pub fn panel_of(&self, metric: &Metric, wanted: impl Fn(&str) -> bool) -> Panel {
        let mut expected = Vec::new();
        let (series, legend) = self.each(|results, repeats, style| {
            wanted(repeats.algorithm()).then(|| {
                let series = self.series(results, repeats, |record| record.get(metric), style);
                if self.shows_exact && !self.is_crowded() {
                    expected.extend(exact::series(results, repeats.algorithm(), metric, &series));
                }
                series
            })
        });
        let mut panel = Panel { legend, ..metrics::panel(metric, series) };
        if let Some(cost) = self.cost {
            panel.x = Axis::new(cost.label(), Scale::Log);
        }
        exact::overlay(&mut panel, expected);
        panel
    }

    /// Sentences that explain the lines of these `panels`, and define the metrics `shown` in them.
    pub fn caption(shown: &[&Metric], panels: &[Panel]) -> String {
        let mut sentences = vec![LINES_AND_BANDS];
        sentences.extend(exact::is_in(panels).then_some(exact::EXPLANATION));
        sentences.extend(shown.iter().map(|&metric| metric.definition()));
        sentences.join(" ")
    }

    /// The curves of one coordinate of θ̄.
    pub(crate) fn coordinate_panel(&self, k: usize) -> Panel {
        let (series, legend) = self.each(|results, repeats, style| {
            Some(self.series(results, repeats, |record| record.theta.get(k).copied(), style))
        });
        let y = Axis::new(format!("mean decision θ[{k}]"), Scale::Linear);
        Panel { series, legend, ..Panel::new(metrics::iteration_axis(), y) }
    }

    fn series(
        &self,
        results: &CaseResults,
        repeats: Repeats,
        read: impl Fn(&Record) -> Option<f64>,
        style: Style,
    ) -> Series {
        let is_named = self.algorithms.len() > 1 || results.case.is_empty();
        let label = cases::curve_label(&results.case, is_named.then(|| repeats.algorithm()));
        let label = label + note(repeats);
        Series { label, ..repeats.series(self.cost, read, style) }
    }

    /// The series that `trace` gives for each case and algorithm, and their legend.
    fn each(
        &self,
        mut trace: impl FnMut(&CaseResults, Repeats, Style) -> Option<Series>,
    ) -> (Vec<Series>, Vec<(String, Style)>) {
        let (mut all_series, mut cases, mut algorithms) = (Vec::new(), Vec::new(), Vec::new());
        for (case, results) in self.results.cases.iter().enumerate() {
            for repeats in Repeats::of(results) {
                let algorithm = self.algorithms.iter().position(|&a| a == repeats.algorithm());
                let algorithm = algorithm.unwrap_or_default();
                let series = trace(results, repeats, self.style(case, algorithm));
                let Some(mut series) = series.filter(|series| !series.points.is_empty()) else {
                    continue;
                };
                if self.is_crowded() {
                    series.points.iter_mut().for_each(|point| point.band = None);
                }
                all_series.push(series);
                cases.push(case);
                algorithms.push(algorithm);
            }
        }
        cases.dedup();
        algorithms.sort_unstable();
        algorithms.dedup();
        (all_series, self.legend(&cases, &algorithms))
    }

    fn style(&self, case: usize, algorithm: usize) -> Style {
        let by = |colour, stroke| Style { stroke: Stroke::nth(stroke), ..Style::nth(colour) };
        match self.coding() {
            Coding::Algorithm => Style::nth(algorithm),
            Coding::Case => Style::nth(case),
            Coding::CaseByColour => by(case, algorithm),
            Coding::CaseByStroke => by(algorithm, case),
            Coding::CaseByShade => {
                let colour = Colour::among(case, self.results.cases.len());
                Style { colour, stroke: Stroke::nth(algorithm), mark: Mark::nth(algorithm) }
            }
        }
    }

    fn coding(&self) -> Coding {
        let strokes = Stroke::LINES.len();
        match (self.results.cases.len(), self.algorithms.len()) {
            (1, _) => Coding::Algorithm,
            _ if self.is_crowded() => Coding::CaseByShade,
            (_, 1) => Coding::Case,
            (_, algorithms) if algorithms <= strokes => Coding::CaseByColour,
            (cases, _) if cases <= strokes => Coding::CaseByStroke,
            _ => Coding::CaseByShade,
        }
    }

    /// Explains the styles of the cases and algorithms that a panel shows.
    fn legend(&self, cases: &[usize], algorithms: &[usize]) -> Vec<(String, Style)> {
        let coding = self.coding();
        let neutral_if = |is_neutral: bool, style: Style| {
            if is_neutral { Style { colour: Colour::NEUTRAL, ..style } } else { style }
        };
        let mut legend = Vec::new();
        if coding != Coding::Algorithm {
            let named = if self.is_crowded() { evenly_spaced(cases) } else { cases.to_vec() };
            legend.extend(named.into_iter().map(|case| {
                let style = neutral_if(coding == Coding::CaseByStroke, self.style(case, 0));
                (cases::label(&self.results.cases[case].case), style)
            }));
        }
        if coding == Coding::Algorithm || algorithms.iter().any(|&algorithm| algorithm > 0) {
            let is_neutral = matches!(coding, Coding::CaseByColour | Coding::CaseByShade);
            legend.extend(algorithms.iter().map(|&algorithm| {
                let style = neutral_if(is_neutral, self.style(0, algorithm));
                let name = self.algorithms[algorithm];
                let mut all = Repeats::of(&self.results.cases[0]);
                let own = all.find(|own| coding == Coding::Algorithm && own.algorithm() == name);
                (name.to_owned() + own.map_or("", note), style)
            }));
        }
        legend
    }
}

/// What a name needs after it, since the curve may be wholly outside the frame.
fn note(repeats: Repeats) -> &'static str {
    if repeats.diverged() > 0 { " (diverged)" } else { "" }
}

/// How a style tells the case and the algorithm.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Coding {
    /// There is only one case.
    Algorithm,
    /// There is only one algorithm.
    Case,
    /// Colour and mark tell the case.
    CaseByColour,
    /// Colour and mark tell the algorithm.
    CaseByStroke,
    /// Stroke and mark tell the algorithm.
    CaseByShade,
}

/// The first, the last and a few evenly between.
pub(crate) fn evenly_spaced(cases: &[usize]) -> Vec<usize> {
    if cases.len() <= NAMED_CASES {
        return cases.to_vec();
    }
    (0..NAMED_CASES).map(|k| cases[k * (cases.len() - 1) / (NAMED_CASES - 1)]).collect()
}
