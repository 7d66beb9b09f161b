//! Names beside dots, where they cover no dot and no other name.

use super::font;
use super::text::{shortened, text_width};
use super::trace::Pixel;

pub(super) const FONT_SIZE: f64 = font::SMALL_SIZE;
/// Keeps two names on one line from reading as one.
const WORD_SPACE: f64 = 4.0;
const MOST_CHARACTERS: usize = 18;
/// Among more dots than this, the few names that fit would seem to single their agents out.
const MOST_DOTS: usize = 120;
/// The sides of a dot on which its name may go.
const SIDES: [Pixel; 8] = [
    (1.0, 0.0),
    (-1.0, 0.0),
    (0.0, -1.0),
    (0.0, 1.0),
    (1.0, -1.0),
    (-1.0, -1.0),
    (1.0, 1.0),
    (-1.0, 1.0),
];

/// A top left and a bottom right corner.
type Rectangle = [Pixel; 2];

pub(super) struct Label {
    pub text: String,
    pub centre: Pixel,
}

/// The width of the longest label.
pub(super) fn widest(names: &[String]) -> f64 {
    let shown = if names.len() > MOST_DOTS { &[] } else { names };
    shown.iter().map(|name| width(&shortened(name, MOST_CHARACTERS))).fold(0.0, f64::max)
}

/// The labels that fit within `bounds`, each as far to the outside as it can be.
pub(super) fn place(
    names: &[String],
    dots: &[Pixel],
    radius: f64,
    bounds: Rectangle,
) -> Vec<Label> {
    if dots.len() > MOST_DOTS {
        return Vec::new();
    }
    let middle = ((bounds[0].0 + bounds[1].0) / 2.0, (bounds[0].1 + bounds[1].1) / 2.0);
    // A little less than each dot's square, whose corners are empty.
    let mut taken: Vec<Rectangle> =
        dots.iter().map(|&dot| around(dot, (0.8 * radius, 0.8 * radius))).collect();
    let label = |(name, &(x, y)): (&String, &Pixel)| {
        let text = shortened(name, MOST_CHARACTERS);
        let half = (width(&text) / 2.0, FONT_SIZE / 2.0);
        let outwards = |(dx, dy): Pixel| (dx * (x - middle.0) + dy * (y - middle.1)) / dx.hypot(dy);
        let mut sides = SIDES;
        sides.sort_by(|&a, &b| outwards(b).total_cmp(&outwards(a)));
        let mut centres = sides.into_iter().map(|(dx, dy)| {
            let gap = (radius + 2.0) / dx.hypot(dy);
            (x + dx * (gap + half.0), y + dy * (gap + half.1))
        });
        let centre = centres.find(|&centre| {
            let spot = around(centre, half);
            contains(bounds, spot) && !taken.iter().any(|&other| overlap(spot, other))
        })?;
        taken.push(around(centre, (half.0 + WORD_SPACE, half.1)));
        Some(Label { text, centre })
    };
    names.iter().zip(dots).filter_map(label).collect()
}

fn width(text: &str) -> f64 {
    text_width(text) * FONT_SIZE / font::FONT_SIZE
}

fn around((x, y): Pixel, half: Pixel) -> Rectangle {
    [(x - half.0, y - half.1), (x + half.0, y + half.1)]
}

fn contains([start, end]: Rectangle, [inner_start, inner_end]: Rectangle) -> bool {
    start.0 <= inner_start.0
        && start.1 <= inner_start.1
        && inner_end.0 <= end.0
        && inner_end.1 <= end.1
}

fn overlap(a: Rectangle, b: Rectangle) -> bool {
    a[0].0 < b[1].0 && b[0].0 < a[1].0 && a[0].1 < b[1].1 && b[0].1 < a[1].1
}
