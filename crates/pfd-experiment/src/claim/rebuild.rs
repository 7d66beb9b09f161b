//! Recognising an experiment of format 1 by building it again, on a plan's inputs.

use std::path::Path;

use pfd_graph::{Rule, Weighting};
use pfd_registry::case::Case;
use pfd_registry::{Metric, keys};
use toml::{Table, Value};

use crate::experiment::Experiment;
use crate::folder::format_1::{Rebuild, run_name};
use crate::folder::{Checkpoint, Manifest};
use crate::identity::format_1_fingerprint;
use crate::partial_results::Position;
use crate::plan::Plan;
use crate::results::Series;
use crate::sweep;

/// Keys that say where the inputs lie and how they are read, which may have changed since.
const INPUT_KEYS: [&str; 8] = [
    "problem.source",
    "problem.missing",
    "problem.not_missing",
    "problem.categorical",
    "network.file",
    "network.weights",
    "network.format",
    "network.directed",
];

/// The iterations that are run again to recognise an experiment; see [`replays`].
const REPLAYED: u64 = 100;

impl Rebuild for Plan {
    /// Format 1 gave the agents of outages and sequences by position, also where a partition's column
    /// now names them by other numbers.
    fn updated(&self, file: &Table) -> Table {
        fn rename(value: &mut Value, names: &[i64]) {
            match value {
                Value::Array(values) => values.iter_mut().for_each(|value| rename(value, names)),
                Value::Table(outage) => {
                    outage.get_mut("agents").into_iter().for_each(|at| rename(at, names))
                }
                Value::Integer(agent) => {
                    *agent = names.get(*agent as usize).copied().unwrap_or(*agent)
                }
                _ => {}
            }
        }
        let mut file = file.clone();
        let unnamed = self.cases.first().filter(|case| case.mixing.names.is_none());
        let names = unnamed.map_or(&[][..], |case| case.mixing.agents().names);
        let names: Vec<i64> = names.iter().map_while(|name| name.parse().ok()).collect();
        for key in ["outages", "sequence"] {
            for (section, key) in [("network", key.to_owned()), ("sweep", format!("network.{key}"))]
            {
                let entries = match file.get_mut(section).and_then(|keys| keys.get_mut(&key)) {
                    Some(Value::Array(swept)) if section == "sweep" => swept,
                    value => value.map_or(&mut [][..], std::slice::from_mut),
                };
                // A `sequence` that is one number counts graphs.
                entries
                    .iter_mut()
                    .filter(|entry| !entry.is_integer())
                    .for_each(|entry| rename(entry, &names));
            }
        }
        file
    }

    fn series(
        &self,
        path: &Path,
        held: &Manifest,
        [file, renamed]: [&Table; 2],
    ) -> Option<Vec<Series>> {
        let mut former = Experiment::parse(&held.name, &renamed.to_string()).ok()?;
        let current = keys::dotted(&self.filled, 0);
        for key in INPUT_KEYS {
            let is_swept = file.get("sweep").is_some_and(|sweep| sweep.get(key).is_some());
            if let Some(&value) = current.get(key).filter(|_| !is_swept) {
                sweep::set(&mut former.table, key, value.clone());
            }
        }
        former.inputs = self.experiment.inputs.clone();
        let former = Plan::unanalysed(&former, former.shared()).ok()?;
        let is_same = format_1_fingerprint(file.clone(), &former.cases) == held.fingerprint
            || former.cases.iter().any(has_solved_weights) && replays(path, held, &former);
        is_same.then(|| former.origin().series.clone())
    }
}

fn has_solved_weights(case: &Case) -> bool {
    let weighting = &case.settings.network.blueprint.weighting;
    matches!(weighting, Weighting::Rule(Rule::BestConstant | Rule::Fastest))
}

/// Whether the first iterations give the stored records. The hash cannot tell where weights were
/// solved for, since it covers their last bits, which depend on the processor.
fn replays(path: &Path, held: &Manifest, plan: &Plan) -> bool {
    let replay = |(position, algorithm): Position| {
        let (case, name) = (&plan.cases[position], run_name(position, algorithm, 0));
        let saved =
            Checkpoint::load(path, &name, &format!("{}/{name}", held.fingerprint)).ok()??;
        let mut simulation = case.simulation(algorithm, saved.step, 0, None).ok()?;
        for record in saved.records.iter().take_while(|record| record.iteration <= REPLAYED) {
            simulation.advance_to(record.iteration).ok()?;
            let risk = case.problem.measured()?.risk(&simulation.decisions().mean());
            record.get(Metric::Risk).filter(|then| (then - risk).abs() <= 1e-8 * risk.abs())?;
        }
        Some(())
    };
    plan.positions().all(|position| replay(position).is_some())
}
