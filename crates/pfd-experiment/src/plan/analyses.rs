//! The analysis of a plan's cases.

use indexmap::IndexMap;
use pfd_analysis::{Analysis, Depth};
use pfd_registry::case::{self, Case};

use super::Plan;
use crate::control::Control;
use crate::error::Error;
use crate::experiment::Experiment;
use crate::models::Models;

impl Experiment {
    /// Says what will happen in each case, without running it.
    pub fn analyze(&self) -> Result<Vec<Analysis>, Error> {
        self.analyze_under(&Control::default())
    }

    /// [`Self::analyze`], which `control` can stop between cases.
    pub fn analyze_under(&self, control: &Control) -> Result<Vec<Analysis>, Error> {
        Ok(Plan::new(self, Depth::Full, control).map_err(|error| self.located(error))?.analyses)
    }

    /// [`Self::analyze_under`] from samples alone, even of a problem with exact expectations.
    pub fn analyze_samples_under(&self, control: &Control) -> Result<Vec<Analysis>, Error> {
        Ok(self.sampled_plan(control)?.analyses)
    }

    /// [`Self::analyze_under`], or if it is `sampled` [`Self::analyze_samples_under`], with the models at
    /// the points that it finds.
    pub fn analyze_with_models(
        &self,
        sampled: bool,
        control: &Control,
    ) -> Result<(Vec<Analysis>, Models), Error> {
        let plan = match sampled {
            true => self.sampled_plan(control)?,
            false => Plan::new(self, Depth::Full, control).map_err(|error| self.located(error))?,
        };
        let models = Models::of_analyses(&plan.analyses, &plan.designs());
        Ok((plan.analyses, models))
    }

    fn sampled_plan(&self, control: &Control) -> Result<Plan, Error> {
        let analyses = || {
            let mut plan = Plan::unanalysed(self, self.shared())?;
            plan.check_simulated(self.inputs.world.is_none())?;
            plan.analyse_with(Depth::Full, control, |_| true).map(|()| plan)
        };
        analyses().map_err(|error| self.located(error))
    }
}

impl Plan {
    /// Cases that share a problem share its analysis.
    pub(crate) fn analyse(&mut self, depth: Depth, control: &Control) -> Result<(), Error> {
        let is_probed = |case: &Case| case.probes_world(depth) || case.probes_simulation(depth);
        self.analyse_with(depth, control, is_probed)
    }

    fn analyse_with(
        &mut self,
        depth: Depth,
        control: &Control,
        is_probed: impl Fn(&Case) -> bool + Sync,
    ) -> Result<(), Error> {
        let mut groups = IndexMap::<_, Vec<usize>>::new();
        for (position, case) in self.cases.iter().enumerate() {
            let seed_of_probes = is_probed(case).then_some(case.settings.seed);
            groups.entry((case.problem_key(), seed_of_probes)).or_default().push(position);
        }
        let groups = Vec::from_iter(groups.into_values());
        let analyse = |group: &[usize]| {
            let cases = Vec::from_iter(group.iter().map(|&at| &self.cases[at]));
            vec![match is_probed(cases[0]) {
                true => case::analyze_samples(&cases, depth, &|| control.is_stopped()),
                false => Ok(case::analyze(&cases, depth)),
            }]
        };
        let each =
            control.analyse_each(&groups, analyse)?.into_iter().collect::<Result<Vec<_>, _>>();
        let each =
            each.map_err(
                |error| if control.is_stopped() { Error::Interrupted } else { error.into() },
            )?;
        let mut analyses =
            Vec::from_iter(groups.concat().into_iter().zip(each.into_iter().flatten()));
        analyses.sort_by_key(|&(position, _)| position);
        for (position, mut analysis) in analyses {
            let case = &self.cases[position];
            // Verdicts on a world are worth having even if they give no step.
            let needs_steps = depth == Depth::BeforeRun || case.world().is_none();
            for algorithm in (0..case.profiles.len()).filter(|&at| case.profiles[at].has_step) {
                if case.settings.algorithms[algorithm].tuned.is_some() {
                    let awaited = case.await_tuning(algorithm, &mut analysis);
                    awaited.or_else(|refusal| if needs_steps { Err(refusal) } else { Ok(()) })?;
                } else if needs_steps {
                    case.required(algorithm, analysis.algorithms[algorithm].step)?;
                }
            }
            self.analyses.push(Analysis { case: self.swept[position].clone(), ..analysis });
        }
        if depth == Depth::BeforeRun { self.check_targets() } else { Ok(()) }
    }
}
