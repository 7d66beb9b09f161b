//! A table and a network that a program hands over in place of files.

use std::sync::Arc;

use pfd_datasets::read::Cells;
use pfd_graph::Network;

/// What stands for them in the experiment file, where their paths would.
pub(crate) const IN_MEMORY: &str = "(in memory)";

/// Completes a message on a key that is [`IN_MEMORY`], when nothing was handed over.
pub(crate) const NOT_GIVEN: &str = "was handed over in memory by the program that saved this \
    experiment; hand it over again, or name a file";

#[derive(Clone, Debug, Default)]
pub(crate) struct Given {
    pub table: Option<Columns>,
    pub network: Option<Arc<Network>>,
}

/// Equal only to its own clones, which spares comparing every cell for every case.
#[derive(Clone, Debug)]
pub(crate) struct Columns(pub Arc<[(String, Cells)]>);

impl PartialEq for Columns {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}
