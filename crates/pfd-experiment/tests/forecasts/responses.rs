//! The kinds of response on a table: their known answers, their verdicts and their keys.

use pfd_core::random::{Key, normal};
use pfd_core::vector::{dot, norm};
use pfd_experiment::{Analysis, Experiment, Metric};
use tempfile::TempDir;

use super::{changed, experiment, off, performed};

/// Rows of `income`, `debt` and `age`, with a number `y`, a `repaid` of two classes and a `grade` of three.
struct Loans {
    folder: TempDir,
    rows: Vec<[f64; 4]>,
}

impl Loans {
    fn new(count: usize) -> Self {
        let (stream, folder) = (&mut Key::new(3, 0).stream(0), TempDir::new().unwrap());
        let rows = Vec::from_iter((0..count).map(|_| {
            let [a, b, c, noise] = [(); 4].map(|()| normal(stream));
            [5.0 + 2.0 * a, 1.0 + b, 4.0 + c, 0.3 + a - b + 0.5 * c + 1.5 * noise]
        }));
        let lines = rows.iter().map(|[income, debt, age, y]| {
            let grade = ["c", "b", "a"][usize::from(*y > -0.5) + usize::from(*y > 1.0)];
            format!("{income},{debt},{age},{y},{},{grade}\n", if *y > 0.0 { "yes" } else { "no" })
        });
        let text = format!("income,debt,age,y,repaid,grade\n{}", String::from_iter(lines));
        std::fs::write(folder.path().join("loans.csv"), text).unwrap();
        Self { folder, rows }
    }

    fn experiment(&self, response: &str, keys: &[&str]) -> Experiment {
        let source = self.folder.path().join("loans.csv");
        let text = format!(
            "iterations = 4000\nnetwork.agents = 2\nalgorithm.batch = 8\nresponse = {{ {response} }}\n\
             [problem]\nsource = {source:?}\nfeatures = ['income', 'debt', 'age']\nlabel = 'repaid'\nl2 = 0.1\ntest_share = 0"
        );
        changed(Experiment::parse("loans", &text).unwrap(), keys)
    }

    fn analysis(&self, response: &str, keys: &[&str]) -> Analysis {
        self.experiment(response, keys).plan().unwrap().analyses()[0].clone()
    }

    fn refusal(&self, response: &str, keys: &[&str]) -> String {
        let error = self.experiment(response, keys).plan().map(drop).unwrap_err();
        assert!(error.is_bad_input());
        error.to_string()
    }
}

#[test]
fn self_fulfilling_classes_have_the_static_point_of_a_greater_penalty() {
    let loans = Loans::new(200);
    for label in ["problem.label=repaid", "problem.label=grade"] {
        let stable =
            loans.analysis("kind = 'self-fulfilling', sensitivity = 0.6", &[label]).stable_point;
        let unreactive =
            loans.analysis("sensitivity = 0", &[label, "problem.l2=0.25"]).static_point;
        assert!(off(&stable.unwrap(), &unreactive.unwrap()) < 1e-8, "{label}");
    }
}

#[test]
fn a_self_fulfilling_or_negating_regression_solves_its_normal_equations() {
    let loans = Loans::new(200);
    for (kind, factor) in [("self-fulfilling", 1.0 - 0.6), ("self-negating", 1.0 + 0.6)] {
        let keys = ["problem.label=y", "problem.loss=squared", "problem.standardize=false"];
        let theta = loans
            .analysis(&format!("kind = '{kind}', sensitivity = 0.6"), &keys)
            .stable_point
            .unwrap();
        for k in 0..4 {
            let terms = loans.rows.iter().map(|&[a, b, c, y]| {
                [a, b, c, 1.0][k] * (factor * dot(&[a, b, c, 1.0], &theta) - y)
            });
            let residual = terms.sum::<f64>() / 200.0 + if k < 3 { 0.1 * theta[k] } else { 0.0 };
            assert!(residual.abs() < 1e-9, "{kind}: {residual}");
        }
    }
}

#[test]
fn retention_has_two_stable_points_above_a_sensitivity_of_1() {
    const POINT: f64 = 0.957_504;
    let analyses = |keys| experiment("retention", keys).analyze().unwrap();
    for (analysis, side) in analyses(&["sweep.start=[0.5, 0]"]).into_iter().zip([1.0, 0.0]) {
        let mut points = analysis.stable_points.concat();
        assert!(side == 0.0 || (points[0] - side * POINT).abs() < 1e-6);
        points.sort_by(f64::total_cmp);
        assert!(points.len() == 2 && off(&points, &[-POINT, POINT]) < 1e-6, "{points:?}");
        assert!((analysis.flow_margin.unwrap() - 0.833_628).abs() < 1e-6);
    }
    let weak = analyses(&["response.sensitivity=0.9", "sweep.start=[0.5]"]).remove(0);
    assert!(weak.stable_points.len() == 1 && weak.stable_points[0][0].abs() < 1e-9);
    // θ = tanh(εθ) has the slope ε at 0.
    assert!((weak.critical_sensitivity.unwrap() - 1.0).abs() < 1e-6);
    let (_, runs) = performed(experiment("retention", &["sweep.start=[-0.5]", "iterations=4000"]));
    assert!((runs[0].theta[0] + POINT).abs() < 0.02, "{:?}", runs[0].theta);
}

const KINDS: [&str; 7] = [
    "along = 'probability', sensitivity = 3",
    "sensitivity = 1, cost = { income = 4 }, limits = { debt = [0, inf] }, only_up = ['age']",
    "kind = 'threshold', sensitivity = 0.7, limits = 'observed'",
    "kind = 'resample', sensitivity = 0.4, base = 0.3, movable = ['debt']",
    "kind = 'self-fulfilling', sensitivity = 0.7",
    "kind = 'self-negating', sensitivity = 0.7",
    "kind = 'retention', sensitivity = 0.7",
];

#[test]
fn greedy_deployment_ends_at_the_stable_point_and_plain_dsgd_where_nobody_reacts() {
    let loans = Loans::new(200);
    let (idle, idle_runs) = performed(
        loans.experiment("sensitivity = 0", &["algorithm.kind=dsgd", "algorithm.step=0.01"]),
    );
    for response in KINDS {
        let (analysis, runs) = performed(loans.experiment(response, &[]));
        let (stable, unreactive) = (analysis.stable_point.unwrap(), analysis.static_point.unwrap());
        assert_eq!(runs[0].expected_to_settle, Some(true), "{response}");
        assert!(off(&runs[0].theta, &stable) < 0.3 * off(&unreactive, &stable), "{response}");
        assert!(off(&unreactive, idle.static_point.as_ref().unwrap()) < 1e-9, "{response}");
        assert!(
            (analysis.risk_without_reaction.unwrap() - idle.risk_without_reaction.unwrap()).abs()
                < 1e-12
        );
        let (_, hidden) =
            performed(loans.experiment(response, &["algorithm.kind=dsgd", "algorithm.step=0.01"]));
        assert_eq!(hidden[0].theta, idle_runs[0].theta, "{response}");
    }
}

#[test]
fn plain_dsgd_hides_a_network_from_its_users_too() {
    let loans = Loans::new(40);
    let keys = ["model.hidden=[2]", "algorithm.kind=dsgd", "algorithm.step=0.1", "iterations=20"];
    let theta = |response| performed(loans.experiment(response, &keys)).1.remove(0).theta;
    assert_eq!(theta(KINDS[3]), theta("sensitivity = 0"));
    assert_eq!(theta(KINDS[4]), theta("sensitivity = 0"));
}

#[test]
fn the_performative_gradient_ends_at_the_optimum_of_a_smooth_response() {
    let loans = Loans::new(200);
    for response in [KINDS[1], KINDS[5]] {
        let keys = [
            "algorithm.kind=performative-gradient",
            "algorithm.batch=full",
            "algorithm.step=0.3",
            "iterations=600",
        ];
        let (analysis, runs) =
            performed(loans.experiment(response, &[&keys[..], &["network.agents=1"]].concat()));
        let risk = runs[0].records.last().unwrap().get(Metric::Risk).unwrap();
        assert!((risk - analysis.risk_at_optimum.unwrap()).abs() < 1e-6, "{response}");
        assert!(risk < analysis.risk_at_stable_point.unwrap(), "{response}");
    }
    let refusal = loans.refusal(KINDS[2], &["algorithm.kind=performative-gradient"]);
    assert!(refusal.contains("the risk jumps"), "{refusal}");
}

#[test]
fn under_a_threshold_the_analysis_says_how_near_it_came_to_a_root() {
    let loans = Loans::new(1000);
    let analysis =
        loans.analysis("kind = 'threshold', sensitivity = 0.7", &["problem.standardize=false"]);
    let theta = analysis.stable_point.clone().unwrap();
    let (mut field, length) =
        ([0.1 * theta[0], 0.1 * theta[1], 0.1 * theta[2], 0.0], norm(&theta[..3]));
    for &[a, b, c, y] in &loans.rows {
        let mut x = [a, b, c, 1.0];
        let distance = -dot(&x, &theta) / length;
        if (0.0..=0.7).contains(&distance) {
            (0..3).for_each(|k| x[k] += distance * theta[k] / length);
        }
        let slope = 1.0 / (1.0 + (-dot(&x, &theta)).exp()) - f64::from(y > 0.0);
        (0..4).for_each(|k| field[k] += slope * x[k] / 1000.0);
    }
    let residual = analysis.stable_point_residual.unwrap();
    // One user's jump is about 10⁻³.
    assert!((residual - norm(&field)).abs() < 1e-10 && residual < 2e-3, "{residual}");
    assert!(analysis.notes().iter().any(|note| note.contains(&format!("‖g‖ is {residual:.1e}"))));
}

#[test]
fn resampling_in_shards_of_over_1000_rows_is_estimated() {
    let keys = ["network.agents=1", "algorithm.step=0.1", "iterations=1"];
    let (analysis, runs) = performed(Loans::new(1001).experiment(KINDS[3], &keys));
    assert!(analysis.stable_point.is_none());
    assert!(
        analysis.notes().iter().any(|note| note.contains("risk and gradient norm are estimates"))
    );
    // At θ = 0 every row has the same loss.
    assert!((runs[0].records[0].get(Metric::Risk).unwrap() - 2f64.ln()).abs() < 0.02);
}

#[test]
fn limits_are_in_the_tables_units_and_columns_are_matched_by_name() {
    let loans = Loans::new(200);
    let stable = |response: &str| {
        loans.analysis(&format!("sensitivity = 2, {response}"), &[]).stable_point.unwrap()
    };
    let debts = || loans.rows.iter().map(|row| row[1]);
    let (least, most) = (debts().fold(f64::MAX, f64::min), debts().fold(f64::MIN, f64::max));
    let observed = stable("movable = ['debt'], limits = 'observed'");
    assert!(
        off(
            &stable(&format!("movable = ['debt'], limits = {{ debt = [{least}, {most}] }}")),
            &observed
        ) < 1e-10
    );
    assert!(off(&stable("movable = ['debt']"), &observed) > 1e-3);
    // Users want less debt, and a cost divides the sensitivity.
    assert!(off(&stable("only_up = ['debt']"), &stable("movable = ['income', 'age']")) < 1e-9);
    let halved = loans.analysis("sensitivity = 1, movable = ['age']", &[]).stable_point.unwrap();
    assert!(off(&stable("movable = ['age'], cost = { age = 2 }"), &halved) < 1e-9);
}

#[test]
fn what_has_no_meaning_is_refused_by_its_key() {
    let loans = Loans::new(60);
    let (number, grade) = (["problem.label=y", "problem.loss=squared"], ["problem.label=grade"]);
    for (response, keys, expected) in [
        ("base = 0.1", &[][..], "`response.base` does not apply"),
        ("kind = 'threshold', along = 'probability'", &[], "`response.along` does not apply"),
        ("kind = 'resample', limits = 'observed'", &[], "`response.limits` does not apply"),
        ("kind = 'retention', movable = ['age']", &[], "`response.movable` does not apply"),
        ("kind = 'self-negating', wanted = 'yes'", &[], "`response.wanted` does not apply"),
        (
            "kind = 'self-fulfilling', sensitivity = 0.8, spread = 0.5",
            &[],
            "at most 1 for every agent",
        ),
        ("cost = { wage = 2 }", &[], "wage"),
        ("cost = { age = 0 }", &[], "`response.cost` must be"),
        ("limits = { age = [2, 1] }", &[], "`response.limits` must be"),
        ("movable = ['age'], only_up = ['debt']", &[], "`response.only_up` names `debt`"),
        ("only_up = ['age'], only_down = ['age']", &[], "`response.only_down` names `age`"),
        ("kind = 'threshold'", &number, "`y` is a number"),
        ("along = 'probability'", &number, "`y` is a number"),
        ("kind = 'self-negating'", &grade, "swaps two classes"),
        ("sensitivity = 0.1", &grade, "`response.wanted` is missing"),
        ("wanted = 'd'", &grade, "the labels in `grade` are"),
        ("wanted = 'a', reacting = 'positives'", &grade, "`response.reacting` must be"),
    ] {
        let refusal = loans.refusal(response, keys);
        assert!(refusal.contains(expected), "{response}: {refusal}");
    }
}
