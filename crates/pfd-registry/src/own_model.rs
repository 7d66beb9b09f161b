//! A model that a program hands over in place of `[model]`.

use std::fmt::{self, Debug};
use std::sync::Arc;

use pfd_core::Model;

/// What becomes a [`Model`] once the table is known. Its runs begin at [`Model::start`].
pub trait OwnModel: Send + Sync {
    /// The model for rows and scores of this `shape`, or why it cannot be one.
    fn build(&self, shape: ModelShape) -> Result<BuiltModel, String>;

    /// Whether any call has failed. Expectations and metrics then hold NaN, so nothing more is saved.
    fn has_failed(&self) -> bool;
}

impl Debug for dyn OwnModel {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("OwnModel")
    }
}

/// What a table asks of a model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ModelShape {
    /// The features of a row.
    pub features: usize,
    /// The length of a row, which ends in a 1 if there is an intercept.
    pub inputs: usize,
    /// The scores of a row.
    pub outputs: usize,
    /// Whether those are logits.
    pub has_classes: bool,
}

/// The outcome of [`OwnModel::build`].
#[derive(Clone, Debug)]
pub struct BuiltModel {
    /// The model.
    pub model: Arc<dyn Model + Send>,
    /// What tells it from other models, with its start. It enters the identity of its runs.
    pub identity: Vec<u8>,
}
