//! The layout of one network's panel.

use askama::Template;

use super::labels::{self, Label};
use super::panel;
use super::text::fitted;
use super::trace::Pixel;
use crate::network::{Network, Position};
use crate::number::number;
use crate::style::Colour;

/// A lone network of more agents than this gets a panel of [`WIDE`].
const MOST_IN_NARROW: usize = 30;
const WIDE: f64 = 560.0;
/// Two networks fit side by side on a page.
pub(super) const LEAST_WIDTH: f64 = 330.0;
const TITLE_HEIGHT: f64 = 22.0;
/// The room around the network, for its outermost dots and short labels.
const MARGIN: f64 = 26.0;
/// The most room at each side for long labels.
const WIDEST_MARGIN: f64 = 70.0;
const KEY_WIDTH: f64 = 180.0;
const KEY_HEIGHT: f64 = 54.0;
/// The colour scale is made of slices, since a gradient needs an id that is unique in the page.
const SLICES: usize = 60;

#[derive(Template)]
#[template(path = "network.svg")]
pub(super) struct NetworkSvg {
    width: f64,
    pub height: f64,
    title: String,
    /// The edges as one SVG path.
    edges: String,
    edge_width: f64,
    /// The heads of directed edges, as another.
    arrows: String,
    radius: f64,
    agents: Vec<(Pixel, Colour)>,
    labels: Vec<Label>,
    /// The least and the greatest sensitivity, as they are printed, if they are known.
    ends: Option<(String, String)>,
}

/// The width of each of `networks` on a screen.
pub(super) fn width(networks: &[Network]) -> f64 {
    match networks {
        [alone] if alone.positions.len() > MOST_IN_NARROW => WIDE,
        _ => panel::WIDTH,
    }
}

impl NetworkSvg {
    pub fn new(network: &Network, width: f64) -> Self {
        let count = network.positions.len();
        let top = if network.title.is_empty() { 0.0 } else { TITLE_HEIGHT };
        let side = (labels::widest(&network.names) + 14.0).clamp(MARGIN, WIDEST_MARGIN);
        let (pixels, height) = fit(&network.positions, width - 2.0 * side, (side, top + MARGIN));
        let bottom = (top + height + 2.0 * MARGIN).round();
        let radius = (0.3 * typical_spacing(&pixels)).clamp(2.5, 8.0);

        let (least, greatest) = range(network.sensitivities.iter().copied());
        let ends = (!network.sensitivities.is_empty()).then(|| (number(least), number(greatest)));
        let colour = |agent: usize| match &ends {
            Some((low, high)) if low != high => {
                Colour::shade((network.sensitivities[agent] - least) / (greatest - least))
            }
            _ => Colour::shade(0.5),
        };
        let segment = |&(a, b): &(usize, usize)| {
            let ((x, y), (to_x, to_y)) = (pixels[a], pixels[b]);
            format!("M{x:.1} {y:.1}L{to_x:.1} {to_y:.1}")
        };
        let arrows = network.edges.iter().filter(|_| network.is_directed);
        Self {
            width,
            height: bottom + if ends.is_some() { KEY_HEIGHT } else { 0.0 },
            title: fitted(&network.title, width - 8.0),
            edges: network.edges.iter().map(segment).collect(),
            // Thin lines keep a dense network from turning into a blot.
            edge_width: (14.0 / (network.edges.len() as f64).sqrt()).clamp(0.25, 1.2),
            arrows: arrows.map(|&(a, b)| arrowhead(pixels[a], pixels[b], radius)).collect(),
            radius,
            labels: labels::place(&network.names, &pixels, radius, [(0.0, top), (width, bottom)]),
            agents: pixels.iter().copied().zip((0..count).map(colour)).collect(),
            ends,
        }
    }

    /// The left end and the colour of each slice of the scale.
    fn slices(&self) -> impl Iterator<Item = (f64, Colour)> {
        let left = |index: usize| index as f64 * KEY_WIDTH / SLICES as f64;
        (0..SLICES).map(move |i| (left(i), Colour::shade(i as f64 / (SLICES - 1) as f64)))
    }
}

/// A triangle whose tip touches the dot at `to`.
fn arrowhead(from: Pixel, to: Pixel, radius: f64) -> String {
    let length = (to.0 - from.0).hypot(to.1 - from.1).max(1e-9);
    let (x, y) = ((to.0 - from.0) / length, (to.1 - from.1) / length);
    let size = (1.3 * radius).min(length / 3.0);
    let corner = |back: f64, aside: f64| {
        format!("{:.1} {:.1}", to.0 - back * x - aside * y, to.1 - back * y + aside * x)
    };
    let [left, right] = [-0.35, 0.35].map(|side| corner(radius + size, side * size));
    format!("M{}L{left}L{right}z", corner(radius, 0.0))
}

/// Scales `positions` to the middle of a square, without the rows that they leave empty, and returns
/// them with the height that they take.
fn fit(positions: &[Position], size: f64, (left, top): Pixel) -> (Vec<Pixel>, f64) {
    let [x, y] = [0, 1].map(|k| range(positions.iter().map(|place| place[k])));
    let scale = size / f64::max(x.1 - x.0, y.1 - y.0).max(1e-9);
    let left = left + (size - scale * (x.1 - x.0)) / 2.0;
    let pixel =
        |place: &Position| (left + scale * (place[0] - x.0), top + scale * (place[1] - y.0));
    (positions.iter().map(pixel).collect(), scale * (y.1 - y.0))
}

/// The median distance from a dot to the nearest other one.
fn typical_spacing(pixels: &[Pixel]) -> f64 {
    let nearest = |(index, (x, y)): (usize, &Pixel)| {
        let others = pixels[..index].iter().chain(&pixels[index + 1..]);
        others.map(|(u, v)| (x - u) * (x - u) + (y - v) * (y - v)).fold(f64::INFINITY, f64::min)
    };
    let mut squares: Vec<f64> = pixels.iter().enumerate().map(nearest).collect();
    squares.sort_by(f64::total_cmp);
    squares.get(squares.len() / 2).map_or(f64::INFINITY, |square| square.sqrt())
}

fn range(values: impl Iterator<Item = f64>) -> (f64, f64) {
    values.fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), x| (low.min(x), high.max(x)))
}
