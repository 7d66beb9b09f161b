//! θ′(t) = −F(θ) within bounds, by linearly implicit Euler steps whose length follows their error.

use pfd_core::vector::{add_scaled, norm, scaled, squared_distance};
use pfd_core::{Bounds, Operator};

use super::field::Field;

const MOST_STEPS: usize = 500;
/// A step may err by this share of itself, or by the second share of the whole way so far.
const TOLERANCE: [f64; 2] = [0.15, 0.003];
/// A trajectory has escaped at this many times the size of all known points.
const ESCAPE: f64 = 1e7;
/// How often it is pushed off a root that repels, as noise would.
const MOST_NUDGES: usize = 3;
/// The share of a right side that an iterative solve may leave.
const INEXACTNESS: f64 = 1e-2;

/// What becomes of a trajectory.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum End {
    /// It comes to rest at an attracting point with this margin, which is infinite where bounds pin all of θ.
    Rests(f64),
    Escapes,
    /// It circles, or was not followed far enough.
    Unknown,
}

/// θ at rising times, from 0.
#[derive(Clone, Debug)]
pub(crate) struct Trajectory {
    pub points: Vec<(f64, Vec<f64>)>,
    pub end: End,
    /// How many of the points lead to the first saddle on the way, and the rate at which they approach it.
    pub saddle: Option<(usize, f64)>,
}

impl Trajectory {
    /// From `start`. `size` is that of the largest point that is known to matter.
    pub fn of(field: &dyn Field, bounds: Bounds, start: &[f64], size: f64) -> Self {
        let mut this =
            Self { points: vec![(0.0, start.to_vec())], end: End::Unknown, saddle: None };
        this.end = follow(field, bounds, size, &mut this).unwrap_or(End::Unknown);
        this
    }

    /// An approach to `limit` at a steady `rate`, for a field that is too costly to follow.
    pub fn exponential(start: &[f64], limit: &[f64], rate: f64, margin: f64) -> Self {
        let point =
            |left: f64| limit.iter().zip(start).map(move |(to, from)| to + left * (from - to));
        let passed =
            (0..12).map(|k| 0.5 * f64::from(k)).map(|x| (x / rate, point((-x).exp()).collect()));
        Self {
            points: passed.chain([(8.0 / rate, limit.to_vec())]).collect(),
            end: End::Rests(margin),
            saddle: None,
        }
    }

    fn last(&self) -> &[f64] {
        &self.points[self.points.len() - 1].1
    }

    pub fn at(&self, time: f64) -> Vec<f64> {
        let later = self.points.partition_point(|point| point.0 <= time).max(1);
        let Some((then, to)) = self.points.get(later) else { return self.last().to_vec() };
        let (now, from) = &self.points[later - 1];
        // Between two points, the distance from the last one falls exponentially rather than evenly.
        let fall = (squared_distance(to, self.last()) / squared_distance(from, self.last())).sqrt();
        let share = match (time - now) / (then - now) {
            even if (0.1..0.999).contains(&fall) => (1.0 - fall.powf(even)) / (1.0 - fall),
            even => even,
        };
        from.iter().zip(to).map(|(from, to)| from + share * (to - from)).collect()
    }
}

/// The field at one θ, over the coordinates that no bound pins.
struct Local<'a> {
    free: Vec<usize>,
    value: Vec<f64>,
    jacobian: Operator<'a>,
}

impl<'a> Local<'a> {
    fn new(field: &'a dyn Field, bounds: Bounds, theta: &[f64]) -> Self {
        let whole = field.value(theta);
        let free = Vec::from_iter((0..theta.len()).filter(|&k| !bounds.pins(theta[k], whole[k])));
        let value = free.iter().map(|&k| whole[k]).collect();
        Self { jacobian: field.jacobian(theta).restricted(&free).formed(), free, value }
    }

    /// θ − `change`, before any clipping.
    fn moved(&self, theta: &[f64], change: &[f64]) -> Vec<f64> {
        let mut moved = theta.to_vec();
        self.free.iter().zip(change).for_each(|(&k, change)| moved[k] -= change);
        moved
    }

    fn stiffness(&self) -> f64 {
        let probe = Operator::probe(self.free.len(), 0);
        norm(&self.jacobian.apply(&probe)) / norm(&probe)
    }
}

fn follow(
    field: &dyn Field,
    bounds: Bounds,
    size: f64,
    Trajectory { points, saddle, .. }: &mut Trajectory,
) -> Option<End> {
    let (start, mut theta) = (points[0].1.clone(), points[0].1.clone());
    let clipped = |mut theta: Vec<f64>| {
        bounds.project(&mut theta);
        theta
    };
    let first_length =
        |local: &Local| 0.1 / local.stiffness().max(1e-3 * norm(&local.value) / size);
    let mut local = Local::new(field, bounds, &theta);
    let (mut time, mut length, mut way) = (0.0, first_length(&local), 0.0_f64);
    let (mut still_steps, mut nudges) = (0, 0);
    for _ in 0..MOST_STEPS {
        if local.free.is_empty() {
            return Some(End::Rests(f64::INFINITY));
        }
        if still_steps >= 2 || norm(&local.value) == 0.0 {
            let margin = local.jacobian.least_real_part(1e-13 * local.stiffness()).ok()?;
            if margin >= 0.0 || nudges == MOST_NUDGES {
                return (margin > 0.0).then_some(End::Rests(margin));
            }
            // Noise does not wait until the flow is quite still.
            let near = points
                .iter()
                .position(|point| squared_distance(&point.1, &theta).sqrt() <= 0.01 * way);
            points.truncate(near.map_or(points.len(), |near| near + 1));
            time = points[points.len() - 1].0;
            if nudges == 0 && way > 0.0 {
                points.push((2.0 * time, theta.clone()));
                *saddle = Some((points.len(), 100f64.ln() / time));
                time *= 2.0;
            }
            let nudge = Operator::probe(local.free.len(), nudges);
            theta = clipped(local.moved(&theta, &scaled(1e-3 * size / norm(&nudge), &nudge)));
            local = Local::new(field, bounds, &theta);
            (length, way, still_steps, nudges) = (-0.1 / margin, 0.0, 0, nudges + 1);
            continue;
        }
        let system = local.jacobian.shifted(1.0 / length);
        let trial = || {
            let unclipped = local.moved(&theta, &system.solve(&local.value, INEXACTNESS)?);
            let next = clipped(unclipped.clone());
            // Half the change in F over the step is what the trapezoidal rule would add.
            let after = field.value(&next);
            let mut half_change = Vec::from_iter(local.free.iter().map(|&k| -after[k] / 2.0));
            add_scaled(&mut half_change, 0.5, &local.value);
            let correction = system.solve(&half_change, INEXACTNESS)?;
            let error = norm(&correction) + squared_distance(&unclipped, &next).sqrt() / 2.0;
            error.is_finite().then_some((next, correction, error))
        };
        let Some((next, correction, error)) = trial() else {
            length /= 4.0;
            continue;
        };
        let moved = squared_distance(&theta, &next).sqrt();
        let allowed = (TOLERANCE[0] * moved).max(TOLERANCE[1] * way).max(1e-12 * norm(&theta));
        if error <= allowed {
            // A long step that only removes what has died out anyway is better without its correction.
            let is_resolved = error <= TOLERANCE[0] * moved;
            theta = if is_resolved { clipped(local.moved(&next, &correction)) } else { next };
            time += length;
            points.push((time, theta.clone()));
            if norm(&theta) > ESCAPE * size {
                return Some(End::Escapes);
            }
            if nudges == 0 {
                way = way.max(squared_distance(&start, &theta).sqrt());
            } else {
                way += moved;
            }
            still_steps = if moved <= 1e-9 * (norm(&theta) + way) { still_steps + 1 } else { 0 };
            local = Local::new(field, bounds, &theta);
        }
        length *= (0.8 * allowed / error).clamp(0.2, 5.0);
    }
    None
}
