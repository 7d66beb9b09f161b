//! `pfd-bench figure`.

use std::path::PathBuf;

use pfd_report::{Plot, Width};
use serde_json::json;

use super::report::{load, locate};
use crate::failure::Failure;
use crate::terminal::Output;

#[derive(clap::Args)]
pub struct Arguments {
    /// A folder that `run` wrote
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// The metric of each panel
    #[arg(value_name = "METRIC", default_value = "gap", value_delimiter = ',')]
    metrics: Vec<String>,
    /// The horizontal axis: iteration, bits_sent, samples, deployments, or a swept key
    #[arg(long, value_name = "AXIS", default_value = "iteration")]
    against: String,
    /// column, page, or a length such as 5.5in [default: column for one panel, else page]
    #[arg(long)]
    width: Option<Width>,
    /// A .pdf, .svg or .png, or a .csv of the curves
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
}

impl Arguments {
    pub fn execute(self, output: Output) -> Result<(), Failure> {
        locate(&self.folder)?;
        let metrics = Vec::from_iter(self.metrics.iter().map(String::as_str));
        let plot = Plot::of(&load(&self.folder)?, &metrics, &self.against)?;
        let warnings = plot.save(&self.out, self.width)?;
        warnings.iter().for_each(|warning| eprintln!("{warning}"));
        let path = self.out.display().to_string();
        output.show(format!("Figure: {path}"), &json!({ "path": path, "warnings": warnings }))
    }
}
