//! The automatic step of Adam, which moves each coordinate by about γ, whatever its gradient.

use pfd_algo::Step;
use pfd_core::At;

use crate::Subject;
use crate::pilot::Target;
use crate::theory::decaying;

/// Where the search begins with hidden layers, whose weights start at sizes of about 1/√(their inputs).
pub(crate) const FIRST_WITH_HIDDEN_LAYERS: f64 = 0.003;

/// A step for pilots to improve, given the flow's `margin` and the network's spectral `gap`.
pub(crate) fn proposed_step(
    subject: &Subject,
    target: &Target,
    margin: f64,
    batch: f64,
    gap: f64,
) -> Step {
    let limit = target.limits.first().map_or(target.start, Vec::as_slice);
    let ways = limit.iter().zip(target.start).map(|(to, from)| (to - from).abs().max(to.abs()));
    let way = Some(ways.fold(0.0, f64::max)).filter(|&way| way > 1e-9).unwrap_or(target.size);
    // Near the limit Adam divides by the noise σ, so it is plain descent under the step γ/σ.
    let at = At::new(0..subject.problem.agents(), limit, limit, 1.0);
    let variances = subject.problem.gradient_covariance(&at).map(|all| all.diagonal());
    let least = variances.into_iter().flatten().reduce(f64::min).unwrap_or(0.0);
    let of_noise = Some((least / batch).sqrt() / margin).filter(|a0| a0.is_finite());
    // Agents who each move by γ drift up to γ/gap apart.
    decaying(2.0 * way.max(of_noise.unwrap_or(0.0)), way * gap.clamp(0.01, 0.3) / 10.0)
}
