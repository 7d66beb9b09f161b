//! The verdict on repeated retraining: its radius near a stable point, and its first rounds from the start.

use pfd_core::solve::StablePoint;
use pfd_core::vector::squared_distance;

use crate::forecast::MOST_LEFT;
use crate::pilot::{Pilot, Target, Trial};
use crate::{Caveat, Verdict, Warning, finite};

/// The nanoseconds that its rounds may take, and the least and the most of them.
const BUDGET: u64 = 200_000_000;
const ROUNDS: [u64; 2] = [16, 1000];

/// One run of retraining.
pub(crate) struct Rounds<'a> {
    /// The stable point that the start is taken to lead to, with this method's radius.
    pub root: Option<StablePoint>,
    /// The stable point next to some θ, with this method's radius.
    pub root_near: &'a dyn Fn(&[f64]) -> Option<StablePoint>,
    pub target: Target<'a>,
    pub pilot: Option<&'a dyn Pilot>,
    pub rounds: u64,
}

impl Rounds<'_> {
    pub fn judge(mut self, verdict: &mut Verdict) {
        // A pilot ends once it is at one of these, which shows nothing if that point repels.
        let converging = self.root.iter().filter(|root| root.retraining_converges());
        self.target.limits = converging.map(|root| root.theta.clone()).collect();
        let affordable = |pilot: &dyn Pilot| (BUDGET / pilot.work().max(1)).min(ROUNDS[1]);
        let pilot = self.pilot.filter(|&pilot| affordable(pilot) >= ROUNDS[0]);
        let length = |pilot| affordable(pilot).min(self.rounds.max(ROUNDS[0]));
        let trial = pilot.and_then(|pilot| Trial::run(pilot, None, 0, length(pilot), &self.target));
        // Retraining can jump to another stable point than the one that small steps lead to.
        let end = trial.as_ref().filter(|trial| !trial.blew_up).and_then(|trial| trial.path.last());
        let reached = end.and_then(|(_, theta)| (self.root_near)(theta));
        let root = reached.filter(StablePoint::retraining_converges).or(self.root.take());
        verdict.retraining_radius = root.as_ref().and_then(|root| finite(root.retraining_radius));
        verdict.expected_to_settle =
            root.as_ref().map(StablePoint::retraining_converges).or(verdict.expected_to_settle);

        let limit = root.filter(StablePoint::retraining_converges);
        self.target.limits = Vec::from_iter(limit.iter().map(|limit| limit.theta.clone()));
        let share_left = limit.as_ref().and_then(|limit| self.share_left(limit, trial.as_ref()));
        if let Some((limit, share_left)) = limit.zip(share_left) {
            verdict.limit_theta = Some(limit.theta);
            verdict
                .warnings
                .extend((share_left > MOST_LEFT).then_some(Warning::TooShort { share_left }));
        } else if let Some(trial) = trial {
            let looks_settled = trial.has_settled(&self.target);
            verdict.expected_to_settle = (!looks_settled).then_some(false);
            verdict.caveats.push(if looks_settled {
                Caveat::SlowEscape
            } else {
                Caveat::SeenInPilot
            });
        }
    }

    /// The share of the way to a locally attracting `limit` that the run leaves; `None` if it does not get nearer.
    fn share_left(&self, limit: &StablePoint, trial: Option<&Trial>) -> Option<f64> {
        let Some(trial) = trial else {
            return Some(limit.retraining_radius.powf(self.rounds as f64));
        };
        let (last, scale) = (trial.iterations(), self.target.scale());
        let distance = |theta: &[f64]| squared_distance(theta, &limit.theta).sqrt();
        let farthest =
            |rounds| trial.between(rounds).iter().map(|at| distance(&at.1)).fold(0.0, f64::max);
        let left = farthest(self.rounds.min(last) - 1..self.rounds.min(last)) / scale;
        if trial.blew_up {
            return None;
        } else if left <= 1e-6 {
            return Some(left);
        }
        let quarter = last / 4;
        let fall = farthest(last - quarter..last) / farthest(last - 2 * quarter..last - quarter);
        let quarters_left = self.rounds.saturating_sub(last) as f64 / quarter as f64;
        (fall < 1.0 - 1e-4).then(|| left * fall.powf(quarters_left))
    }
}
