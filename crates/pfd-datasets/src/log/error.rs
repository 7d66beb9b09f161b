//! Why a log gives no estimate.

use crate::read;

/// What is wrong with a log. Lines and columns count from 1.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The file is not delimited text.
    #[error("{}", .0.cause())]
    Syntax(read::Error),

    /// There is at most a header.
    #[error(
        "the log has no rows; it needs a header, such as `agent,theta,z`, and a row per observation"
    )]
    Empty,

    /// The header lacks the agent, θ or z.
    #[error(
        "the log has no column `{name}`, only `{listed}`; it needs `agent,theta,z`, or for \
         vectors `agent,theta_0,theta_1,…,z_0,z_1,…`",
        listed = found.join("`, `")
    )]
    MissingColumn {
        /// The column that is needed.
        name: &'static str,
        /// The names in the header.
        found: Vec<String>,
    },

    /// The header lacks a column that its table calls for.
    #[error("the log needs a column `{name}` with {holds}; it has {found}")]
    MissingName {
        /// The column that is needed.
        name: String,
        /// What belongs there, in words.
        holds: &'static str,
        /// The first names in the header.
        found: String,
    },

    /// Numbered columns are not one for each of the table's features.
    #[error(
        "the experiment has {features} features, so numbered columns must be all of `{stem}_0` to \
         `{stem}_{last}`; or name them as in the table, such as `income` and `coefficient_income`",
        last = features.saturating_sub(1)
    )]
    Coordinates {
        /// `theta` or `z`.
        stem: &'static str,
        /// The table's features, without the intercept.
        features: usize,
    },

    /// Numbered features could be standardised or not.
    #[error(
        "`z_0`, `z_1`, … could be in the table's units or standardised; name them as in the table and \
         use its units, or set `problem.standardize = false` if θ and z are as the model saw them"
    )]
    UnknownUnits,

    /// No column that varies is movable.
    #[error("`response.movable` leaves users no column to move, so the log cannot show ε")]
    NothingMoves,

    /// Every movable column has limits.
    #[error(
        "`response.limits` may cut short a move in every movable column, so none shows ε; leave out \
         the limits that users in the log seldom reach"
    )]
    AllLimited,

    /// All of an agent's rows are left out.
    #[error("agent `{0}` has no row of a user who reacts and lacks no cell; leave its rows out")]
    NoUsableRows(String),

    /// Two columns stand for the same thing.
    #[error("the columns `{0}` and `{1}` clash; keep one, or give each coordinate its own number")]
    ClashingColumns(String, String),

    /// A row is longer or shorter than the header.
    #[error("line {line} has {found} cells, but the header has {expected}")]
    RowLength {
        /// The line of the file.
        line: usize,
        /// The cells in the header.
        expected: usize,
        /// The cells in the row.
        found: usize,
    },

    /// A cell is empty, or is not the number that it should be.
    #[error(
        "line {line}, column {column} (`{name}`): expected {expected}, found {found}",
        found = if cell.is_empty() { "an empty cell".to_owned() } else { format!("`{cell}`") }
    )]
    Cell {
        /// The line of the file.
        line: usize,
        /// The column's number.
        column: usize,
        /// The column's name.
        name: String,
        /// What belongs there, in words.
        expected: &'static str,
        /// What stands there.
        cell: String,
    },

    /// Every agent always deployed the same θ.
    #[error(
        "θ never changes for any agent, so the log cannot show how z reacts to it; each agent \
         must deploy at least two different values"
    )]
    NothingChanges,

    /// The named agents always deployed the same θ.
    #[error(
        "θ never changes for agent `{listed}`, so the log cannot show how z reacts to it; deploy \
         a second value there, or leave those rows out",
        listed = .0.join("`, `")
    )]
    ThetaNeverChanges(Vec<String>),

    /// An agent's rows leave nothing over to measure the noise with.
    #[error("agent `{agent}` has too few rows for an interval: {rows}, of at least {needed}")]
    TooFewRows {
        /// The first such agent.
        agent: String,
        /// Its rows.
        rows: usize,
        /// Two more than the directions that get a slope of their own.
        needed: usize,
    },

    /// An agent's numbers are too large or too small to square.
    #[error("the numbers of agent `{0}` are too large or too small to fit; change their units")]
    Scale(String),
}

impl From<read::Error> for Error {
    fn from(error: read::Error) -> Self {
        match error {
            read::Error::Empty => Self::Empty,
            read::Error::RowLength { line, expected, found } => {
                Self::RowLength { line, expected, found }
            }
            other => Self::Syntax(other),
        }
    }
}
