//! The verdict and the exact curves in the reports of real runs.

use pfd_experiment::{Control, Experiment, Results};
use pfd_report::Report;

const WARNINGS: &str = "class=\"warnings\"";
const EXACT_IN_LEGEND: &str = ">exact expectation<";

fn run(preset: &str, settings: &[&str]) -> Results {
    let mut experiment = Experiment::preset(preset).unwrap();
    for setting in ["iterations=100"].iter().chain(settings) {
        experiment.set(setting).unwrap();
    }
    experiment.plan().unwrap().run(&Control::default()).unwrap()
}

fn html(results: &Results) -> String {
    Report::of(results).unwrap().html().to_owned()
}

#[test]
fn the_verdict_of_one_case_stands_open_above_the_curves() {
    let page = html(&run("gaussian", &["iterations=100_000"]));
    let (above, _) = page.split_once("<figure>").unwrap();
    let parts =
        ["<code>dsgd-gd</code> is expected", "the run settled", "<h2>Constants and", "θ_PS"];
    assert!(parts.map(|part| above.find(part).unwrap()).is_sorted());
    assert!(above.contains("<dt>Greedy deployment</dt>") && above.contains("3.734"));
    assert!(!above.contains("<details>") && !above.contains(WARNINGS));
}

#[test]
fn a_chosen_step_is_no_warning() {
    assert!(!html(&run("coin", &[])).contains(WARNINGS));
}

#[test]
fn a_sweep_has_a_table_and_folds_each_case() {
    let page = html(&run("gaussian", &["sweep.response.sensitivity=[0.9, 1.1]"]));
    assert!(page.contains("<td>0.9</td><td>converges</td><td>converges</td><td>3.734</td>"));
    assert!(page.contains("<td>1.1</td><td>does not converge</td>"));
    assert_eq!(page.matches("<details><summary>sensitivity = ").count(), 2);
}

#[test]
fn a_safe_bound_is_called_one() {
    let page = html(&run(
        "gaussian",
        &["iterations=1", "sweep.network.agents=[25, 200]", "algorithm.step=auto"],
    ));
    assert_eq!(page.matches("<td>at least ").count(), 1);
}

#[test]
fn every_warning_of_a_long_sweep_comes_before_its_cases() {
    let steps: Vec<u32> = (4..24).collect();
    let page = html(&run("gaussian", &[&format!("sweep.algorithm.step={steps:?}")]));
    let (above, _) = page.split_once("Each case in full").unwrap();
    assert!(above.contains(WARNINGS));
    assert_eq!(above.matches("past the critical step").count(), steps.len());
}

#[test]
fn exact_curves_are_named_in_the_one_legend_and_in_the_caption() {
    let page = html(&run("gaussian", &[]));
    let panels = page.matches("against iteration t").count();
    assert!(panels > 1 && page.matches(EXACT_IN_LEGEND).count() == 1);
    assert!(page.contains("are exact expectations") && !page.contains("end early"));
    assert!(!html(&run("coin", &[])).contains("exact expectation"));
}

#[test]
fn without_noise_the_exact_curve_lies_on_the_simulated_one() {
    let page = html(&run("gaussian", &["problem.variance=0"]));
    let (_, panels) = page.split_once("against iteration t").unwrap();
    let lines = panels.split("<polyline points=\"").skip(1);
    let points: Vec<&str> = lines.filter_map(|line| line.split('"').next()).collect();
    assert_eq!(points[0], points[1]);
}

#[test]
fn the_caption_says_when_an_exact_curve_ends_early() {
    let mut results = run("gaussian", &[]);
    results.cases[0].expected[0].records.truncate(5);
    assert!(html(&results).contains("end early"));
}

#[test]
fn a_crowded_sweep_says_where_its_exact_curves_are() {
    let page = html(&run("gaussian", &["sweep.seed=[1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13]"]));
    assert!(!page.contains(EXACT_IN_LEGEND) && page.contains("analysis.json has them"));
}

#[test]
fn an_own_world_has_panels_of_theta_and_no_key_of_sensitivities() {
    let file =
        "problem = { kind = 'own', dimension = 2 }\nnetwork.agents = 3\nalgorithm.step = 0.1";
    let mut world = Experiment::parse("own", file).unwrap().own_world().unwrap();
    for _ in 0..10 {
        world.runs_mut()[0].descend([[1.0, -1.0], [2.0, 0.0], [3.0, -2.0]]).unwrap();
    }
    let (own, simulated) = (html(&world.results()), html(&run("gaussian", &[])));
    assert!(own.contains("θ[0]") && own.contains("θ[1]") && !own.contains("θ[2]"));
    assert!(!simulated.contains("θ[0]"));
    assert!(own.contains("a network of 3 agents"));
    for key in [">sensitivity<", "coloured by sensitivity", "sensitivity εᵢ"] {
        assert!(simulated.contains(key) && !own.contains(key), "{key}");
    }
}

#[test]
fn no_sentence_shows_a_backtick() {
    let own = "problem = { kind = 'own', dimension = 1 }\nnetwork.agents = 3\nalgorithm.step = 0.1";
    let own = Experiment::parse("own", own).unwrap().own_world().unwrap().results();
    for results in [own, run("gaussian", &["algorithm.step=9"]), run("coin", &[])] {
        let page = html(&results);
        let (sentences, _) = page.split_once("<pre>").unwrap();
        assert!(!sentences.contains('`') && sentences.contains("<code>"));
    }
}

#[test]
fn a_budget_gets_curves_against_its_cost_and_targets_get_columns() {
    // Each iteration sends 50 numbers of 64 bits around the ring, so 3200 bits.
    let report = Report::of(&run("gaussian", &["budget.bits_sent=1e5", "targets.gap=0"])).unwrap();
    assert!(report.files().any(|(path, _)| path == "figures/budget-bits_sent.pdf"));
    let page = report.html();
    assert!(page.contains("consensus error against bits sent"));
    assert!(page.contains("<th>iterations</th><th>reached gap 0</th><th>iterations to gap 0</th>"));
    assert!(page.contains("<td>31</td><td>0 of 1</td><td>–</td>"));
}
