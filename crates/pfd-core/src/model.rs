//! Models that give rows of features their scores.

use std::ops::Range;
use std::sync::Arc;

use crate::random::Stream;
use crate::rows::PaddedMut;
use crate::vector::{add_scaled, scaled};
use crate::{Error, NeuralNetwork, Rows};

/// From the scores of a batch to the gradient in them of some function of each row's own.
pub type Slopes<'a> = &'a dyn Fn(&Rows) -> Rows;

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

    /// Whether its gradients are known to be continuous, so that a difference of two tells a second derivative.
    fn is_smooth(&self) -> bool {
        self.is_linear()
    }

    /// Coordinates that matter only up to a common constant, and are held to a sum of 0: the biases of
    /// a linear model with a logit for each class.
    fn centered(&self) -> Range<usize> {
        0..0
    }

    /// A θ to start from, with `stream` as the only source of randomness.
    fn start(&self, stream: &mut Stream) -> Result<Vec<f64>, Error>;

    /// The scores of each row.
    fn scores(&self, theta: &[f64], x: &Rows) -> Result<Rows, Error>;

    /// The gradient in θ, summed over the rows.
    fn gradient(&self, theta: &[f64], x: &Rows, slopes: &Rows) -> Result<Vec<f64>, Error>;

    /// The gradient in x of each row.
    fn input_gradients(&self, theta: &[f64], x: &Rows, slopes: &Rows) -> Result<Rows, Error>;

    /// The gradient in θ of a function of the scores that has these `slopes`. A model can share the
    /// work of the scores with the gradient.
    fn gradient_of(&self, theta: &[f64], x: &Rows, slopes: Slopes) -> Result<Vec<f64>, Error> {
        self.gradient(theta, x, &slopes(&checked_scores(self, theta, x)?))
    }

    /// Likewise the gradient in x of each row.
    fn input_gradients_of(&self, theta: &[f64], x: &Rows, slopes: Slopes) -> Result<Rows, Error> {
        self.input_gradients(theta, x, &slopes(&checked_scores(self, theta, x)?))
    }

    /// How fast [`Self::gradient_of`] changes while the rows move with these `velocities`. That is also
    /// the gradient in θ of ⟨velocities, [`Self::input_gradients_of`]⟩. The default is a central difference.
    fn gradient_rate(
        &self,
        theta: &[f64],
        x: &Rows,
        velocities: &Rows,
        slopes: Slopes,
    ) -> Result<Vec<f64>, Error> {
        let (step, [ahead, behind]) = central_difference(x, velocities);
        let mut change = self.gradient_of(theta, &ahead, slopes)?;
        add_scaled(&mut change, -1.0, &self.gradient_of(theta, &behind, slopes)?);
        Ok(scaled(0.5 / step, &change))
    }

    /// Its form for all agents at once, if a call costs much more than its arithmetic.
    fn vectorized(&self) -> Option<&dyn Vectorized> {
        None
    }

    /// Itself, if it is the built-in network, whose passes can write into memory that the caller keeps.
    #[doc(hidden)]
    fn as_network(&self) -> Option<&NeuralNetwork> {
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

    fn is_smooth(&self) -> bool {
        (**self).is_smooth()
    }

    fn centered(&self) -> Range<usize> {
        (**self).centered()
    }

    fn gradient_of(&self, theta: &[f64], x: &Rows, slopes: Slopes) -> Result<Vec<f64>, Error> {
        (**self).gradient_of(theta, x, slopes)
    }

    fn input_gradients_of(&self, theta: &[f64], x: &Rows, slopes: Slopes) -> Result<Rows, Error> {
        (**self).input_gradients_of(theta, x, slopes)
    }

    fn gradient_rate(
        &self,
        theta: &[f64],
        x: &Rows,
        velocities: &Rows,
        slopes: Slopes,
    ) -> Result<Vec<f64>, Error> {
        (**self).gradient_rate(theta, x, velocities, slopes)
    }

    fn vectorized(&self) -> Option<&dyn Vectorized> {
        (**self).vectorized()
    }

    fn as_network(&self) -> Option<&NeuralNetwork> {
        (**self).as_network()
    }
}

fn checked_scores<M: Model + ?Sized>(model: &M, theta: &[f64], x: &Rows) -> Result<Rows, Error> {
    let scores = model.scores(theta, x)?;
    Error::check_length("the model's batch of scores", scores.len(), x.len()).map(|()| scores)
}

/// A step h that suits a central difference, with `rows` + h·`velocities` and `rows` − h·`velocities`.
pub(crate) fn central_difference(rows: &Rows, velocities: &Rows) -> (f64, [Rows; 2]) {
    let largest = |rows: &Rows| rows.values().fold(1e-200, |most, value| value.abs().max(most));
    let step = 6e-6 * (1.0 + largest(rows)) / largest(velocities);
    let moved = [step, -step].map(|step| {
        let mut moved = rows.clone();
        add_scaled(moved.padded_mut(), step, velocities.padded());
        moved
    });
    (step, moved)
}
