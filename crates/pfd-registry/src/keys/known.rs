//! Refusing a key that nothing reads, before it can show up as something missing.

use toml::{Table, Value};

use crate::error::Error;

/// Keys that are less alike than this, by Jaro and Winkler, have only some letters in common.
const LEAST_LIKENESS: f64 = 0.6;

/// A section's name, which is empty at the top, and a key in it.
pub(crate) type Known = (&'static str, &'static str);

/// The keys above the first `[table]`, and the tables.
pub(crate) const TOP_KEYS: &[&str] = &[
    "iterations",
    "repeats",
    "seed",
    "start",
    "problem",
    "model",
    "response",
    "network",
    "algorithm",
    "budget",
    "targets",
    "sweep",
];

pub(crate) fn check(file: &Table, known: &[Known]) -> Result<(), Error> {
    check_section("", file, known)?;
    for (name, value) in file.iter().filter(|(name, _)| *name != "sweep") {
        let sections = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
        let has_keys = known.iter().any(|(section, _)| section == name);
        for (entry, section) in sections.iter().map(Value::as_table).enumerate() {
            if let Some(section) = section.filter(|_| has_keys) {
                check_section(name, section, known).map_err(|error| error.in_entry(entry))?;
            }
        }
    }
    Ok(())
}

fn check_section(name: &str, section: &Table, known: &[Known]) -> Result<(), Error> {
    let here = || known.iter().filter(|(section, _)| *section == name).map(|&(_, key)| key);
    let Some(key) = section.keys().find(|key| here().all(|known| known != *key)) else {
        return Ok(());
    };
    let guess =
        nearest(name, key, known).map_or(".".into(), |it| format!("; did you mean `{it}`?"));
    let complaint =
        format!("is not a known key{guess} Allowed here: {}", Vec::from_iter(here()).join(", "));
    Err(Error::key(format!("{name}.{key}").trim_start_matches('.'), complaint))
}

/// The known key that is spelled most like `key`, from its own section unless another has it exactly.
fn nearest(name: &str, key: &str, known: &[Known]) -> Option<String> {
    let distance = |&(section, known): &Known| {
        let penalty = if section == name { 0.1 } else { 0.2 };
        if known == key { 0.0 } else { 1.0 - strsim::jaro_winkler(known, key) + penalty }
    };
    let alike = known
        .iter()
        .copied()
        .filter(|(_, known)| strsim::jaro_winkler(known, key) >= LEAST_LIKENESS);
    Some(match alike.min_by(|a, b| distance(a).total_cmp(&distance(b)))? {
        ("", known) if name.is_empty() => known.into(),
        ("", known) => format!("{known}`, above the first `[table]"),
        (section, known) => format!("{section}.{known}"),
    })
}
