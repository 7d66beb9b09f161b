//! How much reaction retraining can bear.

use super::root::Field;
use super::stable::{CONVERGENT, retraining_radius};
use super::static_point;
use super::step::stepped;
use crate::{Bounds, Error, Expectations};

/// A strength so small that the radius is still proportional to it.
const PROBE: f64 = 1e-9;

/// The least factor on all sensitivities, up to `most`, at which the retraining radius at θ_PS
/// reaches 1. `None` if it stays below 1 that far.
pub fn critical_share(
    problem: &dyn Expectations,
    bounds: Bounds,
    most: f64,
) -> Result<Option<f64>, Error> {
    let field = |strength| Field { problem, bounds, strength };
    let radius_at = |strength, theta: &[f64]| {
        let field = field(strength);
        retraining_radius(&field.products(theta, &field.free(theta)), 0.0, 0.0)
    };
    let mut theta = static_point(problem, bounds)?;
    let (mut low, mut low_radius) = (0.0, radius_at(0.0, &theta)?);
    if low_radius >= CONVERGENT {
        return Ok(Some(0.0));
    }
    let is_cheap = field(0.0).is_cheap();
    let precision = if is_cheap { 1e-8 } else { 1e-3 };
    let mut strength = (0.25 * PROBE / radius_at(PROBE, &theta)?).min(1.0).min(most);
    // The strength grows until it is too large, with a radius or without a root. Then the bracket shrinks.
    let (mut too_large, mut width) = (None, f64::INFINITY);
    let mut velocity = vec![0.0; theta.len()];
    loop {
        // Where an intercept absorbs the reaction, the root moves fast but along a straight line.
        let guess = stepped(&theta, low - strength, &velocity, bounds);
        let reached = match is_cheap {
            true => (low > 0.0).then(|| field(strength).root(&guess)).flatten(),
            false => field(strength).flow(&guess),
        };
        let root = reached.or_else(|| field(low).follow(theta.clone(), strength));
        match (root.as_ref().map(|root| radius_at(strength, root)).transpose()?, root) {
            (Some(radius), Some(root)) if radius < CONVERGENT => {
                velocity = root
                    .iter()
                    .zip(&theta)
                    .map(|(to, from)| (to - from) / (strength - low))
                    .collect();
                (low, low_radius, theta) = (strength, radius, root);
            }
            (radius, _) => too_large = Some((strength, radius)),
        }
        strength = match too_large {
            None if strength >= most => return Ok(None),
            None => (strength * (0.5 / low_radius).clamp(1.5, 4.0)).min(most),
            Some((high, radius)) if high - low > precision * high && high > 1e-300 => {
                // Interpolate for as long as that halves the bracket. Aiming a little towards the
                // middle makes the far end move too.
                let radius =
                    radius.filter(|radius| radius.is_finite() && high - low < 0.51 * width);
                let part = radius.map_or(0.5, |radius| (1.0 - low_radius) / (radius - low_radius));
                width = high - low;
                low + width * (part + (0.5 - part) * (width / high).clamp(0.01, 0.2))
            }
            // A root can also vanish, but only as the radius reaches 1; otherwise the solver lost it.
            Some((high, radius)) => {
                return Ok((radius.is_some() || low_radius > 0.9).then_some(high));
            }
        };
    }
}
