//! The eigenvalues, which may be complex, of a matrix whose rows sum to 1.

use std::f64::consts::TAU;

use faer::{Mat, c64};
use pfd_core::dense::eigenvalues;

use super::{ROUNDING, Spectrum};
use crate::{Error, Weights};

/// The most agents for the dense solver, which is slower without symmetry.
const DENSE_LIMIT: usize = 400;
/// The products with an entry that an estimate may take, and its least and most iterations.
const MOST_WORK: usize = 100_000_000;
const ITERATIONS: [usize; 2] = [20, 5000];

/// For a strongly connected network with a positive diagonal, which always mixes.
pub(super) fn of(weights: &Weights) -> Spectrum {
    let is_small = weights.agents() <= DENSE_LIMIT;
    let exact = circulant(weights).or_else(|| is_small.then(|| dense(weights.to_dense()))?);
    let spectrum = exact.unwrap_or_else(|| estimate(weights));
    Spectrum { slem: spectrum.slem.min(1.0 - f64::EPSILON), ..spectrum }
}

fn extremes(values: impl Iterator<Item = c64>) -> Spectrum {
    values.fold(Spectrum::SINGLE_AGENT, |all, value| Spectrum {
        slem: all.slem.max(value.norm()),
        smallest: all.smallest.min(value.re),
        ..all
    })
}

/// If every row is the first one shifted, the eigenvectors are the waves around the ring.
fn circulant(weights: &Weights) -> Option<Spectrum> {
    let (n, first) = (weights.agents(), Vec::from_iter(weights.entries_of(0)));
    let is_shifted = |i: usize| {
        weights.row(i).0.len() == first.len()
            && first.iter().all(|&(j, own)| (weights.get(i, (i + j) % n) - own).abs() < 1e-15)
    };
    let value = |waves: usize| {
        let turn = |hop: usize| TAU * (waves as u64 * hop as u64 % n as u64) as f64 / n as f64;
        first.iter().fold(c64::new(0.0, 0.0), |sum, &(hop, own)| sum + c64::cis(turn(hop)) * own)
    };
    (1..n).all(is_shifted).then(|| extremes((1..=n / 2).map(value)))
}

fn dense(matrix: Mat<f64>) -> Option<Spectrum> {
    let mut values = eigenvalues(matrix.as_ref())?;
    let distance = |&k: &usize| (values[k] - 1.0).norm();
    let consensus = (0..values.len()).min_by(|a, b| distance(a).total_cmp(&distance(b)))?;
    values.swap_remove(consensus);
    Some(extremes(values.into_iter()))
}

/// The rate at which one disagreement shrinks in the end, and Gershgorin's bound on the real parts.
fn estimate(weights: &Weights) -> Spectrum {
    let n = weights.agents();
    let iterations = (MOST_WORK / weights.stored()).clamp(ITERATIONS[0], ITERATIONS[1]);
    // Any start will do that has a part along every eigenvector.
    let mut values = Vec::from_iter((0..n).map(|i| ((i as f64).powi(2)).sin()));
    let (mut next, mut late_logs) = (values.clone(), 0.0);
    for iteration in 0..iterations {
        weights.mix(&values, 1, &mut next);
        let mean = next.iter().sum::<f64>() / n as f64;
        let size = next.iter().map(|value| (value - mean).powi(2)).sum::<f64>().sqrt().max(1e-300);
        values.iter_mut().zip(&next).for_each(|(value, next)| *value = (next - mean) / size);
        late_logs += if iteration < iterations / 2 { 0.0 } else { size.ln() };
    }
    let least_kept = (0..n).map(|i| weights.get(i, i)).fold(1.0, f64::min);
    Spectrum {
        slem: (late_logs / iterations.div_ceil(2) as f64).exp(),
        smallest: 2.0 * least_kept - 1.0,
        estimated: true,
    }
}

impl Spectrum {
    /// Refuses `rounds` that never bring agreement as they take turns, though together they are connected.
    pub fn check_sequence(rounds: &[Weights]) -> Result<(), Error> {
        let is_cautious = |round: &Weights| {
            let is_fit =
                |i: usize| round.get(i, i) > ROUNDING && round.row(i).1.iter().all(|&w| w >= 0.0);
            (0..round.agents()).all(is_fit)
        };
        if rounds.iter().all(is_cautious) {
            return Ok(());
        }
        if rounds[0].agents() > DENSE_LIMIT {
            return Err(Error::UncheckedSequence { most: DENSE_LIMIT });
        }
        let slem = dense(Weights::product(rounds)).ok_or(Error::NoConvergence)?.slem;
        if slem < 1.0 - 1e-9 {
            Ok(())
        } else {
            Err(Error::SequenceNeverMixes { slem: slem.max(1.0) })
        }
    }
}
