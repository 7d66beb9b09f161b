//! One dense layer, as matrix products over a batch.

use std::ops::Range;

use super::{combinations, dots};
use crate::Rows;
use crate::descent::AgentDescent;
use crate::rows::LANES;

/// The map x ↦ Wx + b, and where its numbers stand in θ.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Layer {
    /// The length of x.
    pub inputs: usize,
    /// The length of the result.
    pub outputs: usize,
    /// W, row by row: one row for each output.
    pub weights: Range<usize>,
    /// b, which is empty in a model without biases.
    pub biases: Range<usize>,
}

/// Padded copies for a layer with fewer inputs than a register holds, which the kernels cannot take.
#[derive(Default)]
pub(super) struct Widened {
    weights: Vec<f64>,
    rows: Rows,
}

impl Layer {
    /// out ← Wx + b for each row, of which only the first [`Self::inputs`] numbers count.
    pub(super) fn forward(&self, theta: &[f64], x: &Rows, out: &mut Rows, spare: &mut Widened) {
        out.reshape(x.len(), self.outputs);
        let (weights, biases) = (&theta[self.weights.clone()], &theta[self.biases.clone()]);
        if self.inputs >= LANES {
            return dots::write(x, weights, self.inputs, biases, out);
        }
        self.widen(weights, &mut spare.weights);
        dots::write(widened(x, &mut spare.rows), &spare.weights, LANES, biases, out);
    }

    /// The same map without b.
    pub(super) fn without_biases(&self) -> Self {
        Self { biases: 0..0, ..self.clone() }
    }

    /// out ← Wᵀδ for each row δ of `slopes`. Its rows may be longer than that, and then end with zeros.
    pub(super) fn backward(
        &self,
        theta: &[f64],
        slopes: &Rows,
        out: &mut Rows,
        spare: &mut Widened,
    ) {
        let weights = &theta[self.weights.clone()];
        if self.inputs >= LANES {
            combinations::of_weights(slopes, weights, self.inputs, out).write();
        } else {
            self.widen(weights, &mut spare.weights);
            spare.rows.reshape(slopes.len(), LANES);
            combinations::of_weights(slopes, &spare.weights, LANES, &mut spare.rows).write();
            let pairs = out.iter_mut().zip(spare.rows.iter());
            pairs.for_each(|(out, wide)| out[..self.inputs].copy_from_slice(&wide[..self.inputs]));
        }
        if out.width() > self.inputs {
            out.iter_mut().for_each(|row| row[self.inputs] = 0.0);
        }
    }

    /// Overwrites the weights' part of `out` with Σδxᵀ + `l2`·W, and the biases' part with Σδ.
    /// With a `descent` they get the next θ instead, and a bound on the sum of its squares is returned.
    pub(super) fn gradient(
        &self,
        (l2, theta): (f64, &[f64]),
        x: &Rows,
        slopes: &Rows,
        descent: Option<AgentDescent>,
        out: &mut [f64],
        spare: &mut Widened,
    ) -> f64 {
        let (mut squares, mut undescended) = (0.0, self.weights.start..self.biases.end);
        let (weights, of_weights) = (&theta[self.weights.clone()], &mut out[self.weights.clone()]);
        if self.inputs >= LANES {
            let penalty = (l2 != 0.0 || descent.is_some()).then_some((l2, weights));
            let descent = descent.map(|descent| descent.of(&self.weights));
            squares = combinations::of_inputs(slopes, x, self.inputs, penalty, descent, of_weights)
                .write();
            undescended = self.biases.clone();
        } else {
            spare.weights.resize(self.outputs * LANES, 0.0);
            let x = widened(x, &mut spare.rows);
            combinations::of_inputs(slopes, x, LANES, None, None, &mut spare.weights).write();
            for (unit, wide) in spare.weights.chunks_exact(LANES).enumerate() {
                let own = unit * self.inputs..(unit + 1) * self.inputs;
                let terms = wide.iter().zip(&weights[own.clone()]);
                let each = of_weights[own].iter_mut().zip(terms);
                each.for_each(|(out, (sum, weight))| *out = sum + l2 * weight);
            }
        }
        add_up(slopes, &mut out[self.biases.clone()]);
        let Some(descent) = descent else { return 0.0 };
        squares + descent.of(&undescended).apply(&theta[undescended.clone()], &mut out[undescended])
    }

    fn widen(&self, weights: &[f64], wide: &mut Vec<f64>) {
        wide.clear();
        for unit in 0..self.outputs {
            let own = &weights[unit * self.inputs..][..self.inputs];
            wide.extend(std::array::from_fn::<_, LANES, _>(|k| *own.get(k).unwrap_or(&0.0)));
        }
    }
}

/// Rows that each fill a register with their padding. Only those of one number have none.
fn widened<'a>(rows: &'a Rows, spare: &'a mut Rows) -> &'a Rows {
    if rows.stride() >= LANES {
        return rows;
    }
    spare.reshape(rows.len(), LANES);
    for (wide, row) in spare.iter_mut().zip(rows.iter()) {
        wide.fill(0.0);
        wide[..row.len()].copy_from_slice(row);
    }
    spare
}

/// out ← the sum of the rows, as far as `out` reaches.
fn add_up(rows: &Rows, out: &mut [f64]) {
    if let [only] = out {
        *only = rows.padded()[..rows.len()].iter().sum();
        return;
    }
    let (lines, stride) = (rows.padded().as_chunks::<LANES>().0, rows.stride() / LANES);
    for (line, out) in out.chunks_mut(LANES).enumerate() {
        let mut sums = [0.0; LANES];
        for row in 0..rows.len() {
            sums.iter_mut().zip(&lines[row * stride + line]).for_each(|(sum, own)| *sum += own);
        }
        match out.first_chunk_mut() {
            Some(whole) => *whole = sums,
            None => out.iter_mut().zip(sums).for_each(|(out, sum)| *out = sum),
        }
    }
}
