//! One module a command.

pub mod analyze;
pub mod completions;
pub mod data;
pub mod figure;
pub mod graph;
pub mod init;
pub mod predict;
pub mod report;
pub mod reproduce;
pub mod run;
pub mod sensitivity;
pub mod table;

use std::path::PathBuf;

use pfd_experiment::folder::Folder;
use pfd_experiment::{Error, Experiment};
use pfd_report::Report;

use crate::failure::Failure;
use crate::progress;

#[derive(clap::Args)]
struct ExperimentArguments {
    #[arg(help = format!("A TOML file, or a preset: {}", Experiment::presets().join(", ")))]
    experiment: PathBuf,
    #[command(flatten)]
    overrides: Overrides,
}

impl ExperimentArguments {
    fn open(&self) -> Result<Experiment, Error> {
        let mut experiment = Experiment::open(&self.experiment)?;
        self.overrides.set.iter().try_for_each(|assignment| experiment.set(assignment))?;
        Ok(experiment)
    }
}

#[derive(clap::Args)]
struct Overrides {
    /// Change a key, such as response.sensitivity=0.5; VALUE is TOML, or else a bare string
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
}

fn save_report(
    draw: impl FnOnce() -> Result<Report, pfd_report::Error>,
    folder: &Folder,
) -> Result<(), Failure> {
    let report = progress::show("Drawing the report", |_| {
        let report = draw()?;
        report.save(folder).map(|()| report).map_err(Failure::from)
    })?;
    report.warnings().iter().for_each(|warning| eprintln!("{warning}"));
    eprintln!("Report: {}", folder.path().join("report.html").display());
    Ok(())
}
