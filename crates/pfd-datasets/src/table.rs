//! Named columns, before any preparation.

use std::collections::HashMap;

use crate::column::Column;
use crate::options::Layout;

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

    /// For each column of numbers its least, median and greatest value, without the missing cells.
    pub fn ranges(&self) -> Vec<Option<[f64; 3]>> {
        let range = |column: &Column| {
            let mut numbers: Vec<f64> = column.listed_numbers().collect();
            let zeros = column.unlisted_zeros();
            let count = numbers.len() + zeros;
            if count == 0 || column.texts() > 0 && !column.is_boolean() {
                return None;
            }
            let negatives = numbers.iter().filter(|&&number| number < 0.0).count();
            let mut ranked = |rank: usize| {
                if (negatives..negatives + zeros).contains(&rank) {
                    return 0.0;
                }
                let listed = if rank < negatives { rank } else { rank - zeros };
                *numbers.select_nth_unstable_by(listed, f64::total_cmp).1
            };
            Some([
                ranked(0),
                ranked((count - 1) / 2).midpoint(ranked(count / 2)),
                ranked(count - 1),
            ])
        };
        self.columns.iter().map(range).collect()
    }

    /// For each column, whether it holds no more than two different numbers.
    pub fn two_valued(&self) -> Vec<bool> {
        let has_two = |column: &Column| {
            let zero = (column.unlisted_zeros() > 0).then_some(0.0);
            let first = zero.or(column.listed_numbers().next());
            let mut others = column.listed_numbers().filter(|&number| Some(number) != first);
            others.next().is_none_or(|second| others.all(|number| number == second))
        };
        self.columns.iter().map(has_two).collect()
    }

    /// How its file is written.
    pub fn layout(&self) -> &Layout {
        &self.layout
    }
}
