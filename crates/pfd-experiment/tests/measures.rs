//! Test metrics, groups, row weights and the reaction's effects, against counts made here.

use std::collections::BTreeMap;

use pfd_datasets::read::Cells;
use pfd_experiment::{Assessment, By, Control, Experiment, Figures, Metric, Results, Subset};
use tempfile::TempDir;

const ROWS: usize = 240;
const FILE: &str = r#"
    iterations = 60
    network.agents = 3
    response = { sensitivity = [0.1, 0.5, 2], reacting = "negatives" }
    [problem]
    label = "y"
    features = ["x"]
    groups = ["site"]
    split = "interleaved"
    l2 = 0.1
"#;

/// Few values, so that scores tie.
fn x(row: usize) -> f64 {
    (10 * (row * 5 % 7)) as f64
}

fn y(row: usize) -> f64 {
    f64::from(x(row) + (row * 11 % 9 * 8) as f64 > 75.0)
}

fn site(row: usize) -> f64 {
    [-1.0, 2.0, f64::NAN][row % 3]
}

fn weight(row: usize) -> f64 {
    (row % 5) as f64
}

type Column = fn(usize) -> f64;

fn experiment(settings: &[&str]) -> Experiment {
    let columns: [(&str, Column); 6] = [
        ("x", x),
        ("site", site),
        ("w", weight),
        ("signed", |row| 5.0 - row as f64),
        ("halves", |row| row as f64 / 2.0),
        ("y", y),
    ];
    let column =
        |(name, cell): (&str, _)| (name.into(), Cells::Numbers((0..ROWS).map(cell).collect()));
    let mut experiment = Experiment::parse("sites", FILE).unwrap();
    experiment.set_table(columns.map(column).into());
    settings.iter().for_each(|setting| experiment.set(setting).unwrap());
    experiment
}

fn run(settings: &[&str]) -> Results {
    experiment(settings).plan().unwrap().run(&Control::default()).unwrap()
}

fn rows(test: bool) -> impl Iterator<Item = usize> + Clone {
    (0..ROWS).filter(move |row| (row % 4 == 3) == test)
}

/// The mean and the deviation of x in these rows.
fn scale(rows: impl Iterator<Item = usize> + Clone) -> (f64, f64) {
    let mean =
        |of: &dyn Fn(usize) -> f64| rows.clone().map(of).sum::<f64>() / rows.clone().count() as f64;
    let centre = mean(&x);
    (centre, mean(&|row| (x(row) - centre).powi(2)).sqrt())
}

/// By the definitions, with every pair of rows for the AUC.
fn counted(rows: &[usize], score: &dyn Fn(usize) -> f64, threshold: f64) -> Figures {
    let total: f64 = rows.iter().map(|&row| weight(row)).sum();
    let mean =
        |of: &dyn Fn(usize) -> f64| rows.iter().map(|&r| weight(r) * of(r)).sum::<f64>() / total;
    let p = |row| 1.0 / (1.0 + (-score(row)).exp());
    let order = |a, b| f64::from(score(a) > score(b)) + f64::from(score(a) == score(b)) / 2.0;
    let pairs = mean(&|a| y(a) * mean(&|b| (1.0 - y(b)) * order(a, b)));
    let figures = [
        ("test_accuracy", mean(&|row| f64::from(f64::from(p(row) > threshold) == y(row)))),
        ("test_auc", pairs / (mean(&y) * (1.0 - mean(&y)))),
        ("test_log_loss", mean(&|row| -(if y(row) == 1.0 { p(row) } else { 1.0 - p(row) }).ln())),
        ("predicted_positive_share", mean(&|row| f64::from(p(row) > threshold))),
    ];
    figures.map(|(name, value)| (name.to_owned(), value)).into()
}

#[track_caller]
fn assert_same(found: &Figures, expected: &Figures) {
    let near = |(name, value): (&String, &f64)| (found[name] - value).abs() < 1e-10;
    assert!(found.len() == expected.len() && expected.iter().all(near), "{found:?}\n{expected:?}");
}

#[test]
fn every_agent_and_group_has_the_metrics_of_their_definitions() {
    let results =
        run(&["problem.row_weights=w", "problem.threshold=0.3", "problem.agent_weights=rows"]);
    let run = &results.cases[0].runs[0];
    let assessment = run.assessment.as_ref().unwrap();
    let counts = |row: &usize| weight(*row) > 0.0;
    let (train, test) = (Vec::from_iter(rows(false).filter(counts)), rows(true).filter(counts));
    let (centre, deviation) = scale(train.iter().copied());
    let of_agent = |agent: usize, rows: &[usize], strength: f64| {
        let (theta, epsilon) = (&run.decisions[agent], strength * [0.1, 0.5, 2.0][agent]);
        let moved = |row| (x(row) - centre) / deviation + (1.0 - y(row)) * epsilon * theta[0];
        counted(rows, &|row| moved(row) * theta[0] + theta[1], 0.3)
    };
    let total: f64 = train.iter().map(|&row| weight(row)).sum();
    let share =
        |agent| train.iter().skip(agent).step_by(3).map(|&r| weight(r)).sum::<f64>() / total;
    let base_rate = train.iter().map(|&row| weight(row) * y(row)).sum::<f64>() / total;
    assert!((0.3..0.5).contains(&base_rate), "the threshold must not decide the baseline");

    for subset in &assessment.subsets {
        let value = subset.value.as_ref().map(|value| value.parse::<f64>().unwrap());
        let is_in = |&row: &usize| {
            subset.by != By::Group || value.map_or(site(row).is_nan(), |value| value == site(row))
        };
        let rows = Vec::from_iter(test.clone().filter(is_in));
        let expected = |strength| {
            let mut mean = BTreeMap::new();
            for agent in 0..3 {
                let own = f64::from(value == Some(agent as f64));
                let share = if subset.by == By::Agent { own } else { share(agent) };
                for (name, value) in of_agent(agent, &rows, strength) {
                    *mean.entry(name).or_default() += share * value;
                }
            }
            mean
        };
        assert_eq!(subset.rows, rows.len());
        assert_same(&subset.metrics, &expected(1.0));
        assert_same(&subset.without_reaction, &expected(0.0));
        let theta = results.cases[0].analysis.static_point.as_ref().unwrap();
        let score = |row| (x(row) - centre) / deviation * theta[0] + theta[1];
        assert_same(&subset.static_model, &counted(&rows, &score, 0.3));
        let logit = (base_rate / (1.0 - base_rate)).ln();
        assert_same(&subset.baseline, &counted(&rows, &|_| logit, 0.5));
    }
    assert_eq!([By::All, By::Agent, By::Group].map(|by| assessment.by(by).count()), [1, 3, 3]);
    let last = run.records.last().unwrap().get(Metric::TestAuc);
    assert_eq!(last, Some(assessment.subsets[0].metrics["test_auc"]));
}

fn at_stable_point(settings: &[&str]) -> (Vec<f64>, Assessment) {
    let analysis = experiment(settings).analyze().unwrap().remove(0);
    (analysis.stable_point.unwrap(), analysis.assessment.unwrap())
}

#[test]
fn moves_are_in_the_units_of_the_table() {
    let (theta, assessment) = at_stable_point(&["response.sensitivity=0.5"]);
    let (effects, (_, deviation)) = (assessment.effects.unwrap(), scale(rows(false)));
    let step = 0.5 * theta[0] * deviation;
    let share = |of: &dyn Fn(usize) -> bool| rows(false).filter(|&r| of(r)).count() as f64 / 180.0;
    let leaving = share(&|row| y(row) == 0.0 && x(row) + step > 60.0);
    let own = &effects.moves[0];
    let found = [own.median_distance, own.up_share, own.outside_share, effects.outside_share];
    let expected = [step, share(&|row| y(row) == 0.0), leaving, leaving];
    assert!(leaving > 0.0 && own.down_share == 0.0);
    assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-9), "{found:?}");
    assert!(own.observed_range[0] == 0.0 && (own.observed_range[1] - 60.0).abs() < 1e-9);
    assert_eq!(at_stable_point(&["response.sensitivity=0"]).1.effects, None);
}

#[test]
fn weights_give_the_weighted_mean_and_balanced_classes_even_odds() {
    // So strong a penalty leaves only the intercept.
    let intercept = |settings: &[&str]| {
        let common = ["problem.l2=1e9", "response.sensitivity=0"];
        at_stable_point(&[&common, settings].concat())
    };
    let (theta, balanced) = intercept(&["problem.row_weights=balanced"]);
    assert!(theta[1].abs() < 1e-6, "{theta:?}");
    let baseline = |it: &Assessment| it.overall().map(|all: &Subset| all.baseline.clone());
    assert_eq!(baseline(&balanced), baseline(&intercept(&[]).1));

    let (theta, weighted) =
        intercept(&["problem.row_weights=w", "problem.loss=squared", "response.reacting=everyone"]);
    let mean = |test, of: &dyn Fn(usize) -> f64| {
        rows(test).map(|row| weight(row) * of(row)).sum::<f64>()
            / rows(test).map(weight).sum::<f64>()
    };
    assert!((theta[1] - mean(false, &y)).abs() < 1e-6);
    let error = mean(true, &|row| (y(row) - theta[1]).powi(2));
    assert!((weighted.subsets[0].baseline["test_error"] - error).abs() < 1e-6);
}

#[test]
fn what_cannot_be_measured_is_refused_by_its_key() {
    let refusals: [(&[&str], &str); 9] = [
        (&["problem.row_weights=signed"], "has -1.0 in row 7"),
        (&["problem.row_weights=site"], "`problem.row_weights` is the column `site`"),
        (&["problem.row_weights=y"], "is the label"),
        (&["problem.row_weights=x"], "out of `problem.features`"),
        (&["problem.row_weights=balanced", "problem.loss=squared"], "no classes"),
        (
            &["problem.groups=halves", "problem.test_share=0.9", "problem.split=shuffled"],
            "200 groups",
        ),
        (&["problem.test_share=0"], "`problem.groups` divides"),
        (&["problem.threshold=1"], "below 1"),
        (&["problem.threshold=0.2", "problem.loss=smooth-hinge"], "`problem.threshold`"),
    ];
    for (settings, words) in refusals {
        let message = experiment(settings).plan().unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    }
}

#[test]
fn a_folder_gains_groups_but_keeps_its_threshold() {
    let folder = TempDir::new().unwrap();
    let run_in = |settings: &[&str]| {
        let plan = experiment(settings).plan()?;
        plan.run_in(&plan.claim(folder.path())?, &Control::default())
    };
    run_in(&["problem.groups=[]", "iterations=10"]).unwrap();
    let continued = run_in(&[]).unwrap();
    assert!(continued == run(&[]) && continued == Results::load(folder.path()).unwrap());
    let groups = std::fs::read_to_string(folder.path().join("groups.csv")).unwrap();
    assert!(groups.starts_with("algorithm,repeat,by,column,value,rows,"), "{groups}");
    assert!(groups.contains(",group,site,-1,20,") && groups.contains(",group,site,,20,"));
    let refusal = run_in(&["problem.threshold=0.2"]).unwrap_err().to_string();
    assert!(refusal.contains("`problem.threshold` is 0.5 there"), "{refusal}");
}
