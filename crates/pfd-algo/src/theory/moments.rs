//! The exact distribution of DSGD-GD on Gaussian mean estimation.

use std::mem::swap;

use pfd_core::{Analyzable, Expectations, GaussianMean, Problem, Rows};
use pfd_graph::Weights;

use crate::mixer::{Fixed, Mixer};
use crate::{Error, Step, metrics};

/// The mean m and the covariance P of the agents' decisions, which are Gaussian if θ is unbounded.
///
/// With A = W − γ·diag(1 − ε), an iteration is m ← Am + γz̄ and P ← APAᵀ + γ²σ²I. Every
/// coordinate has the same P, so an iteration costs O(agents·edges).
pub struct Moments<'a> {
    problem: &'a GaussianMean,
    mixer: Fixed,
    step: Step,
    /// 1 − εᵢ.
    pulls: Vec<f64>,
    /// σ² over the batch.
    variance: f64,
    iteration: u64,
    /// Each with a buffer of its shape.
    mean: [Rows; 2],
    covariance: [Rows; 2],
}

/// The expected values of the metrics at one iteration.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ExpectedMetrics {
    /// E‖θ̄ − θ_PS‖², if a stable point was given.
    pub gap: Option<f64>,
    /// E Σᵢ‖θᵢ − θ̄‖².
    pub consensus_error: f64,
    /// E‖g(θ̄)‖².
    pub squared_gradient_norm: f64,
    /// E f(θ̄; θ̄).
    pub risk: f64,
}

impl<'a> Moments<'a> {
    /// Before the first iteration. `batch` is infinite for exact gradients.
    pub fn new(
        problem: &'a GaussianMean,
        weights: &Weights,
        step: Step,
        batch: f64,
        start: &[f64],
    ) -> Result<Self, Error> {
        let agents = problem.agents();
        pfd_core::Error::check_length("the network", weights.agents(), agents)?;
        pfd_core::Error::check_length("start", start.len(), problem.dimension())?;
        Ok(Self {
            problem,
            mixer: Fixed::new(weights),
            step: step.checked()?,
            pulls: problem.population().slopes().iter().map(|slope| 1.0 - slope).collect(),
            variance: problem.population().variance() / batch,
            iteration: 0,
            mean: std::array::repeat(Rows::repeat(start, agents)),
            covariance: std::array::repeat(Rows::zeros(agents, agents)),
        })
    }

    /// The moments of plain DSGD instead, whose samples do not react.
    pub fn unreactive(self) -> Self {
        Self { pulls: vec![1.0; self.pulls.len()], ..self }
    }

    /// Follows the recursion up to `iteration`.
    pub fn advance_to(&mut self, iteration: u64) {
        while self.iteration < iteration {
            self.iteration += 1;
            let step = self.step.at(self.iteration);
            apply(&mut self.mixer, &self.pulls, step, &mut self.mean);
            for (mean, target) in self.mean[0].iter_mut().zip(self.problem.population().means()) {
                mean.iter_mut().for_each(|mean| *mean += step * target);
            }
            // P is symmetric, so APAᵀ = A(AP)ᵀ.
            apply(&mut self.mixer, &self.pulls, step, &mut self.covariance);
            let [product, transposed] = &mut self.covariance;
            for (i, row) in product.iter().enumerate() {
                transposed.padded_mut()[i..]
                    .iter_mut()
                    .step_by(product.stride())
                    .zip(row)
                    .for_each(|(to, from)| *to = *from);
            }
            swap(product, transposed);
            apply(&mut self.mixer, &self.pulls, step, &mut self.covariance);
            self.covariance[0]
                .iter_mut()
                .enumerate()
                .for_each(|(i, row)| row[i] += step * step * self.variance);
        }
    }

    /// The expected metrics now.
    pub fn metrics(&self, stable_point: Option<&[f64]>) -> ExpectedMetrics {
        let ([means, ..], [covariance, ..]) = (&self.mean, &self.covariance);
        let (n, d, mean) = (means.len() as f64, means.width() as f64, means.mean());
        let total: f64 = covariance.iter().flatten().sum();
        let trace: f64 = covariance.iter().enumerate().map(|(i, row)| row[i]).sum();
        // Each metric of θ̄ is quadratic: its value at the mean, plus its curvature times the variance.
        let variance = d * total / (n * n);
        let margin = self.problem.derivatives(0..means.len(), &mean, &mean).jacobian()[(0, 0)];
        let risk_curvature = self.problem.risk_derivatives(&mean[..1]).1[(0, 0)];
        ExpectedMetrics {
            gap: stable_point.map(|point| metrics::gap(&mean, point) + variance),
            consensus_error: metrics::consensus_error(means, &mean) + d * (trace - total / n),
            squared_gradient_norm: metrics::squared_gradient_norm(self.problem, &mean)
                + margin * margin * variance,
            risk: self.problem.risk(&mean) + risk_curvature * variance / 2.0,
        }
    }
}

/// values ← (W − step·diag(pulls))·values.
fn apply(mixer: &mut Fixed, pulls: &[f64], step: f64, [values, pulled]: &mut [Rows; 2]) {
    for ((pulled, values), pull) in pulled.iter_mut().zip(values.iter()).zip(pulls) {
        pulled.iter_mut().zip(values).for_each(|(pulled, value)| *pulled = pull * value);
    }
    mixer.mix(values, step, pulled);
    swap(values, pulled);
}
