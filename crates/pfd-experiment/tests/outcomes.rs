//! Whether a run has diverged against its own scale, and whether it has settled.

use pfd_experiment::{Control, Experiment, Run, Status};

fn experiment(preset: &str, settings: &str) -> Experiment {
    let mut experiment = Experiment::preset(preset).unwrap();
    settings.split_whitespace().for_each(|setting| experiment.set(setting).unwrap());
    experiment
}

fn run(preset: &str, settings: &str) -> Run {
    let results = experiment(preset, settings).plan().unwrap().run(&Control::default()).unwrap();
    results.cases[0].runs[0].clone()
}

fn outcome(run: &Run) -> (Status, bool) {
    (run.status, run.settled.unwrap())
}

/// θ ← 2θ + 9, so θ = 9(2ᵗ − 1), on the scale 10.
const DOUBLING: &str = "network.agents=1 problem.variance=0 problem.mean=9 response.spread=0 \
    response.sensitivity=2 algorithm.step=1";

#[test]
fn a_run_is_diverged_beyond_a_million_times_its_scale_and_stopped_at_a_trillion() {
    let after = |iterations| run("gaussian", &format!("{DOUBLING} iterations={iterations}"));
    assert_eq!(outcome(&after(20)), (Status::Finished, false));
    assert_eq!(outcome(&after(21)), (Status::Diverged, false));
    let stopped = after(1000);
    assert_eq!((stopped.iterations, stopped.theta[0]), (41, 9.0 * (2f64.powi(41) - 1.0)));
}

#[test]
fn a_folder_that_ended_far_out_continues_as_one_long_run() {
    let folder = tempfile::TempDir::new().unwrap();
    let [_, continued] = [30, 1000].map(|iterations| {
        let plan = experiment("gaussian", &format!("{DOUBLING} iterations={iterations}")).plan();
        let plan = plan.unwrap();
        plan.run_in(&plan.claim(folder.path()).unwrap(), &Control::default()).unwrap()
    });
    assert_eq!(continued.cases[0].runs[0], run("gaussian", &format!("{DOUBLING} iterations=1000")));
}

#[test]
fn tracking_with_too_large_a_step_diverges_on_spam() {
    let tracking = "algorithm={kind='gradient-tracking',step=3} iterations=3000 repeats=1";
    assert_eq!(outcome(&run("spam", tracking)), (Status::Diverged, false));
}

#[test]
fn large_units_and_large_noise_are_no_divergence() {
    for setting in ["problem.mean=1e30", "problem.variance=1e40", "start=1e30"] {
        let run = run("gaussian", &format!("{setting} iterations=2000"));
        assert_eq!((run.status, run.iterations), (Status::Finished, 2000), "{setting}");
    }
}

#[test]
fn a_slow_drift_finishes_but_has_not_settled() {
    let [settling, drifting] = [0.9, 1.01].map(|sensitivity| {
        run("gaussian", &format!("response.sensitivity={sensitivity} iterations=100_000"))
    });
    assert_eq!(outcome(&settling), (Status::Finished, true));
    assert_eq!(outcome(&drifting), (Status::Finished, false));
}

#[test]
fn an_own_world_is_judged_in_its_own_units() {
    let run = |gradient: &dyn Fn(f64) -> f64, step: f64| {
        let file = format!("iterations = 1000\nproblem.kind = 'own'\nalgorithm.step = {step:e}");
        let mut world = Experiment::parse("own", &file).unwrap().own_world().unwrap();
        let run = &mut world.runs_mut()[0];
        while !run.is_done() {
            let gradients = Vec::from_iter(run.deployed().iter().map(|theta| [gradient(theta[0])]));
            run.descend(gradients).unwrap();
        }
        world.results().cases[0].runs[0].clone()
    };
    let settled = (Status::Finished, true);
    assert_eq!(outcome(&run(&|theta| theta - 1e20, 0.1)), settled);
    assert_eq!(outcome(&run(&|theta| 1e-20 * theta - 1.0, 1e19)), settled);
    // It grows from 1 until it saturates at 10⁹.
    assert_eq!(outcome(&run(&|theta| (1.0 + theta) * (1e-9 * theta - 1.0), 0.5)), settled);
    let doubling = run(&|theta| -theta - 9.0, 1.0);
    assert_eq!((outcome(&doubling), doubling.iterations), ((Status::Diverged, false), 41));
}
