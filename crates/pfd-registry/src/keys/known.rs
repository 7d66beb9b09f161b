//! Refusing a key that nothing reads, before it can show up as something missing.

use toml::{Table, Value};

use crate::error::Error;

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
    let complaint = format!(
        "is not a known key; did you mean `{}`? Allowed here: {}",
        nearest(name, key, known),
        Vec::from_iter(here()).join(", ")
    );
    Err(Error::key(format!("{name}.{key}").trim_start_matches('.'), complaint))
}

/// The known key that is spelled most like `key`, from its own section unless another has it exactly.
fn nearest(name: &str, key: &str, known: &[Known]) -> String {
    let distance = |&(section, known): &Known| {
        let penalty = if section == name { 0.1 } else { 0.2 };
        if known == key { 0.0 } else { 1.0 - strsim::jaro_winkler(known, key) + penalty }
    };
    match known.iter().copied().min_by(|a, b| distance(a).total_cmp(&distance(b))) {
        Some(("", known)) if !name.is_empty() => format!("{known}`, above the first `[table]"),
        Some((section, known)) if !section.is_empty() => format!("{section}.{known}"),
        other => other.unwrap_or_default().1.into(),
    }
}
