//! `pfd-bench run`.

use std::path::{Path, PathBuf};
use std::time::Instant;

#[cfg(feature = "mpi")]
use pfd_experiment::cluster::{Cluster, SpreadPlan, agree, require_same};
use pfd_experiment::folder::{self, Folder, RunMetadata};
use pfd_experiment::{Analysis, Error, Plan, Results};
use pfd_report::verdict::Notices;
use pfd_report::{Report, failures, results_text, surprises};

use super::{ExperimentArguments, save_report};
use crate::failure::Failure;
use crate::progress;
use crate::terminal::Output;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    experiment: ExperimentArguments,
    /// The results folder [default: results/NAME-HASH]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

impl Arguments {
    pub fn execute(self, output: Output) -> Result<(), Failure> {
        let began = Instant::now();
        let (folder, plan) = progress::show("Setting up", |control| {
            let plan = self.experiment.open()?.plan_under(control)?;
            self.claim(&plan).map(|folder| (folder, plan))
        })?;
        let analyses = plan.analyses_in(&folder);
        show_notices(&plan, &analyses);
        let results = progress::show_runs(
            || offer_to_resume(&Error::Interrupted, &folder),
            |control| {
                control.expect(plan.work());
                plan.run_as(analyses, &folder, control)
            },
        )
        .inspect_err(|error| offer_to_resume(error, &folder))?;
        conclude(&results, &folder, RunMetadata::since(began, vec![plan.agents()]), output)
    }

    /// [`Self::execute`] as one rank of a cluster. Only rank 0 prints.
    #[cfg(feature = "mpi")]
    pub fn execute_across(self, cluster: &dyn Cluster, output: Output) -> Result<(), Failure> {
        let began = Instant::now();
        let complaint = "its --out is not that of rank 0; the ranks of one MPI job share a folder. \
                         Start tasks that work apart with srun --mpi=none";
        require_same(cluster, &self.out.clone().map(PathBuf::into_os_string), complaint)?;
        let mut spread = SpreadPlan::new(&agree(cluster, self.experiment.open())?, cluster)?;
        let folder = spread.claim(|plan| self.claim(plan))?;
        if cluster.leads() {
            show_notices(spread.plan(), spread.plan().analyses());
        }
        let (agents_per_rank, cut_links) = (spread.agents_per_rank(), spread.cut_links());
        // No bar, since a rank knows only its own share; and it waits, since another may be saving.
        match progress::interruptibly(|_| {}, |control| spread.run_in(&folder, control)).0 {
            Ok(Some(results)) => {
                let metadata = RunMetadata::since(began, agents_per_rank).with_cut_links(cut_links);
                conclude(&results, &folder, metadata, output)
            }
            Ok(None) => Ok(()),
            Err(error) => {
                if cluster.leads() {
                    offer_to_resume(&error, &folder);
                }
                Err(error.into())
            }
        }
    }

    fn claim(&self, plan: &Plan) -> Result<Folder, Error> {
        self.out
            .as_ref()
            .map_or_else(|| plan.claim_under(Path::new("results")), |path| plan.claim(path))
    }
}

fn show_notices(plan: &Plan, analyses: &[Analysis]) {
    let Notices { notes, warnings, chosen } = Notices::of(analyses).shortened();
    for notice in [plan.notes(), notes, warnings, chosen].concat() {
        eprintln!("{notice}");
    }
}

fn offer_to_resume(error: &Error, folder: &Folder) {
    if let Error::Interrupted | Error::Write { .. } = error {
        let path = folder.path().display();
        eprintln!("The checkpoints in {path} are kept; the same command resumes.");
    }
}

/// Adds `execution.json` and the report to the folder, and prints the results.
fn conclude(
    results: &Results,
    folder: &Folder,
    metadata: RunMetadata,
    output: Output,
) -> Result<(), Failure> {
    let Notices { chosen, warnings, .. } = Notices::of_tuning(results).shortened();
    chosen.iter().chain(&warnings).for_each(|notice| eprintln!("{notice}"));
    failures(results).iter().for_each(|failure| eprintln!("{failure}"));
    Notices::shorten(surprises(results)).iter().for_each(|surprise| eprintln!("{surprise}"));
    metadata.save(folder)?;
    save_report(|| Report::of(results), folder)?;
    output.show(results_text(results), &folder::summary(results))
}
