//! Named columns, before any preparation.

use std::collections::HashMap;

use crate::column::Column;
use crate::read::Layout;

/// Columns of numbers and text, in file order and in their own units. None is the label yet.
#[derive(Clone, Debug)]
pub struct Table {
    pub(crate) columns: Vec<Column>,
    rows: usize,
    layout: Layout,
}

impl Table {
    /// Gives every column a name of its own, by its number where it has none or shares one.
    pub(crate) fn assemble(mut columns: Vec<Column>, rows: usize, layout: Layout) -> Self {
        let mut uses = HashMap::<String, usize>::new();
        columns.iter().for_each(|column| *uses.entry(column.name.clone()).or_default() += 1);
        for (column, number) in columns.iter_mut().zip(1..) {
            if !column.named {
                column.name = format!("column {number}");
            } else if uses[&column.name] > 1 {
                column.name = format!("{} (column {number})", column.name);
            }
        }
        Self { columns, rows, layout }
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The name of every column.
    pub fn names(&self) -> Vec<&str> {
        self.columns.iter().map(|column| column.name.as_str()).collect()
    }

    /// How its file is written.
    pub fn layout(&self) -> &Layout {
        &self.layout
    }
}
