//! One pilot run, and what it shows.

use std::ops::Range;

use pfd_algo::Step;
use pfd_core::vector::{norm, squared_distance};

use super::Pilot;
use crate::flow::Basins;
use crate::settling::scatter;
use crate::{Subject, has_settled};

const RECORDS_PER_OCTAVE: f64 = 8.0;
/// A pilot has blown up at this many times its target's size, and is stopped at the second.
const BLOWN_UP: [f64; 2] = [1e6, 1e12];
/// One with a step does not end early before so many iterations.
const LEAST_ITERATIONS: u64 = 512;

/// Where a run starts, and where it may end.
pub(crate) struct Target<'a> {
    pub start: &'a [f64],
    /// The limit that is expected, then any others. Empty if nothing attracts.
    pub limits: Vec<Vec<f64>>,
    /// The size of all that is known to matter, and at least 1.
    pub size: f64,
    /// A pilot ends early once it stays within this share of the [scale](Self::scale).
    pub near: f64,
}

impl<'a> Target<'a> {
    pub fn new(subject: &'a Subject, basins: &Basins) -> Self {
        let size = basins.size.max(norm(&subject.start)).max(1.0);
        Self { start: &subject.start, limits: basins.attractors.clone(), size, near: 0.02 }
    }

    /// The length of the way to the expected limit or, if that is more, of the limit itself.
    pub fn scale(&self) -> f64 {
        let of = |limit: &Vec<f64>| squared_distance(self.start, limit).sqrt().max(norm(limit));
        self.limits.first().map(of).filter(|&scale| scale > 0.0).unwrap_or(self.size)
    }

    /// The position of the limit that is nearest to θ, and the distance to it.
    pub fn nearest(&self, theta: &[f64]) -> (usize, f64) {
        let distances = self.limits.iter().map(|limit| squared_distance(theta, limit).sqrt());
        distances.enumerate().min_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or((0, f64::INFINITY))
    }
}

/// The path of one pilot.
pub(crate) struct Trial {
    step: Option<Step>,
    /// θ̄ at rising iterations: evenly spaced in their logarithm, or without a step at each.
    pub path: Vec<(u64, Vec<f64>)>,
    /// The first agent's θ at the end.
    pub first_decision: Vec<f64>,
    /// Whether it blew up, or the method failed. A decaying step may have brought it back.
    pub blew_up: bool,
    /// Whether it ended so.
    pub is_lost: bool,
}

impl Trial {
    /// Runs for `iterations`, or until the outcome is plain.
    pub fn run(
        pilot: &dyn Pilot,
        step: Option<Step>,
        attempt: u64,
        iterations: u64,
        target: &Target,
    ) -> Option<Self> {
        let mut run = pilot.run(step, attempt)?;
        let (path, first_decision) = Default::default();
        let mut trial = Self { step, path, first_decision, blew_up: false, is_lost: false };
        let ratio = if step.is_some() { RECORDS_PER_OCTAVE.recip().exp2() } else { 1.0 };
        // Noise can be far larger than the limit, and the first move shows it.
        let mut size = target.size;
        while run.iteration() < iterations && !trial.has_arrived(target) {
            let next = (run.iteration() + 1).max((run.iteration() as f64 * ratio) as u64);
            let has_failed = run.advance_to(next.min(iterations)).is_err() || run.diverged();
            let largest = run.decisions().values().fold(0.0, |most, value| value.abs().max(most));
            if next == 1 {
                size = size.max(largest / step.map_or(1.0, |step| step.at(1).max(1.0)));
            }
            trial.is_lost = has_failed || largest > BLOWN_UP[0] * size;
            trial.blew_up |= trial.is_lost;
            trial.path.push((run.iteration(), run.decisions().mean()));
            if has_failed || largest > BLOWN_UP[1] * size {
                break;
            }
        }
        trial.first_decision = run.decisions()[0].to_vec();
        Some(trial)
    }

    pub fn iterations(&self) -> u64 {
        self.path.last().map_or(0, |last| last.0)
    }

    /// The records after the first of these iterations, up to and with the second.
    pub fn between(&self, iterations: Range<u64>) -> &[(u64, Vec<f64>)] {
        let after = |iteration| self.path.partition_point(|record| record.0 <= iteration);
        &self.path[after(iterations.start)..after(iterations.end)]
    }

    /// Whether scatter, and no smooth approach, makes up much of its distance in its second half.
    pub fn is_noisy(&self, target: &Target) -> bool {
        let half = self.iterations() / 2..self.iterations();
        let timed = self.between(half.clone()).iter().map(|(at, theta)| (*at as f64, &theta[..]));
        scatter(&Vec::from_iter(timed)) > 0.25 * self.distance(target, half)
    }

    /// The root mean square of the distance from the nearest limit in these iterations.
    pub fn distance(&self, target: &Target, iterations: Range<u64>) -> f64 {
        let records = self.between(iterations);
        let sum: f64 = records.iter().map(|record| target.nearest(&record.1).1.powi(2)).sum();
        (sum / records.len().max(1) as f64).sqrt()
    }

    fn has_arrived(&self, target: &Target) -> bool {
        let (share, least) =
            if self.step.is_some() { (target.near, LEAST_ITERATIONS) } else { (1e-6, 2) };
        let last = self.iterations();
        last >= least && self.distance(target, last / 2..last) <= share * target.scale()
    }

    /// What the run's own `settled` would be, if it were this pilot.
    pub fn has_settled(&self, target: &Target) -> bool {
        let path =
            Vec::from_iter(self.path.iter().map(|(iteration, theta)| (*iteration, &theta[..])));
        !self.is_lost && has_settled(target.start, self.step, &path)
    }
}
