//! Where a descending method is headed and how large a step it bears, and the verdict on its own step.

use pfd_algo::{Optimizer, Step};
use pfd_core::Bounds;

use crate::analysis::MOST_LISTED;
use crate::dynamics::{Critical, Dynamics};
use crate::flow::{Basins, Course, End};
use crate::forecast::{Forecast, Proof};
use crate::method::Steps;
use crate::pilot::{Search, Target, Trial, horizon};
use crate::theory::{Game, auto_step};
use crate::{
    Algorithm, Analysis, Caveat, Iteration, Limit, Setting, Subject, Verdict, Warning, adam, finite,
};

/// The most agents for whom a game with exposure is solved.
const MOST_PLAYERS: usize = 500;
/// The share of the way that an automatic step may leave for good, in directions that change no prediction.
const FLAT_LEFT: f64 = 0.1;
/// The step, times the curvature, from which one rare iteration can undo a run.
const MOST_OVERSHOOT: f64 = 10.0;

/// One algorithm whose theory is a descent, in one setting.
pub(crate) struct Descent<'s, 'a> {
    subject: &'a Subject<'a>,
    setting: &'a Setting<'a>,
    algorithm: &'s Algorithm<'s>,
    dynamics: &'s Dynamics<'s, 'a>,
    basins: &'s Basins,
    limit: Limit,
    iteration: Iteration,
    settles_with_small_steps: Option<bool>,
    /// The rate at which a unit of step closes in on the limit, if that is known.
    margin: Option<f64>,
    /// The step below which it is expected to be stable.
    safe_step: f64,
    /// The critical step, if there is an answer for exactly this method and setting.
    critical: Option<Critical>,
    curvature: f64,
}

impl<'s, 'a> Descent<'s, 'a> {
    /// `dynamics` are those around the static point for a method that ends there, and else around the stable one.
    pub fn new(
        analysis: &Analysis,
        algorithm: &'s Algorithm<'s>,
        dynamics: &'s Dynamics<'s, 'a>,
        basins: &'s Basins,
        (limit, safe_step, iteration): (Limit, f64, Iteration),
    ) -> Self {
        let (subject, setting) = (dynamics.subject, dynamics.setting);
        let end = basins.course.as_ref().map(Course::end);
        let margin_at_rest = if let Some(End::Rests(margin)) = end { finite(margin) } else { None };
        let (attracts, margin) = match limit {
            Limit::StaticPoint => (dynamics.around.attracts, dynamics.around.margin()),
            Limit::StablePoint => {
                (dynamics.around.attracts.or(analysis.greedy_converges), dynamics.around.margin())
            }
            Limit::Optimum => (analysis.optimum.as_ref().map(|_| true), margin_at_rest),
            Limit::Equilibrium => (None, None),
        };
        let settles_with_small_steps = match end {
            Some(End::Rests(_)) => Some(true),
            Some(End::Escapes) => Some(false),
            Some(End::Unknown) => attracts.filter(|attracts| !attracts),
            None => attracts,
        };
        // The heaviest agent sets the curvature, but not for one θ, nor where weights play no part.
        let is_spared = matches!(iteration, Iteration::Averaged | Iteration::Alone);
        let heaviest = if is_spared { subject.heaviest_agent() } else { 1.0 };
        let mut descent = Self {
            subject,
            setting,
            algorithm,
            dynamics,
            basins,
            limit,
            iteration,
            settles_with_small_steps,
            margin: margin.map(|margin| margin * setting.activity(algorithm)),
            safe_step: safe_step / algorithm.gain(),
            critical: None,
            curvature: dynamics.batch_curvature(algorithm.batch) / heaviest * algorithm.gain(),
        };
        let beta = algorithm.optimizer.momentum();
        let is_linear_momentum = beta > 0.0 && !descent.is_nonlinear() && descent.is_undisturbed();
        descent.critical = match iteration {
            Iteration::Averaged if is_linear_momentum => dynamics
                .around
                .margin()
                .map(|_| Critical { step: (1.0 + beta) * safe_step, is_bound: false }),
            Iteration::OnNetwork if is_linear_momentum => dynamics.critical_with_momentum(beta),
            _ if !descent.is_exact() => None,
            Iteration::Averaged => {
                dynamics.around.margin().map(|_| Critical { step: safe_step, is_bound: false })
            }
            Iteration::OnNetwork => {
                algorithm.step.and_then(|step| dynamics.critical_for(step.at(1)))
            }
            Iteration::Alone | Iteration::Other => None,
        };
        descent
    }

    /// Whether users are behind the decisions. Those who never see one are not.
    fn lags(&self) -> bool {
        self.limit != Limit::StaticPoint && self.setting.lag(self.algorithm, 1.0) > 0.0
    }

    /// Whether the linear theory describes this very method in this very setting.
    pub fn is_exact(&self) -> bool {
        self.algorithm.optimizer == Optimizer::Plain && self.is_undisturbed()
    }

    /// Whether it would, but for the optimizer.
    fn is_undisturbed(&self) -> bool {
        let is_exposed = self.limit != Limit::StaticPoint && self.setting.exposure.is_some();
        match self.iteration {
            Iteration::OnNetwork => self.setting.changes.is_none() && !is_exposed && !self.lags(),
            Iteration::Averaged | Iteration::Alone => !self.lags(),
            Iteration::Other => false,
        }
    }

    /// Fills in the `verdict` on its own step, or on the automatic one.
    pub fn judge(mut self, verdict: &mut Verdict) {
        if self.algorithm.optimizer.is_adaptive() {
            (verdict.limit, verdict.step_is_automatic) =
                (self.limit, self.algorithm.step.is_none());
            verdict.step = self.algorithm.step.or_else(|| Some(self.auto_step()));
            return verdict.caveats.push(Caveat::RescaledGradients);
        }
        if self.limit == Limit::Equilibrium {
            verdict.equilibrium = self.solve_game();
            verdict
                .caveats
                .extend(self.settles_with_small_steps.is_none().then_some(Caveat::UnsolvedGame));
        }
        let step = self.algorithm.step.unwrap_or_else(|| self.auto_step());
        let hazard = self.hazard(step);
        if let Some(hazard) = hazard {
            self.settles_with_small_steps = None;
            verdict.caveats.push(hazard);
        }
        (verdict.limit, verdict.step) = (self.limit, Some(step));
        verdict.step_is_automatic = self.algorithm.step.is_none();
        verdict.warnings = self.warnings();
        verdict.expected_to_settle = self.settles(step, &verdict.warnings);
        verdict.caveats.extend(
            (self.critical.is_none() && !self.is_exact()).then_some(Caveat::NoCriticalStep),
        );
        let spares_flat = verdict.step_is_automatic && self.rate_without_flat_direction().is_some();
        verdict.caveats.extend(spares_flat.then_some(Caveat::FlatDirection));
        verdict.follows_linear_theory = self.is_exact()
            && self.iteration == Iteration::OnNetwork
            && self.dynamics.mixing.is_none();
        if hazard == Some(Caveat::LastingOutage) {
            return;
        }
        let forecast = Forecast {
            basins: self.basins,
            target: Target::new(self.subject, self.basins),
            pilot: self.algorithm.pilot.as_deref(),
            step,
            iterations: self.algorithm.rounds.unwrap_or(self.setting.iterations),
            activity: self.setting.activity(self.algorithm),
            exact_work: self.subject.pass_work,
            is_bounded: self.subject.bounds != Bounds::NONE,
        };
        let is_risky = |warning: &Warning| matches!(warning, Warning::PastNoiseLimit { .. });
        let proof = match self.settles_with_small_steps {
            _ if hazard.is_some() || verdict.warnings.iter().any(is_risky) => Proof::Impossible,
            Some(true) if step.at(1) <= self.safe_step => Proof::OnCourse,
            _ => Proof::Arrives,
        };
        forecast.complete(verdict, proof);
        // Smaller steps do not calm a gossip that diverges.
        verdict.limit_theta.take_if(|_| hazard == Some(Caveat::LargeConsensusStep));
        if verdict.expected_to_settle == Some(true) && verdict.follows_linear_theory {
            verdict.network_dominates_until =
                self.dynamics.network_dominates_until(step, self.algorithm.batch);
        }
    }

    /// Solves the game of independent agents where that can be done, and returns its equilibrium.
    fn solve_game(&mut self) -> Option<Vec<f64>> {
        let (Subject { problem, bounds, .. }, exposure) = (self.subject, self.setting.exposure);
        let game = (exposure.is_none() || problem.agents() <= MOST_PLAYERS)
            .then(|| Game::of(*problem, exposure))??;
        if game.margin <= 0.0 {
            // An agent with a problem of its own that pushes it outwards ends on a bound, if it has both.
            let held = exposure.is_none() && !self.subject.can_explode();
            let settles = (held || *bounds == Bounds::NONE).then_some(held);
            self.settles_with_small_steps = settles.or(self.settles_with_small_steps);
            return None;
        }
        let gain = self.algorithm.gain();
        (self.margin, self.safe_step) = (Some(game.margin * gain), game.critical_step / gain);
        let inside = game.equilibrium.iter().all(|&theta| bounds.clip(theta) == theta);
        // Without exposure each agent has a problem of its own, and stops at a bound that is in its way.
        let is_solved = inside || exposure.is_none();
        self.settles_with_small_steps = is_solved.then_some(true).or(self.settles_with_small_steps);
        self.critical = (inside && self.is_exact())
            .then_some(Critical { step: game.critical_step, is_bound: false });
        is_solved.then(|| {
            game.equilibrium.iter().take(MOST_LISTED).map(|&theta| bounds.clip(theta)).collect()
        })
    }

    /// Whether a pilot comes to the first of the attractors and stays, rather than go on to another.
    pub fn stays_at_first_limit(&self) -> bool {
        let target = Target::new(self.subject, self.basins);
        let step = self.algorithm.step.unwrap_or_else(|| self.proposed_step());
        let trial = |pilot| Trial::run(pilot, Some(step), 0, horizon(pilot)?, &target);
        let trial = self.algorithm.pilot.as_deref().and_then(trial).filter(|trial| !trial.blew_up);
        trial.is_some_and(|trial| {
            trial.path.last().is_some_and(|last| target.nearest(&last.1).0 == 0)
        })
    }

    /// The step that theory proposes, as far as pilots bear it out.
    pub fn auto_step(&self) -> Step {
        let (proposed, target) = (self.proposed_step(), Target::new(self.subject, self.basins));
        let checked = || {
            let pilot = self
                .algorithm
                .pilot
                .as_deref()
                .filter(|_| self.settles_with_small_steps != Some(false))?;
            // The gradient of the risk grows with θ even where that of the loss is bounded.
            let can_explode = self.subject.can_explode()
                || self.limit == Limit::Optimum && self.subject.bounds.width().is_infinite();
            let is_fragile = can_explode && (self.is_nonlinear() || self.algorithm.probes);
            let spared = self.rate_without_flat_direction().map_or(0.0, |_| FLAT_LEFT);
            Search { pilot, target, horizon: horizon(pilot)?, spared, is_fragile }.checked(proposed)
        };
        checked().unwrap_or(proposed)
    }

    /// The rate that sets a₀, where a direction that changes no prediction is far slower than the rest.
    /// That direction then counts only as far as it makes up much of the way.
    fn rate_without_flat_direction(&self) -> Option<f64> {
        let (course, activity) =
            (self.basins.course.as_ref()?, self.setting.activity(self.algorithm));
        let of_loss = course
            .rate_of_loss()
            .filter(|rate| rate * activity > 10.0 * self.margin.unwrap_or(f64::INFINITY))?;
        let rate = activity * of_loss.min(2.0 * 10f64.ln() / course.time_to_leave(FLAT_LEFT)?);
        // A margin can also be small because the reaction undoes the curvature, and then predictions do change.
        let is_flat =
            |margin: f64| self.dynamics.around.least_curvature() * activity < 3.0 * margin;
        (rate > 2.0 * self.margin? && is_flat(self.margin?)).then_some(rate)
    }

    /// The rate that sets a₀, which is usually the margin.
    fn rate_for_step(&self) -> f64 {
        let activity = self.setting.activity(self.algorithm);
        let margin = self.rate_without_flat_direction().or(self.margin);
        let margin =
            margin.unwrap_or_else(|| activity * self.dynamics.around.scale(self.algorithm.batch));
        // The way to a limit can be far slower than the margin there suggests, above all on a bound.
        let time = self.basins.course.as_ref().and_then(|course| course.time_to_leave(FLAT_LEFT));
        let of_way = time.map(|time| -activity * FLAT_LEFT.ln() / time);
        of_way.filter(|&rate| rate < margin / 3.0).unwrap_or(margin)
    }

    fn proposed_step(&self) -> Step {
        let Self { setting, algorithm, dynamics, safe_step, curvature, .. } = *self;
        let margin = self.rate_for_step();
        if algorithm.optimizer.is_adaptive() {
            let gap = if algorithm.uses_network { setting.spectrum.gap() } else { 1.0 };
            let target = Target::new(self.subject, self.basins);
            return adam::proposed_step(self.subject, &target, margin, algorithm.batch, gap);
        }
        let mut step = auto_step(margin, safe_step, curvature);
        // Momentum is a lag too. It does harm only where errors turn as they shrink, or others lag.
        let gain = algorithm.gain();
        let is_harmless =
            !self.is_nonlinear() && self.is_undisturbed() && dynamics.mixing.is_none();
        let of_momentum = if is_harmless { 0.0 } else { gain - 1.0 };
        // Users who lag push back late, so θ must not get far ahead of them. Growing rounds make the
        // lag depend on the step in turn, which a few passes settle.
        if setting.lag(algorithm, 1.0) + of_momentum > 0.0 {
            let feedback = dynamics.around.feedback_strength();
            for _ in 0..10 {
                let Step::Decaying { a1, .. } = step else { break };
                let patient = 1.0 / (feedback * gain * (setting.lag(algorithm, a1) + of_momentum));
                step = auto_step(margin, safe_step.min(patient), curvature);
            }
        }
        step
    }

    /// What keeps the tests at the limit from vouching for the whole run.
    fn hazard(&self, step: Step) -> Option<Caveat> {
        let may_explode = self.settles_with_small_steps == Some(true) && self.subject.can_explode();
        let may_be_unstable_alone = || {
            self.limit != Limit::StaticPoint
                && self.subject.own_problem().affine().is_none_or(|affine| {
                    affine.feedbacks.iter().any(|feedback| affine.hessian + feedback < 0.0)
                })
        };
        let pushes_one_way = self.algorithm.pushes && self.dynamics.circling_gap().is_some();
        match self.setting.changes_for(self.algorithm) {
            _ if self.algorithm.consensus_step.is_some_and(|eta| eta.value() > eta.automatic) => {
                Some(Caveat::LargeConsensusStep)
            }
            Some(changes) if changes.has_lasting_outage => Some(Caveat::LastingOutage),
            Some(changes) if changes.has_outage && pushes_one_way => Some(Caveat::OneWayOutage),
            Some(_) if self.overshoots_in_dips(step) => Some(Caveat::VanishingDenominator),
            Some(changes) if may_explode && changes.learns_alone && may_be_unstable_alone() => {
                Some(Caveat::RiskyOutage)
            }
            _ => {
                let is_tried = self.algorithm.step.is_none()
                    && self.algorithm.pilot.as_deref().and_then(horizon).is_some();
                (self.algorithm.probes && may_explode && !is_tried)
                    .then_some(Caveat::UnboundedProbes)
            }
        }
    }

    /// Whether a pushing agent's step γ/v can still be far too large when a tenth of the run is over.
    fn overshoots_in_dips(&self, step: Step) -> bool {
        let Some(mixing) = self.dynamics.mixing else { return false };
        // A step that is far below the usual one avoids the dips only by standing still.
        let tenth = self.setting.iterations / 10 + 1;
        let usual = |margin| auto_step(margin, self.safe_step, self.curvature).at(tenth);
        let late = step.at(tenth).max(self.margin.map_or(0.0, usual));
        let late = late * self.curvature / mixing.greatest_pace();
        self.settles_with_small_steps == Some(true)
            && !self.subject.bounds.width().is_finite()
            && mixing.lowest_dip(self.setting.iterations).is_some_and(|v| late > MOST_OVERSHOOT * v)
    }

    /// Whether gradients are more than a line in θ and the deployment, so that samples differ in curvature.
    fn is_nonlinear(&self) -> bool {
        self.subject.problem.affine().is_none()
    }

    fn warnings(&self) -> Vec<Warning> {
        let Some(step) = self.algorithm.step else { return Vec::new() };
        let too_large =
            self.critical.filter(|critical| step.at(1) >= critical.step).map(|critical| {
                match critical.is_bound {
                    true => Warning::PastSafeStep { safe_step: critical.step },
                    false => Warning::PastCriticalStep { critical_step: critical.step },
                }
            });
        let noise_limit = 2.0 / self.curvature;
        let overshoots =
            self.subject.can_explode() && self.is_nonlinear() && step.at(1) > noise_limit;
        let too_small = match (step, self.margin) {
            (Step::Decaying { a0, .. }, Some(margin)) if a0 * margin <= 0.5 => {
                Some(Warning::TooSmallForRate { least_a0: 0.5 / margin })
            }
            _ => None,
        };
        [too_large, overshoots.then_some(Warning::PastNoiseLimit { noise_limit }), too_small]
            .into_iter()
            .flatten()
            .collect()
    }

    fn settles(&self, step: Step, warnings: &[Warning]) -> Option<bool> {
        if !self.settles_with_small_steps? {
            return Some(false);
        }
        let is_constant = matches!(step, Step::Constant(_));
        let untested = self.algorithm.step.is_some() && self.critical.is_none();
        let doubtful = untested
            && (is_constant && !self.is_exact()
                || step.at(1) > self.safe_step
                || self.lags() && self.is_nonlinear());
        match warnings.iter().find(|warning| !matches!(warning, Warning::TooSmallForRate { .. })) {
            Some(Warning::PastCriticalStep { .. }) if is_constant => Some(false),
            // A decaying step becomes small enough in the end, but the run may have exploded by then.
            warning
                if (warning.is_some() || doubtful)
                    && (is_constant || self.subject.can_explode()) =>
            {
                None
            }
            _ => Some(true),
        }
    }
}
