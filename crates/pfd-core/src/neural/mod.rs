//! Dense neural networks, and their derivatives by backpropagation.

mod activation;
mod columns;
mod combinations;
mod dots;
mod layer;
mod pass;

use std::iter::once;
use std::ops::Range;

pub use activation::Activation;
pub use layer::Layer;
use pass::Pass;

use crate::descent::AgentDescent;
use crate::model::Slopes;
use crate::random::{self, Stream};
use crate::vector::center;
use crate::{Error, Model, Rows};

/// Dense layers with an activation between them. Without hidden layers it is a linear model.
///
/// θ holds layer after layer: the weights row by row, then the biases. That is PyTorch's order.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct NeuralNetwork {
    /// The number of features of a row.
    pub features: usize,
    /// The widths of the hidden layers.
    pub hidden: Vec<usize>,
    /// The function of their units.
    pub activation: Activation,
    /// The number of scores: 1, or a logit for each class.
    pub outputs: usize,
    /// Whether the layers have biases. A row then ends with a 1 after its features, as for [`crate::Linear`].
    pub intercept: bool,
}

/// Overwrites its second argument with the [`Slopes`] of the scores that are its first.
type WriteSlopes<'a> = &'a mut dyn FnMut(&Rows, &mut Rows);

impl NeuralNetwork {
    /// From the first to the one that gives the scores. Positions saturate where a model is too large to exist.
    pub fn layers(&self) -> impl Iterator<Item = Layer> {
        let widths = self.hidden.iter().copied().chain(once(self.outputs));
        widths.scan((self.features, 0_usize), |(inputs, start), outputs| {
            let middle = start.saturating_add(inputs.saturating_mul(outputs));
            let end = middle.saturating_add(if self.intercept { outputs } else { 0 });
            let layer =
                Layer { inputs: *inputs, outputs, weights: *start..middle, biases: middle..end };
            (*inputs, *start) = (outputs, end);
            Some(layer)
        })
    }

    /// The biases of the classes' logits; none with a single score.
    fn class_biases(&self) -> Range<usize> {
        self.layers().last().filter(|_| self.outputs > 1).map_or(0..0, |last| last.biases)
    }

    /// Overwrites `out` with [`Model::gradient_of`] plus `l2` times the weights, and allocates nothing.
    /// With a `descent` it gets the next θ instead, and a bound on the sum of its squares is returned.
    #[doc(hidden)]
    pub fn write_gradient(
        &self,
        theta: &[f64],
        x: &Rows,
        slopes: WriteSlopes,
        l2: f64,
        descent: Option<AgentDescent>,
        out: &mut [f64],
    ) -> Result<f64, Error> {
        Error::check_length("the gradient", out.len(), theta.len())?;
        let mut pass = Pass::forward(self, theta, x)?;
        pass.write_slopes(slopes);
        Ok(pass.write_gradient(x, l2, descent, out))
    }

    /// Hands `change` the rows with their [`Model::input_gradients_of`], and allocates nothing.
    #[doc(hidden)]
    pub fn change_rows(
        &self,
        theta: &[f64],
        x: &mut Rows,
        slopes: WriteSlopes,
        change: &dyn Fn(&mut Rows, &Rows),
    ) -> Result<(), Error> {
        let mut pass = Pass::forward(self, theta, x)?;
        pass.write_slopes(slopes);
        change(x, pass.input_gradients());
        Ok(())
    }
}

impl Model for NeuralNetwork {
    fn dimension(&self) -> usize {
        self.layers().last().map_or(0, |last| last.biases.end)
    }

    fn inputs(&self) -> usize {
        self.features.saturating_add(usize::from(self.intercept))
    }

    fn outputs(&self) -> usize {
        self.outputs
    }

    fn is_penalised(&self, k: usize) -> bool {
        self.layers().any(|layer| layer.weights.contains(&k))
    }

    fn is_linear(&self) -> bool {
        self.hidden.is_empty()
    }

    fn is_smooth(&self) -> bool {
        self.is_linear() || self.activation.is_smooth()
    }

    fn centered(&self) -> Range<usize> {
        if self.is_linear() { self.class_biases() } else { 0..0 }
    }

    /// 0 without hidden layers. With them it is uniform within ±1/√inputs, as in PyTorch, and then
    /// the biases of the classes are made to sum to 0.
    fn start(&self, stream: &mut Stream) -> Result<Vec<f64>, Error> {
        let mut theta = vec![0.0; self.dimension()];
        for layer in self.layers().filter(|_| !self.is_linear()) {
            let bound = (layer.inputs as f64).sqrt().recip();
            theta[layer.weights.start..layer.biases.end]
                .fill_with(|| bound * (2.0 * random::uniform(stream) - 1.0));
        }
        center(&mut theta[self.class_biases()]);
        Ok(theta)
    }

    fn scores(&self, theta: &[f64], x: &Rows) -> Result<Rows, Error> {
        Ok(Pass::forward(self, theta, x)?.scores().clone())
    }

    fn gradient(&self, theta: &[f64], x: &Rows, slopes: &Rows) -> Result<Vec<f64>, Error> {
        self.gradient_of(theta, x, &|_| slopes.clone())
    }

    fn input_gradients(&self, theta: &[f64], x: &Rows, slopes: &Rows) -> Result<Rows, Error> {
        self.input_gradients_of(theta, x, &|_| slopes.clone())
    }

    fn gradient_of(&self, theta: &[f64], x: &Rows, slopes: Slopes) -> Result<Vec<f64>, Error> {
        let (mut pass, mut gradient) = (Pass::forward(self, theta, x)?, vec![0.0; theta.len()]);
        pass.take_slopes(slopes)?;
        pass.write_gradient(x, 0.0, None, &mut gradient);
        Ok(gradient)
    }

    fn input_gradients_of(&self, theta: &[f64], x: &Rows, slopes: Slopes) -> Result<Rows, Error> {
        let mut pass = Pass::forward(self, theta, x)?;
        pass.take_slopes(slopes)?;
        Ok(pass.input_gradients().clone())
    }

    /// It carries the rate of each quantity through both passes. A difference would jump wherever the
    /// kink of a ReLU lies between its two points.
    fn gradient_rate(
        &self,
        theta: &[f64],
        x: &Rows,
        velocities: &Rows,
        slopes: Slopes,
    ) -> Result<Vec<f64>, Error> {
        Error::check_length("the batch of velocities", velocities.len(), x.len())?;
        Error::check_length("a velocity", velocities.width(), x.width())?;
        let mut pass = Pass::forward(self, theta, x)?;
        pass.take_slopes(slopes)?;
        Ok(pass.gradient_rate(x, velocities, slopes))
    }

    fn as_network(&self) -> Option<&NeuralNetwork> {
        Some(self)
    }
}
