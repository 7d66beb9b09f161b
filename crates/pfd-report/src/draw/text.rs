//! The room that text takes, and how it is cut to fit.

use super::font::printable;
use super::scripts::Scripted;

/// No line of a figure has room for more.
const MOST_IN_LINE: usize = 150;

/// Printable `text` of at most `most` characters. It is cut in the middle, since names that begin
/// alike tend to end differently.
pub(crate) fn shortened(text: &str, most: usize) -> String {
    let mut characters: Vec<char> = printable(text).chars().collect();
    if characters.len() > most.max(1) {
        let (head, tail) = (most / 2, most.saturating_sub(1) / 2);
        characters.splice(head..characters.len() - tail, ['…']);
    }
    characters.into_iter().collect()
}

/// Printable `text`, cut until it is no wider than `width`.
pub(super) fn fitted(text: &str, width: f64) -> String {
    let lengths = (1..=text.chars().count().min(MOST_IN_LINE)).rev();
    let mut cuts = lengths.map(|most| shortened(text, most));
    cuts.find(|cut| text_width(cut) <= width).unwrap_or_default()
}

/// Printable `text` in lines no wider than `width`. The last of `most_lines` takes what is left.
pub(super) fn wrapped(text: &str, width: f64, most_lines: usize) -> Vec<String> {
    let text = shortened(text, most_lines * MOST_IN_LINE);
    let lengths = (1..=textwrap::core::display_width(&text).min(MOST_IN_LINE)).rev();
    let mut wraps = lengths.map(|length| textwrap::wrap(&text, length));
    let lines = wraps.find(|lines| lines.iter().all(|line| text_width(line) <= width));
    let mut lines = Vec::from_iter(lines.unwrap_or(vec!["".into()]).into_iter().map(String::from));
    if lines.len() > most_lines {
        let rest = lines.split_off(most_lines - 1).join(" ");
        lines.push(fitted(&rest, width));
    }
    lines
}

/// The width of `text` in the built-in font, which is wider than those that a browser falls back on.
pub(super) fn text_width(text: &str) -> f64 {
    Scripted::new(text).width()
}
