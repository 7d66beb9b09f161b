//! The layout of one panel.

use askama::Template;

use super::categories::Categories;
use super::legend::{self, Legend};
use super::range::{AxisRange, Tick};
use super::text::{printable, text_width};
use super::trace::{Frame, Pixel, Trace};
use crate::figure::{Guide, Panel, Point, Scale};
use crate::style::Stroke;

/// Narrow enough that a phone shows it at nearly full size.
pub(super) const WIDTH: f64 = 380.0;
const TOP: f64 = 10.0;
const RIGHT: f64 = 14.0;
const FRAME_HEIGHT: f64 = 250.0;
/// The room for an axis's label, beyond that of its ticks.
const LABEL: f64 = 33.0;
const LEGEND_LEFT: f64 = 30.0;
const LEGEND_TOP: f64 = TOP + FRAME_HEIGHT + 58.0;

#[derive(Template)]
#[template(path = "panel.svg")]
pub(super) struct PanelSvg {
    pub height: f64,
    left: f64,
    frame: Frame,
    x_ticks: Vec<Tick>,
    /// The extra room under the axis if its labels slant, and else 0.
    slant_depth: f64,
    x_label: String,
    y_label: String,
    traces: Vec<Trace>,
    guides: Vec<PlacedGuide>,
    legend: Legend,
}

struct PlacedGuide {
    label: String,
    from: Pixel,
    to: Pixel,
}

impl PanelSvg {
    pub fn new(panel: &Panel) -> Self {
        let (x, y) = ranges(panel);
        let left = (LABEL + y.ticks().iter().map(tick_width).fold(31.0, f64::max)).round();
        let frame = Frame { x, y, width: WIDTH - left - RIGHT, height: FRAME_HEIGHT };
        let legend = Legend::new(&panel.legend, WIDTH - LEGEND_LEFT - RIGHT);
        let Categories { ticks: x_ticks, depth: slant_depth } = match &panel.x.categories[..] {
            [] => Categories { ticks: x.ticks(), depth: 0.0 },
            names => Categories::new(names, &x, frame.width, left),
        };
        Self {
            height: LEGEND_TOP + slant_depth + legend.height,
            left,
            x_ticks,
            slant_depth,
            x_label: printable(&panel.x.label),
            y_label: printable(&panel.y.label),
            traces: panel.series.iter().map(|series| Trace::new(series, &frame)).collect(),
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
            label: printable(&guide.label),
            from: frame.place(guide.from.x, guide.from.y)?,
            to: frame.place(guide.to.x, guide.to.y)?,
        })
    }

    /// Where the label goes: just above the middle of the line.
    fn label_position(&self) -> Pixel {
        ((self.from.0 + self.to.0) / 2.0, (self.from.1 + self.to.1) / 2.0 - 6.0)
    }

    /// Makes the label run away from the line, whichever way that slopes.
    fn label_anchor(&self) -> &'static str {
        if self.to.1 > self.from.1 { "start" } else { "end" }
    }
}

fn tick_width(tick: &Tick) -> f64 {
    text_width(&tick.label) + text_width(&tick.exponent)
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
