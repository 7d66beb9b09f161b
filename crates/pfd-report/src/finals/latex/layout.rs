//! Columns set as a `tabular` that stays within a width.
//!
//! The type keeps its size. Headers and long names wrap, spreads go under their means, and columns
//! that do not fit even then go on below.

use std::iter::repeat_n;

use super::text::{Glyph, glyphs, width};
use crate::Width;
use crate::draw::shortened;
use crate::lacking::Lacking;

/// In points. It is stated outright, since `\footnotesize` differs between papers.
const FONT_SIZE: f64 = 8.0;
/// The space on each side of a column, in points.
const PADDING: f64 = 4.0;
/// The share of the width to use, since some papers' columns are a little narrower.
const USED: f64 = 0.975;
/// In ems, as are all widths below: a header is wrapped to its cells, but to no less than this.
const NARROW_HEADER: f64 = 5.5;
/// A longer word of a header is broken.
const LONGEST_WORD: f64 = 9.0;
const NARROW_NAMES: f64 = 4.6;
const MOST_CHARACTERS: usize = 200;

/// One line of LaTeX.
#[derive(Clone, Default)]
pub(super) struct Cell {
    latex: String,
    width: f64,
}

impl Cell {
    pub fn missing() -> Self {
        Self { latex: "--".to_owned(), width: 0.6 }
    }

    pub fn words(text: &str) -> Self {
        Self::of(&glyphs(text))
    }

    pub fn formula(formula: &str, is_bold: bool) -> Self {
        // A sign between two numbers is as wide as a plus with its spaces, and any other as a minus.
        let seen = formula
            .replace(" \\pm ", "+")
            .replace("\\pm ", "-")
            .replace(" \\times ", "+")
            .replace("\\times ", "-");
        let (mut total, mut size) = (0.0, 1.0);
        for character in seen.chars() {
            match character {
                '{' => size = 0.87,
                '}' => size = 1.0,
                '^' => total += 0.07,
                '+' => total += 1.3,
                '-' => total += 0.83 * size,
                _ => total += width(character) * size * if is_bold { 1.15 } else { 1.0 },
            }
        }
        let latex =
            if is_bold { format!("$\\mathbf{{{formula}}}$") } else { format!("${formula}$") };
        Self { latex, width: total }
    }

    /// With the room of so many `digits` after it.
    pub fn padded(self, digits: usize) -> Self {
        let room = format!("\\phantom{{{}}}", "0".repeat(digits));
        let latex = if digits > 0 { self.latex + &room } else { self.latex };
        Self { latex, width: self.width + digits as f64 * width('0') }
    }

    pub fn followed_by(self, text: &str) -> Self {
        let more = Self::words(&format!(" {text}"));
        Self { latex: self.latex + &more.latex, width: self.width + more.width }
    }

    fn of(glyphs: &[Glyph]) -> Self {
        Self { latex: glyphs.iter().map(|glyph| &*glyph.latex).collect(), width: length(glyphs) }
    }
}

/// A column of names, which can still be wrapped. The header comes first.
pub(super) struct Names(Vec<Vec<Glyph>>);

/// A value in one line, and in the narrower lines that it can be set in instead.
pub(super) struct Entry {
    pub level: Cell,
    pub stacked: Vec<Cell>,
}

impl From<Cell> for Entry {
    fn from(cell: Cell) -> Self {
        Self { stacked: vec![cell.clone()], level: cell }
    }
}

/// A column of values.
pub(super) struct Values {
    title: Vec<Glyph>,
    power: Option<i32>,
    entries: Vec<Entry>,
}

/// The lines of the header, and then of each row.
struct Column(Vec<Vec<Cell>>);

impl Names {
    pub fn new(title: &str, names: impl Iterator<Item = String>, lacking: &mut Lacking) -> Self {
        Self([title.to_owned()].into_iter().chain(names).map(|name| set(&name, lacking)).collect())
    }

    fn wrapped(&self, most: f64) -> Column {
        Column(self.0.iter().map(|name| lines(name, most)).collect())
    }
}

impl Values {
    /// The entries are in units of 10 to the `power`.
    pub fn new(
        title: &str,
        power: Option<i32>,
        entries: Vec<Entry>,
        lacking: &mut Lacking,
    ) -> Self {
        Self { title: set(title, lacking), power, entries }
    }

    fn column(&self, is_stacked: bool) -> Column {
        let cells = |entry: &Entry| {
            if is_stacked { entry.stacked.clone() } else { vec![entry.level.clone()] }
        };
        let rows = Vec::from_iter(self.entries.iter().map(cells));
        let word = self.title.split(is_space).map(length).fold(0.0, f64::max).min(LONGEST_WORD);
        let widths = rows.iter().flatten().map(|cell| cell.width);
        let mut header = lines(&self.title, widths.fold(word.max(NARROW_HEADER), f64::max));
        header.extend(
            self.power.map(|power| Cell::formula(&format!("(\\times 10^{{{power}}})"), false)),
        );
        Column([header].into_iter().chain(rows).collect())
    }
}

impl Column {
    fn width(&self) -> f64 {
        let widest = self.0.iter().flatten().map(|line| line.width).fold(0.0, f64::max);
        widest + 2.0 * PADDING / FONT_SIZE
    }
}

/// The table, and whether it fits.
pub(super) fn table(names: &[Names], values: &[Values], width: Width) -> (String, bool) {
    // The outermost columns have no padding outside.
    let room = (USED * width.points() + 2.0 * PADDING) / FONT_SIZE;
    let total = |columns: &[Column]| columns.iter().map(Column::width).sum::<f64>();
    let [level, stacked] =
        [false, true].map(|is_stacked| Vec::from_iter(values.iter().map(|v| v.column(is_stacked))));
    let mut layouts = Vec::new();
    for (is_stacked, values) in [(false, &level), (true, &stacked)] {
        for most in [room / 2.0, room / 3.0, 8.0, 6.0, NARROW_NAMES] {
            let labels = Vec::from_iter(names.iter().map(|names| names.wrapped(most)));
            let left = room - total(&labels);
            let blocks = blocks(values, left);
            let fits = left >= 0.0 && blocks.iter().all(|block| total(block) <= left);
            // From the worst fault to the mildest. Rows of two lines pay only if they leave one block.
            let faults = (!fits, most < 8.0, blocks.len() > 1, is_stacked, blocks.len());
            layouts.push((faults, labels, blocks));
        }
    }
    let best = layouts.into_iter().min_by_key(|layout| layout.0);
    let ((overflows, ..), labels, blocks) = best.expect("there are several layouts");

    let tabulars = Vec::from_iter(blocks.iter().map(|block| tabular(&labels, block)));
    let body = match &tabulars[..] {
        [only] => only.clone(),
        several => format!(
            "\\begin{{tabular}}{{@{{}}l@{{}}}}\n{}\n\\end{{tabular}}",
            several.join("\\\\\n\\noalign{\\medskip}\n")
        ),
    };
    let setup = format!(
        "\\fontsize{{{FONT_SIZE}}}{{10}}\\selectfont\\setlength{{\\tabcolsep}}{{{PADDING}pt}}"
    );
    (format!("{{{setup}%\n{body}}}%\n"), !overflows)
}

/// `columns` in turn, with as many in each block as have room, but at least one.
fn blocks(mut columns: &[Column], room: f64) -> Vec<&[Column]> {
    let mut blocks = Vec::new();
    while !columns.is_empty() || blocks.is_empty() {
        let fits = |count: &usize| columns[..*count].iter().map(Column::width).sum::<f64>() <= room;
        let count = (2..=columns.len()).take_while(fits).last().unwrap_or(columns.len().min(1));
        let (block, rest) = columns.split_at(count);
        blocks.push(block);
        columns = rest;
    }
    blocks
}

fn tabular(labels: &[Column], values: &[Column]) -> String {
    let sides = String::from_iter(repeat_n('l', labels.len()).chain(repeat_n('r', values.len())));
    let row = |index: usize| {
        let cells = labels.iter().chain(values).zip(sides.chars()).map(|(column, side)| {
            let lines = Vec::from_iter(column.0[index].iter().map(|line| &*line.latex));
            match (&lines[..], if index == 0 { 'b' } else { 't' }) {
                ([only], _) => (*only).to_owned(),
                (_, edge) => format!(
                    "\\begin{{tabular}}[{edge}]{{@{{}}{side}@{{}}}}{}\\end{{tabular}}",
                    lines.join("\\\\")
                ),
            }
        });
        // Rows of several lines would run into each other.
        let is_tall = index > 0 && values.iter().any(|column| column.0[index].len() > 1);
        let gap = if is_tall { "\\noalign{\\vskip 2pt}" } else { "" };
        format!("{} \\\\{gap}\n", Vec::from_iter(cells).join(" & "))
    };
    let rows: String = (1..labels[0].0.len()).map(row).collect();
    // The extra space keeps exponents off the rules.
    format!(
        "\\begin{{tabular}}{{@{{}}{sides}@{{}}}}\n\\hline\\noalign{{\\vskip 2pt}}\n{}\\hline\\noalign{{\\vskip 2pt}}\n{rows}\
         \\hline\n\\end{{tabular}}",
        row(0)
    )
}

fn set(text: &str, lacking: &mut Lacking) -> Vec<Glyph> {
    let glyphs = glyphs(&shortened(&text.replace(char::is_control, " "), MOST_CHARACTERS));
    if glyphs.iter().any(|glyph| glyph.is_lacking) {
        lacking.add(text);
    }
    glyphs
}

/// Broken after a space, a hyphen or a comma where there is one.
fn lines(mut text: &[Glyph], most: f64) -> Vec<Cell> {
    let mut lines = Vec::new();
    while length(text) > most && text.len() > 1 {
        let fitting = (2..text.len()).take_while(|&count| length(&text[..count]) <= most).last();
        let fitting = fitting.unwrap_or(1);
        let is_break =
            |&end: &usize| is_space(&text[end]) || matches!(&*text[end - 1].latex, "-" | ",");
        let end = (1..=fitting).rev().find(is_break).unwrap_or(fitting);
        lines.push(Cell::of(&text[..end]));
        text = &text[end + usize::from(is_space(&text[end]))..];
    }
    lines.push(Cell::of(text));
    lines
}

fn is_space(glyph: &Glyph) -> bool {
    glyph.latex == " "
}

fn length(glyphs: &[Glyph]) -> f64 {
    glyphs.iter().map(|glyph| glyph.width).sum()
}
