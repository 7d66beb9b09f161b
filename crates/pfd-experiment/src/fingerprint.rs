//! What tells one experiment from another.

use std::collections::HashMap;
use std::ptr;

use pfd_datasets::{Dataset, Strategic};
use sha2::{Digest, Sha256};
use toml::{Table, Value};

use crate::system::Mixing;
use crate::{Run, paths};

/// The hash of all settings but `iterations`, and of the numbers in the data and the networks.
/// Where a file lies, and how it is spelled, play no part.
pub(crate) fn fingerprint<'a>(
    filled: &Table,
    cases: impl Iterator<Item = (Option<&'a Strategic>, &'a Mixing)>,
) -> String {
    let mut settings = filled.clone();
    settings.remove("iterations");
    paths::forget(&mut settings);
    let mut hash = Sha256::new();
    // The order of the swept keys is the order of the runs.
    let swept = settings.get("sweep").and_then(Value::as_table).into_iter().flat_map(Table::keys);
    swept.for_each(|key| hash.update(key));
    hash.update(canonical(&settings.into()));

    // Cases share their data and networks, so each of those is read once.
    let mut digests = HashMap::new();
    for (table, mixing) in cases {
        if let Some(table) = table {
            hash.update(
                *digests
                    .entry(ptr::from_ref(table.data()).addr())
                    .or_insert_with(|| of_data(table.data())),
            );
            add_numbers(&mut hash, table.movable());
        }
        hash.update(
            *digests.entry(ptr::from_ref(mixing).addr()).or_insert_with(|| of_network(mixing)),
        );
    }
    format!("{:x}", hash.finalize())
}

/// A world of the user's own has no data to hash, so what its runs came to stands in for that.
pub(crate) fn with_outcome<'a>(fingerprint: &str, runs: impl Iterator<Item = &'a Run>) -> String {
    let mut hash = Sha256::new_with_prefix(fingerprint);
    for run in runs {
        hash.update(run.iterations.to_le_bytes());
        run.records.iter().for_each(|record| add_numbers(&mut hash, &record.theta));
        run.decisions.iter().for_each(|theta| add_numbers(&mut hash, theta));
    }
    format!("{:x}", hash.finalize())
}

fn of_data(data: &Dataset) -> [u8; 32] {
    let mut hash = Sha256::new();
    for examples in [data.train.examples(), &data.test] {
        examples.features().iter().for_each(|row| add_numbers(&mut hash, row));
        add_numbers(&mut hash, examples.labels());
    }
    (0..data.train.agents())
        .for_each(|agent| hash.update((data.train.of(agent).end as u64).to_le_bytes()));
    hash.finalize().into()
}

/// With the agents' names, by which outages and sequences refer to them.
fn of_network(mixing: &Mixing) -> [u8; 32] {
    let mut hash = Sha256::new();
    for (columns, weights) in (0..mixing.weights.agents()).map(|agent| mixing.weights.row(agent)) {
        hash.update(bytemuck::cast_slice(columns));
        add_numbers(&mut hash, weights);
    }
    mixing.names.iter().flatten().for_each(|name| hash.update(format!("{name:?}")));
    hash.finalize().into()
}

fn add_numbers(hash: &mut Sha256, numbers: &[f64]) {
    hash.update(bytemuck::cast_slice(numbers));
}

/// The same text for `1` and `1.0`, and for keys in any order.
fn canonical(value: &Value) -> String {
    match value {
        Value::Float(number) => format!("{number}"),
        Value::Array(values) => {
            format!("[{}]", values.iter().map(canonical).collect::<Vec<_>>().join(","))
        }
        Value::Table(table) => {
            let mut entries: Vec<String> =
                table.iter().map(|(key, value)| format!("{key}={}", canonical(value))).collect();
            entries.sort();
            format!("{{{}}}", entries.join(","))
        }
        Value::String(text) => format!("{text:?}"),
        other => other.to_string(),
    }
}
