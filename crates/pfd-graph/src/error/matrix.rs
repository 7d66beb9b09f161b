//! What can be wrong with a weight matrix.

/// What is wrong with one row of a [`Matrix`](crate::Matrix). Columns count from 1.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum MatrixFault {
    /// The matrix is not square.
    #[error("has {entries} entries, but needs one for each of the {rows} rows")]
    Length {
        /// The row's length.
        entries: usize,
        /// The number of rows.
        rows: usize,
    },

    /// An entry is infinite, or not a number.
    #[error("has no finite number in column {column}")]
    NotFinite {
        /// The entry's column.
        column: usize,
    },

    /// The row has this sum, and not 1.
    #[error("sums to {}, but every row must sum to 1", *.0 as f32)]
    Sum(f64),

    /// The row misses 1 by no more than rounding explains.
    #[error(
        "sums to {}, not 1: it seems to be rounded to {decimals} decimals; \
         write 9 or more, or fractions such as \"1/3\"",
        *.sum as f32
    )]
    Rounded {
        /// The row's sum.
        sum: f64,
        /// How many decimals its entries have.
        decimals: i32,
    },

    /// An entry differs from its mirror image.
    #[error(
        "has {entry} in column {column}, and its mirror image in row {column} is {mirror}; \
         the matrix must be symmetric, unless `directed` is true"
    )]
    Asymmetric {
        /// The entry's column.
        column: usize,
        /// The entry.
        entry: f64,
        /// The entry across the diagonal.
        mirror: f64,
    },

    /// The row of a directed matrix has this sum, and the columns do not sum to 1 either.
    #[error("sums to {}, but all rows, or else all columns, must sum to 1", *.0 as f32)]
    NeitherSum(f64),

    /// An entry of a directed matrix is negative, or 0 on the diagonal.
    #[error(
        "has {entry} in column {column}, but a directed matrix needs a positive diagonal and no \
         negative entry"
    )]
    Sign {
        /// The entry's column.
        column: usize,
        /// The entry.
        entry: f64,
    },

    /// There is a weight where a directed network has no arc.
    #[error(
        "has {entry} in column {column}, but the network has no edge from {} to {}; \
         a row weighs what its agent hears",
        .ends[0], .ends[1]
    )]
    OffTheArcs {
        /// The entry's column.
        column: usize,
        /// The entry.
        entry: f64,
        /// The names of the sender and the receiver.
        ends: [String; 2],
    },

    /// There is a weight where the network has no edge.
    #[error(
        "has {entry} in column {column}, but the network has no edge between {} and {}; \
         without a topology or a graph file, the matrix defines the network",
        .ends[0], .ends[1]
    )]
    OffTheEdges {
        /// The entry's column.
        column: usize,
        /// The entry.
        entry: f64,
        /// The names of the two agents.
        ends: [String; 2],
    },
}
