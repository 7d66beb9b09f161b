//! `pfd-bench analyze`.

use pfd_experiment::folder;
use pfd_report::verdict;

use super::ExperimentArguments;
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
}

impl Arguments {
    pub fn execute(self, output: Output) -> Result<(), Failure> {
        let cases = progress::show("Setting up", |control| match self.sampled {
            true => self.experiment.open()?.analyze_samples_under(control),
            false => self.experiment.open()?.analyze_under(control),
        })?;
        output.show(verdict::text(&cases), &folder::verdicts(&cases))
    }
}
