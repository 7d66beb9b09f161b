//! What is to be predicted: two classes, many, or a number.

use std::collections::HashMap;

use super::categories::{Categories, MOST_CLASSES, positions_of};
use super::content::{Content, check_na};
use super::standardize::Scale;
use super::{default_label, select};
use crate::column::{Cell, Column};
use crate::text::{folded, listed};
use crate::{Error, Preparation, Table, Task, limits};

/// Numbers are cut into this many groups of equal size where classes are needed.
const QUANTILES: usize = 10;

/// What is predicted.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "kebab-case"))]
pub enum Target {
    /// Whether a row is of one class.
    Classes {
        /// The labels that count as 1.
        positive: Vec<String>,
        /// Those that count as 0.
        negative: Vec<String>,
        /// The rows that count as 1.
        positives: usize,
    },
    /// Which of several classes a row is of. Its label is the position of its class, from 0.
    ManyClasses {
        /// The classes in sorted order: numbers by size, then words by the alphabet.
        names: Vec<String>,
        /// The rows of each.
        rows: Vec<usize>,
    },
    /// The label itself, in its own units.
    Number {
        /// The mean over all labelled rows.
        mean: f64,
        /// The standard deviation over those rows.
        deviation: f64,
    },
}

impl Target {
    /// How many scores a model gives a row: one for each of many classes, and else one.
    pub fn outputs(&self) -> usize {
        if let Self::ManyClasses { names, .. } = self { names.len() } else { 1 }
    }
}

pub(super) struct Label {
    pub column: usize,
    pub target: Target,
    /// The rows that have a label, in file order.
    pub rows: Vec<usize>,
    /// For each row of the table: its class or the number, and NaN if there is none.
    pub values: Vec<f64>,
}

impl Table {
    /// The rows that have a label, and so can be used.
    pub fn labelled_rows(&self, preparation: &Preparation) -> Result<usize, Error> {
        Ok(Label::find(self, preparation)?.rows.len())
    }
}

impl Label {
    pub fn find(table: &Table, preparation: &Preparation) -> Result<Self, Error> {
        let position = match &preparation.label {
            Some(entry) => select::column("problem.label", entry, &table.names())?,
            None => default_label::position(table, preparation)?,
        };
        let column = &table.columns[position];
        check_na(column, position)?;
        let declared = preparation.categorical(table)?.contains(&position);
        let content = if declared { Content::Categories } else { Content::of(column, position)? };
        let rows: Vec<usize> =
            (0..table.rows()).filter(|&row| column.cell(row) != Cell::Missing).collect();
        if rows.is_empty() {
            return Err(Error::NoLabels(column.name.clone()));
        }

        let classes = Categories::of(column, &rows, limits::CATEGORIES.most);
        let has_two_values = classes.as_ref().is_some_and(|classes| classes.names.len() <= 2);
        let predicts_numbers = preparation.positive.is_empty()
            && column.words.is_empty()
            && match preparation.task {
                Some(task) => task == Task::Regression,
                None => content == Content::Numbers && !has_two_values,
            };
        if let Some(Categories { names, .. }) = &classes
            && predicts_numbers
            && preparation.task.is_none()
            && names.len() <= MOST_CLASSES
            && column.is_whole()
        {
            return Err(Error::UnclearTask { name: column.name.clone(), values: listed(names) });
        }
        let (target, values) = if predicts_numbers {
            numbers(column, &rows, table.rows())
        } else {
            let classes = classes.ok_or_else(|| Error::NotClasses(column.name.clone()))?;
            let has_many = match preparation.task {
                Some(task) => task == Task::ManyClasses,
                None => !has_two_values && preparation.positive.is_empty(),
            };
            if has_many {
                many_classes(column, classes, preparation, table.rows())?
            } else {
                two_classes(column, classes, &preparation.positive, table.rows())?
            }
        };
        Ok(Self { column: position, target, rows, values })
    }

    /// Some of the rows, grouped by class or else by the size of their label, in rising order.
    pub fn strata(&self, rows: &[usize]) -> Vec<Vec<usize>> {
        let sorted = self.sorted(rows);
        let classes = || sorted.chunk_by(|&a, &b| self.values[a] == self.values[b]);
        if self.target.outputs() > 1 || classes().nth(QUANTILES).is_none() {
            classes().map(Vec::from).collect()
        } else {
            sorted.chunks(rows.len().div_ceil(QUANTILES)).map(Vec::from).collect()
        }
    }

    /// Rows with the same label keep their order.
    pub fn sorted(&self, rows: &[usize]) -> Vec<usize> {
        let mut pairs: Vec<_> = rows.iter().map(|&row| (self.values[row], row)).collect();
        pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
        pairs.into_iter().map(|(_, row)| row).collect()
    }
}

fn numbers(column: &Column, labelled: &[usize], rows: usize) -> (Target, Vec<f64>) {
    let present: Vec<f64> = labelled.iter().map(|&row| column.number(row)).collect();
    let Scale { mean, deviation } = Scale::fit(&present);
    (Target::Number { mean, deviation }, (0..rows).map(|row| column.number(row)).collect())
}

fn many_classes(
    column: &Column,
    classes: Categories,
    preparation: &Preparation,
    rows: usize,
) -> Result<(Target, Vec<f64>), Error> {
    let (name, names) = (column.name.clone(), &classes.names);
    if !preparation.positive.is_empty() {
        return Err(Error::PositiveOfMany);
    }
    if let [only] = &names[..] {
        return Err(Error::OneLabel { name, value: only.clone() });
    }
    let mut spellings = HashMap::new();
    for own in names.iter().filter(|_| preparation.task.is_none()) {
        if let Some(other) = spellings.insert(folded(own.trim_end_matches('.')), own) {
            return Err(Error::AlikeLabels { name, values: listed(&[other.clone(), own.clone()]) });
        }
    }
    let mut counts = vec![0; names.len()];
    let class = |row| {
        let place = classes.place(column.cell(row)).inspect(|&place| counts[place] += 1);
        place.map_or(f64::NAN, |place| place as f64)
    };
    let values = (0..rows).map(class).collect();
    Ok((Target::ManyClasses { names: classes.names, rows: counts }, values))
}

fn two_classes(
    column: &Column,
    classes: Categories,
    positive: &[String],
    rows: usize,
) -> Result<(Target, Vec<f64>), Error> {
    let name = column.name.clone();
    let names = &classes.names;
    let chosen = match (positive, names.len()) {
        (_, 1) => return Err(Error::OneLabel { name, value: names[0].clone() }),
        ([], 2) => vec![1],
        ([], count) => return Err(Error::ManyLabels { name, count, values: listed(names) }),
        _ => positions_of(positive, names)?,
    };
    let is_positive: Vec<bool> = (0..names.len()).map(|place| chosen.contains(&place)).collect();
    let class = |row| classes.place(column.cell(row)).map(|place| f64::from(is_positive[place]));
    let values: Vec<f64> = (0..rows).map(|row| class(row).unwrap_or(f64::NAN)).collect();
    let [positive, negative] = [true, false].map(|side| {
        let on_side = names.iter().zip(&is_positive).filter(|&(_, &own)| own == side);
        on_side.map(|(name, _)| name.clone()).collect::<Vec<_>>()
    });
    if negative.is_empty() {
        return Err(Error::AllPositive(name));
    }
    let positives = values.iter().filter(|&&value| value == 1.0).count();
    Ok((Target::Classes { positive, negative, positives }, values))
}
