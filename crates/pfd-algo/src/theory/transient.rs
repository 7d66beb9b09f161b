//! When the network stops dominating the error.

use faer::linalg::solvers::Solve;
use faer::{Col, Mat, Side};
use pfd_graph::{Spectrum, Weights};

use super::linearization::{Jacobians, Linearization};
use crate::Step;

/// The most agents for which the network's effect is solved for, rather than taken at its worst.
const MOST_SOLVED: usize = 1000;

/// The two leading terms of the expected gap: network·γ² + noise·γ.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transient {
    /// From agents who disagree, because their own gradients do not vanish at θ_PS.
    pub network: f64,
    /// From sampling, as for centralized SGD.
    pub noise: f64,
}

impl Transient {
    /// About the iteration from which the noise term is the larger; `None` if it never is.
    pub fn end(&self, step: Step) -> Option<f64> {
        let balance = if self.network > 0.0 { self.noise / self.network } else { f64::INFINITY };
        match step {
            Step::Constant(step) => (step <= balance).then_some(0.0),
            Step::Decaying { a0, a1 } => (balance > 0.0).then(|| (a0 / balance - a1).max(0.0)),
        }
    }
}

impl Linearization<'_> {
    /// The leading terms under `step`. `None` if it is too small for the rate 1/t, so that the
    /// start is forgotten more slowly than either. `batch` is infinite for exact gradients.
    pub fn transient(
        &self,
        weights: &Weights,
        spectrum: &Spectrum,
        step: Step,
        batch: f64,
    ) -> Option<Transient> {
        let (n, free) = (self.problem.agents(), &self.point.free);
        let decay = if let Step::Decaying { a0, .. } = step { 1.0 / a0 } else { 0.0 };
        if self.point.flow_margin <= decay / 2.0 {
            return None;
        }
        let (mean, identity) =
            (self.mean_jacobian(0..n), Mat::<f64>::identity(free.len(), free.len()));
        let covariance = self
            .point
            .restrict(&self.problem.gradient_covariance(&self.point.theta, &self.deployed));
        let spread = (&mean * 2.0 - &identity * decay).partial_piv_lu().solve(&covariance);

        // Agent i sits γ·offsetᵢ from the mean, where (I − W)·offset = −(the agents' own gradients).
        let mut gradient = vec![0.0; self.deployed.len()];
        let mut offsets = Mat::zeros(n, free.len());
        for agent in 0..n {
            self.problem.gradient(
                agent..agent + 1,
                &self.point.theta,
                &self.deployed,
                &mut gradient,
            );
            free.iter()
                .enumerate()
                .for_each(|(k, &coordinate)| offsets[(agent, k)] = -gradient[coordinate]);
        }
        if n <= MOST_SOLVED {
            let laplacian =
                Mat::<f64>::identity(n, n) - weights.to_dense() + Mat::full(n, n, 1.0 / n as f64);
            offsets = laplacian.llt(Side::Lower).ok()?.solve(&offsets);
        } else {
            offsets /= spectrum.gap();
        }
        let mut push = Col::<f64>::zeros(free.len());
        for agent in 0..n {
            match &self.jacobians {
                Jacobians::Scalars(scalars) => {
                    (0..free.len()).for_each(|k| push[k] += scalars[agent] * offsets[(agent, k)])
                }
                _ => push += &*self.jacobian(agent) * offsets.row(agent).transpose(),
            }
        }
        // The mean lags behind a shrinking step; where it lags too far for that to be linear, leave the lag out.
        let lag = if self.point.flow_margin > 1.5 * decay { decay } else { 0.0 };
        let bias = (mean - identity * lag).partial_piv_lu().solve(push / n as f64);
        let network = Some(bias.squared_norm_l2()).filter(|&square| square > 1e-20).unwrap_or(0.0);
        Some(Transient {
            network,
            noise: spread.diagonal().column_vector().sum() / (n as f64 * batch),
        })
    }
}
