//! Verdicts and automatic steps, held against closed forms and against their own runs.

mod directed;
mod limits;
mod models;
mod responses;
mod steps;

use std::path::Path;

use pfd_core::vector::{norm, squared_distance};
use pfd_experiment::{Analysis, Control, Experiment, Metric, Run, Verdict, Warning};

/// A preset, or a file of this folder, with these keys changed.
fn experiment(name: &str, keys: &[&str]) -> Experiment {
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/forecasts/{name}.toml"));
    changed(
        if file.exists() { Experiment::open(file) } else { Experiment::preset(name) }.unwrap(),
        keys,
    )
}

fn changed(mut experiment: Experiment, keys: &[&str]) -> Experiment {
    keys.iter().for_each(|key| experiment.set(key).unwrap());
    experiment
}

/// The analysis before a run.
fn analysis(name: &str, keys: &[&str]) -> Analysis {
    experiment(name, keys).plan().unwrap().analyses()[0].clone()
}

fn verdict(name: &str, keys: &[&str]) -> Verdict {
    analysis(name, keys).algorithms.remove(0)
}

fn runs(name: &str, keys: &[&str]) -> (Analysis, Vec<Run>) {
    performed(experiment(name, keys))
}

fn performed(experiment: Experiment) -> (Analysis, Vec<Run>) {
    let case = experiment.plan().unwrap().run(&Control::default()).unwrap().cases.remove(0);
    (case.analysis, case.runs)
}

fn run(name: &str, keys: &[&str]) -> (Verdict, Run) {
    let (mut analysis, mut runs) = runs(name, keys);
    (analysis.algorithms.remove(0), runs.remove(0))
}

fn gap(run: &Run) -> f64 {
    run.records.last().unwrap().get(Metric::Gap).unwrap()
}

/// The distance as a share of the `limit`'s size.
fn off(theta: &[f64], limit: &[f64]) -> f64 {
    squared_distance(theta, limit).sqrt() / norm(limit)
}

fn share_left(verdict: &Verdict) -> Option<f64> {
    verdict.warnings.iter().find_map(|warning| match warning {
        Warning::TooShort { share_left } => Some(*share_left),
        _ => None,
    })
}
