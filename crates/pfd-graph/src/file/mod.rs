//! Graphs and weight matrices from files.

mod adjacency_list;
mod cells;
mod declared;
mod detect;
mod edge_list;
mod gml;
mod graphml;
mod matrix;
mod matrix_market;
mod pajek;
mod spelling;
mod text;

use std::fs;
use std::io::Read;
use std::path::Path;

use text::line_at;

use crate::{Error, FileFault, Format, MAX_FILE_BYTES, Matrix, Network};

/// The extensions of formats that could be mistaken for edge lists.
const OTHER_FORMATS: &[&str] = &["dot", "g6", "gexf", "gv", "gz", "json", "s6", "xlsx"];

/// What a user states about a graph file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Reading {
    /// By default the one that explains all of the file's lines and columns.
    pub format: Option<Format>,
    /// See [`Network::with_direction`]. If true, a list's lines are read as one-way edges.
    pub directed: Option<bool>,
}

impl From<Format> for Reading {
    fn from(format: Format) -> Self {
        Self { format: Some(format), directed: None }
    }
}

impl Network {
    /// Reads a graph file, in the format of its extension, or else of its text.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::read_as(path, Reading::default())
    }

    /// Reads a graph file as [`Self::parse`] reads a text.
    pub fn read_as(path: impl AsRef<Path>, reading: impl Into<Reading>) -> Result<Self, Error> {
        let (path, reading) = (path.as_ref(), reading.into());
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        let format = match &*extension.to_string_lossy() {
            _ if reading.format.is_some() => reading.format,
            "graphml" | "xml" => Some(Format::GraphMl),
            "gml" => Some(Format::Gml),
            "adjlist" => Some(Format::AdjacencyList),
            "mtx" => Some(Format::MatrixMarket),
            other if OTHER_FORMATS.contains(&other) => {
                let fault = FileFault::OtherFormat(format!(".{other}"));
                return Err(in_file(path, fault.into()));
            }
            _ => None,
        };
        parse_file(path, |text| Self::parse(text, Reading { format, ..reading }))
    }

    /// Reads a graph from text, given a [`Format`] or a whole [`Reading`]. Nodes keep their names,
    /// and are ordered as in [`Self::from_nodes`]. Loops, repeats and edges' attributes are ignored.
    pub fn parse(text: &str, reading: impl Into<Reading>) -> Result<Self, Error> {
        let Reading { format, directed } = reading.into();
        let lists_arcs = directed == Some(true);
        let network = match format.map_or_else(|| Format::explaining(text), Ok)? {
            Format::EdgeList => edge_list::parse(text, false, lists_arcs),
            Format::Bipartite => edge_list::parse(text, true, lists_arcs),
            Format::AdjacencyList => adjacency_list::parse(text, lists_arcs),
            Format::AdjacencyMatrix => matrix::Grid::parse(text)?.into_network(),
            Format::Gml => gml::parse(text),
            Format::GraphMl => graphml::parse(text),
            Format::Pajek => pajek::parse(text),
            Format::MatrixMarket => matrix_market::parse(text),
        }?;
        network.with_direction(directed)
    }
}

impl Matrix {
    /// Reads a file as [`Self::parse`] reads a text.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        parse_file(path.as_ref(), Self::parse)
    }

    /// Reads a [directed](Self::directed) matrix from a file of the same form.
    pub fn read_directed(path: impl AsRef<Path>) -> Result<Self, Error> {
        parse_file(path.as_ref(), |text| matrix::Grid::parse(text)?.into_matrix(Self::directed))
    }
}

fn parse_file<T>(path: &Path, parse: impl Fn(&str) -> Result<T, Error>) -> Result<T, Error> {
    let read = || {
        let bytes = bytes(path)?;
        let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
        if malformed && let Some(offset) = text.find(char::REPLACEMENT_CHARACTER) {
            return Err(FileFault::Encoding.at(line_at(&text, offset)));
        }
        parse(&text)
    };
    read().map_err(|cause| in_file(path, cause))
}

fn bytes(path: &Path) -> Result<Vec<u8>, FileFault> {
    let unreadable = |cause: std::io::Error| FileFault::Unreadable(cause.to_string());
    let file = fs::File::open(path).map_err(unreadable)?;
    if file.metadata().map_err(unreadable)?.len() > MAX_FILE_BYTES {
        return Err(FileFault::TooLong);
    }
    // A pipe does not tell its length beforehand.
    let mut bytes = Vec::new();
    let length = file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes).map_err(unreadable)?;
    if length as u64 > MAX_FILE_BYTES { Err(FileFault::TooLong) } else { Ok(bytes) }
}

fn in_file(path: &Path, cause: Error) -> Error {
    Error::File { path: path.to_owned(), cause: Box::new(cause) }
}
