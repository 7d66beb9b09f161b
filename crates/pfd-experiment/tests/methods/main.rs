//! What the further methods are for, on the presets that compare them.

mod compression;
mod optimizers;
mod recursions;

use pfd_experiment::{Control, Error, Experiment, Metric, Results, Run};

fn experiment(preset: &str, settings: &str) -> Experiment {
    let mut experiment = Experiment::preset(preset).unwrap();
    settings.split_whitespace().for_each(|setting| experiment.set(setting).unwrap());
    experiment
}

fn run(preset: &str, settings: &str) -> Results {
    experiment(preset, settings).plan().unwrap().run(&Control::default()).unwrap()
}

fn runs_of<'a>(results: &'a Results, algorithm: &str) -> Vec<&'a Run> {
    results.cases[0].runs.iter().filter(|run| run.algorithm == algorithm).collect()
}

fn mean_at(runs: &[&Run], iteration: u64, metric: &Metric) -> f64 {
    let value = |run: &&Run| {
        run.records
            .iter()
            .find(|record| record.iteration == iteration)
            .unwrap()
            .get(metric)
            .unwrap()
    };
    runs.iter().map(value).sum::<f64>() / runs.len() as f64
}

#[test]
fn tracking_and_diffusion_are_not_slowed_by_unequal_populations() {
    let results = run("heterogeneous", "repeats=200");
    let gap = |algorithm| mean_at(&runs_of(&results, algorithm), 100_000, Metric::Gap);
    assert!((gap("dsgd-gd") - 3.795).abs() < 0.1);
    for algorithm in ["gradient-tracking", "exact-diffusion", "centralized"] {
        println!("{algorithm}: {}", gap(algorithm));
        assert!(gap(algorithm) < 0.0075, "{algorithm}: {}", gap(algorithm));
    }
}

#[test]
fn dsgd_gd_tends_to_the_stable_point_on_changing_rings() {
    for change in ["link_failure=0.3", "sequence=3", "gossip=true"] {
        let results = run("gaussian", &format!("network.{change} algorithm.step=auto repeats=4"));
        let [earlier, last] =
            [100_000, 1_000_000].map(|t| mean_at(&runs_of(&results, "dsgd-gd"), t, Metric::Gap));
        println!("{change}: {earlier} then {last}");
        assert!(
            last < earlier / 3.0 && last < 1e-4 * 100.0 * 100.0,
            "{change}: {earlier} then {last}"
        );
    }
}

#[test]
fn a_lost_links_weight_returns_to_both_ends() {
    let results = run(
        "gaussian",
        "network.link_failure=0.1 response.sensitivity=0 problem.variance=0 algorithm.step=0.1 iterations=1000",
    );
    assert!(results.cases[0].runs[0].decisions.iter().all(|theta| (theta[0] - 10.0).abs() < 1e-12));
}

#[test]
fn an_agent_that_is_cut_off_for_good_goes_its_own_way() {
    let results =
        run("gaussian", "network.outages={agents=24} algorithm.batch=full iterations=100_000");
    let alone = (1..=100_000)
        .fold(0.0, |theta: f64, t| theta - 50.0 / (1e4 + f64::from(t)) * (-0.0125 * theta - 10.0));
    assert!((results.cases[0].runs[0].decisions[24][0] / alone - 1.0).abs() < 1e-9);
    assert_eq!(results.cases[0].runs[0].expected_to_settle, None);
}

#[test]
fn three_methods_find_the_best_price() {
    let results = run("optimum", "repeats=2");
    for run in &results.cases[0].runs {
        let limit = if run.algorithm == "dsgd-gd" { 20.0 } else { 10.0 };
        println!("{}: {}", run.algorithm, run.theta[0]);
        assert!((run.theta[0] / limit - 1.0).abs() < 0.02, "{}: {:?}", run.algorithm, run.theta);
        assert!(
            (run.records.last().unwrap().get(Metric::DistanceToOptimum).unwrap()
                - (run.theta[0] - 10.0).abs())
            .abs()
                < 1e-9
        );
    }
}

#[test]
fn two_methods_find_the_best_coin_model() {
    for (kind, limit) in
        [("dsgd-gd", 0.2857), ("performative-gradient", 0.5), ("derivative-free", 0.5)]
    {
        let theta = run("coin", &format!("algorithm.kind={kind}")).cases[0].runs[0].theta[0];
        println!("{kind}: {theta}");
        assert!((theta - limit).abs() < 0.03, "{kind}: {theta}");
    }
}

#[test]
fn on_spam_the_risk_falls_below_that_of_the_stable_point() {
    for (kind, most) in
        [("performative-gradient", 0.528), ("learned-response", (0.5541 + 0.5274) / 2.0)]
    {
        let results = run(
            "spam",
            &format!(
                "response.sensitivity=1 algorithm.kind={kind} algorithm.step=auto iterations=100_000"
            ),
        );
        let risk = mean_at(&runs_of(&results, kind), 100_000, Metric::Risk);
        println!("{kind}: {risk}");
        assert!(risk < most, "{kind}: {risk}");
    }
}

#[test]
fn rivals_and_partners_settle_apart() {
    let results = run("game", "");
    for (algorithm, limits) in [("independent", [12.0, 16.0]), ("dsgd-gd", [13.0, 13.0])] {
        let decisions = &runs_of(&results, algorithm)[0].decisions;
        assert!(
            (0..2).all(|i| (decisions[i][0] - limits[i]).abs() < 0.03),
            "{algorithm}: {:?}",
            [&decisions[0], &decisions[1]]
        );
    }
    let predicted = results.cases[0].analysis.algorithms[0].equilibrium.as_ref().unwrap();
    assert!((predicted[0] - 12.0).abs() + (predicted[1] - 16.0).abs() < 1e-12);
}

#[test]
fn damping_or_inertia_make_retraining_settle_on_pricing() {
    for (settings, settles) in [
        ("", false),
        ("algorithm.damping=0.2", false),
        ("algorithm.damping=0.3", true),
        ("algorithm.damping=0.2 response.inertia=0.5", true),
    ] {
        let run =
            &run("pricing", &format!("algorithm.kind=retraining {settings}")).cases[0].runs[0];
        assert_eq!(
            (run.expected_to_settle, (run.theta[0] - 20.0).abs() < 1e-6),
            (Some(settles), settles),
            "{settings}"
        );
    }
}

#[test]
fn costs_count_what_each_method_spends() {
    // 100 iterations of 25 agents on a ring, with batches of 2 and θ of length 3.
    for (settings, samples, deployments, vectors) in [
        ("", 5000, 2500, 5000),
        ("algorithm.kind=dsgd", 5000, 0, 5000),
        ("algorithm.kind=gradient-tracking", 5000, 2500, 10_000),
        ("algorithm.kind=independent algorithm.deploy_every=30", 5000, 100, 0),
        ("algorithm.kind=federated-averaging algorithm.participation=0.2", 1000, 500, 100),
        ("algorithm.kind=derivative-free", 10_000, 5000, 5000),
        ("network.gossip=true", 400, 200, 200),
        ("network.gossip=true algorithm.deploy_every=50", 400, 50, 200),
        ("network.sequence=5", 5000, 2500, 1000),
    ] {
        let results = run(
            "gaussian",
            &format!("iterations=100 problem.dimension=3 algorithm.batch=2 {settings}"),
        );
        let spent = [Metric::Samples, Metric::Deployments, Metric::NumbersSent, Metric::BitsSent]
            .map(|cost| mean_at(&[&results.cases[0].runs[0]], 100, cost));
        assert_eq!(
            spent,
            [samples, deployments, 3 * vectors, 192 * vectors].map(f64::from),
            "{settings}"
        );
    }
}

#[test]
fn the_analysis_does_not_answer_for_another_system() {
    for setting in [
        "network.link_failure=0.3",
        "network.gossip=true",
        "response.inertia=0.5",
        "response.exposure=everyone",
    ] {
        let analysis =
            &experiment("gaussian", &format!("{setting} algorithm.step=1")).analyze().unwrap()[0];
        assert_eq!(analysis.critical_step, None, "{setting}");
        // A pilot may answer in its place, and must then be right.
        if let Some(expected) = analysis.algorithms[0].expected_to_settle {
            let results = run("gaussian", &format!("{setting} algorithm.step=1 iterations=20000"));
            assert_eq!(results.cases[0].runs[0].settled, Some(expected), "{setting}");
        }
        assert!(run("gaussian", &format!("{setting} iterations=10")).cases[0].expected.is_empty());
    }
    // Two of the paper's agents are unstable alone.
    assert_eq!(
        experiment("gaussian", "algorithm.kind=independent").analyze().unwrap()[0].algorithms[0]
            .expected_to_settle,
        Some(false)
    );
}

#[test]
fn combinations_without_sense_are_refused_with_the_reason() {
    for (preset, settings, reason) in [
        ("coin", "algorithm.kind=learned-response", "shift"),
        ("coin", "algorithm.kind=derivative-free algorithm.batch=full", "only samples"),
        ("coin", "algorithm.kind=derivative-free response.inertia=0.5", "at once"),
        ("coin", "algorithm.kind=derivative-free algorithm.perturbation=0.6", "half the width"),
        ("coin", "algorithm.kind=exact-diffusion network.link_failure=0.1", "same weights"),
        ("coin", "algorithm.kind=gradient-tracking network.gossip=true", "every round"),
        ("coin", "algorithm.kind=centralized network.sleep=0.1", "no effect"),
        ("coin", "algorithm.kind=dsgd algorithm.deploy_every=2", "never deploys"),
        ("coin", "network.outages={agents=25}", "0 to 24"),
        ("game", "response.exposure=[[0,0.9],[1,0]]", "sum"),
        ("coin", "response.exposure=[[0,1],[1,0]]", "25"),
        ("coin", "network.agents=4 network.sequence=[[[0,1]],[[2,3]]]", "join all agents"),
    ] {
        let error: Error = experiment(preset, settings)
            .plan()
            .err()
            .unwrap_or_else(|| panic!("{settings} was accepted"));
        assert!(error.is_bad_input() && error.to_string().contains(reason), "{settings}: {error}");
    }
}

#[test]
fn the_automatic_step_holds_where_it_is_hard() {
    for (settings, limit, tolerance) in [
        (
            "algorithm.kind=gradient-tracking network.weights=max-degree response.sensitivity=0.1 iterations=4e6",
            10.0 / 0.9,
            0.1,
        ),
        (
            "algorithm.kind=learned-response response.spread=0 problem.dimension=5 iterations=20000",
            100.0,
            5.0,
        ),
        (
            "response.sensitivity=1.1 response.spread=0 problem.bounds=[-500,500] start=-200 iterations=1e4",
            -500.0,
            1e-9,
        ),
    ] {
        let results = run("gaussian", &format!("algorithm.step=auto {settings}"));
        assert!(
            (results.cases[0].runs[0].theta[0] - limit).abs() < tolerance,
            "{settings}: {:?}",
            results.cases[0].runs[0].theta
        );
        assert!((results.cases[0].analysis.stable_point.as_ref().unwrap()[0] - limit).abs() < 1e-6);
    }
}

#[test]
fn least_squares_on_large_labels_does_not_explode() {
    let folder = tempfile::TempDir::new().unwrap();
    let rows = (0..400).map(|k| {
        format!("{},{},{}\n", k % 17, k % 5, 300_000 + 20_000 * (k % 17) + 1000 * (k % 7))
    });
    std::fs::write(folder.path().join("houses.csv"), rows.collect::<String>()).unwrap();
    let text = "iterations = 5000\nproblem = { source = 'houses.csv', label = 3 }\nresponse.spread = 0.6\nsweep.response.sensitivity = [0.01, 0.1]";
    std::fs::write(folder.path().join("houses.toml"), text).unwrap();
    let results = Experiment::open(folder.path().join("houses.toml"))
        .unwrap()
        .plan()
        .unwrap()
        .run(&Control::default())
        .unwrap();
    assert!(
        results.cases.iter().all(|case| case.runs[0].status == pfd_experiment::Status::Finished)
    );
}

#[test]
fn no_promise_outruns_what_is_known() {
    let analyze = |settings: &str| experiment("gaussian", settings).analyze().unwrap().remove(0);
    assert_eq!(
        analyze("network.outages={agents=24,until=50000}").algorithms[0].expected_to_settle,
        None
    );
    assert!(
        (analyze("response.sensitivity=1.01 problem.bounds=[0,inf]").flow_margin.unwrap() + 0.01)
            .abs()
            < 1e-12
    );
    // After 1000 of the paper's steps, θ̄ has come 38 of the 100 to its limit.
    let warnings = analyze("iterations=1000").algorithms.remove(0).warnings;
    assert!(
        matches!(warnings[..], [pfd_experiment::Warning::TooShort { share_left }] if (share_left - 0.62).abs() < 0.005)
    );
}
