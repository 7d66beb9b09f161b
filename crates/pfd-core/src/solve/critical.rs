//! How much reaction retraining can bear.

use super::root::Field;
use super::{StablePoint, unreactive_point};
use crate::{Bounds, Error, Expectations};

/// The least factor on all sensitivities, up to `most`, at which the retraining radius at θ_PS
/// reaches 1. `None` if it stays below 1 that far.
pub fn critical_share(
    problem: &dyn Expectations,
    bounds: Bounds,
    most: f64,
) -> Result<Option<f64>, Error> {
    let mut stable = unreactive_point(problem, bounds)?;
    if !stable.retraining_converges() {
        return Ok(Some(0.0));
    }
    let field = |share| Field { problem, bounds, share };
    // At first the radius grows in proportion to the share.
    let rate = StablePoint::examine(field(1e-9), stable.theta.clone())?.retraining_radius / 1e-9;
    let (mut share, mut beyond) = ((0.25 / rate).min(1.0).min(most), None);
    loop {
        let root = field(stable.share).follow(stable.theta.clone(), share);
        match root.map(|theta| StablePoint::examine(field(share), theta)).transpose()? {
            Some(point) if point.retraining_converges() => stable = point,
            other => beyond = Some((share, other.is_some())),
        }
        share = match beyond {
            None if share >= most => return Ok(None),
            None => (share * (0.5 / stable.retraining_radius).clamp(1.5, 4.0)).min(most),
            Some((high, _)) if high - stable.share > 1e-8 * high && high > 1e-300 => {
                stable.share.midpoint(high)
            }
            // A root can also vanish, but only as the radius reaches 1; otherwise the solver lost it.
            Some((high, found)) => {
                return Ok((found || stable.retraining_radius > 0.9).then_some(high));
            }
        };
    }
}
