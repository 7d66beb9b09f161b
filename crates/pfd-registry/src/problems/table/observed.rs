//! A table that only fixes the columns and the scaling, for rows that the user's program observes.

use std::sync::Arc;

use pfd_core::random::Stream;
use pfd_core::{Loss, Model, Problem};
use pfd_datasets::{
    AnyTableProblem, Dataset, Deployed, ModelDesign, Partition, Preparation, Reaction, RowWeights,
    Users,
};

use super::{Prepared, TableSpec, model, notes};
use crate::error::Error;
use crate::problem::{BuiltProblem, Identity, ProblemContext};
use crate::shared::Inputs;

pub(super) struct ObservedTable {
    /// Only its model and its loss are used.
    problem: AnyTableProblem,
    spec: TableSpec,
    prepared: Arc<Prepared>,
}

/// The rows that are observed have already reacted.
struct Unsimulated;

impl Reaction for Unsimulated {
    fn check(&self, _: &Dataset, _: &dyn Model) -> Result<(), pfd_core::Error> {
        Ok(())
    }

    fn react(&self, _: &Deployed, _: &mut Users, _: &mut Stream) -> Result<(), pfd_core::Error> {
        Ok(())
    }
}

impl ObservedTable {
    pub fn new(spec: &TableSpec, context: &ProblemContext) -> Result<Self, Error> {
        let weighing = [
            ("problem.row_weights", spec.preparation.row_weights != RowWeights::Equal),
            ("problem.agent_weights", spec.weighs_rows),
        ];
        if let Some((key, _)) = weighing.into_iter().find(|&(_, is_stated)| is_stated) {
            return Err(Error::key(
                key,
                "does not apply to observed rows, which all count the same",
            ));
        }
        // Nobody learns from these rows, so they are not dealt.
        let mut spec = spec.clone();
        spec.test_source = None;
        spec.preparation = Preparation {
            partition: Partition::Even,
            rows_per_agent: None,
            groups: Vec::new(),
            ..spec.preparation
        };
        let prepared = spec.prepare(context.shared, 1, None, context.seed)?;
        spec.prediction(&prepared.report.target)?;
        let problem = AnyTableProblem::new(
            prepared.data.clone(),
            spec.model.build(&prepared)?,
            Arc::new(spec.loss(&prepared.report.target)),
            spec.l2,
            Arc::new(Unsimulated),
        )?;
        Ok(Self { problem, spec, prepared })
    }
}

impl BuiltProblem for ObservedTable {
    fn dimension(&self) -> usize {
        Problem::dimension(&self.problem)
    }

    fn sampled(&self) -> Option<&dyn Problem> {
        None
    }

    fn loss(&self) -> Option<&dyn Loss> {
        Some(&self.problem)
    }

    fn start(&self, stated: &[f64], stream: &mut Stream) -> Result<Vec<f64>, Error> {
        model::start(self.problem.model(), stated, stream)
    }

    fn has_hidden_layers(&self) -> bool {
        !self.problem.model().is_linear()
    }

    fn identity(&self) -> Identity {
        let loss = self.spec.loss(&self.prepared.report.target).name();
        Identity { data: self.prepared.digest().to_vec(), choices: loss.into(), covers_seed: false }
    }

    fn notes(&self) -> Vec<String> {
        [vec![notes::label(&self.prepared.report)], notes(&self.prepared.report)].concat()
    }

    fn design(&self, inputs: &Inputs) -> Option<ModelDesign> {
        Some(self.spec.design(&self.prepared, inputs))
    }
}
