//! The row that a spreadsheet adds below its data.

use crate::Table;
use crate::column::{Cell, Column};
use crate::text::folded;

const CAPTIONS: [&str; 9] =
    ["total", "totals", "grand total", "subtotal", "sum", "mean", "average", "summe", "gesamt"];

/// Whether the last row is captioned as a summary, or most of its numbers sum their columns.
pub(super) fn is_last_row(table: &Table) -> bool {
    let Some(last) = table.rows().checked_sub(1).filter(|&last| last >= 2) else { return false };
    let mut filled = table.columns.iter().filter(|column| column.cell(last) != Cell::Missing);
    let numeric = || table.columns.iter().filter(|column| !column.number(last).is_nan());
    let is_captioned = filled.next().is_some_and(|first| is_caption(first, last));
    let count = numeric().count();
    // Stopping once half the columns have failed spares a pass over the others.
    let mut others = numeric().filter(|column| !is_sum(column, last));
    is_captioned || count >= 2 && others.nth((count - 1) / 2).is_none()
}

fn is_caption(column: &Column, last: usize) -> bool {
    let cell @ Cell::Word(code) = column.cell(last) else { return false };
    CAPTIONS.contains(&folded(&column.words[code].text).trim_end_matches(':'))
        && (0..last).all(|row| column.cell(row) != cell)
}

/// A sum of fewer than three terms may be chance.
fn is_sum(column: &Column, last: usize) -> bool {
    let terms = (0..last).map(|row| column.number(row)).filter(|term| term.abs() > 0.0);
    let (count, sum) = terms.fold((0, 0.0), |(count, sum), term| (count + 1, sum + term));
    let total = column.number(last);
    count >= 3 && total.abs() > 1.0 && (sum - total).abs() <= 1e-6 * total.abs()
}
