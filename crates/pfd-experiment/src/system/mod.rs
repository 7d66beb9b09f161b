//! One case, built: its problem, its network and its methods.

mod changing;
pub(crate) mod data;
mod method;
mod model;
mod network;
mod sense;
mod view;

use std::ops::Range;
use std::sync::Arc;

pub(crate) use changing::Unsteady;
use data::{Prepared, Tables};
pub(crate) use model::Model;
pub(crate) use network::Mixing;
use pfd_algo::deployment::Exposure;
use pfd_core::Sensitivities;
use pfd_datasets::{Account, Dataset};
pub(crate) use view::network_views;

use crate::settings::{Exposed, NetworkSettings, ProblemSettings, ResponseSettings, Settings};
use crate::{Case, Error};

pub(crate) struct System {
    pub case: Case,
    pub settings: Settings,
    pub model: Model,
    pub sensitivities: Sensitivities,
    /// `None` if each population sees only its own agent.
    pub exposure: Option<Exposure>,
    pub mixing: Arc<Mixing>,
    /// θ⁰, with one number for each coordinate.
    pub start: Vec<f64>,
    /// The length of a first gradient step, which gives probes their scale.
    first_move: f64,
    /// The terms that an exact expectation sums, over the rows of all ranks.
    terms: usize,
    data: Option<Arc<Dataset>>,
    /// What became of the columns behind `data`.
    pub account: Option<Arc<Account>>,
}

/// The large parts that cases with the same settings share.
#[derive(Default)]
pub(crate) struct Shared {
    tables: Tables,
    networks: Cache<NetworkSettings, Mixing>,
}

struct Cache<K, V>(Vec<(K, Arc<V>)>);

impl<K, V> Default for Cache<K, V> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<K: Clone + PartialEq, V> Cache<K, V> {
    fn get(&mut self, key: &K, build: impl FnOnce() -> Result<V, Error>) -> Result<Arc<V>, Error> {
        if let Some((_, value)) = self.0.iter().rev().find(|(known, _)| known == key) {
            return Ok(value.clone());
        }
        let value = Arc::new(build()?);
        self.0.push((key.clone(), value.clone()));
        Ok(value)
    }
}

impl System {
    pub fn build(case: Case, mut settings: Settings, shared: &mut Shared) -> Result<Self, Error> {
        let mixing = shared.networks.get(&settings.network, || Mixing::build(&settings.network))?;
        let sensitivities = sensitivities(&settings.response, mixing.weights.agents())?;
        let prepared = match &settings.problem {
            ProblemSettings::Table(table) => {
                Some(shared.tables.prepare(table, mixing.weights.agents(), settings.seed)?)
            }
            _ => None,
        };
        let (data, account) = prepared.clone().map(|table| (table.data, table.account)).unzip();
        let model = Model::build(&settings, &sensitivities, prepared)?;
        settings.bounds = model.checked_bounds(settings.bounds)?;
        let mut start =
            one_each("start", &settings.start, model.problem().dimension(), "coordinates of θ")?;
        settings.bounds.project(&mut start);
        let exposure = exposure(&settings.response.exposure, &mixing)?;
        let probes = settings.algorithms.iter().any(|algorithm| algorithm.kind.probes());
        let first_move = if probes { model.first_move(&start) } else { 0.0 };
        let system = Self {
            first_move,
            terms: model.terms(),
            case,
            settings,
            model,
            sensitivities,
            exposure,
            mixing,
            start,
            data,
            account,
        };
        system.check_sense().map(|()| system)
    }

    /// Lets go of every table row that `agents` do not train on. Nothing can be measured afterwards.
    pub fn keep_rows_of(&mut self, agents: Range<usize>) -> Result<(), Error> {
        if let Some(data) = &mut self.data {
            *data = Arc::new(data.for_agents(agents));
            self.model = self.with_sensitivities(&self.sensitivities)?;
        }
        Ok(())
    }

    /// The same problem with users who react differently.
    pub fn with_sensitivities(&self, sensitivities: &Sensitivities) -> Result<Model, Error> {
        let table = self.data.clone().zip(self.account.clone());
        Model::build(
            &self.settings,
            sensitivities,
            table.map(|(data, account)| Prepared { data, account }),
        )
    }
}

fn sensitivities(response: &ResponseSettings, agents: usize) -> Result<Sensitivities, Error> {
    Ok(match response.sensitivity[..] {
        [average] => Sensitivities::spread(average, response.spread, agents)?,
        ref each => Sensitivities::new(one_each("response.sensitivity", each, agents, "agents")?)?,
    })
}

fn exposure(exposed: &Exposed, mixing: &Mixing) -> Result<Option<Exposure>, Error> {
    let (refused, agents) = (
        |why| Error::key("response.exposure", format!("is refused: {why}")),
        mixing.weights.agents(),
    );
    Ok(match exposed {
        Exposed::Own => None,
        Exposed::Neighbours => Some(Exposure::neighbours(&mixing.weights)),
        Exposed::Everyone => Some(Exposure::everyone(agents)),
        Exposed::Matrix(rows) if rows.len() != agents => {
            return Err(refused(format!("it has {} rows for {agents} agents", rows.len())));
        }
        Exposed::Matrix(rows) => {
            Some(Exposure::matrix(rows).map_err(|cause| refused(cause.to_string()))?)
        }
    })
}

/// The values of a key that takes one number for all `things`, or one for each.
fn one_each(key: &str, values: &[f64], count: usize, things: &str) -> Result<Vec<f64>, Error> {
    match *values {
        [value] => Ok(vec![value; count]),
        _ if values.len() == count => Ok(values.to_vec()),
        _ => Err(Error::key(
            key,
            format!(
                "must be one number, or one for each of the {count} {things}, not {}",
                values.len()
            ),
        )),
    }
}
