//! What can go wrong in this crate.

use std::fmt::Display;
use std::path::Path;

/// Why a case cannot be built, or cannot go on.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A key is unknown, or its value is not allowed.
    #[error("{}`{key}` {complaint}", .place.as_ref().map(|place| format!("{place}: ")).unwrap_or_default())]
    Key {
        /// Its dotted path.
        key: String,
        /// Which `[[algorithm]]` it is in, from 0.
        entry: usize,
        /// What is wrong, and what is allowed.
        complaint: String,
        /// Where it was given.
        place: Option<String>,
    },
    /// Any other fault in the user's input.
    #[error("{0}")]
    Input(String),
    /// The table cannot be used as asked.
    #[error(transparent)]
    Data(#[from] pfd_datasets::Error),
    /// The network cannot be built as asked.
    #[error(transparent)]
    Network(#[from] pfd_graph::Error),
    /// A method could not go on.
    #[error(transparent)]
    Method(#[from] pfd_algo::Error),
}

impl Error {
    /// Whether the user's input is at fault.
    pub fn is_bad_input(&self) -> bool {
        use pfd_algo::Error::{Observation, Observations, Probe};
        match self {
            Self::Method(cause) => {
                matches!(cause, Observation { .. } | Observations { .. } | Probe { .. })
            }
            _ => true,
        }
    }

    /// A `complaint` such as "must be …" about the key with this dotted path.
    pub fn key(key: impl Into<String>, complaint: impl Display) -> Self {
        Self::Key { key: key.into(), entry: 0, complaint: complaint.to_string(), place: None }
    }

    /// That a file cannot be read.
    pub fn reading(path: &Path, cause: impl Display) -> Self {
        Self::Input(format!("cannot read {}: {cause}", path.display()))
    }

    /// The same error, about the `[[algorithm]]` in this position.
    pub(crate) fn in_entry(mut self, position: usize) -> Self {
        if let Self::Key { entry, .. } = &mut self {
            *entry = position;
        }
        self
    }
}

impl From<pfd_core::Error> for Error {
    fn from(error: pfd_core::Error) -> Self {
        Self::Method(error.into())
    }
}
