//! What can be wrong with a graph file or a matrix file.

use super::MAX_FILE_BYTES;
use crate::Error;

/// Why a text cannot be read as a graph or a matrix.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum FileFault {
    /// The system gave this reason for not reading the file.
    #[error("cannot read it: {0}")]
    Unreadable(String),
    /// The file is longer than [`MAX_FILE_BYTES`].
    #[error("it is longer than the limit of {} MB", MAX_FILE_BYTES / 1_000_000)]
    TooLong,
    /// The bytes are not Unicode text.
    #[error("this is not UTF-8 text; save the file as UTF-8")]
    Encoding,
    /// The file is in this format, which is not read.
    #[error("{0} files are not read; save the graph as an edge list, GraphML or GML")]
    OtherFormat(String),
    /// There is no node in the file.
    #[error("it holds no graph")]
    NoGraph,
    /// There is a second graph, beside the first or inside it.
    #[error("a second graph begins here, but a file may hold only one")]
    SecondGraph,
    /// The XML parser gave this reason for stopping.
    #[error("it is not well-formed XML: {0}")]
    Xml(String),
    /// The grammar calls for this, and finds something else.
    #[error("expected {0}")]
    Expected(&'static str),
    /// Two nodes have this id.
    #[error("a second node has the id `{0}`")]
    RepeatedNode(String),
    /// An edge ends at this id, which no node has.
    #[error("an edge ends at `{0}`, which is no node's id")]
    UnknownNode(String),
    /// This line of an edge list does not name two nodes.
    #[error("an edge needs the names of two nodes, but this is `{0}`")]
    NotAnEdge(String),
    /// This line of an edge list may name more than two nodes.
    #[error(
        "cannot tell which two nodes `{0}` joins; write one edge a line, quote names that hold \
         spaces, start remarks with #, or add a header that names `source` and `target`"
    )]
    AmbiguousEdge(String),
    /// This first line reads like a header, but its words are also the names of nodes.
    #[error(
        "`{0}` may be a header or an edge, since its words return as nodes; \
         put # before a header, or move an edge further down"
    )]
    HeaderOrEdge(String),
    /// This name in an edge list marks a missing value.
    #[error("`{0}` is a missing value, not the name of a node")]
    MissingName(String),
    /// These two names in an edge list differ only in case, width or a final stop.
    #[error("`{0}` and `{1}` look like one node; spell them alike, or name them more distinctly")]
    LookAlikes(String, String),
    /// What was given as an edge list is a symmetric matrix.
    #[error(
        "this is a matrix, not an edge list; give a weight matrix as the `weights`, \
         or list the edges one a line under the header `source,target`"
    )]
    MatrixAsEdges,
    /// This cell of a matrix is not a number.
    #[error("`{0}` is neither a number nor a fraction such as 1/3")]
    NotANumber(String),
    /// The rows and the columns of a matrix have the same names, but not in the same order.
    #[error("the rows of the matrix must be in the same order as its columns")]
    RowOrder,
}

impl FileFault {
    pub(super) fn at(self, line: usize) -> Error {
        Error::Text { line: Some(line), fault: self }
    }
}

impl From<FileFault> for Error {
    fn from(fault: FileFault) -> Self {
        Self::Text { line: None, fault }
    }
}

/// The start of a text that may be too long to quote.
pub(super) fn excerpt(text: &str) -> String {
    const MOST: usize = 60;
    match text.char_indices().nth(MOST) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}
