//! The exact critical step, from dense matrices.

use faer::linalg::solvers::Solve;
use faer::{Mat, Side};
use pfd_core::solve::eigenvalues;
use pfd_graph::Weights;

use super::bisect;
use super::linearization::{Jacobians, Linearization};
use crate::Error;

impl Linearization<'_> {
    /// The least γ > 0 at which W⊗I − γ·blockdiag(Jᵢ) has spectral radius 1; 0 if the network never
    /// mixes. It takes time cubic in [`Self::size`]; [`Self::safe_step`] is the cheap substitute.
    pub fn critical_step(&self, weights: &Weights) -> Result<f64, Error> {
        pfd_core::Error::check_length("the network", weights.agents(), self.problem.agents())?;
        let (size, block, dense) = (self.size(), self.block(), weights.to_dense());
        let mixing = Mat::from_fn(size, size, |i, j| {
            if i % block == j % block { dense[(i / block, j / block)] } else { 0.0 }
        });
        let mut jacobian = Mat::zeros(size, size);
        for agent in 0..weights.agents() {
            jacobian
                .submatrix_mut(agent * block, agent * block, block, block)
                .copy_from(&*self.jacobian(agent));
        }
        let Some(safe) = self
            .safe_step(&weights.spectrum()?)
            .or(Some(1e-9 / jacobian.norm_max()))
            .filter(|safe| safe.is_finite())
        else {
            return Ok(0.0);
        };
        let (identity, iteration) =
            (Mat::<f64>::identity(size, size), |step: f64| &mixing - &jacobian * step);

        if let Jacobians::Scalars(_) = self.jacobians {
            // The iteration is symmetric, so its radius is below 1 just if I ± it are positive definite.
            let stable = |step| {
                Ok::<_, Error>(
                    [1.0, -1.0]
                        .iter()
                        .all(|&sign| (&identity + iteration(step) * sign).llt(Side::Lower).is_ok()),
                )
            };
            return if stable(safe)? {
                bisect(safe, 4.0 / self.point.flow_margin, 1e-10, stable)
            } else {
                Ok(0.0)
            };
        }

        // An eigenvalue is ±1 at the step safe + 1/μ for each real eigenvalue μ of (iteration(safe) ∓ I)⁻¹J.
        let mut fastest = 0f64;
        for sign in [1.0, -1.0] {
            let pencil = (iteration(safe) - &identity * sign).partial_piv_lu().solve(&jacobian);
            let real =
                eigenvalues(&pencil)?.into_iter().filter(|value| value.im.abs() <= 1e-9 * value.re);
            fastest = real.map(|value| value.re).fold(fastest, f64::max);
        }
        let crossing = (safe + 1.0 / fastest).min(1e6 / self.point.flow_margin);
        // Rarely, a complex pair leaves the unit circle first.
        let stable = |step| {
            Ok::<_, Error>(eigenvalues(&iteration(step))?.iter().all(|value| value.norm() < 1.0))
        };
        if stable(crossing * (1.0 - 1e-6))? {
            Ok(crossing)
        } else {
            bisect(safe, crossing, 1e-6, stable)
        }
    }
}
