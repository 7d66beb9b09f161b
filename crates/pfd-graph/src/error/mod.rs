//! What can go wrong in building or describing a network.

mod file;
mod matrix;
mod parts;

use std::fmt::Display;
use std::path::PathBuf;

pub use file::FileFault;
pub use matrix::MatrixFault;
pub use parts::Parts;

use crate::{Format, Rule, Topology, limits};

/// Why a network, its weights or its spectrum cannot be built.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The name is not one of [`Topology::NAMES`].
    #[error("unknown topology `{0}`; allowed: {allowed}", allowed = Topology::NAMES.join(", "))]
    UnknownTopology(String),

    /// The name is not one of [`Rule::NAMES`].
    #[error("unknown weight rule `{0}`; allowed: {allowed}", allowed = Rule::NAMES.join(", "))]
    UnknownRule(String),

    /// The name is not one of [`Format::NAMES`].
    #[error("unknown graph format `{0}`; allowed: {allowed}", allowed = Format::NAMES.join(", "))]
    UnknownFormat(String),

    /// The word is not one of [`Rule::NAMES`], and no file has that name.
    #[error(
        "`{0}` is neither a weight rule nor a file; the rules are {rules}",
        rules = Rule::NAMES.join(", ")
    )]
    UnknownWeights(String),

    /// There are no agents, or more than [`crate::Network::MAX_AGENTS`].
    #[error("a network must have from 1 to {max} agents, not {0}", max = limits::MAX_AGENTS)]
    AgentCount(usize),

    /// There would be more edges than [`crate::Network::MAX_EDGES`].
    #[error(
        "{0} edges are more than the limit of {max}; use fewer agents or a sparser network",
        max = limits::MAX_EDGES
    )]
    TooManyEdges(u64),

    /// A topology cannot be built with this value.
    #[error("{name} must be {allowed}, not {value}")]
    Parameter {
        /// `agents`, or one of [`Parameters::NAMES`](crate::Parameters::NAMES).
        name: &'static str,
        /// What it may be.
        allowed: String,
        /// What it is.
        value: String,
    },

    /// A random topology is too sparse to come out connected.
    #[error(
        "none of {draws} random graphs on {agents} agents was connected; raise the {parameter}"
    )]
    NoConnectedDraw {
        /// The parameter that is too small.
        parameter: &'static str,
        /// The number of agents.
        agents: usize,
        /// How many graphs were drawn.
        draws: usize,
    },

    /// An edge ends outside the network.
    #[error("an edge ends at agent {agent}, but there are {agents} agents, numbered from 0")]
    NoSuchAgent {
        /// The end.
        agent: usize,
        /// The number of agents.
        agents: usize,
    },

    /// Some agents cannot reach the others.
    #[error("the network is not connected, so its agents can never agree; it has {0}")]
    Disconnected(Parts),

    /// An edge leads from the first of these nodes to the second, and none leads back.
    #[error(
        "the graph is directed, with an edge from `{}` to `{}` and none back",
        .0[0], .0[1]
    )]
    OneWay([String; 2]),

    /// No path of arcs leads from the first of these nodes to the second.
    #[error(
        "the directed network is not strongly connected: no path leads from `{}` to `{}`, \
         so its agents can never agree",
        .0[0], .0[1]
    )]
    NotStronglyConnected([String; 2]),

    /// This rule gives symmetric weights, which a directed network cannot have.
    #[error(
        "`{0}` needs edges that go both ways; on a directed network, leave the rule out for \
         equal weights, or give a matrix"
    )]
    UndirectedRule(Rule),

    /// Some disagreement survives every period of a sequence.
    #[error("these rounds never mix: the SLEM of their product is {slem}, and must be below 1")]
    SequenceNeverMixes {
        /// The second-largest eigenvalue modulus.
        slem: f64,
    },

    /// A sequence is too large for the test of whether it mixes.
    #[error(
        "with more than {most} agents, each round needs a positive diagonal and no negative weight"
    )]
    UncheckedSequence {
        /// The most agents that are tested.
        most: usize,
    },

    /// Mixing does not shrink every disagreement.
    #[error(
        "this weight matrix never mixes: its SLEM is {slem}, and must be below 1; \
         `metropolis` mixes on every connected network"
    )]
    NeverMixes {
        /// The second-largest eigenvalue modulus.
        slem: f64,
    },

    /// A rule would take too long on this network.
    #[error(
        "`{rule}` is limited to {most} {things}, and this network has {count}; \
         `metropolis` works at any size"
    )]
    TooLargeForRule {
        /// The rule.
        rule: Rule,
        /// `agents` or `edges`.
        things: &'static str,
        /// How many there are.
        count: usize,
        /// How many there may be.
        most: usize,
    },

    /// A matrix has no rows, or more than [`crate::Matrix::MAX_ROWS`].
    #[error("a weight matrix must have from 1 to {max} rows, not {0}", max = limits::MAX_ROWS)]
    RowCount(usize),

    /// A matrix is not of its network's size.
    #[error("the weight matrix has {rows} rows, but the network has {agents} agents")]
    MatrixSize {
        /// The number of rows.
        rows: usize,
        /// The number of agents.
        agents: usize,
    },

    /// A matrix does not have one name for each row, or has this name twice.
    #[error("the matrix needs one name for each row, all different{}", .0.as_ref().map(|name| format!(", but has `{name}` twice")).unwrap_or_default())]
    MatrixNames(Option<String>),

    /// A matrix names its agents, but not this node of its network.
    #[error("the weight matrix names its agents, but has no row for the network's node `{0}`")]
    NoRowFor(String),

    /// A row does not belong in a weight matrix.
    #[error("row {row} of the weight matrix {fault}")]
    Matrix {
        /// The row, from 1.
        row: usize,
        /// What is wrong with it.
        fault: MatrixFault,
    },

    /// A text cannot be read as a graph or a matrix.
    #[error("{}{fault}", .line.map(|line| format!("line {line}: ")).unwrap_or_default())]
    Text {
        /// The line at fault, from 1, if it is any one line.
        line: Option<usize>,
        /// What is wrong.
        fault: FileFault,
    },

    /// Another error arose in a file.
    #[error("{}: {cause}", .path.display())]
    File {
        /// The file.
        path: PathBuf,
        /// The other error.
        cause: Box<Error>,
    },

    /// Another error arose in one of several matrices that take turns.
    #[error("in round {number}, {cause}")]
    Round {
        /// The matrix, from 1.
        number: usize,
        /// The other error.
        cause: Box<Error>,
    },

    /// A numerical solver gave up.
    #[error("the solver for the mixing matrix or its eigenvalues did not converge")]
    NoConvergence,
}

impl Error {
    pub(crate) fn parameter(
        name: &'static str,
        allowed: impl Into<String>,
        value: impl Display,
    ) -> Self {
        Self::Parameter { name, allowed: allowed.into(), value: value.to_string() }
    }
}

impl FileFault {
    pub(crate) fn at(self, line: usize) -> Error {
        Error::Text { line: Some(line), fault: self }
    }
}

impl From<FileFault> for Error {
    fn from(fault: FileFault) -> Self {
        Self::Text { line: None, fault }
    }
}
