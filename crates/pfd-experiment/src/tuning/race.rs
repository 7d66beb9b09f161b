//! Comparing steps under noise: all run on one draw, and only those near the best on more.

use std::collections::HashMap;
use std::ops::Range;

use indexmap::IndexMap;
use pfd_algo::Step;

use super::grid::Point;
use super::trial::Finding;

/// A step, the iterations for which it is to run, and the draws.
pub(super) type Request = (Step, u64, Range<u64>);

/// The runs without which a search cannot go on.
pub(super) struct Wanted(pub Vec<Request>);

/// What a search is after, and what its runs have shown so far.
#[derive(Debug)]
pub(super) struct Evidence {
    /// The `iterations` of a whole run.
    pub most_iterations: u64,
    /// Those that it is expected to last.
    pub expected_iterations: u64,
    /// The draws on which every step runs.
    pub least_draws: u64,
    /// Those on which a step near the best does.
    pub draws: u64,
    /// −1 where more is better, and else 1.
    pub sign: f64,
    /// The share of its value by which the metric may vary between draws, for one draw to decide.
    pub tolerance: f64,
    pub findings: HashMap<([u64; 2], u64, u64), Finding>,
}

fn key(step: Step, iterations: u64, draw: u64) -> ([u64; 2], u64, u64) {
    ([1, u64::MAX].map(|t| step.at(t).to_bits()), iterations, draw)
}

impl Evidence {
    pub fn add(&mut self, (step, iterations, draws): Request, findings: Vec<Finding>) {
        self.findings.extend(draws.map(|draw| key(step, iterations, draw)).zip(findings));
    }

    /// The findings of each request, if all are there.
    pub fn get(&self, requests: &[Request]) -> Result<Vec<Vec<Finding>>, Wanted> {
        let of = |(step, iterations, draws): &Request| {
            let each = draws.clone().map(|draw| self.findings.get(&key(*step, *iterations, draw)));
            each.map(|finding| finding.copied()).collect::<Option<Vec<_>>>()
        };
        let missing = || requests.iter().filter(|request| of(request).is_none()).cloned();
        requests.iter().map(of).collect::<Option<_>>().ok_or_else(|| Wanted(missing().collect()))
    }

    /// Less is better, and a run without a value is the worst.
    pub fn loss(&self, finding: &Finding) -> f64 {
        finding.value.map_or(f64::INFINITY, |value| self.sign * value)
    }
}

/// The steps that have run at full length. All share their draws, so luck favours none.
pub(super) struct Race<'a> {
    evidence: &'a Evidence,
    /// The iterations over which a step falls.
    pub length: u64,
    /// Each step's loss on its draws, from the first.
    pub losses: IndexMap<Point, Vec<f64>>,
}

pub(super) fn mean(losses: &[f64]) -> f64 {
    losses.iter().sum::<f64>() / losses.len() as f64
}

impl<'a> Race<'a> {
    pub fn new(evidence: &'a Evidence) -> Self {
        Self { evidence, length: evidence.expected_iterations, losses: IndexMap::new() }
    }

    /// Runs these `points`, and gives all draws to any step that may be the best.
    pub fn enter(&mut self, points: &[Point]) -> Result<(), Wanted> {
        self.draw(points, self.evidence.least_draws)?;
        loop {
            let first = |point: &Point| self.losses[point][0];
            let (to_beat, noise) = match self.leader() {
                Some(leader) => (first(&leader), self.noise()),
                None => (f64::INFINITY, 0.0),
            };
            let open = self.losses.keys().copied().filter(|&point| !self.has_all_draws(point));
            let mut near = Vec::from_iter(open.filter(|point| first(point) < to_beat + noise));
            near.sort_by(|a, b| first(a).total_cmp(&first(b)));
            match near.first() {
                None => return Ok(()),
                // It may become the leader, and leave the others too far behind.
                Some(best) if first(best) < to_beat => near.truncate(1),
                Some(_) => {}
            }
            self.draw(&near, self.evidence.draws)?;
        }
    }

    /// Runs these `points` until each has so many `draws`.
    pub fn draw(&mut self, points: &[Point], draws: u64) -> Result<(), Wanted> {
        let done = |point| self.losses.get(point).map_or(0, Vec::len) as u64;
        let mut requests = IndexMap::new();
        for point in points.iter().filter(|point| done(*point) < draws) {
            let step = point.step(self.length);
            requests.insert(*point, (step, self.evidence.most_iterations, done(point)..draws));
        }
        let findings = self.evidence.get(&Vec::from_iter(requests.values().cloned()))?;
        for (point, findings) in requests.into_keys().zip(findings) {
            let losses = findings.iter().map(|finding| self.evidence.loss(finding));
            self.losses.entry(point).or_default().extend(losses);
        }
        Ok(())
    }

    fn has_all_draws(&self, point: Point) -> bool {
        self.losses[&point].len() as u64 >= self.evidence.draws
    }

    /// The steps that have held on all draws, the best first.
    pub fn contenders(&self) -> Vec<Point> {
        let score = |point: &Point| mean(&self.losses[point]);
        let all = self.losses.keys().copied();
        let mut contenders =
            Vec::from_iter(all.filter(|&at| self.has_all_draws(at) && score(&at).is_finite()));
        contenders.sort_by(|a, b| score(a).total_cmp(&score(b)));
        contenders
    }

    pub fn leader(&self) -> Option<Point> {
        self.contenders().first().copied()
    }

    /// The range of the leader's losses, or 0 if that is too small to matter.
    pub fn noise(&self) -> f64 {
        let Some(leader) = self.leader() else { return 0.0 };
        let losses = &self.losses[&leader];
        let [least, most] =
            [f64::min, f64::max].map(|pick| losses.iter().copied().fold(losses[0], pick));
        if most - least > self.evidence.tolerance * mean(losses).abs() { most - least } else { 0.0 }
    }

    /// The mean loss. A step without all draws is taken to stay as far behind the leader as on the first.
    pub fn score(&self, point: Point) -> f64 {
        let own = &self.losses[&point];
        match self.leader().filter(|_| !self.has_all_draws(point)) {
            Some(leader) => mean(&self.losses[&leader]) + (own[0] - self.losses[&leader][0]),
            None => mean(own),
        }
    }
}
