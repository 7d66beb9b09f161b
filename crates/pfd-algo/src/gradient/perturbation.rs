//! Where a method that sees only samples deploys, around θ.

use pfd_core::Bounds;
use pfd_core::random::{Stream, normal};
use pfd_core::vector::norm;

use crate::{Error, Round};

/// θ + δu and θ − δu for a random unit u.
///
/// δ shrinks as t^(−1/6), which balances its bias against the noise in a difference.
/// Near a bound, the pair is moved inwards until both fit.
#[derive(Clone, Copy, Debug)]
pub struct Perturbation {
    first: f64,
    bounds: Bounds,
}

impl Perturbation {
    /// δ starts at `first`, which must leave room for a pair within `bounds`.
    pub fn new(first: f64, bounds: Bounds) -> Result<Self, Error> {
        let fits = first > 0.0 && 2.0 * first <= bounds.width();
        let allowed = "above 0 and at most half the width of the bounds";
        pfd_core::Error::check("perturbation", first, fits, allowed)?;
        Ok(Self { first, bounds })
    }

    /// δ in this round.
    pub(crate) fn radius(&self, round: &Round) -> f64 {
        self.first * (round.iteration as f64).powf(-1.0 / 6.0)
    }

    /// Draws u.
    #[inline]
    pub(crate) fn aim(stream: &mut Stream, direction: &mut [f64]) {
        direction.iter_mut().for_each(|u| *u = normal(stream));
        let length = norm(direction).max(f64::MIN_POSITIVE);
        direction.iter_mut().for_each(|u| *u /= length);
    }

    /// Writes the deployment on one `side`, which is ±1.
    #[inline]
    pub(crate) fn place(&self, theta: &[f64], side: f64, radius: f64, u: &[f64], out: &mut [f64]) {
        for ((deployed, theta), u) in out.iter_mut().zip(theta).zip(u) {
            let centre = theta.max(self.bounds.lower() + radius).min(self.bounds.upper() - radius);
            *deployed = self.bounds.clip(centre + side * radius * u);
        }
    }
}
