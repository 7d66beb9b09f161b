//! `pfd-bench analyze`.

use std::path::PathBuf;

use pfd_experiment::folder::{self, Folder};
use pfd_report::{Report, verdict};

use super::{ExperimentArguments, save_report};
use crate::failure::Failure;
use crate::progress;
use crate::terminal::Output;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    experiment: ExperimentArguments,
    /// Work everything out from samples alone, with 95% intervals
    #[arg(long)]
    sampled: bool,
    /// Also write the analysis, its report and on a table its models to this folder
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

impl Arguments {
    pub fn execute(self, output: Output) -> Result<(), Failure> {
        let experiment = self.experiment.open()?;
        let (cases, models) = progress::show("Setting up", |control| {
            experiment.analyze_with_models(self.sampled, control)
        })?;
        if let Some(out) = &self.out {
            let name = experiment.name();
            let folder = Folder::of_analyses(out, name, &cases, &models)?;
            save_report(|| Report::of_analyses_and_models(name, &cases, &models), &folder)?;
        }
        output.show(verdict::text(&cases), &folder::verdicts(&cases))
    }
}
