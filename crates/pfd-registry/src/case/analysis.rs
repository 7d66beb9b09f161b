//! Cases as the analysis sees them.

use std::sync::Arc;

use pfd_algo::Step;
use pfd_analysis::sampled::{self, World};
use pfd_analysis::{Analysis, Caveat, Depth, Setting, Subject, Verdict};
use pfd_core::solve;
use sha2::{Digest, Sha256};

use super::built::Case;
use crate::error::Error;
use crate::keys::{PerAgent, canonical, dotted};
use crate::method::{Batch, Need};
use crate::problem::BuiltProblem;

/// The analysis of each of some cases, which must have the same [`Case::problem_key`].
pub fn analyze(cases: &[&Case], depth: Depth) -> Vec<Analysis> {
    analyze_under(cases, &[], depth)
}

/// The same, where any `steps` take the place of the algorithms' own.
fn analyze_under(cases: &[&Case], steps: &[Option<Step>], depth: Depth) -> Vec<Analysis> {
    let settings = Vec::from_iter(cases.iter().map(|case| case.setting_under(steps)));
    let mut analyses = match cases.first().and_then(|first| first.subject()) {
        Some(subject) => pfd_analysis::analyze(&subject, &settings, depth),
        None => settings
            .iter()
            .map(|setting| Analysis::without_verdicts(setting, cases[0].bounds))
            .collect(),
    };
    for (analysis, case) in analyses.iter_mut().zip(cases) {
        if let Some((exact, smoothed)) = case.problem.exact().zip(case.problem.smoothed()) {
            analysis.allow_for_jumps(exact, smoothed, case.bounds);
        }
    }
    described(analyses, cases)
}

/// [`analyze`] from the samples of a `world` alone, whatever else the cases' problem knows.
pub fn analyze_world(
    cases: &[&Case],
    world: &dyn World,
    depth: Depth,
) -> Result<Vec<Analysis>, Error> {
    analyze_worlds(cases, &[], world, None, depth)
}

/// The same, given the world in which nobody reacts. Without one, users are shown θ = 0 for that.
pub(super) fn analyze_worlds(
    cases: &[&Case],
    steps: &[Option<Step>],
    world: &dyn World,
    unreactive: Option<&dyn World>,
    depth: Depth,
) -> Result<Vec<Analysis>, Error> {
    let Some(first) = cases.first() else { return Ok(Vec::new()) };
    let settings = Vec::from_iter(cases.iter().map(|case| case.setting_under(steps)));
    let mut subject = sampled::Subject::new(world);
    subject.unreactive = unreactive;
    (subject.bounds, subject.start) = (first.bounds, first.start.clone());
    subject.agent_weights = first.problem.agent_weights();
    (subject.seed, subject.effort) = (first.settings.seed, first.probe_effort());
    Ok(described(sampled::analyze(&subject, &settings, depth)?, cases))
}

/// Adds what only the cases know.
fn described(mut analyses: Vec<Analysis>, cases: &[&Case]) -> Vec<Analysis> {
    for (analysis, case) in analyses.iter_mut().zip(cases) {
        let response = &case.settings.response;
        analysis.spread_is_unused =
            response.spread > 0.0 && matches!(response.sensitivity, PerAgent::Named(_));
        analysis.name_agents(case.mixing.agents().names);
        analysis.stable_point = case.stable_point.clone().or(analysis.stable_point.take());
        analysis.critical_sensitivity.take_if(|critical| *critical > case.most_sensitivity());
        let is_approximate = case.problem.shift_is_approximate() && analysis.sensitivity > 0.0;
        for (verdict, algorithm) in analysis.algorithms.iter_mut().zip(&case.settings.algorithms) {
            if is_approximate && algorithm.needs(Need::Shift) {
                verdict.expected_to_settle.take_if(|settles| *settles);
                verdict.limit_theta = None;
                verdict.caveats.push(Caveat::ApproximateShift);
            }
        }
        case.solve_without_reaction(analysis);
        case.problem.describe(analysis);
    }
    analyses
}

impl Case {
    /// Where only the reaction has no exact expectations, replaces the estimates of a world without it.
    fn solve_without_reaction(&self, analysis: &mut Analysis) {
        let unreactive = self
            .problem
            .unreactive()
            .filter(|_| analysis.estimated && self.problem.exact().is_none());
        let Some(exact) = unreactive.and_then(BuiltProblem::exact) else { return };
        if let Ok(point) = solve::static_point(exact, self.bounds) {
            (analysis.risk_without_reaction, analysis.static_point) =
                (Some(exact.risk(&point)), Some(point));
            analysis.intervals.retain(|figure, _| {
                !["static_point", "risk_without_reaction"].contains(&figure.as_str())
            });
        }
    }

    /// The verdicts before a run in which the algorithms take these `steps`, one for each. Probes end with an
    /// error soon after it `is_stopped`.
    pub fn verdicts_under(
        &self,
        steps: &[Option<Step>],
        is_stopped: &dyn Fn() -> bool,
    ) -> Result<Vec<Verdict>, Error> {
        let depth = Depth::BeforeRun;
        let analyses = match self.probes_world(depth) || self.probes_simulation(depth) {
            true => super::sampled::analyze_samples_under(&[self], steps, depth, is_stopped)?,
            false => analyze_under(&[self], steps, depth),
        };
        Ok(analyses.into_iter().flat_map(|analysis| analysis.algorithms).collect())
    }

    fn setting_under(&self, steps: &[Option<Step>]) -> Setting<'_> {
        let mut setting = self.setting();
        setting.algorithms.iter_mut().zip(steps).for_each(|(own, &step)| own.step = step);
        // Its pilots would only check the suggested step, which is no part of a verdict.
        setting.reference.take_if(|_| !steps.is_empty());
        setting
    }

    /// A hash of all that decides its stable point and its optimum.
    pub fn problem_key(&self) -> [u8; 32] {
        let (identity, settings) = (self.problem.identity(), &self.settings);
        let seed = (!identity.covers_seed).then_some(settings.seed);
        let (names, spread) = (self.mixing.agents().names, settings.response.spread);
        let mut hash = Sha256::new_with_prefix(format!(
            "{identity:?} {seed:?} {names:?} {spread} {}",
            self.agents()
        ));
        for (key, value) in dotted(&settings.decisive, 0) {
            let is_of_users = key.starts_with("response.")
                && !["response.inertia", "response.exposure"].contains(&&*key);
            if key == "start"
                || key.starts_with("problem.")
                || key.starts_with("model.")
                || is_of_users
            {
                hash.update(format!("{key}={}\n", canonical(value)));
            }
        }
        for sensitivities in self.sensitivities.iter() {
            hash.update(bytemuck::cast_slice(sensitivities.each()));
            hash.update(sensitivities.average().to_le_bytes());
        }
        hash.finalize().into()
    }

    /// The stable point that a run which came to `theta` has reached, or was heading for.
    pub fn reached_point(&self, analysis: &Analysis, theta: &[f64]) -> Option<Vec<f64>> {
        pfd_analysis::reached_point(self.subject().as_ref(), analysis, theta)
    }

    fn subject(&self) -> Option<Subject<'_>> {
        let mut subject = Subject::new(
            self.problem.smoothed().or(self.problem.exact())?,
            self.sensitivities.as_ref()?,
        );
        (subject.bounds, subject.start) = (self.bounds, self.start.clone());
        subject.reacting = self.reacting.as_ref().and_then(|(problem, unit)| {
            Some((problem.smoothed().or(problem.exact())?, unit.average()))
        });
        subject.agent_weights = self.problem.agent_weights();
        subject.has_hidden_layers = self.problem.has_hidden_layers();
        subject.most_products = self.problem.most_products();
        subject.pass_work = self.usual_work(Batch::Full) as f64;
        Some(subject)
    }

    fn setting(&self) -> Setting<'_> {
        let mut setting = Setting::new(&self.mixing.weights, self.mixing.spectrum);
        setting.changes = self.mixing.time_varying.as_ref().map(|network| network.average);
        [setting.averaging, setting.pushing] =
            [false, true].map(|pushes| self.mixing.directed(pushes).map(|network| &network.theory));
        setting.exposure = self.exposure.as_ref();
        (setting.inertia, setting.iterations) =
            (self.settings.response.inertia, self.settings.iterations);
        let (reference, pilots) = self.pilots();
        setting.reference = reference;
        let algorithms = self.settings.algorithms.iter().zip(&self.profiles).zip(pilots);
        setting.algorithms.extend(algorithms.zip(0..).map(
            |(((algorithm, profile), pilot), position)| pfd_analysis::Algorithm {
                name: &algorithm.name,
                theory: Arc::new(|local| algorithm.method.theory(local)),
                step: algorithm.step,
                optimizer: algorithm.optimizer,
                consensus_step: profile.consensus_step,
                batch: algorithm.batch.size(),
                lazy: algorithm.lazy.as_ref(),
                uses_network: profile.uses_network,
                pushes: profile.pushes,
                probes: algorithm.needs(Need::Probes),
                rounds: Some(self.length(position)),
                pilot,
            },
        ));
        setting
    }
}
