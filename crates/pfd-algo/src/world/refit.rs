//! Minimising a loss of which only gradients are known, and those may jump, as a quantile's do.
//!
//! It is L-BFGS on the coordinates that no bound pins. The line search looks for the change of sign
//! in the slope, so it needs neither values nor smoothness.

use pfd_core::Bounds;
use pfd_core::vector::{add_scaled, dot, norm, scaled, squared_distance};

use crate::Error;

const MOST_STEPS: usize = 500;
const REMEMBERED: usize = 20;
/// The share of the first gradient at which a fit is done.
const FLAT: f64 = 1e-7;
/// The share of the whole move below which a step is lost in the noise of the samples.
const SHORT: f64 = 1e-4;

/// A θ with its gradient.
struct Point {
    theta: Vec<f64>,
    gradient: Vec<f64>,
}

/// Descends from `start` to a local minimum within the bounds.
pub(super) fn minimize(
    mut gradient: impl FnMut(&[f64]) -> Result<Vec<f64>, Error>,
    start: &[f64],
    bounds: Bounds,
) -> Result<Vec<f64>, Error> {
    let mut at = |theta: Vec<f64>| Ok(Point { gradient: gradient(&theta)?, theta });
    let mut here = at(start.to_vec())?;
    let (mut history, mut pinned, mut first) = (Vec::new(), Vec::new(), None);
    // For a start that is on the very kink already, from which there is no move to compare with.
    let resolution = 1e-9 * norm(start) + 1e-14 * norm(&here.gradient);
    for _ in 0..MOST_STEPS {
        let pins = |k| bounds.pins(here.theta[k], here.gradient[k]);
        let now = Vec::from_iter((0..start.len()).map(pins));
        if now != pinned {
            (pinned, history) = (now, Vec::new());
        }
        let free = |values: &[f64]| {
            let kept = |(&value, &pinned)| if pinned { 0.0 } else { value };
            Vec::from_iter(values.iter().zip(&pinned).map(kept))
        };
        let slopes = free(&here.gradient);
        if norm(&slopes) <= FLAT * *first.get_or_insert(norm(&slopes)) {
            return Ok(here.theta);
        }
        let mut direction = quasi_newton(&slopes, &history);
        if room(&here.theta, &direction, bounds) == 0.0 || dot(&direction, &slopes) >= 0.0 {
            direction = scaled(-1.0, &slopes);
        }
        let short = SHORT * squared_distance(&here.theta, start).sqrt() + resolution;
        let (next, is_blocked) = search(&mut at, &here, &direction, short, bounds)?;
        let step = difference(&next.theta, &here.theta);
        let change = free(&difference(&next.gradient, &here.gradient));
        here = next;
        if !is_blocked && norm(&step) <= short {
            return Ok(here.theta);
        }
        if dot(&step, &change) > 0.0 {
            history.drain(..history.len().saturating_sub(REMEMBERED));
            history.push([step, change]);
        }
    }
    Err(pfd_core::Error::NoMinimum.into())
}

fn difference(a: &[f64], b: &[f64]) -> Vec<f64> {
    a.iter().zip(b).map(|(a, b)| a - b).collect()
}

/// −H⁻¹g, with H from the `history` of steps and of the changes that they made in the gradient.
fn quasi_newton(gradient: &[f64], history: &[[Vec<f64>; 2]]) -> Vec<f64> {
    let (mut direction, mut shares) = (scaled(-1.0, gradient), Vec::new());
    for [step, change] in history.iter().rev() {
        let share = dot(step, &direction) / dot(step, change);
        add_scaled(&mut direction, -share, change);
        shares.push(share);
    }
    if let Some([step, change]) = history.last() {
        direction = scaled(dot(step, change) / dot(change, change), &direction);
    }
    for ([step, change], share) in history.iter().zip(shares.into_iter().rev()) {
        let correction = share - dot(change, &direction) / dot(step, change);
        add_scaled(&mut direction, correction, step);
    }
    direction
}

/// How many times `direction` fits between θ and the first bound.
fn room(theta: &[f64], direction: &[f64], bounds: Bounds) -> f64 {
    let each = theta.iter().zip(direction).filter(|&(_, &along)| along != 0.0);
    let edge = |along: f64| if along > 0.0 { bounds.upper() } else { bounds.lower() };
    each.map(|(theta, &along)| (edge(along) - theta) / along).fold(f64::INFINITY, f64::min)
}

/// The lowest point along `direction`, to within less than a `short` step, and whether a bound has ended the search.
fn search(
    at: &mut impl FnMut(Vec<f64>) -> Result<Point, Error>,
    from: &Point,
    direction: &[f64],
    short: f64,
    bounds: Bounds,
) -> Result<(Point, bool), Error> {
    let (first, speed) = (dot(&from.gradient, direction), norm(direction));
    // A little further, so that clipping lands on the bound itself.
    let most = room(&from.theta, direction, bounds) * (1.0 + 1e-12);
    let (mut low, mut high, mut length) = ((0.0, first), None, most.min(1.0));
    for trial in 0..100 {
        let mut theta = from.theta.clone();
        add_scaled(&mut theta, length, direction);
        bounds.project(&mut theta);
        let point = at(theta)?;
        let slope = dot(&point.gradient, direction);
        if slope.abs() <= 0.01 * first.abs() || (slope < 0.0 && length >= most) {
            return Ok((point, length >= most));
        }
        if slope < 0.0 {
            low = (length, slope);
        } else {
            high = Some((length, slope));
        }
        let Some(high) = high else {
            length = most.min(4.0 * length);
            continue;
        };
        let width = high.0 - low.0;
        let precision = (short + SHORT * low.0 * speed) / 2.0;
        if width * speed <= precision || trial == 99 {
            return Ok((point, false));
        }
        // The secant is exact for a quadratic, and halving is sure where the slope jumps.
        let secant = (low.1 / (low.1 - high.1)).clamp(1e-3, 1.0 - 1e-3);
        length = low.0 + width * if trial % 2 == 1 { 0.5 } else { secant };
    }
    Err(pfd_core::Error::NoMinimum.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_finds_the_minimum_of_a_narrow_valley_with_and_without_bounds() {
        // The gradient of 500(x − y)² + (x + y − 4)²/2 + (z + 3)²/2.
        let valley = |t: &[f64]| {
            let (across, along) = (1000.0 * (t[0] - t[1]), t[0] + t[1] - 4.0);
            Ok(vec![along + across, along - across, t[2] + 3.0])
        };
        let narrow = Bounds::new(-1.0, 1.5).unwrap();
        for (bounds, answer) in [(Bounds::NONE, [2.0, 2.0, -3.0]), (narrow, [1.5, 1.5, -1.0])] {
            let found = minimize(valley, &[1.0, -1.0, 0.0], bounds).unwrap();
            assert!(squared_distance(&found, &answer) < 1e-8, "{found:?}");
        }
    }

    #[test]
    fn it_finds_a_quantile_where_the_gradient_jumps() {
        let share_below = |t: &[f64]| (1..=101).filter(|&z| f64::from(z) <= t[0]).count() as f64;
        let pinball = |t: &[f64]| Ok(vec![share_below(t) / 101.0 - 0.9]);
        for start in [0.0, 91.0, 1e4] {
            let found = minimize(pinball, &[start], Bounds::NONE).unwrap()[0];
            assert!((found - 91.0).abs() <= 2e-4 * (start - 91.0).abs() + 1e-6, "{found}");
        }
        let kink = |t: &[f64]| Ok(vec![if t[0] < 0.0 { -0.1 } else { 0.9 }]);
        assert!(minimize(kink, &[0.0], Bounds::NONE).unwrap()[0].abs() < 1e-12);
    }

    #[test]
    fn a_slope_ends_on_the_bound_or_nowhere() {
        let slope = |_: &[f64]| Ok(vec![-0.3]);
        assert_eq!(minimize(slope, &[0.1], Bounds::new(0.0, 7.0).unwrap()).unwrap(), [7.0]);
        assert!(minimize(slope, &[0.1], Bounds::NONE).is_err());
    }
}
