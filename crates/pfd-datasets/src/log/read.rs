//! Reading a log from delimited text, Parquet, Excel or memory.

use std::borrow::Cow;
use std::collections::HashMap;
use std::io::Read;

use unicode_normalization::UnicodeNormalization;

use super::named::Named;
use super::row::Row;
use super::{Agent, Error, Log, Shift, numbered};
use crate::read::delimited::Sheet;
use crate::read::number::Notation;
use crate::read::open::Opened;
use crate::read::records::Record;
use crate::read::{self, Cells, Reading};

impl Log {
    /// Reads the columns `agent,theta,z`, or for vectors `agent,theta_0,theta_1,…,z_0,z_1,…`.
    ///
    /// Columns may come in any order and case, the underscore is optional, and other columns are
    /// ignored. Agents are sorted if all are integers, and otherwise keep their order.
    /// The dialect is worked out as for a [`crate::Table`].
    pub fn read(input: impl Read) -> Result<Self, Error> {
        Self::read_under(input, None)
    }

    /// [`Self::read`], or with a `shift` in the names and units of its table.
    pub fn read_under(input: impl Read, shift: Option<&Shift>) -> Result<Self, Error> {
        let reading = Reading { header: Some(true), ..Reading::default() };
        let mut sheet = Sheet::open(Opened::new(input, &reading)?, &reading)?;
        let mut builder = Builder::new(sheet.names.clone(), sheet.notation, shift)?;
        let mut record = Record::default();
        while sheet.read(&mut record)? {
            builder.add(record.line, &Vec::from_iter(record.cells()))?;
        }
        builder.finish()
    }

    /// [`Self::read_under`] for equally long columns. Where a message names a line, that is the row from 1.
    pub fn from_columns(columns: &[(String, Cells)], shift: Option<&Shift>) -> Result<Self, Error> {
        let rows = columns.first().ok_or(Error::Empty)?.1.len();
        if let Some(odd) = columns.iter().position(|(_, cells)| cells.len() != rows) {
            let (column, found) = (odd + 1, columns[odd].1.len());
            return Err(read::Error::ColumnLength { column, expected: rows, found }.into());
        }
        let names = columns.iter().map(|(name, _)| name.trim().to_owned()).collect();
        let mut builder = Builder::new(names, Notation::Plain, shift)?;
        for row in 0..rows {
            let texts = Vec::from_iter(columns.iter().map(|(_, cells)| text(cells, row)));
            builder.add(row + 1, &Vec::from_iter(texts.iter().map(|cell| cell.trim())))?;
        }
        builder.finish()
    }
}

/// The cell as a file would have it.
fn text(cells: &Cells, row: usize) -> Cow<'_, str> {
    let number = |value: f64| if value.is_nan() { "".into() } else { value.to_string().into() };
    match cells {
        Cells::Numbers(numbers) => number(numbers[row]),
        Cells::Text(texts) | Cells::Categories(texts) => texts[row].as_str().into(),
        Cells::Sparse { listed, .. } => match listed.binary_search_by_key(&row, |&(row, _)| row) {
            Ok(place) => number(listed[place].1),
            Err(_) => "0".into(),
        },
    }
}

/// Which columns hold θ and z.
enum Layout<'a> {
    Numbered { theta: Vec<usize>, z: Vec<usize> },
    Named(Box<Named<'a>>),
}

/// A log that is still growing.
struct Builder<'a> {
    names: Vec<String>,
    notation: Notation,
    agent: usize,
    layout: Layout<'a>,
    agents: Vec<Agent>,
    places: HashMap<String, usize>,
}

impl<'a> Builder<'a> {
    fn new(
        names: Vec<String>,
        notation: Notation,
        shift: Option<&'a Shift>,
    ) -> Result<Self, Error> {
        let missing = |name| Error::MissingColumn { name, found: names.clone() };
        let coordinates = |stem| match numbered::columns(&names, stem)? {
            found if found.is_empty() => Err(missing(stem)),
            found => Ok(found.into_iter().map(|(_, column)| column).collect()),
        };
        let (agent, layout) = match shift {
            Some(shift) => {
                let named = Named::new(&names, notation, shift)?;
                (named.agent, Layout::Named(named.into()))
            }
            None => (
                numbered::agent(&names)?.ok_or_else(|| missing("agent"))?,
                Layout::Numbered { theta: coordinates("theta")?, z: coordinates("z")? },
            ),
        };
        Ok(Self { names, notation, agent, layout, agents: Vec::new(), places: HashMap::new() })
    }

    fn add(&mut self, line: usize, cells: &[&str]) -> Result<(), Error> {
        let row = Row { line, cells, names: &self.names, notation: self.notation };
        let name: String = row.name(self.agent)?.nfc().collect();
        let place = *self.places.entry(name.clone()).or_insert_with(|| {
            self.agents.push(Agent { name, ..Agent::default() });
            self.agents.len() - 1
        });
        let observation = match &mut self.layout {
            Layout::Numbered { theta, z } => Some([row.numbers(theta)?, row.numbers(z)?]),
            Layout::Named(named) => named.observation(&row)?,
        };
        if let Some([theta, z]) = observation {
            self.agents[place].theta.extend(theta);
            self.agents[place].z.extend(z);
        }
        Ok(())
    }

    fn finish(self) -> Result<Log, Error> {
        let Self { names, agent, layout, mut agents, .. } = self;
        if agents.is_empty() {
            return Err(Error::Empty);
        }
        if let Some(agent) = agents.iter().find(|agent| agent.z.is_empty()) {
            return Err(Error::NoUsableRows(agent.name.clone()));
        }
        if agents.iter().all(|agent| agent.name.parse::<i64>().is_ok()) {
            agents.sort_by_key(|agent| agent.name.parse::<i64>().ok());
        }
        let (theta_length, z_length, known, reading) = match layout {
            Layout::Numbered { theta, z } => (theta.len(), z.len(), [theta, z].concat(), None),
            Layout::Named(named) => {
                let notes = named.notes();
                (named.length(), named.length(), named.known, Some(notes))
            }
        };
        let mut is_known = vec![false; names.len()];
        known.into_iter().chain([agent]).for_each(|column| is_known[column] = true);
        let ignored = names.into_iter().zip(is_known).filter(|&(_, is_known)| !is_known);
        let ignored_columns = ignored.map(|(name, _)| name).collect();
        Ok(Log { agents, theta_length, z_length, ignored_columns, reading })
    }
}
