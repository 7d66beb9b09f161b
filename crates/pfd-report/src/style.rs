//! Colours, strokes and marks that stay apart for colour-blind readers and in grey print.

use std::fmt;

/// How a series looks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Style {
    /// The colour of its line, markers and band.
    pub colour: Colour,
    /// How its points are joined.
    pub stroke: Stroke,
    /// What is drawn on its line now and then, and in place of its dots.
    pub mark: Option<Mark>,
}

impl Style {
    /// A style with no mark.
    pub const fn new(colour: Colour, stroke: Stroke) -> Self {
        Self { colour, stroke, mark: None }
    }

    /// The style of series number `index`. The first twelve differ in both colour and mark, and
    /// neighbours in their stroke too.
    pub fn nth(index: usize) -> Self {
        Self { colour: Colour::nth(index), stroke: Stroke::nth(index), mark: Mark::nth(index) }
    }
}

/// A small shape that tells lines apart without colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mark {
    /// Its outline.
    pub shape: Shape,
    /// Whether it has the line's colour inside, or white.
    pub is_filled: bool,
}

/// The outline of a [`Mark`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// A square.
    Square,
    /// A triangle that points up.
    Up,
    /// A diamond.
    Diamond,
    /// A triangle that points down.
    Down,
    /// A star.
    Star,
    /// A triangle that points right.
    Right,
}

impl Mark {
    /// None, so that a lone curve is plain; then twelve marks; and so on.
    pub fn nth(index: usize) -> Option<Self> {
        use Shape::{Diamond, Down, Right, Square, Star, Up};
        const SHAPES: [Shape; 6] = [Square, Up, Diamond, Down, Star, Right];
        let place = (index % (2 * SHAPES.len() + 1)).checked_sub(1)?;
        let (round, shape) = (place / SHAPES.len(), place % SHAPES.len());
        Some(Self { shape: SHAPES[shape], is_filled: (round + shape) % 2 == 0 })
    }
}

/// A colour as 0xRRGGBB.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Colour(pub u32);

impl Colour {
    /// Okabe and Ito's palette, less its yellow, which is lost on white; then five darker colours.
    pub const PALETTE: [Self; 12] = [
        Self(0x0072b2),
        Self(0xd55e00),
        Self(0x009e73),
        Self(0xcc79a7),
        Self::BLACK,
        Self(0xe69f00),
        Self(0x56b4e9),
        Self(0x882255),
        Self(0x999933),
        Self(0x332288),
        Self(0x888888),
        Self(0x8c510a),
    ];

    /// For a line that must stand out from coloured ones.
    pub const BLACK: Self = Self(0x000000);

    /// For a line of the legend that explains only a stroke.
    pub const NEUTRAL: Self = Self(0x555555);

    /// The palette's colours, over and over.
    pub fn nth(index: usize) -> Self {
        Self::PALETTE[index % Self::PALETTE.len()]
    }

    /// Colour number `index` of `count`: from the palette while it lasts, or else from dark to
    /// light along viridis.
    pub fn among(index: usize, count: usize) -> Self {
        const LIGHTEST: f64 = 0.9;
        if count <= Self::PALETTE.len() {
            return Self::nth(index);
        }
        Self::shade(LIGHTEST * index as f64 / (count - 1) as f64)
    }

    /// Viridis, from dark at 0 to light at 1.
    pub fn shade(share: f64) -> Self {
        let shade = colorous::VIRIDIS.eval_continuous(share);
        Self(u32::from_be_bytes([0, shade.r, shade.g, shade.b]))
    }
}

impl fmt::Display for Colour {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "#{:06x}", self.0)
    }
}

/// How the points of a series are joined.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stroke {
    /// An unbroken line.
    Solid,
    /// Dashes.
    Dashed,
    /// Dots.
    Dotted,
    /// Dashes and dots in turn.
    DashDot,
    /// Long dashes.
    LongDashed,
    /// A dash and two dots in turn.
    DashDotDot,
    /// A thin line with a ring now and then, which hides little of a line under it.
    Beaded,
    /// No line: a dot at every point.
    Markers,
    /// No line: a cross at every point.
    Crosses,
    /// No line: a ring at every point.
    Rings,
}

impl Stroke {
    pub(crate) const LINES: [Self; 6] = [
        Self::Solid,
        Self::Dashed,
        Self::Dotted,
        Self::DashDot,
        Self::LongDashed,
        Self::DashDotDot,
    ];

    /// The kinds of line, over and over.
    pub fn nth(index: usize) -> Self {
        Self::LINES[index % Self::LINES.len()]
    }

    /// The lengths of its dashes and gaps in turn, in line widths; none if it is unbroken.
    pub fn dashes(self) -> &'static [f64] {
        match self {
            Self::Solid | Self::Beaded | Self::Markers | Self::Crosses | Self::Rings => &[],
            Self::Dashed => &[3.4, 2.0],
            Self::Dotted => &[1.0, 1.4],
            Self::DashDot => &[5.0, 1.6, 1.0, 1.6],
            Self::LongDashed => &[8.0, 2.4],
            Self::DashDotDot => &[4.0, 1.4, 1.0, 1.4, 1.0, 1.4],
        }
    }

    /// Whether it joins the points.
    pub fn is_line(self) -> bool {
        !matches!(self, Self::Markers | Self::Crosses | Self::Rings)
    }
}

#[cfg(test)]
mod tests {
    use super::Style;

    #[test]
    fn twelve_styles_differ_with_colour_and_without() {
        for (a, b) in (0..12).flat_map(|a| (0..a).map(move |b| (Style::nth(a), Style::nth(b)))) {
            assert!(a.colour != b.colour && a.mark != b.mark, "{a:?} {b:?}");
        }
    }
}
