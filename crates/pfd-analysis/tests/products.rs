//! The analysis on products with vectors, against dense algebra and closed forms.

use std::ops::Range;

use faer::linalg::solvers::Solve;
use faer::{Mat, Side, c64};
use pfd_algo::Step;
use pfd_analysis::theory::Linearization;
use pfd_analysis::{Algorithm, Analysis, Depth, Setting, Subject, analyze};
use pfd_core::random::{Key, Stream, normal};
use pfd_core::vector::{dot, norm, squared_distance};
use pfd_core::{
    Analyzable, At, Bounds, Error, Expectations, GaussianMean, GaussianPopulation, Link, Operator,
    Problem, Rows, Sensitivities, solve,
};
use pfd_datasets::{Dataset, Examples, Reacting, Response, Shards, Strategic};
use pfd_graph::{Network, Rule, Topology, Weights};

const LARGE: usize = Operator::MOST_DENSE + 30;

fn ring(agents: usize) -> Weights {
    Weights::new(&Network::new(Topology::Ring, agents).unwrap(), Rule::Metropolis).unwrap()
}

fn setting(weights: &Weights, step: Option<Step>) -> Setting<'_> {
    let mut setting = Setting::new(weights, weights.spectrum().unwrap());
    setting.algorithms.push(Algorithm {
        name: "dsgd-gd",
        theory: std::sync::Arc::new(|local| local.greedy_on_network()),
        step,
        batch: 1.0,
        optimizer: Default::default(),
        consensus_step: None,
        lazy: None,
        uses_network: true,
        pushes: false,
        probes: false,
        rounds: None,
        pilot: None,
    });
    setting
}

fn table(
    link: Link,
    [agents, rows, d]: [usize; 3],
    l2: f64,
    epsilon: f64,
) -> (Strategic, Sensitivities) {
    let stream = &mut Key::new(rows as u64, 0).stream(0);
    let scale = |k: usize| if k.is_multiple_of(50) { 6.0 } else { 1.0 };
    let x = Rows::from_fn(agents * rows, d, |_, k| scale(k) * (0.2 + normal(stream)));
    let labels = x.iter().map(|x| f64::from(x[1] - x[2] + normal(stream) > 0.0)).collect();
    let examples = Examples::new(x, labels).unwrap();
    let train = Shards::new(examples.clone(), &vec![rows; agents]).unwrap();
    let sensitivities = Sensitivities::spread(epsilon, 0.6, agents).unwrap();
    let mut response = Response::new(sensitivities.clone());
    response.reacting = Reacting::Positives;
    response.movable = Some((0..d).map(|k| k % 7 != 0).collect());
    let data = Dataset { train, test: examples, intercept: false };
    (Strategic::new(data, link, l2, &response).unwrap(), sensitivities)
}

fn greatest(matrix: &Mat<f64>, score: impl Fn(c64) -> f64) -> f64 {
    matrix.eigenvalues().unwrap().into_iter().map(score).fold(f64::MIN, f64::max)
}

#[track_caller]
fn assert_near(found: f64, expected: f64, tolerance: f64) {
    assert!((found / expected - 1.0).abs() < tolerance, "{found} is not {expected}");
}

#[test]
fn large_tables_get_the_answers_of_dense_algebra() {
    // With more features than rows, with fewer, with far fewer, and with bounds that pin some coordinates.
    let cases = [
        (30, 1e-4, f64::INFINITY),
        (60, 1e-4, f64::INFINITY),
        (100, 1e-2, 0.25),
        (200, 1e-2, f64::INFINITY),
    ];
    for link in [Link::Logistic, Link::SmoothHinge, Link::Squared] {
        for (rows, l2, bound) in cases {
            println!("{link:?}, {rows} rows, bound {bound}");
            let (problem, _) = table(link, [4, rows, LARGE], l2, 0.02);
            let bounds = Bounds::new(-bound, bound).unwrap();
            let point = solve::stable_point(&problem, bounds).unwrap();
            let (theta, free) = (&point.theta, &point.free);
            assert!(free.len() > Operator::MOST_DENSE && (free.len() < LARGE) == bound.is_finite());
            let field = problem.field(theta);
            assert!(free.iter().all(|&k| field[k].abs() < 1e-11));
            let retrained = solve::retrain(&problem, theta, bounds).unwrap();
            assert!(squared_distance(&retrained, theta).sqrt() < 1e-7 * norm(theta));

            let d = free.len();
            let part = |whole: &Mat<f64>| Mat::from_fn(d, d, |i, j| whole[(free[i], free[j])]);
            let dense = problem.derivatives(0..4, theta, theta);
            let (h, b, one) =
                (part(&dense.hessian), part(&dense.feedback), Mat::<f64>::identity(d, d));
            assert_near(point.flow_margin, -greatest(&(&h + &b), |value| -value.re), 5e-3);
            let radius = |r: f64| {
                let factor = (&h + &one * r).llt(Side::Lower).unwrap();
                greatest(&factor.solve(&one * r - &b), c64::norm)
            };
            assert_near(point.retraining_radius, radius(0.0), 5e-3);
            let damped = point.damped_radius(&problem, 0.5, 0.0).unwrap();
            assert_near(damped, radius(0.5), 5e-3);
            assert_eq!(damped < 1.0, radius(0.5) < 1.0);

            let linearization = Linearization::new(&problem, &point).unwrap();
            let stiffness = greatest(&(&h + &b), |value| value.norm_sqr() / (2.0 * value.re));
            assert_near(linearization.centralized_critical_step().unwrap(), 1.0 / stiffness, 1e-5);
            assert_near(
                linearization.feedback_strength(),
                dense.feedback.singular_values().unwrap()[0],
                5e-3,
            );

            // The safe step promises ‖A‖₂ < 1, and is not far below the step at which that ends.
            let weights = ring(4);
            let safe = linearization.safe_step(&weights.spectrum().unwrap()).unwrap();
            let contracts = |step: f64| {
                let a = iteration(&problem, &point, &weights, step);
                (Mat::<f64>::identity(4 * d, 4 * d) - a.transpose() * &a).llt(Side::Lower).is_ok()
            };
            assert!(contracts(safe) && !contracts(10.0 * safe));
        }
    }
}

/// W⊗I − step·blockdiag(Jᵢ).
fn iteration(
    problem: &Strategic,
    point: &solve::StablePoint,
    weights: &Weights,
    step: f64,
) -> Mat<f64> {
    let (w, d, free) = (weights.to_dense(), point.free.len(), &point.free);
    let jacobian = |i| problem.derivatives(i..i + 1, &point.theta, &point.theta).jacobian();
    let jacobians = Vec::from_iter((0..w.nrows()).map(jacobian));
    Mat::from_fn(w.nrows() * d, w.nrows() * d, |i, j| {
        let own = if i / d == j / d { jacobians[i / d][(free[i % d], free[j % d])] } else { 0.0 };
        f64::from(i % d == j % d) * w[(i / d, j / d)] - step * own
    })
}

#[test]
fn the_critical_step_of_many_rows_is_where_the_dense_radius_reaches_one() {
    for link in [Link::Logistic, Link::SmoothHinge, Link::Squared] {
        for (rows, epsilon) in [(10, 0.05), (11, 1.0), (40, 0.5), (41, 5.0)] {
            let ((problem, _), weights) = (table(link, [20, rows, 9], 1e-3, epsilon), ring(20));
            let point = solve::stable_point(&problem, Bounds::NONE).unwrap();
            let linearization = Linearization::new(&problem, &point).unwrap();
            let step = linearization.critical_step(&weights, &weights.spectrum().unwrap()).unwrap();
            let [below, above] = [0.9999, 1.0001].map(|factor| {
                greatest(&iteration(&problem, &point, &weights, factor * step), c64::norm)
            });
            assert!(below < 1.0 && above > 1.0, "{link:?}, {rows} rows: {below} and {above}");
        }
    }
}

#[test]
fn an_eigenvalue_just_past_a_crowd_is_not_overlooked() {
    let crowd = |first: f64| {
        let rest = (1..600).map(|k| 1e-4 + (f64::from(k) / 600.0).powi(4));
        Operator::from_diagonal(std::iter::once(first).chain(rest).collect())
    };
    assert!(crowd(-1e-6).least_real_part(0.0).unwrap() < 0.0);
    assert_eq!(crowd(-1e-6).is_positive_definite(100_000), Some(false));
    assert_eq!(crowd(1e-6).is_positive_definite(100_000), Some(true));
    assert_eq!(crowd(1e-6).is_positive_definite(10), None);
    assert!(crowd(-1e-5).times(-1.0).shifted(1.0).spectral_radius().unwrap() > 1.0);
}

#[test]
fn an_analysis_depends_neither_on_the_threads_nor_on_the_other_settings() {
    let ((problem, sensitivities), weights) =
        (table(Link::Logistic, [4, 30, LARGE], 1e-2, 0.1), ring(4));
    let subject = Subject::new(&problem, &sensitivities);
    let settings = [Some(Step::Constant(10.0)), None].map(|step| setting(&weights, step));
    let on = |threads, settings: &[Setting]| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| analyze(&subject, settings, Depth::BeforeRun))
    };
    let together = on(3, &settings);
    assert!(!together[0].critical_step_is_bound && together[1].critical_step_is_bound);
    assert_eq!(together[1..], on(1, &settings[1..]));
}

fn alone(problem: &dyn Analyzable, sensitivity: f64) -> Analysis {
    let sensitivities = Sensitivities::spread(sensitivity, 0.0, problem.agents()).unwrap();
    let weights = ring(problem.agents());
    analyze(&Subject::new(problem, &sensitivities), &[setting(&weights, None)], Depth::Full)
        .remove(0)
}

#[test]
fn the_gaussian_problem_needs_no_matrix() {
    let [small, large] = [1, 100_000].map(|d| {
        let sensitivities = Sensitivities::spread(0.9, 0.6, 3).unwrap();
        let population = GaussianPopulation::new(&[10.0], &sensitivities, 50.0, d).unwrap();
        alone(&GaussianMean::new(population), 0.9)
    });
    assert_near(large.stable_point.unwrap()[777], 100.0, 1e-9);
    assert_near(large.optimum.unwrap()[777], small.optimum.unwrap()[0], 1e-9);
    assert_near(large.retraining_radius.unwrap(), 0.9, 1e-9);
    assert_near(large.critical_sensitivity.unwrap(), 1.0, 2e-3);
    assert_eq!(large.suggested_step, small.suggested_step);
}

/// ℓ = ‖θ − z‖²/2 with z = 1 + ε·`response`(θ′) in each coordinate, and no derivatives.
struct Own {
    dimension: usize,
    epsilon: f64,
    response: fn(f64) -> f64,
}

impl Problem for Own {
    fn agents(&self) -> usize {
        3
    }

    fn dimension(&self) -> usize {
        self.dimension
    }

    fn sample_gradient(
        &self,
        agent: usize,
        theta: &[f64],
        deployed: &[f64],
        _: usize,
        _: &mut Stream,
        out: &mut [f64],
    ) -> Result<(), Error> {
        self.gradient(agent..agent + 1, theta, deployed, out);
        Ok(())
    }
}

impl Expectations for Own {
    fn loss(&self, agents: Range<usize>, theta: &[f64], deployed: &[f64]) -> f64 {
        let mut error = theta.to_vec();
        self.gradient(agents, theta, deployed, &mut error);
        dot(&error, &error) / 2.0
    }

    fn gradient(&self, _: Range<usize>, theta: &[f64], deployed: &[f64], out: &mut [f64]) {
        for (k, out) in out.iter_mut().enumerate() {
            *out = theta[k] - 1.0 - self.epsilon * (self.response)(deployed[k]);
        }
    }
}

impl Analyzable for Own {}

#[test]
fn a_loss_and_its_gradient_are_enough_for_all_verdicts() {
    for dimension in [1, 3, LARGE] {
        // θ = 1 + θ²/8 at θ = 4 − 2√2, where the response has the slope θ/4.
        let analysis = alone(&Own { dimension, epsilon: 0.125, response: |x| x * x }, 0.125);
        let root = 4.0 - 8f64.sqrt();
        assert_near(analysis.stable_point.unwrap()[0], root, 1e-9);
        assert_near(analysis.flow_margin.unwrap(), 1.0 - root / 4.0, 1e-7);
        assert_near(analysis.retraining_radius.unwrap(), root / 4.0, 1e-7);
        // The ring of three averages exactly, so its disagreement is the first to grow.
        assert_near(analysis.critical_step.unwrap(), 1.0 / (1.0 - root / 4.0), 1e-5);
        assert!(analysis.risk_at_optimum.unwrap() < 1e-12 && !analysis.certified);
        assert_eq!(analysis.algorithms[0].expected_to_settle, Some(true));
    }
    let drifting = alone(&Own { dimension: 2, epsilon: 1.0, response: |x| x }, 1.0);
    assert_ne!(drifting.algorithms[0].expected_to_settle, Some(true));
}

/// [`Own`] with a strength that scales ε.
struct Explicit(Own);

impl Problem for Explicit {
    fn agents(&self) -> usize {
        self.0.agents()
    }

    fn dimension(&self) -> usize {
        self.0.dimension
    }

    fn sample_gradient(
        &self,
        agent: usize,
        theta: &[f64],
        deployed: &[f64],
        batch: usize,
        stream: &mut Stream,
        out: &mut [f64],
    ) -> Result<(), Error> {
        self.0.sample_gradient(agent, theta, deployed, batch, stream, out)
    }
}

impl Expectations for Explicit {
    fn loss(&self, agents: Range<usize>, theta: &[f64], deployed: &[f64]) -> f64 {
        self.0.loss(agents, theta, deployed)
    }

    fn gradient(&self, agents: Range<usize>, theta: &[f64], deployed: &[f64], out: &mut [f64]) {
        self.0.gradient(agents, theta, deployed, out);
    }

    fn loss_at(&self, at: &At) -> f64 {
        norm(&self.gradient_at(at)).powi(2) / 2.0
    }

    fn gradient_at(&self, at: &At) -> Vec<f64> {
        let (weaker, mut out) =
            (Own { epsilon: at.strength * self.0.epsilon, ..self.0 }, at.theta.to_vec());
        weaker.gradient(at.agents.clone(), at.theta, at.deployed, &mut out);
        out
    }
}

#[test]
fn the_strength_weakens_a_nonlinear_reaction_itself() {
    // θ = 1 − ε·e^θ has the radius ε·e^θ = 1 − θ, which is 1 at θ = 0 and ε = 1.
    let problem = Explicit(Own { dimension: 1, epsilon: 0.25, response: |x| -x.exp() });
    assert_near(solve::static_point(&problem, Bounds::NONE).unwrap()[0], 1.0, 1e-9);
    assert_near(solve::critical_share(&problem, Bounds::NONE, 100.0).unwrap().unwrap(), 4.0, 1e-6);
}

#[test]
fn a_search_that_runs_out_of_products_leaves_a_safe_step_and_no_verdict() {
    let (problem, sensitivities) = table(Link::Logistic, [3, 20, LARGE], 0.1, 0.01);
    let weights = ring(3);
    let analysis = |most_products| {
        let mut subject = Subject::new(&problem, &sensitivities);
        subject.most_products = most_products;
        analyze(&subject, &[setting(&weights, None)], Depth::BeforeRun).remove(0)
    };
    let whole = analysis(None);
    assert_eq!(analysis(Some(100_000)), whole);
    for most in [0, 30] {
        let cut = analysis(Some(most));
        assert_eq!(
            (cut.stable_point, cut.retraining_converges, cut.greedy_converges),
            (None, None, None)
        );
        assert!(cut.algorithms[0].step.unwrap().at(1) < whole.critical_step.unwrap());
    }
}
