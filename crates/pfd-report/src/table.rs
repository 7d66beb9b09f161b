//! Tables of text, for the terminal and the page.

use std::fmt;

use comfy_table::{ColumnConstraint, ContentArrangement, TableComponent, Width};

/// The columns of the terminal that a table tries to stay within.
const WIDTH: u16 = 100;
/// The spaces between two columns.
const GUTTER: u16 = 2;
/// Cells up to this width, such as numbers and names, never wrap: the table grows instead.
const SHORT_CELL: usize = 24;
/// Nor does a single word up to this width, such as the name of a column.
const LONG_WORD: usize = 40;

/// Rows of text under a header. It displays aligned, with long cells wrapped and no final newline.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Table {
    /// The names of the columns.
    pub header: Vec<String>,
    /// A cell for each column, row by row.
    pub rows: Vec<Vec<String>>,
}

impl Table {
    /// The width that keeps the short cells of a column, and the words of its name, in one piece.
    fn least_width(&self, column: usize) -> u16 {
        let words = self.header.get(column).into_iter().flat_map(|name| name.split(' '));
        let cells = self.rows.iter().filter_map(|row| row.get(column)).map(String::as_str);
        let kept = |cell: &str| {
            let most = if cell.contains(' ') { SHORT_CELL } else { LONG_WORD };
            textwrap::core::display_width(cell).min(most)
        };
        words.chain(cells).map(kept).max().unwrap_or(0) as u16 + GUTTER
    }
}

impl fmt::Display for Table {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut table = comfy_table::Table::new();
        table
            .load_preset(comfy_table::presets::NOTHING)
            .set_style(TableComponent::HeaderLines, '─')
            .set_content_arrangement(ContentArrangement::Dynamic)
            .set_width(WIDTH)
            .set_header(&self.header)
            .add_rows(&self.rows);
        for (index, column) in table.column_iter_mut().enumerate() {
            let least = Width::Fixed(self.least_width(index));
            column.set_padding((0, GUTTER)).set_constraint(ColumnConstraint::LowerBoundary(least));
        }
        // Rows of sentences run into each other without a blank line between them.
        if self.rows.iter().flatten().any(|cell| cell.len() > usize::from(WIDTH) / 2) {
            table.set_style(TableComponent::HorizontalLines, ' ');
        }
        formatter.write_str(&table.trim_fmt())
    }
}
