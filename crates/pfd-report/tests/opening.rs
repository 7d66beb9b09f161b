//! The sentences that an analysis opens with.

use pfd_experiment::{Analysis, Experiment, Interval, Step, Verdict, Warning};
use pfd_report::verdict::{opening, text};

fn analyses(preset: &str, settings: &str) -> Vec<Analysis> {
    let mut experiment = Experiment::preset(preset).unwrap();
    settings.split_whitespace().for_each(|setting| experiment.set(setting).unwrap());
    experiment.analyze().unwrap()
}

fn unwrapped(cases: &[Analysis]) -> String {
    Vec::from_iter(text(cases).split_whitespace()).join(" ")
}

/// It has all of `phrases`, in three or four sentences without symbols or jargon, and comes first.
#[track_caller]
fn assert_says(cases: &[Analysis], phrases: &[&str]) {
    let said = opening(&Vec::from_iter(cases));
    assert!(phrases.iter().all(|phrase| said.contains(phrase)), "{said}");
    assert!((3..=4).contains(&said.split(". ").count()) && said.is_ascii(), "{said}");
    for jargon in ["margin", "radius", "stable", "static", "risk", "certif", "converge"] {
        assert!(!said.contains(jargon), "{said}");
    }
    assert!(unwrapped(cases).starts_with(&said));
}

/// At the price 20 it earns nothing, and at 10 it earns 50.
#[test]
fn pricing_settles_where_it_earns_nothing() {
    let phrases =
        ["is expected to settle", "20, where", "loss is 0,", "-50 for the best", "gain 50"];
    assert_says(&analyses("pricing", ""), &phrases);
}

/// The risk is σ²/2 = 25 without a reaction, and 25 + ½·100²·Var(εᵢ) at the stable point of 100.
#[test]
fn the_reaction_costs_nothing_where_all_agents_are_alike() {
    let alike = analyses("gaussian", "response.spread=0");
    assert!((alike[0].risk_without_reaction.unwrap() - 25.0).abs() < 1e-12);
    assert_says(
        &alike,
        &["it ends at 100,", "is 25, against 25 if", "costs nothing", "Nothing needs"],
    );
    let two =
        analyses("gaussian", "network.agents=2 response.sensitivity=[0.8,1] response.spread=0");
    assert_says(&two, &["is 75, against 25 if", "costs 50", "`performative-gradient`"]);
}

#[test]
fn each_cause_of_not_settling_gets_its_own_advice() {
    let gaussian = |settings| analyses("gaussian", settings);
    assert_says(&gaussian("algorithm.step=5"), &["step is too large", "take a smaller step"]);
    assert_says(&gaussian("response.sensitivity=1.1"), &["feeds on itself", "`problem.bounds`"]);
    assert_says(&gaussian("iterations=10"), &["not within this run's", "more `iterations`"]);
    let retraining = analyses("pricing", "algorithm={kind='retraining'}");
    assert_says(&retraining, &["each new model overshoots", "`damping`"]);
}

#[test]
fn algorithms_are_spoken_of_by_their_names() {
    let three = "algorithm=[{name='a'},{name='b',step=5},{name='c',kind='dsgd'}]";
    let phrases =
        ["with `a` and `c` is expected", "with `b` it is not", "with `c` at 10,", "for `b`, take"];
    assert_says(&analyses("gaussian", three), &phrases);
}

#[test]
fn a_sweep_has_one_opening_for_all_its_cases() {
    let sweep = analyses("gaussian", "sweep.response.sensitivity=[0.5,0.9,1.1]");
    let phrases =
        ["2 of the 3 cases", "between 20 and 100", "at sensitivity = 1.1, keep the model"];
    assert_says(&sweep, &phrases);
}

#[test]
fn a_table_of_two_classes_speaks_of_accuracy() {
    let small = "problem.features=1-10 network.agents=4 response.sensitivity=0";
    let cases = analyses("spam", small);
    let accuracy = cases[0].accuracy_without_reaction.unwrap();
    assert!(accuracy > 0.6 && cases[0].accuracy_at_stable_point == Some(accuracy));
    assert_says(&cases, &[&format!("{:.1}% if nobody reacted", 100.0 * accuracy), "costs nothing"]);
}

#[test]
fn an_accuracy_near_the_trivial_one_gives_way_to_the_auc() {
    let cases = analyses("spam", "problem.features=1-5 network.agents=4 response.sensitivity=0");
    // Of Spambase's 4601 rows, 2788 are no spam.
    assert!((cases[0].baseline_accuracy.unwrap() - 2788.0 / 4601.0).abs() < 1e-3);
    let auc = format!("{:.3} if nobody reacted", cases[0].auc_without_reaction.unwrap());
    assert_says(&cases, &["barely better than always predicting", "AUC on test cases", &auc]);
}

#[test]
fn moves_that_the_auc_hardly_sees_are_told_by_the_decisions() {
    let keys = "problem.features=1-5 network.agents=4 response.kind=threshold response.direction=lower-score";
    let cases = analyses("spam", &format!("{keys} response.sensitivity=0.5 problem.threshold=0.7"));
    assert_says(&cases, &["AUC on test cases", "but the share predicted positive goes from"]);
}

fn made_up(verdict: Verdict) -> [Analysis; 1] {
    [Analysis {
        stable_point: Some(vec![100.0]),
        risk_at_stable_point: Some(3.0),
        algorithms: vec![Verdict { algorithm: "a".into(), ..verdict }],
        ..Analysis::default()
    }]
}

#[test]
fn the_bias_of_a_constant_step_is_given_in_numbers() {
    let cases = made_up(Verdict {
        expected_to_settle: Some(true),
        step: Some(Step::Constant(0.03)),
        limit_theta: Some(vec![1173.634]),
        warnings: vec![Warning::MayEndElsewhere],
        ..Verdict::default()
    });
    assert_says(&cases, &["ends at 1173.63", "1073.63 away from 100", "a step that shrinks"]);
    assert!(unwrapped(&cases).contains("at 1173.63, which is 1074 from the stable point"));
}

#[test]
fn estimates_come_with_their_intervals_and_samples() {
    let [mut case] = made_up(Verdict::default());
    (case.own_world, case.estimated, case.samples_spent) = (true, true, Some(120_000));
    case.flow_margin = Some(0.01);
    case.intervals.insert("stable_point".into(), Interval::Point([vec![98.0], vec![103.0]]));
    case.intervals.insert("flow_margin".into(), Interval::Number([-0.02, 0.04]));
    case.risk_without_reaction = Some(3.05);
    case.intervals.insert("risk_at_stable_point".into(), Interval::Number([2.9, 3.1]));
    let cases = [case];
    assert_says(&cases, &["undecided", "about 100 (between 98 and 103)", "nothing measurable"]);
    for phrase in ["120,000 samples", "`flow_margin` -0.02 to 0.04", "its interval holds 0"] {
        assert!(unwrapped(&cases).contains(phrase), "{phrase}");
    }
}

#[test]
fn a_directed_network_is_named_as_the_cause() {
    let skewed = ["at 150, because the one-way links", "100 away from 50", "use `push-sum`"];
    assert_says(&analyses("directed", ""), &skewed);
    let diverging = ["expected to diverge, because the one-way links", "at 50", "use `push-sum`"];
    assert_says(&analyses("directed", "response.sensitivity=[2.1,0,0.3]"), &diverging);
}
