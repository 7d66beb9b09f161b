//! Verdicts from samples, for a case whose users are simulated.

use pfd_algo::Step;
use pfd_analysis::sampled::{self, Answer, Probe, Simulated, World};
use pfd_analysis::{Analysis, Depth};
use pfd_core::Problem;

use super::built::Case;
use crate::error::Error;
use crate::problem::BuiltProblem;

impl Case {
    /// Whether an analysis of this `depth` probes its simulated users, for want of exact
    /// expectations. Before a run it does only for an automatic step.
    pub fn probes_simulation(&self, depth: Depth) -> bool {
        let mut each = self.settings.algorithms.iter().zip(&self.profiles);
        let wants_step =
            each.any(|(algorithm, profile)| profile.has_step && algorithm.step.is_none());
        self.problem.sampled().is_some()
            && self.problem.exact().is_none()
            && self.check_size_for_probes().is_ok()
            && (depth == Depth::Full || wants_step)
    }

    pub(super) fn check_size_for_probes(&self) -> Result<(), pfd_core::Error> {
        sampled::check_size(self.agents(), self.start.len())
    }
}

/// [`super::analyze`] from the samples of the cases' users alone, whatever else their problem knows.
/// The cases must have one seed too. It ends with an error soon after it `is_stopped`.
pub fn analyze_samples(
    cases: &[&Case],
    depth: Depth,
    is_stopped: &dyn Fn() -> bool,
) -> Result<Vec<Analysis>, Error> {
    analyze_samples_under(cases, &[], depth, is_stopped)
}

/// The same, where any `steps` take the place of the algorithms' own.
pub(super) fn analyze_samples_under(
    cases: &[&Case],
    steps: &[Option<Step>],
    depth: Depth,
    is_stopped: &dyn Fn() -> bool,
) -> Result<Vec<Analysis>, Error> {
    let Some((first, problem)) =
        cases.first().and_then(|first| Some((first, first.problem.sampled()?)))
    else {
        return super::world::analyze_own_world_under(cases, steps, depth);
    };
    first.check_size_for_probes().map_err(|error| Error::Input(error.to_string()))?;
    let world = Stoppable::new(problem, &*first.problem, is_stopped);
    let unreactive = first.problem.unreactive();
    let unreactive =
        unreactive.and_then(|own| Some(Stoppable::new(own.sampled()?, own, is_stopped)));
    let unreactive = unreactive.as_ref().map(|world| world as &dyn World);
    let mut analyses = super::analysis::analyze_worlds(cases, steps, &world, unreactive, depth)?;
    for analysis in &mut analyses {
        analysis.sensitivity = first.sensitivities.as_ref().map_or(0.0, |each| each.average());
    }
    Ok(analyses)
}

struct Stoppable<'a> {
    world: Simulated<'a>,
    is_stopped: &'a dyn Fn() -> bool,
}

impl<'a> Stoppable<'a> {
    fn new(
        sampled: &'a dyn Problem,
        problem: &'a dyn BuiltProblem,
        is_stopped: &'a dyn Fn() -> bool,
    ) -> Self {
        let mut world = Simulated::new(sampled);
        world.parts = problem.loss().zip(problem.population());
        world.agent_weights = problem.agent_weights();
        let stated = problem.cost_for(sampled.agents()).per_sample as f64;
        world.nanoseconds_per_sample = world.nanoseconds_per_sample.max(stated);
        Self { world, is_stopped }
    }
}

impl World for Stoppable<'_> {
    fn agents(&self) -> usize {
        self.world.agents()
    }

    fn dimension(&self) -> usize {
        self.world.dimension()
    }

    fn has_loss(&self) -> bool {
        self.world.has_loss()
    }

    fn nanoseconds_per_call(&self) -> f64 {
        self.world.nanoseconds_per_call()
    }

    fn answer(&self, probe: &Probe) -> Result<Answer, pfd_core::Error> {
        if (self.is_stopped)() {
            return Err(pfd_core::Error::Failed("the analysis was stopped".into()));
        }
        self.world.answer(probe)
    }
}
