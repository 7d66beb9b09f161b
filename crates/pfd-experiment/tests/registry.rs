//! Every registered method on every registered problem that it accepts.

use std::path::Path;

use pfd_core::vector::{norm, squared_distance};
use pfd_experiment::{Analysis, Control, Error, Experiment, Limit, Registry, Results, Run, Status};
use tempfile::TempDir;

/// The keys under which a problem settles quickly, in one or more variants.
fn variants(problem: &str) -> Vec<String> {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stored/format-1/loans.csv");
    let table = |keys: &str| {
        format!("source = {source:?}, drop = ['branch'], l2 = 0.2, bounds = [-3, 3]{keys}")
    };
    match problem {
        "table" => [
            "",
            ", loss = 'smooth-hinge'",
            ", loss = 'squared'",
            ", agent_weights = 'rows', partition = { dirichlet = 1 }",
        ]
        .map(table)
        .into(),
        "gaussian-mean" => vec!["variance = 1, dimension = 2, bounds = [0, 40]".into()],
        "biased-coin" => vec!["bounds = [0, 0.7]".into()],
        "pricing" => vec!["variance = 1, bounds = [0, 50]".into()],
        "own" => vec!["loss = 'squared-distance'".into()],
        new => panic!("give the problem `{new}` its keys here"),
    }
}

/// Each pair that is not refused, with its experiment file.
fn accepted() -> Vec<(String, Experiment)> {
    let (registry, mut accepted, mut refused) = (Registry::default(), Vec::new(), Vec::new());
    for problem in registry.problems().iter().map(|entry| entry.name) {
        for keys in variants(problem) {
            for method in registry.methods().iter().map(|entry| entry.name) {
                let is_own = problem == "own";
                let (response, algorithm) = if is_own {
                    ("", "step = 0.1")
                } else {
                    ("sensitivity = 0.3, spread = 0.2", "batch = 4")
                };
                let file = format!(
                    "problem = {{ kind = '{problem}', {keys} }}\nresponse = {{ {response} }}\nnetwork.agents = 4\n\
                     algorithm = {{ kind = '{method}', {algorithm} }}"
                );
                let experiment = Experiment::parse("pair", &file).unwrap();
                match if is_own {
                    experiment.own_world().map(drop)
                } else {
                    experiment.plan().map(drop)
                } {
                    Ok(()) => accepted.push((file, experiment)),
                    Err(error) => {
                        assert!(
                            error.is_bad_input()
                                && error
                                    .to_string()
                                    .contains(&format!("cannot be \"{method}\" here")),
                            "{file}: {error}"
                        );
                        refused.push(format!("{method} on {problem}"));
                    }
                }
            }
        }
    }
    let on_own = ["retraining", "performative-gradient", "learned-response", "derivative-free"];
    let expected = on_own.map(|method| format!("{method} on own"));
    assert_eq!(refused, [&["learned-response on biased-coin".to_owned()], &expected[..]].concat());
    accepted
}

fn run(experiment: &Experiment, changes: &[&str], folder: Option<&Path>) -> Result<Results, Error> {
    let mut experiment = experiment.clone();
    changes.iter().try_for_each(|change| experiment.set(change))?;
    if let Ok(mut world) = experiment.own_world() {
        for run in world.runs_mut() {
            while !run.is_done() {
                let demand =
                    Vec::from_iter(run.deployed().iter().map(|theta| 10.0 + theta[0] / 2.0));
                run.observe(demand.iter().map(|&z| [[z]]))?;
                let mut saved = Vec::new();
                if folder.is_some() && run.checkpoint(&mut saved).is_ok() {
                    run.restore(&saved)?;
                }
            }
        }
        return Ok(world.results());
    }
    let (plan, control) = (experiment.plan()?, &Control::default());
    folder.map_or_else(|| plan.run(control), |folder| plan.run_in(&plan.claim(folder)?, control))
}

/// Where the analysis says that θ̄ ends, if it promises that.
fn promised(analysis: &Analysis, run: &Run) -> Option<Vec<f64>> {
    let verdict = analysis.algorithms.first().filter(|_| run.expected_to_settle == Some(true))?;
    match verdict.limit {
        Limit::StablePoint => analysis.stable_point.clone(),
        Limit::StaticPoint => analysis.static_point.clone(),
        Limit::Optimum => analysis.optimum.clone(),
        _ => {
            let each = verdict.equilibrium.as_ref()?;
            Some(vec![each.iter().sum::<f64>() / each.len() as f64; run.theta.len()])
        }
    }
}

#[test]
fn it_ends_where_its_verdict_says() {
    let (pairs, mut unpromised) = (accepted(), 0);
    for (file, experiment) in &pairs {
        let results = run(experiment, &["iterations=60_000"], None).unwrap();
        let (analysis, run) = (&results.cases[0].analysis, &results.cases[0].runs[0]);
        assert_eq!(run.status, Status::Finished, "{file}");
        if analysis.own_world {
            // θ = 10 + θ/2, or 10 for the method whose users never see it.
            assert!([10.0, 20.0].iter().any(|limit| (run.theta[0] - limit).abs() < 1e-6), "{file}");
        } else if let Some(limit) = promised(analysis, run) {
            let distance = squared_distance(&run.theta, &limit).sqrt();
            assert!(distance < 0.03 + 0.05 * norm(&limit), "{file}: {:?} for {limit:?}", run.theta);
        } else {
            unpromised += 1;
        }
    }
    // Independent agents on the tables, and retraining on pricing, which has no curvature.
    assert_eq!(unpromised, 5);
}

#[test]
fn it_gives_the_same_results_after_a_pause_and_on_any_number_of_threads() {
    let mut pairs = accepted();
    let of_network = |(file, experiment): &(String, Experiment)| {
        let mut experiment = experiment.clone();
        let length = if file.contains("'retraining'") { "rounds=2" } else { "step=0.01" };
        for change in ["model.hidden=[3]", &format!("algorithm.{length}")] {
            experiment.set(change).unwrap();
        }
        (format!("a network on {file}"), experiment)
    };
    let weighted = pairs.iter().filter(|(file, _)| file.contains("dirichlet"));
    pairs.extend(Vec::from_iter(weighted.map(of_network)));
    for (file, experiment) in pairs {
        let folder = TempDir::new().unwrap();
        let on = |threads, iterations, folder| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| run(&experiment, &["repeats=2", iterations], folder)).unwrap()
        };
        on(1, "iterations=37", Some(folder.path()));
        assert!(
            on(4, "iterations=100", Some(folder.path())) == on(1, "iterations=100", None),
            "{file}"
        );
    }
}

#[test]
fn the_manual_names_all_that_is_registered() {
    let (registry, manual) =
        (Registry::default(), Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs"));
    let pages = ["methods.md", "experiments.md", "results.md"]
        .map(|page| std::fs::read_to_string(manual.join(page)).unwrap());
    assert!(
        registry.methods().iter().all(|method| pages[0].contains(&format!("`{}`", method.name)))
    );
    assert!(
        registry
            .problems()
            .iter()
            .all(|problem| pages[1].contains(&format!("\"{}\"", problem.name)))
    );
    assert!(
        registry
            .metrics()
            .iter()
            .all(|entry| pages[2].contains(&format!("`{}`", entry.metric.name())))
    );
}
