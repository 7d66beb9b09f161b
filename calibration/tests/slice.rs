//! A few of the calibration's experiments.

use pfd_calibration::{Outcome, Tally};
use rayon::prelude::*;

#[test]
fn the_verdicts_on_a_slice_of_random_experiments_come_true() {
    let outcome = |seed: u64| Outcome::of(seed, "", false).unwrap();
    let outcomes: Vec<_> = (0..80).into_par_iter().map(outcome).collect();
    let faults = Vec::from_iter(outcomes.iter().filter(|outcome| outcome.fault.is_some()));
    assert!(faults.is_empty(), "{faults:#?}");
    // Adam is always undecided.
    let is_plain = |outcome: &&Outcome| outcome.drawn.traits().all(|name| name != "with Adam");
    let tally = Tally::of(outcomes.iter().filter(is_plain));
    assert!(tally.no > 0 && tally.undecided <= 8 && 10 * tally.warned <= tally.yes, "{tally:?}");
}
