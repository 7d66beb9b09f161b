//! The graph of each named topology.

mod directed;
mod fixed;
mod lattice;
mod random;

use lattice::{Ends, Lattice};

use crate::{Error, Network, Parameters, Topology};

impl Topology {
    /// About as many edges as it has, or a few more.
    pub(crate) fn expected_edges(self, agents: usize, parameters: &Parameters) -> f64 {
        let n = agents as f64;
        let degree = match self {
            Self::Ring | Self::Path | Self::Star | Self::DirectedRing => 2.0,
            Self::Grid | Self::Torus => 4.0,
            Self::Complete => n - 1.0,
            Self::Hypercube => n.log2(),
            Self::Exponential | Self::OnePeer => 2.0 * n.log2().ceil(),
            Self::ErdosRenyi => (n - 1.0) * parameters.probability,
            Self::Geometric => (n - 1.0) * random::chance_within(parameters.radius),
            Self::SmallWorld | Self::RandomRegular => parameters.degree as f64,
        };
        n * degree.min(n - 1.0) / 2.0
    }
}

impl Network {
    /// Builds the graph of a topology with its default parameters.
    pub fn new(topology: Topology, agents: usize) -> Result<Self, Error> {
        Self::with_parameters(topology, agents, &Parameters::for_agents(agents))
    }

    /// Builds the graph of a topology, in time and memory that are linear in its edges. Sizes
    /// beyond the limits are refused before any allocation.
    ///
    /// A random graph is drawn again until it is connected, and refused if that takes too long.
    pub fn with_parameters(
        topology: Topology,
        agents: usize,
        parameters: &Parameters,
    ) -> Result<Self, Error> {
        Self::check_agent_count(agents)?;
        let &Parameters { probability, radius, degree, rewiring, seed } = parameters;
        match topology {
            Topology::Ring => Ok(Lattice::single_row(agents, Ends::Joined).network()),
            Topology::Path => Ok(Lattice::single_row(agents, Ends::Open).network()),
            Topology::Star => Ok(fixed::star(agents)),
            Topology::Complete => fixed::complete(agents),
            Topology::Grid => Ok(Lattice::most_nearly_square(agents, Ends::Open).network()),
            Topology::Torus => Ok(Lattice::most_nearly_square(agents, Ends::Joined).network()),
            Topology::Hypercube => fixed::hypercube(agents),
            Topology::Exponential => fixed::exponential(agents),
            Topology::ErdosRenyi => random::erdos_renyi(agents, probability, seed),
            Topology::Geometric => random::geometric(agents, radius, seed),
            Topology::SmallWorld => random::small_world(agents, degree, rewiring, seed),
            Topology::RandomRegular => random::regular(agents, degree, seed),
            Topology::DirectedRing => directed::ring(agents),
            Topology::OnePeer => directed::one_peer(agents),
        }
    }
}
