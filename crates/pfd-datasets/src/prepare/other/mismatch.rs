//! How another table can differ from the training table.

use crate::CellLocation;
use crate::column::Column;

/// Why a table cannot be encoded as the training table was.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Mismatch {
    /// Columns that are needed are not there.
    #[error("it lacks {absent}, which the model needs; its columns are {present}")]
    AbsentColumns {
        /// The first of their names.
        absent: String,
        /// The first of the names that are there.
        present: String,
    },

    /// Several columns have this name, which is needed.
    #[error("it has more than one column `{0}`; keep the one that the model is to use")]
    RepeatedColumn(String),

    /// Columns without names are too few or too many to be told by position.
    #[error(
        "it has {found} columns without names; name them, or give the training table's {trained} \
         in their order, with or without the label, or the {used} that the model uses"
    )]
    Width {
        /// Their number.
        found: usize,
        /// That of the training table, with its label.
        trained: usize,
        /// That of the columns which the model uses.
        used: usize,
    },

    /// Columns without names could be in either of two orders.
    #[error(
        "its columns have no names, and could be in the order of the training table or in that of \
         `problem.features`; name them"
    )]
    UnclearOrder,

    /// Text stands where training had numbers.
    #[error(
        "{0} is not a finite number, as that column held in training; mend it, or list it in \
         `problem.missing`"
    )]
    NotANumber(CellLocation),

    /// A number's value depends on the decimal mark, and the file does not settle that.
    #[error(
        "{0} is an unclear number: the other cells do not show that mark, or have another unit; \
         mend it, or set `problem.decimal` to \"point\" or \"comma\""
    )]
    UnclearNumber(CellLocation),

    /// A cell fits several values that only their spelling tells apart.
    #[error(
        "`{cell}` in the column `{name}` fits several values of training; spell it as one of them"
    )]
    UnclearValue {
        /// The column.
        name: String,
        /// The cell.
        cell: String,
    },

    /// This column has more different texts than a table keeps.
    #[error(
        "the column `{0}` has over {most} different texts, unlike that of training",
        most = Column::MOST_WORDS
    )]
    ManyTexts(String),

    /// No row has this label, which is needed.
    #[error("its label `{0}` is missing in every row")]
    NoLabels(String),

    /// A label is none of the classes.
    #[error("its label `{name}` has {unseen}, but the labels of training are {known}")]
    UnknownLabels {
        /// The label's column.
        name: String,
        /// The first of the new labels.
        unseen: String,
        /// The first of the others.
        known: String,
    },
}
