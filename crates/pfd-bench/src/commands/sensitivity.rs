//! `pfd-bench sensitivity`.

use std::fmt::Display;
use std::fs::File;
use std::path::PathBuf;

use pfd_datasets::log::Log;

use super::{ExperimentArguments, Overrides};
use crate::failure::Failure;
use crate::progress;
use crate::terminal::Output;

#[derive(clap::Args)]
pub struct Arguments {
    /// A CSV with the columns agent,theta,z; for vectors agent,theta_0,theta_1,…,z_0,z_1,…
    log: PathBuf,
    /// Read the log in the names and units of this experiment's table: agent, and for each movable
    /// column NAME and coefficient_NAME
    #[arg(long, value_name = "FILE")]
    experiment: Option<PathBuf>,
    /// Change a key of that experiment, such as response.movable=income
    #[arg(long, value_name = "KEY=VALUE", requires = "experiment")]
    set: Vec<String>,
    /// Let z shift by any matrix times θ, without first trying a multiple of the identity
    #[arg(long)]
    general: bool,
}

impl Arguments {
    pub fn execute(self, output: Output) -> Result<(), Failure> {
        let file = File::open(&self.log).map_err(|error| self.refusal(error))?;
        let shift = self.experiment.clone().map(|experiment| {
            let arguments =
                ExperimentArguments { experiment, overrides: Overrides { set: self.set.clone() } };
            progress::show("Setting up", |_| arguments.open()?.shift())
        });
        let shift = shift.transpose()?;
        let findings = progress::show("Estimating", |_| {
            let log = Log::read_under(file, shift.as_ref())?;
            if self.general { log.estimate_general() } else { log.estimate() }
        });
        let findings = findings.map_err(|error| self.refusal(error))?;
        output.show(pfd_report::sensitivity::text(&findings), &findings.json())
    }

    fn refusal(&self, cause: impl Display) -> Failure {
        Failure::bad_input(format!("{}: {cause}", self.log.display()))
    }
}
