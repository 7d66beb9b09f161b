//! How the users behind a table's rows answer a deployed model.

use std::ops::Range;
use std::sync::Arc;

use pfd_core::random::{Key, Stream};
use pfd_core::{Error, Model, Rows, ScoreLoss};

use super::Smooth;
use crate::{Dataset, Examples};

/// The most numbers in a batch of [`Users::in_batches`], which keeps it in the cache.
const BATCH_NUMBERS: usize = 16_384;

/// What is told each batch of [`Reaction::outcomes`].
pub type Visitor<'a> = &'a mut dyn FnMut(&Users) -> Result<(), Error>;

/// A map from a deployed model to the users whom it meets. [`crate::responses`] has the built-in ones.
pub trait Reaction: Sync {
    /// Refuses data or a model that it cannot work with.
    fn check(&self, data: &Dataset, model: &dyn Model) -> Result<(), Error>;

    /// The positions among the training rows of a batch of users. By default they are drawn from the
    /// agent's shard by their weights, with replacement.
    fn draw(
        &self,
        deployed: &Deployed,
        batch: usize,
        stream: &mut Stream,
    ) -> Result<Vec<usize>, Error> {
        Ok((0..batch).map(|_| deployed.data.train.draw(deployed.agent, stream)).collect())
    }

    /// Changes the users' features and labels to what they are under the deployed model.
    fn react(
        &self,
        deployed: &Deployed,
        users: &mut Users,
        stream: &mut Stream,
    ) -> Result<(), Error>;

    /// Tells `visit` the whole distribution that these `rows` come to, batch by batch. The shares of all
    /// batches sum to 1. A reaction that draws anything must override the default, which reacts once.
    fn outcomes(
        &self,
        deployed: &Deployed,
        examples: &Examples,
        rows: Range<usize>,
        visit: Visitor,
    ) -> Result<(), Error> {
        let stream = &mut Key::new(0, 0).stream(deployed.agent);
        Users::in_batches(examples, rows).try_for_each(|mut users| {
            self.react(deployed, &mut users, stream)?;
            visit(&users)
        })
    }

    /// Its derivatives, if it knows them.
    fn smooth(&self) -> Option<&dyn Smooth> {
        None
    }
}

pfd_core::debug_by_name!(dyn Reaction + '_, dyn Reaction + Send + '_);

impl<R: Reaction + Send + ?Sized> Reaction for Arc<R> {
    fn check(&self, data: &Dataset, model: &dyn Model) -> Result<(), Error> {
        (**self).check(data, model)
    }

    fn draw(
        &self,
        deployed: &Deployed,
        batch: usize,
        stream: &mut Stream,
    ) -> Result<Vec<usize>, Error> {
        (**self).draw(deployed, batch, stream)
    }

    fn react(
        &self,
        deployed: &Deployed,
        users: &mut Users,
        stream: &mut Stream,
    ) -> Result<(), Error> {
        (**self).react(deployed, users, stream)
    }

    fn outcomes(
        &self,
        deployed: &Deployed,
        examples: &Examples,
        rows: Range<usize>,
        visit: Visitor,
    ) -> Result<(), Error> {
        (**self).outcomes(deployed, examples, rows, visit)
    }

    fn smooth(&self) -> Option<&dyn Smooth> {
        (**self).smooth()
    }
}

/// What one agent's users react to.
#[non_exhaustive]
#[derive(Clone, Copy, Debug)]
pub struct Deployed<'a> {
    /// The agent.
    pub agent: usize,
    /// The rows, before anybody reacts. Where processes divide them, only this agent's training rows are sure to be there.
    pub data: &'a Dataset,
    /// The model.
    pub model: &'a dyn Model,
    /// The loss of its scores.
    pub loss: &'a dyn ScoreLoss,
    /// The deployed θ.
    pub theta: &'a [f64],
    /// The factor on the reaction: at 0 nobody reacts, and at 1 all react as configured.
    pub strength: f64,
}

impl Deployed<'_> {
    /// The deployed model's scores of each row.
    pub fn scores(&self, x: &Rows) -> Result<Rows, Error> {
        let scores = self.model.scores(self.theta, x)?;
        Error::check_length("the model's batch of scores", scores.len(), x.len()).map(|()| scores)
    }
}

/// A batch of users, before or after they react.
#[non_exhaustive]
#[derive(Clone, Debug, PartialEq)]
pub struct Users {
    /// The row that each came from. Where chance plays a part, several may share one.
    pub rows: Vec<usize>,
    /// Their features, as the model sees them.
    pub x: Rows,
    /// Their labels.
    pub y: Vec<f64>,
    /// What each counts for in a mean.
    pub shares: Vec<f64>,
    /// The positions in this batch of those who have moved just far enough to be given the class that
    /// they want, each with that class. It is their prediction, however their scores are rounded.
    pub accepted: Vec<(usize, usize)>,
}

impl Users {
    /// These `rows`, which all count the same.
    pub fn of(examples: &Examples, rows: Vec<usize>) -> Self {
        let y = rows.iter().map(|&row| examples.labels()[row]).collect();
        Self {
            x: examples.gather(&rows),
            y,
            shares: vec![1.0 / rows.len() as f64; rows.len()],
            rows,
            accepted: Vec::new(),
        }
    }

    /// [`Self::of`], in the memory of this batch.
    pub(super) fn replace(&mut self, examples: &Examples, rows: Vec<usize>) {
        self.x.reshape(rows.len(), examples.width());
        self.y.clear();
        for (i, &row) in rows.iter().enumerate() {
            examples.write(row, &mut self.x[i]);
            self.y.push(examples.labels()[row]);
        }
        self.shares.clear();
        self.shares.resize(rows.len(), 1.0 / rows.len() as f64);
        self.accepted.clear();
        self.rows = rows;
    }

    /// All of these `rows`, with their shares of the rows' total weight.
    pub fn in_batches(examples: &Examples, rows: Range<usize>) -> impl Iterator<Item = Self> {
        let (size, total) =
            ((BATCH_NUMBERS / examples.width()).clamp(1, 512), examples.weight_of(rows.clone()));
        rows.clone().step_by(size).map(move |first| {
            let batch = first..rows.end.min(first + size);
            let shares = batch.clone().map(|row| examples.weight(row) / total).collect();
            Self { shares, ..Self::of(examples, batch.collect()) }
        })
    }
}
