//! What an experiment produced, as plain data.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use pfd_algo::Step;
use pfd_analysis::{Analysis, Assessment};
use pfd_core::Rows;
use pfd_datasets::ModelDesign;
use pfd_registry::Metric;
use pfd_registry::case::Budget;
use serde::{Deserialize, Serialize};

/// The swept keys and their values in one case, in the order of the file.
pub type Swept = serde_json::Map<String, serde_json::Value>;

/// Everything that a report is drawn from.
#[derive(Clone, Debug, PartialEq)]
pub struct Results {
    /// The experiment's file stem or preset.
    pub name: String,
    /// The experiment file with every default filled in.
    pub experiment: String,
    /// What the records may hold, in the order of the columns.
    pub metrics: Vec<Metric>,
    /// The cases of the sweep; one if there is no sweep.
    pub cases: Vec<CaseResults>,
    /// The first few networks that are small enough to draw.
    pub networks: Vec<NetworkView>,
    /// What tells these results from those of another experiment.
    pub origin: Origin,
}

impl Results {
    /// The most [`Self::networks`] that a report has room for.
    pub const MOST_NETWORKS: usize = 6;
}

/// What decides whether results may take the place of those in a folder.
#[derive(Clone, Debug, Default)]
pub struct Origin {
    /// The hash of what decides the runs' numbers, which leaves out `iterations` and `repeats`.
    pub fingerprint: String,
    /// The most `iterations` of any case.
    pub iterations: u64,
    pub(crate) series: Vec<Series>,
    /// The names of the metrics that are not built in, sorted.
    pub(crate) own_metrics: Vec<String>,
    /// The hash under which format 1 stored the same experiment, where that is known.
    pub(crate) format_1_fingerprint: Option<String>,
}

/// The repeats of one algorithm in one case.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Series {
    /// Shared by its repeats, which differ only in their number.
    pub identity: String,
    pub repeats: u64,
    pub iterations: u64,
    #[serde(default, skip_serializing_if = "Budget::is_unlimited")]
    pub budget: Budget,
}

impl Series {
    /// The name of one repeat's checkpoint.
    pub fn run_name(&self, repeat: u64) -> String {
        format!("{}-repeat{repeat}", self.identity)
    }
}

impl Origin {
    pub(crate) fn has_fingerprint(&self, hash: &str) -> bool {
        self.fingerprint == hash || self.format_1_fingerprint.as_deref() == Some(hash)
    }
}

impl PartialEq for Origin {
    fn eq(&self, other: &Self) -> bool {
        (&self.fingerprint, self.iterations, &self.series)
            == (&other.fingerprint, other.iterations, &other.series)
    }
}

/// A network as the first case that uses it has it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NetworkView {
    /// The position of that case.
    pub case: usize,
    /// The pairs of agents that mix with each other.
    pub edges: Vec<(u32, u32)>,
    /// Whether each of them leads only from its first agent to its second.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub directed: bool,
    /// Every agent's εᵢ, which in a world of the user's own is not known.
    pub sensitivities: Vec<Option<f64>>,
}

/// The runs of one case.
#[derive(Clone, Debug, PartialEq)]
pub struct CaseResults {
    /// The swept values.
    pub case: Swept,
    /// What was known before the runs.
    pub analysis: Analysis,
    /// Every algorithm's repeats, algorithm after algorithm.
    pub runs: Vec<Run>,
    /// The exact expected curves of the algorithms that have them.
    pub expected: Vec<Expected>,
    /// The agents' names in the network's file; empty if there was none.
    pub agent_names: Vec<String>,
    /// On a table, what makes a [model](crate::models) of a θ.
    pub design: Option<Arc<ModelDesign>>,
}

/// The expected metrics of one algorithm, from the moment recursion.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Expected {
    /// The algorithm's name.
    pub algorithm: String,
    /// At the iterations of the runs' records, though on a large network not up to the last.
    pub records: Vec<Record>,
}

/// One repeat of one algorithm in one case.
#[derive(Clone, Debug, PartialEq)]
pub struct Run {
    /// The algorithm's name.
    pub algorithm: String,
    /// The repeat, from 0.
    pub repeat: u64,
    /// Why it stopped.
    pub status: Status,
    /// Why it could not go on, if it [failed](Status::Failed).
    pub reason: Option<String>,
    /// What theory predicts for this method, if it predicts anything.
    pub expected_to_settle: Option<bool>,
    /// Whether it had come to rest by its end, as measured on its own path; false if it diverged or
    /// failed. `None` only for a run from a folder that did not keep what this takes.
    pub settled: Option<bool>,
    /// The step that it took; `None` for retraining.
    pub step: Option<Step>,
    /// The iterations done.
    pub iterations: u64,
    /// The agents' mean decision θ̄ at the end.
    pub theta: Vec<f64>,
    /// Every agent's decision at the end. A [partitioned](crate::cluster::SpreadPlan) run may leave
    /// it without rows, and they are then in the folder's `decisions.csv` alone.
    pub decisions: Rows,
    /// The metrics at logarithmically spaced iterations, and at the last.
    pub records: Vec<Record>,
    /// What its last decisions come to on its table, if it has one and finished.
    pub assessment: Option<Assessment>,
    /// One for each of the experiment's `[targets]`.
    pub targets: Vec<Reached>,
}

/// When a run first brought a metric to a target, and what it had spent by then.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reached {
    /// The metric's name.
    pub metric: String,
    /// The target.
    pub value: f64,
    /// `None` if it never did, and so are the costs then.
    pub iteration: Option<u64>,
    /// `None` also where samples are not counted.
    pub samples: Option<u64>,
    /// How often an agent had shown its users a new decision.
    pub deployments: Option<u64>,
    /// `None` also where messages are not counted.
    pub bits_sent: Option<u64>,
}

impl Reached {
    /// A target that has not been reached.
    pub fn never(metric: &str, value: f64) -> Self {
        let metric = metric.to_owned();
        Self { metric, value, iteration: None, samples: None, deployments: None, bits_sent: None }
    }

    pub(crate) fn is_open(&self) -> bool {
        self.iteration.is_none()
    }
}

/// Why a run stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    /// It did all its iterations, or all within its budget, which does not mean that it converged.
    Finished,
    /// It blew up: a coordinate passed 10¹² times the run's own scale, or ended beyond 10⁶ times it.
    Diverged,
    /// It could not go on, for its [`Run::reason`].
    Failed,
}

/// The metrics at one iteration.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    /// The iterations done.
    pub iteration: u64,
    /// The finite values by name; a metric that does not exist here is absent.
    pub metrics: BTreeMap<Cow<'static, str>, f64>,
    /// θ̄ of a problem without verdicts, which has few metrics, while it is finite. Otherwise empty.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub theta: Vec<f64>,
}

impl Record {
    /// The record of those `values` that are finite.
    pub fn new(
        iteration: u64,
        values: impl IntoIterator<Item = (&'static Metric, Option<f64>)>,
    ) -> Self {
        let finite = |(metric, value): (&'static Metric, Option<f64>)| {
            Some((metric.name().into(), value.filter(|value| value.is_finite())?))
        };
        Self {
            iteration,
            metrics: values.into_iter().filter_map(finite).collect(),
            theta: Vec::new(),
        }
    }

    /// The value of one metric.
    pub fn get(&self, metric: &Metric) -> Option<f64> {
        self.metrics.get(metric.name()).copied()
    }
}
