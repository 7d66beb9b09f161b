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
    keys.into_iter().map(setting).filter(|setting| !all_same(&setting.values)).collect()
}

fn all_same(values: &[Option<Value>]) -> bool {
    values.windows(2).all(|pair| match pair {
        [Some(a), Some(b)] => same(a, b),
        _ => pair[0] == pair[1],
    })
}

/// TOML tells 1 from 1.0, and an experiment does not.
fn same(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Integer(whole), Value::Float(real))
        | (Value::Float(real), Value::Integer(whole)) => *whole as f64 == *real,
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same(a, b))
        }
        (Value::Table(a), Value::Table(b)) => {
            a.len() == b.len() && a.iter().all(|(key, a)| b.get(key).is_some_and(|b| same(a, b)))
        }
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

#[cfg(test)]
mod tests {
    use super::differences;

    fn differ(values: [&str; 2]) -> bool {
        let files = values.map(|value| format!("[section]\nkey = {value}").parse().unwrap());
        !differences(files.into()).is_empty()
    }

    #[test]
    fn the_spelling_of_a_number_is_no_difference_at_any_depth() {
        assert!(!differ(["1", "1.0"]));
        assert!(!differ(["[0, 80]", "[0.0, 80.0]"]));
        assert!(!differ(["[{ a0 = 50, a1 = 10_000 }]", "[{ a1 = 1e4, a0 = 50.0 }]"]));
    }

    #[test]
    fn another_number_or_one_more_is_a_difference() {
        assert!(differ(["[0, 80]", "[0.0, 80.5]"]));
        assert!(differ(["[0]", "[0, 80]"]));
        assert!(differ(["{ a0 = 50 }", "{ a1 = 50 }"]));
        assert!(differ(["{ a0 = 50 }", "{ a0 = 50, a1 = 1 }"]));
    }
}
