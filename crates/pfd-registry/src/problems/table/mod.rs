//! A table whose users react to the deployed model.

mod assess;
mod data;
mod describe;
mod digest;
mod keys;
mod model;
mod notes;
mod observed;
mod other;
mod own_model;
mod reached;
mod response;
mod testing;

use std::ops::Range;
use std::ptr;
use std::sync::Arc;

pub(crate) use data::Prepared;
pub(crate) use keys::{BUILT_IN, LINKS, TableSpec};
use keys::{KEYS, TWO_HALVES};
use model::ModelKeys;
pub(crate) use notes::notes;
pub use other::read_other_table;
use pfd_analysis::Analysis;
use pfd_core::random::Stream;
use pfd_core::{
    Analyzable, Bounds, KnownResponse, Loss, Model, Population, Problem, SampleGradient,
};
use pfd_datasets::{AnyTableProblem, Dataset, Direction, Reacting, Reaction, Response, Strategic};
use pfd_datasets::{ModelDesign, Pooled, Prediction};
use response::{Exactness, Kind, Responder};

use crate::error::Error;
use crate::keys::Section;
use crate::problem::{BuiltProblem, Cost, Identity, ProblemContext, ProblemEntry, ProblemSpec};
use crate::shared::{Inputs, Shared};

pub(super) const ENTRY: ProblemEntry = ProblemEntry {
    called: Some("tables"),
    paths: &[("problem.source", &[BUILT_IN, TWO_HALVES]), ("problem.test_source", &[])],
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
    /// The samples, where other processes hold some of the rows.
    pooled: Option<Pooled>,
    spec: TableSpec,
    pub prepared: Prepared,
    /// Who reacts, which way and by which features, as far as the kind has those.
    response: Response,
    responder: Responder,
    exactness: Exactness,
    /// The same with nobody reacting, unless θ = 0 comes to that.
    unreactive: Option<Box<Self>>,
    prediction: Prediction,
}

impl ProblemSpec for TableSpec {
    fn build(&self, context: &ProblemContext) -> Result<Box<dyn BuiltProblem>, Error> {
        if self.is_observed {
            return Ok(Box::new(observed::ObservedTable::new(self, context)?));
        }
        let prepared =
            self.prepare(context.shared, context.agents.count, context.nodes, context.seed)?;
        let responses = self.responses(&prepared, context.sensitivities)?;
        let mut spec = self.clone();
        spec.model = self.model.with_own(&prepared, context.shared)?;
        Ok(Box::new(BuiltTable::new(spec, Prepared::clone(&prepared), responses)?))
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
    fn new(
        spec: TableSpec,
        prepared: Prepared,
        (response, responder): (Response, Responder),
    ) -> Result<Self, Error> {
        let prediction = spec.prediction(&prepared.report.target)?;
        let loss = spec.loss(&prepared.report.target);
        let data = &prepared.data;
        let model = spec.model.build(&prepared)?;
        let link = loss.link().filter(|_| model.is_linear() && responder.is_plain_shift());
        let weights = prepared.agent_weights(spec.weighs_rows);
        let general = AnyTableProblem::new(
            data.clone(),
            model,
            Arc::new(loss),
            spec.l2,
            responder.reaction(),
        )?
        .weighted(&weights)?;
        let strategic =
            link.map(|link| Strategic::new(data.clone(), link, spec.l2, &response)).transpose()?;
        let strategic = strategic.map(|strategic| strategic.weighted(&weights)).transpose()?;
        let idle =
            || Self::new(spec.clone(), prepared.clone(), responder.idle(&response)?).map(Box::new);
        let pooled = || match &strategic {
            Some(fast) => Pooled::new(Arc::new(fast.clone()), data.clone()),
            None => Pooled::new(Arc::new(general.clone()), data.clone()),
        };
        Ok(Self {
            exactness: responder
                .exactness(&general, prepared.shard_sizes.iter().sum::<f64>() as usize)?,
            unreactive: (strategic.is_none() && !responder.is_idle()).then(idle).transpose()?,
            pooled: data.train.is_divided().then(pooled),
            general,
            strategic,
            spec,
            prepared,
            response,
            responder,
            prediction,
        })
    }

    pub fn is_divided(&self) -> bool {
        self.prepared.data.train.is_divided()
    }

    /// The answer to another process's question, if that is about this problem.
    pub fn answer(&self, question: &[f64]) -> Option<Vec<f64>> {
        let of_sums = || self.strategic.as_ref()?.answer(question);
        let of_unreactive = || self.unreactive.as_ref()?.answer(question);
        self.pooled.as_ref()?.answer(question).or_else(of_sums).or_else(of_unreactive)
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
        self.spec.model.own.is_none()
    }

    fn has_own_model(&self) -> bool {
        self.spec.model.own.is_some()
    }

    fn has_failed(&self) -> bool {
        self.spec.model.own.as_ref().is_some_and(|own| own.given.has_failed())
    }

    fn sampled(&self) -> Option<&dyn Problem> {
        if let Some(pooled) = &self.pooled {
            return Some(pooled);
        }
        Some(self.strategic.as_ref().map_or(&self.general, |fast| fast))
    }

    fn exact(&self) -> Option<&dyn Analyzable> {
        self.measured().filter(|_| !matches!(self.exactness, Exactness::Estimated))
    }

    fn measured(&self) -> Option<&dyn Analyzable> {
        Some(match (&self.strategic, &self.exactness) {
            (Some(fast), _) => fast,
            (_, Exactness::Pairs(pairs)) => &**pairs,
            _ => &self.general,
        })
    }

    fn smoothed(&self) -> Option<&dyn Analyzable> {
        if let Exactness::Jumps(smoothed) = &self.exactness { Some(smoothed) } else { None }
    }

    fn unreactive(&self) -> Option<&dyn BuiltProblem> {
        Some(self.unreactive.as_deref()?)
    }

    fn population(&self) -> Option<&dyn Population> {
        Some(self.strategic.as_ref().map_or(&self.general, |fast| fast))
    }

    fn loss(&self) -> Option<&dyn Loss> {
        Some(self.strategic.as_ref().map_or(&self.general, |fast| fast.sample_loss()))
    }

    fn shift_loss(&self) -> Option<&dyn SampleGradient> {
        match &self.strategic {
            Some(fast) => fast.is_shift().then(|| fast.sample_loss() as &dyn SampleGradient),
            None => (self.responder.is_plain_shift()
                && self.response.reacting == Reacting::Everyone)
                .then_some(&self.general),
        }
    }

    fn shift_is_approximate(&self) -> bool {
        self.has_hidden_layers() || self.general.model().outputs() > 1
    }

    fn known_response(&self) -> Option<&dyn KnownResponse> {
        let is_known = self.general.reaction().smooth().is_some();
        is_known.then(|| {
            self.strategic.as_ref().map_or(&self.general as &dyn KnownResponse, |fast| fast)
        })
    }

    fn why_response_is_unknown(&self) -> &'static str {
        match self.responder.kind {
            Kind::Threshold => {
                "under \"threshold\" the risk jumps, so samples have no gradient of it; \"derivative-free\" needs none"
            }
            _ => {
                "under \"resample\" a sample does not show whether its user stayed; \"derivative-free\" assumes nothing"
            }
        }
    }

    fn bounds(&self, stated: Bounds) -> Result<Bounds, Error> {
        self.responder.check_chances().map(|()| stated)
    }

    fn most_strength(&self, _: Bounds) -> f64 {
        self.responder.most_strength()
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
        let own_model = self.spec.model.own.as_ref().map_or(&[][..], |own| &own.built.identity);
        Identity {
            data: [self.prepared.digest(), bytemuck::cast_slice(&self.movable())].concat(),
            choices: [
                &[raises_score],
                self.loss_name().as_bytes(),
                &self.responder.identity(self.general.model()),
                own_model,
            ]
            .concat(),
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

    fn dataset(&self) -> Option<Arc<Dataset>> {
        Some(self.prepared.data.clone())
    }

    fn design(&self, inputs: &Inputs) -> Option<ModelDesign> {
        self.spec.model.own.is_none().then(|| self.spec.design(&self.prepared, inputs))
    }

    fn design_around_own_model(&self, inputs: &Inputs) -> Option<ModelDesign> {
        self.spec.model.own.is_some().then(|| self.spec.design(&self.prepared, inputs))
    }

    fn describe(&self, analysis: &mut Analysis) {
        self.add_to(analysis);
    }

    fn cost(&self) -> Option<Cost> {
        let data: &Dataset = &self.prepared.data;
        let (sizes, dimension) = (&self.prepared.shard_sizes, self.dimension() as u64);
        let [per_sample, terms] = match self.strategic {
            Some(_) => [2 + dimension / 8, sizes.iter().sum::<f64>() as u64],
            None => {
                let [sample, exact] = self.responder.work(&self.general, &self.exactness, sizes);
                [sample as u64, Cost::terms_of(exact, self.dimension())]
            }
        };
        let bytes = data.train.examples().bytes() + data.test.bytes();
        Some(Cost { terms, per_sample, data: (ptr::from_ref(data).addr(), bytes) })
    }

    /// A wide sparse table is quick to run, so its analysis must not take hours either.
    fn most_products(&self) -> Option<usize> {
        const PRODUCTS: u64 = 5000;
        const NANOSECONDS: u64 = 20_000_000_000;
        let rows = self.prepared.data.train.examples();
        // Without the fast form, a product is two passes over rows that are written out in full.
        let product = self.cost()?.terms.saturating_mul(self.dimension() as u64).max(1);
        let most =
            if self.strategic.is_some() { PRODUCTS } else { PRODUCTS.min(NANOSECONDS / product) };
        (rows.is_sparse() && rows.width() > 2000).then_some(most as usize)
    }

    fn for_agents(&self, agents: Range<usize>) -> Result<Option<Box<dyn BuiltProblem>>, Error> {
        if self.is_divided() {
            return Ok(None);
        }
        let prepared = self.prepared.for_agents(agents);
        Ok(Some(Box::new(Self::new(
            self.spec.clone(),
            prepared,
            (self.response.clone(), self.responder.clone()),
        )?)))
    }
}
