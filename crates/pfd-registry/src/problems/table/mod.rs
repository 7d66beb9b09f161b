//! A table whose users move their features along the deployed model.

mod assess;
mod data;
mod describe;
mod digest;
mod keys;
mod model;
mod notes;
mod observed;
mod other;
mod testing;

use std::ops::Range;
use std::ptr;
use std::sync::Arc;

pub(crate) use data::Prepared;
use keys::KEYS;
pub(crate) use keys::{BUILT_IN, LINKS, TableSpec};
use model::ModelKeys;
pub(crate) use notes::notes;
pub use other::read_other_table;
use pfd_analysis::Analysis;
use pfd_core::random::Stream;
use pfd_core::{Analyzable, KnownResponse, Loss, Model, Population, Problem, SampleGradient};
use pfd_datasets::{AnyTableProblem, Dataset, Direction, Reacting, Response, Strategic, Target};
use pfd_datasets::{ModelDesign, Prediction};

use crate::error::Error;
use crate::keys::Section;
use crate::problem::{BuiltProblem, Cost, Identity, ProblemContext, ProblemEntry, ProblemSpec};
use crate::shared::{Inputs, Shared};

pub(super) const ENTRY: ProblemEntry = ProblemEntry {
    called: Some("tables"),
    paths: &[("problem.source", &[BUILT_IN]), ("problem.test_source", &[])],
    alternatives: &[
        ["response.wanted", "response.direction"],
        ["problem.test_source", "problem.test_share"],
    ],
    ..ProblemEntry::new("table", KEYS, |problem, response| {
        Ok(Box::new(TableSpec::read(problem, response)?))
    })
};

pub(crate) struct BuiltTable {
    pub general: AnyTableProblem,
    /// The fast form of `general`, where it has one.
    pub strategic: Option<Strategic>,
    spec: TableSpec,
    prepared: Prepared,
    response: Response,
    prediction: Prediction,
}

impl ProblemSpec for TableSpec {
    fn build(&self, context: &ProblemContext) -> Result<Box<dyn BuiltProblem>, Error> {
        if self.is_observed {
            return Ok(Box::new(observed::ObservedTable::new(self, context)?));
        }
        let prepared =
            self.prepare(context.shared, context.agents.count, context.nodes, context.seed)?;
        if self.reacting != Reacting::Everyone
            && matches!(prepared.report.target, Target::Number { .. })
        {
            let complaint = "must be \"everyone\" in a regression, which has no classes";
            return Err(Error::key("response.reacting", complaint));
        }
        let response = Response {
            sensitivities: context.sensitivities.clone(),
            direction: self.direction(&prepared.report)?,
            reacting: self.reacting,
            movable: Some(prepared.report.movable(self.movable.as_deref())?),
        };
        Ok(Box::new(BuiltTable::new(self.clone(), Prepared::clone(&prepared), response)?))
    }

    fn read_model(&mut self, model: &mut Section) -> Result<(), Error> {
        ModelKeys::read(model).map(|keys| self.model = keys)
    }

    fn is_simulated(&self) -> bool {
        !self.is_observed
    }

    fn agent_names(&self, shared: &Shared) -> Result<Arc<Vec<String>>, Error> {
        self.groups(shared)
    }
}

impl BuiltTable {
    fn new(spec: TableSpec, prepared: Prepared, response: Response) -> Result<Self, Error> {
        let prediction = spec.prediction(&prepared.report.target)?;
        let loss = spec.loss(&prepared.report.target);
        let data = &prepared.data;
        let model = spec.model.build(&prepared)?;
        let link = loss.link().filter(|_| model.is_linear());
        let general = AnyTableProblem::new(
            data.clone(),
            model,
            Arc::new(loss),
            spec.l2,
            Arc::new(response.clone()),
        );
        let strategic =
            link.map(|link| Strategic::new(data.clone(), link, spec.l2, &response)).transpose()?;
        let weights = prepared.agent_weights(spec.weighs_rows);
        let strategic = strategic.map(|strategic| strategic.weighted(&weights)).transpose()?;
        Ok(Self {
            general: general?.weighted(&weights)?,
            strategic,
            spec,
            prepared,
            response,
            prediction,
        })
    }

    /// 1 for each coordinate of a row that users can change, and otherwise 0.
    fn movable(&self) -> Vec<f64> {
        let features = self.response.movable.iter().flatten().map(|&moves| f64::from(moves));
        features.chain(self.prepared.data.intercept.then_some(0.0)).collect()
    }

    fn loss_name(&self) -> &'static str {
        self.spec.loss(&self.prepared.report.target).name()
    }
}

impl BuiltProblem for BuiltTable {
    fn dimension(&self) -> usize {
        Problem::dimension(&self.general)
    }

    fn is_infallible(&self) -> bool {
        true
    }

    fn sampled(&self) -> Option<&dyn Problem> {
        Some(self.strategic.as_ref().map_or(&self.general, |fast| fast))
    }

    fn exact(&self) -> Option<&dyn Analyzable> {
        Some(self.strategic.as_ref().map_or(&self.general, |fast| fast))
    }

    fn population(&self) -> Option<&dyn Population> {
        Some(self.strategic.as_ref().map_or(&self.general, |fast| fast))
    }

    fn loss(&self) -> Option<&dyn Loss> {
        Some(self.strategic.as_ref().map_or(&self.general, |fast| fast.sample_loss()))
    }

    fn shift_loss(&self) -> Option<&dyn SampleGradient> {
        Some(self.strategic.as_ref().filter(|fast| fast.is_shift())?.sample_loss())
    }

    fn known_response(&self) -> Option<&dyn KnownResponse> {
        Some(self.strategic.as_ref()?)
    }

    fn agent_weights(&self) -> Option<&[f64]> {
        self.general.agent_weights()
    }

    fn start(&self, stated: &[f64], stream: &mut Stream) -> Result<Vec<f64>, Error> {
        model::start(self.general.model(), stated, stream)
    }

    fn has_hidden_layers(&self) -> bool {
        !self.general.model().is_linear()
    }

    fn identity(&self) -> Identity {
        let raises_score = u8::from(self.response.direction == Direction::RaiseScore);
        Identity {
            data: [self.prepared.digest(), bytemuck::cast_slice(&self.movable())].concat(),
            choices: [&[raises_score], self.loss_name().as_bytes()].concat(),
            // The seed also draws the start of a model with hidden layers.
            covers_seed: !self.has_hidden_layers(),
        }
    }

    fn resolved_keys(&self) -> Vec<(&'static str, String)> {
        let report = &self.prepared.report;
        let mut keys = vec![
            ("problem.label", report.label.clone()),
            ("problem.loss", self.loss_name().into()),
        ];
        if let Some([_, [positive]]) = keys::classes(&report.target) {
            keys.push(("problem.positive", positive.clone()));
        }
        keys.push(("response.direction", self.response.direction.name().into()));
        keys
    }

    fn notes(&self) -> Vec<String> {
        [vec![notes::label(&self.prepared.report)], notes(&self.prepared.report)].concat()
    }

    fn design(&self, inputs: &Inputs) -> Option<ModelDesign> {
        Some(self.spec.design(&self.prepared, inputs))
    }

    fn describe(&self, analysis: &mut Analysis) {
        self.add_to(analysis);
    }

    fn cost(&self) -> Option<Cost> {
        let data: &Dataset = &self.prepared.data;
        Some(Cost {
            terms: self.prepared.shard_sizes.iter().sum::<f64>() as u64,
            per_sample: 2 + self.dimension() as u64 / 8,
            data: (ptr::from_ref(data).addr(), data.train.examples().bytes() + data.test.bytes()),
        })
    }

    fn for_agents(&self, agents: Range<usize>) -> Result<Option<Box<dyn BuiltProblem>>, Error> {
        let prepared = self.prepared.for_agents(agents);
        Ok(Some(Box::new(Self::new(self.spec.clone(), prepared, self.response.clone())?)))
    }
}
