//! A network and its weights as a user asks for them, in a file or on a command line.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Arc;

use crate::{Error, FileFault, Matrix, Network, Parameters, Reading, Rule, Topology, Weights};

/// All that is needed to build a connected network and its weights.
#[derive(Clone, Debug, PartialEq)]
pub struct Blueprint {
    /// With `None`, the edges are a weight matrix's non-zero entries, or under a rule the default topology's.
    pub links: Option<Links>,
    /// By default as many as the graph file or the matrix has, or else [`Self::DEFAULT_AGENTS`].
    pub agents: Option<usize>,
    /// How the edges are weighed.
    pub weighting: Weighting,
}

/// Where the edges come from.
#[derive(Clone, Debug, PartialEq)]
pub enum Links {
    /// A named shape.
    Topology(Topology, Parameters),
    /// A graph file.
    File(PathBuf, Reading),
    /// A network that is already built.
    Network(Arc<Network>),
}

/// Where the weights come from. It parses from a rule's name, or the path of a file that exists.
#[derive(Clone, Debug, PartialEq)]
pub enum Weighting {
    /// A rule.
    Rule(Rule),
    /// A file that holds a matrix.
    File(PathBuf),
    /// A matrix.
    Matrix(Matrix),
}

/// Why a [`Blueprint`] cannot be built, and which setting to change.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{cause}")]
pub struct Refusal {
    /// `file`, `format`, `directed`, `agents`, `weights`, or one of [`Parameters::NAMES`].
    pub setting: &'static str,
    /// What is wrong.
    pub cause: Error,
}

impl Blueprint {
    /// The size of the paper's networks.
    pub const DEFAULT_AGENTS: usize = 25;

    /// Reads any files, and builds the network and its weights. The network must be connected,
    /// but the weights need not mix.
    pub fn build(&self) -> Result<(Network, Weights), Refusal> {
        let matrix = match &self.weighting {
            &Weighting::Rule(rule) => {
                let network = self.network(None)?;
                let weights = Weights::new(&network, rule).map_err(blame("weights"))?;
                return Ok((network, weights));
            }
            Weighting::File(path) => Cow::Owned(Matrix::read(path).map_err(blame("weights"))?),
            Weighting::Matrix(matrix) => Cow::Borrowed(matrix),
        };
        let mut network = self.network(Some(&matrix))?;
        if network.names().is_none() && network.nodes() == matrix.agents() {
            network = network.with_names(matrix.own_names().map(<[_]>::to_vec));
        }
        let weights = Weights::from_matrix(&network, &matrix).map_err(blame("weights"))?;
        if weights.is_directed() {
            network.check_reach(weights.arcs().collect()).map_err(blame("weights"))?;
        }
        Ok((network, weights))
    }

    fn network(&self, matrix: Option<&Matrix>) -> Result<Network, Refusal> {
        let agents = self.agents.or(matrix.map(Matrix::agents)).unwrap_or(Self::DEFAULT_AGENTS);
        let connected = |network: Network| network.check_connected().map(|()| network);
        let network = match (&self.links, matrix) {
            (&Some(Links::Topology(topology, parameters)), _) => {
                Network::with_parameters(topology, agents, &parameters).map_err(blame("agents"))
            }
            (Some(Links::File(path, reading)), _) => {
                let read = Network::read_as(path, *reading).and_then(connected);
                read.map_err(|cause| Refusal { setting: file_setting(&cause, reading), cause })
            }
            (Some(Links::Network(network)), _) => {
                connected(Network::clone(network)).map_err(blame("file"))
            }
            (None, Some(matrix)) => matrix.network().and_then(connected).map_err(blame("weights")),
            (None, None) => Network::new(Topology::default(), agents).map_err(blame("agents")),
        }?;
        if let Some(agents) = self.agents.filter(|&agents| agents != network.nodes()) {
            let allowed = format!("left out, or the {} that the network has", network.nodes());
            return Err(blame("agents")(Error::parameter("agents", allowed, agents)));
        }
        Ok(network)
    }
}

/// Attributes an error to `setting`, unless its kind points to another setting.
fn blame(setting: &'static str) -> impl Fn(Error) -> Refusal {
    move |cause| match cause {
        Error::Parameter { name, .. } | Error::NoConnectedDraw { parameter: name, .. } => {
            Refusal { setting: name, cause }
        }
        _ => Refusal { setting, cause },
    }
}

/// The setting to change when a graph file cannot be read.
fn file_setting(cause: &Error, reading: &Reading) -> &'static str {
    use FileFault::{Encoding, LookAlikes, RepeatedNode, TooLong, UnknownNode, Unreadable};
    match cause {
        Error::File { cause, .. } => file_setting(cause, reading),
        Error::OneWay(_) => "directed",
        Error::Text { fault: Unreadable(_) | TooLong | Encoding, .. } => "file",
        Error::Text { fault: LookAlikes(..) | RepeatedNode(_) | UnknownNode(_), .. } => "file",
        Error::Text { .. } => "format",
        // A list that is read in the wrong form mostly falls into parts.
        Error::Disconnected(_) if reading.format.is_none() => "format",
        _ => "file",
    }
}

impl FromStr for Weighting {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let path = Path::new(text);
        match text.parse() {
            Ok(rule) => Ok(Self::Rule(rule)),
            // A missing `w.csv` is better reported by whoever tries to read it.
            Err(_) if path.is_file() || path.extension().is_some() => Ok(Self::File(path.into())),
            // A caller may have taken a misspelt rule for a path, and put a folder before it.
            Err(_) => {
                let word = path.file_name().map_or(text.into(), |name| name.to_string_lossy());
                Err(Error::UnknownWeights(word.into_owned()))
            }
        }
    }
}
