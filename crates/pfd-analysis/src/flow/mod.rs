//! Where small steps lead from the start, how soon, and where else they might.
//!
//! As its steps shrink, a method follows θ′(t) = −F(θ), where t is the sum of the steps and F depends
//! only on what the method seeks.

mod field;
mod trajectory;

use field::{Field, Greedy, Players, Risk};
use pfd_algo::deployment::Exposure;
use pfd_core::random::{Key, normal, uniform};
use pfd_core::vector::{add_scaled, norm, scaled, squared_distance};
use pfd_core::{Bounds, Operator};
pub(crate) use trajectory::End;
use trajectory::Trajectory;

use crate::{Limit, Subject};

/// The nanoseconds that the way from the start may take, and again the ways from other starts.
pub(crate) const BUDGET: f64 = 3e8;
const MOST_OTHER_STARTS: usize = 16;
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

/// The way of θ̄ from one start.
#[derive(Clone, Debug)]
pub(crate) struct Course {
    /// One for all agents, or for independent ones perhaps one each.
    parts: Vec<Trajectory>,
    dimension: usize,
}

/// What is known of one flow.
#[derive(Clone, Debug, Default)]
pub(crate) struct Basins {
    /// The way from the start; `None` where nothing is known of it.
    pub course: Option<Course>,
    /// The attracting points that were found, and first the one that the start leads to.
    pub attractors: Vec<Vec<f64>>,
    /// See [`Flow::size`].
    pub size: f64,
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

    /// With all agents at `start`.
    pub fn course_from(&self, start: &[f64]) -> Course {
        let Subject { problem, bounds, .. } = *self.subject;
        let n = problem.agents();
        let follow =
            |field: &dyn Field, start: &[f64]| Trajectory::of(field, bounds, start, self.size);
        let greedy =
            |agents, strength, pace| follow(&Greedy { problem, agents, strength, pace }, start);
        // Independent agents take their weights out of their gradients.
        let pace =
            |agent: usize| self.subject.agent_weights.map_or(1.0, |each| each[agent].recip());
        let parts = match (self.limit, self.exposure) {
            (Limit::StablePoint, _) => vec![greedy(0..n, 1.0, 1.0)],
            (Limit::StaticPoint, _) => vec![greedy(0..n, 0.0, 1.0)],
            (Limit::Optimum, _) => vec![follow(&Risk(problem), start)],
            (Limit::Equilibrium, None) => (0..n).map(|i| greedy(i..i + 1, 1.0, pace(i))).collect(),
            (Limit::Equilibrium, Some(exposure)) => {
                let players = Players { problem, exposure, paces: (0..n).map(pace).collect() };
                vec![follow(&players, &start.repeat(n))]
            }
        };
        Course { parts, dimension: start.len() }
    }

    /// The attracting points that the `hints` and some other starts lead to, after those already
    /// `found`, as far as the `budget` goes.
    pub fn attractors(
        &self,
        mut found: Vec<Vec<f64>>,
        hints: &[&[f64]],
        budget: f64,
    ) -> Vec<Vec<f64>> {
        let affordable = MOST_OTHER_STARTS.min((budget / self.work()) as usize);
        for mut start in self.other_starts(hints).take(affordable) {
            self.subject.bounds.project(&mut start);
            let limit = self.course_from(&start).limit();
            found.extend(limit.filter(|new| !found.iter().any(|old| is_same_point(new, old))));
        }
        found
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

impl Course {
    /// See [`Trajectory::exponential`].
    pub fn exponential(start: &[f64], limit: &[f64], rate: f64, margin: f64) -> Self {
        Self {
            parts: vec![Trajectory::exponential(start, limit, rate, margin)],
            dimension: start.len(),
        }
    }

    /// Of independent agents, the worst of their ends.
    pub fn end(&self) -> End {
        self.parts.iter().fold(End::Rests(f64::INFINITY), |all, part| match (all, part.end) {
            (End::Rests(margin), End::Rests(own)) => End::Rests(margin.min(own)),
            (End::Escapes, _) | (_, End::Escapes) => End::Escapes,
            _ => End::Unknown,
        })
    }

    /// θ̄ once it is at rest.
    pub fn limit(&self) -> Option<Vec<f64>> {
        matches!(self.end(), End::Rests(_)).then(|| self.at(f64::INFINITY))
    }

    /// θ̄ when the steps sum to `time`.
    pub fn at(&self, time: f64) -> Vec<f64> {
        let all = Vec::from_iter(self.parts.iter().flat_map(|part| part.at(time)));
        let (mut sum, agents) = (vec![0.0; self.dimension], all.len() / self.dimension);
        all.chunks(self.dimension).for_each(|theta| add_scaled(&mut sum, 1.0, theta));
        sum.iter().map(|sum| sum / agents as f64).collect()
    }

    /// The rate of an exponential approach that would take as long to cover nine tenths of the way.
    pub fn rate(&self) -> Option<f64> {
        let limit = self.limit()?;
        let left = |time: f64| squared_distance(&self.at(time), &limit).sqrt();
        let mut times =
            Vec::from_iter(self.parts.iter().flat_map(|part| &part.points).map(|point| point.0));
        times.sort_by(f64::total_cmp);
        let way = left(0.0);
        let arrival = *times.get(times.partition_point(|&time| left(time) > 0.1 * way))?;
        (arrival > 0.0).then(|| 10f64.ln() / arrival)
    }
}

/// Whether two limits differ by no more than the solvers' errors.
pub(crate) fn is_same_point(a: &[f64], b: &[f64]) -> bool {
    squared_distance(a, b).sqrt() <= 1e-5 * (norm(a) + norm(b)) + 1e-10
}
