//! Delimited text: CSV, TSV and their kin.

use super::builder::Builder;
use super::header::{Head, Start};
use super::number::{Notation, is_number};
use super::open::Opened;
use super::records::{Record, Records};
use super::{Delimiter, Error, Format, Layout, Reading, Skip, dialect, totals};
use crate::column::Declared;
use crate::{Table, limits};

pub(super) fn read(file: Opened, reading: &Reading) -> Result<Table, Error> {
    let budget = file.budget;
    let mut sheet = Sheet::open(file, reading)?;
    let mut builder = Builder::new(sheet.notation, reading, budget);
    sheet.names.iter().for_each(|name| builder.add_column(name, Declared::Nothing));
    let mut row = Record::default();
    let mut last_line = 0;
    while sheet.read(&mut row)? {
        builder.add_row(row.line, row.cells())?;
        last_line = row.line;
    }
    checked(builder.finish(sheet.layout), last_line, reading)
}

/// Refuses a table that ends in a row of totals, on its `last_line`.
pub(super) fn checked(table: Table, last_line: usize, reading: &Reading) -> Result<Table, Error> {
    // A user who lists the lines to skip has settled which rows are data.
    if !matches!(reading.skip_rows, Some(Skip::Lines(_))) && totals::is_last_row(&table) {
        return Err(Error::Totals(last_line));
    }
    Ok(table)
}

/// The rows of data in delimited text, all equally long.
pub(crate) struct Sheet<'a> {
    /// One for each column; empty where the file gives none.
    pub names: Vec<String>,
    pub notation: Notation,
    pub layout: Layout,
    delimiter: Delimiter,
    records: Records<'a>,
    first_data_line: usize,
}

impl<'a> Sheet<'a> {
    pub fn open(file: Opened<'a>, reading: &Reading) -> Result<Self, Error> {
        let Opened { format, lines, head, .. } = file;
        let is_typed = matches!(format, Format::Parquet | Format::Excel);
        let delimiter = if is_typed { Some(Delimiter::Comma) } else { reading.delimiter };
        let delimiter = delimiter.map_or_else(|| dialect::delimiter(&head), Ok)?;
        let mut sample = Records::sample(&head, delimiter);
        let mut records = Records::new(lines, delimiter);
        let width = dialect::width(&sample);
        sample.retain(|row| !row.is_comment(width));
        if width < 2 || sample.is_empty() {
            // A quote that never closes cuts the sample short, and is then the real fault.
            while records.read(&mut Record::default())? {}
            return Err(if sample.is_empty() { Error::Empty } else { Error::OneColumn });
        }
        limits::COLUMNS.check(width, sample[0].line)?;

        let named =
            Reading { header: Some(true), skip_rows: Some(Skip::First(0)), ..Reading::default() };
        let Start { line, names } = Head::new(&sample, width)
            .start(if format == Format::Parquet { &named } else { reading })?;
        let first_data_line = line + usize::from(names.is_some());
        sample.retain(|row| row.line >= first_data_line);
        let notation = match reading.decimal {
            Some(mark) => Notation::Known(mark),
            None if is_typed => Notation::Plain,
            None => dialect::notation(&sample, delimiter),
        };
        let layout = Layout {
            format,
            delimiter: (!is_typed).then_some(delimiter),
            decimal: notation.decimal(),
            header: names.is_some(),
            lines_above: line.saturating_sub(1),
            comment_lines: 0,
        };
        let names = names.unwrap_or_else(|| vec![String::new(); width]);
        Ok(Self { names, notation, layout, delimiter, records, first_data_line })
    }

    /// Overwrites `row` with the next row, if there is one.
    pub fn read(&mut self, row: &mut Record) -> Result<bool, Error> {
        let width = self.names.len();
        while self.records.read(row)? {
            if row.line < self.first_data_line {
                continue;
            } else if row.is_comment(width) {
                self.layout.comment_lines += 1;
            } else if row.spans_lines && self.swallows_a_row(row) {
                return Err(Error::OpenQuote(row.line));
            } else if row.fits(width) {
                return Ok(true);
            } else {
                return Err(row.misfit(width));
            }
        }
        Ok(false)
    }

    /// Whether a line inside a quoted cell is shaped like the row around it: two stray quotes
    /// have then made one cell of the rows between them.
    fn swallows_a_row(&self, row: &Record) -> bool {
        let is_like_row = |line: &str| {
            let cells: Vec<&str> = line.split(char::from(self.delimiter.byte())).collect();
            let numbers = || row.cells().zip(&cells).filter(|(own, _)| is_number(own));
            cells.len() == self.names.len()
                && numbers().next().is_some()
                && numbers().all(|(_, inner)| is_number(inner.trim()))
        };
        row.cells().any(|cell| cell.lines().skip(1).any(is_like_row))
    }
}
