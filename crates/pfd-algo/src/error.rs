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
    /// A [`crate::Stepwise`] was not given one observation for each agent.
    #[error("iteration {iteration}: there are {agents} agents, but observations for {found}")]
    Observations {
        /// The iteration that could not be done, from 1.
        iteration: u64,
        /// How many were needed.
        agents: usize,
        /// How many were given.
        found: usize,
    },
    /// A [`crate::Stepwise`] cannot use what it was given for one agent.
    #[error("iteration {iteration}, agent {agent}: {fault}")]
    Observation {
        /// The iteration that could not be done, from 1.
        iteration: u64,
        /// The agent, from 0.
        agent: usize,
        /// What is wrong.
        fault: Fault,
    },
}

/// What is wrong with one agent's samples or gradient.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Fault {
    /// It holds NaN or an infinity.
    #[error("{what} holds {value}")]
    NotFinite {
        /// A sample or the gradient.
        what: &'static str,
        /// The first such value.
        value: f64,
    },
    /// It has the wrong length, or the loss refuses it.
    #[error(transparent)]
    Unfit(#[from] pfd_core::Error),
}
