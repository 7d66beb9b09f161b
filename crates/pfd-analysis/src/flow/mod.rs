//! Where small steps lead from the start, how soon, and where else they might.
//!
//! As its steps shrink, a method follows θ′(t) = −F(θ), where t is the sum of the steps and F depends
//! only on what the method seeks.

mod course;
mod field;
mod trajectory;

use std::collections::VecDeque;

pub(crate) use course::Course;
use field::{Field, Greedy, Linearized, Players, Risk};
use pfd_algo::deployment::Exposure;
use pfd_core::random::{Key, normal, uniform};
use pfd_core::vector::{dot, norm, scaled, squared_distance};
use pfd_core::{Bounds, Operator};
pub(crate) use trajectory::End;
use trajectory::Trajectory;

use crate::{Limit, Subject};

/// The nanoseconds that the way from the start may take, and again the ways from other starts.
pub(crate) const BUDGET: f64 = 3e8;
const OTHER_STARTS: usize = 16;
const MOST_ATTRACTORS: usize = 64;
/// About the steps of one trajectory.
const USUAL_STEPS: f64 = 50.0;

/// The flow of the methods with one kind of limit.
pub(crate) struct Flow<'a> {
    subject: &'a Subject<'a>,
    limit: Limit,
    exposure: Option<&'a Exposure>,
    /// The size of the largest point that is known to matter, and at least 1.
    pub size: f64,
}

/// What is known of one flow.
#[derive(Clone, Debug, Default)]
pub(crate) struct Basins {
    /// The way from the start; `None` where nothing is known of it.
    pub course: Option<Course>,
    /// The attracting points that were found, and first the one that the start leads to.
    pub attractors: Vec<Vec<f64>>,
    /// Whether some other start leads to infinity.
    pub has_escape: bool,
    /// See [`Flow::size`].
    pub size: f64,
}

impl Basins {
    /// Whether the start leads to infinity.
    pub fn escapes(&self) -> bool {
        self.course.as_ref().is_some_and(|course| course.end() == End::Escapes)
    }

    /// The same, but for a run that stays at a saddle on its way. Noise would push it off, unless it is
    /// as symmetric as the flow, as it is between two copies of a column.
    pub fn stalled(&self) -> Option<Self> {
        let course = self.course.as_ref()?.up_to_saddle()?;
        let attractors = [Vec::from_iter(course.limit()), self.attractors.clone()].concat();
        Some(Self { course: Some(course), attractors, ..*self })
    }
}

impl<'a> Flow<'a> {
    /// Only independent agents feel an `exposure`. The `known` points give θ its scale.
    pub fn new<'p>(
        subject: &'a Subject<'a>,
        limit: Limit,
        exposure: Option<&'a Exposure>,
        known: impl IntoIterator<Item = &'p [f64]>,
    ) -> Self {
        let size = known.into_iter().map(norm).fold(norm(&subject.start).max(1.0), f64::max);
        Self { subject, limit, exposure: exposure.filter(|_| limit == Limit::Equilibrium), size }
    }

    /// Roughly the nanoseconds of one course. It is a formula, so that every machine decides alike.
    pub fn work(&self) -> f64 {
        let problem = self.subject.problem;
        let (n, d) = (problem.agents() as f64, problem.dimension() as f64);
        let (systems, order) = match (self.limit, self.exposure) {
            (Limit::Equilibrium, None) => (n, d),
            (Limit::Equilibrium, Some(_)) => (1.0, n * d),
            _ => (1.0, d),
        };
        let is_dense = order <= Operator::MOST_DENSE as f64;
        let passes = match problem.affine() {
            Some(_) if self.exposure.is_none() => 3.0,
            _ if is_dense => 3.0 + order / 6.0,
            _ => 60.0,
        };
        let solves = if is_dense { 1e4 + order.powi(3) / 4.0 } else { 1e3 * order };
        USUAL_STEPS * (passes * self.subject.pass_work + systems * solves)
    }

    /// The field of agents who agree.
    fn common_field(&self) -> Box<dyn Field + 'a> {
        let problem = self.subject.problem;
        let strength = f64::from(self.limit != Limit::StaticPoint);
        match self.limit {
            Limit::Optimum => Box::new(Risk(problem)),
            _ => Box::new(Greedy { problem, agents: 0..problem.agents(), strength, pace: 1.0 }),
        }
    }

    /// With all agents at `start`.
    pub fn course_from(&self, start: &[f64]) -> Course {
        let Subject { problem, bounds, agent_weights, .. } = *self.subject;
        let follow =
            |field: &dyn Field, start: &[f64]| Trajectory::of(field, bounds, start, self.size);
        // Independent agents take their weights out of their gradients.
        let paces =
            (0..problem.agents()).map(|i| agent_weights.map_or(1.0, |each| each[i].recip()));
        let alone =
            |(i, pace)| follow(&Greedy { problem, agents: i..i + 1, strength: 1.0, pace }, start);
        let parts = match (self.limit, self.exposure) {
            (Limit::Equilibrium, None) => paces.enumerate().map(alone).collect(),
            (Limit::Equilibrium, Some(exposure)) => {
                let players = Players { problem, exposure, paces: paces.collect() };
                vec![follow(&players, &start.repeat(problem.agents()))]
            }
            _ => vec![follow(&*self.common_field(), start)],
        };
        Course { parts, dimension: start.len() }
    }

    /// A stand-in for a course that is too costly to follow: the approach to an attracting `point` along
    /// the field's tangent there or, for a long θ, at the one rate that the start and the `margin` suggest.
    pub fn approach(&self, point: &[f64], margin: Option<f64>) -> Option<Course> {
        let (Subject { start, bounds, .. }, field) = (self.subject, self.common_field());
        let part = if point.len() <= Operator::MOST_DENSE {
            Trajectory::of(&Linearized::new(&*field, point), *bounds, start, self.size)
        } else {
            let margin = margin.or_else(|| field.jacobian(point).least_real_part(1e-12).ok());
            let margin = margin.filter(|&margin| margin > 0.0)?;
            let error = Vec::from_iter(start.iter().zip(point).map(|(from, to)| from - to));
            let rate = dot(&field.value(start), &error) / dot(&error, &error);
            Trajectory::exponential(start, point, rate.max(margin), margin)
        };
        let course = Course { parts: vec![part], dimension: start.len() };
        course.limit().is_some_and(|limit| is_same_point(&limit, point)).then_some(course)
    }

    /// All that is affordable of this flow. `point` is an attracting one, if any is known.
    pub fn basins(&self, point: Option<&[f64]>, hints: &[&[f64]]) -> Basins {
        let course = (self.work() <= BUDGET).then(|| self.course_from(&self.subject.start));
        let reached = course.as_ref().and_then(Course::limit);
        let is_new = |limit: &Vec<f64>| point.is_none_or(|point| !is_same_point(point, limit));
        let mut attractors =
            Vec::from_iter(reached.filter(is_new).into_iter().chain(point.map(Vec::from)));
        let mut has_escape = false;
        if self.limit != Limit::StaticPoint && !attractors.is_empty() {
            (attractors, has_escape) = self.attractors(attractors, hints, BUDGET / 4.0);
        }
        Basins {
            course: course.or_else(|| self.approach(point?, None)),
            attractors,
            has_escape,
            size: self.size,
        }
    }

    /// The attracting points that the `hints` and some other starts lead to, after those already
    /// `found`, as far as the `budget` goes; and whether any start escapes.
    pub fn attractors(
        &self,
        mut found: Vec<Vec<f64>>,
        hints: &[&[f64]],
        budget: f64,
    ) -> (Vec<Vec<f64>>, bool) {
        let mut starts = VecDeque::from_iter(self.other_starts(hints).take(OTHER_STARTS));
        let (mut left, mut crossed, mut has_escape) = (budget, 0, false);
        while left >= self.work() && found.len() < MOST_ATTRACTORS {
            // Where several attract and one lies on a bound, the opposite bound often holds another.
            while starts.is_empty() && found.len() > 1 && crossed < found.len() {
                starts.extend(self.across_bounds(&found[crossed]));
                crossed += 1;
            }
            let Some(mut start) = starts.pop_front() else { break };
            self.subject.bounds.project(&mut start);
            let course = self.course_from(&start);
            has_escape |= course.end() == End::Escapes;
            left -= self.work() * course.steps() / USUAL_STEPS;
            found.extend(
                course.limit().filter(|new| !found.iter().any(|old| is_same_point(new, old))),
            );
        }
        (found, has_escape)
    }

    /// The `point` with one coordinate taken from its bound to the other, for each that lies on one.
    fn across_bounds(&self, point: &[f64]) -> impl Iterator<Item = Vec<f64>> {
        let walls = [self.subject.bounds.lower(), self.subject.bounds.upper()];
        let across = move |k: usize| {
            let mut moved = point.to_vec();
            moved[k] = walls[1 - walls.iter().position(|&wall| wall == point[k])?];
            moved[k].is_finite().then_some(moved)
        };
        (0..point.len()).filter_map(across).take(MOST_ATTRACTORS)
    }

    /// The hints' mirror images, the extreme corners, the hints, and then random points.
    fn other_starts(&self, hints: &[&[f64]]) -> impl Iterator<Item = Vec<f64>> {
        let (d, bounds): (_, Bounds) = (self.subject.start.len(), self.subject.bounds);
        let walls = [bounds.lower(), bounds.upper()].into_iter().filter(|wall| wall.is_finite());
        let (mut stream, spread) = (Key::new(0, 0).stream(0), 2.0 * self.size / (d as f64).sqrt());
        let mut draw = move || match bounds.width() {
            f64::INFINITY => spread * normal(&mut stream),
            width => bounds.lower() + width * uniform(&mut stream),
        };
        (hints.iter().map(|hint| scaled(-1.0, hint)))
            .chain(walls.map(move |wall| vec![wall; d]))
            .chain(hints.iter().map(|hint| hint.to_vec()))
            .chain(std::iter::repeat_with(move || (0..d).map(|_| draw()).collect()))
    }
}

/// Whether two limits differ by no more than the solvers' errors.
pub(crate) fn is_same_point(a: &[f64], b: &[f64]) -> bool {
    squared_distance(a, b).sqrt() <= 1e-5 * (norm(a) + norm(b)) + 1e-10
}
