//! The experiment file as the user gave it.

use std::fs;
use std::path::{Path, PathBuf};

use toml::de::{DeTable, DeValue};
use toml::{Table, Value};

use crate::analysis::Depth;
use crate::settings::NetworkSettings;
use crate::{Analysis, Error, Plan, sweep};

const PRESETS: &[(&str, &str)] = &[
    ("gaussian", include_str!("../presets/gaussian.toml")),
    ("spam", include_str!("../presets/spam.toml")),
    ("coin", include_str!("../presets/coin.toml")),
    ("pricing", include_str!("../presets/pricing.toml")),
    ("heterogeneous", include_str!("../presets/heterogeneous.toml")),
    ("unreliable", include_str!("../presets/unreliable.toml")),
    ("optimum", include_str!("../presets/optimum.toml")),
    ("game", include_str!("../presets/game.toml")),
];

/// An experiment file and its overrides, not yet checked.
#[derive(Clone, Debug)]
pub struct Experiment {
    pub(crate) name: String,
    pub(crate) table: Table,
    /// The folder that its paths are relative to.
    pub(crate) base: PathBuf,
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
        let text = fs::read_to_string(path).map_err(|cause| Error::reading(path, cause))?;
        let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let base = path.parent().map(Path::to_owned).unwrap_or_default();
        Ok(Self { name, base, ..Self::parse(&path.to_string_lossy(), &text)? })
    }

    /// The experiment in a TOML text.
    pub fn parse(name: &str, text: &str) -> Result<Self, Error> {
        let mut table: Table =
            text.parse().map_err(|cause| Error::Input(format!("{name}: {cause}")))?;
        sweep::flatten(&mut table);
        Ok(Self {
            name: name.into(),
            base: PathBuf::new(),
            origin: name.into(),
            table,
            text: text.into(),
            overridden: Vec::new(),
        })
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
        let (key, value) = (key.trim().replace(['"', '\''], ""), value.trim());
        if key.split('.').any(str::is_empty) {
            return Err(malformed());
        }
        sweep::set(&mut self.table, &key, value.parse().unwrap_or_else(|_| Value::from(value)));
        NetworkSettings::make_way(&mut self.table, &key, &self.overridden);
        self.overridden.push(key);
        Ok(())
    }

    /// Checks every case, and builds all that running them needs.
    pub fn plan(&self) -> Result<Plan, Error> {
        Plan::new(self, Depth::BeforeRun).map_err(|error| self.located(error))
    }

    /// Says what will happen in each case, without simulating.
    pub fn analyze(&self) -> Result<Vec<Analysis>, Error> {
        Ok(Plan::new(self, Depth::Full).map_err(|error| self.located(error))?.analyses().to_vec())
    }

    /// Adds the place where a key was given to an error about it.
    pub(crate) fn located(&self, mut error: Error) -> Error {
        if let Error::Key { key, entry, place, .. } = &mut error {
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
