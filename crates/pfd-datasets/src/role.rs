//! What a column is used for, or why it is not.

use std::fmt;

/// What a column is used for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "kebab-case"))]
pub enum Role {
    /// It is predicted.
    Label,
    /// It is one feature.
    Numeric,
    /// It is one feature for each of its values.
    Categorical,
    /// It is not used.
    LeftOut(LeftOut),
}

/// Why a column is not used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "kebab-case"))]
#[non_exhaustive]
pub enum LeftOut {
    /// The user dropped it.
    Dropped,
    /// The user listed other features.
    NotListed,
    /// It comes first, has no name and numbers or names the rows.
    RowNumbers,
    /// It is named like an identifier, and no value occurs twice.
    Identifier,
    /// It holds dates or times.
    Dates,
    /// Most of its texts occur once.
    FreeText,
    /// It mixes whole numbers with codes such as `PC 17599`, and most occur once.
    Codes,
    /// Every cell is missing.
    Empty,
    /// It holds the rows' weights.
    Weights,
}

impl LeftOut {
    /// Whether the column's content decided it, and not the user.
    pub fn is_automatic(self) -> bool {
        !matches!(self, Self::Dropped | Self::NotListed | Self::Weights)
    }
}

impl fmt::Display for LeftOut {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Dropped => "in `drop`",
            Self::NotListed => "not in `features`",
            Self::RowNumbers => "an index of the rows",
            Self::Identifier => "an identifier",
            Self::Dates => "dates or times",
            Self::FreeText => "text that seldom repeats",
            Self::Codes => "codes that seldom repeat",
            Self::Empty => "no values",
            Self::Weights => "the rows' weights",
        })
    }
}
