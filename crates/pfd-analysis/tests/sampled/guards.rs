//! Worlds with several points or none, with holes and faults, and of other sizes.

use std::cell::Cell;
use std::sync::Arc;

use pfd_algo::Step;
use pfd_analysis::sampled::{self, Answer, Probe, Simulated, Subject, World};
use pfd_analysis::{Algorithm, Analysis, Depth, Interval, Setting, Verdict, Warning};
use pfd_core::random::{normal, uniform};
use pfd_core::{Bounds, Error, GaussianMean, GaussianPopulation, Sensitivities, SquaredDistance};

use crate::worlds::{DRIFT, MEAN, REGRESSION, ROOT, TWO_POINTS, Toy, analysis, complete_graph};

fn interval(analysis: &Analysis, name: &str) -> [f64; 2] {
    match &analysis.intervals[name] {
        Interval::Number(ends) => *ends,
        Interval::Point([low, high]) => [low[0], high[0]],
        other => panic!("{other:?}"),
    }
}

/// Of DSGD-GD with each of these `steps`.
fn verdicts(world: Toy, steps: &[Option<Step>]) -> Vec<Verdict> {
    let weights = complete_graph(world.agents);
    let mut setting = Setting::new(&weights, weights.spectrum().unwrap());
    setting.algorithms.extend(steps.iter().map(|&step| Algorithm {
        name: "",
        theory: Arc::new(|local| local.greedy_on_network()),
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
    }));
    sampled::analyze(&world.subject(0), &[setting], Depth::BeforeRun).unwrap().remove(0).algorithms
}

#[test]
fn the_start_decides_between_two_stable_points() {
    for start in [-0.3, 0.3, -7.0] {
        let analysis = Toy { start, ..TWO_POINTS }.analysis(0);
        let [own, other] = &analysis.stable_points[..] else { panic!("{analysis:?}") };
        let expected = 0.957504f64.copysign(start);
        assert!((own[0] - expected).abs() < 0.02 && (other[0] + expected).abs() < 0.02);
        assert_eq!(analysis.stable_point.as_ref(), Some(own));
    }
    let warnings = |start| verdicts(Toy { start, ..TWO_POINTS }, &[None]).remove(0).warnings;
    assert_eq!((warnings(0.0), warnings(3.0)), (vec![Warning::MayEndElsewhere], vec![]));
}

#[test]
fn a_world_without_a_stable_point_gets_no_yes() {
    let never_zero =
        Toy { sample: |theta, stream| [0.3 + theta * theta + normal(stream), 0.0], ..MEAN };
    for world in [DRIFT, never_zero] {
        let analysis = world.analysis(0);
        assert!(analysis.stable_points.is_empty() && analysis.greedy_converges != Some(true));
        let verdict = verdicts(world, &[None]).remove(0);
        assert!(
            verdict.expected_to_settle != Some(true) && verdict.step.unwrap().checked().is_ok()
        );
    }
    assert_eq!(DRIFT.analysis(0).flow_margin, Some(0.0));
}

#[test]
fn a_root_that_repels_is_a_no() {
    let world = Toy { sample: |theta, stream| [10.0 + 1.1 * theta + normal(stream), 0.0], ..MEAN };
    let analysis = world.analysis(0);
    assert!((analysis.repelling_point.as_ref().unwrap()[0] + 100.0).abs() < 2.0);
    assert!((analysis.flow_margin.unwrap() + 0.1).abs() < 1e-6);
    assert_eq!(
        (analysis.greedy_converges, analysis.retraining_converges),
        (Some(false), Some(false))
    );
    assert_eq!(verdicts(world, &[None])[0].expected_to_settle, Some(false));
}

#[test]
fn an_interval_that_spans_the_boundary_is_undecided() {
    // The radius is exactly 1, and then the margin exactly 0.
    let swinging =
        Toy { sample: |theta, stream| [4.0 - 2.0 * uniform(stream) * theta, 0.0], ..MEAN };
    let level = Toy {
        sample: |theta, stream| [2.0 * uniform(stream) * theta + normal(stream), 0.0],
        ..MEAN
    };
    let undecided = |world: Toy, answer: fn(Analysis) -> Option<bool>| {
        (0..10).filter(|&seed| answer(world.analysis(seed)).is_none()).count()
    };
    assert!(undecided(swinging, |analysis| analysis.retraining_converges) >= 8);
    assert!(undecided(level, |analysis| analysis.greedy_converges) >= 8);

    let critical = ROOT.analysis(0).critical_step.unwrap();
    let steps = [0.5, 1.0, 1.5].map(|factor| Some(Step::Constant(factor * critical)));
    let answers =
        Vec::from_iter(verdicts(ROOT, &steps).iter().map(|verdict| verdict.expected_to_settle));
    assert_eq!(answers, [Some(true), None, Some(false)]);
}

#[test]
fn the_automatic_step_suits_the_way_from_the_start() {
    let step = |world: Toy| verdicts(world, &[None])[0].step.unwrap();
    // g = θ + θ³ has the slope 1 at its root, and 301 at the start.
    let steep = Toy {
        gradient: |theta, [z, _]| theta + theta.powi(3) - z,
        loss: None,
        start: 10.0,
        ..MEAN
    };
    assert!(step(steep).at(1) < 2.0 / 301.0);
    // g = tanh θ has the same slope there, but takes the time 100 to come from 100.
    let flat = Toy { gradient: |theta, [z, _]| theta.tanh() - 0.1 * z, start: 100.0, ..steep };
    assert!(step(flat).sum_to(1000) > 100.0);
}

#[test]
fn the_scale_of_theta_does_not_matter() {
    let large = Toy {
        sample: |theta, stream| [1e6 * ((1.0 + theta / 1e6).sqrt() + normal(stream)), 0.0],
        ..MEAN
    };
    let small = Toy {
        sample: |theta, stream| [1e-4 * ((1.0 + theta / 1e-4).sqrt() + normal(stream)), 0.0],
        ..MEAN
    };
    // The square root has no value below −1, where these worlds answer NaN.
    for (world, unit) in [(large, 1e6), (small, 1e-4)] {
        let analysis = world.analysis(0);
        for point in [&analysis.stable_point, &analysis.optimum] {
            assert!(
                (point.as_ref().unwrap()[0] / unit / 1.618034 - 1.0).abs() < 0.02,
                "{analysis:?}"
            );
        }
        assert!((analysis.flow_margin.unwrap() - 0.690983).abs() < 0.01);
    }
}

#[test]
fn a_run_and_an_analysis_get_the_same_figures_and_step() {
    let [before, full] = [Depth::BeforeRun, Depth::Full]
        .map(|depth| analysis(&REGRESSION.subject(3), depth).unwrap());
    assert_eq!(
        (&before.stable_point, before.suggested_step),
        (&full.stable_point, full.suggested_step)
    );
    assert!(before.optimum.is_none() && before.samples_spent < full.samples_spent);
    assert_eq!(serde_json::from_value::<Analysis>(full.json()).unwrap(), full);
}

#[test]
fn more_effort_narrows_the_intervals() {
    let width = |effort| {
        let mut subject = ROOT.subject(0);
        subject.effort = effort;
        let [low, high] = interval(&analysis(&subject, Depth::BeforeRun).unwrap(), "stable_point");
        high - low
    };
    assert!((2.0..8.0).contains(&(width(0.25) / width(4.0))));
}

/// Counts what is asked of the regression, and fails at one probe.
#[derive(Default)]
struct Counted {
    fails_at: u64,
    probes: Cell<u64>,
    calls: Cell<usize>,
    samples: Cell<u64>,
}

impl World for Counted {
    fn agents(&self) -> usize {
        1
    }

    fn dimension(&self) -> usize {
        1
    }

    fn has_loss(&self) -> bool {
        true
    }

    fn nanoseconds_per_call(&self) -> f64 {
        1e4
    }

    fn answer(&self, probe: &Probe) -> Result<Answer, Error> {
        self.probes.update(|probes| probes + 1);
        let per_draw = 1 + probe.gradients_at.len() + usize::from(probe.loss_at.is_some());
        self.calls.update(|calls| calls + probe.draws * per_draw);
        self.samples.update(|samples| samples + probe.draws as u64);
        if self.probes.get() == self.fails_at {
            Err(Error::Failed("closed".into()))
        } else {
            REGRESSION.answer(probe)
        }
    }
}

#[test]
fn the_calls_stay_within_the_budget_and_an_error_ends_them() {
    let world = Counted::default();
    let spent = analysis(&Subject::new(&world), Depth::Full).unwrap().samples_spent;
    assert_eq!(spent, Some(world.samples.get()));
    assert!(world.calls.get() < 750_000, "{}", world.calls.get());
    for fails_at in [1, world.probes.get() / 2, world.probes.get()] {
        let world = Counted { fails_at, ..Counted::default() };
        assert_eq!(
            analysis(&Subject::new(&world), Depth::Full),
            Err(Error::Failed("closed".into()))
        );
        assert_eq!(world.probes.get(), fails_at);
    }
}

#[test]
fn a_start_without_an_answer_and_a_long_theta_are_refused() {
    let outside = Toy { start: -2.0, bounds: MEAN.bounds, ..ROOT };
    assert!(
        analysis(&outside.subject(0), Depth::Full).unwrap_err().to_string().contains("`start`")
    );
    let sensitivities = Sensitivities::spread(0.5, 0.0, 1).unwrap();
    let long =
        GaussianMean::new(GaussianPopulation::new(&[1.0], &sensitivities, 1.0, 101).unwrap());
    let refusal = analysis(&Subject::new(&Simulated::new(&long)), Depth::Full).unwrap_err();
    assert!(refusal.to_string().contains("from 1 to 100"));
}

#[test]
fn one_call_analyses_a_loss_and_a_population() {
    let sensitivities = Sensitivities::spread(0.5, 0.6, 5).unwrap();
    let population = GaussianPopulation::new(&[10.0], &sensitivities, 1.0, 3).unwrap();
    let analyse = |bounds| {
        sampled::analyze_population(
            SquaredDistance,
            &population,
            &[0.0; 3],
            bounds,
            &complete_graph(5),
        )
        .unwrap()
    };
    let free = analyse(Bounds::NONE);
    assert!(free.stable_point.unwrap().iter().all(|theta| (theta - 20.0).abs() < 0.1));
    assert!(free.static_point.unwrap().iter().all(|theta| (theta - 10.0).abs() < 0.1));
    let held = analyse(Bounds::new(0.0, 15.0).unwrap());
    assert_eq!((held.stable_point, held.greedy_converges), (Some(vec![15.0; 3]), Some(true)));
}

#[test]
fn users_who_do_not_react_are_shown_zero_unless_there_is_a_world_for_them() {
    let mut subject = ROOT.subject(0);
    let static_point =
        |subject: &Subject| analysis(subject, Depth::BeforeRun).unwrap().static_point;
    assert!((static_point(&subject).unwrap()[0] - 1.0).abs() < 0.03);
    subject.bounds = Bounds::new(1.0, 5.0).unwrap();
    assert_eq!(static_point(&subject), None);
    let unreactive = Toy { sample: |_, stream| [3.0 + normal(stream), 0.0], ..ROOT };
    subject.unreactive = Some(&unreactive);
    assert!((static_point(&subject).unwrap()[0] - 3.0).abs() < 0.05);
}
