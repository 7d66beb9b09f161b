//! A plan whose runs are driven by the user's own program.

mod learner;
mod run;
mod tuning;

use std::sync::Arc;

use pfd_analysis::{Analysis, Depth};
use pfd_datasets::ModelDesign;
pub use run::OwnRun;

use crate::control::Control;
use crate::error::Error;
use crate::experiment::Experiment;
use crate::identity::with_outcome;
use crate::partial_results::PartialResults;
use crate::plan::{Plan, unless_all_failed};
use crate::results::{Origin, Results};

/// The runs of a problem whose users are not simulated, each waiting to be told what they did.
///
/// ```
/// use pfd_experiment::Experiment;
///
/// let file = r#"
///     iterations = 1000
///     problem = { kind = "own", loss = "squared-distance" }
///     algorithm = { kind = "gradient-tracking", step = 0.05 }
/// "#;
/// let mut world = Experiment::parse("demand", file)?.own_world()?;
/// for run in world.runs_mut() {
///     while !run.is_done() {
///         let demand: Vec<f64> = run.deployed().iter().map(|theta| 10.0 + theta[0] / 2.0).collect();
///         run.observe(demand.iter().map(|&z| [[z]]))?;
///     }
/// }
/// assert!((world.results().cases[0].runs[0].theta[0] - 20.0).abs() < 1e-6);
/// # Ok::<(), pfd_experiment::Error>(())
/// ```
#[derive(Debug)]
pub struct OwnWorld {
    plan: Arc<Plan>,
    runs: Vec<OwnRun>,
}

impl Experiment {
    /// [`Self::plan`] for a problem whose samples you bring, with its runs set up. It probes the
    /// [world](Self::set_world) only for an automatic or tuned step, or beside a method that asks the world.
    pub fn own_world(&self) -> Result<OwnWorld, Error> {
        self.own_world_under(&Control::default())
    }

    /// [`Self::own_world`], where `control` can watch and stop the search for tuned steps.
    pub fn own_world_under(&self, control: &Control) -> Result<OwnWorld, Error> {
        OwnWorld::new(self, control).map_err(|error| self.located(error))
    }
}

impl OwnWorld {
    fn new(experiment: &Experiment, control: &Control) -> Result<Self, Error> {
        let mut plan = Plan::unanalysed(experiment, experiment.shared())?;
        plan.check_simulated(false)?;
        plan.analyse(Depth::BeforeRun, control)?;
        let (mut plan, mut runs) = (Arc::new(plan), Vec::new());
        tuning::tune(&mut plan, control)?;
        let Origin { series, format_1_fingerprint, .. } = plan.origin();
        for (position, series) in plan.positions().zip(series) {
            for repeat in 0..series.repeats {
                let in_format_1 = format!(
                    "{}/run{}",
                    format_1_fingerprint.as_deref().unwrap_or_default(),
                    runs.len()
                );
                runs.push(OwnRun::new(
                    plan.clone(),
                    position,
                    repeat,
                    [series.run_name(repeat), in_format_1],
                )?);
            }
        }
        Ok(Self { plan, runs })
    }

    /// What is known of each case, with the steps chosen and any warnings.
    pub fn analyses(&self) -> &[Analysis] {
        self.plan.analyses()
    }

    /// [Advances](OwnRun::advance) every run to its end. One that cannot go on has
    /// [failed](crate::Status::Failed); it is an error only if all have.
    pub fn run(&mut self) -> Result<Results, Error> {
        for run in &mut self.runs {
            if let Err(error) = run.advance(u64::MAX) {
                run.fail(error.to_string());
            }
        }
        unless_all_failed(self.results())
    }

    /// For each case on a table with `problem.observed`, what encodes the rows that are observed.
    pub fn designs(&self) -> Vec<Option<Arc<ModelDesign>>> {
        self.plan.designs()
    }

    /// One for each case, algorithm and repeat, in that order.
    pub fn runs(&self) -> &[OwnRun] {
        &self.runs
    }

    /// [`Self::runs`], to advance them.
    pub fn runs_mut(&mut self) -> &mut [OwnRun] {
        &mut self.runs
    }

    /// What the runs have come to so far.
    pub fn results(&self) -> Results {
        let all = self
            .runs
            .iter()
            .map(OwnRun::outcome)
            .fold(PartialResults::default(), PartialResults::merge);
        let results = self.plan.results(&self.plan.analyses, all);
        let hashed =
            |prefix| with_outcome(prefix, results.cases.iter().flat_map(|case| &case.runs));
        let origin = Origin {
            fingerprint: hashed(&results.origin.fingerprint),
            format_1_fingerprint: results.origin.format_1_fingerprint.as_deref().map(hashed),
            series: Vec::new(),
            own_metrics: results.origin.own_metrics.clone(),
            iterations: self.runs.iter().map(OwnRun::iteration).max().unwrap_or(0),
        };
        Results { origin, ..results }
    }
}
