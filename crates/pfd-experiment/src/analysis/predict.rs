//! The verdict on one algorithm in its setting, with its warnings and what it does not cover.

use pfd_algo::Step;
use pfd_algo::theory::retraining_radius;
use pfd_core::solve::StablePoint;

use super::limits::Dynamics;
use super::outlook::Outlook;
use super::{Analysis, Caveat, Forecast, Warning, finite};
use crate::settings::{Algorithm, Kind};
use crate::system::System;

pub(super) struct Predictor<'a> {
    pub system: &'a System,
    pub root: Option<&'a StablePoint>,
    pub greedy: Dynamics<'a>,
    pub unreactive: Dynamics<'a>,
}

impl Predictor<'_> {
    /// The root, with the radius of retraining under `damping` and the users' inertia.
    pub fn retrained(&self, damping: f64) -> Option<StablePoint> {
        let mut root = self.root?.clone();
        let inertia = self.system.settings.response.inertia;
        if (damping > 0.0 || inertia > 0.0) && !root.free.is_empty() {
            let problem = self.system.model.problem();
            root.retraining_radius = retraining_radius(problem, &root, damping, inertia).ok()?;
        }
        Some(root)
    }

    pub fn forecast(&self, analysis: &Analysis, algorithm: &Algorithm) -> Forecast {
        let mut forecast = Forecast { algorithm: algorithm.name.clone(), ..Forecast::default() };
        let (changes, kind) = (&self.system.settings.network.changes, algorithm.kind);
        forecast.caveats.extend(
            (changes.key().is_some() && !kind.uses_network()).then_some(Caveat::IgnoresNetwork),
        );
        if let Kind::Retraining { damping, .. } = kind {
            let root = self.retrained(damping);
            let converges = root.as_ref().map(StablePoint::retraining_converges);
            return Forecast {
                expected_to_settle: converges.or(analysis.retraining_converges),
                retraining_radius: root.and_then(|root| finite(root.retraining_radius)),
                ..forecast
            };
        }

        let dynamics = if kind == Kind::Dsgd { &self.unreactive } else { &self.greedy };
        let mut outlook = self.outlook(analysis, algorithm, dynamics);
        if kind == Kind::Independent {
            forecast.equilibrium = self.play(&mut outlook, algorithm);
            forecast
                .caveats
                .extend(outlook.settles_with_small_steps.is_none().then_some(Caveat::UnsolvedGame));
        }
        if let Some(hazard) = self.hazard(kind, outlook.settles_with_small_steps) {
            outlook.settles_with_small_steps = None;
            forecast.caveats.push(hazard);
        }
        let step = algorithm.step.unwrap_or_else(|| self.auto_step(&outlook, algorithm, dynamics));
        forecast.warnings = self.warnings(&outlook, algorithm);
        forecast.expected_to_settle = self.verdict(&outlook, algorithm, step, &forecast.warnings);
        forecast.caveats.extend(
            (outlook.critical.is_none() && !self.is_exact(algorithm))
                .then_some(Caveat::NoCriticalStep),
        );
        if forecast.expected_to_settle == Some(true)
            && !kind.seeks_optimum()
            && kind != Kind::Independent
        {
            forecast.warnings.extend(self.too_short(dynamics, step, kind));
        }
        if self.is_exact(algorithm)
            && kind.uses_network()
            && forecast.expected_to_settle == Some(true)
        {
            forecast.network_dominates_until =
                dynamics.network_dominates_until(step, algorithm.batch);
        }
        Forecast {
            limit: outlook.limit,
            step: Some(step),
            step_is_automatic: algorithm.step.is_none(),
            ..forecast
        }
    }

    /// What `step = "auto"` gives a method that mixes over the network.
    pub fn suggested_step(&self, analysis: &Analysis, algorithm: &Algorithm) -> Step {
        self.auto_step(&self.outlook(analysis, algorithm, &self.greedy), algorithm, &self.greedy)
    }

    /// What keeps the tests at the limit from vouching for the whole run.
    fn hazard(&self, kind: Kind, settles: Option<bool>) -> Option<Caveat> {
        let (changes, problem) =
            (&self.system.settings.network.changes, self.system.model.problem());
        let may_explode = settles == Some(true) && self.can_explode();
        let learns_alone =
            changes.outages.iter().any(|outage| !outage.asleep) && kind != Kind::Dsgd;
        let unstable_alone = || {
            problem.affine().is_none_or(|affine| {
                affine.feedbacks.iter().any(|feedback| affine.hessian + feedback < 0.0)
            })
        };
        let hazards = [
            (kind.uses_network() && changes.has_lasting_outage(), Caveat::LastingOutage),
            (
                kind.uses_network() && may_explode && learns_alone && unstable_alone(),
                Caveat::RiskyOutage,
            ),
            (kind.probes() && may_explode, Caveat::UnboundedProbes),
        ];
        hazards.into_iter().find_map(|(applies, caveat)| applies.then_some(caveat))
    }

    fn too_short(&self, dynamics: &Dynamics, step: Step, kind: Kind) -> Option<Warning> {
        let iterations = self.system.settings.iterations as f64;
        let travelled = match step {
            Step::Constant(step) => step * iterations,
            Step::Decaying { a0, a1 } => a0 * (iterations / (a1 + 0.5)).ln_1p(),
        };
        let share_left = (-dynamics.approach_rate()? * travelled * self.activity(kind)).exp();
        (share_left > 0.1).then_some(Warning::TooShort { share_left })
    }

    pub fn can_explode(&self) -> bool {
        !self.system.model.problem().has_bounded_gradients()
            && !self.system.settings.bounds.width().is_finite()
    }

    fn warnings(&self, outlook: &Outlook, algorithm: &Algorithm) -> Vec<Warning> {
        let Some(step) = algorithm.step else { return Vec::new() };
        let too_large =
            outlook.critical.filter(|critical| step.at(1) >= critical.step).map(|critical| {
                match critical.is_bound {
                    true => Warning::PastSafeStep { safe_step: critical.step },
                    false => Warning::PastCriticalStep { critical_step: critical.step },
                }
            });
        let noise_limit = 2.0 / outlook.curvature;
        let rows_overshoot =
            self.can_explode() && self.system.model.table().is_some() && step.at(1) > noise_limit;
        let too_small = match (step, outlook.margin) {
            (Step::Decaying { a0, .. }, Some(margin)) if a0 * margin <= 0.5 => {
                Some(Warning::TooSmallForRate { least_a0: 0.5 / margin })
            }
            _ => None,
        };
        [too_large, rows_overshoot.then_some(Warning::PastNoiseLimit { noise_limit }), too_small]
            .into_iter()
            .flatten()
            .collect()
    }

    fn verdict(
        &self,
        outlook: &Outlook,
        algorithm: &Algorithm,
        step: Step,
        warnings: &[Warning],
    ) -> Option<bool> {
        if !outlook.settles_with_small_steps? {
            return Some(false);
        }
        let is_constant = matches!(step, Step::Constant(_));
        let untested = algorithm.step.is_some() && outlook.critical.is_none();
        let lags = self.lag(algorithm, 1.0) > 0.0 && algorithm.kind != Kind::Dsgd;
        let doubtful = untested
            && (is_constant && !self.is_exact(algorithm)
                || step.at(1) > outlook.cautious_step
                || lags && self.system.model.table().is_some());
        match warnings.iter().find(|warning| !matches!(warning, Warning::TooSmallForRate { .. })) {
            Some(Warning::PastCriticalStep { .. }) if is_constant => Some(false),
            // A decaying step becomes small enough in the end, but the run may have exploded by then.
            warning if (warning.is_some() || doubtful) && (is_constant || self.can_explode()) => {
                None
            }

            _ => Some(true),
        }
    }
}
