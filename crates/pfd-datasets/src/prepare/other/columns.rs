//! Finding the training table's columns in another table.

use std::borrow::Cow;
use std::collections::HashMap;

use super::{Mismatch, Preprocessing};
use crate::Table;
use crate::column::Column;
use crate::read::Format;
use crate::sparse_column::SparseColumn;
use crate::text::{folded, listed};

/// A column of the other table, after its position there.
pub(super) type Found<'a> = (usize, Cow<'a, Column>);

/// Finds columns by name, or by position in a table that has no names.
pub(super) struct Finder<'a> {
    table: &'a Table,
    preprocessing: &'a Preprocessing,
    /// The positions under each folded name.
    alike: HashMap<String, Vec<usize>>,
}

impl<'a> Finder<'a> {
    pub fn new(table: &'a Table, preprocessing: &'a Preprocessing) -> Self {
        let mut alike = HashMap::<_, Vec<_>>::new();
        for (position, column) in table.columns.iter().enumerate() {
            alike.entry(folded(&column.name)).or_default().push(position);
        }
        Self { table, preprocessing, alike }
    }

    /// The columns of the encoder, in its order.
    pub fn features(&self) -> Result<Vec<Found<'a>>, Mismatch> {
        if !self.has_names() {
            return Ok(self.positions()?.into_iter().map(|position| self.at(position)).collect());
        }
        let (mut found, mut absent) = (Vec::new(), Vec::new());
        for column in &self.preprocessing.encoder.columns {
            match self.named(&column.name)?.or_else(|| self.left_out(&column.name)) {
                Some(column) => found.push(column),
                None => absent.push(column.name.clone()),
            }
        }
        if absent.is_empty() { Ok(found) } else { Err(self.lacks(&absent)) }
    }

    pub fn label(&self) -> Result<Found<'a>, Mismatch> {
        let Preprocessing { label, positions, .. } = self.preprocessing;
        self.column(label, positions.label)
    }

    /// The column that had this `name` and `position` in the training table.
    pub fn column(&self, name: &str, position: usize) -> Result<Found<'a>, Mismatch> {
        let is_as_wide = self.table.columns.len() == self.preprocessing.positions.columns;
        let found = match self.has_names() {
            true => self.named(name)?,
            false => is_as_wide.then(|| self.at(position)),
        };
        found.ok_or_else(|| self.lacks(&[name.to_owned()]))
    }

    fn has_names(&self) -> bool {
        self.table.layout().header || self.table.layout().format == Format::Libsvm
    }

    fn at(&self, position: usize) -> Found<'a> {
        (position, Cow::Borrowed(&self.table.columns[position]))
    }

    /// Case matters only where it tells two names apart, here or in training.
    fn named(&self, name: &str) -> Result<Option<Found<'a>>, Mismatch> {
        let columns = &self.table.columns;
        let alike = self.alike.get(&folded(name)).map_or(&[][..], Vec::as_slice);
        if let Some(&exact) = alike.iter().find(|&&position| columns[position].name == name) {
            return Ok(Some(self.at(exact)));
        }
        let Preprocessing { label, encoder, .. } = self.preprocessing;
        let is_taken =
            |other: &str| label == other || encoder.columns.iter().any(|used| used.name == other);
        match *alike {
            [] => Ok(None),
            [only] => Ok((!is_taken(&columns[only].name)).then(|| self.at(only))),
            _ => Err(Mismatch::RepeatedColumn(name.to_owned())),
        }
    }

    /// A LIBSVM file does not mention a feature that is 0 in all its rows.
    fn left_out(&self, name: &str) -> Option<Found<'a>> {
        let is_index = name.strip_prefix('x').is_some_and(|index| index.parse::<u32>().is_ok());
        (is_index && self.table.layout().format == Format::Libsvm).then(|| {
            let is_missing = self.preprocessing.missing.iter().any(|cell| cell.parse() == Ok(0.0));
            let left_out = if is_missing { f64::NAN } else { 0.0 };
            let cells = SparseColumn::default().finished(self.table.rows(), left_out);
            (0, Cow::Owned(Column::of_sparse(name, cells)))
        })
    }

    /// Where the features stand among the training table's columns, with or without its label, or alone.
    fn positions(&self) -> Result<Vec<usize>, Mismatch> {
        let trained = &self.preprocessing.positions;
        let (found, used) = (self.table.columns.len(), trained.features.len());
        let without_label = trained.features.iter().map(|&at| at - usize::from(at > trained.label));
        match (found + 1 == trained.columns, found == used) {
            _ if found == trained.columns => Ok(trained.features.clone()),
            (true, true) if !trained.features.is_sorted() => Err(Mismatch::UnclearOrder),
            (true, _) => Ok(without_label.collect()),
            (false, true) => Ok((0..used).collect()),
            (false, false) => Err(Mismatch::Width { found, trained: trained.columns, used }),
        }
    }

    fn lacks(&self, absent: &[String]) -> Mismatch {
        let present = Vec::from_iter(self.table.names().into_iter().map(String::from));
        // The reader numbers the columns that share a name.
        let numbered = format!("{} (column ", absent[0]);
        if present.iter().any(|name| name.starts_with(&numbered)) {
            return Mismatch::RepeatedColumn(absent[0].clone());
        }
        Mismatch::AbsentColumns { absent: listed(absent), present: listed(&present) }
    }
}
