//! Network topologies, mixing weights and their spectra for decentralized learning.
//!
//! A [`Network`] says who talks to whom. A [`Rule`] turns it into [`Weights`], a sparse,
//! symmetric, doubly stochastic matrix W. Its [`Spectrum`] says how fast mixing brings agreement.
//! On a [directed](Network::directed) network only the rows of W sum to 1, and agents count by its
//! [`Stationary`] weights.
//!
//! A network comes from a [`Topology`], a [file](Network::read), a list of
//! [edges](Network::from_edges), a [petgraph graph](Network::from_petgraph), or a [`Matrix`] of
//! one's own weights. A [`Blueprint`] holds a user's choice among them.
//!
//! ```
//! use pfd_graph::{Network, Rule, Topology, Weights};
//!
//! let ring = Network::new(Topology::Ring, 25)?;
//! let weights = Weights::new(&ring, Rule::Metropolis)?;
//! assert!((weights.spectrum()?.gap() - 0.0209446).abs() < 1e-7);
//!
//! // In one round, agent 0 shares what it holds equally with its two neighbours.
//! let (mut values, mut mixed) = ([0.0; 25], [0.0; 25]);
//! values[0] = 3.0;
//! weights.mix(&values, 1, &mut mixed);
//! assert_eq!([mixed[24], mixed[0], mixed[1], mixed[2]], [1.0, 1.0, 1.0, 0.0]);
//! # Ok::<(), pfd_graph::Error>(())
//! ```

#![warn(missing_debug_implementations)]

mod blueprint;
mod dot;
mod error;
mod file;
mod footprint;
mod format;
mod generate;
mod limits;
mod matrix;
mod network;
mod parse;
mod rule;
mod spectrum;
mod topology;
mod weights;

pub use blueprint::{Blueprint, Links, Refusal, Weighting};
pub use error::{Error, FileFault, MatrixFault, Parts};
pub use faer;
pub use file::Reading;
pub use format::Format;
pub use limits::MAX_FILE_BYTES;
pub use matrix::Matrix;
pub use network::Network;
pub use petgraph;
pub use rule::Rule;
pub use spectrum::Spectrum;
pub use topology::{Parameters, Topology};
pub use weights::{Stationary, Weights};
