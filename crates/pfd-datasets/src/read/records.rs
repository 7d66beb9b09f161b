//! From lines to rows of cells.

use std::io::{self, Read};

use csv::{ReaderBuilder, StringRecord};

use super::lines::Lines;
use super::{Delimiter, Error};

/// The cells of one row, and the line where it starts.
#[derive(Clone, Default)]
pub(crate) struct Record {
    cells: StringRecord,
    pub line: usize,
    pub spans_lines: bool,
}

impl Record {
    pub fn len(&self) -> usize {
        self.cells.len()
    }

    /// Without their outer spaces.
    pub fn cells(&self) -> impl Iterator<Item = &str> {
        self.cells.iter().map(trimmed)
    }

    /// Empty past the end of the row.
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", trimmed)
    }

    /// The number of cells that are not empty.
    pub fn filled(&self) -> usize {
        self.cells().filter(|cell| !cell.is_empty()).count()
    }

    /// Whether it has `width` cells, apart from trailing delimiters.
    pub fn fits(&self, width: usize) -> bool {
        self.len() >= width && (width..self.len()).all(|column| self.cell(column).is_empty())
    }

    /// The error of a row that does not [fit](Self::fits).
    pub fn misfit(&self, width: usize) -> Error {
        Error::RowLength { line: self.line, expected: width, found: self.len() }
    }

    /// A line that fits the table is never a comment, since cells such as `#ff0000` are data.
    pub fn is_comment(&self, width: usize) -> bool {
        !self.fits(width) && ["#", "```"].iter().any(|mark| self.cell(0).starts_with(mark))
    }
}

/// `str::trim`, which is slow enough to matter, only where it could change something.
#[inline]
fn trimmed(cell: &str) -> &str {
    match (cell.as_bytes().first(), cell.as_bytes().last()) {
        (Some(b'!'..=b'~'), Some(b'!'..=b'~')) => cell,
        _ => cell.trim(),
    }
}

/// The rows of delimited text that are not blank.
pub(crate) struct Records<'a>(csv::Reader<Tidy<'a>>);

impl<'a> Records<'a> {
    pub fn new(lines: Lines<'a>, delimiter: Delimiter) -> Self {
        let tidy = Tidy { lines, delimiter, line: Vec::new(), given: 0, open_quote: None };
        let mut builder = ReaderBuilder::new();
        builder.delimiter(delimiter.byte()).has_headers(false).flexible(true);
        Self(builder.from_reader(tidy))
    }

    /// Overwrites `record` with the next row, if there is one.
    pub fn read(&mut self, record: &mut Record) -> Result<bool, Error> {
        while self.0.read_record(&mut record.cells).map_err(unwrapped)? {
            // The parser's own start of a row lies before any blank lines, so count back.
            let breaks = memchr::memchr_iter(b'\n', record.cells.as_slice().as_bytes()).count();
            record.line = (self.0.position().line() as usize).saturating_sub(1 + breaks);
            record.spans_lines = breaks > 0;
            if record.cells().any(|cell| !cell.is_empty()) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The rows up to the first fault, which the head of a file may have just by being cut off.
    pub fn sample(head: &'a str, delimiter: Delimiter) -> Vec<Record> {
        let mut records = Self::new(Lines::of(head), delimiter);
        let mut record = Record::default();
        std::iter::from_fn(|| records.read(&mut record).ok()?.then(|| record.clone())).collect()
    }
}

fn unwrapped(error: csv::Error) -> Error {
    let message = error.to_string();
    match error.into_kind() {
        csv::ErrorKind::Io(error) => error.into(),
        _ => Error::Io(message),
    }
}

/// The delimiter that a first line such as `sep=;` announces to Excel.
pub(super) fn announced(line: &str) -> Option<Delimiter> {
    Delimiter::from_symbol(line.trim_matches('"').strip_prefix("sep=")?.get(..1)?)
}

/// Lines as the CSV parser needs them: with no spaces before a cell, which would hide its opening
/// quote or make empty cells. It also reports a quote that never closes, as the parser does not.
struct Tidy<'a> {
    lines: Lines<'a>,
    delimiter: Delimiter,
    line: Vec<u8>,
    /// How much of `line` the parser has.
    given: usize,
    /// The line of a quote that is still open.
    open_quote: Option<usize>,
}

/// Where in a cell a byte stands.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    Start,
    Bare,
    Quoted,
    AfterQuote,
}

impl Tidy<'_> {
    fn refill(&mut self) -> Result<(), Error> {
        self.line.clear();
        self.given = 0;
        let Some((number, text)) = self.lines.next_line()? else {
            return self.open_quote.map_or(Ok(()), |line| Err(Error::OpenQuote(line)));
        };
        let text = if number == 1 && announced(text).is_some() { "" } else { text };
        if self.delimiter == Delimiter::Spaces || memchr::memchr(b'"', text.as_bytes()).is_some() {
            let start = if self.open_quote.is_some() { Place::Quoted } else { Place::Start };
            let end = copy_unpadded(text, self.delimiter, start, &mut self.line);
            self.open_quote = self.open_quote.or(Some(number)).filter(|_| end == Place::Quoted);
        } else {
            self.line.extend_from_slice(text.as_bytes());
        }
        self.line.push(b'\n');
        Ok(())
    }
}

/// Copies a line without the spaces before its cells, and returns the place where it ends.
fn copy_unpadded(text: &str, delimiter: Delimiter, mut place: Place, copy: &mut Vec<u8>) -> Place {
    let by_spaces = delimiter == Delimiter::Spaces;
    for byte in if by_spaces { text.trim_end() } else { text }.bytes() {
        let byte = if by_spaces && byte == b'\t' { b' ' } else { byte };
        place = match (place, byte) {
            (Place::Start, b' ') => continue,
            (Place::Start | Place::AfterQuote, b'"') => Place::Quoted,
            (Place::Quoted, b'"') => Place::AfterQuote,
            (Place::Quoted, _) => Place::Quoted,
            _ if byte == delimiter.byte() => Place::Start,
            _ => Place::Bare,
        };
        copy.push(byte);
    }
    place
}

impl Read for Tidy<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.given == self.line.len() {
            self.refill().map_err(io::Error::other)?;
        }
        let count = (&self.line[self.given..]).read(buffer)?;
        self.given += count;
        Ok(count)
    }
}
