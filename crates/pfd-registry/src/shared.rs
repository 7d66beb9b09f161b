//! What the cases of an experiment share: inputs from memory, whatever is costly to build, and the memory limit.

use std::any::Any;
use std::cell::RefCell;
use std::sync::Arc;

use pfd_algo::world::World;
use pfd_datasets::read::Cells;
use pfd_datasets::{LabelType, Peers};
use pfd_graph::Network;

use crate::error::Error;
use crate::own_method::OwnMethod;
use crate::own_model::OwnModel;

/// What stands for [`Inputs`] in the experiment file, where their paths would.
pub const IN_MEMORY: &str = "(in memory)";

/// Completes a message on a key that is [`IN_MEMORY`], when nothing was handed over.
pub(crate) const NOT_GIVEN: &str = "was handed over in memory by the program that saved this \
    experiment; hand it over again, or name a file";

/// The environment variable that holds [`memory_limit`] in GiB.
pub const MEMORY_VARIABLE: &str = "PFD_MEMORY_GIB";
const DEFAULT_LIMIT_GIB: f64 = 16.0;

/// What a program hands over: a table and a network in place of files, and its own world or model.
#[derive(Clone, Debug, Default)]
pub struct Inputs {
    /// Named columns.
    pub table: Option<Arc<[(String, Cells)]>>,
    /// What any of those columns, each by its position from 0, hold in the program. Predictions get the label's type.
    pub types: Vec<(usize, LabelType)>,
    /// The named columns of the test rows.
    pub test_table: Option<Arc<[(String, Cells)]>>,
    /// The network.
    pub network: Option<Arc<Network>>,
    /// The users of a problem of kind "own", so that they can be probed.
    pub world: Option<Arc<dyn World>>,
    /// A table's model, in place of `[model]`.
    pub model: Option<Arc<dyn OwnModel>>,
    /// The functions that `algorithm.kind` may name.
    pub methods: Vec<Arc<dyn OwnMethod>>,
}

type Entry = (Box<dyn Any>, Arc<dyn Any + Send + Sync>);

/// Builds each large part, such as a table or a network, once for all cases that ask for the same.
#[derive(Debug, Default)]
pub struct Shared {
    pub(crate) inputs: Inputs,
    /// The processes among which large tables are divided, if they are to be.
    pub(crate) peers: Option<Arc<dyn Peers>>,
    built: RefCell<Vec<Entry>>,
}

impl Shared {
    /// With nothing built yet.
    pub fn new(inputs: Inputs) -> Self {
        Self { inputs, peers: None, built: RefCell::default() }
    }

    /// Lets large tables be divided among these processes; see [`crate::case::Case::has_divided_rows`].
    pub fn among(self, peers: Arc<dyn Peers>) -> Self {
        Self { peers: Some(peers), ..self }
    }

    /// The value of this type that was built for an equal `key`, or else what `build` gives.
    pub fn get<K: Any + PartialEq, V: Any + Send + Sync>(
        &self,
        key: K,
        build: impl FnOnce(&K) -> Result<V, Error>,
    ) -> Result<Arc<V>, Error> {
        let find = |(known, value): &Entry| {
            value.clone().downcast().ok().filter(|_| known.downcast_ref() == Some(&key))
        };
        if let Some(value) = self.built.borrow().iter().rev().find_map(find) {
            return Ok(value);
        }
        let value = Arc::new(build(&key)?);
        self.built.borrow_mut().push((Box::new(key), value.clone()));
        Ok(value)
    }

    /// Lets go of all values of one type.
    pub(crate) fn forget<V: Any>(&self) {
        self.built.borrow_mut().retain(|(_, value)| !value.is::<V>());
    }
}

/// The bytes that an experiment may take.
pub fn memory_limit() -> Result<f64, Error> {
    let text = std::env::var(MEMORY_VARIABLE).unwrap_or(DEFAULT_LIMIT_GIB.to_string());
    let limit = text.trim().parse().ok().filter(|&limit: &f64| limit > 0.0);
    limit.map(|gib| gib * f64::from(1 << 30)).ok_or_else(|| {
        Error::Input(format!("{MEMORY_VARIABLE} must be a number of GiB above 0, not `{text}`"))
    })
}
