//! Where in an edge list the edges are: below which header, and in which columns.

use crate::file::cells::{Line, Sheet, number};
use crate::file::text::excerpt;
use crate::{Error, FileFault};

/// What headers call the two ends, in lower case and without punctuation.
const ROLES: &[[&str; 2]] = &[
    ["source", "target"],
    ["source", "destination"],
    ["origin", "destination"],
    ["src", "dst"],
    ["src", "dest"],
    ["from", "to"],
    ["sender", "receiver"],
    ["sender", "recipient"],
    ["start", "end"],
    ["fromnode", "tonode"],
    ["srcnode", "dstnode"],
    ["fromnodeid", "tonodeid"],
];

/// Headers for the two ends that people also use as names of nodes.
const PLACEHOLDERS: &[[&str; 2]] =
    &[["node1", "node2"], ["nodea", "nodeb"], ["id1", "id2"], ["v1", "v2"], ["u", "v"], ["i", "j"]];

/// What headers call a column of numbers that are no nodes.
const WEIGHTS: &[&str] =
    &["weight", "w", "value", "count", "cost", "distance", "length", "capacity"];

/// How many lines of title may stand above a header.
const MOST_TITLE_LINES: usize = 4;

pub(in crate::file) struct Layout {
    /// The lines that the header takes, with any title.
    pub header_lines: usize,
    /// Whether a header says which columns hold the ends.
    pub is_named: bool,
    columns: [usize; 2],
    width: usize,
    starts_with_three_numbers: bool,
    /// Whether a header of unknown words leaves open what the third column holds.
    has_unknown_third: bool,
}

impl Layout {
    pub fn of(sheet: Sheet) -> Result<Self, Error> {
        for (line, position) in sheet.lines().take(MOST_TITLE_LINES + 1).zip(1..) {
            if let Some(layout) = Self::under(&line, position, sheet)? {
                return Ok(layout);
            }
        }
        let header_lines = usize::from(has_words_above_numbers(sheet));
        let mut first = sheet.lines().nth(header_lines);
        first.as_mut().and_then(Line::take_arrow);
        let width = first.as_ref().map_or(2, plain_cells);
        let starts_with_three_numbers = first
            .is_some_and(|first| width == 3 && first.cells[..3].iter().all(|cell| is_whole(cell)));
        let third = sheet
            .lines()
            .take(header_lines)
            .find_map(|header| header.cells.get(2).map(|cell| plain(cell)));
        Ok(Self {
            has_unknown_third: third.is_some_and(|name| !WEIGHTS.contains(&name.as_str())),
            header_lines,
            is_named: false,
            columns: [0, 1],
            width,
            starts_with_three_numbers,
        })
    }

    /// The names at the two ends of the edge on a line.
    pub fn ends<'a>(&self, line: &'a Line) -> Result<[&'a str; 2], Error> {
        let name =
            |k: usize| line.cells.get(k).filter(|name| !name.is_empty() && !name.starts_with('{'));
        let [Some(a), Some(b)] = self.columns.map(name) else {
            return Err(FileFault::NotAnEdge(excerpt(line.text)).at(line.number));
        };
        let width = plain_cells(line);
        let is_number = |cell: &str| number(cell).is_some();
        // `New York Boston` is not an edge from New to York.
        let is_clear = match width {
            ..=2 => true,
            _ if self.is_named => !line.spaced || width <= self.width,
            3 if is_number(&line.cells[2]) => true,
            _ if width != self.width => false,
            _ => !line.spaced || is_number(a) && is_number(b) || is_number(&line.cells[2]),
        };
        let unclear = || FileFault::AmbiguousEdge(excerpt(line.text)).at(line.number);
        if is_clear { Ok([a, b]) } else { Err(unclear()) }
    }

    /// Whether the cells after the two [ends](Self::ends) are surely attributes, and no more nodes:
    /// a header names them, or they are one weight on every line, or of another kind than the ends.
    pub fn explains(&self, line: &Line) -> bool {
        let width = plain_cells(line);
        if self.is_named {
            return width <= self.width;
        }
        let (ends, extras) = line.cells[..width].split_at(2);
        let are_numbered = ends.iter().all(|end| is_whole(end));
        match extras {
            // Under `user,item`, the line `1,1` joins two kinds of node that are numbered apart.
            _ if self.header_lines > 0 && ends[0] == ends[1] => false,
            // Under `id,a,b` or `agent,friend1,friend2`, the third number is a node.
            [third, ..] if self.has_unknown_third && is_whole(third) => false,
            // Among such lines, `0 1 2` may well be a node with two neighbours.
            [] => !(are_numbered && self.starts_with_three_numbers),
            [weight] if are_numbered && is_whole(weight) => self.width == 3,
            // Fractions in the first columns are more likely a matrix's entries than names.
            [weight] if number(weight).is_some() => {
                ends.iter().all(|end| is_whole(end) || number(end).is_none())
            }
            [_, others @ ..] if are_numbered => !others.iter().any(|cell| is_whole(cell)),
            _ => {
                !line.spaced
                    && ends.iter().all(|end| number(end).is_none())
                    && extras.iter().all(|cell| number(cell).is_some())
            }
        }
    }

    /// Gephi's column `Type` says of each edge whether it is directed.
    pub fn says(&self, line: &Line, word: &str) -> bool {
        let mut attributes =
            line.cells.iter().enumerate().filter(|(k, _)| !self.columns.contains(k));
        attributes.any(|(_, cell)| cell.eq_ignore_ascii_case(word))
    }

    /// The layout under `line`, the `position`-th with content, if that names the ends.
    fn under(line: &Line, position: usize, sheet: Sheet) -> Result<Option<Self>, Error> {
        let by_role = columns_named(line, ROLES);
        let Some(columns) = by_role.or_else(|| columns_named(line, PLACEHOLDERS)) else {
            return Ok(None);
        };
        let words = columns.map(|k| &line.cells[k]);
        let has_words = |other: Line| {
            columns.iter().filter_map(|&k| other.cells.get(k)).any(|cell| words.contains(&cell))
        };
        let are_nodes = sheet.lines().filter(|other| other.number != line.number).any(has_words);
        if are_nodes && by_role.is_some() && position == 1 {
            return Err(FileFault::HeaderOrEdge(excerpt(line.text)).at(line.number));
        }
        // `u v` is an edge if it has a weight, or if the lines above it look like edges too.
        let is_like_an_edge = || {
            line.cells.iter().any(|cell| cell.starts_with('{') || number(cell).is_some())
                || sheet
                    .lines()
                    .take(position - 1)
                    .any(|title| title.cells.len() == line.cells.len())
                || sheet.lines().nth(position).is_none()
        };
        if are_nodes || by_role.is_none() && is_like_an_edge() {
            return Ok(None);
        }
        // R leaves the column of row names out of its header.
        let counts_rows = |(row, k): (Line, usize)| {
            row.cells.len() == line.cells.len() + 1 && row.text.starts_with(&format!("\"{k}\""))
        };
        let shift = usize::from(sheet.lines().skip(position).zip(1..).all(counts_rows));
        let columns = columns.map(|k| k + shift);
        let width = line.cells.len() + shift;
        Ok(Some(Self {
            header_lines: position,
            is_named: true,
            columns,
            width,
            starts_with_three_numbers: false,
            has_unknown_third: false,
        }))
    }
}

fn is_whole(cell: &str) -> bool {
    number(cell).is_some_and(|value| value.fract() == 0.0)
}

fn plain(cell: &str) -> String {
    cell.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "")
}

fn columns_named(line: &Line, pairs: &[[&str; 2]]) -> Option<[usize; 2]> {
    let column = |name: &str| line.cells.iter().position(|cell| plain(cell) == name);
    pairs.iter().find_map(|[a, b]| Some([column(a)?, column(b)?]))
}

/// Any first line of words is a header if all nodes below it are numbers.
fn has_words_above_numbers(sheet: Sheet) -> bool {
    let numbers = |line: &Line| line.cells.iter().take(2).filter(|c| number(c).is_some()).count();
    let are_words =
        |line: Line| line.cells.len() > 1 && !line.cells[0].is_empty() && numbers(&line) == 0;
    let mut lines = sheet.lines().peekable();
    lines.next().is_some_and(are_words)
        && lines.peek().is_some()
        && lines.all(|line| numbers(&line) == 2)
}

/// The number of cells before networkx's attributes, or a remark.
fn plain_cells(line: &Line) -> usize {
    let extras = line.cells.iter().skip(2).take_while(|cell| !cell.starts_with(['{', '#']));
    line.cells.len().min(2) + extras.count()
}
