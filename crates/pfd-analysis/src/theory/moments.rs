//! The exact distribution of DSGD-GD on Gaussian mean estimation.

use std::mem::swap;

use faer::{Col, Mat};
use pfd_core::dense::product;
use pfd_core::kernel::PaddedMut;
use pfd_core::{Analyzable, At, Expectations, GaussianMean, Problem, Rows};
use pfd_graph::Weights;

use pfd_algo::mixer::{Fixed, Mixer};
use pfd_algo::{Error, Step, metrics};

use super::leap::{self, Leap, Leaps, can_leap};

/// The mean m and the covariance P of the agents' decisions, which are Gaussian if θ is unbounded.
///
/// With A = W − γ·diag(1 − ε), an iteration is m ← Am + γz̄ and P ← APAᵀ + γ²σ²I. Every
/// coordinate has the same P, so an iteration costs O(agents·edges). Once the steps are small,
/// it takes hundreds of iterations at a time, with the same result but for rounding.
#[derive(Debug)]
pub struct Moments<'a> {
    problem: &'a GaussianMean,
    recursion: Recursion<'a>,
    step: Step,
    leaps: Option<Leaps>,
    /// g′, which like the next is the same multiple of the identity at every θ.
    field_slope: f64,
    /// The Hessian of the risk.
    risk_curvature: f64,
    iteration: u64,
    mean: Buffered,
    covariance: Buffered,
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
            recursion: Recursion {
                mixer: Fixed::new(weights),
                pulls: problem.population().slopes().iter().map(|slope| 1.0 - slope).collect(),
                targets: problem.population().means(),
                variance: problem.population().variance() / batch,
            },
            step: step.checked()?,
            leaps: None,
            field_slope: problem
                .products(&At::new(0..agents, start, start, 1.0))
                .jacobian()
                .diagonal()[0],
            risk_curvature: problem.performative_hessian(start).diagonal()[0],
            iteration: 0,
            mean: Buffered::new(Rows::repeat(start, agents)),
            covariance: Buffered::new(Rows::zeros(agents, agents)),
        })
    }

    /// The moments of plain DSGD instead, whose samples do not react.
    pub fn unreactive(mut self) -> Self {
        self.recursion.pulls.fill(1.0);
        Self { leaps: None, ..self }
    }

    /// Follows the recursion up to `iteration`.
    pub fn advance_to(&mut self, iteration: u64) {
        let Self { recursion, step, leaps, mean, covariance, .. } = self;
        let agents = recursion.pulls.len();
        let pull = recursion.pulls.iter().fold(0.0, |most, pull| pull.abs().max(most));
        while self.iteration < iteration {
            let done = self.iteration;
            if iteration - done >= leap::LENGTH && can_leap(*step, done, agents, pull) {
                let leaps = leaps.get_or_insert_with(|| {
                    Leaps::after(*step, done, agents, |step| recursion.leap(step))
                });
                let Leap { propagator, drift, noise } = leaps.from(*step, done);
                let moved = product(propagator.as_ref(), mean.matrix().as_ref());
                mean.set(|i, k| moved[(i, k)] + drift[i]);
                let half = product(propagator.as_ref(), covariance.matrix().as_ref());
                let spread = product(half.as_ref(), propagator.transpose());
                covariance.set(|i, j| spread[(i, j)] + noise[(i, j)]);
                self.iteration += leap::LENGTH;
            } else {
                recursion.advance(mean, covariance, step.at(done + 1));
                self.iteration += 1;
            }
        }
    }

    /// The expected metrics now.
    pub fn metrics(&self, stable_point: Option<&[f64]>) -> ExpectedMetrics {
        let means = &self.mean.values;
        let covariance = &self.covariance.values;
        let (n, d) = (means.len() as f64, means.width() as f64);
        let total: f64 = covariance.iter().flatten().sum();
        let trace: f64 = covariance.iter().enumerate().map(|(i, row)| row[i]).sum();
        // A metric of θ̄ is quadratic: its value at the mean, plus its curvature times the variance.
        let mean = means.mean();
        let variance = d * total / (n * n);
        ExpectedMetrics {
            gap: stable_point.map(|point| metrics::gap(&mean, point) + variance),
            consensus_error: metrics::consensus_error(means, &mean) + d * (trace - total / n),
            squared_gradient_norm: metrics::squared_gradient_norm(self.problem, &mean)
                + self.field_slope * self.field_slope * variance,
            risk: self.problem.risk(&mean) + self.risk_curvature * variance / 2.0,
        }
    }
}

/// One iteration.
#[derive(Debug)]
struct Recursion<'a> {
    mixer: Fixed,
    /// 1 − εᵢ.
    pulls: Vec<f64>,
    /// z̄ᵢ.
    targets: &'a [f64],
    /// σ² over the batch.
    variance: f64,
}

impl Recursion<'_> {
    fn advance(&mut self, mean: &mut Buffered, covariance: &mut Buffered, step: f64) {
        let Self { mixer, pulls, targets, variance } = self;
        mean.apply(mixer, pulls, step);
        for (mean, target) in mean.values.iter_mut().zip(*targets) {
            mean.iter_mut().for_each(|mean| *mean += step * target);
        }
        // P is symmetric, so APAᵀ = A(AP)ᵀ.
        covariance.apply(mixer, pulls, step);
        covariance.transpose();
        covariance.apply(mixer, pulls, step);
        for (i, row) in covariance.values.iter_mut().enumerate() {
            row[i] += step * step * *variance;
        }
    }

    /// The first iterations under `step`: Φ is what becomes of I, and b and Q what becomes of 0.
    fn leap(&mut self, step: Step) -> Leap {
        let n = self.pulls.len();
        let starts =
            [Rows::from_fn(n, n, |i, j| f64::from(i == j)), Rows::zeros(n, 1), Rows::zeros(n, n)];
        let [mut propagator, mut drift, mut noise] = starts.map(Buffered::new);
        for step in (1..=leap::LENGTH).map(|iteration| step.at(iteration)) {
            propagator.apply(&mut self.mixer, &self.pulls, step);
            self.advance(&mut drift, &mut noise, step);
        }
        Leap {
            propagator: propagator.matrix(),
            drift: Col::from_fn(n, |i| drift.values[i][0]),
            noise: noise.matrix(),
        }
    }
}

/// A row for each agent, and room of the same shape to work in.
#[derive(Debug)]
struct Buffered {
    values: Rows,
    spare: Rows,
}

impl Buffered {
    fn new(values: Rows) -> Self {
        Self { spare: values.clone(), values }
    }

    fn matrix(&self) -> Mat<f64> {
        Mat::from_fn(self.values.len(), self.values.width(), |i, k| self.values[i][k])
    }

    fn set(&mut self, entry: impl Fn(usize, usize) -> f64) {
        self.values = Rows::from_fn(self.values.len(), self.values.width(), entry);
    }

    /// values ← (W − step·diag(pulls))·values.
    fn apply(&mut self, mixer: &mut Fixed, pulls: &[f64], step: f64) {
        let Self { values, spare } = self;
        for ((pulled, values), pull) in spare.iter_mut().zip(values.iter()).zip(pulls) {
            pulled.iter_mut().zip(values).for_each(|(pulled, value)| *pulled = pull * value);
        }
        mixer.mix(values, step, spare);
        swap(values, spare);
    }

    /// The values must be square.
    fn transpose(&mut self) {
        let Self { values, spare } = self;
        for (i, row) in values.iter().enumerate() {
            let column = spare.padded_mut()[i..].iter_mut().step_by(values.stride());
            column.zip(row).for_each(|(to, from)| *to = *from);
        }
        swap(values, spare);
    }
}

#[cfg(test)]
mod tests {
    use pfd_core::{GaussianPopulation, Sensitivities};
    use pfd_graph::{Network, Rule, Topology};

    use super::*;

    #[test]
    fn leaps_give_what_single_iterations_do() {
        let cases = [
            (Topology::Ring, 0.9, Step::Decaying { a0: 50.0, a1: 1e4 }),
            (Topology::Star, 0.0, Step::Decaying { a0: 16.0, a1: 0.0 }),
            (Topology::Path, 1.3, Step::Decaying { a0: 0.01, a1: 3.0 }),
            (Topology::Path, 0.5, Step::Constant(1e-3)),
        ];
        for (topology, sensitivity, step) in cases {
            let weights =
                Weights::new(&Network::new(topology, 6).unwrap(), Rule::Metropolis).unwrap();
            let sensitivities = Sensitivities::spread(sensitivity, 0.2, 6).unwrap();
            let problem = GaussianMean::new(
                GaussianPopulation::new(&[1.0, 9.0, 4.0, 0.0, 7.0, 2.0], &sensitivities, 50.0, 2)
                    .unwrap(),
            );
            let [mut leaping, mut walking] = [(); 2]
                .map(|()| Moments::new(&problem, &weights, step, 1.0, &[3.0, -1.0]).unwrap());
            for iteration in [9000, 12_345, 60_000] {
                leaping.advance_to(iteration);
                (1..=iteration).for_each(|iteration| walking.advance_to(iteration));
                for (found, expected) in
                    [(&leaping.mean, &walking.mean), (&leaping.covariance, &walking.covariance)]
                {
                    let error = (found.matrix() - expected.matrix()).norm_max()
                        / expected.matrix().norm_max();
                    assert!(error < 1e-11, "{error:e} on {topology:?} under {step:?}");
                }
            }
            assert!(leaping.leaps.is_some() && walking.leaps.is_none());
        }
    }
}
