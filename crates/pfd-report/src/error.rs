//! Why a report could not be made.

/// A failure while drawing or comparing. No values or names cause one, however odd.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A template could not be filled in.
    #[error("cannot lay out the report: {0}")]
    Template(#[from] askama::Error),
    /// The table of final metrics could not be written as CSV.
    #[error("cannot lay out final.csv: {0}")]
    Csv(#[from] csv::Error),
    /// An experiment file that is to be compared is not TOML.
    #[error("the experiment.toml of {folder} is damaged: {reason}")]
    Settings {
        /// The name of its folder.
        folder: String,
        /// What the parser said.
        reason: String,
    },
    /// A figure could not be turned into a PNG.
    #[error("cannot draw {figure}.png: {reason}")]
    Raster {
        /// The figure's name.
        figure: String,
        /// What the renderer said.
        reason: String,
    },
}
