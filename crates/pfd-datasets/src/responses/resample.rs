//! Users who fear refusal take another user's features (Mofakhami and others, 2023).

use std::ops::Range;

use pfd_core::random::{Key, Stream, uniform};
use pfd_core::{Error, Model, Rows};

use super::wanted::{self, WantedScores, probability};
use super::{Movable, Reactors};
use crate::{Dataset, Deployed, Examples, Reaction, Users, Visitor};

/// The most pairs of a row and a partner in the outcomes of all agents: under a linear model, and under any other.
const MOST_PAIRS: [usize; 2] = [400_000, 50_000];

/// With the chance base + εᵢ(1 − p), at most 1, a user takes the movable features of a partner who is
/// drawn from the agent's training rows.
///
/// Its [outcomes](Reaction::outcomes) may be [an estimate](Self::samples_partners).
/// [`Resampled`](crate::Resampled) has the exact expectations of a linear model.
#[derive(Clone, Debug, PartialEq)]
pub struct Resample {
    /// Who does so.
    pub reactors: Reactors,
    /// The class that they want.
    pub wanted: usize,
    /// The positions in a row of the features that they take.
    pub movable: Vec<usize>,
    /// The chance of a user who is sure to be accepted. It is the same at every strength above 0, so
    /// that a critical sensitivity is one of the εᵢ alone.
    pub base: f64,
}

impl Resample {
    /// Whether the outcomes of so many `rows` pair each with a fixed sample of the agent's rows, rather than with all.
    pub fn samples_partners(data: &Dataset, model: &dyn Model, agent: usize, rows: usize) -> bool {
        Self::most_partners(data, model, rows) < data.train.of(agent).len()
    }

    /// How many partners each of so many `rows` gets at most.
    pub fn most_partners(data: &Dataset, model: &dyn Model, rows: usize) -> usize {
        let pairs = MOST_PAIRS[usize::from(!model.is_linear())];
        (pairs / (rows * data.train.agents()).max(1)).max(1)
    }

    fn is_idle(&self, deployed: &Deployed) -> bool {
        deployed.strength == 0.0 || self.reactors.epsilon(deployed) + self.base == 0.0
    }

    /// Each user's chance, and its derivatives in the deployed model's scores.
    pub(crate) fn chances(
        &self,
        deployed: &Deployed,
        users: &Users,
    ) -> Result<(Vec<f64>, Rows), Error> {
        let scores = WantedScores::of(deployed, &users.x, self.wanted)?;
        let epsilon = self.reactors.epsilon(deployed);
        let of_user = |(&s, &y): (&f64, &f64)| {
            let (share, fear) =
                (self.reactors.share(y) * f64::from(deployed.strength > 0.0), probability(-s));
            match self.base + epsilon * fear {
                chance if chance > 1.0 => (share, 0.0),
                chance => (share * chance, -share * epsilon * fear * (1.0 - fear)),
            }
        };
        let (chances, in_s): (Vec<f64>, Vec<f64>) =
            scores.values.iter().zip(&users.y).map(of_user).unzip();
        Ok((chances, scores.chained(|i| in_s[i])))
    }

    fn take(&self, x: &mut [f64], partner: &[f64]) {
        self.movable.iter().for_each(|&k| x[k] = partner[k]);
    }
}

impl Reaction for Resample {
    fn check(&self, data: &Dataset, model: &dyn Model) -> Result<(), Error> {
        Error::check("base", self.base, (0.0..=1.0).contains(&self.base), "from 0 to 1")?;
        wanted::check(model, self.wanted)?;
        self.movable.iter().try_for_each(|&feature| Movable::free(feature).check(data))?;
        self.reactors.check(data)
    }

    fn react(
        &self,
        deployed: &Deployed,
        users: &mut Users,
        stream: &mut Stream,
    ) -> Result<(), Error> {
        if self.is_idle(deployed) {
            return Ok(());
        }
        let (train, (chances, _)) = (&deployed.data.train, self.chances(deployed, users)?);
        // Everyone draws a partner, so that two deployments see the same random numbers.
        let partners = Vec::from_iter(chances.iter().map(|_| train.draw(deployed.agent, stream)));
        let partners = train.examples().gather(&partners);
        for ((x, partner), chance) in users.x.iter_mut().zip(partners.iter()).zip(chances) {
            if uniform(stream) < chance {
                self.take(x, partner);
            }
        }
        Ok(())
    }

    fn outcomes(
        &self,
        deployed: &Deployed,
        examples: &Examples,
        rows: Range<usize>,
        visit: Visitor,
    ) -> Result<(), Error> {
        if self.is_idle(deployed) {
            return Users::in_batches(examples, rows).try_for_each(|users| visit(&users));
        }
        let Deployed { agent, data, model, .. } = *deployed;
        let (train, shard) = (data.train.examples(), data.train.of(agent));
        let count = Self::most_partners(data, model, rows.len()).min(shard.len());
        let (total, stream) = (train.weight_of(shard.clone()), &mut Key::new(0, 0).stream(agent));
        Users::in_batches(examples, rows).try_for_each(|mut users| {
            let ((chances, _), shares) = (self.chances(deployed, &users)?, users.shares.clone());
            users
                .shares
                .iter_mut()
                .zip(&chances)
                .for_each(|(share, chance)| *share *= 1.0 - chance);
            visit(&users)?;
            shard.clone().take(count).try_for_each(|row| {
                let (partners, weight) = match count == shard.len() {
                    true => (vec![row; shares.len()], train.weight(row) / total),
                    false => {
                        let drawn = shares.iter().map(|_| data.train.draw(agent, stream));
                        (drawn.collect(), 1.0 / count as f64)
                    }
                };
                let partners = train.gather(&partners);
                for (i, (x, partner)) in users.x.iter_mut().zip(partners.iter()).enumerate() {
                    self.take(x, partner);
                    users.shares[i] = shares[i] * chances[i] * weight;
                }
                visit(&users)
            })
        })
    }
}
