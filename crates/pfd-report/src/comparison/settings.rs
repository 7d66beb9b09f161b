//! The settings in which experiment files differ.

use indexmap::{IndexMap, IndexSet};
use toml::{Table, Value};

/// A setting that is not the same in every experiment.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct Difference {
    /// Its dotted path. Those of a second `[[algorithm]]` begin with `algorithm[2]`, and so on.
    pub key: String,
    /// Its value in each experiment, if it has one there.
    pub values: Vec<Option<Value>>,
}

pub(super) fn differences(files: Vec<Table>) -> Vec<Difference> {
    let files: Vec<_> = files.into_iter().map(settings).collect();
    let keys: IndexSet<&String> = files.iter().flat_map(IndexMap::keys).collect();
    let setting = |key: &String| Difference {
        key: key.clone(),
        values: files.iter().map(|file| file.get(key).cloned()).collect(),
    };
    let differs =
        |setting: &Difference| setting.values.windows(2).any(|pair| !same(&pair[0], &pair[1]));
    keys.into_iter().map(setting).filter(differs).collect()
}

/// TOML tells 1 from 1.0, and an experiment does not.
fn same(a: &Option<Value>, b: &Option<Value>) -> bool {
    match (a, b) {
        (Some(Value::Integer(whole)), Some(Value::Float(real)))
        | (Some(Value::Float(real)), Some(Value::Integer(whole))) => *whole as f64 == *real,
        _ => a == b,
    }
}

/// Only sections are opened, so that a value such as `{ a0 = 50, a1 = 1e4 }` stays in one piece.
fn settings(file: Table) -> IndexMap<String, Value> {
    let mut settings = IndexMap::new();
    for (name, value) in file {
        let sections = match value {
            Value::Table(_) => vec![value],
            Value::Array(entries) if entries.first().is_some_and(Value::is_table) => entries,
            value => {
                settings.insert(name, value);
                continue;
            }
        };
        for (index, section) in sections.iter().filter_map(Value::as_table).enumerate() {
            let prefix = if index == 0 { name.clone() } else { format!("{name}[{}]", index + 1) };
            settings.extend(
                section.iter().map(|(key, value)| (format!("{prefix}.{key}"), value.clone())),
            );
        }
    }
    settings
}
