//! Where a constant step comes to rest: the fixed point of the mean run, by Anderson's acceleration.

use pfd_algo::Costs;
use pfd_core::vector::{add_scaled, dot, norm, scaled, squared_distance};

use super::Pilot;

/// The nanoseconds that it may take.
const BUDGET: f64 = 6e8;
/// Each evaluation of the map runs this share of the budget, and at most so many iterations.
const MOST_EVALUATIONS: usize = 240;
const MOST_STRIDE: u64 = 2000;
/// The differences that are kept before it starts afresh.
const MOST_KEPT: usize = 80;
/// The most numbers in all of them.
pub(crate) const MOST_DIFFERENCES: usize = 1_000_000;
/// The change of θ̄ over the last evaluations, as a share of it, at which it is found; or will do at the end.
const TOLERANCE: [f64; 2] = [1e-8, 2e-3];
const LAST_EVALUATIONS: usize = 8;

/// θ̄ at rest under a constant `step`, found from the limit of small steps. An iteration takes `work`
/// nanoseconds. Whether that point attracts is not tested.
pub(crate) fn constant_step_limit(
    pilot: &dyn Pilot,
    step: f64,
    near: &[f64],
    work: f64,
) -> Option<Vec<f64>> {
    let affordable = (BUDGET / work) as u64;
    let (mut run, period) = (affordable >= 100).then(|| pilot.mean_run(step, near))??;
    let stride =
        (affordable / MOST_EVALUATIONS as u64).clamp(1, MOST_STRIDE).next_multiple_of(period);
    let mut state = run.save();
    let mut mixing = Anderson::default();
    let mut means: Vec<Vec<f64>> = Vec::new();
    let is_still = |means: &[Vec<f64>], tolerance: f64| {
        means.last_chunk::<LAST_EVALUATIONS>().is_some_and(|[earlier @ .., last]| {
            earlier.iter().all(|mean| squared_distance(mean, last).sqrt() <= tolerance * norm(last))
        })
    };
    for _ in 0..MOST_EVALUATIONS.min((affordable / stride) as usize) {
        run.restore(0, Costs::default(), &state).ok()?;
        run.advance_to(stride).ok().filter(|()| !run.diverged())?;
        means.push(run.decisions().mean());
        let image = run.save();
        if squared_distance(&image, &state).sqrt() <= 1e-13 * norm(&state)
            || is_still(&means, TOLERANCE[0])
        {
            return means.pop();
        }
        state = mixing.next(&state, image);
    }
    is_still(&means, TOLERANCE[1]).then(|| means.pop())?
}

/// Combines the images of earlier states so that their residuals cancel as far as they can.
#[derive(Default)]
struct Anderson {
    /// The last residual and image.
    last: Option<[Vec<f64>; 2]>,
    /// Orthonormal differences of residuals, each with the matching difference of images.
    differences: Vec<[Vec<f64>; 2]>,
}

impl Anderson {
    fn next(&mut self, state: &[f64], image: Vec<f64>) -> Vec<f64> {
        let mut residual = image.clone();
        add_scaled(&mut residual, -1.0, state);
        let now = [residual, image];
        if let Some(mut difference) = self.last.replace(now.clone()) {
            // Where the map bends, old differences mislead, and the residual grows.
            let is_full = self.differences.len() >= MOST_KEPT.min(MOST_DIFFERENCES / state.len());
            if is_full || norm(&now[0]) > 2.0 * norm(&difference[0]) {
                self.differences.clear();
            }
            (0..2).for_each(|k| add_scaled(&mut difference[k], -1.0, &now[k]));
            let length = norm(&difference[0]);
            if norm(&self.reduced(difference.clone())[0]) <= 1e-7 * length {
                self.differences.clear();
            }
            let new = self.reduced(difference);
            let length = norm(&new[0]);
            self.differences
                .extend((length > 0.0).then(|| new.map(|part| scaled(length.recip(), &part))));
        }
        let [_, next] = self.reduced(now);
        next
    }

    /// The pair less the differences that explain its residual.
    fn reduced(&self, mut pair: [Vec<f64>; 2]) -> [Vec<f64>; 2] {
        for difference in &self.differences {
            let share = dot(&pair[0], &difference[0]);
            (0..2).for_each(|k| add_scaled(&mut pair[k], -share, &difference[k]));
        }
        pair
    }
}
