//! How much reaction retraining can bear.

use super::root::Field;
use super::{StablePoint, unreactive_point};
use crate::{Bounds, Error, Expectations};

/// A share so small that the radius is still proportional to it.
const PROBE: f64 = 1e-9;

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
    let rate = StablePoint::examine(field(PROBE), stable.theta.clone())?.retraining_radius / PROBE;
    let mut share = (0.25 / rate).min(1.0).min(most);
    // The share grows until it is too large, and then the bracket is halved.
    let mut too_large = None;
    loop {
        let root = field(stable.share).follow(stable.theta.clone(), share);
        match root.map(|theta| StablePoint::examine(field(share), theta)).transpose()? {
            Some(point) if point.retraining_converges() => stable = point,
            point => too_large = Some(TooLarge { share, has_root: point.is_some() }),
        }
        share = match too_large {
            None if share >= most => return Ok(None),
            None => (share * (0.5 / stable.retraining_radius).clamp(1.5, 4.0)).min(most),
            Some(high) if is_wide(stable.share, high.share) => stable.share.midpoint(high.share),
            // A root can also vanish, but only as the radius reaches 1; otherwise the solver lost it.
            Some(high) => {
                let is_critical = high.has_root || stable.retraining_radius > 0.9;
                return Ok(is_critical.then_some(high.share));
            }
        };
    }
}

/// A share at which retraining was not seen to converge.
#[derive(Clone, Copy)]
struct TooLarge {
    share: f64,
    has_root: bool,
}

/// Whether a bracket is still worth halving.
fn is_wide(low: f64, high: f64) -> bool {
    high - low > 1e-8 * high && high > 1e-300
}
