//! The rule behind `step = "auto"`.

use pfd_algo::Step;

/// a₀·margin. The rate 1/t needs more than ½. Twice the best value for the noise, 1, costs a third
/// more variance, and forgets the start as 1/t⁴ instead of 1/t².
const PULL: f64 = 2.0;

/// The step a₀/(a₁ + t) for a problem with this flow margin.
///
/// The first step is at most half the `critical` one, and at most the inverse of a batch's
/// `curvature`. The length of the run plays no part, so that a run can be continued.
pub fn auto_step(margin: f64, critical: f64, curvature: f64) -> Step {
    decaying(PULL / margin, (critical / 2.0).min(1.0 / curvature).min(1.0 / margin))
}

/// The step with about this a₀ that begins at about `first_step`, and no higher.
pub(crate) fn decaying(a0: f64, first_step: f64) -> Step {
    let a0 = round_up(a0);
    Step::Decaying { a0, a1: round_up(a0 / first_step) }
}

/// To two digits, which people can copy. An excess that is only rounding error does not count.
fn round_up(value: f64) -> f64 {
    let exponent = value.log10().floor() as i32 - 1;
    let digits = (value / 10f64.powi(exponent) - 1e-9).ceil();
    if exponent < 0 { digits / 10f64.powi(-exponent) } else { digits * 10f64.powi(exponent) }
}
