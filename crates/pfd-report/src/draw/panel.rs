//! The layout of one panel.

use askama::Template;

use super::categories::Categories;
use super::font::{FONT_FAMILY, FONT_SIZE, SMALL_SIZE, printable};
use super::legend::LegendSvg;
use super::range::{AxisRange, Tick};
use super::scripts::Scripted;
use super::text::{text_width, wrapped};
use super::trace::{Frame, Pixel, Trace};
use crate::figure::{Axis, Guide, Panel, Point, Scale, Series};

/// On a screen. Narrow enough that a phone shows it at nearly full size.
pub(super) const WIDTH: f64 = 380.0;
/// On paper. Three fit across a page.
pub(super) const LEAST_WIDTH: f64 = 215.0;
const TOP: f64 = 10.0;
const RIGHT: f64 = 8.0;
/// From one line of an axis's label to the next.
const LINE_HEIGHT: f64 = 15.0;
/// From the horizontal axis to the baseline of its label.
const X_LABEL_DEPTH: f64 = 36.0;
const MOST_LABEL_LINES: usize = 2;

#[derive(Template)]
#[template(path = "panel.svg")]
pub(super) struct PanelSvg {
    width: f64,
    pub height: f64,
    left: f64,
    frame: Frame,
    x_ticks: Vec<Tick>,
    /// The extra room under the axis if its labels slant, and else 0.
    slant_depth: f64,
    /// What a screen reader says.
    description: String,
    x_label: Vec<Scripted>,
    y_label: Vec<Scripted>,
    traces: Vec<Trace>,
    guides: Vec<PlacedGuide>,
    legend: Option<LegendSvg>,
}

struct PlacedGuide {
    label: Scripted,
    from: Pixel,
    to: Pixel,
}

impl PanelSvg {
    pub fn new(panel: &Panel, width: f64, has_legend: bool) -> Self {
        let (x, y) = ranges(panel);
        let height = (0.58 * width).clamp(140.0, 250.0).round();
        let y = y.spaced(height, |_| 1.6 * FONT_SIZE);
        let y_label = label(&panel.y, height + TOP);
        let widest = y.ticks().iter().map(|tick| tick.text().width()).fold(24.0, f64::max);
        let left = (y_label.len() as f64 * LINE_HEIGHT + widest + 15.0).round();

        // On a narrow panel, ticks with many digits could leave the curves no room.
        let mut length = (width - left - RIGHT).max(20.0);
        let x = x.spaced(length, |tick| tick.text().width() + 8.0);
        let Categories { ticks: x_ticks, depth: slant_depth } = match &panel.x.categories[..] {
            [] => Categories { ticks: x.ticks(), depth: 0.0 },
            names => Categories::new(names, &x, length, left),
        };
        if let Some(last) = x_ticks.last().filter(|_| slant_depth == 0.0) {
            let overhang = last.text().width() / 2.0 - (1.0 - last.share) * length;
            length = (length - (overhang + 2.0 - RIGHT).max(0.0).ceil()).max(20.0);
        }
        let frame = Frame { x, y, width: length, height };
        let x_label = label(&panel.x, length + 2.0 * RIGHT - 2.0);
        let legend = LegendSvg::new(&panel.legend, width).filter(|_| has_legend);
        let under = slant_depth + X_LABEL_DEPTH + (x_label.len() as f64 - 0.5) * LINE_HEIGHT;
        let trace = |(index, series): (usize, &Series)| {
            Trace::new(series, &frame, (index as f64 + 0.5) / panel.series.len() as f64)
        };
        Self {
            width,
            height: (TOP + height + under).ceil() + legend.as_ref().map_or(0.0, |own| own.height),
            left,
            x_ticks,
            slant_depth,
            description: printable(&format!("{} against {}", panel.y.label, panel.x.label)),
            x_label,
            y_label,
            traces: panel.series.iter().enumerate().map(trace).collect(),
            guides: panel.guides.iter().filter_map(|g| PlacedGuide::new(g, &frame)).collect(),
            frame,
            legend,
        }
    }

    fn is_blank(&self) -> bool {
        self.traces.iter().all(|trace| trace.lines.is_empty() && trace.markers.is_empty())
    }
}

impl PlacedGuide {
    fn new(guide: &Guide, frame: &Frame) -> Option<Self> {
        Some(Self {
            label: Scripted::new(&guide.label),
            from: frame.place(guide.from.x, guide.from.y)?,
            to: frame.place(guide.to.x, guide.to.y)?,
        })
    }

    /// Where the label goes: just above the middle of the line, and within the frame.
    fn label_position(&self, frame: &Frame) -> Pixel {
        let Self { from, to, .. } = *self;
        let reach = if self.label_anchor() == "start" { self.label.width() + 2.0 } else { 0.0 };
        // A label that must give way to the frame slides along its line.
        let x = ((from.0 + to.0) / 2.0).min(frame.width - reach);
        let share =
            if from.0 == to.0 { 0.5 } else { ((x - from.0) / (to.0 - from.0)).clamp(0.0, 1.0) };
        (x, from.1 + share * (to.1 - from.1) - 6.0)
    }

    /// Makes the label run away from the line, whichever way that slopes.
    fn label_anchor(&self) -> &'static str {
        if self.to.1 > self.from.1 { "start" } else { "end" }
    }
}

/// The lines of an axis's label. Its words give way to its formula if there is no room for both.
fn label(axis: &Axis, room: f64) -> Vec<Scripted> {
    let lines = match axis.formula {
        Some(formula) => {
            let both = format!("{} {}", axis.label, formula.text);
            vec![if text_width(&both) <= room { both } else { formula.text.to_owned() }]
        }
        None => wrapped(&axis.label, room, MOST_LABEL_LINES),
    };
    lines.iter().map(|line| Scripted::new(line)).collect()
}

fn ranges(panel: &Panel) -> (AxisRange, AxisRange) {
    let on_x_axis = |point: &&Point| panel.x.scale.coordinate(point.x).is_some();
    let guides = panel.guides.iter().flat_map(|guide| [&guide.from, &guide.to]);
    let all = panel.series.iter().flat_map(|series| &series.points).chain(guides.clone());

    let all_overflow = panel.series.iter().all(|series| series.may_overflow);
    let framed = panel.series.iter().filter(|series| all_overflow || !series.may_overflow);
    let held = framed.flat_map(|series| series.points.iter().filter(on_x_axis));
    let heights = held.chain(guides).flat_map(|point| {
        let (low, high) = point.band.unwrap_or((point.y, point.y));
        match panel.y.scale {
            Scale::Linear => [low, point.y, high],
            // One repeat that passes close to zero would add decades of empty space.
            Scale::Log => [low.max(point.y / 10.0), point.y, high],
        }
    });
    let x = match panel.x.categories.len() {
        0 => AxisRange::around(all.map(|point| point.x), panel.x.scale),
        count => AxisRange::of_slots(count),
    };
    (x, AxisRange::around(heights, panel.y.scale))
}
