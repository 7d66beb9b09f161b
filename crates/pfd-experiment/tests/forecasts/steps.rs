//! The automatic step neither diverges nor crawls.

use pfd_experiment::Status;

use super::*;

const NEARLY_UNSTABLE: [&str; 3] =
    ["response.sensitivity=0.99", "response.spread=1", "iterations=1e5"];

fn nearly_unstable(method: &str, step: &str) -> Vec<Run> {
    let algorithm = format!("algorithm=[{{ kind = '{method}', step = {step} }}]");
    runs("gaussian", &[&NEARLY_UNSTABLE[..], &[&algorithm, "repeats=4"]].concat()).1
}

#[test]
fn local_steps_of_unstable_agents_end_near_the_stable_point() {
    for run in nearly_unstable("federated-averaging", "'auto'") {
        assert!(off(&run.theta, &[1000.0]) < 0.3, "{:?}", run.theta);
    }
}

#[test]
fn tracking_and_diffusion_do_about_as_well_as_with_a_step_chosen_by_hand() {
    for method in ["gradient-tracking", "exact-diffusion"] {
        let [automatic, by_hand] = ["'auto'", "{ a0 = 200, a1 = 2e4 }"]
            .map(|step| nearly_unstable(method, step).iter().map(gap).sum::<f64>());
        assert!(automatic < 10.0 * by_hand, "{method}: {automatic} against {by_hand}");
    }
}

#[test]
fn growing_rounds_get_steps_that_finish_each_round() {
    let keys =
        ["network.agents=1", "problem.variance=0.01", "algorithm.deploy_every={ growth = 2 }"];
    let (_, run) =
        run("gaussian", &[&keys[..], &["algorithm.step=auto", "iterations=50000"]].concat());
    assert!(gap(&run) < 1.0, "{}", gap(&run));
}

#[test]
fn methods_that_seek_the_optimum_settle_on_tables() {
    let free = ["network.agents=4", "algorithm.kind=derivative-free", "repeats=2"];
    for (analysis, runs) in
        [runs("seeker_diverges", &["repeats=2", "iterations=5e6"]), loans(&free)]
    {
        assert_eq!(analysis.algorithms[0].expected_to_settle, Some(true));
        assert!(runs.iter().all(|run| (run.status, run.settled) == (Status::Finished, Some(true))));
    }
}

#[test]
fn a_slow_run_arrives_or_is_warned_of() {
    let on_a_bound = [
        "response.sensitivity=1.01",
        "problem.bounds=[0, 1000]",
        "algorithm.step=auto",
        "iterations=1e5",
    ];
    for (name, keys) in
        [("gaussian", &on_a_bound[..]), ("slow_on_a_bound", &[]), ("seeker_falls_short", &[])]
    {
        let (verdict, run) = run(name, keys);
        let off = off(&run.theta, verdict.limit_theta.as_ref().unwrap());
        assert!(off < 0.2 || share_left(&verdict).is_some(), "{name}: {off}");
    }
}

#[test]
fn the_step_depends_neither_on_the_length_nor_on_the_seed_of_the_samples() {
    let step = |keys: &[&str]| {
        let own = ["algorithm=[{ kind = 'federated-averaging' }]"];
        verdict("gaussian", &[&NEARLY_UNSTABLE[..], &own, keys].concat()).step.unwrap()
    };
    assert_eq!(step(&["iterations=10"]), step(&["iterations=1e9", "seed=7"]));
}

#[test]
fn a_direction_that_changes_no_prediction_does_not_set_the_step() {
    let (analysis, runs) = loans(&[]);
    let (run, last) = (&runs[0], runs[0].records.last().unwrap());
    assert_eq!((run.iterations, run.settled), (100_000, Some(true)));
    assert_eq!(analysis.algorithms[0].warnings, []);
    assert!(last.get(Metric::Risk).unwrap() - analysis.risk_at_stable_point.unwrap() < 1e-4);
    assert!(off(&run.theta, &analysis.stable_point.unwrap()) < 0.1);
}

/// The manual's loans, from the file that `init` writes.
fn loans(keys: &[&str]) -> (Analysis, Vec<Run>) {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/examples/loans.csv");
    let file = pfd_experiment::init(Some(&source), &[]).unwrap();
    performed(changed(Experiment::parse("loans", &file).unwrap(), keys))
}
