//! What a reaction does to the training rows: how far they move, or whose label or presence changes.

use std::ops::Range;

use pfd_core::random::Key;
use pfd_core::{Error, Model, Rows, ScoreLoss};

use crate::{Deployed, Reaction, TableProblem, Users};

/// The most moves that are kept for their medians. Of a larger table, evenly spaced rows are taken.
const MOST_MOVES: usize = 2_000_000;
/// Where rows are divided to save memory, their moves are kept for one of so many groups of features at a time.
const GROUPS_IF_DIVIDED: usize = 4;
const BATCH: usize = 512;
/// A difference below this share of the values is rounding error.
const ROUNDING: f64 = 1e-9;

/// How the users of all agents have changed, each under their own agent's decision. Shares are of all users.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Effects {
    /// The share who change some feature.
    pub moved_share: f64,
    /// The share who move some feature out of its range in the training rows.
    pub outside_share: f64,
    /// The features that anybody changes.
    pub moves: Vec<FeatureMove>,
    /// Whether the moves are those of only some rows.
    pub is_estimate: bool,
    /// The share whose label changes.
    pub relabelled_share: f64,
    /// The mean distance by which those labels change.
    pub label_distance: f64,
    /// The share whose place is taken by other users: the total variation between before and after.
    pub departed_share: f64,
}

/// How users change one feature, in the model's units.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct FeatureMove {
    /// Its position in a row.
    pub feature: usize,
    /// Its least and its greatest value in the training rows.
    pub range: [f64; 2],
    /// The median distance, among those who change it.
    pub median_distance: f64,
    /// The share who raise it.
    pub up_share: f64,
    /// The share who lower it.
    pub down_share: f64,
    /// The share who move it out of its range.
    pub outside_share: f64,
}

#[derive(Clone, Default)]
struct Moves {
    /// The move of each user who is looked at, or 0. It is empty until one moves.
    each: Vec<f64>,
    outside: f64,
}

impl<M: Model, L: ScoreLoss, R: Reaction> TableProblem<M, L, R> {
    /// What the reaction does under these `decisions`, one for each agent. Where users move by chance,
    /// each is drawn once, always in the same way. Labels and presence are looked at if nobody moves.
    pub fn effects(&self, decisions: &Rows) -> Result<Effects, Error> {
        let train = &self.data().train;
        let (ranges, groups) =
            (train.ranges(), if train.is_divided() { GROUPS_IF_DIVIDED } else { 1 });
        let (mut effects, len) = (Effects::default(), ranges.len().div_ceil(groups));
        for first in (0..ranges.len()).step_by(len) {
            let found = self.moves(decisions, &ranges, first..first + len)?;
            effects = Effects { moves: [&effects.moves[..], &found.moves].concat(), ..found };
        }
        if effects.moved_share > 0.0 { Ok(effects) } else { self.other_effects(decisions) }
    }

    /// The shares of all who move, and the moves of the `kept` features.
    fn moves(
        &self,
        decisions: &Rows,
        ranges: &[[f64; 2]],
        kept: Range<usize>,
    ) -> Result<Effects, Error> {
        let held = &self.data().train;
        let train = held.outline();
        let examples = train.examples();
        let stride = (examples.labels().len() * ranges.len()).div_ceil(MOST_MOVES);
        let mut features = vec![Moves::default(); ranges.len()];
        let users_seen = examples.labels().len().div_ceil(stride);
        let mut weights = Vec::with_capacity(users_seen);
        let (mut total, mut moved, mut outside) = (0.0, 0.0, 0.0);
        for (agent, theta) in decisions.iter().enumerate() {
            let factor = self.weight_of(agent..agent + 1) / examples.weight_of(train.of(agent));
            let rows = Vec::from_iter(train.of(agent).filter(|row| row % stride == 0));
            let stream = &mut Key::new(0, 0).stream(agent);
            for batch in rows.chunks(BATCH) {
                let mut users = Users::of(examples, batch.to_vec());
                if held.is_divided() {
                    users.x = held.fetch(batch);
                }
                let before = users.x.clone();
                self.reaction().react(&self.deployed(agent, theta, 1.0), &mut users, stream)?;
                for ((from, to), &row) in before.iter().zip(users.x.iter()).zip(batch) {
                    let weight = factor * examples.weight(row);
                    let (mut has_moved, mut has_left) = (false, false);
                    for k in (0..from.len()).filter(|&k| from[k] != to[k]) {
                        let leaves = is_outside(to[k], ranges[k]);
                        if kept.contains(&k) {
                            features[k].each.resize(users_seen, 0.0);
                            features[k].each[weights.len()] = to[k] - from[k];
                        }
                        features[k].outside += weight * f64::from(leaves);
                        (has_moved, has_left) = (true, has_left || leaves);
                    }
                    weights.push(weight);
                    total += weight;
                    moved += weight * f64::from(has_moved);
                    outside += weight * f64::from(has_left);
                }
            }
        }
        let changed = features.into_iter().enumerate().filter(|(_, moves)| !moves.each.is_empty());
        Ok(Effects {
            moved_share: moved / total,
            outside_share: outside / total,
            moves: changed.map(|(k, moves)| moves.summary(k, ranges[k], &weights, total)).collect(),
            is_estimate: stride > 1,
            ..Effects::default()
        })
    }

    fn other_effects(&self, decisions: &Rows) -> Result<Effects, Error> {
        let mut effects = Effects::default();
        let mut add = |deployed: &Deployed| {
            let (agent, train) = (deployed.agent, &deployed.data.train);
            let factor = self.weight_of(agent..agent + 1) / decisions.len() as f64;
            let (examples, shard) = (train.examples(), train.of(agent));
            let mut shares = vec![0.0; shard.len()];
            self.reaction().outcomes(deployed, examples, shard.clone(), &mut |users| {
                for ((&row, &y), &share) in users.rows.iter().zip(&users.y).zip(&users.shares) {
                    let distance = (y - examples.labels()[row]).abs();
                    effects.relabelled_share += factor * share * f64::from(distance > 0.0);
                    effects.label_distance += factor * share * distance;
                    shares[row - shard.start] += share;
                }
                Ok(())
            })?;
            let total = examples.weight_of(shard.clone());
            let lost = shard.zip(shares).map(|(row, share)| examples.weight(row) / total - share);
            let lost: f64 = lost.filter(|&lost| lost > 0.0).sum();
            effects.departed_share += if lost > ROUNDING { factor * lost } else { 0.0 };
            Ok::<_, Error>(())
        };
        for (agent, theta) in decisions.iter().enumerate() {
            self.with_users(agent, theta, 1.0, &mut add)?;
        }
        if effects.relabelled_share > 0.0 {
            effects.label_distance /= effects.relabelled_share;
        }
        Ok(effects)
    }
}

impl Moves {
    fn summary(self, feature: usize, range: [f64; 2], weights: &[f64], total: f64) -> FeatureMove {
        let each = self.each.into_iter().zip(weights.iter().copied());
        let mut each = Vec::from_iter(each.filter(|&(step, _)| step != 0.0));
        let going = |sign: f64| {
            let own = each.iter().filter(|(step, _)| step * sign > 0.0);
            own.fold(0.0, |sum, (_, weight)| sum + weight)
        };
        let (up, down) = (going(1.0), going(-1.0));
        each.sort_unstable_by(|a, b| a.0.abs().total_cmp(&b.0.abs()));
        let mut so_far = 0.0;
        let middle = each.iter().find(|(_, weight)| {
            so_far += weight;
            so_far >= (up + down) / 2.0
        });
        FeatureMove {
            feature,
            range,
            median_distance: middle.map_or(f64::NAN, |(step, _)| step.abs()),
            up_share: up / total,
            down_share: down / total,
            outside_share: self.outside / total,
        }
    }
}

fn is_outside(value: f64, [least, most]: [f64; 2]) -> bool {
    let slack = ROUNDING * least.abs().max(most.abs());
    value < least - slack || value > most + slack
}
