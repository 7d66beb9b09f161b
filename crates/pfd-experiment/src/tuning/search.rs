//! The search for one algorithm's step.
//!
//! It is a function of its [`Evidence`] alone, and returns early with the runs that it wants next. So the
//! caller can run those of many searches together, anywhere, and call it again.

use pfd_algo::Step;
use pfd_analysis::Candidate;

use super::grid::{OCTAVE, Point};
use super::race::{Evidence, Race, Wanted, mean};

/// A short run is this many times shorter than a whole one, if that leaves as many iterations.
const SHORTENING: u64 = 16;
/// The constant steps with which short runs begin are these powers of 4.
const FIRST_POWERS: std::ops::RangeInclusive<i32> = -6..=1;
/// The search ends its way to steeper falls after so many in a row that gain nothing.
const MOST_MISSES: u32 = 2;
/// So many of the best steps run on twice the draws, if there is noise.
const FINALISTS: usize = 3;
/// The further draws on whose first iterations the chosen step must hold.
const CHECKS: std::ops::Range<u64> = 100..108;

/// What a search has come to.
pub(super) struct Choice {
    pub step: Step,
    /// The length of the runs for which it was chosen.
    pub iterations: u64,
    pub is_at_edge: bool,
    pub tried: Vec<Candidate>,
}

struct Search<'a> {
    evidence: &'a Evidence,
    race: Race<'a>,
    short_runs: Vec<Candidate>,
}

/// If every step fails or diverges, the choice is 1, with which the reported runs then show how.
pub(super) fn choose(evidence: &Evidence) -> Result<Choice, Wanted> {
    let mut search = Search { evidence, race: Race::new(evidence), short_runs: Vec::new() };
    let mut best = None;
    if let Some(start) = search.order_of_magnitude()? {
        search.explore(start)?;
        best = search.decide()?;
    }
    let (best, iterations) = (best.unwrap_or(Point::constant(0)), search.race.length);
    let (step, is_at_edge) = (best.step(iterations), best.is_at_edge());
    Ok(Choice { step, iterations, is_at_edge, tried: search.tried() })
}

impl Search<'_> {
    fn short_length(&self) -> u64 {
        let whole = self.evidence.expected_iterations;
        (whole / SHORTENING).max(whole.min(SHORTENING))
    }

    fn candidate(&self, step: Step, iterations: u64, losses: &[f64]) -> Candidate {
        let score = Some(self.evidence.sign * mean(losses)).filter(|score| score.is_finite());
        Candidate { step, iterations, draws: losses.len() as u64, score }
    }

    /// The best power of 4 in short runs. Their range is widened for as long as that lies at an end.
    fn order_of_magnitude(&mut self) -> Result<Option<Point>, Wanted> {
        let (evidence, length, stride) = (self.evidence, self.short_length(), 2 * OCTAVE);
        let mut points = Vec::from_iter(FIRST_POWERS.map(|power| Point::constant(power * stride)));
        loop {
            let request = |point: &Point| (point.step(length), length, 0..evidence.least_draws);
            let findings = evidence.get(&Vec::from_iter(points.iter().map(request)))?;
            let losses = Vec::from_iter(
                findings.iter().map(|each| Vec::from_iter(each.iter().map(|it| evidence.loss(it)))),
            );
            let least = losses.iter().map(|each| mean(each)).fold(f64::INFINITY, f64::min);
            // A metric such as accuracy can be equal over a range, whose middle is then the safest.
            let best = Vec::from_iter((0..points.len()).filter(|&at| mean(&losses[at]) == least));
            let (best, last) = (best[best.len() / 2], points.len() - 1);
            if (best == 0 || least.is_infinite()) && !points[0].is_at_edge() {
                points.insert(0, points[0].resized(-stride));
            } else if best == last && !points[last].is_at_edge() {
                points.push(points[last].resized(stride));
            } else {
                let each = points.iter().zip(&losses);
                self.short_runs = each
                    .map(|(at, losses)| self.candidate(at.step(length), length, losses))
                    .collect();
                return Ok(least.is_finite().then_some(points[best]));
            }
        }
    }

    /// Constant steps, then ever steeper falls, and then the neighbours of the best.
    fn explore(&mut self, short_best: Point) -> Result<(), Wanted> {
        // A longer run has time for smaller steps.
        let coarse = self.best_size(short_best.resized(-2 * OCTAVE), OCTAVE)?;
        let mut latest = self.best_size(coarse, OCTAVE / 2)?;
        let Some(constant) = self.race.leader() else { return Ok(()) };
        // Only a run shows how long a budget lasts.
        let whole = (constant.step(self.race.length), self.evidence.most_iterations, 0..1);
        self.race.length = self.evidence.get(&[whole])?[0][0].iterations.max(1);

        let (steepest, mut misses) = (Point::steepest_fall(self.race.length), 0);
        while misses < MOST_MISSES && latest.fall < steepest {
            let steeper = Point { fall: steepest.min(latest.fall + 2), ..latest };
            latest = self.best_size(steeper, OCTAVE / 2)?;
            misses = if self.race.leader() == Some(latest) { 0 } else { misses + 1 };
        }

        let best = self.best_size(self.race.leader().unwrap_or(constant), OCTAVE / 4)?;
        for fall in [best.fall - 1, best.fall + 1] {
            if (0..=steepest).contains(&fall) {
                self.best_size(Point { fall, ..best }, OCTAVE / 4)?;
            }
        }
        if self.race.noise() == 0.0 {
            self.best_size(self.race.leader().unwrap_or(best), OCTAVE / 8)?;
        }
        Ok(())
    }

    /// Goes from `centre` to larger or smaller steps of the same fall, until neither neighbour is better.
    fn best_size(&mut self, mut centre: Point, stride: i32) -> Result<Point, Wanted> {
        loop {
            let around = [centre, centre.resized(-stride), centre.resized(stride)];
            self.race.enter(&around)?;
            let score = |point: &Point| self.race.score(*point);
            let best = around.into_iter().min_by(|a, b| score(a).total_cmp(&score(b)));
            let best = best.filter(|best| score(best).is_finite());
            let next = best.unwrap_or(centre.resized(-2 * stride.max(OCTAVE / 2)));
            if next == centre {
                return Ok(centre);
            }
            centre = next;
        }
    }

    /// The best of the finalists on further draws, unless its first iterations can blow up.
    fn decide(&mut self) -> Result<Option<Point>, Wanted> {
        let mut ranking = self.race.contenders();
        if self.race.noise() > 0.0 {
            let count = ranking.len().min(FINALISTS);
            self.race.draw(&ranking[..count], 2 * self.evidence.draws)?;
            ranking[..count].sort_by(|a, b| self.race.score(*a).total_cmp(&self.race.score(*b)));
            ranking.retain(|&point| self.race.score(point).is_finite());
        }
        let length = self.short_length();
        for &point in &ranking {
            let step = point.step(self.race.length);
            let findings = self.evidence.get(&[(step, length, CHECKS)])?.concat();
            if findings.iter().all(|finding| finding.is_finished) {
                return Ok(Some(point));
            }
            let failed = self.candidate(step, length, &vec![f64::INFINITY; findings.len()]);
            self.short_runs.push(failed);
        }
        Ok(ranking.first().copied().or(self.race.losses.keys().copied().min_by_key(|at| at.size)))
    }

    /// The short runs, and then the whole ones by their fall and their size.
    fn tried(&self) -> Vec<Candidate> {
        let length = self.race.length;
        let mut whole = Vec::from_iter(&self.race.losses);
        whole.sort_by_key(|(point, _)| (point.fall, point.size));
        let whole =
            whole.into_iter().map(|(at, losses)| self.candidate(at.step(length), length, losses));
        // A budget may have ended the short runs too.
        let short = self
            .short_runs
            .iter()
            .map(|&it| Candidate { iterations: it.iterations.min(length), ..it });
        short.chain(whole).collect()
    }
}
