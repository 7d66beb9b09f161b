//! The command line as one rank of several.

use std::env;
use std::process::{self, ExitCode};

use clap::Parser;
use pfd_experiment::Error;
use pfd_experiment::cluster::{Cluster, agree};

use crate::arguments::{Arguments, Command};
use crate::failure::Failure;
use crate::launch::Launch;

const TIMEOUT_VARIABLE: &str = "PFD_RANK_TIMEOUT";
/// Far more seconds than ranks wait for each other's iterations, records and checkpoints.
const DEFAULT_TIMEOUT: u64 = 600;

/// Joins the other ranks and does this one's share of the command.
pub fn main(launch: Launch) -> ExitCode {
    let world = match pfd_mpi::World::join() {
        Ok(world) => world,
        Err(error) => return Failure::other(error).report_once(launch),
    };
    let cluster: &dyn Cluster = &world;
    if launch.has_company() && cluster.rank_and_size().1 == 1 {
        let message = "the tasks cannot reach each other; start them with the mpirun of the MPI \
                       that pfd-bench was built with, or with srun --mpi=pmix";
        return Failure::bad_input(message).report_once(launch);
    }
    // The report comes before `world` is dropped: a launcher kills all ranks once one has failed.
    match watch_for_silence(&world).and_then(|()| execute(cluster)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) if cluster.leads() => failure.report(),
        Err(failure) => failure.status(),
    }
}

/// Ends this rank if the others stop answering. Each speaks for itself, since rank 0 may be the one that is lost.
fn watch_for_silence(world: &pfd_mpi::World) -> Result<(), Failure> {
    let seconds = match env::var_os(TIMEOUT_VARIABLE).filter(|text| !text.is_empty()) {
        None => Ok(DEFAULT_TIMEOUT),
        Some(text) => {
            let text = text.to_string_lossy();
            text.trim().parse().ok().filter(|&seconds| seconds > 0).ok_or_else(|| {
                Error::Input(format!(
                    "{TIMEOUT_VARIABLE} must be a whole number of seconds from 1, not {text:?}"
                ))
            })
        }
    };
    let cluster: &dyn Cluster = world;
    let (seconds, rank) = (agree(cluster, seconds)?, cluster.rank_and_size().0);
    world.on_silence(seconds, move || {
        Failure::other(format!(
            "rank {rank} has waited {seconds} s for another rank, whose host may be down or cut off. The \
             checkpoints are kept; the same command resumes. If ranks are only slow, raise {TIMEOUT_VARIABLE}"
        ))
        .report();
        process::exit(1);
    });
    Ok(())
}

fn execute(cluster: &dyn Cluster) -> Result<(), Failure> {
    let parsed = Arguments::try_parse();
    let mistake = parsed.as_ref().err().filter(|error| error.use_stderr());
    agree(cluster, mistake.map_or(Ok(()), |error| Err(Error::Input(usage_message(error)))))?;

    let runs = matches!(parsed, Ok(Arguments { command: Command::Run(_), .. }));
    if cluster.any(runs) && cluster.any(!runs) {
        return Err(Failure::bad_input("every rank must be given the same command"));
    }
    match parsed {
        Ok(Arguments { command: Command::Run(arguments), options }) => {
            let output = options.apply(1);
            let failed = output.as_ref().err().map(|failure| Error::Input(failure.to_string()));
            agree(cluster, failed.map_or(Ok(()), Err)).map_err(Failure::other)?;
            arguments.execute_across(cluster, output?)
        }
        _ if !cluster.leads() => Ok(()),
        Ok(arguments) => arguments.execute(1),
        Err(help) => help.print().map_err(Failure::other),
    }
}

fn usage_message(error: &clap::Error) -> String {
    error.to_string().trim_start_matches("error: ").trim_end().to_owned()
}
