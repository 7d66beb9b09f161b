//! What a program hands over in memory: tables, networks, and the samples of its own world.

use std::fs;

use pfd_datasets::read::Cells;
use pfd_experiment::{CaseResults, Control, Experiment, OwnRun};
use pfd_graph::Network;
use tempfile::TempDir;

fn run(experiment: &Experiment) -> Vec<CaseResults> {
    experiment.plan().unwrap().run(&Control::default()).unwrap().cases
}

/// The cases of `experiment` when `key` names a file with this `content`.
fn run_with_file(mut experiment: Experiment, key: &str, content: &str) -> Vec<CaseResults> {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("given.csv");
    fs::write(&path, content).unwrap();
    experiment.set(&format!("{key}={}", toml::Value::from(path.to_str().unwrap()))).unwrap();
    run(&experiment)
}

#[test]
fn a_table_gives_the_results_of_its_file() {
    let income = |row: usize| (row * 37 % 50) as f64 / 4.0;
    let region = |row: usize| ["north", "south", "west"][row % 3].to_owned();
    let repaid = |row: usize| if row * 7 % 5 < 2 { "yes" } else { "no" }.to_owned();
    let line = |row| format!("{},{},{}\n", income(row), region(row), repaid(row));
    let csv = format!("income,region,repaid\n{}", String::from_iter((0..60).map(line)));

    let file = "iterations = 100\nproblem.kind = 'table'\nnetwork.agents = 3";
    let mut experiment = Experiment::parse("loans", file).unwrap();
    let from_file = run_with_file(experiment.clone(), "problem.source", &csv);
    experiment.set_table(vec![
        ("income".into(), Cells::Numbers((0..60).map(income).collect())),
        ("region".into(), Cells::Text((0..60).map(region).collect())),
        ("repaid".into(), Cells::Text((0..60).map(repaid).collect())),
    ]);
    assert_eq!(run(&experiment), from_file);
}

#[test]
fn the_sparse_and_the_dense_form_of_a_table_are_one_experiment() {
    let (rows, features) = (90, 160);
    let cell = |row: usize, k: usize| match (row * 31 + k * k + row * k) % 23 {
        _ if k == features => (row % 2) as f64,
        0 => ((row + k) % 7) as f64 - 2.5,
        _ => 0.0,
    };
    let file = "
        iterations = 200
        problem = { kind = 'table', label = 161, l2 = 0.1 }
        response = { sensitivity = 0.05, spread = 0.6 }
        network.agents = 3
        algorithm = { kind = 'dsgd-gd', step = { a0 = 20, a1 = 2000 }, batch = 4 }
        sweep = { 'problem.standardize' = [true, false] }
    ";
    let [sparse, dense] = [true, false].map(|is_sparse| {
        let column = |k| {
            let numbers = (0..rows).map(|row| cell(row, k));
            let listed = numbers.clone().enumerate().filter(|cell| cell.1 != 0.0).collect();
            if is_sparse {
                Cells::Sparse { rows, listed }
            } else {
                Cells::Numbers(numbers.collect())
            }
        };
        let mut experiment = Experiment::parse("words", file).unwrap();
        experiment.set_table((0..=features).map(|k| (String::new(), column(k))).collect());
        experiment.plan().unwrap().run(&Control::default()).unwrap()
    });
    assert_eq!(sparse.origin, dense.origin);
    let is_near =
        |a: &[f64], b: &[f64], most: f64| a.iter().zip(b).all(|(a, b)| (a - b).abs() < most);
    for (sparse, dense) in sparse.cases.iter().zip(&dense.cases) {
        assert!(is_near(&sparse.runs[0].theta, &dense.runs[0].theta, 1e-13));
        let [own, other] = [sparse, dense].map(|case| case.analysis.stable_point.as_ref().unwrap());
        assert!(is_near(own, other, 1e-9));
        assert_eq!(sparse.analysis.suggested_step, dense.analysis.suggested_step);
    }
}

#[test]
fn a_network_gives_the_results_of_its_file() {
    let mut experiment = Experiment::preset("gaussian").unwrap();
    experiment.set("iterations=100").unwrap();
    let from_file = run_with_file(experiment.clone(), "network.file", "a,b\nb,c\nc,a\nc,d\n");
    let names = ["a", "b", "c", "d"].map(String::from).to_vec();
    experiment
        .set_network(Network::from_nodes(names, vec![(0, 1), (1, 2), (2, 0), (2, 3)]).unwrap());
    assert_eq!(run(&experiment), from_file);
}

/// Users who differ from agent to agent and from day to day.
fn advance_to(run: &mut OwnRun, iteration: u64) {
    while run.iteration() < iteration {
        let day = (run.iteration() % 7) as f64;
        let demand = |(agent, theta): (usize, &[f64])| [[agent as f64 + day + theta[0] / 2.0]];
        run.observe(Vec::from_iter(run.deployed().iter().enumerate().map(demand))).unwrap();
    }
}

#[test]
fn an_own_world_goes_on_from_a_checkpoint_as_if_never_stopped() {
    // The tracker, the users' inertia and the lazy deployment are all state beside θ.
    let file = "
        problem = { kind = 'own', loss = 'squared-distance' }
        response.inertia = 0.5
        network = { agents = 5, link_failure = 0.2 }
        algorithm = { kind = 'gradient-tracking', step = 0.05, deploy_every = 4 }
    ";
    let experiment = Experiment::parse("demand", file).unwrap();
    let [mut whole, mut stopped, mut resumed] = [(); 3].map(|()| experiment.own_world().unwrap());
    advance_to(&mut whole.runs_mut()[0], 100);

    let mut checkpoint = Vec::new();
    advance_to(&mut stopped.runs_mut()[0], 37);
    stopped.runs_mut()[0].checkpoint(&mut checkpoint).unwrap();
    resumed.runs_mut()[0].restore(&checkpoint).unwrap();
    assert_eq!(resumed.results(), stopped.results());
    advance_to(&mut resumed.runs_mut()[0], 100);
    assert_eq!(resumed.results(), whole.results());
}
