//! Lines of cells, as edge lists and matrices are typed or exported.
//!
//! This is not CSV alone: cells may be set apart by runs of spaces, and networkx writes names such
//! as `(0, 1)` and attributes such as `{'weight': 4}` without quotes.

use std::borrow::Cow;

use super::text::excerpt;
use crate::FileFault;

/// In order of precedence: where there are semicolons, a comma may be a decimal comma.
const DELIMITERS: [char; 3] = ['\t', ';', ','];

/// Cells that a spreadsheet failed to compute. They are no comments, though they begin like one.
pub(super) const SPREADSHEET_ERRORS: &[&str] =
    &["#DIV/0!", "#N/A", "#NAME?", "#NUM!", "#REF!", "#VALUE!"];

/// How many lines decide the delimiter.
const SAMPLE: usize = 100;

/// A text, and the delimiter that most of its lines have.
#[derive(Clone, Copy)]
pub(super) struct Sheet<'a> {
    text: &'a str,
    delimiter: Option<char>,
}

/// A line that is neither blank nor a comment.
pub(super) struct Line<'a> {
    pub number: usize,
    pub text: &'a str,
    /// Trimmed and unquoted. The last is not empty.
    pub cells: Vec<Cow<'a, str>>,
    /// Whether spaces set the cells apart, so that a name with spaces would have fallen apart too.
    pub spaced: bool,
}

/// Which way an edge points.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Arrow {
    Left,
    Right,
    Both,
}

impl Line<'_> {
    /// Removes what people type between two names, and returns it unless it is a mere dash.
    pub fn take_arrow(&mut self) -> Option<Arrow> {
        let arrow =
            match self.cells.get(1).filter(|_| self.spaced && self.cells.len() > 2)?.as_ref() {
                "->" | "-->" | "=>" | "→" => Some(Arrow::Right),
                "<-" | "<--" | "←" => Some(Arrow::Left),
                "--" | "<->" | "↔" => Some(Arrow::Both),
                "-" | "–" => None,
                _ => return None,
            };
        self.cells.remove(1);
        arrow
    }
}

impl<'a> Sheet<'a> {
    pub fn new(text: &'a str) -> Self {
        let is_filled = |line: &&str| !line.trim_matches(DELIMITERS).is_empty();
        let lines = content(text).map(|(_, line)| line).filter(is_filled);
        let sample: Vec<&str> = lines.take(SAMPLE).collect();
        let in_most_lines = |&delimiter: &char| {
            let divides = |line: &&&str| is_delimited(line.trim_end_matches(delimiter), delimiter);
            2 * sample.iter().filter(divides).count() >= sample.len()
        };
        Self { text, delimiter: DELIMITERS.into_iter().find(in_most_lines) }
    }

    pub fn lines(self) -> impl Iterator<Item = Line<'a>> {
        let split = move |(number, text): (usize, &'a str)| {
            let delimiter = self.delimiter.filter(|&delimiter| is_delimited(text, delimiter));
            let mut cells = delimiter.map_or_else(|| spaced(text), |mark| delimited(text, mark));
            while cells.pop_if(|cell| cell.is_empty()).is_some() {}
            Line { number, text: text.trim(), cells, spaced: delimiter.is_none() }
        };
        content(self.text).map(split).filter(|line| !line.cells.is_empty())
    }
}

/// A number, with a decimal point or comma, or a fraction.
pub(super) fn number(cell: &str) -> Option<f64> {
    let decimal = |text: &str| text.trim().replace(',', ".").replace('−', "-").parse::<f64>().ok();
    let value = match cell.split_once('/') {
        Some((numerator, denominator)) => decimal(numerator)? / decimal(denominator)?,
        None => decimal(cell)?,
    };
    value.is_finite().then_some(value)
}

/// A cell that must be a [`number`].
pub(super) fn entry(cell: &str) -> Result<f64, FileFault> {
    number(cell).ok_or_else(|| FileFault::NotANumber(excerpt(cell)))
}

/// The numbered lines without their comments, and without a spreadsheet's `sep=;`.
fn content(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let is_comment = |line: &str| {
        let begins = |marks: &[&str]| marks.iter().any(|mark| line.starts_with(mark));
        begins(&["#", "%", "//", "sep="]) && !begins(SPREADSHEET_ERRORS)
    };
    (1..)
        .zip(text.lines().flat_map(|line| line.split('\r')))
        .filter(move |(_, line)| !line.trim().is_empty() && !is_comment(line.trim_start()))
        .map(|(number, line)| (number, without_remark(line)))
}

/// A remark begins with a `#` that stands alone, so that `a#1` and `Router #1` are names.
fn without_remark(line: &str) -> &str {
    let is_remark = |&at: &usize| {
        line[..at].ends_with(char::is_whitespace)
            && line[at + 1..].chars().next().is_none_or(char::is_whitespace)
    };
    let remark = marks(line, |c| c == '#').map(|(at, _)| at).find(is_remark);
    remark.map_or(line, |at| line[..at].trim_end())
}

fn is_delimited(line: &str, delimiter: char) -> bool {
    let line = if delimiter == '\t' { line.trim() } else { line };
    let has = |wanted: char| marks(line, move |c| c == wanted).next().is_some();
    let words = || line.split_whitespace();
    match delimiter {
        // The commas of `a b 0,5` and `0,5 0,5` are decimal.
        ',' => {
            let decimal = |word: &str| {
                number(word).is_some() && !word.starts_with(',') && !word.ends_with(',')
            };
            let all_decimal = || words().filter(|word| word.contains(',')).all(decimal);
            let is_spaced = || words().count() > 2 || words().count() == 2 && words().all(decimal);
            has(',') && !(is_spaced() && all_decimal())
        }
        _ => has(delimiter),
    }
}

fn delimited(line: &str, delimiter: char) -> Vec<Cow<'_, str>> {
    split(line, move |c| c == delimiter).map(unquoted).collect()
}

/// In `a, b` or `a;b` among spaced lines, the punctuation is no part of a name.
fn spaced(line: &str) -> Vec<Cow<'_, str>> {
    let words = split(line, |c| c.is_whitespace() || c == ';').map(|word| word.trim_matches(','));
    words.filter(|word| !word.is_empty()).map(unquoted).collect()
}

fn split(line: &str, is_mark: impl Fn(char) -> bool) -> impl Iterator<Item = &str> {
    let mut start = 0;
    let end_of_line = (line.len(), ' ');
    marks(line, is_mark).chain([end_of_line]).map(move |(end, mark)| {
        let piece = &line[start..end];
        start = end + mark.len_utf8();
        piece
    })
}

/// The marks that are outside quotes and brackets, with their offsets.
fn marks(line: &str, is_mark: impl Fn(char) -> bool) -> impl Iterator<Item = (usize, char)> {
    let mut quoted = false;
    let mut depth = 0_usize;
    line.char_indices().filter(move |&(_, c)| {
        match c {
            '"' => quoted = !quoted,
            '(' | '{' if !quoted => depth += 1,
            ')' | '}' if !quoted => depth = depth.saturating_sub(1),
            _ => {}
        }
        !quoted && depth == 0 && is_mark(c)
    })
}

fn unquoted(cell: &str) -> Cow<'_, str> {
    let cell = cell.trim();
    match cell.strip_prefix('"').and_then(|cell| cell.strip_suffix('"')) {
        Some(quoted) => quoted.trim().replace("\"\"", "\"").into(),
        None => cell.into(),
    }
}
