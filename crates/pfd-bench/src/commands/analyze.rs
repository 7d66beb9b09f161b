//! `pfd-bench analyze`.

use pfd_experiment::folder;
use pfd_report::verdict;

use super::ExperimentArguments;
use crate::failure::Failure;
use crate::terminal::Output;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    experiment: ExperimentArguments,
}

impl Arguments {
    pub fn execute(self, output: Output) -> Result<(), Failure> {
        let cases = self.experiment.open()?.analyze()?;
        output.show(verdict::text(&cases), &folder::verdicts(&cases))
    }
}
