//! The list of all that an experiment file can name.

use pfd_graph::Rule;
use toml::Table;

use crate::error::Error;
use crate::keys::displace;
use crate::keys::known::TOP_KEYS;
use crate::method::MethodEntry;
use crate::metric::{Metric, MetricEntry, OwnMetric};
use crate::network::NetworkSettings;
use crate::problem::ProblemEntry;
use crate::{methods, metrics, problems};

/// The columns of the results' tables that are neither metrics nor swept keys.
const COLUMNS: &[&str] =
    &["repeat", "iteration", "status", "reason", "step", "expected_to_settle", "settled"];

/// Methods, problems and metrics by name. The default has the built-in ones.
#[derive(Clone, Debug)]
pub struct Registry {
    methods: Vec<MethodEntry>,
    problems: Vec<ProblemEntry>,
    metrics: Vec<MetricEntry>,
    functions: Vec<OwnMetric>,
}

impl Default for Registry {
    fn default() -> Self {
        Self {
            methods: methods::ALL.into(),
            problems: problems::ALL.into(),
            metrics: metrics::ALL.into(),
            functions: Vec::new(),
        }
    }
}

impl Registry {
    /// Adds a method, unless its name is taken or a key is dotted.
    pub fn with_method(mut self, entry: MethodEntry) -> Result<Self, Error> {
        check_free("method", entry.name, self.methods.iter().map(|known| known.name))?;
        if let Some(key) = entry.keys.iter().find(|key| key.contains('.')) {
            let rule = "must be a plain name, without `algorithm.`";
            return Err(Error::Input(format!("the key `{key}` of `{}` {rule}", entry.name)));
        }
        self.methods.push(entry);
        Ok(self)
    }

    /// Adds a problem, unless its name is taken or a key lacks its section.
    pub fn with_problem(mut self, entry: ProblemEntry) -> Result<Self, Error> {
        check_free("problem", entry.name, self.problems.iter().map(|known| known.name))?;
        let has_section =
            |key: &str| matches!(key.split_once('.'), Some(("problem" | "model" | "response", _)));
        if let Some(key) = entry.keys.iter().find(|key| !has_section(key)) {
            let rule = "must begin with `problem.` or `response.`";
            return Err(Error::Input(format!("the key `{key}` of `{}` {rule}", entry.name)));
        }
        self.problems.push(entry);
        Ok(self)
    }

    /// Adds a metric, unless its name is taken or is no word such as `worst_loss`.
    pub fn with_metric(mut self, entry: MetricEntry) -> Result<Self, Error> {
        self.check_metric_name(entry.metric.name())?;
        self.metrics.push(entry);
        Ok(self)
    }

    /// [`Self::with_metric`], for one that is made while the program runs.
    pub fn with_metric_function(mut self, function: OwnMetric) -> Result<Self, Error> {
        self.check_metric_name(function.metric().name())?;
        self.functions.push(function);
        Ok(self)
    }

    fn check_metric_name(&self, name: &str) -> Result<(), Error> {
        let columns = COLUMNS.iter().chain(TOP_KEYS).copied();
        check_free("metric", name, self.all_metrics().map(Metric::name).chain(columns))?;
        let is_word = !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || c == '_');
        if !is_word || name.starts_with("theta") {
            let rule = "must be letters, digits and `_`, and not begin with `theta`";
            return Err(Error::Input(format!("the name `{name}` of a metric {rule}")));
        }
        Ok(())
    }

    /// The methods; the first is the default.
    pub fn methods(&self) -> &[MethodEntry] {
        &self.methods
    }

    /// The problems; the first is the default.
    pub fn problems(&self) -> &[ProblemEntry] {
        &self.problems
    }

    /// The metrics, in the order of their columns.
    pub fn metrics(&self) -> &[MetricEntry] {
        &self.metrics
    }

    /// The metrics that were given as functions.
    pub fn metric_functions(&self) -> &[OwnMetric] {
        &self.functions
    }

    /// What [`Self::metrics`] and [`Self::metric_functions`] are called, in the order of their columns.
    pub fn all_metrics(&self) -> impl Iterator<Item = &Metric> {
        let entries = self.metrics.iter().map(|entry| entry.metric);
        entries.chain(self.functions.iter().map(OwnMetric::metric))
    }

    /// The names of the metrics that are not built in, sorted.
    pub fn own_metrics(&self) -> Vec<String> {
        let added = self.all_metrics().skip(metrics::ALL.len());
        let mut names = Vec::from_iter(added.map(|metric| metric.name().to_owned()));
        names.sort();
        names
    }

    /// [`ProblemEntry::paths`] of all problems, and those of the network.
    pub fn path_keys(&self) -> impl Iterator<Item = (&'static str, &'static [&'static str])> {
        let of_problems = self.problems.iter().flat_map(|problem| problem.paths).copied();
        of_problems.chain([("network.file", &[][..]), ("network.weights", Rule::NAMES)])
    }

    /// Removes the keys that an override of `key` has left without meaning, so that one override can
    /// take the place of several keys of a file. What was `overridden` before stays.
    pub fn make_way(&self, file: &mut Table, key: &str, overridden: &[String]) {
        let key = key.trim_start_matches("sweep.");
        NetworkSettings::make_way(file, key, overridden);
        let pairs = self.problems.iter().flat_map(|problem| problem.alternatives);
        for other in
            pairs.filter(|pair| pair.contains(&key)).flatten().filter(|&&other| other != key)
        {
            displace(file, other, overridden);
        }
    }
}

fn check_free<'a>(
    what: &str,
    name: &str,
    mut taken: impl Iterator<Item = &'a str>,
) -> Result<(), Error> {
    match taken.any(|taken| taken == name) {
        true => {
            Err(Error::Input(format!("cannot register the {what} `{name}`: that name is taken")))
        }
        false => Ok(()),
    }
}
