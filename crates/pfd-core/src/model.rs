//! Models that give rows of features their scores, and losses of those scores.

use std::sync::Arc;

use crate::random::Stream;
use crate::{Error, Rows};

/// The scores s(x; θ) of a row x: one logit or prediction, or a logit for each class.
///
/// Each method takes a batch of rows. The gradients are those of ⟨slopes, s⟩, as in backpropagation,
/// where `slopes` has the shape of the scores.
pub trait Model: Sync {
    /// The length of θ.
    fn dimension(&self) -> usize;

    /// The length of a row.
    fn inputs(&self) -> usize;

    /// The number of scores of a row.
    fn outputs(&self) -> usize;

    /// Whether a penalty applies to coordinate `k` of θ. It does to weights, and not to biases.
    fn is_penalised(&self, k: usize) -> bool;

    /// Whether the scores are linear in θ and affine in x, as without hidden layers.
    fn is_linear(&self) -> bool {
        false
    }

    /// A θ to start from, with `stream` as the only source of randomness.
    fn start(&self, stream: &mut Stream) -> Result<Vec<f64>, Error>;

    /// The scores of each row.
    fn scores(&self, theta: &[f64], x: &Rows) -> Result<Rows, Error>;

    /// The gradient in θ, summed over the rows.
    fn gradient(&self, theta: &[f64], x: &Rows, slopes: &Rows) -> Result<Vec<f64>, Error>;

    /// The gradient in x of each row.
    fn input_gradients(&self, theta: &[f64], x: &Rows, slopes: &Rows) -> Result<Rows, Error>;

    /// Its form for all agents at once, if a call costs much more than its arithmetic.
    fn vectorized(&self) -> Option<&dyn Vectorized> {
        None
    }
}

/// A [`Model`] that takes many θ in one call, each with a batch of rows of its own.
pub trait Vectorized: Sync {
    /// Scores the rows `x[i]` under `theta[i]`. The batches may differ in length.
    fn forward(&self, theta: &[&[f64]], x: &[&Rows]) -> Result<Box<dyn ForwardPass>, Error>;
}

/// The outcome of [`Vectorized::forward`], which can be differentiated once. Every list has an entry for each θ.
pub trait ForwardPass: Send + Sync {
    /// As [`Model::scores`].
    fn scores(&self) -> &[Rows];

    /// As [`Model::gradient`].
    fn gradients(&self, slopes: &[Rows]) -> Result<Vec<Vec<f64>>, Error>;

    /// For each row the gradients in x of all its scores, one after the other.
    fn input_jacobians(&self) -> Result<Vec<Rows>, Error>;
}

/// The loss of one row's scores against its label.
pub trait ScoreLoss: Sync {
    /// The loss.
    fn value(&self, scores: &[f64], label: f64) -> f64;

    /// Overwrites `slopes` with the gradient in the scores.
    fn gradient(&self, scores: &[f64], label: f64, slopes: &mut [f64]);

    /// Refuses a label, or a number of scores, that the loss cannot take.
    fn check(&self, outputs: usize, label: f64) -> Result<(), Error>;
}

impl<M: Model + Send + ?Sized> Model for Arc<M> {
    fn dimension(&self) -> usize {
        (**self).dimension()
    }

    fn inputs(&self) -> usize {
        (**self).inputs()
    }

    fn outputs(&self) -> usize {
        (**self).outputs()
    }

    fn is_penalised(&self, k: usize) -> bool {
        (**self).is_penalised(k)
    }

    fn is_linear(&self) -> bool {
        (**self).is_linear()
    }

    fn start(&self, stream: &mut Stream) -> Result<Vec<f64>, Error> {
        (**self).start(stream)
    }

    fn scores(&self, theta: &[f64], x: &Rows) -> Result<Rows, Error> {
        (**self).scores(theta, x)
    }

    fn gradient(&self, theta: &[f64], x: &Rows, slopes: &Rows) -> Result<Vec<f64>, Error> {
        (**self).gradient(theta, x, slopes)
    }

    fn input_gradients(&self, theta: &[f64], x: &Rows, slopes: &Rows) -> Result<Rows, Error> {
        (**self).input_gradients(theta, x, slopes)
    }

    fn vectorized(&self) -> Option<&dyn Vectorized> {
        (**self).vectorized()
    }
}

impl<L: ScoreLoss + Send + ?Sized> ScoreLoss for Arc<L> {
    fn value(&self, scores: &[f64], label: f64) -> f64 {
        (**self).value(scores, label)
    }

    fn gradient(&self, scores: &[f64], label: f64, slopes: &mut [f64]) {
        (**self).gradient(scores, label, slopes);
    }

    fn check(&self, outputs: usize, label: f64) -> Result<(), Error> {
        (**self).check(outputs, label)
    }
}
