//! Which columns become features, and why the others do not.

use super::content::{Content, check_na};
use super::{select, weights};
use crate::column::Column;
use crate::text::folded;
use crate::{Error, LeftOut, Preparation, Role, Table};

/// In fewer rows than this, a first column without a header may count 1, 2, 3 by chance.
const ROWS_THAT_SHOW_COUNTING: usize = 5;

pub(super) struct Roles {
    /// One for each column of the table.
    pub each: Vec<Role>,
    /// The columns that become features, in the model's order.
    pub features: Vec<usize>,
}

impl Roles {
    pub fn assign(table: &Table, preparation: &Preparation, label: usize) -> Result<Self, Error> {
        let names = table.names();
        let select = |key, entries| match select::columns(key, entries, &names)? {
            picked if picked.contains(&label) => {
                Err(Error::LabelListed { key, name: names[label].to_owned() })
            }
            picked => Ok(picked),
        };
        let listed = preparation.features.as_deref();
        let mut features = match listed {
            Some(entries) => select("problem.features", entries)?,
            None => (0..names.len()).filter(|&column| column != label).collect(),
        };
        let mut each = vec![Role::LeftOut(LeftOut::NotListed); names.len()];
        each[label] = Role::Label;
        for column in select("problem.drop", &preparation.drop)? {
            each[column] = Role::LeftOut(LeftOut::Dropped);
        }
        features.retain(|&column| each[column] != Role::LeftOut(LeftOut::Dropped));
        if let Some(column) = weights::column(table, preparation)? {
            if listed.is_some() && features.contains(&column) {
                let name = names[column];
                let fault = format!("is the column `{name}`; take it out of `problem.features`");
                return Err(Error::RowWeights(fault));
            }
            each[column] = Role::LeftOut(LeftOut::Weights);
            features.retain(|&feature| feature != column);
        }

        let categorical = preparation.categorical(table)?;
        for &column in &features {
            each[column] = match listed {
                _ if categorical.contains(&column) => Role::Categorical,
                Some(_) => role_when_listed(Content::of(&table.columns[column], column)?),
                None => role_by_default(table, column)?,
            };
        }
        features.retain(|&column| !matches!(each[column], Role::LeftOut(_)));
        features.iter().try_for_each(|&column| check_na(&table.columns[column], column))?;
        let is_intercept_alone = listed.is_some_and(<[_]>::is_empty) && preparation.intercept;
        if features.is_empty() && !is_intercept_alone {
            return Err(Error::NoFeatures);
        }
        Ok(Self { each, features })
    }
}

/// A column that the user lists is a feature, unless it is empty.
fn role_when_listed(content: Content) -> Role {
    match content {
        Content::Empty => Role::LeftOut(LeftOut::Empty),
        Content::Numbers => Role::Numeric,
        Content::Categories | Content::Dates | Content::FreeText | Content::Codes => {
            Role::Categorical
        }
    }
}

pub(super) fn role_by_default(table: &Table, position: usize) -> Result<Role, Error> {
    let column = &table.columns[position];
    if position == 0 && is_index(table, column) {
        return Ok(Role::LeftOut(LeftOut::RowNumbers));
    }
    if is_named_like_an_id(&column.name) && column.is_whole() && is_all_distinct(column) {
        return Ok(Role::LeftOut(LeftOut::Identifier));
    }
    Ok(match Content::of(column, position)? {
        Content::Dates => Role::LeftOut(LeftOut::Dates),
        Content::FreeText => Role::LeftOut(LeftOut::FreeText),
        Content::Codes => Role::LeftOut(LeftOut::Codes),
        content => role_when_listed(content),
    })
}

/// Whether a first column is the index that pandas and R write, in any order, or counts the rows.
fn is_index(table: &Table, column: &Column) -> bool {
    if table.layout().header {
        let names_rows =
            if column.texts() == 0 { column.is_whole() } else { is_all_distinct(column) };
        (!column.named || column.name == "Unnamed: 0") && names_rows
    } else {
        !column.named && counts_rows(table, column)
    }
}

/// Whether a column goes 0, 1, 2, … or 1, 2, 3, … to the last row.
pub(super) fn counts_rows(table: &Table, column: &Column) -> bool {
    let first = column.number(0);
    table.rows() >= ROWS_THAT_SHOW_COUNTING
        && (first == 0.0 || first == 1.0)
        && (0..table.rows()).all(|row| column.number(row) == first + row as f64)
}

/// `id`, `loan_id`, `PassengerId`, `index` and the like.
pub(super) fn is_named_like_an_id(name: &str) -> bool {
    let lower = folded(name);
    let mut words = lower.split([' ', '_', '-', '.']).filter(|word| !word.is_empty());
    let in_camel_case =
        |end| name.strip_suffix(end).is_some_and(|s| s.ends_with(char::is_lowercase));
    ["index", "rownames", "row.names", "rownumber", "no", "no.", "#"].contains(&lower.as_str())
        || words.any(|word| word == "id")
        || in_camel_case("Id")
        || in_camel_case("ID")
}

fn is_all_distinct(column: &Column) -> bool {
    let filled = column.numbers().count() + column.texts();
    filled > 0 && column.distinct_numbers() + column.distinct_texts() == filled
}
