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
    #[error("iteration {iteration}, agent {}: {fault}", called(*.agent, .name.as_deref()))]
    Observation {
        /// The iteration that could not be done, from 1.
        iteration: u64,
        /// The agent, from 0.
        agent: usize,
        /// Its name, after [`Self::with_names`].
        name: Option<String>,
        /// What is wrong.
        fault: Fault,
    },
    /// What a [`crate::world::World`] has answered for one agent cannot be used.
    #[error("a probe of the world, agent {}: {fault}", called(*.agent, .name.as_deref()))]
    Probe {
        /// The agent, from 0.
        agent: usize,
        /// Its name, after [`Self::with_names`].
        name: Option<String>,
        /// What is wrong.
        fault: Fault,
    },
    /// One agent's row of an exposure has a negative entry, or does not sum to 1.
    #[error("{cause}, for agent {}", called(*.agent, .name.as_deref()))]
    Exposure {
        /// The agent, from 0.
        agent: usize,
        /// Its name, after [`Self::with_names`].
        name: Option<String>,
        /// What is wrong.
        cause: pfd_core::Error,
    },
}

impl Error {
    /// The same error, which calls any agent by its entry in `names`.
    pub fn with_names(mut self, names: &[String]) -> Self {
        if let Self::Observation { agent, name, .. }
        | Self::Probe { agent, name, .. }
        | Self::Exposure { agent, name, .. } = &mut self
        {
            *name = names.get(*agent).cloned();
        }
        self
    }
}

fn called(agent: usize, name: Option<&str>) -> String {
    name.map_or_else(|| agent.to_string(), |name| format!("`{name}`"))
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

pub(crate) fn check_finite(what: &'static str, numbers: &[f64]) -> Result<(), Fault> {
    let odd = numbers.iter().find(|number| !number.is_finite());
    odd.map_or(Ok(()), |&value| Err(Fault::NotFinite { what, value }))
}
