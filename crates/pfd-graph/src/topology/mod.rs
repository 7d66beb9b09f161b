//! The named shapes of a network.

mod parameters;

use std::fmt;

pub use parameters::Parameters;

/// A family of connected graphs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "kebab-case"))]
#[non_exhaustive]
pub enum Topology {
    /// A path whose ends are joined.
    #[default]
    Ring,
    /// Agent i is joined to agent i + 1.
    Path,
    /// Agent 0 is joined to every other.
    Star,
    /// Every pair is joined.
    Complete,
    /// The most nearly square rectangle, no taller than wide, numbered row by row.
    /// For a prime number of agents it is a path.
    Grid,
    /// A grid whose rows and columns wrap around.
    Torus,
    /// Agents whose numbers differ in one bit are joined. There must be a power of two of them.
    Hypercube,
    /// Around a ring, each agent is joined to those 1, 2, 4, 8, … places away.
    Exponential,
    /// Each pair is joined with the same [probability](Parameters::probability).
    ErdosRenyi,
    /// Random points of the unit square are joined within a [radius](Parameters::radius).
    Geometric,
    /// Watts and Strogatz's ring of nearest neighbours, with some edges
    /// [rewired](Parameters::rewiring).
    SmallWorld,
    /// A random graph in which every agent has the same [degree](Parameters::degree).
    RandomRegular,
    /// Agent i sends to agent i + 1, and the last to the first.
    DirectedRing,
    /// In iteration t, agent i hears only agent i + 2^((t − 1) mod ⌈log₂n⌉). Its network has the
    /// arcs of all its [rounds](Self::rounds).
    OnePeer,
}

impl Topology {
    /// Every topology.
    pub const ALL: &[Self] = &[
        Self::Ring,
        Self::Path,
        Self::Star,
        Self::Complete,
        Self::Grid,
        Self::Torus,
        Self::Hypercube,
        Self::Exponential,
        Self::ErdosRenyi,
        Self::Geometric,
        Self::SmallWorld,
        Self::RandomRegular,
        Self::DirectedRing,
        Self::OnePeer,
    ];

    /// The names that parse, in the order of [`Self::ALL`].
    pub const NAMES: &[&str] = &[
        "ring",
        "path",
        "star",
        "complete",
        "grid",
        "torus",
        "hypercube",
        "exponential",
        "erdos-renyi",
        "geometric",
        "small-world",
        "random-regular",
        "directed-ring",
        "one-peer",
    ];

    /// The names of the [`Parameters`] that it reads, besides the seed.
    pub fn parameters(self) -> &'static [&'static str] {
        match self {
            Self::ErdosRenyi => &["probability"],
            Self::Geometric => &["radius"],
            Self::SmallWorld => &["degree", "rewiring"],
            Self::RandomRegular => &["degree"],
            _ => &[],
        }
    }

    /// Whether its edges lead one way.
    pub fn is_directed(self) -> bool {
        matches!(self, Self::DirectedRing | Self::OnePeer)
    }

    /// Whether the graph depends on the seed.
    pub fn is_random(self) -> bool {
        !self.parameters().is_empty()
    }
}

impl fmt::Display for Topology {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(Self::NAMES[*self as usize])
    }
}
