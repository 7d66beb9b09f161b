//! How a table is read, for the user to check before running anything.

use std::any::Any;

use pfd_core::Model;
use pfd_datasets::{PreprocessingReport, Table};
use pfd_graph::Rule;

use crate::case::Settings;
use crate::error::Error;
use crate::network::Mixing;
use crate::problems::table::{BUILT_IN, Prepared, TableSpec, notes};
use crate::registry::Registry;
use crate::shared::Shared;

/// As many agents as the paper has, if each then gets a fair number of rows.
const MOST_AGENTS: usize = 25;
const ROWS_PER_AGENT: usize = 40;

/// A table as an experiment would see it.
#[derive(Clone, Debug, PartialEq)]
pub struct TableSummary {
    /// What became of the file's rows and columns.
    pub report: PreprocessingReport,
    /// For each column of numbers, its least, median and greatest value.
    pub ranges: Vec<Option<[f64; 3]>>,
    /// For each column, whether it holds no more than two different numbers.
    pub(super) two_valued: Vec<bool>,
    /// Whether the rows are held sparse.
    pub(super) sparse: bool,
    /// The name of the loss.
    pub loss: &'static str,
    /// The length of θ, unless the model is linear with one score.
    pub(super) parameters: Option<usize>,
    /// For each feature, whether users can move it.
    pub movable: Vec<bool>,
    /// The training rows of each agent. Unless the overrides set a network, the agents are as
    /// many as suit the table.
    pub shards: Vec<usize>,
    /// The agents' names, if the network or the partition's column gives any.
    pub agent_names: Vec<String>,
    /// The rows that are held out.
    pub test_rows: usize,
    /// Those of them whose features also occur in a training row.
    pub test_rows_in_training: usize,
}

impl TableSummary {
    /// The `problem.source` of the table that is built in.
    pub const BUILT_IN: &str = BUILT_IN;

    /// Of the table that an experiment `file` names, which stays in `shared`.
    pub fn read(mut file: toml::Table, shared: &Shared) -> Result<Self, Error> {
        file.remove("sweep");
        let states_network = states_network(&file);
        let (settings, _) = Settings::read(file, &Registry::default(), &shared.inputs)?;
        let Some(table) = (&*settings.problem as &dyn Any).downcast_ref::<TableSpec>() else {
            return Err(Error::key("problem.kind", "must be \"table\" for a table"));
        };
        let values = table.groups(shared)?;
        let mixing =
            states_network.then(|| Mixing::build(&settings.network, &values)).transpose()?;
        let (agents, agent_names) = match mixing.as_ref().map(Mixing::agents) {
            Some(agents) => (agents.count, agents.names.to_vec()),
            None if !values.is_empty() => (values.len(), values.to_vec()),
            None => (suitable_agents(&*table.table(shared)?, table)?, Vec::new()),
        };
        let nodes = mixing.as_ref().and_then(|mixing| mixing.names.as_deref());
        let prepared = table.prepare(shared, agents, nodes, settings.seed)?;
        let Prepared { data, report, .. } = &*prepared;
        // A caller who goes on will ask for the rows in another way.
        shared.forget::<Prepared>();
        let (ranges, mut two_valued) =
            (table.table(shared)?.ranges(), table.table(shared)?.two_valued());
        let sparse = data.train.examples().is_sparse();
        for (two_valued, range) in two_valued.iter_mut().zip(&ranges).filter(|_| sparse) {
            // A feature that occurs once has two values too, but is no yes or no.
            *two_valued &= range.is_some_and(|[_, _, greatest]| greatest == 1.0);
        }
        let model = table.model.network(&prepared);
        Ok(Self {
            parameters: (!model.is_linear() || model.outputs > 1).then(|| model.dimension()),
            ranges,
            two_valued,
            sparse,
            loss: table.loss(&report.target).name(),
            movable: report.movable(table.movable.as_deref())?,
            shards: data.train.sizes(),
            agent_names,
            test_rows: data.test.labels().len(),
            test_rows_in_training: data.test_rows_in_training(),
            report: PreprocessingReport::clone(report),
        })
    }

    /// The rows that the agents learn from.
    pub fn training_rows(&self) -> usize {
        self.shards.iter().sum()
    }

    /// Whether users can move the features of a column, counted from 0.
    pub fn moves(&self, column: usize) -> bool {
        self.report.coordinates_of(column).next().is_some_and(|feature| self.movable[feature])
    }

    /// What the user may not expect, in sentences.
    pub fn notes(&self) -> Vec<String> {
        notes(&self.report)
    }
}

/// Whether the file decides the number of agents.
fn states_network(file: &toml::Table) -> bool {
    network_key(file, "agents").is_some() || states_own_network(file)
}

/// Whether the file has a graph or a matrix of weights in place of a topology.
pub(super) fn states_own_network(file: &toml::Table) -> bool {
    let is_rule =
        |value: &toml::Value| value.as_str().is_some_and(|name| Rule::NAMES.contains(&name));
    network_key(file, "file").is_some()
        || network_key(file, "weights").is_some_and(|value| !is_rule(value))
}

fn network_key<'a>(file: &'a toml::Table, key: &str) -> Option<&'a toml::Value> {
    file.get("network")?.get(key)
}

fn suitable_agents(table: &Table, settings: &TableSpec) -> Result<usize, Error> {
    let preparation = &settings.preparation;
    let rows = table.labelled_rows(preparation)?;
    let training_rows = (rows as f64 * (1.0 - preparation.test_share)) as usize;
    let possible = training_rows / preparation.rows_per_agent.unwrap_or(1);
    Ok((rows / ROWS_PER_AGENT).clamp(2, MOST_AGENTS).min(possible).max(1))
}
