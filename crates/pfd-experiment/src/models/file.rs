//! Models as `model.json`.

use std::path::Path;
use std::sync::Arc;

use pfd_datasets::{Coefficients, ModelDesign};
use serde::{Deserialize, Serialize, Serializer};
use serde_json::{Map, Value};

use super::{Entry, Models, Source};
use crate::error::Error;
use crate::experiment::read_text;
use crate::folder::{Folder, MANIFEST};
use crate::results::Swept;

pub(crate) const FILE: &str = "model.json";
const FORMAT: u32 = 1;

pub(super) const ABSENT: &str = "only an experiment on a table gives one, and not with a PyTorch \
    module. If an earlier pfd wrote these results, repeat the `run`: it keeps them, and adds model.json";

#[derive(Serialize, Deserialize)]
struct File<Design> {
    format: u32,
    models: Vec<Stored>,
    /// Each is written once, however many models share it.
    designs: Vec<Design>,
}

#[derive(Deserialize)]
struct Version {
    format: u32,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    case_number: usize,
    case: Swept,
    #[serde(flatten)]
    source: Source,
    design: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    absent: Option<String>,
    /// Worked out from `theta`, for people and other programs.
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    intercept: Option<Value>,
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    coefficients: Option<Map<String, Value>>,
    theta: Option<Vec<f64>>,
}

impl Stored {
    fn of(entry: &Entry, design: usize) -> Self {
        let by_class = |values: &[f64]| match values {
            [only] => Value::from(*only),
            several => Value::from(several),
        };
        let linear = entry.trained().ok().and_then(|model| model.coefficients());
        let named = |Coefficients { features, .. }: Coefficients| {
            features.into_iter().map(|(name, values)| (name, by_class(&values))).collect()
        };
        Self {
            case_number: entry.position,
            case: entry.case.clone(),
            source: entry.source.clone(),
            design,
            absent: entry.theta.as_ref().err().cloned(),
            intercept: linear.as_ref().map(|linear| by_class(&linear.intercepts)),
            coefficients: linear.map(named),
            theta: entry.theta.as_ref().ok().cloned(),
        }
    }
}

impl Serialize for Models {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut file =
            File::<&ModelDesign> { format: FORMAT, models: Vec::new(), designs: Vec::new() };
        for entry in &self.entries {
            let known = file.designs.iter().rposition(|&known| std::ptr::eq(known, &*entry.design));
            let design = known.unwrap_or_else(|| {
                file.designs.push(&*entry.design);
                file.designs.len() - 1
            });
            file.models.push(Stored::of(entry, design));
        }
        file.serialize(serializer)
    }
}

impl Models {
    /// Those in a results folder, or in a `model.json` under any name.
    pub fn load(path: &Path) -> Result<Self, Error> {
        let file = if path.is_dir() { path.join(FILE) } else { path.to_owned() };
        if path.is_dir() && !file.exists() {
            let has = |name: &str| path.join(name).exists();
            let why = match (has(MANIFEST), has("analysis.json")) {
                (false, _) => "name a folder that `run` or `analyze --out` wrote",
                (true, false) => "it holds no finished `run`; repeat the command that wrote it",
                (true, true) => ABSENT,
            };
            return Err(Error::reading(path, format!("it has no {FILE}: {why}")));
        }
        Self::parse(&read_text(&file)?).map_err(|cause| Error::reading(&file, cause))
    }

    /// Those in the text of a `model.json`.
    pub fn parse(text: &str) -> Result<Self, Error> {
        let damaged = |cause: &dyn std::fmt::Display| {
            Error::Input(format!("it is damaged, or no {FILE} ({cause})"))
        };
        let Version { format } =
            serde_json::from_slice(text.as_bytes()).map_err(|cause| damaged(&cause))?;
        if format != FORMAT {
            return Err(Error::Input(format!(
                "it has format {format}, and this version of pfd reads models of format {FORMAT}"
            )));
        }
        let file: File<ModelDesign> =
            serde_json::from_slice(text.as_bytes()).map_err(|cause| damaged(&cause))?;
        let designs = Vec::from_iter(file.designs.into_iter().map(Arc::new));
        let entry = |stored: Stored| {
            let design =
                designs.get(stored.design).ok_or_else(|| damaged(&"a design is missing"))?;
            Ok(Entry {
                position: stored.case_number,
                case: stored.case,
                source: stored.source,
                design: design.clone(),
                theta: stored.theta.ok_or_else(|| stored.absent.unwrap_or("θ is missing".into())),
            })
        };
        Ok(Self { entries: file.models.into_iter().map(entry).collect::<Result<_, Error>>()? })
    }

    /// Writes `model.json`; or, if there are no entries, takes away an earlier one.
    pub fn save(&self, folder: &Folder) -> Result<(), Error> {
        if self.entries.is_empty() {
            _ = std::fs::remove_file(folder.path().join(FILE));
            return Ok(());
        }
        folder.write_json(FILE, self)
    }
}
