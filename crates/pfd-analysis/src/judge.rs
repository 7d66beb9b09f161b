//! From a problem's points to the verdicts in each of its settings.

use std::ptr;
use std::sync::Arc;

use pfd_algo::Optimizer;
use pfd_core::solve::{self, StablePoint};
use rayon::prelude::*;

use crate::descent::Descent;
use crate::directed::{analyze_skewed, without_skewed};
use crate::dynamics::Dynamics;
use crate::flow::{Basins, Flow, is_same_point};
use crate::memo::Memo;
use crate::neighborhood::Neighborhood;
use crate::pilot::Target;
use crate::points::Points;
use crate::retraining::Rounds;
use crate::{
    Algorithm, Analysis, Caveat, Depth, Limit, Local, Setting, Subject, Theory, Verdict, finite,
};

/// The analysis of each setting. What depends on the problem alone is worked out once, and no
/// setting's analysis depends on which others there are.
pub fn analyze(subject: &Subject, settings: &[Setting], depth: Depth) -> Vec<Analysis> {
    if subject.has_hidden_layers {
        return crate::hidden_layers::analyze(subject, settings, depth);
    }
    let unskewed = Vec::from_iter(settings.iter().map(without_skewed));
    let mut analyses = analyze_alike(subject, &unskewed, depth);
    analyses.par_iter_mut().zip(settings).for_each(|(analysis, setting)| {
        analyze_skewed(subject, setting, depth, analysis);
    });
    analyses
}

/// [`analyze`] for algorithms that all weigh the agents as the subject does.
pub(crate) fn analyze_alike(
    subject: &Subject,
    settings: &[Setting],
    depth: Depth,
) -> Vec<Analysis> {
    let points = Points::of(subject, depth);
    let (root, unreactive) = (points.root.as_ref(), points.unreactive.as_ref());
    let around_root = Neighborhood::new(subject, root, unreactive);
    let around_static = Neighborhood::new(subject, unreactive, None);
    let (radii, basins) = (Memo::default(), Memo::default());
    let of_setting = |setting| {
        let greedy = Dynamics::new(&around_root, setting, depth);
        let unreactive = Dynamics::new(&around_static, setting, Depth::BeforeRun);
        let judge = Judge {
            root,
            stable: &points.basins,
            basins: &basins,
            radii: &radii,
            greedy,
            unreactive,
        };
        let seeks_optimum = |algorithm| {
            matches!(judge.theory(algorithm), Theory::Descent { limit: Limit::Optimum, .. })
        };
        judge.complete(points.analysis(setting, setting.algorithms.iter().any(seeks_optimum)))
    };
    // The first goes alone, so that the others find what they share already worked out.
    let Some((first, others)) = settings.split_first() else { return Vec::new() };
    let mut analyses = vec![of_setting(first)];
    analyses.par_extend(others.par_iter().with_max_len(1).map(of_setting));
    analyses
}

/// One setting, with the dynamics around its stable point and around its static one.
struct Judge<'s, 'a> {
    root: Option<&'a StablePoint>,
    /// The flow of greedy deployment.
    stable: &'a Arc<Basins>,
    /// The other flows, by what they seek and by the address of any exposure that they feel.
    basins: &'s Memo<(Limit, Option<usize>), Arc<Basins>>,
    /// The retraining radius, by damping and inertia.
    radii: &'s Memo<[f64; 2], Option<f64>>,
    greedy: Dynamics<'s, 'a>,
    unreactive: Dynamics<'s, 'a>,
}

impl Judge<'_, '_> {
    fn complete(&self, mut analysis: Analysis) -> Analysis {
        let setting = self.greedy.setting;
        if let Some(root) = self.retrained(0.0) {
            analysis.retraining_radius = finite(root.retraining_radius);
            analysis.retraining_converges = Some(root.retraining_converges());
        }
        analysis.algorithms =
            setting.algorithms.iter().map(|algorithm| self.verdict(&analysis, algorithm)).collect();

        let reference = Algorithm {
            name: "",
            theory: Arc::new(|local| local.greedy_on_network()),
            step: None,
            optimizer: Optimizer::Plain,
            consensus_step: None,
            batch: setting.algorithms.first().map_or(1.0, |first| first.batch),
            lazy: None,
            uses_network: true,
            pushes: false,
            probes: false,
            rounds: None,
            pilot: setting.reference.clone(),
        };
        let is_judged_here = !setting.skews(&reference) || self.greedy.subject.unweighted.is_some();
        if is_judged_here
            && let Theory::Descent { limit, safe_step, iteration } = self.theory(&reference)
        {
            let basins = self.basins(&analysis, limit);
            let theory = (limit, safe_step, iteration);
            let descent = Descent::new(&analysis, &reference, &self.greedy, &basins, theory);
            let chosen =
                setting.algorithms.iter().zip(&analysis.algorithms).find(|(algorithm, _)| {
                    let pilots = algorithm.pilot.as_ref().zip(reference.pilot.as_ref());
                    algorithm.step.is_none() && pilots.is_some_and(|(a, b)| Arc::ptr_eq(a, b))
                });
            analysis.suggested_step =
                chosen.and_then(|(_, own)| own.step).or_else(|| Some(descent.auto_step()));
            if let Some(critical) = self.greedy.critical().filter(|_| descent.is_exact()) {
                (analysis.critical_step, analysis.critical_step_is_bound) =
                    (Some(critical.step), critical.is_bound);
            }
        }
        if setting.changes.is_some_and(|changes| changes.has_lasting_outage) {
            analysis.greedy_converges = None;
        }
        analysis
    }

    /// The root, with the radius of retraining under `damping` and the users' inertia.
    fn retrained(&self, damping: f64) -> Option<StablePoint> {
        let mut root = self.root?.clone();
        let (problem, inertia) = (self.greedy.subject.problem, self.greedy.setting.inertia);
        if damping > 0.0 || inertia > 0.0 {
            let radius = || root.damped_radius(problem, damping, inertia).ok();
            root.retraining_radius = self.radii.get([damping, inertia], radius)?;
        }
        Some(root)
    }

    /// The flow towards a `limit`.
    fn basins(&self, analysis: &Analysis, limit: Limit) -> Arc<Basins> {
        let Dynamics { subject, setting, .. } = self.greedy;
        let exposure = setting.exposure.filter(|_| limit == Limit::Equilibrium);
        let point = match limit {
            Limit::StablePoint => return self.stable.clone(),
            Limit::StaticPoint => analysis.static_point.as_deref(),
            Limit::Optimum => analysis.optimum.as_deref(),
            Limit::Equilibrium => None,
        };
        let Some(static_point) = analysis.static_point.as_deref() else { return Arc::default() };
        let known = Vec::from_iter(point.into_iter().chain([static_point]));
        let basins = || {
            Flow::new(subject, limit, exposure, known.iter().copied()).basins(point, &known).into()
        };
        self.basins.get((limit, exposure.map(|exposure| ptr::from_ref(exposure).addr())), basins)
    }

    fn theory(&self, algorithm: &Algorithm) -> Theory {
        let Dynamics { subject, setting, .. } = &self.greedy;
        let own = self.greedy.of(algorithm).zip(self.unreactive.of(algorithm)).map(<[_; 2]>::from);
        (algorithm.theory)(&Local {
            dimension: subject.start.len(),
            least_eigenvalue: setting.spectrum.smallest,
            has_exposure: setting.exposure.is_some(),
            steps: own.as_ref().map_or(&self.greedy, |own| &own[0]),
            unreactive: own.as_ref().map_or(&self.unreactive, |own| &own[1]),
            batch: algorithm.batch,
            consensus_step: algorithm.consensus_step.map_or(1.0, |eta| eta.value()),
        })
    }

    fn verdict(&self, analysis: &Analysis, algorithm: &Algorithm) -> Verdict {
        let mut verdict = Verdict::blank(algorithm, None);
        let is_spared = self.greedy.setting.changes.is_some() && !algorithm.uses_network;
        verdict.caveats.extend(is_spared.then_some(Caveat::IgnoresNetwork));
        match self.theory(algorithm) {
            Theory::Unknown => {
                verdict.step = algorithm.step;
                verdict.caveats.push(Caveat::NoTheory);
            }
            Theory::Retraining { damping } => {
                let Dynamics { subject, setting, .. } = self.greedy;
                let root_near = |theta: &[f64]| {
                    let mut root =
                        solve::stable_point_near(subject.problem, subject.bounds, theta).ok()?;
                    if self.root.is_some_and(|known| is_same_point(&known.theta, &root.theta)) {
                        return self.retrained(damping);
                    }
                    root.retraining_radius =
                        root.damped_radius(subject.problem, damping, setting.inertia).ok()?;
                    Some(root)
                };
                verdict.expected_to_settle = analysis.retraining_converges;
                let rounds = Rounds {
                    root: self.retrained(damping),
                    root_near: &root_near,
                    target: Target::new(subject, self.stable),
                    pilot: algorithm.pilot.as_deref(),
                    rounds: algorithm.rounds.unwrap_or(setting.iterations),
                };
                rounds.judge(&mut verdict);
            }
            Theory::Descent { limit, safe_step, iteration } => {
                let dynamics =
                    if limit == Limit::StaticPoint { &self.unreactive } else { &self.greedy };
                let own = dynamics.of(algorithm);
                let dynamics = own.as_ref().unwrap_or(dynamics);
                let theory = (limit, safe_step, iteration);
                let basins = self.basins(analysis, limit);
                let descent = |basins| Descent::new(analysis, algorithm, dynamics, basins, theory);
                let stalled = basins.stalled();
                let stalled = stalled.as_ref().map(descent).filter(Descent::stays_at_first_limit);
                stalled.unwrap_or_else(|| descent(&basins)).judge(&mut verdict);
            }
        }
        verdict
    }
}
