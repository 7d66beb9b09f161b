//! How the field on the way from the start differs from its tangent at the limit.

use faer::Mat;
use pfd_core::Operator;
use pfd_core::vector::{dot, norm, scaled};

use super::differences::SIGNIFICANT;
use super::fit::Slopes;
use super::linear::Layout;
use super::replicates::difference;
use super::search::Path;
use super::tangent::Tangent;

/// The least and the greatest factor on the tangent's pull.
const FACTORS: [f64; 2] = [1e-4, 1e4];

/// A factor on the tangent's mean field, by the distance from its point. With it a start that lies on a
/// plateau is as slow in the model as in the world.
#[derive(Default)]
pub(super) struct Pace {
    /// Distances, which rise, and the factors there. The factor is 1 at the point itself.
    knots: Vec<[f64; 2]>,
}

impl Pace {
    /// Along a `path` to a point that is known to within `reach`.
    pub fn along(path: &Path, tangent: &Tangent, reach: f64) -> Self {
        let (mut knots, all) = (vec![[0.0_f64, 1.0]], 0..tangent.agents());
        for waypoint in path.waypoints.iter().rev().filter(|waypoint| waypoint.is_clear()) {
            let error = difference(&waypoint.theta, &tangent.theta);
            let expected = dot(&tangent.gradient(&all, &waypoint.theta, &waypoint.theta), &error);
            let (distance, [nearer, _]) = (norm(&error), knots[knots.len() - 1]);
            if expected > 0.0 && distance > (1.2 * nearer).max(10.0 * reach) {
                let pull = dot(&waypoint.value, &error);
                let differs = (pull - expected).abs() > SIGNIFICANT * waypoint.noise * distance;
                let factor =
                    if differs { (pull / expected).clamp(FACTORS[0], FACTORS[1]) } else { 1.0 };
                knots.push([distance, factor]);
            }
        }
        // Next to the point the tangent holds exactly.
        if let Some(&[first, _]) = knots.get(1) {
            knots[0][0] = first / 10.0;
        }
        Self { knots }
    }

    /// The factor at this `distance`, and its derivative. Between two knots it is a power of the distance.
    fn at(&self, distance: f64) -> [f64; 2] {
        let later = self.knots.partition_point(|knot| knot[0] <= distance);
        match (later.checked_sub(1).map(|earlier| self.knots[earlier]), self.knots.get(later)) {
            (Some([from, low]), Some([to, high])) => {
                let power = (high / low).ln() / (to / from).ln();
                let factor = low * (distance / from).powf(power);
                [factor, power * factor / distance]
            }
            (last, _) => [last.map_or(1.0, |[_, factor]| factor), 0.0],
        }
    }

    /// What the factor adds to every agent's gradient under this deployment.
    pub fn correction(&self, tangent: &Tangent, deployed: &[f64]) -> Vec<f64> {
        let [factor, _] = self.at(norm(&difference(deployed, &tangent.theta)));
        scaled(factor - 1.0, &tangent.gradient(&(0..tangent.agents()), deployed, deployed))
    }

    /// The derivative of [`Self::correction`].
    pub fn feedback(&self, tangent: &Tangent, deployed: &[f64]) -> Mat<f64> {
        let (error, d) = (difference(deployed, &tangent.theta), deployed.len());
        let distance = norm(&error).max(f64::MIN_POSITIVE);
        let ([factor, slope], jacobian) = (self.at(distance), tangent.mean.jacobian());
        let field = tangent.gradient(&(0..tangent.agents()), deployed, deployed);
        Mat::from_fn(d, d, |i, k| {
            (factor - 1.0) * jacobian[(i, k)] + slope * field[i] * (error[k] / distance)
        })
    }
}

/// How sharply a batch's gradient can change with θ: `steady` + `per_sample`/batch.
#[derive(Clone, Copy, Default)]
pub(super) struct Curvature {
    pub steady: f64,
    pub per_sample: f64,
}

impl Curvature {
    /// Where these `slopes` were measured.
    pub fn of(slopes: &Slopes, layout: Layout) -> Self {
        let [hessian, feedback] = layout.averaged().parts(&slopes.averaged.mean(), 0);
        let radius =
            |matrix: &Mat<f64>| Operator::from(matrix.clone()).spectral_radius().unwrap_or(0.0);
        // A step γ shrinks the mean square only below 2J/(J² + the variance of a sample's J). A jump
        // has no such variance, though its differences are noisy.
        let noise = layout.averaged().jacobian(&slopes.averaged.noise(), 0);
        let length = |matrix: &Mat<f64>, k: usize| matrix.col(k).norm_l2();
        let variance: f64 = slopes.smooth.iter().map(|&k| length(&noise, k).powi(2)).sum();
        let size = |&k: &usize| length(&slopes.jacobian, k).max(length(&feedback, k) / 20.0);
        let size = slopes.smooth.iter().map(size).sum::<f64>().max(f64::MIN_POSITIVE);
        Self {
            steady: radius(&hessian).max(radius(&slopes.jacobian)),
            per_sample: variance * slopes.draws * layout.agents as f64 / size,
        }
    }

    /// With that on the `way` here. Its excess counts twice, since the way was seen only at some points.
    pub fn with_way(self, way: Self) -> Self {
        Self {
            steady: self.steady.max(2.0 * way.steady - self.steady),
            per_sample: self.per_sample.max(way.per_sample),
        }
    }
}
