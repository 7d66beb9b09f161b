//! Figures as plain data: what to draw, before any layout in pixels.

use pfd_experiment::folder::csv_text;

use crate::Error;
use crate::style::{Colour, Stroke, Style};

/// Panels that belong together.
#[derive(Clone, Debug, PartialEq)]
pub struct Figure {
    /// The stem of its files.
    pub name: String,
    /// What it shows. The page prints this under the panels; the image files leave it out.
    pub caption: String,
    /// The panels, in reading order.
    pub panels: Vec<Panel>,
}

/// One pair of axes with its legend.
#[derive(Clone, Debug, PartialEq)]
pub struct Panel {
    /// The horizontal axis.
    pub x: Axis,
    /// The vertical axis.
    pub y: Axis,
    /// The data; later series lie on top.
    pub series: Vec<Series>,
    /// Lines to compare the data with.
    pub guides: Vec<Guide>,
    /// What the styles mean. A figure has one legend under all its panels, unless they give one
    /// style different meanings.
    pub legend: Vec<(String, Style)>,
}

/// The label and scale of an axis. Its range follows from the data.
#[derive(Clone, Debug, PartialEq)]
pub struct Axis {
    /// What it measures.
    pub label: String,
    /// The same in symbols.
    pub formula: Option<Formula>,
    /// How values are spaced.
    pub scale: Scale,
    /// Names for the values 0, 1, 2, …, which a horizontal axis shows in place of numbers.
    pub categories: Vec<String>,
}

/// A quantity in symbols.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Formula {
    /// In Unicode. As in any label, ², ᵢ and the like are set as scripts, and so are the ends of θ_PS and θ_PO.
    pub text: &'static str,
    /// In LaTeX's mathematics.
    pub latex: &'static str,
}

/// How values are spaced along an axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scale {
    /// Evenly.
    Linear,
    /// By their logarithm. Zero and negative values are left out.
    Log,
}

/// A line or a set of markers. A value that its axis cannot show breaks the line.
#[derive(Clone, Debug, PartialEq)]
pub struct Series {
    /// Its name in a table of the curves.
    pub label: String,
    /// The points, in the order of the line.
    pub points: Vec<Point>,
    /// How they look.
    pub style: Style,
    /// Whether it may leave through the top or bottom, rather than flatten the other series.
    pub may_overflow: bool,
    /// Whether each point gets a dot, and its band is drawn as a bar instead of being shaded.
    pub error_bars: bool,
}

/// One value of a series.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Point {
    /// The horizontal value.
    pub x: f64,
    /// The vertical value.
    pub y: f64,
    /// The lower and upper edge of a shaded band, if there is one.
    pub band: Option<(f64, f64)>,
}

/// A thin dashed line with its label beside it.
#[derive(Clone, Debug, PartialEq)]
pub struct Guide {
    /// What the line stands for.
    pub label: String,
    /// Its left end.
    pub from: Point,
    /// Its right end.
    pub to: Point,
}

impl Figure {
    /// Every point as a row of CSV: `panel`, `x_axis`, `y_axis`, `curve`, `x`, `y`, and the `low`
    /// and `high` edge of its band.
    pub fn csv(&self) -> Result<Vec<u8>, Error> {
        let mut csv = csv::WriterBuilder::new().has_headers(false).from_writer(Vec::new());
        csv.write_record(["panel", "x_axis", "y_axis", "curve", "x", "y", "low", "high"])?;
        for (index, panel) in self.panels.iter().enumerate() {
            for series in &panel.series {
                let names = [&panel.x.label, &panel.y.label, &series.label].map(|n| csv_text(n));
                for point in &series.points {
                    let category = panel.x.categories.get(point.x as usize);
                    let x =
                        category.map_or_else(|| format!("{:?}", point.x), |name| csv_text(name));
                    let y = point.y.is_finite().then_some(point.y);
                    csv.serialize((index, &names, x, y, point.band.unzip()))?;
                }
            }
        }
        Ok(csv.into_inner().map_err(|error| csv::Error::from(error.into_error()))?)
    }
}

impl Panel {
    /// Empty axes.
    pub fn new(x: Axis, y: Axis) -> Self {
        Self { x, y, series: Vec::new(), guides: Vec::new(), legend: Vec::new() }
    }

    /// Adds a series and its line in the legend.
    pub fn add(&mut self, label: impl Into<String>, series: Series) {
        let label = label.into();
        self.legend.push((label.clone(), series.style));
        self.series.push(Series { label, ..series });
    }

    /// All the words that it draws.
    pub(crate) fn texts(&mut self) -> impl Iterator<Item = &mut String> {
        [&mut self.x.label, &mut self.y.label]
            .into_iter()
            .chain(&mut self.x.categories)
            .chain(self.guides.iter_mut().map(|guide| &mut guide.label))
            .chain(self.legend.iter_mut().map(|(label, _)| label))
    }

    /// Whether it has a value of zero that its vertical axis cannot show.
    pub(crate) fn hides_zeros(&self) -> bool {
        let mut points = self.series.iter().flat_map(|series| &series.points);
        self.y.scale == Scale::Log && points.any(|point| point.y == 0.0)
    }
}

impl Axis {
    /// An axis with this label and scale.
    pub fn new(label: impl Into<String>, scale: Scale) -> Self {
        Self { label: label.into(), formula: None, scale, categories: Vec::new() }
    }

    /// A horizontal axis with these names at 0, 1, 2, ….
    pub fn of_categories(label: impl Into<String>, categories: Vec<String>) -> Self {
        Self { categories, ..Self::new(label, Scale::Linear) }
    }
}

impl Series {
    /// A series that the axes make room for.
    pub fn new(points: Vec<Point>, style: Style) -> Self {
        Self { label: String::new(), points, style, may_overflow: false, error_bars: false }
    }

    /// A series through these (x, y), with no bands.
    pub fn through(
        points: impl IntoIterator<Item = (f64, f64)>,
        colour: Colour,
        stroke: Stroke,
    ) -> Self {
        let points = points.into_iter().map(|(x, y)| Point::new(x, y));
        Self::new(points.collect(), Style::new(colour, stroke))
    }
}

impl Point {
    /// A point with no band.
    pub fn new(x: f64, y: f64) -> Self {
        Self { x, y, band: None }
    }
}

impl Guide {
    /// A line that falls as 1/xᵖ a little above the last decade of `series`, if they have one.
    pub fn decay<'a>(
        label: &str,
        power: i32,
        series: impl IntoIterator<Item = &'a Series>,
    ) -> Option<Self> {
        const CLEARANCE: f64 = 4.0;
        let points: Vec<&Point> = series.into_iter().flat_map(|series| &series.points).collect();
        let end = points.iter().map(|point| point.x).reduce(f64::max)?;
        let start = end / 10.0;
        let tail = points.iter().filter(|point| point.x >= start);
        let height = tail.map(|point| point.y * point.x.powi(power)).reduce(f64::max)?;
        let at = |x: f64| Point::new(x, CLEARANCE * height / x.powi(power));
        (start >= 1.0 && height > 0.0).then(|| Self {
            label: label.to_owned(),
            from: at(start),
            to: at(end),
        })
    }
}

/// A caption of those sentences that apply.
pub(crate) fn sentences<'a>(all: impl IntoIterator<Item = (bool, &'a str)>) -> String {
    let applying = all.into_iter().filter_map(|(applies, sentence)| applies.then_some(sentence));
    applying.collect::<Vec<_>>().join(" ")
}
