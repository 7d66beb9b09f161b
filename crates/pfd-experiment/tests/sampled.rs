//! The analysis from samples, against the exact one and for registered problems that have no other.

use pfd_core::{Composed, GaussianPopulation, SquaredDistance};
use pfd_experiment::{Analysis, Control, Error, Experiment, Metric};
use pfd_registry::{ProblemContext, ProblemEntry, Registry};
use serde_json::Value;

fn changed(mut experiment: Experiment, keys: &[&str]) -> Experiment {
    keys.iter().for_each(|key| experiment.set(key).unwrap());
    experiment
}

fn numbers(value: &Value) -> Vec<f64> {
    match value {
        Value::Array(parts) => parts.iter().flat_map(numbers).collect(),
        // A step's a₁ follows from a rule for the curvature, which is not the same with and without samples.
        Value::Object(step) => numbers(&step["a0"]),
        _ => Vec::from_iter(value.as_f64()),
    }
}

/// For each figure with an interval, how far off the exact one is, where 1 is the interval's end.
fn distances(preset: &str, keys: &[&str]) -> Vec<(String, f64)> {
    let experiment = changed(Experiment::preset(preset).unwrap(), keys);
    let exact = experiment.analyze().unwrap().remove(0);
    let sampled = experiment.analyze_samples_under(&Control::default()).unwrap().remove(0);
    let answers = |analysis: &Analysis| {
        let each =
            Vec::from_iter(analysis.algorithms.iter().map(|verdict| verdict.expected_to_settle));
        (analysis.greedy_converges, analysis.retraining_converges, each)
    };
    let (exact_json, json) = (exact.json(), sampled.json());
    let distance = |(name, ends): (&String, &Value)| {
        let [truth, value, low, high] =
            [&exact_json[name], &json[name], &ends[0], &ends[1]].map(numbers);
        assert_eq!(truth.len(), value.len(), "{preset}: {name}");
        let share = |k: usize| {
            let side = if truth[k] > value[k] { high[k] } else { low[k] } - value[k];
            if truth[k] == value[k] { 0.0 } else { ((truth[k] - value[k]) / side).abs() }
        };
        let farthest = (0..truth.len()).map(share).fold(0.0, f64::max);
        let widest = (0..truth.len()).map(|k| high[k] - low[k]).fold(0.0, f64::max);
        println!(
            "{preset} {name}: {} for {}, width {widest:.2e}, at {farthest:.2}",
            value[0], truth[0]
        );
        (format!("{preset} {keys:?}: {name}"), farthest)
    };
    let distances = json["intervals"].as_object().unwrap().iter().map(distance).collect();
    println!("{preset}: {:?} samples", sampled.samples_spent);
    assert_eq!(answers(&sampled), answers(&exact), "{preset} {keys:?}");
    for name in ["stable_point", "optimum", "flow_margin", "retraining_radius", "critical_step"] {
        assert_eq!(json[name].is_null(), exact_json[name].is_null(), "{preset} {keys:?}: {name}");
    }
    distances
}

fn assert_agreement(distances: &[(String, f64)]) {
    let missed = Vec::from_iter(distances.iter().filter(|(_, distance)| *distance > 1.0));
    assert!(missed.len() <= distances.len() / 10, "{missed:#?}");
    assert!(missed.iter().all(|(_, distance)| *distance < 2.0), "{missed:#?}");
}

#[test]
fn the_built_in_problems_agree_with_their_exact_analysis() {
    let cases: [(&str, &[&str]); 7] = [
        ("gaussian", &[]),
        ("gaussian", &["problem.dimension=3", "response.inertia=0.5"]),
        ("gaussian", &["response.sensitivity=1.1"]),
        ("gaussian", &["response.sensitivity=1.1", "problem.bounds=[-50, 50]"]),
        ("coin", &[]),
        ("pricing", &[]),
        ("spam", &["problem.features=['1-2']", "network.agents=5"]),
    ];
    assert_agreement(&cases.map(|(preset, keys)| distances(preset, keys)).concat());
}

#[test]
#[ignore = "takes a minute"]
fn the_whole_spam_filter_agrees_with_its_exact_analysis() {
    assert_agreement(&distances("spam", &[]));
}

/// Users who give nothing but samples, with θ_PS = 10/(1 − ε).
fn registered(keys: &[&str]) -> Experiment {
    const ENTRY: ProblemEntry = ProblemEntry::new("composed", &["problem.dimension"], |keys, _| {
        let dimension = keys.or("dimension", 1, pfd_registry::keys::rule::dimension())?;
        Ok(Box::new(move |case: &ProblemContext| {
            let users = GaussianPopulation::new(&[10.0], case.sensitivities, 1.0, dimension)?;
            Ok(Composed::new(SquaredDistance, users, dimension))
        }))
    });
    let file = "iterations = 2000\nproblem.kind = 'composed'\nresponse.sensitivity = 0.5\nnetwork.agents = 5";
    let registry = Registry::default().with_problem(ENTRY).unwrap();
    changed(Experiment::parse("composed", file).unwrap().with_registry(registry), keys)
}

#[test]
fn a_problem_that_can_only_sample_gets_verdicts_and_an_automatic_step() {
    let analysis = registered(&[]).analyze().unwrap().remove(0);
    assert!(analysis.estimated && (analysis.stable_point.unwrap()[0] - 20.0).abs() < 0.05);
    let case = registered(&[]).plan().unwrap().run(&Control::default()).unwrap().cases.remove(0);
    assert_eq!(case.analysis.algorithms[0].step, analysis.algorithms[0].step);
    assert_eq!(case.analysis.algorithms[0].expected_to_settle, Some(true));
    assert!(case.runs[0].records.last().unwrap().get(Metric::Gap).unwrap() < 0.01);
}

#[test]
fn a_run_probes_only_for_an_automatic_step_and_within_the_limit() {
    assert!(!registered(&["algorithm.step=0.1"]).plan().unwrap().analyses()[0].estimated);
    let long = registered(&["problem.dimension=101"]);
    assert!(long.plan().unwrap_err().to_string().contains("from 1 to 100"));
    assert!(long.analyze_samples_under(&Control::default()).unwrap_err().is_bad_input());
    let stopped = Control::default();
    stopped.stop();
    assert!(matches!(registered(&[]).analyze_under(&stopped), Err(Error::Interrupted)));
}
