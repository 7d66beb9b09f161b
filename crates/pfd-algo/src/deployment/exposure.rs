//! Users who see other agents' decisions.

use std::sync::Arc;

use pfd_core::Rows;
use pfd_core::vector::add_scaled;
use pfd_graph::Weights;

use super::Deployment;
use crate::{Error, Round};

/// Population i reacts to Σⱼ Cᵢⱼθⱼ, where each row of C is an average. Agents who agree do not
/// notice it; independent ones then play a game.
#[derive(Clone, Debug)]
pub struct Exposure {
    /// `None` if all entries are 1/n.
    rows: Option<Arc<[SparseRow]>>,
    agents: usize,
}

/// The entries (j, Cᵢⱼ) that are not 0.
type SparseRow = Vec<(usize, f64)>;

impl Exposure {
    /// One population for all, which reacts to θ̄ (Piliouras and Yu, 2022).
    pub fn everyone(agents: usize) -> Self {
        Self { rows: None, agents }
    }

    /// Each population reacts to the plain mean over its agent and that agent's neighbours.
    pub fn neighbours(weights: &Weights) -> Self {
        let row = |(columns, _): (&[u32], _)| {
            columns.iter().map(|&j| (j as usize, 1.0 / columns.len() as f64)).collect()
        };
        Self {
            agents: weights.agents(),
            rows: Some((0..weights.agents()).map(|agent| row(weights.row(agent))).collect()),
        }
    }

    /// Any square C whose rows are not negative and sum to 1 (Narang and others, 2022).
    pub fn matrix(rows: &[Vec<f64>]) -> Result<Self, Error> {
        for row in rows {
            pfd_core::Error::check_length("each row of the matrix", row.len(), rows.len())?;
        }
        let nonzero = |row: &Vec<f64>| {
            row.iter().copied().enumerate().filter(|&(_, entry)| entry != 0.0).collect()
        };
        Self::sparse(rows.iter().map(nonzero).collect())
    }

    /// [`Self::matrix`] from each row's entries (j, Cᵢⱼ). Those left out are 0.
    pub fn sparse(rows: Vec<Vec<(usize, f64)>>) -> Result<Self, Error> {
        let check = |row: &SparseRow| {
            for &(j, entry) in row {
                pfd_core::Error::check("each column", j as f64, j < rows.len(), "an agent")?;
                pfd_core::Error::check("each entry", entry, entry >= 0.0, "at least 0")?;
            }
            let sum = row.iter().fold(0.0, |sum, (_, entry)| sum + entry);
            pfd_core::Error::check("the sum of each row", sum, (sum - 1.0).abs() < 1e-9, "1")
        };
        for (agent, row) in rows.iter().enumerate() {
            check(row).map_err(|cause| Error::Exposure { agent, name: None, cause })?;
        }
        Ok(Self { agents: rows.len(), rows: Some(rows.into()) })
    }

    /// ‖Cᵢ‖₂, the length of one agent's row.
    pub fn row_norm(&self, agent: usize) -> f64 {
        let squares = |rows: &Arc<[SparseRow]>| rows[agent].iter().map(|(_, c)| c * c).sum();
        self.rows.as_ref().map_or(1.0 / self.agents as f64, squares).sqrt()
    }

    /// seen ← C·offered.
    pub fn apply(&self, offered: &Rows, seen: &mut Rows) {
        let Some(rows) = &self.rows else {
            let mean = offered.mean();
            return seen.iter_mut().for_each(|seen| seen.copy_from_slice(&mean));
        };
        for (seen, row) in seen.iter_mut().zip(rows.iter()) {
            seen.fill(0.0);
            row.iter().for_each(|&(j, share)| add_scaled(seen, share, &offered[j]));
        }
    }
}

impl Deployment for Exposure {
    fn show(&mut self, _: &Round, offered: &Rows, seen: &mut Rows) -> bool {
        self.apply(offered, seen);
        true
    }

    fn agents(&self) -> Option<usize> {
        Some(self.agents)
    }
}
