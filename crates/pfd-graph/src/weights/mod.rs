//! The sparse mixing matrix.

mod by_rule;
mod directed;
mod fastest;
mod stationary;

use faer::Mat;
use petgraph::visit::EdgeRef;
pub use stationary::Stationary;

use crate::{Error, Network, Rule};

/// A matrix W whose rows sum to 1 and that is zero off the edges of a network, in compressed sparse
/// rows. It is symmetric unless it [is directed](Self::is_directed).
#[derive(Clone, Debug, PartialEq)]
pub struct Weights {
    row_starts: Vec<usize>,
    columns: Vec<u32>,
    entries: Vec<f64>,
    /// The least and the second largest eigenvalue, where a formula gives them.
    pub(crate) closed_form: Option<[f64; 2]>,
    is_directed: bool,
    is_even: bool,
    /// What [`Self::shares`] gives in place of equal ones.
    pub(crate) own_shares: Option<Box<Self>>,
}

impl Weights {
    /// Weighs the edges of a network by a rule. A directed network takes only the default one, under
    /// which each agent takes the plain mean of itself and those that it hears.
    pub fn new(network: &Network, rule: Rule) -> Result<Self, Error> {
        match network.is_directed() {
            false => Ok(Self::from_edge_weights(network, &rule.edge_weights(network)?)),
            true if rule == Rule::default() => {
                Ok(Self::plain_mean(network.nodes(), network.arcs()))
            }
            true => Err(Error::UndirectedRule(rule)),
        }
    }

    pub(crate) fn from_edge_weights(network: &Network, edge_weights: &[f64]) -> Self {
        let graph = network.graph();
        let stored = network.nodes() + 2 * network.edges();
        let mut row_starts = vec![0];
        let mut columns = Vec::with_capacity(stored);
        let mut entries = Vec::with_capacity(stored);
        let mut row = Vec::new();
        for node in graph.node_indices() {
            let edges = graph.edges(node);
            row.extend(edges.map(|e| (e.target().index() as u32, edge_weights[e.id().index()])));
            let kept = own_weight(&mut row);
            row.push((node.index() as u32, kept));
            row.sort_unstable_by_key(|&(column, _)| column);
            for (column, weight) in row.drain(..) {
                columns.push(column);
                entries.push(weight);
            }
            row_starts.push(columns.len());
        }
        let closed_form = closed_form(network, edge_weights);
        Self {
            row_starts,
            columns,
            entries,
            closed_form,
            is_directed: false,
            is_even: false,
            own_shares: None,
        }
    }

    /// What is left when a process lets go of all rows: the number of agents. Its row starts are
    /// zeros that nothing writes, so they take no resident memory.
    #[doc(hidden)]
    pub fn without_rows(agents: usize) -> Self {
        Self {
            row_starts: vec![0; agents + 1],
            columns: Vec::new(),
            entries: Vec::new(),
            closed_form: None,
            is_directed: false,
            is_even: false,
            own_shares: None,
        }
    }

    /// The number of agents.
    pub fn agents(&self) -> usize {
        self.row_starts.len() - 1
    }

    /// The columns of one row, ascending and with the diagonal among them, and their weights.
    ///
    /// Agents with neighbourhoods of the same shape have the same weights, bit for bit. The
    /// exceptions are [`Rule::Fastest`] and own matrices, which weigh each edge by itself.
    #[inline]
    pub fn row(&self, agent: usize) -> (&[u32], &[f64]) {
        let span = self.row_starts[agent]..self.row_starts[agent + 1];
        (&self.columns[span.clone()], &self.entries[span])
    }

    /// Wᵢⱼ, which is 0 off the edges.
    pub fn get(&self, i: usize, j: usize) -> f64 {
        let (columns, weights) = self.row(i);
        columns.binary_search(&(j as u32)).map_or(0.0, |k| weights[k])
    }

    /// One round of mixing, outᵢ = Σⱼ Wᵢⱼ·valuesⱼ, in O(edges·width).
    ///
    /// # Panics
    /// Unless both slices hold `width` numbers for each agent, agent after agent.
    pub fn mix(&self, values: &[f64], width: usize, out: &mut [f64]) {
        assert_eq!(values.len(), self.agents() * width, "`values` needs `width` numbers an agent");
        assert_eq!(out.len(), values.len(), "`out` needs `width` numbers an agent");
        for agent in 0..self.agents() {
            let mixed = &mut out[agent * width..][..width];
            mixed.fill(0.0);
            let (columns, weights) = self.row(agent);
            for (&neighbour, weight) in columns.iter().zip(weights) {
                let theirs = &values[neighbour as usize * width..][..width];
                for (sum, value) in mixed.iter_mut().zip(theirs) {
                    *sum += weight * value;
                }
            }
        }
    }

    /// W with its zeros written out, which takes memory quadratic in the number of agents.
    pub fn to_dense(&self) -> Mat<f64> {
        let mut dense = Mat::zeros(self.agents(), self.agents());
        for agent in 0..self.agents() {
            for (column, weight) in self.entries_of(agent) {
                dense[(agent, column)] = weight;
            }
        }
        dense
    }

    /// [`Self::row`], as pairs of a column and its weight.
    pub(crate) fn entries_of(&self, agent: usize) -> impl Iterator<Item = (usize, f64)> {
        let (columns, weights) = self.row(agent);
        columns.iter().zip(weights).map(|(&column, &weight)| (column as usize, weight))
    }

    /// The number of stored entries, which is the cost of mixing one number an agent.
    pub fn stored(&self) -> usize {
        self.entries.len()
    }
}

/// 1 − Σⱼ Wᵢⱼ over the neighbours, written as an even share plus what each falls short of it, so
/// that an evenly shared row is even to the last bit.
fn own_weight(neighbours: &mut [(u32, f64)]) -> f64 {
    // Summing by size keeps the rounding independent of how the agents are numbered.
    neighbours.sort_unstable_by(|a, b| a.1.total_cmp(&b.1));
    let even_share = 1.0 / (1 + neighbours.len()) as f64;
    let kept = even_share + neighbours.iter().map(|(_, weight)| even_share - weight).sum::<f64>();
    // An agent that gives everything away keeps nothing, and not a rounding error of either sign.
    if kept.abs() < 1e-14 { 0.0 } else { kept }
}

/// With the same weight w > 0 on every edge, W = I − wL for the Laplacian L.
fn closed_form(network: &Network, edge_weights: &[f64]) -> Option<[f64; 2]> {
    let laplacian = network.laplacian_range()?;
    let (&w, others) = edge_weights.split_first()?;
    let uniform = w > 0.0 && others.iter().all(|&other| other == w);
    uniform.then_some([1.0 - w * laplacian.largest, 1.0 - w * laplacian.second])
}
