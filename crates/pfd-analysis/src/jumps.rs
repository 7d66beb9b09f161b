//! The stable point of a problem whose g jumps, so that it need have no exact root.

use pfd_core::vector::{add_scaled, norm, squared_distance};
use pfd_core::{At, Bounds, Expectations};

use crate::{Analysis, finite};

/// The lengths of Newton's steps on g. They shrink, since a jump throws a full step back and forth.
const LENGTHS: [f64; 16] =
    [1.0, 1.0, 1.0, 1.0, 0.5, 0.5, 0.5, 0.5, 0.25, 0.25, 0.25, 0.25, 0.1, 0.1, 0.1, 0.1];

/// The θ with the least ‖g‖ that is found near the root `theta` of the smoothed g, and that norm.
fn nearest_root(
    [exact, smoothed]: [&dyn Expectations; 2],
    bounds: Bounds,
    mut theta: Vec<f64>,
) -> (Vec<f64>, f64) {
    let mut field = exact.field(&theta);
    let free = Vec::from_iter((0..theta.len()).filter(|&k| !bounds.pins(theta[k], field[k])));
    let at = At::new(0..exact.agents(), &theta, &theta, 1.0);
    let jacobian = smoothed.products(&at).jacobian().restricted(&free).formed();
    let residual = |field: &[f64]| Vec::from_iter(free.iter().map(|&k| field[k]));
    let mut best = (theta.clone(), norm(&residual(&field)));
    for length in LENGTHS.into_iter().filter(|_| !free.is_empty()) {
        let Some(step) = jacobian.solve(&residual(&field), 1e-2) else { break };
        let mut moved = residual(&theta);
        add_scaled(&mut moved, -length, &step);
        free.iter().zip(moved).for_each(|(&k, value)| theta[k] = bounds.clip(value));
        field = exact.field(&theta);
        let size = norm(&residual(&field));
        if size < best.1 {
            best = (theta.clone(), size);
        }
    }
    best
}

impl Analysis {
    /// Turns the analysis of a `smoothed` problem into that of the `exact` one, whose g jumps. The
    /// verdicts stay, the stable point comes as near to a root as it can, and the risks are the exact ones.
    pub fn allow_for_jumps(
        &mut self,
        exact: &dyn Expectations,
        smoothed: &dyn Expectations,
        bounds: Bounds,
    ) {
        if let Some(old) = self.stable_point.take() {
            let (theta, residual) = nearest_root([exact, smoothed], bounds, old.clone());
            let limits =
                self.algorithms.iter_mut().filter_map(|verdict| verdict.limit_theta.as_mut());
            for point in self.stable_points.iter_mut().chain(limits).filter(|point| **point == old)
            {
                point.clone_from(&theta);
            }
            self.risk_at_stable_point = finite(exact.risk(&theta));
            (self.stable_point, self.stable_point_residual) = (Some(theta), finite(residual));
        }
        let candidates =
            self.optimum.iter().chain(self.optimum.as_ref().and(self.stable_point.as_ref()));
        let lowest =
            candidates.map(|theta| (exact.risk(theta), theta)).min_by(|a, b| a.0.total_cmp(&b.0));
        if let Some((risk, theta)) = lowest.map(|(risk, theta)| (risk, theta.clone())) {
            let distance = |stable: &Vec<f64>| squared_distance(stable, &theta).sqrt();
            self.distance_to_optimum = self.stable_point.as_ref().map(distance);
            (self.optimum, self.risk_at_optimum) = (Some(theta), finite(risk));
        }
    }
}
