//! Where the flow θ′ = −g(θ) leads from one start, roughly, on one fixed set of random numbers.
//!
//! The steps are implicit, so that stiff directions do not hold them back, and are kept within a
//! radius over which the field has proved nearly linear, so that they jump over no root.

use faer::Mat;
use pfd_core::Error;
use pfd_core::vector::{add_scaled, dot, norm, squared_distance};

use super::differences::SIGNIFICANT;
use super::field::Field;
use super::linear::{Newton, margin, product, towards};
use super::replicates::{Replicates, difference};
use super::sampler::Groups;

const GROUPS: usize = 8;
const MOST_STEPS: usize = 80;

/// The steps that a search usually takes, among which its calls are shared.
const USUAL_STEPS: f64 = 15.0;

/// The most samples behind one value, for each coordinate.
const MOST_SAMPLES: f64 = 2048.0;

/// θ has escaped once it is this many times as long as the start, or as 1.
const ESCAPED: f64 = 1e9;

/// How a search ended.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum End {
    /// At what may be a root.
    Arrived,
    /// Near a point that was already known.
    Known,
    /// Far away, and still moving.
    Escaped,
    /// Out of steps, or at the edge of the world's domain.
    Lost,
    /// At once, since the world has no answer at the start.
    Undefined,
}

/// A point that a search passed.
pub(super) struct Waypoint {
    pub theta: Vec<f64>,
    pub value: Vec<f64>,
    /// The standard error of that value, as a length.
    pub noise: f64,
}

impl Waypoint {
    /// Whether the field is clearly not 0 here.
    pub fn is_clear(&self) -> bool {
        norm(&self.value) > SIGNIFICANT * self.noise
    }
}

pub(super) struct Path {
    pub end: End,
    pub theta: Vec<f64>,
    pub waypoints: Vec<Waypoint>,
    /// The standard error of the root that it arrived at, as a length.
    pub noise: f64,
    /// How far from that root a single draw would put it, in a typical coordinate.
    spread: f64,
}

impl Path {
    /// Where a root may be.
    pub fn guess(&self) -> Option<&[f64]> {
        matches!(self.end, End::Arrived | End::Lost).then_some(&self.theta)
    }

    /// The typical size of a coordinate of θ, for a run from `start`. A root at 0 has only that of its noise.
    pub fn scale(&self, start: &[f64]) -> f64 {
        let length = norm(&self.theta).max(squared_distance(&self.theta, start).sqrt());
        let scale = (length / (start.len() as f64).sqrt()).max(self.spread.min(1.0));
        if scale > 0.0 { scale } else { 1.0 }
    }

    /// Whether it escaped, and other draws, for about so many `calls`, bear that out where it was last.
    pub fn escapes(&self, field: Field, calls: f64) -> Result<bool, Error> {
        let Some(last) = self.waypoints.last().filter(|_| self.end == End::Escaped) else {
            return Ok(false);
        };
        let groups =
            field.sampler.groups(2 * GROUPS, (calls / 2.0).min(field.sampler.draws_for(1e5)));
        let onwards = difference(&self.theta, &last.theta);
        let slope =
            field.rough_value(&last.theta, 0.0, &groups)?.map(|value| vec![dot(value, &onwards)]);
        Ok(slope.mean()[0] < -2.0 * SIGNIFICANT * slope.noise()[0])
    }

    /// The steepest that the field was between two waypoints, beyond noise.
    pub fn steepest_slope(&self) -> f64 {
        let slope = |[a, b]: &[Waypoint; 2]| {
            let rise =
                squared_distance(&a.value, &b.value).sqrt() - SIGNIFICANT * a.noise.hypot(b.noise);
            rise / squared_distance(&a.theta, &b.theta).sqrt()
        };
        self.waypoints.array_windows().map(slope).fold(0.0, f64::max)
    }
}

pub(super) struct Search<'a> {
    field: Field<'a>,
    groups: Groups,
    /// Whether it goes straight for a root, even one that repels.
    pub takes_any_root: bool,
}

/// The field at one point, and its Jacobian.
struct Tangent {
    value: Vec<f64>,
    noise: Vec<f64>,
    jacobian: Mat<f64>,
    pinned: Vec<bool>,
    margin: f64,
}

impl Tangent {
    fn newton(&self, shift: f64) -> Newton<'_> {
        Newton { jacobian: &self.jacobian, pinned: &self.pinned, shift }
    }
}

impl<'a> Search<'a> {
    /// One that takes about so many `calls` from each start.
    pub fn new(field: Field<'a>, calls: f64) -> Self {
        let most = field.sampler.draws_for(MOST_SAMPLES * field.sampler.dimension as f64);
        let draws = (calls / (USUAL_STEPS * field.rough_cost())).min(most);
        Self { field, groups: field.sampler.groups(GROUPS, draws), takes_any_root: false }
    }

    /// Follows the flow from `start` until it ends, or comes near a point that `is_known`.
    pub fn follow(&self, start: &[f64], is_known: impl Fn(&[f64]) -> bool) -> Result<Path, Error> {
        let (bounds, d) = (self.field.bounds(), start.len() as f64);
        let size = norm(start).max(d.sqrt());
        let mut path = Path {
            end: End::Lost,
            theta: start.to_vec(),
            waypoints: Vec::new(),
            noise: 0.0,
            spread: 0.0,
        };
        let mut radius = size.min(bounds.width() * d.sqrt()) / 4.0;
        let (mut near_misses, mut last_length) = (0, radius);
        for _ in 0..MOST_STEPS {
            let theta = path.theta.clone();
            let least_step = 1e-7 * norm(&theta).max(1e-6 * size);
            if is_known(&theta) || norm(&theta) > ESCAPED * size {
                let end = if is_known(&theta) { End::Known } else { End::Escaped };
                return Ok(Path { end, ..path });
            }
            if radius < least_step {
                break;
            }
            let width = (radius.min(last_length) / (2.0 * d)).min(bounds.width() / 4.0);
            let values = self.field.rough_value(&theta, width, &self.groups)?;
            let Some(tangent) = self.tangent(&theta, &values, width)? else {
                radius /= 4.0;
                continue;
            };
            if path.waypoints.last().is_none_or(|last| last.theta != theta) {
                let noise = norm(&tangent.noise);
                path.waypoints.push(Waypoint {
                    theta: theta.clone(),
                    value: tangent.value.clone(),
                    noise,
                });
            }
            let is_within = |(root, noise): &(Vec<f64>, f64), errors: f64| {
                squared_distance(root, &theta).sqrt() <= least_step.max(errors * noise)
            };
            let root = self.root(&theta, &values, &tangent).filter(|root| is_within(root, 1.5));
            if root.is_some() {
                // Within the noise a long step would pass any test, and could land on another root.
                (near_misses, radius) = (near_misses + 1, radius.min(last_length));
            }
            // Only a world that moves smoothly lets the steps converge further than its noise.
            if let Some((root, noise)) = root.filter(|root| near_misses > 2 || is_within(root, 0.1))
            {
                let spread = noise * (self.groups.total() / d).sqrt();
                let theta = towards(&theta, &root, radius, bounds);
                return Ok(Path { end: End::Arrived, theta, noise, spread, ..path });
            }
            let Some((next, shift)) = self.step(&theta, &tangent, radius) else { break };
            let length = squared_distance(&next, &theta).sqrt();
            if length == 0.0 {
                return Ok(Path { end: End::Arrived, ..path });
            }
            let defect = self.defect(&theta, &next, &tangent, shift, width)? / length;
            radius = match defect {
                ..0.05 => (4.0 * length).max(radius / 2.0),
                ..0.25 => (2.0 * length).max(radius / 2.0),
                ..0.6 => length,
                _ => length / 3.0,
            };
            if defect < 0.6 {
                (path.theta, last_length) = (next, length.max(last_length / 2.0));
            }
        }
        Ok(Path { end: if path.waypoints.is_empty() { End::Undefined } else { End::Lost }, ..path })
    }

    /// `None` where the world has no answer.
    fn tangent(
        &self,
        theta: &[f64],
        values: &Replicates,
        width: f64,
    ) -> Result<Option<Tangent>, Error> {
        if !values.is_finite() {
            return Ok(None);
        }
        let (value, noise, d) = (values.mean(), values.noise(), theta.len());
        let columns = self.field.rough_jacobian(theta, &value, width, &self.groups)?;
        let jacobian = Mat::from_fn(d, d, |i, k| columns[k * d + i]);
        let is_pinned = |k: usize| self.field.bounds().pins(theta[k], value[k]);
        let pinned = Vec::from_iter((0..d).map(is_pinned));
        let margin = margin(&jacobian, &pinned).filter(|_| columns.iter().all(|x| x.is_finite()));
        Ok(margin.map(|margin| Tangent { value, noise, jacobian, pinned, margin }))
    }

    /// The root of the tangent and its standard error, if it is of the kind that is sought.
    fn root(
        &self,
        theta: &[f64],
        values: &Replicates,
        tangent: &Tangent,
    ) -> Option<(Vec<f64>, f64)> {
        if tangent.margin <= 0.0 && !self.takes_any_root {
            return None;
        }
        let newton = tangent.newton(0.0);
        let steps = values.groups.iter().map(|value| newton.solve(value)).collect::<Option<_>>()?;
        let noise = norm(&Replicates::unbiased(steps).noise());
        Some((newton.step(theta, &tangent.value, self.field.bounds())?, noise))
    }

    /// The longest step within `radius`, and its shift.
    fn step(&self, theta: &[f64], tangent: &Tangent, radius: f64) -> Option<(Vec<f64>, f64)> {
        let bounds = self.field.bounds();
        let end = |shift: f64| tangent.newton(shift).step(theta, &tangent.value, bounds);
        if self.takes_any_root {
            return Some((towards(theta, &end(0.0)?, radius, bounds), 0.0));
        }
        // A smaller shift would lead towards a root that repels.
        let least = (-1.5 * tangent.margin).max(0.0);
        let unit = norm(&tangent.value).max(f64::MIN_POSITIVE) / radius;
        let shifts = [0.0].into_iter().chain((-14..20).map(|power| unit * 2f64.powi(power)));
        shifts.map(|shift| least + shift).find_map(|shift| {
            let end =
                end(shift).filter(|end| squared_distance(end, theta).sqrt() <= 1.001 * radius)?;
            Some((end, shift))
        })
    }

    /// How far the step's end would move if it were corrected for what the tangent missed, beyond noise.
    fn defect(
        &self,
        theta: &[f64],
        next: &[f64],
        tangent: &Tangent,
        shift: f64,
        width: f64,
    ) -> Result<f64, Error> {
        let mut missed =
            difference(&self.field.rough_value(next, width, &self.groups)?.mean(), &tangent.value);
        if !missed.iter().all(|value| value.is_finite()) {
            return Ok(f64::INFINITY);
        }
        add_scaled(&mut missed, -1.0, &product(&tangent.jacobian, &difference(next, theta)));
        let newton = tangent.newton(shift);
        let length =
            |vector: &[f64]| newton.solve(vector).map_or(f64::INFINITY, |step| norm(&step));
        Ok((length(&missed) - 2.0 * length(&tangent.noise)).max(0.0))
    }
}
