//! What a table says of a log of its users.

use pfd_core::Model;
use pfd_datasets::log::{Mobility, Shift};
use pfd_datasets::responses::Along;
use pfd_datasets::{Partition, Target};

use super::Kind;
use crate::error::Error;
use crate::problems::table::BuiltTable;

impl BuiltTable {
    /// How its users move, if that is in proportion to the deployed weights.
    pub(crate) fn shift(&self) -> Result<Shift, Error> {
        let (report, responder) = (&self.prepared.report, &self.responder);
        let has_many = matches!(report.target, Target::ManyClasses { .. });
        let obstacles = [
            (responder.kind != Kind::Shift, "response.kind", "be \"shift\""),
            (responder.along != Along::Score, "response.along", "be \"score\""),
            (!self.general.model().is_linear(), "model.hidden", "be empty"),
            (has_many, "problem.loss", "not be \"softmax\""),
        ];
        if let Some((_, key, allowed)) = obstacles.into_iter().find(|&(applies, ..)| applies) {
            let why = "which needs all who react to move alike, in proportion to the deployed coefficients";
            return Err(Error::key(key, format!("must {allowed} to estimate ε from a log, {why}")));
        }
        let fixed = Mobility { up: false, down: false, cost: 1.0, is_limited: false };
        let mut mobility = vec![fixed; report.features.len()];
        for movable in &*responder.movable {
            mobility[movable.feature] = Mobility {
                up: !movable.only_down,
                down: !movable.only_up,
                cost: movable.cost,
                is_limited: movable.limits.iter().any(|limit| limit.is_finite()),
            };
        }
        let mut shift =
            Shift::new(report, self.response.direction, self.spec.reacting, |k| mobility[k]);
        if let Partition::Column(column) = &self.spec.preparation.partition {
            shift.agent_column = Some(column.clone());
        }
        shift.missing = self.spec.source.reading().missing;
        Ok(shift)
    }
}
