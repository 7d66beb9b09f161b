//! How large a table may be. Each limit is checked before the memory is taken.

use std::fmt;

/// The most that there may be of something.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SizeLimit {
    /// The largest count allowed.
    pub most: usize,
    /// What is counted.
    pub of: &'static str,
}

/// The rows of a file.
pub const ROWS: SizeLimit = SizeLimit { most: 100_000_000, of: "rows" };
/// The columns of a file, used or not.
pub const COLUMNS: SizeLimit = SizeLimit { most: 100_000, of: "columns" };
/// Rows times columns in a file, and rows times features after encoding: 8 GB of numbers. In a sparse
/// table, only the cells that are listed count.
pub const CELLS: SizeLimit = SizeLimit { most: 1_000_000_000, of: "cells" };
/// The length of one line.
pub const LINE: SizeLimit = SizeLimit { most: 10_000_000, of: "bytes in a line" };
/// The blank lines near the top of a file.
pub const BLANK_LINES: SizeLimit = SizeLimit { most: 10_000_000, of: "blank lines at the top" };
/// The values of one column that is one-hot encoded.
pub const CATEGORIES: SizeLimit = SizeLimit { most: 1_000, of: "categories" };
/// The values of all the columns by which test metrics are broken down.
pub const GROUPS: SizeLimit = SizeLimit { most: 200, of: "groups" };

/// Bytes for a message.
pub(crate) fn megabytes(bytes: usize) -> String {
    format!("{:.1} MB", bytes as f64 / 1e6)
}

impl fmt::Display for SizeLimit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.most, self.of)
    }
}
