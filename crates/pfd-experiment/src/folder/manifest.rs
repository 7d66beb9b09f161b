//! What a folder holds, and which experiments may take it over: those that lose none of its runs.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use pfd_registry::{FUNCTION_MARK, keys};
use serde::{Deserialize, Serialize};
use toml::Table;

use super::version::{STATE_FORMAT, read_json};
use crate::error::Error;
use crate::results::{Origin, Series};
use crate::{paths, sweep};

pub(crate) const MANIFEST: &str = "pfd.json";

/// Keys that say how long or how often a run goes, or what it is called.
const EXTENT_KEYS: [&str; 4] = ["iterations", "repeats", "algorithm.rounds", "algorithm.name"];

/// The content of `pfd.json`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Manifest {
    pub format: u32,
    pub name: String,
    /// The hash of an experiment, or a word such as "paper".
    pub fingerprint: String,
    /// The `iterations` of the results saved last; 0 until there are any.
    pub saved_iterations: u64,
    /// The experiment file of those results, or else of the runs under way.
    #[serde(default)]
    pub experiment: String,
    /// Its runs, case by case.
    #[serde(default)]
    pub series: Vec<Series>,
    /// The metrics of its records that are not built in.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub own_metrics: Vec<String>,
}

impl Manifest {
    /// For a folder that has no results yet.
    pub fn new(name: &str, experiment: &str, origin: &Origin) -> Self {
        Self {
            format: STATE_FORMAT,
            name: name.into(),
            fingerprint: origin.fingerprint.clone(),
            saved_iterations: 0,
            experiment: experiment.into(),
            series: origin.series.clone(),
            own_metrics: origin.own_metrics.clone(),
        }
    }

    pub fn read(folder: &Path) -> Result<Option<Self>, Error> {
        let path = folder.join(MANIFEST);
        path.exists().then(|| read_json(&path)).transpose()
    }

    pub fn required(folder: &Path) -> Result<Self, Error> {
        Self::read(folder)?.ok_or_else(|| {
            Error::reading(folder, format!("it is no results folder, since it has no {MANIFEST}"))
        })
    }

    /// Refuses an experiment that lacks a run of this folder, or would cut saved results short.
    pub fn admit(&self, path: &Path, experiment: &str, origin: &Origin) -> Result<(), Error> {
        let other = |why: String| Err(Error::OtherExperiment { path: path.to_owned(), why });
        if self.series.is_empty() && !origin.has_fingerprint(&self.fingerprint) {
            return other(difference(&self.experiment, experiment, None).unwrap_or(UNLIKE.into()));
        }
        // Other metrics would drop a stored one, or lack their records of the iterations already run.
        if self.own_metrics != origin.own_metrics {
            let (there, here) = (&self.own_metrics, &origin.own_metrics);
            return other(format!("the registered metrics are {there:?} there, and {here:?} here"));
        }
        let planned: HashMap<_, _> =
            origin.series.iter().map(|series| (&series.identity, series)).collect();
        let mut longest = Some(self.saved_iterations).filter(|&saved| saved > origin.iterations);
        for (position, held) in self.series.iter().enumerate() {
            match planned.get(&held.identity) {
                None => {
                    let why = difference(&self.experiment, experiment, Some(position));
                    return other(why.unwrap_or_else(|| other_data(&self.experiment)));
                }
                Some(planned) if planned.repeats < held.repeats => {
                    let (there, here) = (held.repeats, planned.repeats);
                    return other(format!("`repeats` is {there} there, and only {here} here"));
                }
                Some(planned)
                    if self.saved_iterations > 0
                        && let Some(key) = planned.budget.below(held.budget) =>
                {
                    return other(overspent(key));
                }
                Some(planned) if planned.iterations < held.iterations => {
                    longest = longest.max((self.saved_iterations > 0).then_some(held.iterations));
                }
                Some(_) => {}
            }
        }
        longest.map_or(Ok(()), |held| Err(Error::AlreadyLonger { path: path.to_owned(), held }))
    }
}

/// Why a folder cannot be continued under a smaller budget.
pub(crate) fn overspent(key: &str) -> String {
    format!("its runs were allowed more than `budget.{key}` is here")
}

const OTHER_FUNCTION: &str = "the function of a method has changed, or a value that it reads \
    (a `version` beside its `kind` takes the place of this check)";

pub(super) const UNLIKE: &str = "its settings or its data are not these";

/// Why a run is missing although its keys are all there.
pub(super) fn other_data(experiment: &str) -> String {
    let files = paths::forget(&mut experiment.parse().unwrap_or_default());
    if experiment.contains(&format!("{FUNCTION_MARK}\"")) {
        return "the function of a method, what it reads, or the data is not the same".into();
    }
    if files.is_empty() {
        return "it has a case or an algorithm more often than this one".into();
    }
    format!("what was read from `{}` is not the same", files.join("` or `"))
}

/// The keys in which a `held` series differs from the most similar `planned` one, in words. That is
/// the series at `position`, or else the first that differs.
pub(super) fn difference(held: &str, planned: &str, position: Option<usize>) -> Option<String> {
    let planned = keys_of_each_series(planned);
    let difference = |held: &BTreeMap<String, String>| {
        let differing = |planned: &BTreeMap<String, String>| {
            let mut keys = Vec::from_iter(held.keys().chain(planned.keys()));
            keys.sort();
            keys.dedup();
            let shown = |value: Option<&String>| match value {
                Some(value) if value.len() > 60 => "another list".to_owned(),
                value => value.map_or("not set".to_owned(), String::clone),
            };
            let differs = keys.into_iter().filter(|&key| held.get(key) != planned.get(key));
            let said = differs.map(|key| {
                let (there, here) = (held.get(key), planned.get(key));
                let text = match key.as_str() {
                    "algorithm.code" if there.and(here).is_some() => OTHER_FUNCTION.into(),
                    _ => format!("`{key}` is {} there, and {} here", shown(there), shown(here)),
                };
                (there.is_none() || here.is_none(), text)
            });
            // A key that only one side has may be newer than the folder, or follow from another key.
            let (one_sided, both): (Vec<_>, Vec<_>) = said.partition(|(one_sided, _)| *one_sided);
            let asked = position.is_some();
            (both.len(), if both.is_empty() && asked { one_sided } else { both })
        };
        let (_, nearest) =
            planned.iter().map(differing).min_by_key(|(both, said)| (*both, said.len()))?;
        let said = Vec::from_iter(nearest.into_iter().take(3).map(|(_, text)| text));
        (!said.is_empty()).then(|| said.join("; "))
    };
    let held = keys_of_each_series(held);
    position.map_or_else(|| held.iter().find_map(difference), |at| difference(held.get(at)?))
}

/// Without the paths, and the keys that only say how long and how often it runs.
fn keys_of_each_series(experiment: &str) -> Vec<BTreeMap<String, String>> {
    let mut file: Table = experiment.parse().unwrap_or_default();
    paths::forget(&mut file);
    let mut all = Vec::new();
    for (_, case) in sweep::cases(&file).unwrap_or_default() {
        for algorithm in 0..keys::algorithms(&case) {
            let keys = keys::dotted(&case, algorithm).into_iter();
            let keys = keys.filter(|(key, _)| {
                !EXTENT_KEYS.contains(&key.as_str()) && !key.starts_with("budget.")
            });
            all.push(keys.map(|(key, value)| (key, keys::canonical(value))).collect());
        }
    }
    all
}
