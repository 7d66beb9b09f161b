//! What an experiment file can name, and one case built from those names.
//!
//! A method ([`MethodEntry`]), a problem ([`ProblemEntry`]) and a metric ([`MetricEntry`]) each describe
//! themselves, and a [`Registry`] lists them. `pfd-experiment` reads files and runs their
//! [cases](case::Case) through one, so what you register gets all that the built-in ones get.
//!
//! ```
//! use pfd_registry::{Measure, Metric, MetricEntry, Registry};
//!
//! const FIRST: MetricEntry = MetricEntry {
//!     metric: &Metric::new("first", "first coordinate", "It is that of the mean decision."),
//!     measure: Measure::OfRun(|run| Some(run.mean[0])),
//! };
//! let registry = Registry::default().with_metric(FIRST)?;
//! assert!(registry.with_metric(FIRST).is_err());
//! # Ok::<(), pfd_registry::Error>(())
//! ```

#![warn(missing_debug_implementations)]

mod agents;
pub mod case;
mod error;
pub mod keys;
mod method;
mod methods;
mod metric;
mod metrics;
pub mod network;
mod own_method;
mod own_model;
mod problem;
mod problems;
mod registry;
mod shared;
mod summary;

pub use agents::Agents;
pub use error::Error;
pub use method::{Batch, MethodContext, MethodEntry, MethodSpec, Need, Recipe};
pub use metric::{Better, Measure, Metric, MetricEntry, OwnMetric, Scale, Snapshot};
pub use own_method::{FUNCTION_MARK, OwnMethod};
pub use own_model::{BuiltModel, ModelShape, OwnModel};
pub use pfd_analysis::{Iteration, Limit, Local, Theory};
pub use pfd_datasets::Performance;
pub use problem::{
    Analyzed, BuiltProblem, Cost, GivenWorld, Identity, ProblemContext, ProblemEntry, ProblemSpec,
};
pub use problems::table::read_other_table;
pub use registry::Registry;
pub use shared::{IN_MEMORY, Inputs, MEMORY_VARIABLE, Shared, memory_limit};
pub use summary::{Schedule, TableSummary};
pub use toml;
