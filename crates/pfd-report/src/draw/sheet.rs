//! Panels and their legend in a grid as wide as a column or a page.

use askama::Template;

use crate::Width;

/// The size of a layout's unit on paper. The smallest text then has 7.35 pt, so it keeps 7 pt where
/// a column is 4% narrower than planned.
const POINTS_PER_UNIT: f64 = 0.7;

/// A rendered part of a figure.
pub(super) struct Part {
    pub svg: String,
    pub height: f64,
}

/// How panels share a width.
#[derive(Clone, Copy)]
pub(super) struct Grid {
    /// In the layout's units.
    pub width: f64,
    columns: usize,
}

#[derive(Template)]
#[template(path = "figure.svg")]
struct SheetSvg {
    width: f64,
    height: f64,
    /// Each part's left, top and SVG.
    parts: Vec<(f64, f64, String)>,
}

impl Grid {
    /// As few rows as leave each of the `panels` its `least_width`, filled evenly.
    pub fn new(width: Width, panels: usize, least_width: f64) -> Self {
        let width = width.points() / POINTS_PER_UNIT;
        let rows = panels.div_ceil(((width / least_width) as usize).max(1)).max(1);
        Self { width, columns: panels.div_ceil(rows).max(1) }
    }

    pub fn cell_width(self) -> f64 {
        (self.width / self.columns as f64).floor()
    }

    /// The SVG of `panels` that are `panel_width` wide, with the `legend` under them.
    pub fn svg(
        self,
        panels: Vec<Part>,
        panel_width: f64,
        legend: Option<Part>,
    ) -> askama::Result<String> {
        let (mut parts, mut top, mut bottom) = (Vec::new(), 0.0, 1.0);
        for (index, Part { svg, height }) in panels.into_iter().enumerate() {
            let column = index % self.columns;
            if column == 0 && index > 0 {
                top = bottom;
            }
            parts.push(((column as f64 + 0.5) * self.cell_width() - panel_width / 2.0, top, svg));
            bottom = f64::max(bottom, top + height);
        }
        if let Some(Part { svg, height }) = legend {
            parts.push((0.0, bottom, svg));
            bottom += height;
        }
        // A part keeps within its own size, and clipping it anyway would take a third of a PNG's time.
        parts
            .iter_mut()
            .for_each(|(.., svg)| *svg = svg.replacen("<svg ", r#"<svg overflow="visible" "#, 1));
        SheetSvg { width: self.width, height: bottom, parts }.render()
    }
}
