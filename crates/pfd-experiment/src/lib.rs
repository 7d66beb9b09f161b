//! From an experiment file to its results.
//!
//! Data goes one way: an [`Experiment`] is the file with any overrides, a [`Plan`] is its checked
//! cases, and running the plan gives [`Results`]. An [`OwnWorld`] is a plan whose
//! samples come from your own program. What a file can name is in its [`Registry`].
//!
//! ```
//! use pfd_experiment::{Control, Experiment, Metric};
//!
//! let mut experiment = Experiment::preset("gaussian")?;
//! experiment.set("iterations=100_000")?;
//! let results = experiment.plan()?.run(&Control::default())?;
//!
//! let last = results.cases[0].runs[0].records.last().unwrap();
//! assert!(last.get(Metric::Gap).unwrap() < 0.1);
//! # Ok::<(), pfd_experiment::Error>(())
//! ```

#![warn(missing_debug_implementations)]

mod claim;
pub mod cluster;
mod control;
mod dataset;
mod decisions;
mod error;
mod experiment;
pub mod folder;
mod identity;
mod init;
mod log;
mod measure;
mod memory;
pub mod models;
mod network_views;
mod outcome;
mod own;
mod partial_results;
mod paths;
mod plan;
mod process_group;
mod results;
mod runner;
mod sweep;
mod targets;
mod tuning;

pub use control::{Control, Stage};
pub use dataset::PreparedTable;
pub use error::Error;
pub use experiment::Experiment;
pub use init::{init, summarize};
pub use own::{OwnRun, OwnWorld};
pub use pfd_algo::Step;
pub use pfd_algo::world;
pub use pfd_analysis::{Analysis, Caveat, Interval, Limit, Movement, Skew, Verdict, Warning};
pub use pfd_analysis::{Assessment, By, Effects, Figures, Move, Subset};
pub use pfd_analysis::{Candidate, Tuning};
pub use pfd_registry::{self as registry, Better, Metric, Registry, Scale, TableSummary};
pub use plan::Plan;
pub use results::*;
