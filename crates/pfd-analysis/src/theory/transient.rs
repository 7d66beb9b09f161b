//! When the network stops dominating the error.

use faer::Mat;
use pfd_core::Operator;
use pfd_core::dense::{Cholesky, Lu};
use pfd_core::vector::{add_scaled, dot};
use pfd_graph::{Spectrum, Weights};

use super::linearization::{Jacobians, Linearization};
use pfd_algo::Step;

/// The most agents for which the network's effect is solved for, rather than taken at its worst.
const MOST_SOLVED: usize = 1000;

/// The share of a right side that an iterative solve may leave.
const INEXACTNESS: f64 = 1e-3;

/// The random vectors that estimate the trace of a large matrix.
const PROBES: usize = 4;

/// A squared bias no larger than this is a rounded 0.
const ROUNDING: f64 = 1e-20;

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
        step.falls_to(balance)
    }
}

impl Linearization<'_> {
    /// The leading terms under `step`. `None` if it is too small for the rate 1/t, so that the
    /// start is forgotten more slowly than either, or if the problem does not know its noise. `batch` is infinite for exact gradients.
    pub fn transient(
        &self,
        weights: &Weights,
        spectrum: &Spectrum,
        step: Step,
        batch: f64,
    ) -> Option<Transient> {
        let n = self.problem.agents() as f64;
        let margin = self.point.flow_margin;
        // The share by which the step shrinks in a unit of γ.
        let decay = if let Step::Decaying { a0, .. } = step { 1.0 / a0 } else { 0.0 };
        if margin <= decay / 2.0 {
            return None;
        }
        let covariance =
            self.problem.gradient_covariance(&self.point.at(0..self.problem.agents()))?;
        let restoring = self.mean.shifted(-decay / 2.0);
        let noise = trace_of_quotient(&restoring, &covariance.restricted(&self.point.free))?
            / (2.0 * n * batch);

        // The mean lags behind a shrinking step. A lag too long to be linear is left out.
        let lag = if margin > 1.5 * decay { decay } else { 0.0 };
        let push = self.total_push(&self.offsets(weights, spectrum)?);
        let bias = self.mean.shifted(-lag).solve(&push, INEXACTNESS)?;
        let squared_bias = dot(&bias, &bias) / (n * n);
        let network = if squared_bias > ROUNDING { squared_bias } else { 0.0 };
        Some(Transient { network, noise })
    }

    /// Agent i sits γ times row i from the mean, where (I − W)·offsets = −(their own gradients).
    fn offsets(&self, weights: &Weights, spectrum: &Spectrum) -> Option<Mat<f64>> {
        let n = self.problem.agents();
        let free = &self.point.free;
        let mut pulls = Mat::<f64>::zeros(n, free.len());
        for agent in 0..n {
            let gradient = self.problem.gradient_at(&self.point.at(agent..agent + 1));
            for (k, &coordinate) in free.iter().enumerate() {
                pulls[(agent, k)] = -gradient[coordinate];
            }
        }
        if n > MOST_SOLVED {
            pulls /= spectrum.gap();
            return Some(pulls);
        }
        // 11ᵀ/n makes I − W invertible, and leaves it alone on what sums to 0.
        let averaging = Mat::full(n, n, 1.0 / n as f64);
        let laplacian = Mat::<f64>::identity(n, n) - weights.to_dense() + averaging;
        Some(Cholesky::of(laplacian.as_ref())?.solve(pulls.as_ref()))
    }

    /// Σᵢ Jᵢ·offsetᵢ, by which the offsets move the sum of the gradients.
    fn total_push(&self, offsets: &Mat<f64>) -> Vec<f64> {
        let mut push = vec![0.0; offsets.ncols()];
        for (agent, offset) in offsets.row_iter().enumerate() {
            let offset = Vec::from_iter(offset.iter().copied());
            match &self.jacobians {
                Jacobians::Scalars(scalars) => add_scaled(&mut push, scalars[agent], &offset),
                _ => add_scaled(&mut push, 1.0, &self.jacobian(agent).apply(&offset)),
            }
        }
        push
    }
}

/// The trace of A⁻¹B. For large matrices it is the mean of zᵀA⁻¹Bz over random signs z (Hutchinson).
fn trace_of_quotient(a: &Operator, b: &Operator) -> Option<f64> {
    if a.is_small() {
        return Some(
            Lu::of(a.matrix().as_ref()).solve(b.matrix().as_ref()).diagonal().column_vector().sum(),
        );
    }
    let share = |index| {
        let signs = Vec::from_iter(Operator::probe(a.order(), index).into_iter().map(f64::signum));
        Some(dot(&signs, &a.solve(&b.apply(&signs), INEXACTNESS)?) / PROBES as f64)
    };
    (0..PROBES).map(share).sum()
}
