//! The exact critical step.

use std::f64::consts::PI;

use faer::{ColRef, Mat, MatRef, c64};
use pfd_algo::Error;
use pfd_core::Operator;
use pfd_core::dense::{Cholesky, Lu, product};
use pfd_core::vector::add_scaled;
use pfd_graph::{Spectrum, Weights};

use super::bisect::bisect;
use super::linearization::{Jacobians, Linearization};

impl Linearization<'_> {
    /// The least γ > 0 at which W⊗I − γ·blockdiag(Jᵢ) has spectral radius 1; 0 if the network never
    /// mixes. It takes time cubic in [`Self::size`]; [`Self::safe_step`] is the cheap substitute.
    pub fn critical_step(&self, weights: &Weights, spectrum: &Spectrum) -> Result<f64, Error> {
        pfd_core::Error::check_length("the network", weights.agents(), self.problem.agents())?;
        if weights.is_directed() {
            return self.asymmetric_critical_step(weights, &|_| 1.0);
        }
        let blocks = (0..weights.agents()).map(|agent| self.jacobian(agent).matrix()).collect();
        let iteration = Iteration { mixing: weights.to_dense(), blocks };
        let largest = iteration.blocks.iter().map(Mat::norm_max).fold(0.0, f64::max);
        let safe = self.safe_step(spectrum).unwrap_or(1e-9 / largest);
        if !safe.is_finite() {
            return Ok(0.0);
        }
        let margin = self.point.flow_margin;
        match self.jacobians {
            Jacobians::Scalars(_) => iteration.symmetric_critical_step(safe, 4.0 / margin),
            // For a single agent the safe step can be the critical one, where the search would divide by 0.
            _ => iteration.general_critical_step(0.99 * safe, 1e6 / margin),
        }
    }

    /// The same under the momentum β, from the `plain` one. `None` unless every Jᵢ is a number.
    ///
    /// Each eigenvalue z then solves (z − w)(z − β) + γjz = 0, where w and j are means of W and J under
    /// its eigenvector. It passes 1 as the plain one does at γ/(1 − β), and −1 as that does at γ/(1 + β).
    pub(crate) fn critical_step_with_momentum(
        &self,
        weights: &Weights,
        plain: f64,
        beta: f64,
    ) -> Option<f64> {
        if !matches!(self.jacobians, Jacobians::Scalars(_)) {
            return None;
        }
        let blocks = (0..weights.agents()).map(|agent| self.jacobian(agent).matrix()).collect();
        let iteration = Iteration { mixing: weights.to_dense(), blocks };
        let is_stable = |step: f64| {
            let is_within = |sign: f64| iteration.is_definite(step / (1.0 + sign * beta), sign);
            Ok::<_, Error>(is_within(1.0) && is_within(-1.0))
        };
        bisect((1.0 - beta) * plain, (1.0 + beta) * plain, 1e-10, is_stable).ok()
    }

    /// The same for a `mixing` matrix that need not be symmetric, with a factor on each agent's step.
    pub(crate) fn asymmetric_critical_step(
        &self,
        mixing: &Weights,
        pace: &dyn Fn(usize) -> f64,
    ) -> Result<f64, Error> {
        let blocks = (0..mixing.agents()).map(|agent| self.jacobian(agent).matrix() * pace(agent));
        let iteration = Iteration { mixing: mixing.to_dense(), blocks: blocks.collect() };
        let largest = iteration.blocks.iter().map(Mat::norm_max).fold(0.0, f64::max);
        iteration.general_critical_step(1e-7 / largest, 1e6 / self.point.flow_margin)
    }

    /// The critical step of centralized SGD, at which I − γ(H + B) has spectral radius 1.
    pub fn centralized_critical_step(&self) -> Result<f64, Error> {
        let stiffness = |value| descent_critical_step(value).max(0.0).recip();
        Ok(self.mean.greatest(stiffness, 1e-6, |value| vec![1.05 * value])?.recip())
    }
}

/// The γ at which |1 − γλ| reaches 1.
pub(super) fn descent_critical_step(eigenvalue: c64) -> f64 {
    2.0 * eigenvalue.re / eigenvalue.norm_sqr()
}

/// What one iteration does to all agents' errors: A(γ) = W⊗I − γJ, with J = blockdiag(Jᵢ).
struct Iteration {
    /// W.
    mixing: Mat<f64>,
    /// Each Jᵢ.
    blocks: Vec<Mat<f64>>,
}

impl Iteration {
    fn block(&self) -> usize {
        self.blocks[0].nrows()
    }

    fn size(&self) -> usize {
        self.blocks.len() * self.block()
    }

    /// A(`step`) + `shift`·I.
    fn matrix(&self, step: f64, shift: f64) -> Mat<f64> {
        let d = self.block();
        let mut matrix = Mat::zeros(self.size(), self.size());
        for (agent, jacobian) in self.blocks.iter().enumerate() {
            let first = agent * d;
            matrix.submatrix_mut(first, first, d, d).copy_from(jacobian * -step);
            for k in 0..d {
                for (other, weight) in self.mixing.col(agent).iter().enumerate() {
                    matrix[(other * d + k, first + k)] += weight;
                }
                matrix[(first + k, first + k)] += shift;
            }
        }
        matrix
    }

    /// Jv.
    fn pull(&self, v: &[f64]) -> Vec<f64> {
        let mut pull = vec![0.0; v.len()];
        let parts = pull.chunks_mut(self.block()).zip(v.chunks(self.block()));
        for ((pull, v), jacobian) in parts.zip(&self.blocks) {
            (0..v.len()).for_each(|k| add_scaled(pull, v[k], jacobian.col_as_slice(k)));
        }
        pull
    }

    /// A(`step`).
    fn operator(&self, step: f64) -> Operator<'_> {
        Operator::new(self.size(), move |v| {
            let errors = MatRef::from_column_major_slice(v, self.block(), self.blocks.len());
            let mixed = product(errors, self.mixing.transpose());
            let mut next = Vec::from_iter(mixed.col_iter().flat_map(ColRef::iter).copied());
            add_scaled(&mut next, -step, &self.pull(v));
            next
        })
    }

    /// v ↦ (A(`step`) + `shift`·I)⁻¹v.
    fn inverse(&self, step: f64, shift: f64) -> Operator<'static> {
        let factors = Lu::of(self.matrix(step, shift).as_ref());
        let solve = move |v: &[f64]| factors.solve_vector(v);
        Operator::new(self.size(), solve)
    }

    /// Whether I + `sign`·A(`step`) is positive definite.
    fn is_definite(&self, step: f64, sign: f64) -> bool {
        Cholesky::of((self.matrix(step, sign) * sign).as_ref()).is_some()
    }

    /// Between `safe` and `most`. A symmetric A has a radius below 1 just if I ± A are positive
    /// definite, which is cheaper to test than its eigenvalues are to find.
    fn symmetric_critical_step(&self, safe: f64, most: f64) -> Result<f64, Error> {
        let is_stable =
            |step: f64| Ok::<_, Error>(self.is_definite(step, 1.0) && self.is_definite(step, -1.0));
        if is_stable(safe)? { bisect(safe, most, 1e-10, is_stable) } else { Ok(0.0) }
    }

    /// Between `safe` and `most`, for any A.
    fn general_critical_step(&self, safe: f64, most: f64) -> Result<f64, Error> {
        let swinging = self.first_crossing(-1.0, safe, most)?;
        // At a tiny step A − I is nearly singular, and Arnoldi's method slow. A large A is searched
        // from a larger step, if it is still stable there.
        let mut from = if self.size() <= Operator::MOST_DENSE { safe } else { swinging / 32.0 };
        while from > safe && !self.is_stable_near_one(from)? {
            from /= 32.0;
        }
        let mut critical = self.first_crossing(1.0, from.max(safe), swinging)?;
        // Sometimes a complex pair leaves the unit circle first.
        for is_stable in [Self::is_stable_away_from_one, Self::is_stable_near_one] {
            if !is_stable(self, critical * (1.0 - 1e-6))? {
                critical = bisect(safe, critical, 1e-6, |step| is_stable(self, step))?;
            }
        }
        Ok(critical)
    }

    /// The least step above `from`, up to `most`, at which A has this `eigenvalue` λ. That happens at
    /// from + 1/μ for each real eigenvalue μ of (A(from) − λI)⁻¹J.
    fn first_crossing(&self, eigenvalue: f64, from: f64, most: f64) -> Result<f64, Error> {
        let (inverse, least) = (self.inverse(from, -eigenvalue), (most - from).recip());
        let real = |value: c64| match value.im.abs() <= 1e-9 * value.re {
            true => value.re.max(least),
            false => least,
        };
        let pencil = Operator::new(self.size(), |v| inverse.apply(&self.pull(v)));
        Ok(from + pencil.greatest(real, 1e-9, |value| vec![(1.01 * real(value)).into()])?.recip())
    }

    /// Whether no eigenvalue is outside the unit circle. In a large A, those that crowd around 1 may be missed.
    fn is_stable_away_from_one(&self, step: f64) -> Result<bool, Error> {
        let circle = (1..100).map(|k| c64::cis(PI * f64::from(k) / 100.0));
        let beyond = |value: c64| circle.clone().filter(|_| value.norm() <= 1.0).collect();
        Ok(self.operator(step).greatest(|value| value.norm().max(1.0), 1e-9, beyond)? <= 1.0)
    }

    /// λ ↦ 1/(λ − 1) spreads that crowd out, and takes the unit circle to the line with real part −½.
    fn is_stable_near_one(&self, step: f64) -> Result<bool, Error> {
        if self.size() <= Operator::MOST_DENSE {
            return Ok(true);
        }
        let line = (5..20).map(|k| c64::new(-0.5, 2f64.powi(k)));
        let beyond = |value: c64| line.clone().filter(|_| value.re <= -0.5).collect();
        Ok(self.inverse(step, -1.0).greatest(|value| value.re.max(-0.5), 1e-6, beyond)? <= -0.5)
    }
}
