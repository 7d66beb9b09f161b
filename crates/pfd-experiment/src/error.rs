//! What can go wrong in this crate.

use std::fmt::Display;
use std::io;
use std::path::{Path, PathBuf};

/// Bad input, a failed computation or a failed write.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A case cannot be built as asked, or its method could not go on.
    #[error(transparent)]
    Case(#[from] pfd_registry::Error),
    /// Any other fault in the user's input.
    #[error("{0}")]
    Input(String),
    /// A file could not be written.
    #[error("cannot write {}: {cause}", .path.display())]
    Write {
        /// The file.
        path: PathBuf,
        /// Why.
        cause: io::Error,
    },
    /// A run cannot be resumed.
    #[error("the checkpoint {} {why}; delete that file to redo this one run, and the others are kept", .path.display())]
    Checkpoint {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        why: String,
    },
    /// The folder holds more iterations than were asked for, which running would throw away.
    #[error("{} already holds {held} iterations; ask for at least as many `iterations`, or choose another folder", .path.display())]
    AlreadyLonger {
        /// The folder.
        path: PathBuf,
        /// The iterations in it.
        held: u64,
    },
    /// The folder holds runs that the experiment lacks, which running would throw away.
    #[error("{} holds a different experiment: {why}. Choose another folder", .path.display())]
    OtherExperiment {
        /// The folder.
        path: PathBuf,
        /// The key that differs, in words.
        why: String,
    },
    /// Another process has locked the folder.
    #[error("{} is in use by another pfd process", .path.display())]
    InUse {
        /// The folder.
        path: PathBuf,
    },
    /// Every run failed, and the first for this reason; or the function of a metric did.
    #[error("{0}")]
    Failed(String),
    /// Another rank of a [`crate::cluster::Cluster`] failed.
    #[error("on rank {rank}: {message}")]
    Rank {
        /// Which.
        rank: usize,
        /// Its error.
        message: String,
        /// Whether the user's input is at fault.
        bad_input: bool,
    },
    /// What another rank sent makes no sense.
    #[error("cannot read a message between ranks: {0}")]
    Message(serde_json::Error),
    /// [`crate::Control::stop`] was called.
    #[error("interrupted")]
    Interrupted,
}

impl Error {
    /// Whether the user's input is at fault.
    pub fn is_bad_input(&self) -> bool {
        match self {
            Self::Case(cause) => cause.is_bad_input(),
            Self::Rank { bad_input, .. } => *bad_input,
            Self::Input(_)
            | Self::AlreadyLonger { .. }
            | Self::OtherExperiment { .. }
            | Self::InUse { .. } => true,
            _ => false,
        }
    }

    pub(crate) fn key(key: impl Into<String>, complaint: impl Display) -> Self {
        pfd_registry::Error::key(key, complaint).into()
    }

    pub(crate) fn reading(path: &Path, cause: impl Display) -> Self {
        pfd_registry::Error::reading(path, cause).into()
    }

    pub(crate) fn writing(path: &Path, cause: impl Into<io::Error>) -> Self {
        Self::Write { path: path.to_owned(), cause: cause.into() }
    }
}

/// The errors of the library crates all arise within a case.
macro_rules! from_library {
    ($($library:ident),*) => {$(
        impl From<$library::Error> for Error {
            fn from(error: $library::Error) -> Self {
                Self::Case(error.into())
            }
        }
    )*};
}

from_library!(pfd_algo, pfd_core, pfd_datasets, pfd_graph);
