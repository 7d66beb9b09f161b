//! What tells one run from another: a hash of what decides its numbers, and of nothing else.
//!
//! A key at its default is left out, so a key that a later release adds changes no identity. Rows and
//! edges stand in for the keys that say where they come from, and nothing that a processor may round
//! in its own way, such as solved weights or an automatic step, is hashed.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::Arc;

use pfd_graph::{Links, Weighting};
use pfd_registry::case::Case;
use pfd_registry::keys::{canonical, dotted};
use sha2::{Digest, Sha256};
use toml::{Table, Value};

use crate::paths;
use crate::results::{Run, Series};

/// Hashes each network once, however many cases share it.
#[derive(Default)]
struct Networks(HashMap<usize, [u8; 32]>);

impl Networks {
    fn digest(&mut self, case: &Case, fill: impl FnOnce(&mut Sha256)) -> [u8; 32] {
        *self.0.entry(Arc::as_ptr(&case.mixing).addr()).or_insert_with(|| {
            let mut hash = Sha256::new();
            fill(&mut hash);
            hash.finalize().into()
        })
    }
}

/// One for each algorithm, case by case.
pub(crate) fn series(cases: &[Case]) -> Vec<Series> {
    let mut networks = Networks::default();
    let mut all = Vec::from_iter(cases.iter().flat_map(|case| series_of(case, &mut networks)));
    // Algorithms that differ only in name or length need a checkpoint each. With the longest
    // first, a sweep over `iterations` can gain a value and continue what it has.
    let mut longest_first = Vec::from_iter(&mut all);
    longest_first.sort_by_key(|series| Reverse((series.iterations, series.budget)));
    let mut copies = HashMap::new();
    for series in longest_first {
        let copy = copies.entry(series.identity.clone()).and_modify(|n| *n += 1).or_insert(0);
        if *copy > 0 {
            series.identity += &format!("-copy{copy}");
        }
    }
    all
}

fn series_of(case: &Case, networks: &mut Networks) -> Vec<Series> {
    let (mut shared, problem) = (Sha256::new(), case.problem.identity());
    case.sensitivities.iter().for_each(|all| add_numbers(&mut shared, all.each()));
    shared.update([problem.data, problem.choices].concat());
    shared.update(networks.digest(case, |hash| {
        for (neighbours, _) in rows(case) {
            hash.update((neighbours.len() as u32).to_le_bytes());
            hash.update(bytemuck::cast_slice(neighbours));
        }
        match case.settings.network.blueprint.weighting {
            Weighting::Rule(rule) => hash.update(rule.to_string()),
            _ => rows(case).for_each(|(_, weights)| add_numbers(hash, weights)),
        }
        // A directed network may have a second matrix, and any network one for each round.
        let (weights, rounds) = (&case.mixing.weights, case.mixing.implied_rounds());
        for round in weights.is_directed().then_some(weights).into_iter().chain(rounds) {
            for matrix in [round, &round.shares()] {
                for (neighbours, entries) in (0..case.agents()).map(|agent| matrix.row(agent)) {
                    hash.update(bytemuck::cast_slice(neighbours));
                    add_numbers(hash, entries);
                }
            }
        }
        // Other keys refer to the agents by these.
        case.mixing.agents().names.iter().for_each(|name| hash.update(format!("{name:?}")));
    }));
    let of_algorithm = |algorithm: usize| {
        let mut hash = shared.clone();
        for (key, value) in dotted(&case.settings.decisive, algorithm) {
            hash.update(format!("{key}={}\n", canonical(value)));
        }
        let identity = format!("{:x}", hash.finalize())[..24].to_owned();
        Series {
            identity,
            repeats: case.settings.repeats,
            iterations: case.profiles[algorithm].iterations,
            budget: case.settings.budget,
        }
    };
    (0..case.profiles.len()).map(of_algorithm).collect()
}

/// One hash for the identities of a whole experiment.
pub(crate) fn fingerprint(series: &[Series]) -> String {
    let identities = series.iter().map(|series| &series.identity);
    format!("{:x}", identities.fold(Sha256::new(), Sha256::chain_update).finalize())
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

/// The one hash that format 1 had: of all settings but `iterations`, of the data, and of the weights.
pub(crate) fn format_1_fingerprint(mut filled: Table, cases: &[Case]) -> String {
    filled.remove("iterations");
    paths::forget(&mut filled);
    let (mut hash, mut networks) = (Sha256::new(), Networks::default());
    let swept = filled.get("sweep").and_then(Value::as_table).into_iter().flat_map(Table::keys);
    swept.for_each(|key| hash.update(key));
    hash.update(canonical(&filled.into()));
    for case in cases {
        hash.update(case.problem.identity().data);
        hash.update(networks.digest(case, |hash| {
            for (columns, weights) in rows(case) {
                hash.update(bytemuck::cast_slice(columns));
                add_numbers(hash, weights);
            }
            // A matrix's labels did not name the nodes of a topology.
            let is_topology =
                matches!(case.settings.network.blueprint.links, Some(Links::Topology(..)));
            let names = case.mixing.names.iter().filter(|_| !is_topology).flatten();
            names.for_each(|name| hash.update(format!("{name:?}")));
        }));
    }
    format!("{:x}", hash.finalize())
}

fn rows(case: &Case) -> impl Iterator<Item = (&[u32], &[f64])> {
    (0..case.agents()).map(|agent| case.mixing.weights.row(agent))
}

fn add_numbers(hash: &mut Sha256, numbers: &[f64]) {
    hash.update(bytemuck::cast_slice(numbers));
}
