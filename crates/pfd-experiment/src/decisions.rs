//! What records and outcomes ask of all agents' decisions.
//!
//! Sums over the agents are taken block by block, and the blocks' sums are added in order. The blocks
//! depend only on the numbers of agents and coordinates, so ranks that sum their own find the same bits.

use std::ops::{Deref, Range};
use std::sync::OnceLock;

use pfd_algo::metrics::{offsets, squared_distances};
use pfd_core::Rows;
use pfd_core::vector::add_scaled;

/// About the most numbers in a block, and so in a message between ranks.
const BLOCK: usize = 1 << 16;

/// The agents of each block, where each agent has `width` numbers.
pub(crate) fn blocks(agents: usize, width: usize) -> impl Iterator<Item = Range<usize>> {
    let len = (BLOCK / width.max(1)).max(1);
    (0..agents).step_by(len).map(move |start| start..agents.min(start + len))
}

/// All agents' decisions, or on the leader of a partitioned run perhaps only their sums and no rows.
pub(crate) struct Decisions<'a> {
    rows: &'a Rows,
    mean: OnceLock<Vec<f64>>,
    /// The consensus error and the largest size of a coordinate, where the rows are elsewhere.
    sums: Option<[f64; 2]>,
}

impl<'a> Decisions<'a> {
    pub fn of(rows: &'a Rows) -> Self {
        Self { rows, mean: OnceLock::new(), sums: None }
    }

    /// Decisions that are known only by these figures. `no_rows` gives their width.
    pub fn summed(no_rows: &'a Rows, mean: Vec<f64>, consensus_error: f64, largest: f64) -> Self {
        Self { rows: no_rows, mean: mean.into(), sums: Some([consensus_error, largest]) }
    }

    fn blocks(&self) -> impl Iterator<Item = &[f64]> {
        let (rows, stride) = (self.rows, self.rows.stride());
        blocks(rows.len(), rows.width())
            .map(move |block| &rows.padded()[block.start * stride..block.end * stride])
    }

    /// θ̄.
    pub fn mean(&self) -> &[f64] {
        self.mean.get_or_init(|| {
            let (first, mut total) = (&self.rows[0], vec![0.0; self.rows.width()]);
            self.blocks().for_each(|block| add_scaled(&mut total, 1.0, &offsets(block, first)));
            mean_from(first, total, self.rows.len())
        })
    }

    /// Σᵢ‖θᵢ − θ̄‖².
    pub fn consensus_error(&self) -> f64 {
        let add = |sum: f64, block: &[f64]| sum + squared_distances(block, self.mean());
        self.sums.map_or_else(|| self.blocks().fold(0.0, add), |[error, _]| error)
    }

    /// Whether any coordinate is larger. NaN exceeds every size.
    pub fn exceed(&self, size: f64) -> bool {
        let numbers = self.sums.as_ref().map_or(self.rows.padded(), |sums| &sums[1..]);
        !numbers.iter().all(|value| value.abs() <= size)
    }
}

impl Deref for Decisions<'_> {
    type Target = Rows;

    fn deref(&self) -> &Rows {
        self.rows
    }
}

/// θ̄ of so many `agents`, from the total of their [`offsets`].
pub(crate) fn mean_from(first: &[f64], mut total: Vec<f64>, agents: usize) -> Vec<f64> {
    total.iter_mut().zip(first).for_each(|(sum, first)| *sum = first + *sum / agents as f64);
    total
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The numbers 0 to n − 1 have the mean (n − 1)/2, and squared distances of n(n² − 1)/12 from it.
    #[test]
    fn sums_over_several_blocks() {
        for (agents, width) in [(70_001, 1), (30_000, 5), (3, 70_000)] {
            let rows = Rows::from_fn(agents, width, |agent, k| (agent + k) as f64);
            let (decisions, n) = (Decisions::of(&rows), agents as f64);
            assert!(blocks(agents, width).count() > 1);
            assert!((0..width).all(|k| decisions.mean()[k] == (n - 1.0) / 2.0 + k as f64));
            assert_eq!(decisions.consensus_error(), width as f64 * n * (n * n - 1.0) / 12.0);
        }
    }
}
