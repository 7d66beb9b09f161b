//! The exchange between MPI ranks.
//!
//! This crate is only transport: what ranks say to each other is decided in
//! [`pfd_experiment::cluster`]. It is empty without its feature `mpi`, which needs an MPI library.

#![warn(missing_debug_implementations)]

#[cfg(feature = "mpi")]
mod watch;
#[cfg(feature = "mpi")]
mod world;

#[cfg(feature = "mpi")]
pub use world::{Error, World};
