//! Many classes and hidden layers: their verdicts, steps and starts.

use std::path::Path;

use pfd_core::vector::norm;
use pfd_experiment::{Analysis, Control, Experiment, Metric, Run, Status, Step, Warning};

use crate::{changed, off, performed};

const NETWORK: &str = "model.hidden=[4]";
const REGIONS: [&str; 2] = ["problem.label=region", "response.wanted=west"];

fn loans(keys: &[&str]) -> Experiment {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/examples/loans.csv");
    let file = format!(
        "iterations = 300\nnetwork.agents = 3\nalgorithm.batch = 8\n\
         problem = {{ kind = 'table', source = {source:?}, label = 'repaid', l2 = 0.02, \
         features = ['income', 'debt', 'years_employed'], rows_per_agent = 30 }}\n\
         response = {{ sensitivity = 0.2, spread = 0.6 }}"
    );
    changed(Experiment::parse("loans", &file).unwrap(), keys)
}

fn analysis(keys: &[&str]) -> Analysis {
    loans(keys).plan().unwrap().analyses()[0].clone()
}

fn run(keys: &[&str]) -> Run {
    performed(loans(keys)).1.remove(0)
}

fn last(run: &Run, metric: &Metric) -> f64 {
    run.records.last().unwrap().get(metric).unwrap()
}

#[test]
fn a_softmax_of_two_classes_has_the_verdicts_of_the_logistic_loss_at_half_the_penalty() {
    let softmax = analysis(&["problem.loss=softmax", "response.wanted=yes"]);
    let logistic = analysis(&["problem.l2=0.01"]);
    // The two logits are minus and plus half the one.
    let halves = Vec::from_iter(logistic.stable_point.iter().flatten().map(|value| value / 2.0));
    let (weights, bias) = (&halves[..3], halves[3]);
    let negated = weights.iter().map(|weight| -weight);
    let expected = Vec::from_iter(negated.chain(weights.iter().copied()).chain([-bias, bias]));
    assert!(off(softmax.stable_point.as_ref().unwrap(), &expected) < 1e-7);

    // Their difference moves twice as fast, and the sum of their weights decays at the rate β.
    let figures = |it: &Analysis| [it.retraining_radius, it.flow_margin, it.critical_step];
    let [radius, margin, step] = figures(&logistic).map(Option::unwrap);
    let expected = [radius, (2.0 * margin).min(0.02), step / 2.0];
    for (found, expected) in figures(&softmax).into_iter().zip(expected) {
        assert!((found.unwrap() / expected - 1.0).abs() < 1e-4, "{found:?} is not {expected}");
    }
}

#[test]
fn three_text_labels_get_a_softmax_whose_biases_sum_to_zero_from_any_start() {
    let keys = [&REGIONS[..], &["start=0.5", "iterations=5000", "algorithm.kind=centralized"]];
    let (analysis, runs) =
        performed(loans(&[&keys.concat()[..], &["algorithm.batch=full"]].concat()));
    let (stable, run) = (analysis.stable_point.unwrap(), &runs[0]);
    assert!(run.expected_to_settle == Some(true) && off(&run.theta, &stable) < 1e-2);
    for theta in [&stable, &run.theta] {
        assert!(theta[theta.len() / 4 * 3..].iter().sum::<f64>().abs() < 1e-9, "{theta:?}");
    }
}

#[test]
fn every_method_trains_a_network_and_none_is_promised_to_settle() {
    for method in pfd_experiment::Registry::default().methods() {
        let kind = format!("algorithm.kind={}", method.name);
        let length = if method.name == "retraining" { "algorithm.rounds=3" } else { "seed=0" };
        let (analysis, runs) = performed(loans(&[NETWORK, "model.activation=relu", &kind, length]));
        let run = &runs[0];
        assert!(analysis.hidden_layers && analysis.stable_point.is_none());
        assert_eq!((run.status, run.expected_to_settle), (Status::Finished, None), "{kind}");
        assert!(run.records.iter().all(|record| record.get(Metric::Gap).is_none()));
        // Guessing costs log 2.
        assert!(last(run, Metric::Risk) < 0.92 * 2f64.ln(), "{kind}: {}", last(run, Metric::Risk));
    }
}

#[test]
fn retraining_and_full_batches_bring_a_network_to_a_stable_point_that_attracts() {
    let small = ["model.hidden=[1]", "response.sensitivity=0.05"];
    let retrained =
        run(&[&small[..], &["algorithm.kind=retraining", "algorithm.rounds=20"]].concat());
    let descent = ["algorithm={kind='centralized',batch='full',step=1}", "iterations=3000"];
    let descended = run(&[&small[..], &descent].concat());
    for run in [&retrained, &descended] {
        assert!(last(run, Metric::SquaredGradientNorm) < 1e-12 && run.settled == Some(true));
        let assessment = run.assessment.as_ref().unwrap();
        assert!(assessment.local_flow_margin > Some(0.0));
        assert!(assessment.local_retraining_radius.unwrap() < 1.0);
    }
    assert!((last(&retrained, Metric::Risk) - last(&descended, Metric::Risk)).abs() < 1e-6);
}

#[test]
fn only_pilots_that_blow_up_decide_a_networks_verdict_and_the_automatic_step_avoids_them() {
    let regression =
        [NETWORK, "model.activation=relu", "problem.label=open_accounts", "problem.loss=squared"];
    let keys = [&regression[..], &["algorithm.step=5"]].concat();
    let verdict = analysis(&keys).algorithms.remove(0);
    assert!(matches!(verdict.warnings[..], [Warning::PilotDiverged { .. }]));
    assert_eq!((verdict.expected_to_settle, run(&keys).status), (Some(false), Status::Diverged));

    let automatic = run(&regression);
    assert!(automatic.status == Status::Finished);
    assert!(matches!(automatic.step, Some(Step::Decaying { .. })));
    assert_eq!(automatic.step, run(&[&regression[..], &["iterations=10"]].concat()).step);
}

#[test]
fn the_seed_draws_one_start_for_all_agents_unless_every_coordinate_is_listed() {
    let still = [NETWORK, "iterations=1", "algorithm.step=1e-300", "algorithm.kind=independent"];
    let start = |key: &str| run(&[&still[..], &[key]].concat());
    let drawn = start("seed=1");
    assert!(norm(&drawn.theta) > 1.0 && drawn.decisions.iter().all(|own| own == drawn.theta));
    assert!(off(&start("seed=2").theta, &drawn.theta) > 0.5);
    let listed = Vec::from_iter((1..=21).map(f64::from));
    assert_eq!(start(&format!("start={listed:?}")).theta, listed);

    let control = Control::default();
    let first = loans(&[NETWORK, "algorithm.step=0.1"]).plan().unwrap().run(&control).unwrap();
    let saved = Experiment::parse("loans", &first.experiment).unwrap();
    assert!(saved.plan().unwrap().run(&control).unwrap().cases[0].runs == first.cases[0].runs);
}

#[test]
fn a_model_that_cannot_be_built_is_refused_by_its_key() {
    for (keys, words) in [
        (&["model.hidden=[0]"][..], "`model.hidden` must be a list"),
        (&["model.hidden=[10000, 10000]"], "past the limit of 10000000"),
        (&["model.activation=sigmoid"], "\"leaky-relu\""),
        (&[NETWORK, "start=0.1"], "list all 21 coordinates"),
        (&["problem.label=region", "problem.loss=brier"], "set `problem.loss` to \"softmax\""),
        (&["problem.loss=softmax", "problem.positive=yes"], "`problem.positive` does not go with"),
    ] {
        let message = loans(keys).plan().err().unwrap().to_string();
        assert!(message.contains(words), "{message}");
    }
    let coin = changed(Experiment::preset("coin").unwrap(), &[NETWORK]);
    assert!(coin.plan().err().unwrap().to_string().contains("only to tables"));
}
