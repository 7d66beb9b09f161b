//! Networks whose nodes come as names, and the order in which those become agents.

use indexmap::IndexSet;

use super::{Edge, Network};
use crate::Error;

impl Network {
    /// Joins nodes by name. Directions, loops and repeats are ignored.
    ///
    /// If every name is a number, the agents are in ascending order. Otherwise they are in order
    /// of first appearance.
    pub fn from_named_edges<Name: AsRef<str>>(
        edges: impl IntoIterator<Item = (Name, Name)>,
    ) -> Result<Self, Error> {
        let mut roll = Roll::default();
        for (a, b) in edges {
            roll.join(a.as_ref(), b.as_ref())?;
        }
        roll.into_network()
    }

    /// Joins nodes by their positions in `names`. If every name is a number, the agents are in
    /// ascending order, and otherwise in the order of `names`.
    pub fn from_nodes(names: Vec<String>, edges: Vec<(usize, usize)>) -> Result<Self, Error> {
        if let Some(agent) = edges.iter().map(|&(a, b)| a.max(b)).find(|&end| end >= names.len()) {
            return Err(Error::NoSuchAgent { agent, agents: names.len() });
        }
        let number = |name: &String| name.parse().ok().filter(|value: &f64| value.is_finite());
        let numbers: Option<Vec<f64>> = names.iter().map(number).collect();
        let mut nodes: Vec<(usize, String)> = names.into_iter().enumerate().collect();
        if let Some(numbers) = numbers {
            nodes.sort_by(|(a, _), (b, _)| numbers[*a].total_cmp(&numbers[*b]));
        }
        let mut agent_at = vec![0; nodes.len()];
        for (agent, &(position, _)) in nodes.iter().enumerate() {
            agent_at[position] = agent;
        }
        let edges = edges.into_iter().map(|(a, b)| (agent_at[a], agent_at[b]));
        let network = Self::from_edges(nodes.len(), edges)?;
        Ok(network.with_names(Some(nodes.into_iter().map(|(_, name)| name).collect())))
    }
}

/// The names met so far, and the edges between them.
#[derive(Default)]
pub(crate) struct Roll {
    names: IndexSet<String>,
    edges: Vec<Edge>,
}

impl Roll {
    pub fn join(&mut self, a: &str, b: &str) -> Result<(), Error> {
        Network::check_edge_count(self.edges.len() as u64 + 1)?;
        let edge = (self.position(a), self.position(b));
        self.edges.push(edge);
        Network::check_agent_count(self.names.len())
    }

    pub fn into_network(self) -> Result<Network, Error> {
        Network::from_nodes(self.names.into_iter().collect(), self.edges)
    }

    fn position(&mut self, name: &str) -> usize {
        self.names.get_index_of(name).unwrap_or_else(|| self.names.insert_full(name.into()).0)
    }
}
