//! What can go wrong between a table and a problem.

use std::fmt;

use crate::LeftOut;
use crate::limits::{self, SizeLimit, megabytes};

/// Why a table cannot be used as asked. A message about a setting names its experiment key.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting is outside its range.
    #[error("`{key}` must be {allowed}, not {value}")]
    OutOfRange {
        /// The experiment key.
        key: &'static str,
        /// Its range, in words.
        allowed: &'static str,
        /// What was given.
        value: f64,
    },

    /// A column of numbers has a cell that is none.
    #[error(
        "{0} is not a finite number, in a column of numbers; mend it, or list it in \
         `problem.missing`, its line in `problem.skip_rows = [{line}]`, or its column in \
         `problem.categorical` or `problem.drop`",
        line = .0.line
    )]
    NotANumber(CellLocation),

    /// A number's value depends on the decimal mark, and the file does not settle that.
    #[error(
        "{0} is an unclear number: the other cells do not show that mark, or have another unit; \
         mend it, or set `problem.decimal` to \"point\" or \"comma\""
    )]
    UnclearNumber(CellLocation),

    /// `NA` stands among abbreviations, and could be one.
    #[error(
        "{0} could be a missing cell or a value like the others; set `problem.missing` or \
         `problem.not_missing` to [\"NA\"]"
    )]
    UnclearMissing(CellLocation),

    /// No label was named, and the last column is not the only likely one.
    #[error(
        "the label could be {likely} as well as the last column, `{last}`; set `problem.label` to \
         the column to predict"
    )]
    UnclearLabel {
        /// The last column.
        last: String,
        /// The first of the others.
        likely: String,
    },

    /// No label was named, and this last column is none, for this reason.
    #[error("the last column, `{0}`, is no likely label ({1}); set `problem.label`")]
    NoLabel(String, LeftOut),

    /// The label is a few whole numbers.
    #[error(
        "the label `{name}` has the values {values}, which could be amounts or classes; set \
         `problem.loss` to \"squared\" for amounts or to \"softmax\" for classes, or \
         `problem.positive` to the classes that count as 1, or `problem.label` to another column"
    )]
    UnclearTask {
        /// The label's column.
        name: String,
        /// The first of its values.
        values: String,
    },

    /// No value of this label is left to count as 0.
    #[error("`problem.positive` lists every value of the label `{0}`; leave out at least one")]
    AllPositive(String),

    /// The table and its dataset would pass [`crate::Preparation::memory`].
    #[error(
        "the encoded table needs at least {} of memory, past the limit of {}",
        megabytes(*needed),
        megabytes(*most)
    )]
    Memory {
        /// In bytes.
        needed: usize,
        /// The limit, in bytes.
        most: usize,
    },

    /// A file that is read several times was not the same each time, for this reason.
    #[error("the table's file could not be read again as at first: {0}")]
    ReadAgain(String),

    /// An entry picks no column, or several where one is needed.
    #[error(
        "`{key}` has `{entry}`, which is not a column; allowed: a number from 1 to {count}, in a \
         list a rising range such as \"1-{count}\", or one of {names}"
    )]
    UnknownColumn {
        /// The experiment key.
        key: &'static str,
        /// The entry as it was written.
        entry: String,
        /// The number of columns.
        count: usize,
        /// The first of their names.
        names: String,
    },

    /// The label is among the features, or is dropped.
    #[error("`{key}` picks `{name}`, which is the label; take it out, or set `problem.label`")]
    LabelListed {
        /// The experiment key.
        key: &'static str,
        /// The label's column.
        name: String,
    },

    /// This column is to move, but is no feature.
    #[error("`response.movable` picks `{0}`, which is not a feature")]
    Immovable(String),

    /// Every cell of this label is missing.
    #[error("the label `{0}` is missing in every row; set `problem.label` to another column")]
    NoLabels(String),

    /// There is only one class.
    #[error("the label `{name}` is `{value}` in every row; set `problem.label` to another column")]
    OneLabel {
        /// The label's column.
        name: String,
        /// Its value.
        value: String,
    },

    /// There are more than two classes.
    #[error(
        "the label `{name}` has {count} values, {values}, but this loss needs two; pick one \
         against the rest with `problem.positive`, or set `problem.loss` to \"softmax\", or \
         `problem.label` to another column"
    )]
    ManyLabels {
        /// The label's column.
        name: String,
        /// The number of its values.
        count: usize,
        /// The first of them.
        values: String,
    },

    /// Two of many labels could be one class in two spellings.
    #[error(
        "the label `{name}` has the values {values}, which could be one class; mend them, or list \
         all that count as 1 in `problem.positive`, or set `problem.loss` to \"softmax\" to keep \
         every value apart"
    )]
    AlikeLabels {
        /// The label's column.
        name: String,
        /// The two values.
        values: String,
    },

    /// Some labels are to be positive, although each is to be a class of its own.
    #[error(
        "`problem.positive` does not go with the loss \"softmax\", under which every label is a \
         class of its own; leave out one of the two"
    )]
    PositiveOfMany,

    /// This label has far too many values to be classes.
    #[error(
        "the label `{0}` has more than {limit}; set `problem.label` to another column, or for \
         numbers `problem.loss` to \"squared\"",
        limit = limits::CATEGORIES
    )]
    NotClasses(String),

    /// No row has the label that is to be positive.
    #[error("`problem.positive` is `{given}`, but the labels are {values}")]
    UnknownPositive {
        /// What was given.
        given: String,
        /// The first of the labels.
        values: String,
    },

    /// The agents' rows, which are this many, are all of one class.
    #[error(
        "all {0} training rows are of one class; set `problem.split` to \"shuffled\", or raise \
         `problem.rows_per_agent`"
    )]
    OneClassInTraining(usize),

    /// This column has too many values to one-hot encode.
    #[error(
        "the column `{0}` passes the limit of {limit}; list it in `problem.drop`",
        limit = limits::CATEGORIES
    )]
    ManyCategories(String),

    /// The encoded table would pass a limit.
    #[error(
        "the encoded table would have {found} {of}, past the limit of {most}; use fewer columns \
         with `problem.features` or `problem.drop`",
        of = limit.of,
        most = limit.most
    )]
    TooLarge {
        /// What it would have.
        found: usize,
        /// The limit.
        limit: SizeLimit,
    },

    /// A column cannot tell the agents apart.
    #[error("`problem.partition` makes an agent of each value of `{name}`, which {fault}")]
    Groups {
        /// The column.
        name: String,
        /// What is wrong with it.
        fault: String,
    },

    /// With this column there would be too many groups.
    #[error(
        "`problem.groups` passes the limit of {limit} with the values of `{0}`; name a column that \
         puts them into bands",
        limit = limits::GROUPS
    )]
    ManyGroups(String),

    /// There are no test rows to divide into groups.
    #[error("`problem.groups` divides the test rows, but there are none; see `problem.test_share`")]
    GroupsWithoutTest,

    /// The rows cannot be weighted as asked, for this reason.
    #[error("`problem.row_weights` {0}")]
    RowWeights(String),

    /// A list of columns picks one of them twice.
    #[error("`{key}` picks the column `{name}` twice; each is allowed once")]
    RepeatedColumn {
        /// The experiment key.
        key: &'static str,
        /// The column.
        name: String,
    },

    /// No column is left to learn from.
    #[error("no column is left as a feature; list at least one in `problem.features`")]
    NoFeatures,

    /// Every row was held out.
    #[error("`problem.test_share` = {0} leaves no training rows; use a smaller share")]
    NoTrainingRows(f64),

    /// Some agent would get no row.
    #[error("`network.agents` is {agents}, but {rows} training rows allow at most {rows} agents")]
    TooManyAgents {
        /// The number of agents.
        agents: usize,
        /// The number of training rows.
        rows: usize,
    },

    /// The shards cannot be as large as asked.
    #[error(
        "`problem.rows_per_agent` is {asked}, but {rows} training rows among {agents} agents \
         allow from 1 to {most}, or \"all\"",
        most = rows / agents
    )]
    ShardSize {
        /// The rows that each agent was to get.
        asked: usize,
        /// The number of agents.
        agents: usize,
        /// The number of training rows.
        rows: usize,
    },

    /// Two things that belong together differ in length.
    #[error("expected {expected} {of}, found {found}")]
    Length {
        /// What was counted.
        of: &'static str,
        /// The right count.
        expected: usize,
        /// The given count.
        found: usize,
    },

    /// An agent has no training rows.
    #[error("agent {agent} has no training rows; every agent needs at least one")]
    EmptyShard {
        /// The first such agent, counted from 0.
        agent: usize,
    },

    /// Another table does not fit the training table.
    #[error(transparent)]
    Mismatch(#[from] crate::Mismatch),

    /// A loss or a sensitivity is invalid.
    #[error(transparent)]
    Core(#[from] pfd_core::Error),
}

/// A cell of a file. Lines and columns count from 1.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CellLocation {
    /// Its line.
    pub line: usize,
    /// Its column's number.
    pub column: usize,
    /// Its column's name.
    pub name: String,
    /// What stands there.
    pub cell: String,
}

impl fmt::Display for CellLocation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { line, column, name, cell } = self;
        write!(f, "line {line}, column {column} (`{name}`): `{cell}`")
    }
}
