//! The check of an automatic step, and the search for a better one where it blows up or crawls.

use pfd_algo::Step;

use super::{Pilot, Target, Trial};
use crate::theory::decaying;

/// The share of the scale within which a pilot bears theory out, and that at which a search is content.
const NEAR: [f64; 2] = [0.04, 0.002];
/// Another step must bring a pilot this many times nearer, so that luck does not choose it.
const GAIN: f64 = 1.25;
/// A pilot that is shorter favours steps that a real run would regret, so it can only lower one.
const LEAST_FOR_GROWTH: u64 = 4000;
const MOST_CANDIDATES: usize = 20;
/// How often a step that blows up is cut.
const MOST_CUTS: i32 = 20;
/// The weights of a pilot's last octaves in its score, from the end.
const OCTAVES: [f64; 4] = [0.55, 0.15, 0.15, 0.15];
/// The moves of a [`Rule`], as powers of 3.
const DIRECTIONS: [Rule; 6] =
    [[0.0, 1.0], [0.0, -1.0], [1.0, 0.0], [-1.0, 0.0], [1.0, 1.0], [0.0, -0.5]];

/// a₀, and the first step.
type Rule = [f64; 2];

/// Pilots of one algorithm, all of one length.
pub(crate) struct Search<'a> {
    pub pilot: &'a dyn Pilot,
    pub target: Target<'a>,
    pub horizon: u64,
    /// The share of the way that is not worth waiting for.
    pub spared: f64,
    /// Whether an unlucky batch can throw a run off for good, so that one pilot proves little.
    pub is_fragile: bool,
}

impl Search<'_> {
    /// The step that theory has `proposed`, or a better one. `None` if every one blows up.
    pub fn checked(mut self, proposed: Step) -> Option<Step> {
        let Step::Decaying { a0, a1 } = proposed else { return Some(proposed) };
        let cut =
            |[a0, first]: Rule, by: f64| (0..MOST_CUTS).map(move |k| [a0, first / by.powi(k)]);
        let scored = |rule| Some((rule, self.distance(rule)?));
        let (mut rule, distance) = cut([a0, a0 / a1], 4.0).find_map(scored)?;
        if distance > NEAR[0] + self.spared && !self.target.limits.is_empty() {
            let usual = std::mem::replace(&mut self.target.near, NEAR[1]);
            rule = self.improved(rule, distance);
            self.target.near = usual;
        }
        cut(rule, 2.0).find(|&rule| self.has_room(rule)).map(|[a0, first]| decaying(a0, first))
    }

    /// A pattern search in a₀ and the first step, which goes on in a direction for as long as that pays.
    fn improved(&self, mut best: Rule, mut distance: f64) -> Rule {
        let directions =
            if self.horizon >= LEAST_FOR_GROWTH { &DIRECTIONS[..] } else { &DIRECTIONS[1..2] };
        let (mut tried, mut failures, mut direction) = (vec![best], 0, 0);
        while distance > 2.0 * NEAR[1] + self.spared
            && failures < directions.len()
            && tried.len() <= MOST_CANDIDATES
        {
            let candidate = [0, 1].map(|k| best[k] * 3f64.powf(directions[direction][k]));
            let is_alike = |old: &Rule| (0..2).all(|k| (old[k] / candidate[k] - 1.0).abs() < 0.01);
            let is_new = !tried.iter().any(is_alike);
            tried.extend(is_new.then_some(candidate));
            // A pilot that has hardly begun its way shows a gain only in the part that it has covered.
            let gains = |&less: &f64| {
                less * GAIN < distance
                    || less < distance && 1.0 - less > 1.5 * (1.0 - distance).abs()
            };
            match is_new.then(|| self.distance(candidate)).flatten().filter(gains) {
                Some(less) => (best, distance, failures) = (candidate, less, 0),
                None => (failures, direction) = (failures + 1, (direction + 1) % directions.len()),
            }
        }
        best
    }

    /// The geometric mean over the last octaves of a pilot's distance from its limit, as a share of
    /// the scale. `None` if it blows up.
    fn distance(&self, [a0, first]: Rule) -> Option<f64> {
        let (trial, target) = (self.trial(decaying(a0, first), 0, self.horizon)?, &self.target);
        let of_octave = |(octave, weight): (usize, f64)| {
            let end = (self.horizon >> octave).min(trial.iterations());
            (trial.distance(target, end / 2..end) / target.scale()).max(target.near).powf(weight)
        };
        Some(OCTAVES.into_iter().enumerate().map(of_octave).product())
    }

    /// Whether steps of twice the size hold too, on other draws: once in full, and at the start several times.
    fn has_room(&self, [a0, first]: Rule) -> bool {
        let length = |attempt| if attempt == 1 { self.horizon } else { self.horizon / 16 };
        let holds = |attempt| self.trial(decaying(2.0 * a0, 2.0 * first), attempt, length(attempt));
        !self.is_fragile || (1..=16).all(|attempt| holds(attempt).is_some())
    }

    fn trial(&self, step: Step, attempt: u64, iterations: u64) -> Option<Trial> {
        Trial::run(self.pilot, Some(step), attempt, iterations, &self.target)
            .filter(|trial| !trial.blew_up)
    }
}
