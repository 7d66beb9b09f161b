//! The rules that put a weight on each edge.

mod fastest;

use std::fmt;
use std::str::FromStr;

use crate::{Error, Network, spectrum};

/// How much neighbours take from each other. What is left of a row stays on the diagonal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Rule {
    /// Wᵢⱼ = 1/(1 + max(dᵢ, dⱼ)) for the degrees d. It mixes on every connected graph.
    #[default]
    Metropolis,
    /// Wᵢⱼ = 1/max(dᵢ, dⱼ). It never mixes on a regular bipartite graph, such as an even ring.
    MetropolisHastings,
    /// Wᵢⱼ = 1/d_max. It never mixes on a regular bipartite graph either.
    MaxDegree,
    /// The mean of I and the Metropolis matrix, which has no negative eigenvalue.
    LazyMetropolis,
    /// Wᵢⱼ = 2/(λ₂ + λₙ) for the Laplacian's eigenvalues λ: the best weight for all edges to
    /// share. The diagonal may be negative. Where λ has no closed form, the limit is
    /// [`Self::BEST_CONSTANT_MAX_AGENTS`].
    BestConstant,
    /// The non-negative W of least SLEM, to within 10⁻⁶, for up to [`Self::FASTEST_MAX_AGENTS`]
    /// and [`Self::FASTEST_MAX_EDGES`].
    Fastest,
}

impl Rule {
    /// Every rule.
    pub const ALL: &[Self] = &[
        Self::Metropolis,
        Self::MetropolisHastings,
        Self::MaxDegree,
        Self::LazyMetropolis,
        Self::BestConstant,
        Self::Fastest,
    ];

    /// The names that parse, in the order of [`Self::ALL`].
    pub const NAMES: &[&str] = &[
        "metropolis",
        "metropolis-hastings",
        "max-degree",
        "lazy-metropolis",
        "best-constant",
        "fastest",
    ];

    /// The most agents for [`Self::BestConstant`] where it has to compute eigenvalues. An estimate
    /// would not do: the weight lies so close to instability that a small error can cross over.
    pub const BEST_CONSTANT_MAX_AGENTS: usize = 2000;

    /// The most agents for [`Self::Fastest`].
    pub const FASTEST_MAX_AGENTS: usize = 300;

    /// The most edges for [`Self::Fastest`], whose cost grows with their cube.
    pub const FASTEST_MAX_EDGES: usize = 1500;

    /// One weight an edge, by edge index. Both ends read the same number, so W is symmetric.
    pub(crate) fn edge_weights(self, network: &Network) -> Result<Vec<f64>, Error> {
        if network.edges() == 0 {
            return Ok(Vec::new());
        }
        let degrees = network.degrees();
        let by_busier_end = |weight: fn(f64) -> f64| {
            network.endpoints().map(|(i, j)| weight(degrees[i].max(degrees[j]) as f64)).collect()
        };
        let constant = |weight: f64| vec![weight; network.edges()];
        Ok(match self {
            Self::Metropolis => by_busier_end(|degree| 1.0 / (1.0 + degree)),
            Self::MetropolisHastings => by_busier_end(|degree| 1.0 / degree),
            Self::MaxDegree => constant(1.0 / degrees.iter().copied().fold(1, usize::max) as f64),
            Self::LazyMetropolis => by_busier_end(|degree| 0.5 / (1.0 + degree)),
            Self::BestConstant => {
                let laplacian = match network.laplacian_range() {
                    Some(closed_form) => closed_form,
                    None => {
                        self.check_size("agents", network.nodes(), Self::BEST_CONSTANT_MAX_AGENTS)?;
                        spectrum::laplacian_range(network)?
                    }
                };
                constant(2.0 / (laplacian.second + laplacian.largest))
            }
            Self::Fastest => {
                self.check_size("agents", network.nodes(), Self::FASTEST_MAX_AGENTS)?;
                self.check_size("edges", network.edges(), Self::FASTEST_MAX_EDGES)?;
                fastest::edge_weights(network, Self::LazyMetropolis.edge_weights(network)?)?
            }
        })
    }

    fn check_size(self, things: &'static str, count: usize, most: usize) -> Result<(), Error> {
        if count > most {
            return Err(Error::TooLargeForRule { rule: self, things, count, most });
        }
        Ok(())
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(Self::NAMES[*self as usize])
    }
}

impl FromStr for Rule {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let position = Self::NAMES.iter().position(|&known| known == name);
        position.map(|k| Self::ALL[k]).ok_or_else(|| Error::UnknownRule(name.to_owned()))
    }
}
