//! Users who are refused move just far enough to be accepted, if they can (Hardt and others, 2016).

use std::ops::Range;

use pfd_core::random::{Stream, uniform};
use pfd_core::{Error, Model, Rows};

use super::wanted::{self, WantedScores};
use super::{Movable, Reactors};
use crate::{
    Dataset, Deployed, Examples, MoveRates, Rate, Rates, Reaction, Smooth, Users, Visitor,
};

/// In a smoothed threshold, users who can gain less score than this move ever more rarely. At θ = 0
/// the moves would otherwise jump, since they depend on θ's direction alone.
const LEAST_REACH: f64 = 1e-3;

/// A user who is refused, and can reach acceptance by a move m with Σ costₖ·mₖ² ≤ εᵢ², makes the
/// cheapest such move. A model that is not linear in x is taken as linear at the row.
#[derive(Clone, Debug, PartialEq)]
pub struct Threshold {
    /// Who moves.
    pub reactors: Reactors,
    /// The class that they want.
    pub wanted: usize,
    /// What they can change.
    pub movable: Vec<Movable>,
    /// The p from which a user is accepted.
    pub probability: f64,
    /// 0 for the response itself. Above that, the chance of a move falls gradually from 1 to 0 as the
    /// score that a user lacks goes from 1 − `smoothing` to 1 + `smoothing` times the most that the
    /// user can gain. That stands in for the jump where derivatives are needed.
    pub smoothing: f64,
}

/// One feature's part in the moves λ·∇ₓs/cost, each of which is the cheapest for its gain in score.
struct Part {
    movable: Movable,
    /// The move for a unit of λ.
    rate: f64,
    /// The gain for a unit of λ, and the cost for a unit of λ².
    gain: f64,
    /// The λ at which it comes to a limit.
    end: f64,
}

/// What a refused user can do.
#[derive(Default)]
struct Plan {
    parts: Vec<Part>,
    /// The score that the user lacks.
    lack: f64,
    /// The λ of the dearest move that the user would make, and its gain.
    longest: f64,
    reach: f64,
}

impl Plan {
    /// The λ at which Σ gain·power(min(λ, end)) comes to `total`; infinite if it never does.
    fn solve(&self, total: f64, power: impl Fn(f64) -> f64, root: impl Fn(f64) -> f64) -> f64 {
        let mut length = 0.0;
        loop {
            let (mut left, mut free) = (total, 0.0);
            for part in &self.parts {
                match part.end <= length {
                    true => left -= part.gain * power(part.end),
                    false => free += part.gain,
                }
            }
            if free == 0.0 {
                return f64::INFINITY;
            }
            match root(left / free) {
                longer if longer > length => length = longer,
                _ => return length,
            }
        }
    }

    /// The λ of the user's move.
    fn length(&self) -> f64 {
        if self.lack > self.reach { self.longest } else { self.solve(self.lack, |x| x, |x| x) }
    }

    fn apply(&self, x: &mut [f64]) {
        let length = self.length();
        for Part { movable, rate, .. } in &self.parts {
            x[movable.feature] = movable.moved(x[movable.feature], length * rate);
        }
    }
}

impl Threshold {
    /// A `smoothing` for so many training rows, which balances its bias against their noise.
    pub fn smoothing_for(rows: usize) -> f64 {
        0.5 * (rows as f64).powf(-0.2)
    }

    /// Tells `visit` the position, features and plan of each user who may move.
    fn each_plan(
        &self,
        deployed: &Deployed,
        (x, y): (&mut Rows, &[f64]),
        scores: &WantedScores,
        mut visit: impl FnMut(usize, &mut [f64], &Plan),
    ) -> Result<(), Error> {
        let (epsilon, directions) =
            (self.reactors.epsilon(deployed), scores.directions(deployed, x)?);
        let (needed, mut plan) =
            ((self.probability / (1.0 - self.probability)).ln(), Plan::default());
        for (i, (x, direction)) in x.iter_mut().zip(directions.iter()).enumerate() {
            plan.lack = needed - scores.values[i];
            if plan.lack < 0.0 || self.reactors.share(y[i]) == 0.0 {
                continue;
            }
            let gain = |movable: &Movable| direction[movable.feature].powi(2) / movable.cost;
            let unlimited = epsilon * self.movable.iter().map(gain).sum::<f64>().sqrt();
            if plan.lack > unlimited * (1.0 + self.smoothing) {
                continue;
            }
            plan.parts.clear();
            for &movable in self.movable.iter().filter(|movable| gain(movable) > 0.0) {
                let (x, rate) = (x[movable.feature], direction[movable.feature] / movable.cost);
                let end = (movable.range(x)[usize::from(rate > 0.0)] - x) / rate;
                plan.parts.push(Part { movable, rate, gain: gain(&movable), end });
            }
            plan.longest = plan.solve(epsilon * epsilon, |x| x * x, f64::sqrt);
            plan.reach = plan.parts.iter().map(|part| part.gain * part.end.min(plan.longest)).sum();
            if plan.reach > 0.0 && plan.lack <= plan.reach * (1.0 + self.smoothing) {
                visit(i, x, &plan);
            }
        }
        Ok(())
    }

    /// The chance of the move, and its derivatives in the plan's lack and reach.
    fn chance(&self, &Plan { lack, reach, .. }: &Plan) -> [f64; 3] {
        if self.smoothing == 0.0 {
            return [1.0, 0.0, 0.0];
        }
        let ease = ((1.0 - lack / reach) / self.smoothing).clamp(-1.0, 1.0);
        let step = 0.5 + 0.75 * ease - 0.25 * ease.powi(3);
        let in_lack = -0.75 * (1.0 - ease * ease) / (self.smoothing * reach);
        let short = (1.0 - reach / LEAST_REACH).max(0.0);
        let (fade, fade_slope) = (1.0 - short * short, 2.0 * short / LEAST_REACH);
        [step * fade, in_lack * fade, step * fade_slope - in_lack * fade * lack / reach]
    }

    /// Moves those for whom `decides` says so, given their position and chance.
    fn move_users(
        &self,
        deployed: &Deployed,
        Users { x, y, accepted, .. }: &mut Users,
        mut decides: impl FnMut(usize, f64) -> bool,
    ) -> Result<(), Error> {
        if self.reactors.epsilon(deployed) == 0.0 {
            return Ok(());
        }
        let scores = WantedScores::of(deployed, x, self.wanted)?;
        self.each_plan(deployed, (x, y), &scores, |i, x, plan| {
            if decides(i, self.chance(plan)[0]) {
                plan.apply(x);
                accepted.push((i, self.wanted));
            }
        })
    }
}

impl Reaction for Threshold {
    fn check(&self, data: &Dataset, model: &dyn Model) -> Result<(), Error> {
        let Self { probability: p, smoothing, .. } = *self;
        Error::check("the threshold", p, 0.0 < p && p < 1.0, "between 0 and 1")?;
        Error::check(
            "the smoothing",
            smoothing,
            (0.0..1.0).contains(&smoothing),
            "from 0 to below 1",
        )?;
        wanted::check(model, self.wanted)?;
        self.movable.iter().try_for_each(|movable| movable.check(data))?;
        self.reactors.check(data)
    }

    fn react(
        &self,
        deployed: &Deployed,
        users: &mut Users,
        stream: &mut Stream,
    ) -> Result<(), Error> {
        self.move_users(deployed, users, |_, chance| chance == 1.0 || uniform(stream) < chance)
    }

    fn outcomes(
        &self,
        deployed: &Deployed,
        examples: &Examples,
        rows: Range<usize>,
        visit: Visitor,
    ) -> Result<(), Error> {
        Users::in_batches(examples, rows).try_for_each(|mut users| {
            let mut undecided = Vec::new();
            self.move_users(deployed, &mut users, |i, chance| {
                undecided.extend((chance < 1.0).then_some((i, chance)));
                true
            })?;
            let mut staying =
                Users::of(examples, undecided.iter().map(|&(i, _)| users.rows[i]).collect());
            for (share, &(i, chance)) in staying.shares.iter_mut().zip(&undecided) {
                *share = users.shares[i] * (1.0 - chance);
                users.shares[i] *= chance;
            }
            visit(&users)?;
            if undecided.is_empty() { Ok(()) } else { visit(&staying) }
        })
    }

    fn smooth(&self) -> Option<&dyn Smooth> {
        if self.smoothing > 0.0 { Some(self) } else { None }
    }
}

impl Smooth for Threshold {
    fn rates(&self, deployed: &Deployed, before: &Users, after: &Users) -> Result<Rates, Error> {
        if self.reactors.epsilon(deployed) == 0.0 {
            return Ok(Rates::default());
        }
        let scores = WantedScores::of(deployed, &before.x, self.wanted)?;
        let [mut gains, mut free_moves, mut of_share, mut of_length] =
            [(); 4].map(|()| before.x.zeros_like());
        // The derivatives in s of the logarithms of the share and of λ.
        let mut in_s = vec![[0.0; 2]; before.y.len()];
        self.each_plan(deployed, (&mut before.x.clone(), &before.y), &scores, |i, _, plan| {
            let [chance, in_lack, in_reach] = self.chance(plan);
            let has_moved = after.accepted.binary_search(&(i, self.wanted)).is_ok();
            let own = if has_moved { chance } else { chance - 1.0 };
            if own != 0.0 {
                in_s[i][0] = -in_lack / own;
                // The best move is the derivative of its own gain in ∇ₓs.
                for part in &plan.parts {
                    let best = part.rate * part.end.min(plan.longest);
                    of_share[i][part.movable.feature] = in_reach / own * best;
                }
            }
            let length = plan.length();
            let is_free = |part: &&Part| part.end > length;
            let free_gain =
                length * plan.parts.iter().filter(is_free).map(|part| part.gain).sum::<f64>();
            if !(has_moved && free_gain > 0.0) {
                return;
            }
            // λ keeps the gain equal to the lack or, where that is out of reach, the cost at its most.
            let reaches = f64::from(plan.lack <= plan.reach);
            in_s[i][1] = -reaches / free_gain;
            for part in &plan.parts {
                let k = part.movable.feature;
                if is_free(&part) {
                    (gains[i][k], free_moves[i][k]) =
                        (length / part.movable.cost, length * part.rate);
                }
                let moved = part.rate * part.end.min(length);
                of_length[i][k] = -(free_moves[i][k] + reaches * moved) / free_gain;
            }
        })?;
        let slope = |which: usize, in_direction| Rate {
            in_scores: scores.chained(|i| in_s[i][which]),
            in_direction: Some(in_direction),
        };
        Ok(Rates {
            wanted: self.wanted,
            log_share: Some(slope(0, of_share)),
            moves: Some(MoveRates { gains, stretch: Some((free_moves, slope(1, of_length))) }),
            ..Rates::default()
        })
    }
}
