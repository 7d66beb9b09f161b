//! Reading a file without keeping its plain numbers.
//!
//! To give a column of numbers its role, it is enough to know whether they are whole and whether they
//! have few values. An abridged column therefore keeps only a few that show this.

use std::fs::File;
use std::path::{Path, PathBuf};

use super::builder::Builder;
use super::delimited::{Sheet, checked};
use super::open::Opened;
use super::records::Record;
use super::totals::Ending;
use super::{Error, Format, Reading};
use crate::column::{Cell, Declared};
use crate::prepare::{MOST_CLASSES, needed_in_full};
use crate::{Preparation, Table};

/// A table that is [prepared](Self::prepare_part) by reading its file again. It holds its text, the
/// label, and the few other columns whose every cell bears on how rows are dealt or which are features.
#[derive(Clone, Debug)]
pub struct AbridgedTable {
    pub(crate) table: Table,
    path: PathBuf,
    reading: Reading,
}

/// What is kept of a column's numbers as they stream past.
#[derive(Clone, Default)]
struct Survey {
    /// The first different ones, until they are too many for classes.
    different: Vec<f64>,
    fraction: Option<f64>,
    /// How many stand as far above the first as their row is.
    counting: usize,
    ending: Ending,
}

impl Survey {
    fn add(&mut self, row: usize, value: f64) {
        self.ending.push(value);
        if value.is_nan() {
            return;
        }
        let is_same = |known: &f64| known.to_bits() == value.to_bits();
        if self.different.len() <= MOST_CLASSES && !self.different.iter().any(is_same) {
            self.different.push(value);
        }
        if self.fraction.is_none() && value.fract() != 0.0 {
            self.fraction = Some(value);
        }
        self.counting += usize::from(value == self.different[0] + row as f64);
    }
}

impl AbridgedTable {
    /// For this `preparation`, with any agents and seed. `None` of ARFF and LIBSVM.
    pub fn read(
        path: &Path,
        reading: &Reading,
        preparation: &Preparation,
    ) -> Result<Option<Self>, Error> {
        let file = Opened::new(File::open(path)?, reading)?;
        if matches!(file.format, Format::Arff | Format::Libsvm) {
            return Ok(None);
        }
        let (sheet, builder) = begin(file, reading)?;
        let mut held = needed_in_full(&builder.finish(sheet.layout), preparation);
        loop {
            let mut surveys = vec![Survey::default(); held.len()];
            let count = held.iter().filter(|&&held| held).count();
            let (mut table, last_line) = scan(path, reading, count, &mut |row, position, cell| {
                let Some(survey) = surveys.get_mut(position).filter(|_| !held[position]) else {
                    return true;
                };
                survey.add(row, number(cell));
                number(cell).is_nan()
            })?;
            let (rows, mut is_complete) = (table.rows(), true);
            for ((column, survey), held) in table.columns.iter_mut().zip(surveys).zip(&mut held) {
                let Survey { mut different, fraction, counting, ending } = survey;
                if different.is_empty() {
                    continue;
                }
                // Numbers among text, and row numbers, are judged by all their cells: read once more.
                if column.texts() > 0 || counting == rows {
                    (*held, is_complete) = (true, false);
                    continue;
                }
                different.extend(fraction.filter(|fraction| !different.contains(fraction)));
                (0..).zip(different).for_each(|(row, value)| column.set(row, Cell::Number(value)));
                column.abridged = Some(ending);
            }
            if is_complete {
                let table = checked(table, last_line, reading)?;
                let read = Self { table, path: path.to_owned(), reading: reading.clone() };
                return if rows == 0 { Err(Error::Empty) } else { Ok(Some(read)) };
            }
        }
    }

    /// See [`Table::groups`].
    pub fn groups(
        &self,
        column: &str,
        preparation: &Preparation,
    ) -> Result<Vec<String>, crate::Error> {
        self.table.groups(column, preparation)
    }

    /// Reads the file again, and tells `visit` the row, the column and the number of each cell, or NaN.
    pub(crate) fn for_each_number(
        &self,
        mut visit: impl FnMut(usize, usize, f64),
    ) -> Result<(), crate::Error> {
        let size = |table: &Table| (table.rows(), table.columns.len());
        let (rows, columns) = size(&self.table);
        let read = scan(&self.path, &self.reading, 0, &mut |row, position, cell| {
            if row < rows && position < columns {
                visit(row, position, number(cell));
            }
            false
        });
        match read {
            Ok((again, _)) if size(&again) == (rows, columns) => Ok(()),
            Ok(_) => Err(crate::Error::ReadAgain("its size has changed".into())),
            Err(cause) => Err(crate::Error::ReadAgain(cause.to_string())),
        }
    }
}

fn number(cell: Cell) -> f64 {
    if let Cell::Number(value) = cell { value } else { f64::NAN }
}

fn begin<'a>(file: Opened<'a>, reading: &'a Reading) -> Result<(Sheet<'a>, Builder<'a>), Error> {
    let budget = file.budget;
    let sheet = Sheet::open(file, reading)?;
    let mut builder = Builder::new(sheet.notation, reading, budget);
    sheet.names.iter().for_each(|name| builder.add_column(name, Declared::Nothing));
    Ok((sheet, builder))
}

/// The cells for whose row and column it is told to `keep` them, and the line of the last row. So many
/// columns are `held` in full.
fn scan(
    path: &Path,
    reading: &Reading,
    held: usize,
    keep: &mut dyn FnMut(usize, usize, Cell) -> bool,
) -> Result<(Table, usize), Error> {
    let (mut sheet, mut builder) = begin(Opened::new(File::open(path)?, reading)?, reading)?;
    let (mut row, mut last_line) = (Record::default(), 0);
    while sheet.read(&mut row)? {
        builder.add_some_of_row(row.line, row.cells(), held, &mut *keep)?;
        last_line = row.line;
    }
    Ok((builder.finish(sheet.layout), last_line))
}
