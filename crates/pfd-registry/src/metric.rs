//! How a metric describes itself: what it is called, how it is drawn, and how it is measured.

use std::borrow::Cow;
use std::fmt::{self, Debug};
use std::sync::Arc;

use pfd_algo::Costs;
use pfd_analysis::Analysis;
use pfd_core::Rows;
use pfd_core::vector::dot;
use pfd_datasets::Performance;
use serde::{Deserialize, Serialize};

use crate::case::Case;
use crate::problem::BuiltProblem;

/// A metric in a [`crate::Registry`].
#[derive(Clone, Copy, Debug)]
pub struct MetricEntry {
    /// What results and reports say of it.
    pub metric: &'static Metric,
    /// Its value, or `None` where it does not exist.
    pub measure: Measure,
}

impl MetricEntry {
    /// Whether it comes with pfd. Such a metric does not read [`Snapshot::decisions`].
    pub fn is_built_in(&self) -> bool {
        crate::metrics::ALL.iter().any(|entry| entry.metric == self.metric)
    }
}

type OfDecisions = dyn Fn(&Rows) -> Result<f64, String> + Send + Sync;

/// A metric that is made while the program runs, from a function of all agents' decisions.
#[derive(Clone)]
pub struct OwnMetric {
    metric: Metric,
    measure: Arc<OfDecisions>,
}

impl OwnMetric {
    /// `measure` gives NaN where the metric does not exist, and an error to make the run fail.
    pub fn new(
        name: &str,
        measure: impl Fn(&Rows) -> Result<f64, String> + Send + Sync + 'static,
    ) -> Self {
        let label = name.replace('_', " ");
        let metric = Metric {
            name: name.to_owned().into(),
            definition: format!("“{label}” is a metric of your own.").into(),
            label: label.into(),
            scale: Scale::Adaptive,
            better: None,
        };
        Self { metric, measure: Arc::new(measure) }
    }

    /// What results and reports say of it.
    pub fn metric(&self) -> &Metric {
        &self.metric
    }

    /// Its value at these decisions.
    pub fn measure(&self, decisions: &Rows) -> Result<f64, String> {
        (self.measure)(decisions)
    }
}

impl Debug for OwnMetric {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("OwnMetric").field("metric", &self.metric).finish_non_exhaustive()
    }
}

/// When a metric is measured, and from what.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Measure {
    /// At each record, from the run as it stands.
    OfRun(fn(&Snapshot) -> Option<f64>),
    /// At each record of a table, from the one pass over its test rows that all such metrics share.
    /// At the end also for each agent and group.
    OfTest(fn(&Performance) -> Option<f64>),
    /// When the run has ended, from each record's θ̄ and the case's analysis. An algorithm that is
    /// added to a folder later can then still make a point of reference known.
    OfMean(fn(&[f64], &Analysis) -> Option<f64>),
}

/// A run at one iteration.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Snapshot<'a> {
    /// What it learns.
    pub problem: &'a dyn BuiltProblem,
    /// Every agent's θᵢ.
    pub decisions: &'a Rows,
    /// θ̄.
    pub mean: &'a [f64],
    /// Σᵢ‖θᵢ − θ̄‖².
    pub consensus_error: f64,
    /// What all agents have spent.
    pub costs: Costs,
    /// Whether its gradients come from samples that are counted.
    pub is_sampled: bool,
    /// Whether it takes steps. One that does not, such as retraining, counts no messages.
    pub has_step: bool,
    pub(crate) case: &'a Case,
    /// The risk and ‖g‖² at θ̄, if they have been worked out together.
    pub(crate) risk_and_norm: Option<[f64; 2]>,
}

impl Snapshot<'_> {
    /// Does the work that these `metrics` share, so that none repeats it.
    pub fn prepared_for(mut self, metrics: &[MetricEntry]) -> Self {
        let has = |metric| metrics.iter().any(|entry| entry.metric == metric);
        let has_both = has(Metric::Risk) && has(Metric::SquaredGradientNorm);
        self.risk_and_norm = self.problem.measured().filter(|_| has_both).map(|exact| {
            let (risk, field) = exact.risk_and_field(self.mean);
            [risk, dot(&field, &field)]
        });
        self
    }
}

/// A measure of a run. Results carry these, so that a report needs no registry.
#[derive(Clone, Debug, Eq, Serialize, Deserialize)]
pub struct Metric {
    name: Cow<'static, str>,
    label: Cow<'static, str>,
    definition: Cow<'static, str>,
    scale: Scale,
    #[serde(default)]
    better: Option<Better>,
}

/// By name, since a stored folder describes its metrics as the release that wrote it did.
impl PartialEq for Metric {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

/// Which values of a metric are the good ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Better {
    /// As of an error or a cost.
    Lower,
    /// As of an accuracy.
    Higher,
}

/// How a metric is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Scale {
    /// On a logarithmic axis if it is positive and spans a factor of 20, and else on a linear one.
    Adaptive,
    /// On a logarithmic axis, since it falls towards 0.
    Log,
    /// On a linear axis.
    Linear,
    /// As the axis that others are drawn against, since it counts what a run has spent.
    Cost,
}

impl Metric {
    /// `name` is for JSON and CSV, `label` for tables and axes, and `definition` a sentence for captions.
    pub const fn new(name: &'static str, label: &'static str, definition: &'static str) -> Self {
        use Cow::Borrowed;
        Self {
            name: Borrowed(name),
            label: Borrowed(label),
            definition: Borrowed(definition),
            scale: Scale::Adaptive,
            better: None,
        }
    }

    /// The same metric, drawn in another way.
    pub const fn on(mut self, scale: Scale) -> Self {
        self.scale = scale;
        self
    }

    /// The same metric, with a direction for targets, tuning and the best of a table.
    pub const fn better_if(mut self, better: Better) -> Self {
        self.better = Some(better);
        self
    }

    /// Which of its values are the good ones, if it says so.
    pub fn better(&self) -> Option<Better> {
        self.better
    }

    /// Its name in JSON and CSV.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its name for people.
    pub fn label(&self) -> &str {
        &self.label
    }

    /// A sentence that says what it is.
    pub fn definition(&self) -> &str {
        &self.definition
    }

    /// How it is drawn.
    pub fn scale(&self) -> Scale {
        self.scale
    }
}
