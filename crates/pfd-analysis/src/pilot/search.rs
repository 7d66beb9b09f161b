//! The check of an automatic step, and the search for a better one where it blows up or crawls.

use pfd_algo::Step;

use super::{Pilot, Target, Trial};
use crate::theory::decaying;

/// Another step must bring a pilot this many times nearer, so that luck does not choose it.
const GAIN: f64 = 1.25;
/// A pilot that is shorter favours steps that a real run would regret, so it can only lower one.
const LEAST_FOR_GROWTH: u64 = 4000;
const MOST_CANDIDATES: usize = 14;
/// How often a step that blows up is quartered.
const MOST_CUTS: usize = 20;
/// The octaves at the end of a pilot on which it is judged.
const OCTAVES: u32 = 4;

/// a₀, and the first step.
type Rule = [f64; 2];

/// Pilots of one algorithm, all of one length.
pub(crate) struct Search<'a> {
    pub pilot: &'a dyn Pilot,
    pub target: &'a Target<'a>,
    pub horizon: u64,
    /// A pilot that stays within this share of the scale is as good as any.
    pub near: f64,
    /// Whether an unlucky batch can throw a run off for good, so that one pilot proves little.
    pub is_fragile: bool,
}

impl Search<'_> {
    /// The step that theory `proposes`, or a better one. `None` if every one blows up.
    pub fn checked(&self, proposed: Step) -> Option<Step> {
        let Step::Decaying { a0, a1 } = proposed else { return Some(proposed) };
        let cut = |[a0, first]: Rule, by: f64| {
            (0..MOST_CUTS as i32).map(move |k| [a0, first / by.powi(k)])
        };
        let scored = |rule| Some((rule, self.distance(rule)?));
        let rule = self.improved(cut([a0, a0 / a1], 4.0).find_map(scored)?);
        cut(rule, 2.0).find(|&rule| self.has_room(rule)).map(|[a0, first]| decaying(a0, first))
    }

    /// A pattern search in a₀ and the first step, which goes on in a direction for as long as that pays.
    fn improved(&self, (mut best, mut distance): (Rule, f64)) -> Rule {
        let directions: &[Rule] = match self.horizon {
            LEAST_FOR_GROWTH.. => {
                &[[1.0, 3.0], [1.0, 1.0 / 3.0], [3.0, 1.0], [1.0 / 3.0, 1.0], [3.0, 3.0]]
            }
            _ => &[[1.0, 0.25]],
        };
        let (mut tried, mut failures, mut direction) = (vec![best], 0, 0);
        while distance > self.near && failures < directions.len() && tried.len() <= MOST_CANDIDATES
        {
            let candidate = [0, 1].map(|k| best[k] * directions[direction][k]);
            let is_alike = |old: &Rule| (0..2).all(|k| (old[k] / candidate[k] - 1.0).abs() < 0.01);
            let is_new = !tried.iter().any(is_alike);
            tried.extend(is_new.then_some(candidate));
            match is_new.then(|| self.distance(candidate)).flatten() {
                Some(less) if less * GAIN < distance => {
                    (best, distance, failures) = (candidate, less, 0)
                }
                _ => (failures, direction) = (failures + 1, (direction + 1) % directions.len()),
            }
        }
        best
    }

    /// The geometric mean over the last octaves of a pilot's distance from its limit, as a share of
    /// the scale. `None` if it blows up.
    fn distance(&self, [a0, first]: Rule) -> Option<f64> {
        let trial = self.trial(decaying(a0, first), 0, self.horizon)?;
        let of_octave = |octave: u32| {
            let end = (self.horizon >> octave).min(trial.iterations());
            (trial.distance(self.target, end / 2..end) / self.target.scale())
                .max(self.near / 2.0)
                .ln()
        };
        Some(((0..OCTAVES).map(of_octave).sum::<f64>() / f64::from(OCTAVES)).exp())
    }

    /// Whether steps of twice the size hold too, on other draws: once in full, and at the start several times.
    fn has_room(&self, [a0, first]: Rule) -> bool {
        let length = |attempt| if attempt == 1 { self.horizon } else { self.horizon / 16 };
        let holds = |attempt| self.trial(decaying(2.0 * a0, 2.0 * first), attempt, length(attempt));
        !self.is_fragile || (1..=16).all(|attempt| holds(attempt).is_some())
    }

    fn trial(&self, step: Step, attempt: u64, iterations: u64) -> Option<Trial> {
        Trial::run(self.pilot, Some(step), attempt, iterations, self.target)
            .filter(|trial| !trial.blew_up)
    }
}
