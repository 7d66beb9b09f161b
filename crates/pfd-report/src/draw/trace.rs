//! A series in pixels.

use askama::Template;

use super::range::AxisRange;
use crate::figure::{Point, Series};
use crate::style::{Mark, Shape, Stroke, Style};

/// A place in pixels, from the top left.
pub(super) type Pixel = (f64, f64);

/// The least horizontal distance between two rings of a beaded line, in pixels.
const BEAD_SPACING: f64 = 24.0;
/// The horizontal distance between two marks of a line.
const MARK_SPACING: f64 = 44.0;
const LINE_WIDTH: f64 = 1.5;

/// The rectangle inside the axes.
pub(super) struct Frame {
    pub x: AxisRange,
    pub y: AxisRange,
    pub width: f64,
    pub height: f64,
}

impl Frame {
    /// Where a point lies, if its axes can show it.
    pub fn place(&self, x: f64, y: f64) -> Option<Pixel> {
        // Renderers work in single precision, so what overflows must not be too far outside.
        let up = self.y.share(y)?.clamp(-10.0, 10.0);
        Some((self.x.share(x)? * self.width, (1.0 - up) * self.height))
    }

    /// The lower and upper edge of the band at a point.
    fn place_band(&self, point: &Point) -> Option<(Pixel, Pixel)> {
        let (low, high) = point.band?;
        let top = self.place(point.x, high)?;
        // On a log axis, a band that reaches zero fills down to the frame.
        Some((self.place(point.x, low).unwrap_or((top.0, self.height)), top))
    }
}

/// The shapes of one series, as SVG lists of points. It renders as its lines and markers.
#[derive(Template)]
#[template(path = "trace.svg")]
pub(super) struct Trace {
    pub style: Style,
    pub bands: Vec<String>,
    /// The lower and upper end of each error bar.
    pub bars: Vec<(Pixel, Pixel)>,
    pub lines: Vec<String>,
    pub markers: Vec<Pixel>,
}

impl Trace {
    /// `phase`, from 0 to 1, shifts its marks, so that those of curves that coincide all show.
    pub fn new(series: &Series, frame: &Frame, phase: f64) -> Self {
        let pixels = series.points.iter().map(|point| frame.place(point.x, point.y));
        // A point with no neighbour would be invisible as a line.
        let (lines, lone): (Vec<_>, Vec<_>) = unbroken(pixels)
            .into_iter()
            .partition(|piece| piece.len() > 1 && series.style.stroke.is_line());
        let mut markers = lone.concat();
        if series.style.stroke == Stroke::Beaded {
            markers.extend(lines.iter().flat_map(|line| beads(line)));
        } else if series.style.mark.is_some() && !series.error_bars {
            markers.extend(lines.iter().flat_map(|line| marks(line, frame.height, phase)));
        }
        let mut edges: Vec<_> = series.points.iter().map(|point| frame.place_band(point)).collect();
        let mut bars = Vec::new();
        if series.error_bars {
            markers.extend(lines.concat());
            bars.extend(edges.drain(..).flatten());
        }
        let outline = |edges: Vec<(Pixel, Pixel)>| {
            let (lower, upper): (Vec<_>, Vec<_>) = edges.into_iter().unzip();
            point_list(lower.into_iter().chain(upper.into_iter().rev()))
        };
        Self {
            style: series.style,
            bands: unbroken(edges.into_iter()).into_iter().map(outline).collect(),
            bars,
            lines: lines.into_iter().map(point_list).collect(),
            markers,
        }
    }

    /// The sample in a legend, from the origin to the right.
    pub fn swatch(style: Style, length: f64) -> Self {
        let line = style.stroke.is_line().then(|| point_list([(0.0, 0.0), (length, 0.0)]));
        let has_marker = line.is_none() || style.stroke == Stroke::Beaded || style.mark.is_some();
        let marker = has_marker.then_some((length / 2.0, 0.0));
        Self {
            style,
            bands: Vec::new(),
            bars: Vec::new(),
            lines: Vec::from_iter(line),
            markers: Vec::from_iter(marker),
        }
    }

    /// The value of `stroke-width` for its lines.
    pub fn width(&self) -> f64 {
        if self.style.stroke == Stroke::Beaded { 0.7 } else { LINE_WIDTH }
    }

    /// The value of `stroke-dasharray`.
    pub fn dashes(&self) -> String {
        let lengths =
            self.style.stroke.dashes().iter().map(|dash| format!("{:.1}", dash * LINE_WIDTH));
        let lengths = Vec::from_iter(lengths);
        if lengths.is_empty() { "none".to_owned() } else { lengths.join(" ") }
    }
}

impl Mark {
    /// The rest of an SVG path that starts at its centre.
    fn outline(&self) -> &'static str {
        match self.shape {
            Shape::Square => "m-2.8 -2.8h5.6v5.6h-5.6z",
            Shape::Up => "m0 -4.2l3.7 6.6h-7.4z",
            Shape::Diamond => "m0 -4.2l3.5 4.2l-3.5 4.2l-3.5 -4.2z",
            Shape::Down => "m0 4.2l3.7 -6.6h-7.4z",
            Shape::Star => {
                "m0 -4.8l1.2 3.2l3.4 .1l-2.7 2.1l.9 3.3l-2.8 -1.9l-2.8 1.9l.9 -3.3l-2.7 -2.1l3.4 -.1z"
            }
            Shape::Right => "m4.2 0l-6.6 3.7v-7.4z",
        }
    }
}

/// Evenly spaced places on the part of a line that is within the frame; on a short one, just one.
fn marks(line: &[Pixel], height: f64, phase: f64) -> Vec<Pixel> {
    let shown = line.iter().filter(|(_, y)| (0.0..=height).contains(y)).map(|&(x, _)| x);
    let (start, end) = shown.fold((f64::MAX, f64::MIN), |(a, b), x| (a.min(x), b.max(x)));
    if start > end {
        return Vec::new();
    }
    let count = ((end - start) / MARK_SPACING).round().max(1.0);
    let place = |index: usize| {
        let x = start + (end - start) * (index as f64 + phase) / count;
        let pair = line.windows(2).find(|pair| (pair[0].0..=pair[1].0).contains(&x))?;
        let ((from_x, from_y), (to_x, to_y)) = (pair[0], pair[1]);
        let share = if to_x > from_x { (x - from_x) / (to_x - from_x) } else { 0.0 };
        Some((x, from_y + share * (to_y - from_y)))
    };
    (0..count as usize).filter_map(place).collect()
}

/// Well-spaced points of a line, counted from its end so that the last one is marked.
fn beads(line: &[Pixel]) -> Vec<Pixel> {
    let mut beads: Vec<Pixel> = line.iter().rev().copied().collect();
    beads.dedup_by(|next, kept| (kept.0 - next.0).abs() < BEAD_SPACING);
    beads
}

/// The stretches between missing items.
fn unbroken<T: Copy>(items: impl Iterator<Item = Option<T>>) -> Vec<Vec<T>> {
    let items: Vec<_> = items.collect();
    let pieces = items.split(Option::is_none).filter(|piece| !piece.is_empty());
    pieces.map(|piece| piece.iter().flatten().copied().collect()).collect()
}

fn point_list(pixels: impl IntoIterator<Item = Pixel>) -> String {
    pixels.into_iter().map(|(x, y)| format!("{x:.1},{y:.1}")).collect::<Vec<_>>().join(" ")
}
