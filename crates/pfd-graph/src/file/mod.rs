//! Graphs and weight matrices from files.

mod cells;
mod declared;
mod edge_list;
mod fault;
mod gml;
mod graphml;
mod matrix;

use std::fs;
use std::io::Read;
use std::path::Path;

pub use fault::FileFault;

use crate::{Error, Matrix, Network};

/// The longest file that is read.
pub const MAX_FILE_BYTES: u64 = 500_000_000;

/// The extensions of formats that could be mistaken for edge lists.
const OTHER_FORMATS: &[&str] = &["adjlist", "dot", "gexf", "gv", "gz", "json", "mtx", "xlsx"];

/// How a graph is written down.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// Two names a line, with or without a header.
    EdgeList,
    /// The XML format.
    GraphMl,
    /// The Graph Modelling Language.
    Gml,
}

impl Format {
    /// The format that a text begins like.
    pub fn of(text: &str) -> Self {
        let start = text.trim_start();
        if ["<?xml", "<!", "<graphml"].iter().any(|opening| start.starts_with(opening)) {
            Self::GraphMl
        } else if gml::begins(text) {
            Self::Gml
        } else {
            Self::EdgeList
        }
    }
}

impl Network {
    /// Reads a graph file, in the format of its extension, or else [of its text](Format::of).
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        let format = match &*extension.to_string_lossy() {
            "graphml" | "xml" => Some(Format::GraphMl),
            "gml" => Some(Format::Gml),
            other if OTHER_FORMATS.contains(&other) => {
                let fault = FileFault::OtherFormat(format!(".{other}"));
                return Err(in_file(path, fault.into()));
            }
            _ => None,
        };
        parse_file(path, |text| Self::parse(text, format.unwrap_or_else(|| Format::of(text))))
    }

    /// Reads a graph from text. Nodes keep their names, and are ordered as in
    /// [`Self::from_named_edges`]. Directions, loops, repeats and attributes of edges are ignored.
    pub fn parse(text: &str, format: Format) -> Result<Self, Error> {
        match format {
            Format::EdgeList => edge_list::parse(text),
            Format::GraphMl => graphml::parse(text),
            Format::Gml => gml::parse(text),
        }
    }
}

impl Matrix {
    /// Reads a file as [`Self::parse`] reads a text.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        parse_file(path.as_ref(), Self::parse)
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

/// The line, from 1, that holds the byte at `offset`. Lines end in LF, CRLF or CR.
fn line_at(text: &str, offset: usize) -> usize {
    let bytes = text.as_bytes();
    let ends_a_line = |&at: &usize| match bytes[at] {
        b'\r' => bytes.get(at + 1) != Some(&b'\n'),
        byte => byte == b'\n',
    };
    1 + (0..offset.min(bytes.len())).filter(ends_a_line).count()
}
