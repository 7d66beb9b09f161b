//! A user's own weight matrix.

mod directed;

use std::collections::{HashMap, HashSet};

use crate::{Error, MatrixFault, Network, Weights, limits};

/// How far a row's sum may be from 1, and an entry from its mirror image. Single precision passes,
/// and six decimals do not.
const TOLERANCE: f64 = 5e-7;

/// A dense matrix that is square and symmetric, and whose rows sum to 1. Entries may be negative.
/// [`Self::directed`] gives one that need not be symmetric.
///
/// ```
/// use pfd_graph::{Matrix, Weights};
///
/// let matrix = Matrix::new(vec![vec![0.75, 0.25], vec![0.25, 0.75]])?;
/// let weights = Weights::from_matrix(&matrix.network()?, &matrix)?;
/// assert!((weights.spectrum()?.slem - 0.5).abs() < 1e-12);
/// # Ok::<(), pfd_graph::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Matrix {
    rows: Vec<Vec<f64>>,
    names: Option<Vec<String>>,
    is_directed: bool,
}

/// A test of one row.
type Check = fn(&Matrix, usize) -> Option<MatrixFault>;

impl Matrix {
    /// The most rows that a matrix may have.
    pub const MAX_ROWS: usize = limits::MAX_ROWS;

    /// Checks the rows, and names the first that is at fault.
    pub fn new(rows: Vec<Vec<f64>>) -> Result<Self, Error> {
        Self::checked(rows, false, &[Self::shape_fault, Self::sum_fault, Self::symmetry_fault])
    }

    fn checked(rows: Vec<Vec<f64>>, is_directed: bool, checks: &[Check]) -> Result<Self, Error> {
        if !(1..=Self::MAX_ROWS).contains(&rows.len()) {
            return Err(Error::RowCount(rows.len()));
        }
        let matrix = Self { rows, names: None, is_directed };
        matrix.check(checks).map(|()| matrix)
    }

    fn check(&self, checks: &[Check]) -> Result<(), Error> {
        for check in checks {
            for row in 0..self.agents() {
                if let Some(fault) = check(self, row) {
                    return Err(Error::Matrix { row: row + 1, fault });
                }
            }
        }
        Ok(())
    }

    /// The mean of matrices that take turns, which has the edges of all. Their agents are matched
    /// by name, and come in the order of the first that has names.
    pub fn mean(rounds: &[Self]) -> Result<Self, Error> {
        let named = rounds.iter().find(|round| round.own_names().is_some());
        let first = named.or(rounds.first()).ok_or(Error::RowCount(0))?;
        let n = first.agents();
        let agents = Network::from_edges(n, [])?.with_names(first.names.clone());
        let mut rows = vec![vec![0.0; n]; n];
        for round in rounds {
            if round.agents() != n {
                return Err(Error::MatrixSize { rows: round.agents(), agents: n });
            }
            let row_of = round.rows_of(&agents)?;
            for (sums, &i) in rows.iter_mut().zip(&row_of) {
                let entries = sums.iter_mut().zip(&row_of);
                entries.for_each(|(sum, &j)| *sum += round.rows[i][j] / rounds.len() as f64);
            }
        }
        let is_directed = rounds.iter().any(|round| round.is_directed);
        Ok(Self { rows, names: first.names.clone(), is_directed })
    }

    /// The number of rows.
    pub fn agents(&self) -> usize {
        self.rows.len()
    }

    /// The network with an edge wherever the matrix is not zero.
    pub fn network(&self) -> Result<Network, Error> {
        let network = match self.is_directed {
            true => Network::from_directed_edges(self.agents(), self.arcs()),
            false => Network::from_edges(self.agents(), self.links()),
        };
        Ok(network?.with_names(self.names.clone()))
    }

    /// Names the agents, in the order of the rows.
    pub fn named(self, names: Vec<String>) -> Result<Self, Error> {
        if names.len() != self.agents() {
            return Err(Error::MatrixNames(None));
        }
        Self::check_distinct(&names)?;
        Ok(Self { names: Some(names), ..self })
    }

    pub(crate) fn check_distinct(names: &[String]) -> Result<(), Error> {
        let mut seen = HashSet::new();
        let repeated = names.iter().find(|name| !seen.insert(*name));
        repeated.map_or(Ok(()), |name| Err(Error::MatrixNames(Some(name.clone()))))
    }

    /// Its names, unless they only count the rows.
    pub(crate) fn own_names(&self) -> Option<&[String]> {
        self.names.as_deref().filter(|names| !only_count(names))
    }

    pub(crate) fn links(&self) -> impl Iterator<Item = (usize, usize)> {
        let pairs = (0..self.agents()).flat_map(|i| (i + 1..self.agents()).map(move |j| (i, j)));
        pairs.filter(|&(i, j)| self.weight(i, j) != 0.0)
    }

    fn weight(&self, i: usize, j: usize) -> f64 {
        self.rows[i][j].midpoint(self.rows[j][i])
    }

    /// Each agent's row: by name, or in order if the matrix or the network only counts its agents.
    fn rows_of(&self, network: &Network) -> Result<Vec<usize>, Error> {
        if let (Some(own), Some(nodes)) = (&self.names, network.names()) {
            let mut rows: HashMap<&String, usize> = own.iter().zip(0..).collect();
            let row =
                |name: &String| rows.remove(name).ok_or_else(|| Error::NoRowFor(name.clone()));
            let by_name: Result<_, _> = nodes.iter().map(row).collect();
            let is_numbered = |name: &String| name.parse::<f64>().is_ok();
            let may_go_in_order =
                only_count(own) || only_count(nodes) && !own.iter().any(is_numbered);
            if by_name.is_ok() || !may_go_in_order {
                return by_name;
            }
        }
        Ok((0..self.agents()).collect())
    }

    fn shape_fault(&self, row: usize) -> Option<MatrixFault> {
        let entries = self.rows[row].len();
        let rows = self.agents();
        if entries != rows {
            return Some(MatrixFault::Length { entries, rows });
        }
        let column = self.rows[row].iter().position(|entry| !entry.is_finite())?;
        Some(MatrixFault::NotFinite { column: column + 1 })
    }

    fn sum_fault(&self, row: usize) -> Option<MatrixFault> {
        let entries = &self.rows[row];
        let sum: f64 = entries.iter().sum();
        let error = (sum - 1.0).abs();
        if error <= TOLERANCE {
            return None;
        }
        let terms = entries.iter().filter(|&&entry| entry != 0.0).count() as f64;
        let explains = |&decimals: &i32| decimals > 1 && error < terms * 0.1_f64.powi(decimals);
        Some(match decimals(entries).filter(explains) {
            Some(decimals) => MatrixFault::Rounded { sum, decimals },
            None => MatrixFault::Sum(sum),
        })
    }

    fn symmetry_fault(&self, row: usize) -> Option<MatrixFault> {
        (row + 1..self.agents()).find_map(|column| {
            let (entry, mirror) = (self.rows[row][column], self.rows[column][row]);
            let fault = MatrixFault::Asymmetric { column: column + 1, entry, mirror };
            ((entry - mirror).abs() > TOLERANCE).then_some(fault)
        })
    }
}

/// Whether the names are like `0, 1, 2` or R's `V1, V2, V3`.
pub(crate) fn only_count(names: &[String]) -> bool {
    let counts = |stem: &str, start: usize| {
        names.iter().zip(start..).all(|(name, k)| *name == format!("{stem}{k}"))
    };
    ["", "V", "X", "Var", "x", "column_"].iter().any(|stem| counts(stem, 0) || counts(stem, 1))
}

/// The fewest decimals that write all of `entries`, if a few do.
fn decimals(entries: &[f64]) -> Option<i32> {
    let is_whole = |value: f64| (value - value.round()).abs() < 1e-6;
    (0..=7).find(|&decimals| entries.iter().all(|entry| is_whole(entry * 10_f64.powi(decimals))))
}

impl Weights {
    /// Takes the weights from a matrix, which must be zero off the network's edges.
    ///
    /// The diagonal is computed again from the other entries, so that rows sum to 1 in full.
    pub fn from_matrix(network: &Network, matrix: &Matrix) -> Result<Self, Error> {
        if matrix.agents() != network.nodes() {
            return Err(Error::MatrixSize { rows: matrix.agents(), agents: network.nodes() });
        }
        let row_of = matrix.rows_of(network)?;
        if matrix.is_directed || network.is_directed() {
            return matrix.directed_weights(network, &row_of);
        }
        let ends = || network.endpoints().map(|(i, j)| (row_of[i], row_of[j]));
        let mut is_edge = vec![vec![false; matrix.agents()]; matrix.agents()];
        ends().for_each(|(i, j)| is_edge[i.min(j)][i.max(j)] = true);
        if let Some((i, j)) = matrix.links().find(|&(i, j)| !is_edge[i][j]) {
            let agent = |row| row_of.iter().position(|&other| other == row).unwrap_or(row);
            let ends = [i, j].map(|row| network.name(agent(row)).into_owned());
            let fault =
                MatrixFault::OffTheEdges { column: j + 1, entry: matrix.weight(i, j), ends };
            return Err(Error::Matrix { row: i + 1, fault });
        }
        let edge_weights: Vec<f64> = ends().map(|(i, j)| matrix.weight(i, j)).collect();
        Ok(Self::from_edge_weights(network, &edge_weights))
    }
}
