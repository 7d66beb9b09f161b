//! The topologies whose edges lead one way.

use crate::network::Edge;
use crate::{Error, Network, Topology};

pub(super) fn ring(agents: usize) -> Result<Network, Error> {
    Network::from_directed_edges(agents, (0..agents).map(|i| (i, (i + 1) % agents)))
}

/// All of its rounds, laid over each other.
pub(super) fn one_peer(agents: usize) -> Result<Network, Error> {
    Network::check_edge_count(agents as u64 * u64::from(hops(agents)))?;
    Network::from_directed_edges(agents, (0..hops(agents)).flat_map(|k| peers(agents, k)))
}

/// ⌈log₂n⌉, and 1 for a single agent.
fn hops(agents: usize) -> u32 {
    agents.next_power_of_two().ilog2().max(1)
}

/// Agent i hears agent i + 2ᵏ.
fn peers(agents: usize, k: u32) -> impl Iterator<Item = Edge> {
    (0..agents).map(move |i| ((i + (1 << k)) % agents, i))
}

impl Topology {
    /// The graphs that take turns in it: one, except in [`Self::OnePeer`].
    pub fn rounds(self, agents: usize) -> Result<Vec<Network>, Error> {
        if self != Self::OnePeer {
            return Ok(vec![Network::new(self, agents)?]);
        }
        Network::check_agent_count(agents)?;
        Network::check_edge_count(agents as u64 * u64::from(hops(agents)))?;
        (0..hops(agents)).map(|k| Network::from_directed_edges(agents, peers(agents, k))).collect()
    }
}
