//! The built-in reactions, against differences, enumeration and their own samples.

use std::sync::Arc;

use pfd_core::random::{Key, normal, uniform};
use pfd_core::vector::{add_scaled, dot, norm, scaled, squared_distance};
use pfd_core::{
    Activation, Analyzable, At, Expectations, KnownResponse, Linear, Link, Model, NeuralNetwork,
    Operator, Problem, Rows, ScoreLoss, Sensitivities, TableLoss, differences,
};
use pfd_datasets::responses::{
    Along, Movable, Reactors, Resample, Retention, SelfFulfilling, SelfNegating, Shift, Threshold,
};
use pfd_datasets::{
    AnyTableProblem, Dataset, Examples, Reacting, Reaction, Resampled, Response, Shards, Strategic,
    Users,
};

const ROWS: usize = 60;

/// Two unequal shards of weighted rows with three features and an intercept. No classes is a regression.
fn data(classes: usize) -> Dataset {
    let stream = &mut Key::new(7, 0).stream(0);
    let x = Rows::from_fn(ROWS, 4, |_, k| if k < 3 { normal(stream) } else { 1.0 });
    let label = |x: &[f64]| match (classes, x[0] - x[1] + normal(stream)) {
        (0, y) => y,
        (_, y) => (y + classes as f64 / 2.0).floor().clamp(0.0, classes as f64 - 1.0),
    };
    let labels = x.iter().map(label).collect();
    let weights = (0..ROWS).map(|_| 0.5 + uniform(stream)).collect();
    let rows = Examples::new(x, labels).unwrap().weighted(weights).unwrap();
    Dataset { train: Shards::new(rows.clone(), &[25, 35]).unwrap(), test: rows, intercept: true }
}

#[derive(Clone, Debug)]
struct Setup {
    model: Arc<dyn Model + Send>,
    loss: TableLoss,
    classes: usize,
}

impl Setup {
    fn linear(loss: TableLoss) -> Self {
        let classes = if loss == TableLoss::Squared { 0 } else { 2 };
        Self { model: Arc::new(Linear { dimension: 4, intercept: true }), loss, classes }
    }

    fn network(hidden: &[usize], classes: usize) -> Self {
        let (outputs, loss) =
            if classes > 2 { (classes, TableLoss::Softmax) } else { (1, TableLoss::Brier) };
        let (hidden, activation) = (hidden.to_vec(), Activation::Tanh);
        let network = NeuralNetwork { features: 3, hidden, activation, outputs, intercept: true };
        Self { model: Arc::new(network), loss, classes }
    }

    fn all() -> Vec<Self> {
        let linear = [TableLoss::Logistic, TableLoss::Brier, TableLoss::Squared].map(Self::linear);
        [&linear[..], &[Self::network(&[], 3), Self::network(&[3], 2), Self::network(&[2], 3)]]
            .concat()
    }

    fn under(&self, reaction: impl Reaction + Send + 'static) -> AnyTableProblem {
        let problem = AnyTableProblem::new(
            data(self.classes),
            self.model.clone(),
            Arc::new(self.loss),
            0.1,
            Arc::new(reaction),
        );
        problem.unwrap().weighted(&[1.0, 2.0]).unwrap()
    }

    /// Under each reaction that has a meaning for it.
    fn problems(&self) -> Vec<(String, AnyTableProblem)> {
        let has_classes = self.classes > 0;
        let some = if self.classes == 2 {
            Reactors { reacting: Reacting::Positives, ..reactors() }
        } else {
            reactors()
        };
        let mut all = vec![
            ("shift", self.under(shift(0, Along::Score, restricted()))),
            ("self-fulfilling", self.under(SelfFulfilling::new(reactors(), has_classes))),
            ("retention", self.under(Retention { reactors: some.clone() })),
        ];
        if self.classes <= 2 {
            all.push(("self-negating", self.under(SelfNegating::new(some.clone(), has_classes))));
        }
        if has_classes {
            all.extend([
                (
                    "probability",
                    self.under(Shift {
                        reactors: some,
                        ..shift(1, Along::Probability, restricted())
                    }),
                ),
                ("threshold", self.under(threshold(1, restricted()))),
                (
                    "smoothed",
                    self.under(Threshold { smoothing: 0.4, ..threshold(0, restricted()) }),
                ),
                ("resample", self.under(resample())),
            ]);
        }
        all.into_iter()
            .map(|(name, problem)| {
                (format!("{name}, {:?}, d = {}", self.loss, problem.dimension()), problem)
            })
            .collect()
    }
}

fn reactors() -> Reactors {
    Sensitivities::new(vec![0.6, 0.9]).unwrap().into()
}

fn free() -> Vec<Movable> {
    (0..3).map(Movable::free).collect()
}

fn restricted() -> Vec<Movable> {
    vec![
        Movable { cost: 0.5, limits: [-0.6, 0.7], ..Movable::free(0) },
        Movable { cost: 2.0, only_up: true, ..Movable::free(1) },
        Movable { only_down: true, limits: [-1.0, f64::INFINITY], ..Movable::free(2) },
    ]
}

fn shift(wanted: usize, along: Along, movable: Vec<Movable>) -> Shift {
    Shift { reactors: reactors(), wanted, movable, along }
}

fn threshold(wanted: usize, movable: Vec<Movable>) -> Threshold {
    Threshold { reactors: reactors(), wanted, movable, probability: 0.6, smoothing: 0.0 }
}

fn resample() -> Resample {
    Resample { reactors: reactors(), wanted: 0, movable: vec![0, 2], base: 0.3 }
}

/// A θ to be scored, and another that is deployed.
fn points(problem: &dyn Problem) -> [Vec<f64>; 2] {
    [1, 2].map(|index| Operator::probe(problem.dimension(), index))
}

/// All rows before and after they react as the users of agent 1, whose ε is 0.9.
fn reacted(problem: &AnyTableProblem, theta: &[f64]) -> [Users; 2] {
    let before = Users::of(&problem.data().test, (0..ROWS).collect());
    let (mut after, stream) = (before.clone(), &mut Key::new(0, 0).stream(0));
    problem.reaction().react(&problem.deployed(1, theta, 1.0), &mut after, stream).unwrap();
    [before, after]
}

/// The probability of `class` at `x`, from the model's scores alone.
fn probability(model: &dyn Model, theta: &[f64], x: &[f64], class: usize) -> f64 {
    let scores = model.scores(theta, &Rows::repeat(x, 1)).unwrap();
    let logits = if let [logit] = scores[0] { vec![0.0, logit] } else { scores[0].to_vec() };
    logits[class].exp() / logits.iter().map(|logit| logit.exp()).sum::<f64>()
}

fn log_odds(p: f64) -> f64 {
    (p / (1.0 - p)).ln()
}

fn gradient_of(point: &[f64], function: impl Fn(&[f64]) -> f64) -> Vec<f64> {
    let unit = |k| Vec::from_iter((0..point.len()).map(|j| f64::from(j == k)));
    (0..point.len())
        .map(|k| differences::slope(point, &unit(k), |to| vec![function(to)])[0])
        .collect()
}

#[track_caller]
fn assert_near(found: &[f64], expected: &[f64], tolerance: f64, what: &str) {
    let distance = squared_distance(found, expected).sqrt();
    assert!(distance <= tolerance * (1.0 + norm(expected)), "{what}: {found:?} for {expected:?}");
}

#[test]
fn a_shift_follows_the_differences_of_s_and_p_as_far_as_it_may() {
    for setup in Setup::all().into_iter().filter(|setup| setup.classes > 0) {
        for (wanted, along) in
            [(0, Along::Score), (1, Along::Score), (0, Along::Probability), (1, Along::Probability)]
        {
            let problem = setup.under(shift(wanted, along, restricted()));
            let [theta, _] = points(&problem);
            let [before, after] = reacted(&problem, &theta);
            for (x, moved) in before.x.iter().zip(after.x.iter()) {
                let slopes =
                    gradient_of(x, |x| match probability(&*setup.model, &theta, x, wanted) {
                        p if along == Along::Score => log_odds(p),
                        p => p,
                    });
                let expected = [
                    (x[0] + 0.9 * slopes[0] / 0.5).clamp(x[0].min(-0.6), x[0].max(0.7)),
                    x[1] + (0.9 * slopes[1] / 2.0).max(0.0),
                    (x[2] + 0.9 * slopes[2]).clamp(x[2].min(-1.0), x[2]),
                    1.0,
                ];
                assert_near(moved, &expected, 1e-6, &format!("{setup:?} {wanted} {along:?}"));
            }
        }
    }
}

#[test]
fn a_free_shift_of_a_linear_model_is_the_strategic_problem() {
    let general = Setup::linear(TableLoss::Logistic).under(shift(1, Along::Score, free()));
    let fused =
        Strategic::new(data(2), Link::Logistic, 0.1, &Response::new(reactors().sensitivities));
    let (fused, [theta, deployed]) =
        (fused.unwrap().weighted(&[1.0, 2.0]).unwrap(), points(&general));
    let at = At::new(0..2, &theta, &deployed, 0.7);
    let figures = |problem: &dyn Analyzable| {
        let (products, covariance) =
            (problem.products(&at), problem.gradient_covariance(&at).unwrap());
        let images =
            [products.hessian, products.feedback, covariance].map(|matrix| matrix.apply(&deployed));
        [
            images.concat(),
            problem.performative_gradient(&theta),
            vec![problem.batch_curvature(&at, 4.0)],
        ]
        .concat()
    };
    assert_near(&figures(&general), &figures(&fused), 1e-12, "the general form");
}

#[test]
fn moving_the_intercept_by_the_reach_accepts_those_who_were_accepted_before_anyone_moved() {
    for (wanted, sign) in [(1, 1.0), (0, -1.0)] {
        let reaction = Threshold { probability: 0.5, ..threshold(wanted, free()[..2].to_vec()) };
        let problem = Setup::linear(TableLoss::Logistic).under(reaction);
        let old = [0.8, -0.6, 0.5, 0.2];
        // The movable weights have a norm of 1.
        let new = [0.8, -0.6, 0.5, 0.2 - sign * 0.9];
        let [before, after] = reacted(&problem, &new);
        assert!(after.accepted.len() > 5);
        for i in 0..ROWS {
            let is_accepted =
                after.accepted.contains(&(i, wanted)) || sign * dot(&after.x[i], &new) > 0.0;
            assert_eq!(is_accepted, sign * dot(&before.x[i], &old) > 0.0);
        }
    }
}

#[test]
fn a_refused_user_makes_the_cheapest_move_that_a_search_finds() {
    for setup in
        [Setup::linear(TableLoss::Logistic), Setup::network(&[3], 2), Setup::network(&[], 3)]
    {
        let problem = setup.under(threshold(1, restricted()));
        let theta = scaled(0.8, &points(&problem)[0]);
        let [before, after] = reacted(&problem, &theta);
        assert!(!after.accepted.is_empty(), "{setup:?}");
        for (i, (x, moved)) in before.x.iter().zip(after.x.iter()).enumerate() {
            let score = |x: &[f64]| log_odds(probability(&*setup.model, &theta, x, 1));
            let (slopes, lack) = (gradient_of(x, score), log_odds(0.6) - score(x));
            // The conditions for a minimum leave one multiplier to be found.
            let move_at = |multiplier: f64| {
                [
                    (multiplier * slopes[0] / 0.5)
                        .clamp((-0.6 - x[0]).min(0.0), (0.7 - x[0]).max(0.0)),
                    (multiplier * slopes[1] / 2.0).max(0.0),
                    (multiplier * slopes[2]).clamp((-1.0 - x[2]).min(0.0), 0.0),
                ]
            };
            let [mut low, mut high] = [0.0, 1e9];
            for _ in 0..80 {
                let middle = (low + high) / 2.0;
                *(if dot(&move_at(middle), &slopes) < lack { &mut low } else { &mut high }) =
                    middle;
            }
            let m = move_at(high);
            let moves = lack > 0.0
                && high < 1e9
                && 0.5 * m[0] * m[0] + 2.0 * m[1] * m[1] + m[2] * m[2] <= 0.81;
            assert_eq!(after.accepted.contains(&(i, 1)), moves);
            let mut expected = x.to_vec();
            add_scaled(&mut expected, f64::from(moves), &m);
            assert_near(moved, &expected, 1e-6, &format!("{setup:?}"));
        }
    }
}

#[test]
fn resampling_and_relabelling_have_the_chances_that_they_are_said_to() {
    let setup = Setup::linear(TableLoss::Logistic);
    let (rows, [theta, deployed]) = (data(2).test, points(&setup.under(resample())));
    let (x, y) = (rows.gather(&Vec::from_iter(0..25)), rows.labels());
    let mean = |of: &dyn Fn(usize) -> f64| {
        (0..25).map(|i| rows.weight(i) * of(i)).sum::<f64>() / rows.weight_of(0..25)
    };
    let loss = |x: &[f64], y| ScoreLoss::value(&Link::Logistic, &[dot(x, &theta)], y);
    let p = |i: usize| probability(&*setup.model, &deployed, &x[i], 1);
    let of_resampled = |i: usize| {
        let chance = (0.3 + 0.6 * p(i)).min(1.0);
        (1.0 - chance) * loss(&x[i], y[i])
            + chance * mean(&|j| loss(&[x[j][0], x[i][1], x[j][2], 1.0], y[i]))
    };
    let relabelled = |i: usize, p: f64| {
        0.4 * loss(&x[i], y[i]) + 0.6 * (p * loss(&x[i], 1.0) + (1.0 - p) * loss(&x[i], 0.0))
    };
    for (problem, misfit) in [
        (setup.under(resample()), mean(&of_resampled)),
        (setup.under(SelfFulfilling::new(reactors(), true)), mean(&|i| relabelled(i, p(i)))),
        (setup.under(SelfNegating::new(reactors(), true)), mean(&|i| relabelled(i, 1.0 - p(i)))),
    ] {
        let expected = (misfit + 0.05 * dot(&theta[..3], &theta)) / 1.5;
        assert_near(&[problem.loss(0..1, &theta, &deployed)], &[expected], 1e-12, "the loss");
    }
}

#[test]
fn at_strength_0_nobody_reacts() {
    for setup in Setup::all() {
        let idle = setup.under(shift(0, Along::Score, Vec::new()));
        let [theta, deployed] = points(&idle);
        for (name, problem) in setup.problems() {
            let at = |strength| At::new(0..2, &theta, &deployed, strength);
            assert_eq!(problem.gradient_at(&at(0.0)), idle.gradient_at(&at(1.0)), "{name}");
            let reacts = problem.gradient_at(&at(1.0)) != idle.gradient_at(&at(1.0));
            assert!(reacts || !setup.model.is_linear(), "{name}");
        }
    }
}

fn check_derivatives(name: &str, problem: &dyn Analyzable) {
    let [theta, deployed] = points(problem);
    let (at, v) = (At::new(0..2, &theta, &deployed, 0.8), Operator::probe(theta.len(), 3));
    let of_loss =
        gradient_of(&theta, |theta| problem.loss_at(&At::new(0..2, theta, &deployed, 0.8)));
    assert_near(&problem.gradient_at(&at), &of_loss, 1e-7, name);
    let (found, expected) = (problem.products(&at), differences::products(problem, &at));
    assert_near(&found.hessian.apply(&v), &expected.hessian.apply(&v), 1e-6, &format!("H, {name}"));
    assert_near(
        &found.feedback.apply(&v),
        &expected.feedback.apply(&v),
        1e-6,
        &format!("B, {name}"),
    );
    assert_near(
        &found.feedback.apply_transposed(&v),
        &expected.feedback.apply_transposed(&v),
        1e-4,
        &format!("Bᵀ, {name}"),
    );
    let of_risk = gradient_of(&theta, |theta| problem.risk(theta));
    assert_near(&problem.performative_gradient(&theta), &of_risk, 1e-6, &format!("risk, {name}"));
}

#[test]
fn every_derivative_matches_its_differences() {
    for (name, problem) in Setup::all().iter().flat_map(Setup::problems) {
        check_derivatives(&name, &problem);
    }
}

#[test]
fn pairs_give_what_all_outcomes_of_resampling_give() {
    for setup in [Setup::linear(TableLoss::Logistic), Setup::network(&[], 3)] {
        let general = setup.under(resample());
        let pairs = Resampled::new(general.with_reaction(resample()).unwrap()).unwrap();
        let [theta, deployed] = points(&general);
        let at = At::new(0..2, &theta, &deployed, 1.0);
        assert_near(&pairs.gradient_at(&at), &general.gradient_at(&at), 1e-12, "the gradient");
        assert_near(&[pairs.loss_at(&at)], &[general.loss_at(&at)], 1e-12, "the loss");
        check_derivatives("pairs", &pairs);
    }
    assert!(
        Resampled::new(
            Setup::network(&[3], 2).under(resample()).with_reaction(resample()).unwrap()
        )
        .is_none()
    );
}

/// Each coordinate must be within five standard errors.
fn check_mean(name: &str, exact: &[f64], mut sample: impl FnMut(&mut [f64])) {
    const DRAWS: usize = 1500;
    let mut draws = Rows::zeros(DRAWS, exact.len());
    draws.iter_mut().for_each(&mut sample);
    for (k, mean) in draws.mean().into_iter().enumerate() {
        let error =
            draws.iter().map(|draw| (draw[k] - mean).powi(2)).sum::<f64>().sqrt() / DRAWS as f64;
        assert!(
            (mean - exact[k]).abs() <= 5.0 * error + 1e-9,
            "{name}: {mean} ± {error} for {}",
            exact[k]
        );
    }
}

#[test]
fn sampled_gradients_average_to_the_exact_ones() {
    let stream = &mut Key::new(1, 0).stream(0);
    let strong = Retention { reactors: Sensitivities::new(vec![40.0; 2]).unwrap().into() };
    let strong = ("few stay".to_owned(), Setup::linear(TableLoss::Logistic).under(strong));
    for (name, problem) in Setup::all().iter().flat_map(Setup::problems).chain([strong]) {
        let [theta, deployed] = points(&problem);
        let mut exact = problem.gradient_at(&At::new(1..2, &theta, &deployed, 1.0));
        check_mean(&name, &exact, |out| {
            problem.sample_gradient(1, &theta, &deployed, 6, stream, out).unwrap()
        });
        if problem.reaction().smooth().is_some() {
            problem.risk_gradient(1, &theta, &deployed, &mut exact);
            check_mean(&format!("risk, {name}"), &exact, |out| {
                problem.sample_risk_gradient(1, &theta, &deployed, 2, stream, out).unwrap();
            });
        }
    }
}
