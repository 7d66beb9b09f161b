//! The experiment file as the user gave it.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use pfd_algo::world::World;
use pfd_datasets::LabelType;
use pfd_datasets::read::Cells;
use pfd_graph::Network;
use pfd_registry::network::NetworkSettings;
use pfd_registry::{IN_MEMORY, Inputs, OwnMethod, OwnMetric, OwnModel, Registry, Shared, keys};
use toml::de::{DeTable, DeValue};
use toml::{Table, Value};

use crate::error::Error;
use crate::sweep;

const SECTIONS: [&str; 6] = ["problem", "model", "response", "network", "algorithm", "sweep"];

const PRESETS: &[(&str, &str)] = &[
    ("gaussian", include_str!("../presets/gaussian.toml")),
    ("spam", include_str!("../presets/spam.toml")),
    ("neural", include_str!("../presets/neural.toml")),
    ("coin", include_str!("../presets/coin.toml")),
    ("pricing", include_str!("../presets/pricing.toml")),
    ("heterogeneous", include_str!("../presets/heterogeneous.toml")),
    ("compressed", include_str!("../presets/compressed.toml")),
    ("unreliable", include_str!("../presets/unreliable.toml")),
    ("directed", include_str!("../presets/directed.toml")),
    ("optimum", include_str!("../presets/optimum.toml")),
    ("game", include_str!("../presets/game.toml")),
    ("retention", include_str!("../presets/retention.toml")),
];

pub(crate) fn read_text(path: &Path) -> Result<String, Error> {
    let bytes = fs::read(path).map_err(|cause| Error::reading(path, cause))?;
    let advice = |_| Error::reading(path, "it is neither UTF-8 nor UTF-16; save it as UTF-8");
    pfd_datasets::read::decode(&bytes).map_err(advice)
}

/// An experiment file and its overrides, not yet checked.
#[derive(Clone, Debug)]
pub struct Experiment {
    pub(crate) name: String,
    pub(crate) table: Table,
    /// The folder that its paths are relative to.
    pub(crate) base: PathBuf,
    pub(crate) inputs: Inputs,
    pub(crate) registry: Registry,
    /// The file's name in messages.
    origin: String,
    text: String,
    overridden: Vec<String>,
}

impl Experiment {
    /// The names of the experiments that are built in.
    pub fn presets() -> Vec<&'static str> {
        PRESETS.iter().map(|(name, _)| *name).collect()
    }

    /// A built-in experiment.
    pub fn preset(name: &str) -> Result<Self, Error> {
        let unknown = || {
            format!(
                "`{name}` is neither a file nor a preset; the presets are {}",
                Self::presets().join(", ")
            )
        };
        let (_, text) = PRESETS
            .iter()
            .find(|(preset, _)| *preset == name)
            .ok_or_else(|| Error::Input(unknown()))?;
        Self::parse(name, text)
    }

    /// The experiment in a TOML file, or else the preset of that name.
    pub fn open(file_or_preset: impl AsRef<Path>) -> Result<Self, Error> {
        let path = file_or_preset.as_ref();
        if path.is_dir() || !path.exists() {
            return Self::preset(&path.to_string_lossy());
        }
        let text = read_text(path)?;
        let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let base = path.parent().map(Path::to_owned).unwrap_or_default();
        let experiment = Self { name, base, ..Self::parse(&path.to_string_lossy(), &text)? };
        // A shell leaves an empty file behind when the command that was to fill it fails.
        if experiment.table.is_empty() {
            return Err(Error::reading(
                path,
                "it is empty of keys; `pfd-bench init` prints a file to start from",
            ));
        }
        Ok(experiment)
    }

    /// The experiment in a TOML text.
    pub fn parse(name: &str, text: &str) -> Result<Self, Error> {
        let mut table: Table =
            text.parse().map_err(|cause| Error::Input(format!("{name}: {cause}")))?;
        sweep::flatten(&mut table);
        Ok(Self {
            name: name.into(),
            base: PathBuf::new(),
            inputs: Inputs::default(),
            registry: Registry::default(),
            origin: name.into(),
            table,
            text: text.into(),
            overridden: Vec::new(),
        })
    }

    /// Lets it name what this `registry` has, in place of the built-in methods, problems and metrics alone.
    pub fn with_registry(self, registry: Registry) -> Self {
        Self { registry, ..self }
    }

    /// Its file stem or preset.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The text that it was read from.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Applies `KEY=VALUE`, where KEY is a dotted path and VALUE is TOML, or else a bare string.
    /// A key that was swept no longer is.
    pub fn set(&mut self, assignment: &str) -> Result<(), Error> {
        let malformed = || {
            Error::Input(format!(
                "`{assignment}` must be KEY=VALUE, such as response.sensitivity=0.1"
            ))
        };
        let (key, value) = assignment.split_once('=').ok_or_else(malformed)?;
        let parts = match toml_edit::Key::parse(key.trim()) {
            Ok(parts) => Vec::from_iter(parts.iter().map(|part| part.get().to_owned())),
            Err(_) => key.trim().split('.').map(|part| part.replace(['"', '\''], "")).collect(),
        };
        if parts.iter().any(String::is_empty) {
            return Err(malformed());
        }
        let key = parts.join(".");
        let value = value.trim();
        self.set_value(&key, value.parse().unwrap_or_else(|_| Value::from(value)));
        Ok(())
    }

    /// Does [`Self::set`] for each of these keys, which may be dotted or stand in their sections.
    pub fn update(&mut self, keys: Table) {
        let mut dotted = Vec::new();
        for (key, value) in keys {
            match value {
                Value::Table(section) if SECTIONS.contains(&key.as_str()) => dotted.extend(
                    section.into_iter().map(|(inner, value)| (format!("{key}.{inner}"), value)),
                ),
                value => dotted.push((key, value)),
            }
        }
        // Whatever their order, a part wins over its whole, and a sweep over a single value.
        dotted.sort_by_key(|(key, _)| (key.starts_with("sweep."), key.contains('.')));
        dotted.into_iter().for_each(|(key, value)| self.set_value(&key, value));
    }

    /// Takes these named columns in place of `problem.source`.
    pub fn set_table(&mut self, columns: Vec<(String, Cells)>) {
        (self.inputs.table, self.inputs.types) = (Some(columns.into()), Vec::new());
        self.set_value("problem.source", IN_MEMORY.into());
    }

    /// Says what any columns of [`Self::set_table`] hold, each by its position from 0. A model's
    /// predictions then have the type of the label, and else that which its cells suggest.
    pub fn set_types(&mut self, types: Vec<(usize, LabelType)>) {
        self.inputs.types = types;
    }

    /// Takes these named columns in place of `problem.test_source`.
    pub fn set_test_table(&mut self, columns: Vec<(String, Cells)>) {
        self.inputs.test_table = Some(columns.into());
        self.set_value("problem.test_source", IN_MEMORY.into());
    }

    /// Sets `problem.observed`, in place of the file's sensitivities.
    pub fn set_observed(&mut self) {
        for key in ["response.sensitivity", "response.spread"] {
            keys::displace(&mut self.table, key, &self.overridden);
        }
        self.set_value("problem.observed", true.into());
    }

    /// Takes this network in place of the file's.
    pub fn set_network(&mut self, network: Network) {
        self.inputs.network = Some(network.into());
        self.set_value("network.file", IN_MEMORY.into());
    }

    /// Makes it a problem of kind "own" with these users, so that [`Self::analyze`] and
    /// [`Self::own_world`] can probe them.
    ///
    /// ```
    /// use pfd_experiment::Experiment;
    /// use pfd_experiment::world::{Answer, Error, Question, Samples, World};
    ///
    /// /// Half of a forecast comes true by itself.
    /// struct Demand;
    ///
    /// impl World for Demand {
    ///     fn answer(&self, question: &Question) -> Result<Answer, Error> {
    ///         let (mut samples, mut stream) = (Samples::default(), question.key.stream(0));
    ///         for forecast in (0..question.draws).flat_map(|_| question.deployed.iter()) {
    ///             let noise = pfd_core::random::normal(&mut stream);
    ///             samples.push(&[[10.0 + forecast[0] / 2.0 + noise]])?;
    ///         }
    ///         Ok(Answer::Samples(samples))
    ///     }
    /// }
    ///
    /// let file = "iterations = 1000\nproblem.loss = 'squared-distance'";
    /// let mut experiment = Experiment::parse("demand", file)?;
    /// experiment.set_world(Demand);
    /// assert_eq!(experiment.analyze()?[0].greedy_converges, Some(true));
    /// let results = experiment.own_world()?.run()?;
    /// assert!((results.cases[0].runs[0].theta[0] - 20.0).abs() < 0.1);
    /// # Ok::<(), pfd_experiment::Error>(())
    /// ```
    pub fn set_world(&mut self, world: impl World + 'static) {
        self.inputs.world = Some(Arc::new(world));
        self.set_value("problem.kind", "own".into());
    }

    /// Takes this model in place of what `[model]` describes.
    pub fn set_model(&mut self, model: impl OwnModel + 'static) {
        self.inputs.model = Some(Arc::new(model));
        self.table.remove("model");
        self.set_value("model.module", IN_MEMORY.into());
    }

    /// Lets `algorithm.kind` name this function, as `NAME()`.
    pub fn add_method(&mut self, method: impl OwnMethod + 'static) {
        self.inputs.methods.retain(|known| known.name() != method.name());
        self.inputs.methods.push(Arc::new(method));
    }

    /// Records this metric too, unless its name is taken or is no word such as `worst_loss`.
    pub fn add_metric(&mut self, metric: OwnMetric) -> Result<(), Error> {
        self.registry = self.registry.clone().with_metric_function(metric)?;
        Ok(())
    }

    /// Takes this matrix W, which also says who is joined, in place of the file's network.
    pub fn set_matrix(&mut self, rows: Vec<Vec<f64>>) {
        self.set_named_matrix(None, rows);
    }

    /// [`Self::set_matrix`], with the agents' names in the order of the rows.
    pub fn set_named_matrix(&mut self, names: Option<Vec<String>>, rows: Vec<Vec<f64>>) {
        let displaced = ["topology", "agents", "file", "format"];
        NetworkSettings::remove(&mut self.table, &displaced, &self.overridden);
        let rows = names.map(Value::from).into_iter().chain(rows.into_iter().map(Value::from));
        self.set_value("network.weights", Value::Array(rows.collect()));
    }

    fn set_value(&mut self, key: &str, value: Value) {
        sweep::set(&mut self.table, key, value);
        self.registry.make_way(&mut self.table, key, &self.overridden);
        self.overridden.push(key.to_owned());
    }

    /// For building its cases.
    pub(crate) fn shared(&self) -> Shared {
        Shared::new(self.inputs.clone())
    }

    /// Adds the place where a key was given to an error about it.
    pub(crate) fn located(&self, mut error: Error) -> Error {
        if let Error::Case(pfd_registry::Error::Key { key, entry, place, .. }) = &mut error {
            let overlaps = |other: &String| {
                [(&*key, other), (other, &*key)]
                    .iter()
                    .any(|(a, b)| format!("{a}.").starts_with(&format!("{b}.")))
            };
            let line = || {
                self.line_of(&["sweep", key], 0)
                    .or_else(|| self.line_of(&key.split('.').collect::<Vec<_>>(), *entry))
            };
            if !self.overridden.iter().any(overlaps) {
                *place = line().map(|line| format!("{}, line {line}", self.origin));
            }
        }
        error
    }

    fn line_of(&self, path: &[&str], entry: usize) -> Option<usize> {
        let document = DeTable::parse(&self.text).ok()?;
        let (mut table, mut start) = (Some(document.get_ref()), 0);
        for part in path {
            let (key, value) = table?.iter().find(|(key, _)| key.get_ref() == part)?;
            start = key.span().start;
            table = match value.get_ref() {
                DeValue::Array(entries) => {
                    entries.get(entry).and_then(|entry| entry.get_ref().as_table())
                }
                value => value.as_table(),
            };
        }
        Some(self.text[..start].matches('\n').count() + 1)
    }
}
