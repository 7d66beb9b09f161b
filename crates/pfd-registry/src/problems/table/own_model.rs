//! A model that was handed over in memory, on the rows of a table.

use std::sync::Arc;

use pfd_datasets::Target;

use super::Prepared;
use crate::error::Error;
use crate::own_model::{BuiltModel, ModelShape, OwnModel};
use crate::shared::Shared;

#[derive(Clone, Debug)]
pub(crate) struct Own {
    pub given: Arc<dyn OwnModel>,
    pub built: Arc<BuiltModel>,
}

impl Own {
    pub(super) fn build(
        given: Arc<dyn OwnModel>,
        Prepared { data, report, .. }: &Prepared,
        shared: &Shared,
    ) -> Result<Self, Error> {
        let shape = ModelShape {
            features: data.features(),
            inputs: data.train.examples().width(),
            outputs: report.target.outputs(),
            has_classes: !matches!(report.target, Target::Number { .. }),
        };
        let built = shared.get(shape, |&shape| given.build(shape).map_err(Error::Input))?;
        Ok(Self { given, built })
    }
}
