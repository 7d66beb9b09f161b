//! Whole commands, from their start to their report.

use std::process::Command;
use std::{env, thread};

use pfd_benches::Result;
use tempfile::TempDir;

use crate::peers::output;
use crate::race;

/// Runs `launcher` (which may be empty), `pfd-bench run` and `arguments`, into a new folder.
fn run(launcher: &str, arguments: &str) -> Result<()> {
    let (binary, folder) = (env::current_exe()?.with_file_name("pfd-bench"), TempDir::new()?);
    let mut words = launcher.split_whitespace().map(Into::into).chain([binary]);
    let mut command = Command::new(words.next().unwrap_or_default());
    command
        .args(words)
        .arg("run")
        .args(arguments.split_whitespace())
        .arg("--out")
        .arg(folder.path());
    output(&mut command).map(drop)
}

/// Two processes at once, which share nothing, show what the machine's two cores can give.
pub fn sweep() -> Result<()> {
    let sweep = "spam --set iterations=1e6 --set repeats=2 --set sweep.response.sensitivity=[0.01,0.03,0.1,0.3]";
    let one = |threads| run("", &format!("{sweep} --threads {threads}"));
    let seconds = race(&mut [(1, 1), (1, 2), (2, 1)], 4, |&mut (processes, threads)| {
        thread::scope(|scope| {
            let start = |_| scope.spawn(move || one(threads).map_err(|error| error.to_string()));
            let started: Vec<_> = (0..processes).map(start).collect();
            started
                .into_iter()
                .try_for_each(|run| Ok(run.join().map_err(|_| "a run panicked")??))
        })
    })?;
    println!(
        "A sweep of eight spam runs, start to report: two threads are {:.2}× one; two processes do {:.2}× the work of one",
        seconds[0] / seconds[1],
        2.0 * seconds[0] / seconds[2]
    );
    Ok(())
}

pub fn million_agents(mpi: bool) -> Result<()> {
    let torus =
        "gaussian --set network.topology=torus --set network.agents=1e6 --set algorithm.step=auto";
    let mut contestants = vec![("one thread", "", 1), ("two threads", "", 2)];
    contestants.extend(mpi.then_some(("two ranks", "mpirun -n 2", 1)));
    for iterations in [1000, 5000] {
        println!("\nA torus of 10⁶ Gaussian agents, {iterations} iterations, start to report");
        let work = |&mut (_, launcher, threads): &mut _| {
            run(launcher, &format!("{torus} --set iterations={iterations} --threads {threads}"))
        };
        let seconds = race(&mut contestants, if iterations == 1000 { 5 } else { 3 }, work)?;
        for ((name, ..), own) in contestants.iter().zip(&seconds) {
            println!("{name:<12}{own:>6.2} s{:>7.2}×", seconds[0] / own);
        }
    }
    Ok(())
}
