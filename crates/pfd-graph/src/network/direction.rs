//! Edges that lead one way. An arc i → j means that i sends to j.

use super::{Edge, Network};
use crate::Error;

impl Network {
    /// The directed network with these arcs between agents that are numbered from 0.
    pub fn from_directed_edges(
        agents: usize,
        arcs: impl IntoIterator<Item = (usize, usize)>,
    ) -> Result<Self, Error> {
        let mut arcs = Vec::from_iter(arcs);
        arcs.sort_unstable();
        arcs.dedup();
        let has_way_back = |&(from, to): &Edge| arcs.binary_search(&(to, from)).is_ok();
        let one_way = arcs.iter().copied().filter(|arc| !has_way_back(arc)).collect();
        let edges = arcs.iter().copied().filter(|arc| arc.0 <= arc.1 || !has_way_back(arc));
        Ok(Self { one_way, is_directed: true, ..Self::from_edges(agents, edges)? })
    }

    /// Follows the directions that it was [given](Self::from_arcs). Any other edge is two arcs.
    pub fn directed(self) -> Self {
        Self { is_directed: true, ..self }
    }

    /// Whether its edges have directions.
    pub fn is_directed(&self) -> bool {
        self.is_directed
    }

    /// Every sender with its receiver. An edge without a direction comes both ways.
    pub fn arcs(&self) -> impl Iterator<Item = (usize, usize)> {
        let is_open = |&(from, to): &Edge| {
            !self.is_directed || self.one_way.binary_search(&(to, from)).is_err()
        };
        self.endpoints().flat_map(|(i, j)| [(i, j), (j, i)]).filter(is_open)
    }

    /// Refuses a network that was given with one-way edges, unless `directed` says how to read them.
    pub fn check_direction(&self, directed: Option<bool>) -> Result<(), Error> {
        match self.one_way.first() {
            Some(&(from, to)) if directed.is_none() && !self.is_directed => {
                Err(Error::OneWay([from, to].map(|agent| self.name(agent).into_owned())))
            }
            _ => Ok(()),
        }
    }

    /// [`Self::check_direction`], and then the network as `directed` states it.
    pub fn with_direction(self, directed: Option<bool>) -> Result<Self, Error> {
        self.check_direction(directed)?;
        Ok(Self { is_directed: directed.unwrap_or(self.is_directed), ..self })
    }

    /// Refuses `arcs` between its agents along which some agent cannot reach another.
    pub fn check_reach(&self, mut arcs: Vec<(usize, usize)>) -> Result<(), Error> {
        let refusal = |ends: [usize; 2]| {
            Err(Error::NotStronglyConnected(ends.map(|agent| self.name(agent).into_owned())))
        };
        if let Some(agent) = out_of_reach(self.nodes(), &mut arcs) {
            return refusal([0, agent]);
        }
        arcs.iter_mut().for_each(|arc| *arc = (arc.1, arc.0));
        out_of_reach(self.nodes(), &mut arcs).map_or(Ok(()), |agent| refusal([agent, 0]))
    }
}

/// The first agent to which no path leads from agent 0.
fn out_of_reach(agents: usize, arcs: &mut [Edge]) -> Option<usize> {
    arcs.sort_unstable();
    let mut is_reached = vec![false; agents];
    is_reached[0] = true;
    let mut pending = vec![0];
    while let Some(agent) = pending.pop() {
        let first = arcs.partition_point(|arc| arc.0 < agent);
        for &(_, to) in arcs[first..].iter().take_while(|arc| arc.0 == agent) {
            if is_reached.get(to) == Some(&false) {
                is_reached[to] = true;
                pending.push(to);
            }
        }
    }
    is_reached.iter().position(|is_reached| !is_reached)
}
