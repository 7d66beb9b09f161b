//! Directed networks and sequences: the recursions, and where they lead.

use pfd_experiment::{Caveat, Control, Error, Experiment, Metric, Results};

type Matrix = Vec<Vec<f64>>;

/// The preset's network.
const ARCS: [(usize, usize); 4] = [(0, 1), (1, 2), (2, 0), (0, 2)];
const SENSITIVITIES: [f64; 3] = [1.5, 0.3, 0.6];

fn directed(changes: &[&str]) -> Result<Results, Error> {
    let mut experiment = Experiment::preset("directed")?;
    ["repeats=1"].iter().chain(changes).try_for_each(|change| experiment.set(change))?;
    experiment.plan()?.run(&Control::default())
}

/// R, or with `pushes` A.
fn matrix(arcs: &[(usize, usize)], pushes: bool) -> Matrix {
    let hears = |i: usize, j: usize| f64::from(i == j || arcs.contains(&(j, i)));
    let parts = |i, j| (0..3).map(|k| if pushes { hears(k, j) } else { hears(i, k) }).sum::<f64>();
    (0..3).map(|i| (0..3).map(|j| hears(i, j) / parts(i, j)).collect()).collect()
}

fn times(matrix: &Matrix, x: [f64; 3]) -> [f64; 3] {
    [0, 1, 2].map(|i| (0..3).map(|j| matrix[i][j] * x[j]).sum())
}

/// Each agent's θ after 40 steps of 0.02 from 1, without noise.
fn recursion(kind: &str, rounds: &[Matrix]) -> [f64; 3] {
    let (mut u, mut v, mut y, mut old) = ([1.0; 3], [1.0; 3], [0.0; 3], [0.0; 3]);
    for w in rounds.iter().cycle().take(40) {
        let g = [0, 1, 2].map(|i| (1.0 - SENSITIVITIES[i]) * u[i] / v[i] - 10.0);
        if kind == "push-diging" {
            y = [0, 1, 2].map(|i| times(w, y)[i] + g[i] - old[i]);
            (old, u) = (g, times(w, [0, 1, 2].map(|i| u[i] - 0.02 * y[i])));
        } else {
            u = [0, 1, 2].map(|i| times(w, u)[i] - 0.02 * g[i]);
        }
        if kind != "dsgd-gd" {
            v = times(w, v);
        }
    }
    [0, 1, 2].map(|i| u[i] / v[i])
}

fn assert_recursions(network: &str, rounds: impl Fn(bool) -> Vec<Matrix>) -> Results {
    let exact = ["problem.variance=0", "start=1", "iterations=40", "algorithm.step=0.02", network];
    let results = directed(&exact).unwrap();
    assert_eq!(results.cases[0].runs.len(), 3);
    for run in &results.cases[0].runs {
        let expected = recursion(&run.algorithm, &rounds(run.algorithm != "dsgd-gd"));
        for (agent, expected) in expected.into_iter().enumerate() {
            let found = run.decisions[agent][0];
            assert!(
                (found - expected).abs() < 1e-12,
                "{} on {network}: {found}, not {expected}",
                run.algorithm
            );
        }
    }
    results
}

#[test]
fn the_methods_follow_their_recursions_and_count_their_extra_number() {
    let results = assert_recursions("network.directed=true", |pushes| vec![matrix(&ARCS, pushes)]);
    for (run, numbers) in results.cases[0].runs.iter().zip([1.0, 2.0, 3.0]) {
        let bits = run.records.last().unwrap().get(Metric::BitsSent);
        assert_eq!(bits, Some(40.0 * 4.0 * 64.0 * numbers), "{}", run.algorithm);
    }
    let listed = "network={directed=true, agents=3, sequence=[[[0,1],[0,2]], [[1,2],[2,0]]]}";
    assert_recursions(listed, |pushes| {
        vec![matrix(&[(0, 1), (0, 2)], pushes), matrix(&[(1, 2), (2, 0)], pushes)]
    });
    assert_recursions("network={topology='one-peer', agents=3}", |pushes| {
        [1, 2].map(|hop| matrix(&[0, 1, 2].map(|i| ((i + hop) % 3, i)), pushes)).into()
    });
}

#[test]
fn a_sender_splits_among_the_links_that_are_live() {
    let cut_off = "network.outages=[{agents=[1], from=1, until=15}]";
    assert_recursions(cut_off, |pushes| {
        (1..=40).map(|t| matrix(if t <= 15 { &ARCS[2..] } else { &ARCS }, pushes)).collect()
    });
}

#[test]
fn on_an_undirected_network_pushing_splits_equally_too() {
    let third = 1.0 / 3.0;
    assert_recursions("network={topology='path', agents=3}", |pushes| match pushes {
        true => vec![matrix(&[(0, 1), (1, 0), (1, 2), (2, 1)], true)],
        false => {
            vec![vec![vec![1.0 - third, third, 0.0], vec![third; 3], vec![0.0, third, 1.0 - third]]]
        }
    });
}

#[test]
fn own_weights_take_turns() {
    let first = vec![vec![0.9, 0.1, 0.0], vec![0.1, 0.9, 0.0], vec![0.0, 0.0, 1.0]];
    let second = vec![vec![1.0, 0.0, 0.0], vec![0.0, 0.6, 0.4], vec![0.0, 0.4, 0.6]];
    let whole = "[[0.9, 0.1, 0], [0.1, 0.5, 0.4], [0, 0.4, 0.6]]";
    for network in
        [format!("weights=[{first:?}, {second:?}]"), format!("weights={whole}, sequence=2")]
    {
        let results = assert_recursions(&format!("network={{{network}}}"), |_| {
            vec![first.clone(), second.clone()]
        });
        let sent = results.cases[0].runs[0].records.last().unwrap().get(Metric::NumbersSent);
        assert_eq!(sent, Some(80.0));
    }
    let by_column = vec![vec![0.5, 0.0, 0.1], vec![0.2, 0.7, 0.0], vec![0.3, 0.3, 0.9]];
    assert_recursions(&format!("network.weights={by_column:?}"), |pushes| {
        vec![if pushes { by_column.clone() } else { matrix(&ARCS, false) }]
    });
    let swaps = "network={weights=[[[0,1,0],[1,0,0],[0,0,1]], [[1,0,0],[0,0,1],[0,1,0]]]}";
    assert!(directed(&[swaps]).unwrap_err().to_string().contains("never mix"));
}

#[test]
fn one_peer_gives_the_exact_mean_of_16_agents_in_four_rounds() {
    // The first step sets the agents apart, and the users of a world of one's own then fall silent.
    let file = "iterations = 5\nproblem = { kind = 'own', dimension = 1 }\n\
                network = { topology = 'one-peer', agents = 16 }\nalgorithm.step = 1";
    let mut world = Experiment::parse("one-peer", file).unwrap().own_world().unwrap();
    for run in world.runs_mut() {
        run.descend((0..16).map(|i| [-f64::from(i * i)])).unwrap();
        for round in 1..=4 {
            run.descend([[0.0]; 16]).unwrap();
            assert_eq!(run.decisions().iter().all(|theta| theta == [77.5]), round == 4);
        }
    }
}

/// Each verdict's limit, after a check that its run ends there.
fn limits(changes: &[&str]) -> Vec<Option<f64>> {
    let results =
        directed(&[&["iterations=200_000", "problem.variance=1"], changes].concat()).unwrap();
    let case = &results.cases[0];
    let limit = |(verdict, run): (&pfd_experiment::Verdict, &pfd_experiment::Run)| {
        let limit = verdict.limit_theta.as_ref().map(|theta| theta[0]);
        assert_eq!(verdict.expected_to_settle, Some(limit.is_some()), "{changes:?}: {verdict:?}");
        let is_right = match limit {
            Some(limit) => (run.theta[0] - limit).abs() < 0.02 * limit,
            None => run.settled == Some(false) && run.theta[0] > 300.0,
        };
        assert!(is_right, "{changes:?}: {:?} for {verdict:?}", run.theta);
        limit
    };
    case.analysis.algorithms.iter().zip(&case.runs).map(limit).collect()
}

fn assert_limits(changes: &[&str], expected: [Option<f64>; 3]) {
    let rounded = |limit: Option<f64>| limit.map(|limit| (limit * 1e6).round());
    assert_eq!(
        Vec::from_iter(limits(changes).into_iter().map(rounded)),
        expected.map(rounded),
        "{changes:?}"
    );
}

#[test]
fn dsgd_gd_weighs_the_agents_by_pi_and_pushing_does_not() {
    let fair = Some(50.0);
    assert_limits(&[], [Some(150.0), fair, fair]);
    assert_limits(&["response.sensitivity=[2.1, 0, 0.3]"], [None, fair, fair]);
    assert_limits(&["problem.bounds=[0, 100]"], [Some(100.0), fair, fair]);
    assert_limits(&["problem.bounds=[0, 30]"], [Some(30.0); 3]);
    assert_limits(&["network={topology='directed-ring', agents=3}"], [fair; 3]);
    assert_limits(&["network={topology='one-peer', agents=3, link_failure=0.2}"], [fair; 3]);
    // With a quarter of the links down, the rows give away ⅜, ⅜ and 9/16 in place of ½, ½ and ⅔, and π is (6, 3, 4)/13.
    let skewed = 10.0 / (1.0 - (6.0 * 0.9 + 3.0 * 0.1 + 4.0 * 0.5) / 13.0);
    let milder = "response.sensitivity=[0.9, 0.1, 0.5]";
    assert_limits(&["network.link_failure=0.25", milder], [Some(skewed), Some(20.0), Some(20.0)]);
    assert!(limits(&["network.sequence=2", milder])[0].is_some());
}

#[test]
fn the_bias_and_the_critical_step_are_those_of_the_directed_iteration() {
    let at = |step: f64| {
        let step = format!("algorithm.step={step}");
        directed(&[&step, "problem.variance=0", "iterations=40_000"]).unwrap().cases.remove(0)
    };
    let case = at(0.02);
    assert!(case.analysis.algorithms[0].caveats.contains(&Caveat::Skewed));
    for (verdict, run) in case.analysis.algorithms.iter().zip(&case.runs) {
        let limit = verdict.limit_theta.as_ref().unwrap()[0];
        assert!((run.theta[0] - limit).abs() < 1e-4 * limit, "{:?} for {verdict:?}", run.theta);
    }
    let critical = case.analysis.critical_step.unwrap();
    for (factor, settles) in [(0.8, true), (1.2, false)] {
        let run = &at(factor * critical).runs[0];
        assert_eq!((run.expected_to_settle, run.theta[0].abs() < 1e4), (Some(settles), settles));
    }
}

#[test]
fn the_skewed_limit_of_a_table_is_where_its_run_ends() {
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/stored/format-1/loans.csv");
    let problem = format!("problem={{kind='table', source={source:?}, drop=['branch'], l2=0.2}}");
    let results = directed(&[
        &problem,
        "response.sensitivity=[0.5, 0, 0.1]",
        "algorithm.batch=full",
        "iterations=5000",
    ])
    .unwrap();
    let case = &results.cases[0];
    let distance = |a: &[f64], b: &[f64]| pfd_core::vector::squared_distance(a, b).sqrt();
    let limits =
        Vec::from_iter(case.analysis.algorithms.iter().map(|it| it.limit_theta.clone().unwrap()));
    for (limit, run) in limits.iter().zip(&case.runs) {
        assert!(
            distance(limit, &run.theta) < 0.05 * distance(&limits[0], &limits[1]),
            "{}",
            run.algorithm
        );
    }
}

#[test]
fn what_cannot_run_is_refused_with_its_cause() {
    for (changes, words) in [
        (&["algorithm={kind='gradient-tracking'}"][..], "\"push-diging\""),
        (&["algorithm={kind='performative-gradient'}"], "\"push-sum\""),
        (
            &["algorithm={kind='exact-diffusion'}", "network={topology='directed-ring', agents=3}"],
            "\"push-diging\"",
        ),
        (
            &[
                "algorithm={kind='gradient-tracking'}",
                "network={topology='one-peer', agents=3, link_failure=0.1}",
            ],
            "`network.link_failure`",
        ),
        (&["network.weights=[[1,0,0],[0.5,0.5,0],[0,0.5,0.5]]"], "no path leads from `1` to `0`"),
        (&["network.weights=[[0.5,0,0.4],[0.5,0.5,0],[0,0.5,0.5]]"], "or else all columns"),
        (&["network={topology='directed-ring', agents=3, weights='fastest'}"], "go both ways"),
        (&["network={topology='one-peer', agents=3, sequence=2}"], "`network.sequence`"),
        (&["network.gossip=true"], "undirected"),
    ] {
        let error = directed(changes).unwrap_err();
        assert!(error.is_bad_input() && error.to_string().contains(words), "{changes:?}: {error}");
    }
}

#[test]
fn pushing_is_undecided_where_v_all_but_vanishes() {
    // Each agent sends on and back to the first, so that the last has about 3⁻⁹ of its v, even with all links up.
    let arcs = Vec::from_iter((0..10).flat_map(|i| [[i, (i + 1) % 10], [i, 0]]));
    let mut experiment = Experiment::preset("directed").unwrap();
    let network =
        format!("network={{directed=true, agents=10, sequence=[{arcs:?}], link_failure=0.5}}");
    for change in [&network, "response.sensitivity=0.5", "algorithm={kind='push-sum'}"] {
        experiment.set(change).unwrap();
    }
    let verdict = experiment.analyze().unwrap().remove(0).algorithms.remove(0);
    assert!(verdict.caveats.contains(&Caveat::VanishingDenominator), "{verdict:?}");
    assert_ne!(verdict.expected_to_settle, Some(true));
}
