//! How much each agent counts in what row-stochastic matrices come to agree on.

use faer::Mat;
use pfd_core::dense::Lu;

use super::Weights;
use crate::spectrum::DENSE_LIMIT;

/// The products with an entry after which the iteration for a large network stops.
const MOST_WORK: usize = 400_000_000;
/// The error, in the sum over all agents, at which it has arrived.
const TOLERANCE: f64 = 1e-9;
/// The periods over which its rate is measured.
const STRIDE: usize = 32;
/// A solver's rounding error, below which a weight could be of either sign.
const LEAST: f64 = 1e-16;

/// The π with πᵀR = πᵀ, whose entries are positive and sum to 1.
#[derive(Clone, Debug, PartialEq)]
pub struct Stationary {
    /// Each agent's πᵢ.
    pub weights: Vec<f64>,
    /// Whether the iteration for a network of over 1000 agents stopped short of it.
    pub estimated: bool,
}

impl Stationary {
    /// For `rounds` that take turns and together are strongly connected, as the mean over a period.
    ///
    /// # Panics
    /// If there are none.
    pub fn of(rounds: &[Weights]) -> Self {
        let agents = rounds[0].agents();
        let mut phase = vec![1.0 / agents as f64; agents];
        if rounds.iter().all(Weights::is_doubly_stochastic) {
            return Self { weights: phase, estimated: false };
        }
        let mut estimated = false;
        if agents <= DENSE_LIMIT {
            // Adding 1 to every entry of I − Pᵀ makes it regular, and the sum of the solution 1.
            let product = Weights::product(rounds);
            let system =
                Mat::from_fn(agents, agents, |i, j| 1.0 + f64::from(i == j) - product[(j, i)]);
            let solution = Lu::of(system.as_ref()).solve_vector(&vec![1.0; agents]);
            phase = solution.iter().map(|weight| weight.max(LEAST)).collect();
        } else {
            estimated = !iterate(rounds, &mut phase);
        }
        let mut weights = vec![0.0; agents];
        for round in rounds.iter().rev() {
            phase = earlier(round, &phase);
            let parts = weights.iter_mut().zip(&phase);
            parts.for_each(|(sum, weight)| *sum += weight.max(LEAST) / rounds.len() as f64);
        }
        Self { weights, estimated }
    }
}

/// Rᵀ·`later`.
fn earlier(round: &Weights, later: &[f64]) -> Vec<f64> {
    let mut sums = vec![0.0; later.len()];
    for (i, own) in later.iter().enumerate() {
        round.entries_of(i).for_each(|(j, weight)| sums[j] += own * weight);
    }
    sums
}

/// Takes `phase` back through whole periods, and says whether it came to rest.
fn iterate(rounds: &[Weights], phase: &mut Vec<f64>) -> bool {
    let work = STRIDE * rounds.iter().map(Weights::stored).sum::<usize>();
    let mut last_change = 0.0;
    for _ in 0..(MOST_WORK / work).max(2) {
        let before = phase.clone();
        for round in (0..STRIDE).flat_map(|_| rounds.iter().rev()) {
            *phase = earlier(round, phase);
        }
        let change: f64 = before.iter().zip(&*phase).map(|(a, b)| (a - b).abs()).sum();
        // What is still to come is a geometric series.
        if change < 1e-14 || change < TOLERANCE * (1.0 - change / last_change) {
            return true;
        }
        last_change = change;
    }
    false
}

impl Weights {
    /// The matrix of all `rounds` in turn.
    pub(crate) fn product(rounds: &[Self]) -> Mat<f64> {
        let n = rounds[0].agents();
        let mut rows = Vec::from_iter((0..n * n).map(|k| f64::from(k % (n + 1) == 0)));
        let mut next = rows.clone();
        for round in rounds {
            round.mix(&rows, n, &mut next);
            std::mem::swap(&mut rows, &mut next);
        }
        Mat::from_fn(n, n, |i, j| rows[i * n + j])
    }
}
