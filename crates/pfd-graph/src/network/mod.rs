//! The graph of which agents can communicate.

mod direction;
mod laplacian;
mod named;
mod parts;

use std::borrow::Cow;

pub(crate) use laplacian::{LaplacianRange, eigenvalues};
pub(crate) use named::NamedNodes;
pub(crate) use parts::connects;
use petgraph::EdgeType;
use petgraph::graph::{Graph, IndexType, NodeIndex, UnGraph};
use petgraph::visit::EdgeRef;

use crate::{Error, limits};

/// The two agents at the ends of an edge.
pub(crate) type Edge = (usize, usize);

/// A graph without loops or repeated edges, undirected unless it [says so](Self::is_directed). Node i is agent i.
///
/// A [`Topology`](crate::Topology) is always connected. Other networks need not be, so that they
/// can serve as single rounds of a changing graph: see [`Self::check_connected`].
#[derive(Clone, Debug)]
pub struct Network {
    graph: UnGraph<(), ()>,
    names: Option<Vec<String>>,
    laplacian_range: Option<LaplacianRange>,
    /// The edges that were given in one direction only, from sender to receiver, in ascending order.
    one_way: Vec<Edge>,
    is_directed: bool,
}

/// The same agents, under the same names, with the same edges in the same order.
impl PartialEq for Network {
    fn eq(&self, other: &Self) -> bool {
        self.nodes() == other.nodes()
            && self.names == other.names
            && self.is_directed == other.is_directed
            && self.arcs().eq(other.arcs())
    }
}

impl Network {
    /// The most agents that a network may have.
    pub const MAX_AGENTS: usize = limits::MAX_AGENTS;

    /// The most edges that a network may have. With their weights they take about a gigabyte.
    pub const MAX_EDGES: usize = limits::MAX_EDGES;

    /// Joins agents that are numbered from 0. Directions, loops and repeats are ignored.
    pub fn from_edges(
        agents: usize,
        edges: impl IntoIterator<Item = (usize, usize)>,
    ) -> Result<Self, Error> {
        Self::check_agent_count(agents)?;
        let mut links = Vec::new();
        for (i, j) in edges {
            if i.max(j) >= agents {
                return Err(Error::NoSuchAgent { agent: i.max(j), agents });
            }
            if i != j {
                Self::check_edge_count(links.len() as u64 + 1)?;
                links.push((i.min(j), i.max(j)));
            }
        }
        links.sort_unstable();
        links.dedup();
        Ok(Self::from_distinct_edges(agents, links.len(), links))
    }

    /// Takes the shape of a petgraph graph, whose node indices become the agents' numbers.
    /// Weights, directions, loops and repeats are ignored.
    pub fn from_petgraph<N, E, Direction: EdgeType, Index: IndexType>(
        graph: &Graph<N, E, Direction, Index>,
    ) -> Result<Self, Error> {
        let ends = graph.edge_references().map(|e| (e.source().index(), e.target().index()));
        Self::from_edges(graph.node_count(), ends)
    }

    /// The number of agents.
    pub fn nodes(&self) -> usize {
        self.graph.node_count()
    }

    /// The number of links, each counted once.
    pub fn edges(&self) -> usize {
        self.graph.edge_count()
    }

    /// What an agent is called: its node's name, or else its number.
    pub fn name(&self, agent: usize) -> Cow<'_, str> {
        let given = self.names().and_then(|names| names.get(agent));
        given.map_or_else(|| agent.to_string().into(), Cow::from)
    }

    /// Every agent's name, if they were given any.
    pub fn names(&self) -> Option<&[String]> {
        self.names.as_deref()
    }

    /// The graph itself, without directions, for petgraph's algorithms.
    pub fn graph(&self) -> &UnGraph<(), ()> {
        &self.graph
    }

    /// The two agents of every edge, by edge index.
    pub fn endpoints(&self) -> impl Iterator<Item = (usize, usize)> {
        self.graph.edge_references().map(|edge| (edge.source().index(), edge.target().index()))
    }

    /// Each agent's number of neighbours.
    pub fn degrees(&self) -> Vec<usize> {
        let mut degrees = vec![0; self.nodes()];
        for (i, j) in self.endpoints() {
            degrees[i] += 1;
            degrees[j] += 1;
        }
        degrees
    }

    /// The caller vouches that there is one name for each agent.
    pub(crate) fn with_names(self, names: Option<Vec<String>>) -> Self {
        Self { names, ..self }
    }

    /// λ₂ and λₙ, if they exist and have a closed form.
    pub(crate) fn laplacian_range(&self) -> Option<LaplacianRange> {
        self.laplacian_range
    }

    pub(crate) fn with_laplacian_range(self, range: LaplacianRange) -> Self {
        Self { laplacian_range: (self.nodes() > 1).then_some(range), ..self }
    }

    /// The caller vouches that the edges are within the limits, distinct and without loops.
    pub(crate) fn from_distinct_edges(
        agents: usize,
        edge_count: usize,
        edges: impl IntoIterator<Item = Edge>,
    ) -> Self {
        let mut graph = UnGraph::with_capacity(agents, edge_count);
        for _ in 0..agents {
            graph.add_node(());
        }
        for (i, j) in edges {
            graph.add_edge(NodeIndex::new(i), NodeIndex::new(j), ());
        }
        Self { graph, names: None, laplacian_range: None, one_way: Vec::new(), is_directed: false }
    }

    pub(crate) fn check_agent_count(agents: usize) -> Result<(), Error> {
        let allowed = (1..=Self::MAX_AGENTS).contains(&agents);
        if allowed { Ok(()) } else { Err(Error::AgentCount(agents)) }
    }

    pub(crate) fn check_edge_count(edges: u64) -> Result<usize, Error> {
        let allowed = edges <= Self::MAX_EDGES as u64;
        if allowed { Ok(edges as usize) } else { Err(Error::TooManyEdges(edges)) }
    }
}
