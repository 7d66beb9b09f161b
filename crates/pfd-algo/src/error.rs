//! What can go wrong in this crate.

/// Parts that do not fit together, or a solver that found no answer. Divergence is no error.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A bad argument or a failed solver.
    #[error(transparent)]
    Core(#[from] pfd_core::Error),
    /// A fault of the network.
    #[error(transparent)]
    Graph(#[from] pfd_graph::Error),
}
