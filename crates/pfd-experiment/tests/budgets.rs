//! Budgets and targets, against counts by hand and a recursion in closed form.

use pfd_experiment::{Control, Error, Experiment, Metric, Results, Run};

fn experiment(keys: &str) -> Experiment {
    let mut experiment = Experiment::parse("test", "problem.kind = 'gaussian-mean'").unwrap();
    let all = format!("network.agents=5 algorithm.step=0.01 {keys}");
    all.split_whitespace().for_each(|key| experiment.set(key).unwrap());
    experiment
}

fn results(keys: &str) -> Results {
    experiment(keys).plan().unwrap().run(&Control::default()).unwrap()
}

fn run(keys: &str) -> Run {
    results(keys).cases[0].runs[0].clone()
}

fn last(run: &Run, cost: &Metric) -> f64 {
    run.records.last().unwrap().get(cost).unwrap()
}

fn continued(folder: &tempfile::TempDir, keys: &str) -> Result<Results, Error> {
    let plan = experiment(keys).plan()?;
    plan.run_in(&plan.claim(folder.path())?, &Control::default())
}

#[test]
fn a_run_ends_at_the_last_iteration_within_every_budget() {
    // A ring of 5 has 10 directed links, so an iteration costs 640 bits, 5 samples and 5 deployments.
    for (keys, iterations) in [
        ("budget.bits_sent=64000", 100),
        ("budget.bits_sent=63999", 99),
        ("budget.bits_sent=64000 repeats=3", 100),
        ("budget.bits_sent=64000 algorithm.kind=gradient-tracking", 50),
        ("budget.bits_sent=64000 budget.samples=204", 40),
        ("budget.bits_sent=64000 iterations=30", 30),
        ("budget.samples=1e4 algorithm.batch=4", 500),
        ("budget.deployments=15 algorithm.deploy_every=1000", 3000),
        ("budget.samples=6e5", 120_000),
        ("budget.bits_sent=640 algorithm.kind=independent", 100_000),
    ] {
        assert_eq!(run(keys).iterations, iterations, "{keys}");
    }
}

#[test]
fn random_costs_stop_where_one_more_iteration_would_overspend() {
    let failing = "network.link_failure=0.5 algorithm.kind=gradient-tracking";
    for seed in 0..5 {
        let ended = run(&format!("{failing} seed={seed} budget.bits_sent=3e6"));
        let lasting = |iterations| run(&format!("{failing} seed={seed} iterations={iterations}"));
        assert_eq!(ended, lasting(ended.iterations));
        assert!(last(&ended, Metric::BitsSent) <= 3e6);
        assert!(last(&lasting(ended.iterations + 1), Metric::BitsSent) > 3e6);
    }
}

#[test]
fn a_folder_continues_under_a_larger_budget_and_refuses_a_smaller_one() {
    let folder = tempfile::TempDir::new().unwrap();
    let keys =
        |bits| format!("network.link_failure=0.3 targets.gap=[1e3,50] budget.bits_sent={bits}");
    continued(&folder, &keys(1e5)).unwrap();
    assert_eq!(continued(&folder, &keys(2e6)).unwrap(), results(&keys(2e6)));
    assert_eq!(
        Results::load(folder.path()).unwrap().cases[0].runs,
        results(&keys(2e6)).cases[0].runs
    );
    let refusal = continued(&folder, &keys(1e5)).unwrap_err().to_string();
    assert!(refusal.contains("budget.bits_sent"), "{refusal}");
}

#[test]
fn the_filled_file_runs_as_the_original_did() {
    let original = results("budget.samples=6e5");
    let again = Experiment::parse("test", &original.experiment).unwrap().plan().unwrap();
    assert_eq!(again.run(&Control::default()).unwrap().cases, original.cases);
}

#[test]
fn a_budget_that_is_left_over_is_noted() {
    let notes = experiment("budget.samples=1000 iterations=20").plan().unwrap().notes();
    assert!(notes.iter().any(|note| note.contains("takes about 200.")), "{notes:?}");
}

#[test]
fn what_cannot_be_met_is_refused_by_its_key() {
    for keys in
        ["budget.bits_sent=639", "budget.bits=1", "targets.test_accuracy=1", "targets.samples=9"]
    {
        let refusal = experiment(keys).plan().unwrap_err().to_string();
        assert!(refusal.contains(keys.split('=').next().unwrap()), "{refusal}");
    }
}

#[test]
fn targets_are_reached_when_the_closed_form_says() {
    // θ = 20(1 − ρᵗ) with ρ = 1 − γ/2, so the gap is 400ρ²ᵗ and ‖g‖² a quarter of that.
    let ended =
        run("problem.variance=0 problem.mean=10 response.sensitivity=0.5 response.spread=0 \
        algorithm.step=1e-4 targets.gap=[100,1,1e-30] targets.squared_gradient_norm=0.25");
    let first_at = |gap: f64| ((gap / 400.0).ln() / (2.0 * (1.0 - 5e-5_f64).ln())).ceil();
    let [near, nearer, never, gradient] = &ended.targets[..] else { panic!() };
    for (reached, gap, within) in [(near, 100.0, 1e-4), (nearer, 1.0, 1e-4), (gradient, 1.0, 0.01)]
    {
        let iteration = reached.iteration.unwrap();
        assert!((0.0..within).contains(&(iteration as f64 / first_at(gap) - 1.0)), "{reached:?}");
        let costs = [reached.samples, reached.deployments, reached.bits_sent];
        assert_eq!(costs, [5, 5, 640].map(|each| Some(each * iteration)));
    }
    assert_eq!((never.iteration, never.bits_sent), (None, None));
}

#[test]
fn targets_change_no_run_and_batched_repeats_reach_them_as_they_would_alone() {
    let keys = "iterations=20000 targets.gap=1 targets.risk=100";
    let (batched, mut alone) = (results(&format!("{keys} repeats=6")), run(keys));
    assert!(alone.targets[0].iteration.is_some());
    assert_eq!(batched.cases[0].runs[0], alone);
    alone.targets.clear();
    assert_eq!(alone, run("iterations=20000"));
}

#[test]
fn a_world_of_your_own_keeps_to_its_budget_and_notices_its_target() {
    let file = "problem = { kind = 'own', loss = 'squared-distance', stable_point = 8 }
        network.agents = 2
        algorithm.step = 0.5
        budget.samples = 27
        targets.gap = 1";
    let mut world = Experiment::parse("own", file).unwrap().own_world().unwrap();
    let run = &mut world.runs_mut()[0];
    while !run.is_done() {
        run.observe([[[8.0], [8.0]]; 2]).unwrap();
    }
    assert!(run.observe([[[8.0]]; 2]).unwrap_err().to_string().contains("budget"));
    // θ = 8(1 − 2⁻ᵗ), at four samples an iteration.
    let run = world.results().cases[0].runs[0].clone();
    assert_eq!((run.iterations, run.theta[0]), (6, 7.875));
    assert_eq!((run.targets[0].iteration, run.targets[0].samples), (Some(3), Some(12)));
}

#[test]
fn a_step_falls_as_its_power_says() {
    let mut experiment =
        experiment("problem.variance=0 problem.mean=10 response.sensitivity=0 iterations=50");
    experiment.set("algorithm.step={ a0 = 0.5, a1 = 3, power = 0.6 }").unwrap();
    let results = experiment.plan().unwrap().run(&Control::default()).unwrap();
    let left: f64 = (1..=50).map(|t| 1.0 - 0.5 / f64::from(3 + t).powf(0.6)).product();
    assert!((results.cases[0].runs[0].theta[0] - 10.0 * (1.0 - left)).abs() < 1e-12);
    experiment.set("algorithm.step.power=1.5").unwrap();
    assert!(experiment.plan().unwrap_err().to_string().contains("at most 1"));
}
