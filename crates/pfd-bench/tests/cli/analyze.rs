//! `analyze`, and what `run` says beforehand.

use crate::{Sandbox, assert_near};

#[test]
fn the_papers_spam_case_is_not_certified_and_converges() {
    let case = &Sandbox::new().json("analyze spam")["cases"][0];
    assert_eq!(
        [&case["certified"], &case["retraining_converges"], &case["greedy_converges"]],
        [false, false, true]
    );
    assert_near(&case["retraining_radius"], 53.537_52, 1e-5);
    assert_near(&case["risk_at_optimum"], 0.353_718_15, 1e-8);
    assert_near(&case["critical_sensitivity"], 0.004_494_79, 1e-8);
    assert_eq!(case["critical_step_is_bound"], false);
}

#[test]
fn nothing_is_promised_from_a_sensitivity_of_one() {
    let sandbox = Sandbox::new();
    for sensitivity in ["1", "1.01"] {
        let arguments = format!("gaussian --set response.sensitivity={sensitivity}");
        let case = &sandbox.json(&format!("analyze {arguments}"))["cases"][0];
        assert_eq!(
            [&case["certified"], &case["retraining_converges"], &case["greedy_converges"]],
            [false; 3]
        );
        assert!(case["stable_point"].is_null() && case["critical_step"].is_null());
        assert_near(&case["critical_sensitivity"], 1.0, 1e-6);
        assert!(!sandbox.exits(0, &format!("analyze {arguments}")).0.contains("-1000"));
        let run = &sandbox
            .json(&format!("run {arguments} --set iterations=100 --set algorithm.step=auto"))["runs"]
            [0];
        assert_eq!(run["expected_to_settle"], false);
    }
}

#[test]
fn the_presets_with_bounds_settle_where_the_analysis_says() {
    let sandbox = Sandbox::new();
    let concave = "coin --set problem.bias=0.05 --set response.sensitivity=0.6 --set problem.bounds=[-0.75,0.75]";
    for (experiment, stable, optimum) in
        [("coin", 0.2 / 0.7, 0.5), (concave, 0.125, 0.75), ("pricing", 20.0, 10.0)]
    {
        let case = &sandbox.json(&format!("analyze {experiment}"))["cases"][0];
        assert_near(&case["stable_point"][0], stable, 1e-9);
        assert_near(&case["optimum"][0], optimum, 1e-9);
        assert_near(
            &sandbox.json(&format!("run {experiment}"))["runs"][0]["theta"][0],
            stable,
            0.01,
        );
    }
    assert_near(&sandbox.json("analyze coin")["cases"][0]["distance_bound"], 0.6, 1e-12);
    sandbox.refuses("run coin --set problem.bounds=[0,2]", &["problem.bounds", "probabilities"]);
}

/// With |θ| ≤ 0.75 and the bias 0.05, its probabilities leave [0, 1] from ε = 0.6.
#[test]
fn the_coin_gets_no_critical_sensitivity_at_which_it_could_not_run() {
    let sandbox = Sandbox::new();
    sandbox.write("c.toml", "problem = { kind = 'biased-coin', bias = 0.05 }");
    for sensitivity in [0.0, 0.3, 0.6] {
        for bounds in ["", "--set problem.bounds=[-0.75,0.75]"] {
            let coin = format!("c.toml --set response.sensitivity={sensitivity}");
            let case = &sandbox.json(&format!("analyze {coin} {bounds}"))["cases"][0];
            assert!(case["critical_sensitivity"].is_null(), "{coin} {bounds}");
        }
    }
    let fair = sandbox.json("analyze coin --set problem.bias=0 --set problem.bounds=[-0.25,0.25]");
    assert_near(&fair["cases"][0]["critical_sensitivity"], 1.0, 1e-6);
}

/// On a ring of 25, Σ(ε‖Cᵢ‖)² is 25ε², 25ε²/3 and ε² under these exposures.
#[test]
fn the_condition_for_competitors_counts_the_exposure() {
    let sandbox = Sandbox::new();
    for (exposure, edge) in [("own", 0.2), ("neighbours", 0.12_f64.sqrt()), ("everyone", 1.0)] {
        for (share, holds) in [(0.5, true), (0.99, true), (1.01, false)] {
            let settings =
                format!("response.exposure={exposure} --set response.sensitivity={}", share * edge);
            let found =
                sandbox.json(&format!("analyze gaussian --set response.spread=0 --set {settings}"));
            assert_eq!(found["cases"][0]["certified_as_competitors"], holds, "{settings}");
        }
    }
}

#[test]
fn the_automatic_step_is_shown_saved_and_the_same_for_any_length() {
    let sandbox = Sandbox::new();
    let wide_ring =
        "gaussian --set network.agents=100 --set response.spread=0.6 --set algorithm.step=auto";
    let case = &sandbox.json(&format!("analyze {wide_ring}"))["cases"][0];
    assert_near(&case["critical_step"], 0.0022, 1e-4);
    let run = &sandbox.json(&format!("run {wide_ring} --out long"))["runs"][0];
    assert_near(&run["metrics"]["gap"], 0.0, 1e-3 * 100.0 * 100.0);
    assert_eq!(run["step"], case["suggested_step"]);
    assert!(sandbox.read("long/experiment.toml").contains("a0 = 20"));
    assert!(
        sandbox
            .exits(0, &format!("run {wide_ring} --set iterations=10 --out short"))
            .1
            .contains("a0 = 20")
    );
    assert!(sandbox.read("short/summary.json").contains(&format!("\"a1\": {}", run["step"]["a1"])));
}

#[test]
fn run_warns_of_a_step_that_is_too_large_or_too_small() {
    let sandbox = Sandbox::new();
    let warning = |step: &str| {
        sandbox
            .exits(0, &format!("run gaussian --set iterations=100 --set algorithm.step={step}"))
            .1
    };
    assert!(warning("3.8").contains("past the critical step 3.734"));
    assert!(warning("{a0=4,a1=10}").contains("a0 above 5"));
    assert!(!warning("3.7").contains("Warning"));
}

#[test]
fn a_large_network_gets_a_bound_that_is_called_one() {
    let sandbox = Sandbox::new();
    let arguments = "analyze gaussian --set network.agents=10000 --set network.topology=torus";
    assert_eq!(sandbox.json(arguments)["cases"][0]["critical_step_is_bound"], true);
    assert!(sandbox.exits(0, arguments).0.contains("safe bound"));
}
