//! Where one run of a descending method will stand when it ends, from its flow and a pilot.

use std::ops::Range;

use pfd_algo::Step;
use pfd_core::vector::squared_distance;

use crate::flow::Basins;
use crate::pilot::{Pilot, Target, Trial, constant_step_limit, horizon};
use crate::{Caveat, Verdict, Warning};

/// The share of the way that may be left without a warning.
pub(crate) const MOST_LEFT: f64 = 0.2;
/// The pilots that must all blow up before a run is expected to.
const WITNESSES: u64 = 3;
/// The short pilots that try whether chance leads to another limit.
const RIVALS: u64 = 24;
/// One of them has run away at this many times the size of all known points.
const RUNAWAY: f64 = 30.0;
/// The greatest share that a warning gives.
const MOST_SHARE: f64 = 1e6;

/// One run, whose step is chosen and whose `verdict` holds what theory says.
pub(crate) struct Forecast<'a> {
    pub basins: &'a Basins,
    pub target: Target<'a>,
    pub pilot: Option<&'a dyn Pilot>,
    pub step: Step,
    pub iterations: u64,
    /// The mean factor on an agent's gradient.
    pub activity: f64,
    /// The nanoseconds of an iteration with exact gradients.
    pub exact_work: f64,
    pub is_bounded: bool,
}

/// What a pilot must show to turn a theory without an answer into a "yes".
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Proof {
    /// That it follows the flow.
    OnCourse,
    /// That it gets near the limit.
    Arrives,
    /// Nothing would do: one pilot cannot vouch for what a rare batch or a late outage may do.
    Impossible,
}

impl Forecast<'_> {
    pub fn complete(mut self, verdict: &mut Verdict, proof: Proof) {
        if verdict.expected_to_settle != Some(false) {
            self.add_bias(verdict);
        }
        let trial = self.trial(0, 1);
        if let Some(trial) = &trial {
            self.revise(verdict, trial, proof);
        }
        if verdict.expected_to_settle == Some(true) && !self.target.limits.is_empty() {
            self.try_rivals(verdict, trial.as_ref());
        }
        // The fixed point of a constant step is a limit only if it attracts.
        let is_decaying = !matches!(self.step, Step::Constant(_));
        if verdict.expected_to_settle.unwrap_or(is_decaying) {
            verdict.limit_theta = self.target.limits.first().cloned();
        }
        if verdict.expected_to_settle == Some(true) && verdict.limit_theta.is_some() {
            verdict.warnings.extend(self.shortfall(trial.as_ref()));
        }
    }

    /// A pilot of at most this part of its greatest length, and no longer than the run.
    fn trial(&self, attempt: u64, part: u64) -> Option<Trial> {
        let iterations = self.iterations.min(horizon(self.pilot?)? / part);
        Trial::run(self.pilot?, Some(self.step), attempt, iterations, &self.target)
    }

    fn add_bias(&mut self, verdict: &mut Verdict) {
        let (Step::Constant(step), Some(limit)) = (self.step, self.target.limits.first_mut())
        else {
            return;
        };
        match self.pilot.and_then(|pilot| constant_step_limit(pilot, step, limit, self.exact_work))
        {
            Some(biased) => *limit = biased,
            None => verdict.caveats.push(Caveat::UnknownBias),
        }
    }

    /// Lets the pilot overrule theory where the two differ.
    fn revise(&self, verdict: &mut Verdict, trial: &Trial, proof: Proof) {
        match verdict.expected_to_settle {
            Some(false)
                if (self.target.limits.is_empty() || self.basins.escapes())
                    && trial.has_settled(&self.target) =>
            {
                verdict.expected_to_settle = None;
                verdict.caveats.push(Caveat::SlowEscape);
            }
            // Bounds can hold a step that is past the critical one.
            Some(false) if self.is_bounded && trial.has_settled(&self.target) => {
                verdict.expected_to_settle = None
            }
            Some(false) => {}
            _ if trial.blew_up => {
                let blows_up = |attempt| self.trial(attempt, 1).is_some_and(|trial| trial.is_lost);
                let is_certain = trial.is_lost && (1..WITNESSES).all(blows_up);
                verdict.expected_to_settle = is_certain.then_some(false);
                verdict.warnings.push(Warning::PilotDiverged { iteration: trial.iterations() });
            }
            None if proof != Proof::Impossible && !self.target.limits.is_empty() => {
                let last = trial.iterations();
                let off = match proof {
                    Proof::OnCourse => self.excess(trial).0,
                    _ => trial.distance(&self.target, last / 2..last),
                };
                let is_noise = proof == Proof::OnCourse && trial.is_noisy(&self.target);
                verdict.expected_to_settle =
                    (is_noise || off <= MOST_LEFT * self.target.scale()).then_some(true);
            }
            _ => {}
        }
    }

    /// How far the flow is from its limit after this iteration.
    fn left(&self, iteration: u64) -> f64 {
        let Some(course) = self.basins.course.as_ref().filter(|course| course.limit().is_some())
        else {
            return 0.0;
        };
        let time = self.activity * self.step.sum_to(iteration);
        squared_distance(&course.at(time), &course.at(f64::INFINITY)).sqrt()
    }

    /// The warning, if the run ends far from its limit.
    fn shortfall(&self, trial: Option<&Trial>) -> Option<Warning> {
        // Large steps can outrun the flow.
        let reached = trial
            .map(|trial| trial.distance(&self.target, trial.iterations() / 2..trial.iterations()));
        let (left, scale) =
            (self.left(self.iterations).min(reached.unwrap_or(f64::INFINITY)), self.target.scale());
        // A start that is the limit but for rounding has no way to go.
        let share_left = left / self.left(0).max(1e-6 * scale);
        let (excess, is_noise) = trial.map_or((0.0, false), |trial| self.excess(trial));
        let share_off = (left.hypot(excess) / scale).min(MOST_SHARE);
        if share_left <= MOST_LEFT && share_off > MOST_LEFT && is_noise {
            return Some(Warning::TooNoisy { share_off });
        }
        let share_left = share_left.max(share_off);
        (share_left > MOST_LEFT).then_some(Warning::TooShort { share_left })
    }

    /// How much farther than the flow the run will be from its limit, by carrying the pilot's excess
    /// on to the run's end, and whether that is noise rather than slowness.
    fn excess(&self, trial: &Trial) -> (f64, bool) {
        let last = trial.iterations();
        let root_mean_square = |iterations: Range<u64>, weight: &dyn Fn(u64) -> f64| {
            let records = trial.between(iterations);
            let of_record = |(iteration, theta): &(u64, Vec<f64>)| {
                let excess = self.target.nearest(theta).1.powi(2) - self.left(*iteration).powi(2);
                excess.max(0.0) * weight(*iteration)
            };
            (records.iter().map(of_record).sum::<f64>() / records.len().max(1) as f64).sqrt()
        };
        if trial.is_noisy(&self.target) {
            // The variance of θ̄ is proportional to the step.
            let shrinkage = |iteration| self.step.at(self.iterations) / self.step.at(iteration);
            return (root_mean_square(last / 6..last, &shrinkage), true);
        }
        // A smooth excess goes on falling as it has, in the time of the steps.
        let [early, late] =
            [last / 4..last / 2, last / 2..last].map(|part| root_mean_square(part, &|_| 1.0));
        let time = |iteration| self.step.sum_to(iteration);
        let spans = (time(self.iterations) - time(3 * last / 4))
            / (time(3 * last / 4) - time(3 * last / 8));
        (if late < early { late * (late / early).powf(spans) } else { late }, false)
    }

    /// Where the start may be near another basin, tries whether chance takes a run there: the `first` pilot, or a shorter one.
    fn try_rivals(&self, verdict: &mut Verdict, first: Option<&Trial>) {
        let (target, mut ends_elsewhere) = (&self.target, false);
        let rivals = if target.limits.len() > 1 || self.basins.has_escape { RIVALS } else { 0 };
        for attempt in 0..rivals {
            let last = match attempt {
                0 => first.and_then(|trial| trial.path.last().cloned()),
                _ => self.trial(attempt, 8).and_then(|mut trial| trial.path.pop()),
            };
            let (Some((iteration, end)), Some(course)) = (last, &self.basins.course) else {
                ends_elsewhere = target.limits.len() > 1;
                break;
            };
            let (nearest, distance) = target.nearest(&end);
            if self.basins.has_escape && (distance.is_nan() || distance > RUNAWAY * target.size) {
                verdict.expected_to_settle = None;
                return verdict.warnings.push(Warning::PilotDiverged { iteration });
            }
            // A run that has not got far is nearest to any of them.
            let on_course = course.at(self.activity * self.step.sum_to(iteration));
            ends_elsewhere |= nearest != 0 && nearest != target.nearest(&on_course).0;
        }
        verdict.warnings.extend(ends_elsewhere.then_some(Warning::MayEndElsewhere));
    }
}
