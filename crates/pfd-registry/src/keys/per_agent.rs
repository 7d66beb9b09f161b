//! Keys that have a value for each agent.

use toml::{Table, Value};

use super::rule::Rule;
use crate::error::Error;

/// Numbers under the agents' names, as the file has them.
pub type ByName = Vec<(String, f64)>;

/// The value of a key that takes a number for each agent; see [`crate::Agents::numbers`].
#[derive(Clone, Debug)]
pub enum PerAgent {
    /// One number for all, or one for each in order.
    Listed(Vec<f64>),
    /// One for each, by name.
    Named(ByName),
}

impl Default for PerAgent {
    fn default() -> Self {
        Self::Listed(vec![0.0])
    }
}

/// One such `number`, a list of them, or a table of them by name.
pub fn per_agent(number: fn() -> Rule<f64>) -> Rule<PerAgent> {
    let listed = number().or_list("one for each agent").map(PerAgent::Listed);
    listed.or(by_name(number()).map(PerAgent::Named))
}

pub(crate) fn by_name(number: Rule<f64>) -> Rule<ByName> {
    Rule::new("a table of them by name, such as { north = 0.1, south = 0.3 }", move |value| {
        let entries = named_entries(value.as_table()?).into_iter();
        entries.map(|(name, value)| Some((name, number.read(value)?))).collect()
    })
}

/// TOML nests a name with a dot unless it is in quotes, so nested keys are joined again.
pub(crate) fn named_entries(table: &Table) -> Vec<(String, &Value)> {
    let mut flat = Vec::new();
    for (name, value) in table {
        match value.as_table().filter(|nested| !nested.is_empty()) {
            Some(nested) => flat.extend(
                named_entries(nested)
                    .into_iter()
                    .map(|(rest, value)| (format!("{name}.{rest}"), value)),
            ),
            None => flat.push((name.clone(), value)),
        }
    }
    flat
}

/// The values of a key that takes one number for all `things`, or one for each.
pub fn one_each(key: &str, values: &[f64], count: usize, things: &str) -> Result<Vec<f64>, Error> {
    match *values {
        [value] => Ok(vec![value; count]),
        _ if values.len() == count => Ok(values.to_vec()),
        _ => {
            let complaint = format!(
                "must be one number, or one for each of the {count} {things}, not {}",
                values.len()
            );
            Err(Error::key(key, complaint))
        }
    }
}
