//! Users who are served badly leave (after Hashimoto and others, 2018).

use std::ops::Range;

use pfd_core::random::{Stream, uniform};
use pfd_core::{Error, Model};

use super::Reactors;
use crate::{Dataset, Deployed, Examples, Rate, Rates, Reaction, Smooth, Users, Visitor};

/// How often rows are drawn and thinned out, before the whole shard is weighed instead.
const MOST_ROUNDS: u32 = 6;

/// A user is drawn in proportion to exp(−εᵢ·loss) within the shard. The loss is that of the deployed
/// model, without the penalty, and must not be negative. Users who do not react never leave.
#[derive(Clone, Debug, PartialEq)]
pub struct Retention {
    /// Who may leave.
    pub reactors: Reactors,
}

impl Retention {
    /// Each user's εᵢ·loss.
    fn discontent(&self, deployed: &Deployed, users: &Users) -> Result<Vec<f64>, Error> {
        let (epsilon, scores) = (self.reactors.epsilon(deployed), deployed.scores(&users.x)?);
        let of_user =
            |(scores, &y)| epsilon * self.reactors.share(y) * deployed.loss.value(scores, y);
        Ok(scores.iter().zip(&users.y).map(of_user).collect())
    }

    /// Each row's share of those who stay.
    fn shares(
        &self,
        deployed: &Deployed,
        examples: &Examples,
        rows: Range<usize>,
    ) -> Result<Vec<f64>, Error> {
        let mut shares = Vec::with_capacity(rows.len());
        for users in Users::in_batches(examples, rows.clone()) {
            shares.extend(self.discontent(deployed, &users)?);
        }
        // Measured from the most content user, they cannot all round to 0.
        let least = shares.iter().copied().fold(f64::INFINITY, f64::min);
        for (share, row) in shares.iter_mut().zip(rows) {
            *share = examples.weight(row) * (least - *share).exp();
        }
        let total: f64 = shares.iter().sum();
        shares.iter_mut().for_each(|share| *share /= total);
        Ok(shares)
    }
}

impl Reaction for Retention {
    fn check(&self, data: &Dataset, _: &dyn Model) -> Result<(), Error> {
        self.reactors.check(data)
    }

    /// By rejection, so that a draw does not cost a pass over the shard.
    fn draw(
        &self,
        deployed: &Deployed,
        batch: usize,
        stream: &mut Stream,
    ) -> Result<Vec<usize>, Error> {
        let (train, shard) = (&deployed.data.train, deployed.data.train.of(deployed.agent));
        let any = |count, stream: &mut Stream| {
            Vec::from_iter((0..count).map(|_| train.draw(deployed.agent, stream)))
        };
        if self.reactors.epsilon(deployed) == 0.0 {
            return Ok(any(batch, stream));
        }
        let mut drawn = Vec::new();
        for round in 1..=MOST_ROUNDS {
            let count = (batch - drawn.len()).saturating_mul(1 << round);
            if count == 0 || count > shard.len() {
                break;
            }
            let users = Users::of(train.examples(), any(count, stream));
            let each = users.rows.iter().zip(self.discontent(deployed, &users)?);
            let staying = each.filter(|(_, discontent)| uniform(stream) < (-discontent).exp());
            drawn.extend(staying.map(|(&row, _)| row));
            drawn.truncate(batch);
        }
        if drawn.len() < batch {
            let mut sums = self.shares(deployed, train.examples(), shard.clone())?;
            (1..sums.len()).for_each(|row| sums[row] += sums[row - 1]);
            drawn.resize_with(batch, || {
                let point = uniform(stream);
                shard.start + sums[..sums.len() - 1].partition_point(|&sum| sum <= point)
            });
        }
        Ok(drawn)
    }

    fn react(&self, _: &Deployed, _: &mut Users, _: &mut Stream) -> Result<(), Error> {
        Ok(())
    }

    fn outcomes(
        &self,
        deployed: &Deployed,
        examples: &Examples,
        rows: Range<usize>,
        visit: Visitor,
    ) -> Result<(), Error> {
        let reacts = self.reactors.epsilon(deployed) > 0.0;
        let shares = reacts.then(|| self.shares(deployed, examples, rows.clone())).transpose()?;
        Users::in_batches(examples, rows.clone()).try_for_each(|mut users| {
            if let Some(shares) = &shares {
                users.shares = users.rows.iter().map(|row| shares[row - rows.start]).collect();
            }
            visit(&users)
        })
    }

    fn smooth(&self) -> Option<&dyn Smooth> {
        Some(self)
    }
}

impl Smooth for Retention {
    fn rates(&self, deployed: &Deployed, before: &Users, _: &Users) -> Result<Rates, Error> {
        let epsilon = self.reactors.epsilon(deployed);
        if epsilon == 0.0 {
            return Ok(Rates::default());
        }
        let scores = deployed.scores(&before.x)?;
        let mut in_scores = scores.zeros_like();
        for ((slopes, scores), &y) in in_scores.iter_mut().zip(scores.iter()).zip(&before.y) {
            deployed.loss.gradient(scores, y, slopes);
            slopes.iter_mut().for_each(|slope| *slope *= -epsilon * self.reactors.share(y));
        }
        Ok(Rates { log_share: Some(Rate { in_scores, in_direction: None }), ..Rates::default() })
    }

    fn shares_are_relative(&self) -> bool {
        true
    }
}
