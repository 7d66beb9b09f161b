//! LIBSVM's format: a label, then `index:value` for each feature that is not 0.

use std::iter;

use super::budget::Budget;
use super::builder::Builder;
use super::lines::Lines;
use super::markers::Markers;
use super::number::Notation;
use super::{Error, Format, Layout, Reading};
use crate::column::{Column, Declared};
use crate::sparse_column::SparseColumn;
use crate::text::is_missing;
use crate::{Table, limits};

/// Whether most lines that have more than a label go on with pairs.
pub(super) fn recognises(head: &str) -> bool {
    let is_pair = |token: &str| {
        token.split_once(':').is_some_and(|(index, value)| {
            (index == "qid" || index.bytes().all(|byte| byte.is_ascii_digit()))
                && value.parse::<f64>().is_ok()
        })
    };
    let after_labels = head.lines().map(|line| tokens(line).skip(1));
    let (paired, other): (Vec<_>, Vec<_>) = after_labels
        .filter(|rest| rest.clone().next().is_some())
        .partition(|rest| rest.clone().all(is_pair));
    !paired.is_empty() && paired.len() >= other.len()
}

fn tokens(line: &str) -> impl Iterator<Item = &str> + Clone {
    line.split_once('#').map_or(line, |(data, _comment)| data).split_ascii_whitespace()
}

/// The label becomes the last column, so that index k is column k, if indices start at 1.
pub(super) fn read(
    mut lines: Lines,
    mut budget: Budget,
    reading: &Reading,
) -> Result<Table, Error> {
    let missing = Markers::new(&reading.missing, Notation::Plain);
    let mut labels = Builder::new(Notation::Plain, reading, budget);
    labels.add_column("label", Declared::Nothing);
    let mut features: Vec<SparseColumn> = Vec::new();
    let (mut rows, mut listed) = (0, 0);
    while let Some((line, text)) = lines.next_line()? {
        let mut tokens = tokens(text).peekable();
        if tokens.peek().is_none() || text.starts_with("```") {
            continue;
        }
        let label = tokens.next_if(|token| !token.contains(':'));
        labels.add_row(line, iter::once(label.unwrap_or_default()))?;
        for token in tokens.filter(|token| !token.starts_with("qid:")) {
            let (index, value) = pair(token, &missing)
                .ok_or_else(|| Error::syntax(line, "index:value, with a finite value", token))?;
            limits::COLUMNS.check(index, line)?;
            features.resize_with(features.len().max(index + 1), SparseColumn::default);
            listed += 1;
            limits::CELLS.check(listed, line)?;
            budget.spend(SparseColumn::BYTES_PER_CELL)?;
            if !features[index].push(rows, value) {
                return Err(Error::syntax(line, "each index once", token));
            }
        }
        rows += 1;
        budget.check(rows, 1)?;
    }
    let first_index =
        usize::from(features.first().is_some_and(|zeroth| zeroth.listed().len() == 0));
    let column = |(index, cells): (usize, SparseColumn)| {
        Column::of_sparse(&format!("x{index}"), cells.finished(rows, missing.left_out()))
    };
    let columns = features.into_iter().enumerate().skip(first_index).map(column);
    let layout = Layout { format: Format::Libsvm, ..Layout::default() };
    Ok(Table::assemble(columns.chain(labels.into_columns()).collect(), rows, layout))
}

/// A missing value is NaN.
fn pair(token: &str, missing: &Markers) -> Option<(usize, f64)> {
    let (index, text) = token.split_once(':').filter(|(_, text)| !text.is_empty())?;
    let value = match Notation::Plain.read(text) {
        Some(number) if missing.has_number(number.value) => f64::NAN,
        Some(number) => number.value,
        None if is_missing(text) || missing.has_word(text) => f64::NAN,
        None => return None,
    };
    Some((index.parse().ok()?, value))
}
