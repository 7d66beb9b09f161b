//! A user's own matrix for a directed network. Entry ij weighs what agent j sends to agent i.

use super::{Matrix, TOLERANCE};
use crate::{Error, MatrixFault, Network, Weights};

impl Matrix {
    /// A matrix that need not be symmetric. It has no negative entry and a positive diagonal. If its
    /// rows sum to 1, agents average with it, and if its columns do, they [split](Weights::shares)
    /// their values by it. One of the two must hold.
    pub fn directed(rows: Vec<Vec<f64>>) -> Result<Self, Error> {
        let matrix = Self::checked(rows, true, &[Self::shape_fault])?;
        matrix.check_directed().map(|()| matrix)
    }

    fn check_directed(&self) -> Result<(), Error> {
        self.check(&[Self::sign_fault])?;
        match self.check(&[Self::sum_fault]) {
            Err(_) if self.has_unit_columns() => Ok(()),
            Err(Error::Matrix { row, fault: MatrixFault::Sum(sum) }) => {
                Err(Error::Matrix { row, fault: MatrixFault::NeitherSum(sum) })
            }
            other => other,
        }
    }

    fn sign_fault(&self, row: usize) -> Option<MatrixFault> {
        let mut entries = self.rows[row].iter().enumerate();
        let (column, &entry) =
            entries.find(|&(j, &entry)| entry < 0.0 || j == row && entry == 0.0)?;
        Some(MatrixFault::Sign { column: column + 1, entry })
    }

    fn has_unit_columns(&self) -> bool {
        let sum = |j: usize| self.rows.iter().map(|row| row[j]).sum::<f64>();
        (0..self.agents()).all(|j| (sum(j) - 1.0).abs() <= TOLERANCE)
    }

    /// Every sender's row with its receiver's.
    pub(super) fn arcs(&self) -> impl Iterator<Item = (usize, usize)> {
        let pairs =
            (0..self.agents()).flat_map(|to| (0..self.agents()).map(move |from| (from, to)));
        pairs.filter(|&(from, to)| from != to && self.rows[to][from] != 0.0)
    }

    /// Its weights on a network in which agent i has the row `row_of[i]`.
    pub(super) fn directed_weights(
        &self,
        network: &Network,
        row_of: &[usize],
    ) -> Result<Weights, Error> {
        if !self.is_directed {
            self.check_directed()?;
        }
        let n = self.agents();
        let mut agent_of = vec![0; n];
        row_of.iter().enumerate().for_each(|(agent, &row)| agent_of[row] = agent);
        let mut is_arc = vec![false; n * n];
        network.arcs().for_each(|(from, to)| is_arc[row_of[from] * n + row_of[to]] = true);
        if let Some((from, to)) = self.arcs().find(|&(from, to)| !is_arc[from * n + to]) {
            let ends = [from, to].map(|row| network.name(agent_of[row]).into_owned());
            let fault =
                MatrixFault::OffTheArcs { column: from + 1, entry: self.rows[to][from], ends };
            return Err(Error::Matrix { row: to + 1, fault });
        }
        let links = || self.arcs().map(|(j, i)| (agent_of[i], agent_of[j], self.rows[i][j]));
        let mut weights = match self.check(&[Self::sum_fault]) {
            Ok(()) => or_even(Weights::from_links(n, links().collect())),
            Err(_) => Weights::plain_mean(n, links().map(|(to, from, _)| (from, to))),
        };
        let shares = || Weights::from_links(n, links().map(|(i, j, own)| (j, i, own)).collect());
        weights.own_shares = self.has_unit_columns().then(|| Box::new(or_even(shares())));
        Ok(weights)
    }
}

/// Rows of equal weights are those of the graph alone, also when links fail.
fn or_even(weights: Weights) -> Weights {
    let is_flat =
        |row: &[f64]| row.iter().all(|own| (own - 1.0 / row.len() as f64).abs() <= TOLERANCE);
    match (0..weights.agents()).all(|agent| is_flat(weights.row(agent).1)) {
        true => Weights::plain_mean(weights.agents(), weights.arcs()),
        false => weights,
    }
}
