//! What tells one experiment from another.

use std::collections::HashMap;
use std::ptr;

use pfd_datasets::Dataset;
use sha2::{Digest, Sha256};
use toml::{Table, Value};

use crate::paths;
use crate::system::{Mixing, System};

/// The hash of all settings but `iterations`, and of the numbers in the data and the networks.
/// Where a file lies, and how it is spelled, play no part.
pub(crate) fn fingerprint(filled: &Table, systems: &[System]) -> String {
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
    for system in systems {
        if let Some(table) = system.model.table() {
            hash.update(
                *digests
                    .entry(ptr::from_ref(table.data()).addr())
                    .or_insert_with(|| of_data(table.data())),
            );
            add_numbers(&mut hash, table.movable());
        }
        hash.update(
            *digests
                .entry(ptr::from_ref(&*system.mixing).addr())
                .or_insert_with(|| of_network(&system.mixing)),
        );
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
