//! `step = "tuned"`.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use pfd_experiment::registry::OwnMetric;
use pfd_experiment::{Control, Error, Experiment, Metric, Results, Step, Tuning};

fn experiment(preset: &str, settings: &str) -> Experiment {
    let mut experiment = Experiment::preset(preset).unwrap();
    let settings = ["algorithm.step=tuned"].into_iter().chain(settings.split_whitespace());
    settings.for_each(|setting| experiment.set(setting).unwrap());
    experiment
}

fn run(experiment: &Experiment) -> Results {
    experiment.plan().unwrap().run(&Control::default()).unwrap()
}

fn tuning(results: &Results) -> &Tuning {
    &results.cases[0].analysis.tunings[0]
}

/// One agent, for whom θ − 20 ← (1 − γ/2)(θ − 20) + γ·noise.
const ALONE: &str = "network.agents=1 problem.mean=10 response.spread=0 response.sensitivity=0.5";

/// The expected gap of one coordinate of [`ALONE`], with noise of variance 50.
fn expected_gap(step: Step, iterations: u64) -> f64 {
    let steps = (1..=iterations).map(|t| step.at(t));
    steps.fold(400.0, |gap, step| (1.0 - step / 2.0).powi(2) * gap + 50.0 * step * step)
}

#[test]
fn the_expected_gap_is_near_the_least_of_any_steps() {
    // The best steps of all are the Kalman gains: 1/gap grows by (1/2)²/50 in each iteration.
    let least = 1.0 / (1.0 / 400.0 + 300.0 * 0.25 / 50.0);
    for (dimension, most) in [(1, 1.5), (30, 1.3)] {
        let settings = "problem.variance=50 iterations=300";
        let settings = format!("{ALONE} {settings} problem.dimension={dimension}");
        let step = run(&experiment("gaussian", &settings)).cases[0].runs[0].step.unwrap();
        let ratio = expected_gap(step, 300) / least;
        assert!((1.0..most).contains(&ratio), "{dimension}: {step:?} gives {ratio}");
    }
}

#[test]
fn the_search_widens_to_steps_of_any_size() {
    // Without noise, one iteration of the step γ leads to θ = γz̄.
    for mean in [1e-7, 1e7] {
        let settings = "problem.variance=0 iterations=1 algorithm.step={tuned='miss'}";
        let settings = format!("{ALONE} {settings} problem.mean={mean:e}");
        let mut experiment = experiment("gaussian", &settings);
        experiment
            .add_metric(OwnMetric::new("miss", |theta| Ok((theta[0][0] - 1.0).abs())))
            .unwrap();
        let results = run(&experiment);
        assert!((results.cases[0].runs[0].theta[0] - 1.0).abs() < 0.06, "{:?}", tuning(&results));
        assert!(!tuning(&results).at_edge);
    }
}

#[test]
fn a_method_that_can_only_do_harm_ends_at_the_edge() {
    let settings = format!("{ALONE} response.sensitivity=2 problem.variance=0 iterations=50");
    let results = run(&experiment("gaussian", &settings));
    let tuning = tuning(&results);
    assert_eq!((tuning.metric.as_str(), tuning.at_edge), ("squared_gradient_norm", true));
    assert!(tuning.tried.iter().any(|candidate| candidate.score.is_none()));
}

#[test]
fn a_metric_can_be_maximised_and_is_measured_only_at_the_ends_of_trials() {
    let settings = "problem.variance=0 iterations=200 algorithm.step={tuned='near',maximize=true}";
    let mut experiment = experiment("gaussian", &format!("{ALONE} {settings}"));
    let calls = Arc::new(AtomicU64::new(0));
    let counted = calls.clone();
    let other = OwnMetric::new("other", move |_| Ok(counted.fetch_add(1, Relaxed) as f64));
    experiment.add_metric(other).unwrap();
    experiment.add_metric(OwnMetric::new("near", |theta| Ok(-(theta[0][0] - 5.0).abs()))).unwrap();
    let run = &run(&experiment).cases[0].runs[0];
    assert!((run.theta[0] - 5.0).abs() < 0.25, "{:?}", run.theta);
    assert_eq!(calls.load(Relaxed), run.records.len() as u64);
}

#[test]
fn the_metric_follows_the_method_and_the_name() {
    let goal = |preset, settings| {
        let analysis = &experiment(preset, settings).plan().unwrap().analyses()[0].clone();
        let Tuning { metric, maximize, step, .. } = analysis.tunings[0].clone();
        assert_eq!(step, None);
        (metric, maximize)
    };
    assert_eq!(goal("gaussian", ""), ("gap".into(), false));
    let seeker = "algorithm.kind=performative-gradient";
    assert_eq!(goal("pricing", seeker), ("distance_to_optimum".into(), false));
    let named = "algorithm.step={tuned='test_accuracy'}";
    assert_eq!(goal("gaussian", named), ("test_accuracy".into(), true));

    let error = experiment("gaussian", &format!("{named} iterations=50")).plan().unwrap();
    let error = error.run(&Control::default()).unwrap_err();
    assert!(error.is_bad_input() && error.to_string().contains("`test_accuracy`"), "{error}");
    for unfit in ["{tuned='gpa'}", "{tuned='samples'}", "{tuned='gap',maximise=true}"] {
        let error = experiment("gaussian", &format!("algorithm.step={unfit}")).plan().unwrap_err();
        assert!(error.to_string().contains("algorithm.step"), "{error}");
    }
}

#[test]
fn the_run_and_its_verdict_are_those_of_the_step_given_on_any_threads() {
    let settings = "iterations=100 problem.dimension=5 network.agents=5 repeats=2";
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| run(&experiment("gaussian", settings)))
    };
    let tuned = on(1);
    assert_eq!(tuned, on(3));
    let comment = tuned.experiment.lines().last().unwrap();
    let step = comment.strip_prefix("# Tuned for \"dsgd-gd\": step = ").unwrap().replace(' ', "");
    let mut given = run(&experiment("gaussian", &format!("{settings} algorithm.step={step}")));
    assert_eq!(tuned.cases[0].runs, given.cases[0].runs);
    given.cases[0].analysis.algorithms[0].step_is_automatic = true;
    assert_eq!(tuned.cases[0].analysis.algorithms, given.cases[0].analysis.algorithms);
}

#[test]
fn trials_share_no_draw_with_the_reported_repeats() {
    let settings = "iterations=20 repeats=20 algorithm.step={tuned='seen'}";
    let mut experiment = experiment("gaussian", &format!("{ALONE} {settings}"));
    let seen = Arc::new(std::sync::Mutex::new(Vec::new()));
    let kept = seen.clone();
    let metric = OwnMetric::new("seen", move |theta| {
        kept.lock().unwrap().push(theta[0][0]);
        Ok((theta[0][0] - 20.0).powi(2))
    });
    experiment.add_metric(metric).unwrap();
    for run in &run(&experiment).cases[0].runs {
        assert_eq!(seen.lock().unwrap().iter().filter(|&&end| end == run.theta[0]).count(), 1);
    }
}

#[test]
fn trials_last_as_long_as_the_budget() {
    let settings = format!("{ALONE} budget.samples=600 algorithm.batch=4 problem.dimension=8");
    let results = run(&experiment("gaussian", &settings));
    assert_eq!((tuning(&results).iterations, results.cases[0].runs[0].iterations), (150, 150));
    assert!(results.cases[0].runs[0].records.last().unwrap().get(Metric::Gap).is_some());
}

#[test]
fn a_folder_keeps_its_step_and_its_search() {
    let folder = tempfile::TempDir::new().unwrap();
    let run_in = |settings: &str, control: &Control| {
        let plan = experiment("gaussian", &format!("{ALONE} {settings}")).plan().unwrap();
        plan.run_in(&plan.claim(folder.path()).unwrap(), control)
    };
    let stopped = Control::default();
    stopped.stop();
    assert!(matches!(run_in("iterations=50", &stopped), Err(Error::Interrupted)));
    let first = run_in("iterations=50", &Control::default()).unwrap();
    assert_eq!(first, run_in("iterations=50", &Control::default()).unwrap());
    assert_eq!(tuning(&first), tuning(&Results::load(folder.path()).unwrap()));
    let longer = run_in("iterations=5000 repeats=2", &Control::default()).unwrap();
    assert_eq!(tuning(&first), tuning(&longer));
    assert!(longer.cases[0].runs.iter().all(|run| run.step == tuning(&first).step));
}

#[test]
fn a_test_metric_is_maximised() {
    let settings = "iterations=100 network.agents=3 algorithm.step={tuned='test_auc'}";
    let results = run(&experiment("spam", settings));
    let scores = tuning(&results).tried.iter().filter_map(|candidate| candidate.score);
    let chosen = tuning(&results).score().unwrap();
    assert!(chosen > 0.9 && scores.fold(1.0, f64::min) < chosen - 0.01, "{:?}", tuning(&results));
}
