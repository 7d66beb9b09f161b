//! `cargo xtask calibrate`.

use std::error::Error;
use std::path::PathBuf;

use clap::Parser;
use pfd_calibration::{Outcome, Tally};
use rayon::prelude::*;

/// Holds the verdicts on random experiments against their runs, and prints the manual's table.
#[derive(Parser)]
#[command(name = "cargo xtask calibrate")]
struct Arguments {
    /// How many experiments to draw.
    #[arg(long, default_value_t = 3000)]
    experiments: u64,
    /// The seed of the first. The analysis was developed on seeds below 100000.
    #[arg(long, default_value_t = 1_000_000)]
    first_seed: u64,
    /// Try a grid of steps in every so many experiments; 0 for none.
    #[arg(long, default_value_t = 20)]
    grid_every: u64,
    /// Draw only experiments whose file has this text, such as "choco" or "momentum".
    #[arg(long, default_value = "")]
    with: String,
    /// Save the experiments that are not a plain, true "yes" or "no" in this folder, each under its seed.
    #[arg(long)]
    keep: Option<PathBuf>,
}

fn main() -> Result<(), Box<dyn Error + Send + Sync>> {
    let Arguments { experiments, first_seed, grid_every, with, keep } = Arguments::parse();
    let outcome = |index: u64| {
        Outcome::of(first_seed + index, &with, index.checked_rem(grid_every) == Some(0))
    };
    let outcomes: Vec<_> =
        (0..experiments).into_par_iter().map(outcome).collect::<Result<_, _>>()?;
    for Outcome { seed, drawn, verdict, fault, distance, .. } in &outcomes {
        let is_plain =
            fault.is_none() && verdict.expected_to_settle.is_some() && verdict.warnings.is_empty();
        if let Some(folder) = keep.as_ref().filter(|_| !is_plain) {
            drawn.save(&folder.join(seed.to_string()))?;
        }
        if fault.is_some() || keep.is_some() && !is_plain {
            let (forecast, warnings, caveats) =
                (verdict.expected_to_settle, &verdict.warnings, &verdict.caveats);
            eprintln!(
                "seed {seed}, {} on {}: {forecast:?} {warnings:.2?} {caveats:?}; fault {fault:?}, distance {distance:.2?}",
                drawn.method, drawn.problem
            );
        }
    }
    print!("{}", Tally::table(&outcomes));
    Ok(())
}
