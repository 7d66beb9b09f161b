//! Colours and strokes that colour-blind readers can tell apart.

use std::fmt;

/// How a series looks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Style {
    /// The colour of its line, markers and band.
    pub colour: Colour,
    /// How its points are joined.
    pub stroke: Stroke,
}

impl Style {
    /// The style of series number `index`. Neighbours differ in both colour and stroke, so they
    /// stay apart in grey print too.
    pub fn nth(index: usize) -> Self {
        Self { colour: Colour::nth(index), stroke: Stroke::nth(index) }
    }
}

/// A colour as 0xRRGGBB.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Colour(pub u32);

impl Colour {
    /// Okabe and Ito's palette, less its yellow, which is lost on white.
    pub const PALETTE: [Self; 7] = [
        Self(0x0072b2),
        Self(0xd55e00),
        Self(0x009e73),
        Self(0xcc79a7),
        Self::BLACK,
        Self(0xe69f00),
        Self(0x56b4e9),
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
    /// The kinds of line, over and over.
    pub fn nth(index: usize) -> Self {
        const LINES: [Stroke; 5] =
            [Stroke::Solid, Stroke::Dashed, Stroke::Dotted, Stroke::DashDot, Stroke::LongDashed];
        LINES[index % LINES.len()]
    }

    /// Whether it joins the points.
    pub fn is_line(self) -> bool {
        !matches!(self, Self::Markers | Self::Crosses | Self::Rings)
    }
}
