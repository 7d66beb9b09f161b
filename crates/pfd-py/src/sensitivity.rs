//! Sensitivities from a log.

use std::path::PathBuf;

use pfd_datasets::log::Log;
use pfd_experiment::Error;
use pyo3::prelude::*;

use crate::error::Result;
use crate::experiment::{Column, Experiment};
use crate::worker::{ALL_CORES, Worker};

/// The findings as JSON and as text, from the file at `path`, or else from the `columns`.
#[pyfunction]
pub fn estimate_sensitivity(
    py: Python,
    path: Option<PathBuf>,
    columns: Vec<(String, Column)>,
    experiment: Option<PyRef<Experiment>>,
    general: bool,
) -> Result<(String, String)> {
    let columns = Column::all(columns);
    let experiment = experiment.map(|experiment| experiment.0.clone());
    let estimate = move |_: &_| {
        let shift = experiment.map(|experiment| experiment.shift()).transpose()?;
        let place = path.as_ref().map(|path| format!("{}: ", path.display())).unwrap_or_default();
        let refusal = |cause: String| Error::Input(format!("{place}{cause}"));
        let log = match path.map(std::fs::File::open) {
            Some(file) => {
                Log::read_under(file.map_err(|cause| refusal(cause.to_string()))?, shift.as_ref())
            }
            None => Log::from_columns(&columns, shift.as_ref()),
        };
        let findings =
            log.and_then(|log| if general { log.estimate_general() } else { log.estimate() });
        let findings = findings.map_err(|cause| refusal(cause.to_string()))?;
        Ok((findings.json().to_string(), pfd_report::sensitivity::text(&findings)))
    };
    Worker::start(ALL_CORES, estimate)?.wait(py)
}
