//! Spambase and other tables as shards of strategic users.
//!
//! A [`Table`] holds named columns as [`Table::read`] found them. [`Table::prepare`] picks the
//! features, holds out the test rows, encodes, and deals the rest to the agents, giving a
//! [`Dataset`]. A [`TableProblem`] joins those rows to any model, loss and [`Reaction`].
//! [`Strategic`] is its fast case: a linear model, on rows that shift along it.
//!
//! ```
//! use pfd_core::{Bounds, Link, Rows, Sensitivities, solve};
//! use pfd_datasets::{Preparation, Response, Strategic, Table};
//!
//! let data = Table::spambase().prepare(&Preparation::default())?;
//! let response = Response::new(Sensitivities::spread(0.01, 0.6, 25)?);
//! let problem = Strategic::new(data, Link::Logistic, 1e-4, &response)?;
//!
//! let stable = solve::stable_point(&problem, Bounds::NONE)?;
//! assert!(problem.test_accuracy(&Rows::repeat(&stable.theta, 25)) > Some(0.9));
//! # Ok::<(), pfd_datasets::Error>(())
//! ```

#![warn(missing_debug_implementations)]

pub mod limits;
pub mod log;
pub mod read;
pub mod responses;

mod collinear;
mod column;
mod dataset;
mod dense_rows;
mod divided;
mod error;
mod evaluate;
mod general;
mod options;
mod pooled;
mod prepare;
mod request;
mod role;
mod spambase;
mod sparse_column;
mod sparse_rows;
mod strategic;
mod table;
mod text;
mod trained;

pub use dataset::{Dataset, Examples, Shards};
pub use divided::{Peers, Question};
pub use error::{CellLocation, Error};
pub use evaluate::{Baseline, Effects, Evaluation, FeatureMove, Grouping, Performance, Prediction};
pub use general::{
    AnyTableProblem, Deployed, MoveRates, Rate, Rates, Reaction, Resampled, Smooth, TableProblem,
    Users, Visitor,
};
pub use pooled::Pooled;
pub use prepare::RowWeights;
pub use prepare::{
    Class, ColumnEncoding, ColumnReport, EncodedColumn, Encoder, Feature, LabelType, Mismatch,
    Partition, Preparation, Preprocessing, PreprocessingReport, Scale, Split, Target, Task,
};
pub use role::{LeftOut, Role};
pub use strategic::{Direction, Reacting, Response, Strategic};
pub use table::Table;
pub use text::{comparable, listed};
pub use trained::{Coefficients, ModelDesign, Predictions, TrainedModel};
