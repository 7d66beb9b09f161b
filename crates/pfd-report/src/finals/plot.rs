//! The final metrics against a swept value.

use indexmap::IndexMap;
use pfd_experiment::{Metric, Swept};

use super::swept_axis::SweptAxis;
use super::{Finals, Row};
use crate::curves::evenly_spaced;
use crate::figure::{Figure, Panel, Point, Scale, Series, sentences};
use crate::repeats::Repeats;
use crate::style::{Colour, Mark, Stroke, Style};
use crate::{cases, metrics};

/// Means within this factor of each other are easier to read on a linear axis.
const NARROW: f64 = 20.0;

const SOME_DIVERGED: &str = "some repeats diverged";

/// A place along the axis, and the runs there.
type Entry<'a> = (f64, Repeats<'a>);

/// One algorithm at one combination of the other swept values.
struct Line<'a> {
    label: String,
    style: Style,
    /// From left to right.
    entries: Vec<Entry<'a>>,
}

impl<'a> Finals<'a> {
    /// A panel for each metric, if anything was swept and measured.
    pub fn figure(&self) -> Option<Figure> {
        let swept = SweptAxis::choose(&self.cases())?;
        let lines = self.lines(&swept);
        let panels = self.metrics.iter().map(|&metric| panel(metric, &swept, &lines));
        let panels: Vec<Panel> = panels.filter(|panel| !panel.series.is_empty()).collect();

        let points = || panels.iter().flat_map(|panel| &panel.series).flat_map(|s| &s.points);
        let remarks = [
            (true, "The metrics at the last iteration."),
            (
                points().any(|point| point.band.is_some()),
                "Dots are means over repeats, and bars are their 95% intervals.",
            ),
            (
                points().any(|point| point.y.is_nan()),
                "A dot is missing where every repeat diverged, or the metric is not defined.",
            ),
            (
                is_crowded(lines.len()),
                "Colours run from dark to light in the order of the table; the legend names a few.",
            ),
            (
                panels.iter().any(cuts_bars),
                "On a log axis, a bar that reaches zero runs to the frame.",
            ),
            (panels.iter().any(Panel::hides_zeros), "Exact zeros are left out of log axes."),
        ];
        let caption = sentences(remarks);
        (!panels.is_empty()).then(|| Figure { name: "final".to_owned(), caption, panels })
    }

    /// A panel of each of `metrics` against a swept key, in full or as people read it.
    pub fn panels_against(&self, key: &str, metrics: &[&Metric]) -> Option<Vec<Panel>> {
        let mut axes = SweptAxis::all(&self.cases());
        let swept =
            axes.swap_remove(axes.iter().position(|a| a.key == key || a.axis.label == key)?);
        let lines = self.lines(&swept);
        Some(metrics.iter().map(|metric| panel(metric, &swept, &lines)).collect())
    }

    /// The swept keys that can be an axis.
    pub fn axes(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        SweptAxis::all(&self.cases()).into_iter().map(|swept| swept.key)
    }

    fn cases(&self) -> Vec<&'a Swept> {
        self.rows.iter().map(|row| row.case).collect()
    }

    fn lines(&self, swept: &SweptAxis) -> Vec<Line<'a>> {
        let mut groups: IndexMap<(String, &str), Vec<Entry>> = IndexMap::new();
        for &Row { case, repeats } in &self.rows {
            let others = cases::label_without(case, swept.key);
            let entries = groups.entry((others, repeats.algorithm())).or_default();
            entries.push((swept.place(case), repeats));
        }
        let count = groups.len();
        let one_algorithm =
            groups.keys().all(|(_, name)| *name == self.rows[0].repeats.algorithm());
        // Between categories, a line only serves to tell one series from another.
        let joined = count > 1 || swept.is_ordered;
        let mut lines = Vec::new();
        for (index, ((others, algorithm), mut entries)) in groups.into_iter().enumerate() {
            entries.sort_by(|a, b| a.0.total_cmp(&b.0));
            let label = match (others.is_empty(), one_algorithm) {
                (true, _) => algorithm.to_owned(),
                (false, true) => others,
                (false, false) => format!("{algorithm}, {others}"),
            };
            let stroke = if joined { Stroke::nth(index) } else { Stroke::Markers };
            let mark = Mark::nth(index).filter(|_| !is_crowded(count));
            let style = Style { colour: Colour::among(index, count), stroke, mark };
            lines.push(Line { label, style, entries });
        }
        lines
    }
}

fn cuts_bars(panel: &Panel) -> bool {
    let points = panel.series.iter().flat_map(|series| &series.points);
    panel.y.scale == Scale::Log && points.filter_map(|point| point.band).any(|(low, _)| low <= 0.0)
}

fn is_crowded(lines: usize) -> bool {
    lines > Colour::PALETTE.len()
}

fn panel(metric: &Metric, swept: &SweptAxis, lines: &[Line]) -> Panel {
    let (mut series, mut shown, mut doubtful) = (Vec::new(), Vec::new(), Vec::new());
    for (index, line) in lines.iter().enumerate() {
        let points: Vec<Point> = line.entries.iter().map(|&stop| point(metric, stop)).collect();
        for (point, (_, repeats)) in points.iter().zip(&line.entries) {
            if repeats.diverged() > 0 && !point.y.is_nan() {
                doubtful.push(Point::new(point.x, point.y));
            }
        }
        if points.iter().any(|point| !point.y.is_nan()) {
            let label = line.label.clone();
            series.push(Series { label, error_bars: true, ..Series::new(points, line.style) });
            shown.push(index);
        }
    }
    let named = if is_crowded(lines.len()) { evenly_spaced(&shown) } else { shown };
    let legend = named.into_iter().map(|i| (lines[i].label.clone(), lines[i].style)).collect();
    let mut panel = Panel { x: swept.axis.clone(), legend, ..metrics::panel(metric, series) };
    let means = || panel.series.iter().flat_map(|series| &series.points).map(|point| point.y);
    if means().fold(0.0, f64::max) <= NARROW * means().fold(f64::INFINITY, f64::min) {
        panel.y.scale = Scale::Linear;
    }
    if !doubtful.is_empty() {
        let style = Style::new(Colour::BLACK, Stroke::Crosses);
        panel.add(SOME_DIVERGED, Series::new(doubtful, style));
    }
    panel
}

/// A missing value is NaN, which breaks the line and keeps its place on the axis.
fn point(metric: &Metric, (x, repeats): Entry) -> Point {
    match repeats.final_estimate(metric) {
        Some(estimate) => Point { x, y: estimate.mean, band: estimate.interval() },
        None => Point::new(x, f64::NAN),
    }
}
