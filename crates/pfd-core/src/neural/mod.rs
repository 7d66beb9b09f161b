//! Dense neural networks, and their derivatives by backpropagation.

mod activation;
mod layer;

use std::iter::once;
use std::ops::Range;

pub use activation::Activation;
pub use layer::Layer;

use crate::model::{Slopes, central_difference};
use crate::random::{self, Stream};
use crate::rows::PaddedMut;
use crate::vector::{add_scaled, center};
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

/// The way of a batch through the layers.
struct Pass<'a> {
    layers: Vec<Layer>,
    x: &'a Rows,
    /// What each layer has put out, after its activation. The last are the scores.
    outputs: Vec<Rows>,
}

impl Pass<'_> {
    fn input(&self, layer: usize) -> &Rows {
        layer.checked_sub(1).map_or(self.x, |before| &self.outputs[before])
    }

    fn scores(&self) -> &Rows {
        self.input(self.layers.len())
    }

    /// The `slopes` of its scores, if they have the scores' shape.
    fn slopes(&self, slopes: Slopes) -> Result<Rows, Error> {
        let (found, scores) = (slopes(self.scores()), self.scores());
        Error::check_length("the batch of slopes", found.len(), scores.len())?;
        Error::check_length("a row's slopes", found.width(), scores.width()).map(|()| found)
    }
}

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

    fn forward<'a>(&self, theta: &[f64], x: &'a Rows) -> Result<Pass<'a>, Error> {
        Error::check_length("θ", theta.len(), self.dimension())?;
        Error::check_length("a row", x.width(), self.inputs())?;
        let mut pass = Pass { layers: self.layers().collect(), x, outputs: Vec::new() };
        for k in 0..pass.layers.len() {
            let mut units = pass.layers[k].forward(theta, pass.input(k));
            if k < self.hidden.len() {
                self.activation.apply(&mut units);
            }
            pass.outputs.push(units);
        }
        Ok(pass)
    }

    /// From the slopes in the outputs of layer `k` to those in the outputs of the layer before, both
    /// ahead of their activations.
    fn back(&self, theta: &[f64], pass: &Pass, k: usize, slopes: &Rows) -> Rows {
        let mut before = pass.layers[k].backward(theta, slopes, pass.layers[k].inputs);
        self.activation.scale_by_slopes(pass.input(k), &mut before);
        before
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
        Ok(self.forward(theta, x)?.outputs.pop().unwrap_or_default())
    }

    fn gradient(&self, theta: &[f64], x: &Rows, slopes: &Rows) -> Result<Vec<f64>, Error> {
        self.gradient_of(theta, x, &|_| slopes.clone())
    }

    fn input_gradients(&self, theta: &[f64], x: &Rows, slopes: &Rows) -> Result<Rows, Error> {
        self.input_gradients_of(theta, x, &|_| slopes.clone())
    }

    fn gradient_of(&self, theta: &[f64], x: &Rows, slopes: Slopes) -> Result<Vec<f64>, Error> {
        let pass = self.forward(theta, x)?;
        let (mut slopes, mut sum) = (pass.slopes(slopes)?, vec![0.0; theta.len()]);
        for (k, layer) in pass.layers.iter().enumerate().rev() {
            layer.add_gradient(pass.input(k), &slopes, &mut sum);
            if k > 0 {
                slopes = self.back(theta, &pass, k, &slopes);
            }
        }
        Ok(sum)
    }

    fn input_gradients_of(&self, theta: &[f64], x: &Rows, slopes: Slopes) -> Result<Rows, Error> {
        let pass = self.forward(theta, x)?;
        let back = |slopes, k| self.back(theta, &pass, k, &slopes);
        let slopes = (1..pass.layers.len()).rev().fold(pass.slopes(slopes)?, back);
        Ok(pass.layers[0].backward(theta, &slopes, x.width()))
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
        let pass = self.forward(theta, x)?;
        // The rates of each layer's input, and of its output ahead of the activation.
        let (mut inputs, mut outputs) = (vec![velocities.clone()], Vec::new());
        for (k, layer) in pass.layers.iter().enumerate() {
            let mut rates = layer.product(theta, &inputs[k]);
            outputs.push(rates.clone());
            if k < self.hidden.len() {
                self.activation.scale_by_slopes(&pass.outputs[k], &mut rates);
                inputs.push(rates);
            }
        }

        let (mut deltas, mut sum) = (pass.slopes(slopes)?, vec![0.0; theta.len()]);
        let (step, [ahead, behind]) =
            central_difference(pass.scores(), &outputs[self.hidden.len()]);
        let mut rates = slopes(&ahead);
        add_scaled(rates.padded_mut(), -1.0, slopes(&behind).padded());
        rates.values_mut().for_each(|rate| *rate *= 0.5 / step);
        for (k, layer) in pass.layers.iter().enumerate().rev() {
            layer.add_gradient(pass.input(k), &rates, &mut sum);
            layer.add_weight_gradient(&inputs[k], &deltas, &mut sum);
            if k > 0 {
                [deltas, rates] = [&deltas, &rates].map(|own| self.back(theta, &pass, k, own));
                let units = pass.input(k).values().zip(outputs[k - 1].values());
                for ((rate, delta), (&a, z_rate)) in
                    rates.values_mut().zip(deltas.values()).zip(units)
                {
                    *rate += delta * self.activation.relative_curvature(a) * z_rate;
                }
            }
        }
        Ok(sum)
    }
}
