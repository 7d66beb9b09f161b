//! The automatic step where there is no limit to measure a pilot against, so that its loss must judge it.

use std::collections::HashMap;

use pfd_algo::Step;
use pfd_core::At;

use super::trial;
use crate::pilot::Pilot;
use crate::theory::decaying;
use crate::{Limit, Subject};

/// a₁: the iterations in which the step halves.
const DELAY: f64 = 2000.0;
/// The ratio of one candidate to the next.
const RATIO: f64 = 3.0;
/// The candidates are the proposed step times these powers of the ratio.
const POWERS: [i32; 2] = [-16, 3];
/// The most moves down that are made for a lower loss alone.
const MOST_REFINEMENTS: i32 = 5;
/// The share of the loss that a larger step must gain, since a short pilot favours it anyway.
const GAIN: f64 = 0.03;
/// The records before the last that count in a pilot's risk, so that a noisy step cannot win by a lucky end.
const EARLIER_RECORDS: usize = 3;

/// The automatic step that begins at about `first`.
pub(super) fn beginning_at(first: f64) -> Step {
    decaying(DELAY * first, first)
}

/// Pilots of one algorithm, on a ladder of first steps.
pub(super) struct Search<'a> {
    subject: &'a Subject<'a>,
    pilot: &'a dyn Pilot,
    limit: Limit,
    proposed: f64,
    /// By the power of the ratio; `None` where the pilot blew up.
    ends: HashMap<i32, Option<End>>,
}

/// Where a pilot ended.
#[derive(Clone)]
struct End {
    /// One agent's θ. Unlike the mean, it shows noise and disagreement in full.
    theta: Vec<f64>,
    risk: f64,
}

impl<'a> Search<'a> {
    pub fn new(
        subject: &'a Subject<'a>,
        pilot: &'a dyn Pilot,
        limit: Limit,
        proposed: f64,
    ) -> Self {
        Self { subject, pilot, limit, proposed, ends: HashMap::new() }
    }

    /// The first step that does best, and of which the next larger does not blow up either.
    pub fn best(mut self) -> f64 {
        let [least, most] = POWERS;
        let holding = (least..=0).rev().find(|&power| self.end(power).is_some()).unwrap_or(least);
        let mut power = holding;
        while power < most && self.is_better(power + 1, power, GAIN) {
            power += 1;
        }
        let refined = holding - MOST_REFINEMENTS;
        while (refined + 1..=holding).contains(&power) && self.is_better(power - 1, power, 0.0) {
            power -= 1;
        }
        power -= i32::from(self.end(power + 1).is_none());
        self.first_step(power)
    }

    fn first_step(&self, power: i32) -> f64 {
        self.proposed * RATIO.powi(power)
    }

    fn end(&mut self, power: i32) -> Option<End> {
        if !self.ends.contains_key(&power) {
            let step = beginning_at(self.first_step(power));
            let trial = trial(self.subject, self.pilot, step, 0, u64::MAX);
            let end = trial.filter(|trial| !trial.blew_up).map(|trial| {
                let earlier = trial.path.iter().rev().skip(1).take(EARLIER_RECORDS);
                let late = Vec::from_iter(earlier.map(|at| &at.1).chain([&trial.first_decision]));
                let total: f64 = late.iter().map(|theta| self.loss(theta, theta)).sum();
                End { risk: total / late.len() as f64, theta: trial.first_decision }
            });
            self.ends.insert(power, end.filter(|end| end.risk.is_finite()));
        }
        self.ends[&power].clone()
    }

    /// Whether one pilot ends with a risk that is lower than another's by this `share`.
    fn is_better(&mut self, power: i32, than: i32, share: f64) -> bool {
        let Some((own, other)) = self.end(power).zip(self.end(than)) else { return false };
        let to_beat = other.risk - share * other.risk.abs();
        // The way to a stable point can raise the risk, and a step must not win by staying behind. So
        // its model must also do better on the users whom the other has met.
        let seeks_stability = matches!(self.limit, Limit::StablePoint | Limit::Equilibrium);
        let is_smaller = power < than;
        own.risk < to_beat
            && !(seeks_stability && is_smaller && self.loss(&own.theta, &other.theta) >= to_beat)
    }

    fn loss(&self, theta: &[f64], deployed: &[f64]) -> f64 {
        let (problem, strength) =
            (self.subject.problem, f64::from(self.limit != Limit::StaticPoint));
        problem.loss_at(&At::new(0..problem.agents(), theta, deployed, strength))
    }
}
