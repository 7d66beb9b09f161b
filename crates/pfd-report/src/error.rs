//! Why a report could not be made.

use std::io;
use std::path::PathBuf;

/// A failure while drawing or comparing. No values or names in the results cause one, however odd.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A template could not be filled in.
    #[error("cannot lay out the report: {0}")]
    Template(#[from] askama::Error),
    /// A table could not be written as CSV.
    #[error("cannot lay out a CSV file: {0}")]
    Csv(#[from] csv::Error),
    /// An experiment file that is to be compared is not TOML.
    #[error("the experiment.toml of {folder} is damaged: {reason}")]
    Settings {
        /// The name of its folder.
        folder: String,
        /// What the parser said.
        reason: String,
    },
    /// A figure could not be turned into a PNG or a PDF.
    #[error("cannot draw the figure {figure}: {reason}")]
    Raster {
        /// The figure's name.
        figure: String,
        /// What the renderer said.
        reason: String,
    },
    /// A metric, axis, column, width or format was asked for that there is not.
    #[error("{0}")]
    Choice(String),
    /// A figure or a table could not be saved.
    #[error("cannot write {}: {cause}", path.display())]
    Write {
        /// The file.
        path: PathBuf,
        /// Why.
        cause: io::Error,
    },
}

impl Error {
    /// Whether the caller asked for something that cannot be had.
    pub fn is_bad_input(&self) -> bool {
        matches!(self, Self::Choice(_))
    }

    pub(crate) fn unknown<'a>(
        kind: &str,
        name: &str,
        known: impl Iterator<Item = &'a str>,
    ) -> Self {
        let known = Vec::from_iter(known).join(", ");
        Self::Choice(format!("these results have no {kind} `{name}`; they have: {known}"))
    }
}
