//! The way of one batch through the layers and back, in memory that each thread keeps.

use std::cell::Cell;

use super::layer::Widened;
use super::{Activation, Layer, NeuralNetwork, WriteSlopes, columns};
use crate::descent::AgentDescent;
use crate::model::{Slopes, central_difference};
use crate::rows::PaddedMut;
use crate::simd::dispatch;
use crate::vector::add_scaled;
use crate::{Error, Rows};

/// The memory of a batch with more numbers than this is given back, since its arithmetic outweighs that.
const MOST_KEPT: usize = 1 << 20;

thread_local! {
    /// Empty while a pass is under way, so one that starts within another gets its own.
    static KEPT: Cell<Option<Box<Memory>>> = const { Cell::new(None) };
}

/// What an earlier pass has left here changes no result.
#[derive(Default)]
struct Memory {
    layers: Vec<Layer>,
    /// What each layer has put out, after its activation. The last are the scores.
    outputs: Vec<Rows>,
    /// The slopes in each layer's outputs, ahead of its activation.
    slopes: Vec<Rows>,
    input_gradients: Rows,
    spare: Widened,
    /// The columns that go into a layer, and those that come out.
    block: [Rows; 2],
}

/// A batch whose scores are known. Once it has their slopes, it gives a gradient.
pub(super) struct Pass<'a> {
    activation: Activation,
    theta: &'a [f64],
    /// The length of a row.
    width: usize,
    /// `None` only once it is dropped.
    memory: Option<Box<Memory>>,
}

impl<'a> Pass<'a> {
    pub fn forward(network: &NeuralNetwork, theta: &'a [f64], x: &Rows) -> Result<Self, Error> {
        let mut memory = KEPT.take().unwrap_or_default();
        let Memory { layers, outputs, slopes, spare, block, .. } = &mut *memory;
        layers.clear();
        layers.extend(network.layers());
        Error::check_length("θ", theta.len(), layers.last().map_or(0, |last| last.biases.end))?;
        Error::check_length("a row", x.width(), crate::Model::inputs(network))?;
        outputs.resize_with(layers.len(), Rows::default);
        slopes.resize_with(layers.len(), Rows::default);
        if !network.hidden.is_empty() && columns::gains(x.len(), theta.len()) {
            let activation = network.activation;
            dispatch(columns::Forward { layers, activation, theta, x, outputs, spare: block });
        } else {
            let mut input = x;
            for (k, (layer, output)) in layers.iter().zip(outputs).enumerate() {
                layer.forward(theta, input, output, spare);
                if k < network.hidden.len() {
                    network.activation.apply(output);
                }
                input = output;
            }
        }
        Ok(Self { activation: network.activation, theta, width: x.width(), memory: Some(memory) })
    }

    fn memory(&mut self) -> &mut Memory {
        self.memory.get_or_insert_default()
    }

    /// The scores, and the place of their slopes.
    fn end(&mut self) -> (&Rows, &mut Rows) {
        let Memory { layers, outputs, slopes, .. } = self.memory();
        (&outputs[layers.len() - 1], &mut slopes[layers.len() - 1])
    }

    pub fn scores(&mut self) -> &Rows {
        self.end().0
    }

    pub fn write_slopes(&mut self, write: WriteSlopes) {
        let (scores, slopes) = self.end();
        slopes.reshape(scores.len(), scores.width());
        write(scores, slopes);
        self.propagate();
    }

    /// Refuses slopes that have not the scores' shape.
    pub fn take_slopes(&mut self, of: Slopes) -> Result<(), Error> {
        let (scores, slopes) = self.end();
        *slopes = of(scores);
        Error::check_length("the batch of slopes", slopes.len(), scores.len())?;
        Error::check_length("a row's slopes", slopes.width(), scores.width())?;
        self.propagate();
        Ok(())
    }

    /// From the slopes in the scores to those of all layers.
    fn propagate(&mut self) {
        let Self { activation, theta, .. } = *self;
        let Memory { layers, outputs, slopes, spare, .. } = self.memory();
        for k in (1..layers.len()).rev() {
            let (earlier, later) = slopes.split_at_mut(k);
            let before = &mut earlier[k - 1];
            before.reshape(later[0].len(), layers[k].inputs);
            layers[k].backward(theta, &later[0], before, spare);
            activation.scale_by_slopes(&outputs[k - 1], before);
        }
    }

    /// [`Layer::gradient`] of all layers.
    pub fn write_gradient(
        &mut self,
        x: &Rows,
        l2: f64,
        descent: Option<AgentDescent>,
        out: &mut [f64],
    ) -> f64 {
        let theta = self.theta;
        let Memory { layers, outputs, slopes, spare, .. } = self.memory();
        let each = layers.iter().zip([x].into_iter().chain(&*outputs)).zip(&*slopes);
        each.map(|((layer, input), slopes)| {
            layer.gradient((l2, theta), input, slopes, descent, out, spare)
        })
        .sum()
    }

    pub fn input_gradients(&mut self) -> &Rows {
        let Self { theta, width, .. } = *self;
        let Memory { layers, slopes, input_gradients, spare, .. } = self.memory();
        input_gradients.reshape(slopes[0].len(), width);
        layers[0].backward(theta, &slopes[0], input_gradients, spare);
        input_gradients
    }

    /// [`crate::Model::gradient_rate`].
    pub fn gradient_rate(&mut self, x: &Rows, velocities: &Rows, of_scores: Slopes) -> Vec<f64> {
        let Self { activation, theta, .. } = *self;
        let Memory { layers, outputs, slopes, spare, .. } = self.memory();
        let last = layers.len() - 1;
        // The rates of each layer's input, and of its output ahead of the activation.
        let (mut input_rates, mut output_rates) = (vec![velocities.clone()], Vec::new());
        for (k, layer) in layers.iter().enumerate() {
            let mut rates = Rows::default();
            layer.without_biases().forward(theta, &input_rates[k], &mut rates, spare);
            output_rates.push(rates.clone());
            if k < last {
                activation.scale_by_slopes(&outputs[k], &mut rates);
                input_rates.push(rates);
            }
        }

        let (step, [ahead, behind]) = central_difference(&outputs[last], &output_rates[last]);
        let mut rates = of_scores(&ahead);
        add_scaled(rates.padded_mut(), -1.0, of_scores(&behind).padded());
        rates.values_mut().for_each(|rate| *rate *= 0.5 / step);
        let (mut through_inputs, mut sum) = (vec![0.0; theta.len()], vec![0.0; theta.len()]);
        for (k, layer) in layers.iter().enumerate().rev() {
            let input = k.checked_sub(1).map_or(x, |before| &outputs[before]);
            let (rate, unbiased) = (&input_rates[k], layer.without_biases());
            unbiased.gradient((0.0, theta), rate, &slopes[k], None, &mut through_inputs, spare);
            layer.gradient((1.0, &through_inputs), input, &rates, None, &mut sum, spare);
            if k > 0 {
                let mut before = input.zeros_like();
                layer.backward(theta, &rates, &mut before, spare);
                activation.scale_by_slopes(input, &mut before);
                let units = input.values().zip(output_rates[k - 1].values());
                for ((rate, slope), (&a, z_rate)) in
                    before.values_mut().zip(slopes[k - 1].values()).zip(units)
                {
                    *rate += slope * activation.relative_curvature(a) * z_rate;
                }
                rates = before;
            }
        }
        sum
    }
}

impl Drop for Pass<'_> {
    fn drop(&mut self) {
        let is_small = |memory: &Memory| {
            let all = memory.outputs.iter().chain([&memory.input_gradients]);
            all.map(|rows| rows.padded().len()).sum::<usize>() <= MOST_KEPT
        };
        KEPT.set(self.memory.take().filter(|memory| is_small(memory)));
    }
}
