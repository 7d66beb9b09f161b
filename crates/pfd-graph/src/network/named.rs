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
        let mut named = NamedNodes::default();
        for (a, b) in edges {
            named.join(a.as_ref(), b.as_ref(), false)?;
        }
        named.into_network()
    }

    /// Joins nodes by their positions in `names`. If every name is a number, the agents are in
    /// ascending order, and otherwise in the order of `names`.
    pub fn from_nodes(names: Vec<String>, edges: Vec<(usize, usize)>) -> Result<Self, Error> {
        Self::in_order(names, edges, Vec::new())
    }

    /// [`Self::from_nodes`], with `arcs` from a sender to a receiver too. They are edges like the
    /// others until the network is made [directed](Self::directed); see [`Self::with_direction`].
    pub fn from_arcs(
        names: Vec<String>,
        mut edges: Vec<(usize, usize)>,
        mut arcs: Vec<(usize, usize)>,
    ) -> Result<Self, Error> {
        edges.sort_unstable();
        arcs.sort_unstable();
        let has = |links: &[Edge], link| links.binary_search(&link).is_ok();
        let is_one_way =
            |&(a, b): &Edge| !(has(&arcs, (b, a)) || has(&edges, (b, a)) || has(&edges, (a, b)));
        let one_way = arcs.iter().copied().filter(is_one_way).collect();
        // An arc and its way back are one edge, and count once towards the limit.
        edges.extend(arcs.iter().filter(|&&(a, b)| a <= b || !has(&arcs, (b, a))));
        drop(arcs);
        Self::in_order(names, edges, one_way)
    }

    /// Each of `one_way` must be among the `edges`.
    fn in_order(
        names: Vec<String>,
        edges: Vec<Edge>,
        mut one_way: Vec<Edge>,
    ) -> Result<Self, Error> {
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
        one_way.iter_mut().for_each(|arc| *arc = (agent_at[arc.0], agent_at[arc.1]));
        one_way.sort_unstable();
        let network = Self { one_way, ..Self::from_edges(nodes.len(), edges)? };
        Ok(network.with_names(Some(nodes.into_iter().map(|(_, name)| name).collect())))
    }
}

/// The names met so far, and the links between them.
#[derive(Default)]
pub(crate) struct NamedNodes {
    names: IndexSet<String>,
    pub edges: Vec<Edge>,
    pub arcs: Vec<Edge>,
}

impl NamedNodes {
    pub fn join(&mut self, a: &str, b: &str, directed: bool) -> Result<(), Error> {
        Network::check_edge_count((self.edges.len() + self.arcs.len()) as u64 + 1)?;
        let link = (self.position(a)?, self.position(b)?);
        (if directed { &mut self.arcs } else { &mut self.edges }).push(link);
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.names.is_empty()
    }

    pub fn into_network(self) -> Result<Network, Error> {
        Network::from_arcs(self.names.into_iter().collect(), self.edges, self.arcs)
    }

    /// Enters the name if it is new.
    pub fn position(&mut self, name: &str) -> Result<usize, Error> {
        let known = self.names.get_index_of(name);
        let position = known.unwrap_or_else(|| self.names.insert_full(name.into()).0);
        Network::check_agent_count(self.names.len()).map(|()| position)
    }
}
