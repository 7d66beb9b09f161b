//! What is registered from outside gets all that the built-in ones get.

use std::path::Path;

use pfd_experiment::registry::*;
use pfd_experiment::{Control, Error, Experiment, Results};
use pfd_report::Report;
use tempfile::TempDir;

/// θ = √(1 + θ).
const GOLDEN_RATIO: f64 = 1.618_033_988_749_895;

fn experiment(changes: &[&str]) -> Experiment {
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("experiment.toml");
    let mut experiment =
        Experiment::open(file).unwrap().with_registry(pfd_extension::registry().unwrap());
    changes.iter().for_each(|change| experiment.set(change).unwrap());
    experiment
}

fn run_in(changes: &[&str], folder: &Path) -> Result<Results, Error> {
    let plan = experiment(changes).plan()?;
    plan.run_in(&plan.claim(folder)?, &Control::default())
}

#[test]
fn the_problem_gets_its_verdicts_and_the_method_its_own() {
    let both = "algorithm=[{kind='heavy-ball', beta=0.9}, {kind='dsgd-gd'}]";
    let analysis = experiment(&[both]).analyze().unwrap().remove(0);
    // B = −1/(2θ_PS) and H = 1.
    let radius = 0.5 / GOLDEN_RATIO;
    assert!((analysis.stable_point.unwrap()[0] - GOLDEN_RATIO).abs() < 1e-9);
    assert!((analysis.retraining_radius.unwrap() - radius).abs() < 1e-6);
    assert!((analysis.flow_margin.unwrap() - (1.0 - radius)).abs() < 1e-6);
    let [own, built_in] = &analysis.algorithms[..] else { panic!("there are two algorithms") };
    assert_eq!((own.expected_to_settle, own.step_is_automatic), (Some(true), true));
    let half_its_safe_step = (1.0 - 0.9) * analysis.critical_step.unwrap() / 2.0;
    assert!((0.9..=1.0).contains(&(own.step.unwrap().at(1) / half_its_safe_step)));
    assert!(built_in.step.unwrap().at(1) > half_its_safe_step);
}

#[test]
fn it_runs_resumes_loads_and_is_reported() {
    let (pieces, whole) = (TempDir::new().unwrap(), TempDir::new().unwrap());
    run_in(&["iterations=137"], pieces.path()).unwrap();
    let results = run_in(&[], pieces.path()).unwrap();
    assert_eq!(results, run_in(&[], whole.path()).unwrap());
    assert_eq!(results, Results::load(pieces.path()).unwrap());

    let run = &results.cases[0].runs[0];
    assert!((run.theta[0] - GOLDEN_RATIO).abs() < 0.03);
    // Only the noise is left.
    assert!((run.records.last().unwrap().metrics["worst_risk"] - 0.5).abs() < 1e-3);
    let report = Report::of(&Results::load(pieces.path()).unwrap()).unwrap();
    for words in
        ["heavy-ball", "Expected to settle", "the agent who does worst", "no known smoothness"]
    {
        assert!(report.html().contains(words), "{words}");
    }
}

#[test]
fn its_keys_are_checked_and_tell_runs_apart() {
    let folder = TempDir::new().unwrap();
    let refusal = |changes: &[&str]| run_in(changes, folder.path()).unwrap_err().to_string();
    let alone = "algorithm=[{kind='heavy-ball'}]";
    run_in(&[alone], folder.path()).unwrap();
    assert!(refusal(&[alone, "algorithm.beta=0.3"]).contains("`algorithm.beta` is 0.9 there"));
    assert!(refusal(&[alone, "algorithm.beta=1"]).contains("below 1"));
    assert!(refusal(&["algorithm.bta=0.3"]).contains("did you mean `algorithm.beta`"));
    assert!(refusal(&["network.sleep=0.1"]).contains("every agent's gradient"));
    assert!(refusal(&["algorithm=[{kind='derivative-free'}]"]).contains("several deployments"));
}

#[derive(Debug)]
struct Unproven;

impl MethodSpec for Unproven {
    fn needs(&self) -> &[Need] {
        &[]
    }

    fn build<'a>(&self, _: &MethodContext<'a>) -> Result<Recipe<'a>, pfd_registry::Error> {
        Ok(Recipe::default())
    }

    fn theory(&self, _: &Local) -> Theory {
        Theory::Unknown
    }
}

/// A loss on a population, with nothing exact.
#[derive(Debug)]
struct SamplesOnly;

impl ProblemSpec for SamplesOnly {
    fn build(
        &self,
        context: &ProblemContext,
    ) -> Result<Box<dyn BuiltProblem>, pfd_registry::Error> {
        let users = pfd_core::GaussianPopulation::new(&[1.0], context.sensitivities, 0.0, 1)?;
        Ok(Box::new(pfd_core::Composed::new(pfd_core::SquaredDistance, users, 1)))
    }
}

#[test]
fn without_a_theory_or_probes_nothing_is_promised() {
    let registry = Registry::default()
        .with_method(MethodEntry { name: "unproven", keys: &[], read: |_| Ok(Box::new(Unproven)) })
        .and_then(|all| {
            all.with_problem(ProblemEntry::new("sampled", &[], |_, _| Ok(Box::new(SamplesOnly))))
        })
        .unwrap();
    for file in [
        "problem = { kind = 'gaussian-mean', mean = 1, variance = 0 }\nalgorithm.kind = 'unproven'",
        "problem.kind = 'sampled'",
    ] {
        let mut experiment =
            Experiment::parse("own", file).unwrap().with_registry(registry.clone());
        match experiment.plan() {
            Ok(plan) => assert!(file.contains("sampled") && plan.analyses()[0].estimated),
            Err(error) => assert!(
                file.contains("unproven")
                    && error.to_string().contains("`algorithm.step` must be given")
            ),
        }
        experiment.set("algorithm.step=0.1").unwrap();
        experiment.set("iterations=1000").unwrap();
        let folder = TempDir::new().unwrap();
        let plan = experiment.plan().unwrap();
        let results =
            plan.run_in(&plan.claim(folder.path()).unwrap(), &Control::default()).unwrap();
        let run = &results.cases[0].runs[0];
        assert!(run.expected_to_settle.is_none() && (run.theta[0] - 1.0 / 0.9).abs() < 1e-9);
        assert_eq!(Results::load(folder.path()).unwrap(), results);
        assert!(!Report::of(&results).unwrap().html().contains("Expected to settle"));
    }
}

#[test]
fn a_folder_neither_loses_a_metric_nor_gains_an_empty_one() {
    let plain = Experiment::parse("own", "iterations = 10").unwrap();
    let measured = plain.clone().with_registry(pfd_extension::registry().unwrap());
    let [plain, measured] = [plain, measured].map(|experiment| experiment.plan().unwrap());
    for (first, second) in [(&plain, &measured), (&measured, &plain)] {
        let parent = TempDir::new().unwrap();
        let folder = first.claim_under(parent.path()).unwrap();
        first.run_in(&folder, &Control::default()).unwrap();
        let path = folder.path().to_owned();
        drop(folder);
        assert!(second.claim(&path).unwrap_err().to_string().contains("worst_risk"));
        assert_ne!(second.claim_under(parent.path()).unwrap().path(), path);
    }
}

#[test]
fn a_metric_cannot_take_the_name_of_another_column() {
    const SEED: &Metric = &Metric::new("seed", "seed", "A sweep has a column of this name.");
    let entry = MetricEntry { metric: SEED, measure: Measure::OfRun(|_| None) };
    assert!(Registry::default().with_metric(entry).unwrap_err().to_string().contains("is taken"));
}

#[test]
fn keys_that_would_be_lost_or_read_twice_are_refused() {
    let undotted = ProblemEntry::new("sampled", &["size"], |_, _| Ok(Box::new(SamplesOnly)));
    let refusal = Registry::default().with_problem(undotted).unwrap_err();
    assert!(refusal.to_string().contains("must begin with `problem.`"));

    let read = |keys: &mut keys::Section| {
        keys.optional("batch", keys::rule::count(10))?;
        Ok(Box::new(Unproven) as _)
    };
    let registry = Registry::default().with_method(MethodEntry { name: "own", keys: &[], read });
    let file = "algorithm = { kind = 'own', step = 0.1, batch = 2 }";
    let plan = Experiment::parse("own", file).unwrap().with_registry(registry.unwrap()).plan();
    assert!(plan.unwrap_err().to_string().contains("`algorithm.batch` is read twice"));
}

/// The Gaussian problem around z̄ = seed, with data that do not show it.
struct Seeded(pfd_core::GaussianMean);

impl BuiltProblem for Seeded {
    fn dimension(&self) -> usize {
        1
    }

    fn sampled(&self) -> Option<&dyn pfd_core::Problem> {
        Some(&self.0)
    }

    fn exact(&self) -> Option<&dyn pfd_core::Analyzable> {
        Some(&self.0)
    }

    fn identity(&self) -> Identity {
        Identity { data: b"a file".into(), ..Identity::default() }
    }
}

#[test]
fn seeds_that_change_a_problem_do_not_share_its_analysis() {
    let entry = ProblemEntry::new("seeded", &[], |_, _| {
        Ok(Box::new(|case: &ProblemContext| {
            let mean = [case.seed as f64];
            let users = pfd_core::GaussianPopulation::new(&mean, case.sensitivities, 0.0, 1)?;
            Ok(Seeded(pfd_core::GaussianMean::new(users)))
        }))
    });
    let file = "problem.kind = 'seeded'\nresponse.sensitivity = 0.5\nsweep.seed = [1, 3]";
    let registry = Registry::default().with_problem(entry).unwrap();
    let analyses = Experiment::parse("own", file).unwrap().with_registry(registry).analyze();
    for (analysis, point) in analyses.unwrap().into_iter().zip([2.0, 6.0]) {
        assert!((analysis.stable_point.unwrap()[0] - point).abs() < 1e-9);
    }
}

#[test]
fn a_given_stable_point_gives_a_gap_where_none_is_worked_out() {
    let entry = ProblemEntry::new("sampled", &[], |_, _| Ok(Box::new(SamplesOnly)));
    let registry = Registry::default().with_problem(entry).unwrap();
    let plan = |kind: &str| {
        let file = format!(
            "iterations = 1000\nproblem = {{ kind = '{kind}', stable_point = 5 }}\n\
             response.sensitivity = 0.5\nalgorithm.step = 0.1"
        );
        Experiment::parse("own", &file).unwrap().with_registry(registry.clone()).plan()
    };
    let results = plan("sampled").unwrap().run(&Control::default()).unwrap();
    // The run ends at 1/(1 − 0.5).
    let gap = results.cases[0].runs[0].records.last().unwrap().get(Metric::Gap).unwrap();
    assert!((gap - 9.0).abs() < 1e-9);
    assert!(plan("gaussian-mean").unwrap_err().to_string().contains("is worked out"));
}
