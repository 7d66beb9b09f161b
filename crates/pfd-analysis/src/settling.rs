//! Whether a run has come to rest, measured on its own path.

use pfd_algo::Step;
use pfd_core::vector::{norm, squared_distance};

/// The share of its whole way that a run may cover in its second half. A steady drift covers ½, and
/// an exponential approach with a fifth of the way left covers this much.
const MOST_DRIFT: f64 = 0.3;
/// A drift within this many times the scatter is itself scatter.
const SCATTERS: f64 = 6.0;
/// The scatter that a run at rest may have, as a share of its scale: with a step, and with exact fits.
const MOST_SCATTER: [f64; 2] = [0.2, 0.01];
/// The records at the end from which the last scatter is taken.
const LAST_RECORDS: usize = 8;

/// Whether θ̄ neither drifts nor swings at the end of its `path`, which gives it at rising iterations.
///
/// Time is the sum of the steps, so that a run does not pass for settled because its step has died
/// away. `step` is `None` for a method without one. No limit is consulted.
pub fn has_settled(start: &[f64], step: Option<Step>, path: &[(u64, &[f64])]) -> bool {
    let time = |iteration: u64| step.map_or(iteration as f64, |step| step.sum_to(iteration));
    let timed = path.iter().map(|&(iteration, theta)| (time(iteration), theta));
    let points = Vec::from_iter(std::iter::once((0.0, start)).chain(timed));
    let (total, end) = points[points.len() - 1];
    let farthest = |from: &[f64], points: &[(f64, &[f64])]| {
        points.iter().map(|point| squared_distance(from, point.1).sqrt()).fold(0.0, f64::max)
    };
    let way = farthest(start, &points);
    let from = |time: f64| &points[points.partition_point(|point| point.0 <= time).max(1) - 1..];
    let second_half = from(total / 2.0);
    let drift = farthest(end, second_half);
    let last_scatter = scatter(&points[points.len().saturating_sub(LAST_RECORDS)..]);
    let most_scatter = MOST_SCATTER[usize::from(step.is_none())] * way.max(norm(end));
    // A run that comes back to its start has only strayed, which says nothing of its scale.
    let has_returned = squared_distance(start, end).sqrt() < way / 2.0;
    let most_drift = MOST_DRIFT * if has_returned { way.max(norm(end)) } else { way };
    // One that has hopped between basins until late needs only a last quarter that is far stiller.
    let has_stopped = farthest(end, from(0.75 * total)) <= most_drift.min(drift / 4.0);
    last_scatter <= most_scatter
        && (has_stopped || drift <= most_drift.max(SCATTERS * scatter(second_half)))
}

/// The standard deviation of points about a smooth path, from how far each lies off the line between its neighbours.
pub(crate) fn scatter(points: &[(f64, &[f64])]) -> f64 {
    let variance = |[before, point, after]: &[(f64, &[f64]); 3]| {
        let share = (point.0 - before.0) / (after.0 - before.0);
        let on_line = before.1.iter().zip(after.1).map(|(from, to)| from + share * (to - from));
        let off_line = squared_distance(point.1, &Vec::from_iter(on_line));
        off_line / (1.0 + share * share + (1.0 - share) * (1.0 - share))
    };
    let sum: f64 = points.array_windows().map(variance).sum();
    (sum / points.len().saturating_sub(2).max(1) as f64).sqrt()
}
