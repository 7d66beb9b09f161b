//! Weka's ARFF: declared attributes, then dense or sparse rows.

use std::borrow::Cow;

use super::builder::Builder;
use super::lines::Lines;
use super::number::{self, Notation};
use super::{Error, Format, Layout, Reading};
use crate::text::folded;
use crate::{Table, limits};

/// Whether the first line that is no comment is a declaration.
pub(super) fn recognises(head: &str) -> bool {
    let first = head.lines().map(str::trim).find(|line| !is_comment(line));
    first.is_some_and(|line| ["@relation", "@attribute"].contains(&keyword(line).0.as_str()))
}

fn is_comment(line: &str) -> bool {
    line.is_empty() || line.starts_with(['%', '#', '`'])
}

/// A line's first word in lower case, and the rest.
fn keyword(line: &str) -> (String, &str) {
    let (word, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
    (word.to_ascii_lowercase(), rest.trim())
}

pub(super) fn read(mut lines: Lines, reading: &Reading) -> Result<Table, Error> {
    let attributes = declarations(&mut lines)?;
    let mut builder = Builder::new(Notation::Plain, &reading.missing);
    for attribute in &attributes {
        builder.add_column(&attribute.name, attribute.values.is_some());
    }
    while let Some((line, text)) = lines.next_line()? {
        let text = text.trim();
        if text.is_empty() || text.starts_with(['%', '`']) {
            continue;
        }
        let cells = match text.strip_prefix('{') {
            Some(pairs) => sparse_row(pairs, &attributes)
                .ok_or_else(|| Error::syntax(line, "{index value, …}, from index 0", text))?,
            None => list(text).ok_or(Error::OpenQuote(line))?,
        };
        if cells.len() != attributes.len() {
            return Err(Error::RowLength { line, expected: attributes.len(), found: cells.len() });
        }
        if let Some(column) = (0..cells.len()).find(|&k| !attributes[k].allows(&cells[k])) {
            let name = &attributes[column].name;
            let expected = format!("a value that column {} (`{name}`) declares", column + 1);
            return Err(Error::syntax(line, expected, &cells[column]));
        }
        builder.add_row(line, cells.iter().map(|cell| cell.trim()))?;
    }
    Ok(builder.finish(Layout { format: Format::Arff, header: true, ..Layout::default() }))
}

struct Attribute {
    name: String,
    /// The values of a nominal attribute.
    values: Option<Vec<String>>,
}

impl Attribute {
    fn parse(declaration: &str) -> Option<Self> {
        let (name, kind) = token(declaration, &[' ', '\t', '{'])?;
        let values = match kind.trim().strip_prefix('{') {
            Some(values) => Some(list(values.rsplit_once('}')?.0)?),
            None => {
                let kinds = ["numeric", "real", "integer", "string", "date"];
                let kind = keyword(kind.trim()).0;
                kinds.iter().find(|known| kind.starts_with(**known))?;
                None
            }
        };
        let values = values.map(|values| values.into_iter().map(Cow::into_owned).collect());
        Some(Self { name: name.into_owned(), values })
    }

    fn allows(&self, cell: &str) -> bool {
        self.values.as_ref().is_none_or(|values| {
            values.iter().any(|value| value == cell)
                || number::is_missing(cell)
                || values.iter().any(|value| folded(value) == folded(cell))
        })
    }

    /// What a sparse row means by leaving it out.
    fn zero(&self) -> &str {
        self.values.as_ref().and_then(|values| values.first()).map_or("0", String::as_str)
    }
}

/// Reads up to `@data`.
fn declarations(lines: &mut Lines) -> Result<Vec<Attribute>, Error> {
    let mut attributes = Vec::new();
    while let Some((line, text)) = lines.next_line()? {
        let (word, rest) = keyword(text.trim());
        match word.as_str() {
            _ if is_comment(&word) => {}
            "@relation" => {}
            "@attribute" => {
                limits::COLUMNS.check(attributes.len() + 1, line)?;
                let expected = "a name and then numeric, string, date or {values}";
                attributes.push(
                    Attribute::parse(rest).ok_or_else(|| Error::syntax(line, expected, rest))?,
                );
            }
            "@data" if !attributes.is_empty() => return Ok(attributes),
            _ => return Err(Error::syntax(line, "@attribute lines and then @data", text)),
        }
    }
    Err(Error::Empty)
}

fn sparse_row<'a>(pairs: &'a str, attributes: &'a [Attribute]) -> Option<Vec<Cow<'a, str>>> {
    let mut cells: Vec<Cow<str>> = attributes.iter().map(|known| known.zero().into()).collect();
    let mut rest = pairs.strip_suffix('}')?.trim();
    while !rest.is_empty() {
        let (index, after) = token(rest, &[' ', '\t'])?;
        let (value, after) = token(after, &[','])?;
        *cells.get_mut(index.parse::<usize>().ok()?)? = value;
        rest = after.trim_start_matches([',', ' ', '\t']);
    }
    Some(cells)
}

/// Values parted by commas or tabs, up to any comment. `None` if a quote is out of place.
fn list(mut text: &str) -> Option<Vec<Cow<'_, str>>> {
    let mut values = Vec::new();
    loop {
        let (value, rest) = token(text, &[',', '\t', '%'])?;
        values.push(value);
        match rest.trim_start() {
            rest if rest.is_empty() || rest.starts_with('%') => return Some(values),
            after if after.starts_with(',') => text = &after[1..],
            after if rest.starts_with('\t') => text = after,
            _ => return None,
        }
    }
}

/// The first value and what follows it. It is in either kind of quotes, with backslash escapes,
/// which a CSV parser cannot mix, or else it runs up to one of `ends`.
fn token<'a>(text: &'a str, ends: &[char]) -> Option<(Cow<'a, str>, &'a str)> {
    let text = text.trim_start();
    let mut characters = text.chars();
    let Some(quote @ ('\'' | '"')) = characters.next() else {
        let (value, rest) = text.split_at(text.find(ends).unwrap_or(text.len()));
        return Some((value.trim_end().into(), rest));
    };
    let mut value = String::new();
    loop {
        match characters.next()? {
            '\\' => value.push(characters.next()?),
            character if character == quote => return Some((value.into(), characters.as_str())),
            character => value.push(character),
        }
    }
}
