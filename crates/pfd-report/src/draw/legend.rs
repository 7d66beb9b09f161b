//! The legend, set in columns under the axes.

use super::text::{CHARACTER_WIDTH, printable, text_width};
use super::trace::Trace;
use crate::style::Style;

pub(super) const LINE_HEIGHT: f64 = 17.0;
/// From the start of a swatch to the start of its label.
pub(super) const INDENT: f64 = 34.0;
const SWATCH: f64 = 27.0;
/// A longer label is cut short; the table has it in full.
const MOST_LINES: usize = 4;

pub(super) struct Legend {
    pub entries: Vec<Entry>,
    pub height: f64,
}

pub(super) struct Entry {
    pub left: f64,
    pub top: f64,
    pub swatch: Trace,
    pub lines: Vec<String>,
}

impl Legend {
    pub fn new(labels: &[(String, Style)], width: f64) -> Self {
        let widest = labels.iter().map(|(label, _)| text_width(label)).fold(0.0, f64::max);
        let columns = ((width / (INDENT + widest)) as usize).clamp(1, 3);
        let rows = labels.len().div_ceil(columns).max(1);
        let (mut entries, mut height) = (Vec::new(), 0.0);
        for (index, column) in labels.chunks(rows).enumerate() {
            let left = (index as f64 * width / columns as f64).round();
            let mut bottom = 0.0;
            for (label, style) in column {
                let (top, lines) = (bottom, wrap(label, width - INDENT));
                bottom += lines.len() as f64 * LINE_HEIGHT;
                entries.push(Entry { left, top, swatch: Trace::swatch(*style, SWATCH), lines });
            }
            height = f64::max(height, bottom);
        }
        Self { entries, height }
    }
}

fn wrap(label: &str, width: f64) -> Vec<String> {
    let label = printable(label);
    let wrapped = textwrap::wrap(&label, (width / CHARACTER_WIDTH) as usize);
    let mut lines: Vec<String> = wrapped.into_iter().map(Into::into).collect();
    if lines.len() > MOST_LINES {
        lines.truncate(MOST_LINES);
        lines[MOST_LINES - 1].push('…');
    }
    lines
}
