//! Where a run ends.

use pfd_experiment::{Status, Warning};

use super::*;

#[test]
fn a_constant_step_on_a_ring_ends_where_its_linear_equation_says() {
    // The mean of (I − W + γ·diag(1 − ε))⁻¹γz̄, solved with NumPy.
    for (step, expected) in [(0.03, 1173.63), (0.01, 147.453)] {
        let verdict =
            verdict("gaussian", &["response.spread=0.6", &format!("algorithm.step={step}")]);
        assert_eq!(verdict.expected_to_settle, Some(true));
        assert!(off(&verdict.limit_theta.unwrap(), &[expected]) < 5e-6, "{step}");
        assert_eq!(verdict.warnings, []);
    }
}

#[test]
fn local_steps_end_at_the_fixed_point_of_their_round() {
    // Agent i's round is θ ↦ cᵢθ + (1 − cᵢ)·10/(1 − εᵢ), with cᵢ = (1 − γ(1 − εᵢ))¹⁰.
    let pulls = [0.9, 0.3, -0.3_f64];
    let kept = pulls.map(|pull| (1.0 - 0.05 * pull).powi(10));
    let gained: f64 = kept.iter().zip(pulls).map(|(kept, pull)| (1.0 - kept) * 10.0 / pull).sum();
    let expected = gained / (3.0 - kept.iter().sum::<f64>());
    let keys = [
        "network.agents=3",
        "response.spread=0",
        "response.sensitivity=[0.1, 0.7, 1.3]",
        "algorithm.step=0.05",
    ];
    let limit = |method: &str| {
        verdict("gaussian", &[&keys[..], &[&format!("algorithm.kind={method}")]].concat())
            .limit_theta
            .unwrap()
    };
    assert!(off(&limit("federated-averaging"), &[expected]) < 1e-7);
    for unbiased in ["gradient-tracking", "exact-diffusion", "centralized"] {
        assert!(off(&limit(unbiased), &[10.0 / 0.3]) < 1e-7, "{unbiased}");
    }
}

#[test]
fn the_limit_of_a_constant_step_is_where_a_run_without_noise_ends() {
    let table = [
        "problem.l2=0.1",
        "algorithm.step=0.2",
        "algorithm.batch=full",
        "iterations=5000",
        "response.spread=0.6",
    ];
    for method in ["dsgd-gd", "dsgd", "federated-averaging", "performative-gradient", "independent"]
    {
        let algorithm = format!("algorithm=[{{ kind = '{method}' }}]");
        let (verdict, run) = run(
            "settles_elsewhere",
            &[&[&*algorithm, "problem.loss=logistic", "problem.partition=even"], &table[..]]
                .concat(),
        );
        assert!(off(&run.theta, &verdict.limit_theta.unwrap()) < 1e-5, "{method}");
    }
}

#[test]
fn failing_links_add_to_the_bias_as_a_larger_step_would() {
    let keys = [
        "response.spread=0.6",
        "algorithm.step=0.005",
        "network.link_failure=0.5",
        "problem.variance=0.01",
        "iterations=1e5",
    ];
    let (verdict, run) = run("gaussian", &keys);
    assert!(off(&verdict.limit_theta.unwrap(), &[147.453]) < 5e-6);
    assert!(off(&run.theta, &[147.453]) < 0.02);
}

#[test]
fn both_bounds_are_listed_and_each_gap_is_to_the_one_that_was_reached() {
    let keys = [
        "response.sensitivity=1.5",
        "problem.mean=0.5",
        "problem.bounds=[-50, 50]",
        "network.agents=2",
    ];
    let (analysis, runs) = runs(
        "gaussian",
        &[&keys[..], &["algorithm.step=auto", "iterations=20000", "repeats=16"]].concat(),
    );
    assert_eq!(analysis.stable_points, [[50.0], [-50.0]]);
    assert_eq!(analysis.stable_point.unwrap(), [50.0]);
    assert!(analysis.algorithms[0].warnings.contains(&Warning::MayEndElsewhere));
    assert!(runs.iter().any(|run| run.theta[0] < 0.0) && runs.iter().any(|run| run.theta[0] > 0.0));
    assert!(runs.iter().all(|run| gap(run) < 0.01));
    // The root at −1 parts the two basins.
    let below = super::analysis("gaussian", &[&keys[..], &["start=-1.1"]].concat());
    assert_eq!(below.stable_points, [[-50.0], [50.0]]);
}

#[test]
fn a_run_that_reaches_an_unlisted_corner_has_its_gap_to_that_corner() {
    let keys = [
        "response.sensitivity=1.5",
        "problem.mean=0",
        "problem.bounds=[-50, 50]",
        "problem.dimension=12",
    ];
    let (analysis, runs) = runs(
        "gaussian",
        &[&keys[..], &["algorithm.step=0.01", "iterations=20000", "repeats=3"]].concat(),
    );
    assert!(
        runs.iter()
            .any(|run| analysis.stable_points.iter().all(|point| off(&run.theta, point) > 0.1))
    );
    assert!(runs.iter().all(|run| gap(run) < 1.0));
}

#[test]
fn a_table_with_several_attracting_corners_lists_those_that_runs_reach() {
    let (analysis, runs) = runs("other_corner", &["repeats=12"]);
    assert!(analysis.stable_points.len() > 1);
    // A few are still hopping between corners in the last quarter of their steps.
    assert!(runs.iter().filter(|run| run.settled == Some(true)).count() > runs.len() / 2);
    for run in runs {
        assert!(
            analysis.stable_points.iter().any(|point| off(&run.theta, point) < 0.3),
            "{:?}",
            run.theta
        );
        assert!(gap(&run) < 0.3);
    }
}

#[test]
fn a_stable_point_that_does_not_grow_out_of_the_static_one_is_found() {
    let algorithms = "algorithm=[{ kind = 'retraining', rounds = 300 }, { kind = 'centralized', batch = 'full' }]";
    let (analysis, runs) = runs("settles_elsewhere", &[algorithms]);
    let point = analysis.stable_point.unwrap();
    assert!(off(&point[..3], &[2.8, -2.8, 0.79]) < 0.03, "{point:?}");
    for (verdict, run) in analysis.algorithms.iter().zip(runs) {
        assert_eq!(verdict.expected_to_settle, Some(true));
        assert!(off(&run.theta, &point) < 0.01, "{}", run.algorithm);
    }
}

#[test]
fn a_step_that_blows_up_a_method_without_a_critical_step_gets_a_no() {
    let (verdict, run) =
        run("spam", &["algorithm=[{ kind = 'gradient-tracking', step = 3 }]", "iterations=3000"]);
    assert_eq!((verdict.expected_to_settle, run.status), (Some(false), Status::Diverged));
}

#[test]
fn a_short_run_is_told_the_share_of_the_way_that_it_leaves() {
    let keys = ["response.sensitivity=0.5", "response.spread=0", "iterations=1000"];
    // The rate at which each closes in: 1, 1 − ε, and for the risk (1 − ε)².
    for (method, rate) in [
        ("dsgd", 1.0),
        ("independent", 0.5),
        ("exact-diffusion", 0.5),
        ("performative-gradient", 0.25),
    ] {
        for step in [1e-9_f64, 1e-3] {
            let algorithm =
                format!("algorithm=[{{ kind = '{method}', step = {step:e}, batch = 'full' }}]");
            let left =
                share_left(&verdict("gaussian", &[&keys[..], &[&*algorithm]].concat())).unwrap();
            assert!(
                (left - (-rate * step * 1000.0).exp()).abs() < 0.02,
                "{method} at {step}: {left}"
            );
        }
    }
    let retraining =
        ["algorithm=[{ kind = 'retraining', rounds = 50 }]", "response.sensitivity=0.99"];
    assert!(
        (share_left(&verdict("gaussian", &retraining)).unwrap() - 0.99_f64.powi(50)).abs() < 1e-9
    );
}

#[test]
fn a_step_whose_noise_dwarfs_the_limit_is_warned_of() {
    // θ has the variance γσ²/(2 − γ) about 1.
    let keys =
        ["response.sensitivity=0", "problem.mean=1", "network.agents=1", "algorithm.step=0.5"];
    let [Warning::TooNoisy { share_off }] = verdict("gaussian", &keys).warnings[..] else {
        panic!()
    };
    assert!((0.5..2.0).contains(&(share_off / (0.5 * 50.0 / 1.5_f64).sqrt())));
}

#[test]
fn two_copies_of_a_column_keep_a_run_at_the_saddle_between_two_stable_points() {
    let keys = ["algorithm.deploy_every=1", "algorithm.batch=8"];
    let source = tempfile::NamedTempFile::with_suffix(".csv").unwrap();
    let rows = (0..60).map(|row| {
        let x = f64::from(row % 12) / 3.0 - 1.8;
        format!("{x},{x},{}\n", u8::from(x + f64::from(row % 5) - 2.0 > 0.0))
    });
    std::fs::write(&source, format!("a,b,y\n{}", String::from_iter(rows))).unwrap();
    let table =
        format!("problem={{ source = {:?}, l2 = 0.001, intercept = false }}", source.path());
    let (analysis, runs) = runs(
        "other_corner",
        &[&keys[..], &[&table, "response.reacting=positives", "response.direction=raise-score"]]
            .concat(),
    );
    let limit = analysis.algorithms[0].limit_theta.as_ref().unwrap();
    assert!(
        analysis.stable_points.iter().all(|point| (point[0] - point[1]).abs() > 1.0),
        "{analysis:?}"
    );
    assert!((limit[0] - limit[1]).abs() < 1e-6 && off(&runs[0].theta, limit) < 0.1, "{limit:?}");
}

#[test]
fn a_start_from_which_noise_can_escape_gets_no_yes() {
    // The root at −20 parts the way to the bound from that to infinity.
    let keys = [
        "response.sensitivity=1.5",
        "problem.bounds=[-50, inf]",
        "algorithm.step=0.05",
        "network.agents=1",
    ];
    let from =
        |start: &str| verdict("gaussian", &[&keys[..], &[start]].concat()).expected_to_settle;
    assert_eq!(
        [from("start=-20.5"), from("start=-40"), from("start=0")],
        [None, Some(true), Some(false)]
    );
}

#[test]
fn neither_a_repelling_fixed_point_nor_a_bound_makes_a_false_claim() {
    let local = [
        "response.sensitivity=0.99",
        "response.spread=1",
        "algorithm.kind=federated-averaging",
        "algorithm.step=0.01",
    ];
    assert_eq!(verdict("gaussian", &local).limit_theta, None);
    let (verdict, run) = run(
        "gaussian",
        &[
            "response.spread=0.6",
            "algorithm.step=0.05",
            "problem.bounds=[0, 200]",
            "iterations=1e5",
        ],
    );
    assert_eq!((verdict.expected_to_settle, run.settled), (None, Some(true)));
}

#[test]
fn the_shortest_runs_get_warnings_that_can_be_saved() {
    for iterations in 1..10 {
        let left =
            share_left(&verdict("gaussian", &[&format!("iterations={iterations}")])).unwrap();
        assert!((0.99..1.01).contains(&left), "{iterations}: {left}");
    }
}

#[test]
fn an_outage_after_the_pilots_can_starve_an_agent_who_pushes() {
    let keys = [
        "network={topology='directed-ring', agents=4, outages=[{agents=0, from=150_000, until=152_000}]}",
        "algorithm.kind=push-sum",
        "iterations=160_000",
    ];
    let (verdict, run) = run("gaussian", &[&keys[..], &["response.spread=0"]].concat());
    assert_eq!((verdict.expected_to_settle, run.status), (None, pfd_experiment::Status::Diverged));
}
