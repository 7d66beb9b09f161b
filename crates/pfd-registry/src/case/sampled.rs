//! Verdicts from samples, for a case whose users are simulated.

use pfd_analysis::sampled::{self, Answer, Probe, Simulated, World};
use pfd_analysis::{Analysis, Depth};

use super::built::Case;
use crate::error::Error;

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
    let Some((first, problem)) =
        cases.first().and_then(|first| Some((first, first.problem.sampled()?)))
    else {
        return super::analyze_own_world(cases, depth);
    };
    first.check_size_for_probes().map_err(|error| Error::Input(error.to_string()))?;
    let mut world = Simulated::new(problem);
    world.parts = first.problem.loss().zip(first.problem.population());
    world.agent_weights = first.problem.agent_weights();
    let stated = first.problem.cost_for(first.agents()).per_sample as f64;
    world.nanoseconds_per_sample = world.nanoseconds_per_sample.max(stated);
    let mut analyses = super::analyze_world(cases, &Stoppable { world, is_stopped }, depth)?;
    for analysis in &mut analyses {
        analysis.sensitivity = first.sensitivities.as_ref().map_or(0.0, |each| each.average());
    }
    Ok(analyses)
}

struct Stoppable<'a> {
    world: Simulated<'a>,
    is_stopped: &'a dyn Fn() -> bool,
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
