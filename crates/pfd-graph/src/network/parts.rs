//! Whether a network is connected.

use indexmap::IndexMap;
use petgraph::unionfind::UnionFind;

use super::{Edge, Network};
use crate::{Error, Parts};

impl Network {
    /// Refuses a network in which some agents cannot reach the others, and names its parts.
    /// A directed one must be strongly connected.
    pub fn check_connected(&self) -> Result<(), Error> {
        let Some(sets) = separate_parts(self.nodes(), self.endpoints()) else {
            return if self.is_directed { self.check_reach(self.arcs().collect()) } else { Ok(()) };
        };
        let mut parts = IndexMap::<usize, Vec<String>>::new();
        for (agent, part) in sets.into_labeling().into_iter().enumerate() {
            parts.entry(part).or_default().push(self.name(agent).into_owned());
        }
        Err(Error::Disconnected(Parts(parts.into_values().collect())))
    }
}

/// Whether the edges let every agent reach every other.
pub(crate) fn connects(agents: usize, edges: impl Iterator<Item = Edge>) -> bool {
    separate_parts(agents, edges).is_none()
}

/// The sets of agents that reach each other, if there is more than one.
fn separate_parts(agents: usize, edges: impl Iterator<Item = Edge>) -> Option<UnionFind<usize>> {
    let mut sets = UnionFind::new(agents);
    let merges = edges.filter(|&(i, j)| sets.union(i, j)).count();
    (merges + 1 != agents).then_some(sets)
}
