//! The row that a spreadsheet adds below its data.

use crate::Table;
use crate::column::{Cell, Column};
use crate::text::folded;

const CAPTIONS: [&str; 9] =
    ["total", "totals", "grand total", "subtotal", "sum", "mean", "average", "summe", "gesamt"];

/// A column's last number, and those above it that are not 0.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Ending {
    last: f64,
    terms: usize,
    sum: f64,
}

impl Ending {
    /// Adds the number of the next row, or NaN.
    pub fn push(&mut self, value: f64) {
        if self.last.abs() > 0.0 {
            self.terms += 1;
            self.sum += self.last;
        }
        self.last = value;
    }
}

/// Whether the last row is captioned as a summary, or most of its numbers sum their columns.
pub(super) fn is_last_row(table: &Table) -> bool {
    let Some(last) = table.rows().checked_sub(1).filter(|&last| last >= 2) else { return false };
    let has_number =
        |column: &&Column| !column.abridged.map_or(column.number(last), |end| end.last).is_nan();
    let has_text = |column: &Column| matches!(column.cell(last), Cell::Word(_) | Cell::Unlisted);
    let mut filled = table.columns.iter().filter(|column| has_number(column) || has_text(column));
    let numeric = || table.columns.iter().filter(has_number);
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
    let Ending { last: total, terms, sum } = column.abridged.unwrap_or_else(|| {
        let mut ending = Ending::default();
        (0..=last).for_each(|row| ending.push(column.number(row)));
        ending
    });
    terms >= 3 && total.abs() > 1.0 && (sum - total).abs() <= 1e-6 * total.abs()
}
