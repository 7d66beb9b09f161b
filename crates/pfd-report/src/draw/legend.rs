//! The legend, set in columns under the axes.

use askama::Template;

use super::font::{FONT_FAMILY, FONT_SIZE};
use super::scripts::Scripted;
use super::text::{text_width, wrapped};
use super::trace::Trace;
use crate::figure::Panel;
use crate::style::Style;

const LINE_HEIGHT: f64 = 16.0;
const SWATCH: f64 = 36.0;
/// From the start of a swatch to the start of its label.
const INDENT: f64 = SWATCH + 6.0;
const GUTTER: f64 = 14.0;
const MARGIN: f64 = 4.0;
const MOST_COLUMNS: usize = 6;
/// A longer label is cut short; the table has it in full.
const MOST_LINES: usize = 4;

#[derive(Template)]
#[template(path = "legend.svg")]
pub(super) struct LegendSvg {
    width: f64,
    pub height: f64,
    entries: Vec<Entry>,
}

struct Entry {
    left: f64,
    /// The middle of its first line.
    middle: f64,
    swatch: Trace,
    lines: Vec<Scripted>,
}

/// The entries of all `panels`, each once, unless one style means different things in two panels.
pub(super) fn shared(panels: &[Panel]) -> Option<Vec<(String, Style)>> {
    // The fullest legend comes first, to keep its order.
    let mut legends = Vec::from_iter(panels.iter().map(|panel| &panel.legend));
    legends.sort_by_key(|legend| std::cmp::Reverse(legend.len()));
    let mut all: Vec<(String, Style)> = Vec::new();
    for legend in legends {
        let new = Vec::from_iter(legend.iter().filter(|entry| !all.contains(entry)).cloned());
        if new.iter().any(|(_, style)| all.iter().any(|(_, taken)| taken == style)) {
            return None;
        }
        all.extend(new);
    }
    Some(all)
}

impl LegendSvg {
    /// In as few rows as fit into `width`, in the middle of it. `None` if there are no labels.
    pub fn new(labels: &[(String, Style)], width: f64) -> Option<Self> {
        let room = width - 2.0 * MARGIN;
        let lines = Vec::from_iter(
            labels.iter().map(|(label, style)| (wrapped(label, room - INDENT, MOST_LINES), *style)),
        );
        let column_width = |column: &[(Vec<String>, Style)]| {
            let widths = column.iter().flat_map(|(lines, _)| lines).map(|line| text_width(line));
            INDENT + widths.fold(0.0, f64::max) + GUTTER
        };
        let total = |rows: usize| lines.chunks(rows).map(column_width).sum::<f64>() - GUTTER;
        let fewest = labels.len().div_ceil(MOST_COLUMNS).max(1);
        let rows =
            (fewest..=labels.len()).find(|&rows| rows == labels.len() || total(rows) <= room)?;

        let (mut entries, mut height) = (Vec::new(), 0.0);
        let mut left = ((width - total(rows)) / 2.0).round();
        for column in lines.chunks(rows) {
            let mut top = 0.0;
            for (lines, style) in column {
                entries.push(Entry {
                    left,
                    middle: top + LINE_HEIGHT / 2.0,
                    swatch: Trace::swatch(*style, SWATCH),
                    lines: lines.iter().map(|line| Scripted::new(line)).collect(),
                });
                top += lines.len() as f64 * LINE_HEIGHT;
            }
            height = f64::max(height, top + 2.0);
            left += column_width(column).round();
        }
        Some(Self { width, height, entries })
    }
}
