//! `cargo xtask bench`: pfd beside hand-written C, Numba, NumPy and JAX, and beside itself on more
//! features, agents, threads and ranks.
//!
//! What is compared takes turns, so that a busy moment cannot favour one side. The best turn counts.

mod commands;
mod peers;
mod scaling;

use std::time::Instant;

use peers::{Measurement, Peers};
use pfd_benches::{Result, Workload};

fn main() -> Result<()> {
    let mpi = match &std::env::args().skip(1).collect::<Vec<_>>()[..] {
        [] => false,
        [flag] if flag == "--mpi" => true,
        _ => return Err("the only argument is --mpi".into()),
    };
    let peers = Peers::prepare()?;
    against_peers(&peers)?;
    peers.python_method()?;
    scaling::features()?;
    scaling::methods()?;
    scaling::agents()?;
    scaling::threads()?;
    commands::sweep()?;
    commands::million_agents(mpi)
}

fn against_peers(peers: &Peers) -> Result<()> {
    println!("Million agent-steps a second on one thread ({})\n", pfd_core::simd::level());
    println!("{:<10}{:<8}{:>9}{:>14}{:>9}", "workload", "program", "rate", "pfd is faster", "‖θ̄‖");
    for (workload, iterations) in Workload::all()?.into_iter().zip([100_000, 10_000, 100_000]) {
        // Python is slow to start, but takes the best of three turns by itself each time.
        let (rival, turns, own_turns) =
            if let Workload::Gauss(_) = workload { ("numba", 5, 3) } else { ("c", 30, 1) };
        let (mut ours, mut theirs) = (Measurement::default(), Measurement::default());
        for _ in 0..turns {
            for _ in 0..own_turns {
                ours = ours.best(measure(&workload, iterations)?);
            }
            theirs = theirs.best(peers.measure(rival, &workload, iterations)?);
        }
        let print = |program: &str, Measurement { rate, norm }| {
            println!(
                "{:<10}{program:<8}{:>9.2}{:>13.2}×{norm:>8.2}",
                workload.name(),
                rate / 1e6,
                ours.rate / rate
            );
        };
        print("pfd", ours);
        print(rival, theirs);
        for program in ["numba", "numpy", "jax"].into_iter().filter(|&program| program != rival) {
            print(program, peers.measure(program, &workload, iterations / 5)?);
        }
    }
    println!(
        "The last rows of each workload run a fifth of the iterations, so their ‖θ̄‖ is an earlier one."
    );
    Ok(())
}

fn measure(workload: &Workload, iterations: u64) -> Result<Measurement> {
    let began = Instant::now();
    let norm = workload.run(iterations)?;
    Ok(Measurement {
        rate: (workload.steps() * iterations) as f64 / began.elapsed().as_secs_f64(),
        norm,
    })
}

/// The least seconds that `work` takes for each of the `contestants`, over several turns.
fn race<T>(
    contestants: &mut [T],
    turns: usize,
    mut work: impl FnMut(&mut T) -> Result<()>,
) -> Result<Vec<f64>> {
    let mut best = vec![f64::INFINITY; contestants.len()];
    for _ in 0..turns {
        for (contestant, best) in contestants.iter_mut().zip(&mut best) {
            let began = Instant::now();
            work(contestant)?;
            *best = best.min(began.elapsed().as_secs_f64());
        }
    }
    Ok(best)
}
