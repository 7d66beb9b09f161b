//! The stable, static and optimal points of a world, and how the budget is shared among them.

use pfd_core::Error;
use pfd_core::random::{Key, normal, uniform};
use pfd_core::vector::{scaled, squared_distance};

use super::field::{Field, Target};
use super::fit::{Fit, GROUPS, Precision, Slopes};
use super::linear::Layout;
use super::replicates::{Estimate, Replicates};
use super::sampler::{Groups, Sampler};
use super::search::{End, Path, Search};

/// For the point whose tests decide the verdicts, for the other points that are reported, and for the static one.
const DECISIVE: Precision = Precision { point: 0.004, slopes: 0.02 };
const REPORTED: Precision = Precision { point: 0.004, slopes: 0.1 };
const BACKGROUND: Precision = Precision { point: 0.01, slopes: 0.1 };

/// Shares of the budget. A fit that is precise sooner leaves the rest unspent.
mod share {
    pub const FIRST_SEARCH: f64 = 0.03;
    pub const OTHER_SEARCHES: f64 = 0.05;
    pub const SLOPES_AT_START: f64 = 0.005;
    pub const OTHER_POINTS: f64 = 0.25;
    pub const RISK: f64 = 0.02;
    pub const LEAST_FOR_OPTIMUM: f64 = 0.18;
    /// The decisive and the static point, for a θ of one or two numbers and for a longer one, whose
    /// optimum takes far more calls.
    pub const OF_SHORT: [f64; 2] = [0.65, 0.04];
    pub const OF_LONG: [f64; 2] = [0.35, 0.15];
}

/// The most samples behind one risk.
const SAMPLES_FOR_RISK: f64 = 400_000.0;

/// A point with its risk, if the world has a loss.
pub(super) struct Rated {
    pub fit: Fit,
    pub risk: Option<Estimate>,
}

/// All that the probes have shown.
pub(super) struct Points<'a> {
    sampler: &'a Sampler<'a>,
    /// The way from the start.
    pub path: Path,
    /// Whether it leads away for good.
    escapes: bool,
    /// Every agent's gradient at the start with the draws in each group, and the slopes there.
    pub at_start: (Replicates, usize, Slopes),
    /// The root of g that the start leads to or, if it leads to none, one that repels.
    pub root: Option<Rated>,
    /// The other roots, which all attract.
    pub others: Vec<Fit>,
    /// Whether the start lies so near the edge of a basin that noise decides where a run goes.
    pub is_left_to_chance: bool,
    pub unreactive: Option<Rated>,
    /// `None` also until [`Self::find_optimum`].
    pub optimum: Option<Rated>,
    /// All risks are measured on the same random numbers, which sharpens their differences.
    for_risks: Groups,
}

impl<'a> Points<'a> {
    /// All but the optimum, which costs the most and is often not needed.
    pub fn of(sampler: &'a Sampler<'a>) -> Result<Self, Error> {
        let (field, start) = (Field { sampler, target: Target::Stable }, &sampler.subject.start);
        let path =
            Search::new(field, share::FIRST_SEARCH * sampler.budget).follow(start, |_| false)?;
        let undefined =
            || Error::Failed("the world's gradient is not finite at or next to `start`".into());
        if path.end == End::Undefined {
            return Err(undefined());
        }
        let scale = path.guess().map_or_else(|| typical(start), |_| path.scale(start));
        let draws = (share::RISK * sampler.budget / 4.0).min(sampler.draws_for(SAMPLES_FOR_RISK));
        let mut points = Self {
            sampler,
            at_start: at_start(field, scale)?.ok_or_else(undefined)?,
            escapes: path.escapes(field, share::FIRST_SEARCH * sampler.budget)?,
            path,
            root: None,
            others: Vec::new(),
            is_left_to_chance: false,
            unreactive: None,
            optimum: None,
            for_risks: sampler.groups(GROUPS, draws),
        };
        let [decisive, unreactive] =
            if start.len() <= 2 { share::OF_SHORT } else { share::OF_LONG };
        points.find_roots(field, scale, decisive)?;
        points.find_static(unreactive * sampler.budget)?;
        Ok(points)
    }

    /// The order of the numbers that were measured of g.
    pub fn layout(&self) -> Layout {
        Field { sampler: self.sampler, target: Target::Stable }.layout()
    }

    /// The root, if it seems to attract.
    pub fn stable(&self) -> Option<&Rated> {
        self.root.as_ref().filter(|root| root.fit.seems_to_attract())
    }

    /// Whether small steps from the start come to rest; `None` if the samples cannot tell.
    pub fn settles(&self) -> Option<bool> {
        match &self.root {
            Some(root) => root.fit.attracts(),
            None => self.escapes.then_some(false),
        }
    }

    fn find_roots(&mut self, field: Field, scale: f64, share: f64) -> Result<(), Error> {
        let Sampler { subject, budget, .. } = *self.sampler;
        let start = &subject.start;
        let known = Vec::from_iter(self.path.guess().map(|_| &self.path));
        let starts = other_starts(self.sampler, self.path.guess().unwrap_or(start), scale);
        let mut rivals = arrivals(field, &starts, &known, share::OTHER_SEARCHES * budget)?;
        rivals.retain(|path| path.end == End::Arrived);
        let calls = budget * (share - if rivals.is_empty() { 0.0 } else { share::OTHER_POINTS });
        let fit = |path: &Path, calls, precision| match path.guess() {
            Some(guess) => Fit::near(field, guess, path.scale(start), calls, precision),
            None => Ok(None),
        };
        let mut root = fit(&self.path, calls, DECISIVE)?;
        if self.path.guess().is_none() && rivals.is_empty() {
            let mut search = Search::new(field, share::FIRST_SEARCH * budget);
            search.takes_any_root = true;
            let path = search.follow(start, |_| false)?;
            root = if path.end == End::Arrived { fit(&path, calls, DECISIVE)? } else { None };
        }
        for rival in &rivals {
            let found = fit(rival, share::OTHER_POINTS * budget / rivals.len() as f64, REPORTED)?;
            let is_new = |new: &Fit| !root.iter().chain(&self.others).any(|old| are_same(old, new));
            self.others.extend(found.filter(|new| new.attracts() == Some(true) && is_new(new)));
        }
        let is_unclear = self.path.waypoints.first().is_some_and(|first| !first.is_clear());
        let has_moved = self.path.waypoints.len() > 1;
        self.is_left_to_chance = is_unclear && has_moved && !self.others.is_empty();
        // A run does not stay on a root that repels. Noise takes it to one of the others.
        if root.as_ref().is_some_and(|root| root.attracts() == Some(false)) {
            let distance = |at: &usize| squared_distance(&self.others[*at].theta(), start);
            if let Some(nearest) =
                (0..self.others.len()).min_by(|a, b| distance(a).total_cmp(&distance(b)))
            {
                root = Some(self.others.remove(nearest));
                self.is_left_to_chance = !self.others.is_empty();
            }
        }
        self.root = root.map(|root| self.rated(field, root)).transpose()?;
        Ok(())
    }

    fn find_static(&mut self, calls: f64) -> Result<(), Error> {
        if !self.sampler.knows_unreactive_users() {
            return Ok(());
        }
        let (field, start) =
            (Field { sampler: self.sampler, target: Target::Static }, &self.sampler.subject.start);
        let path = Search::new(field, 0.2 * calls).follow(start, |_| false)?;
        let Some(guess) = path.guess() else { return Ok(()) };
        let fit = Fit::near(field, guess, path.scale(start), 0.8 * calls, BACKGROUND)?;
        self.unreactive =
            fit.filter(Fit::seems_to_attract).map(|fit| self.rated(field, fit)).transpose()?;
        Ok(())
    }

    /// Finds the lowest of the risk's local minima that the known points and the bounds lead to.
    pub fn find_optimum(&mut self) -> Result<(), Error> {
        let (sampler, start) = (self.sampler, &self.sampler.subject.start);
        if !sampler.subject.world.has_loss() {
            return Ok(());
        }
        let field = Field { sampler, target: Target::Optimum };
        let calls = sampler.remaining().max(share::LEAST_FOR_OPTIMUM * sampler.budget);
        let rated = self.stable().into_iter().chain(&self.unreactive).map(|point| &point.fit);
        let mut starts = Vec::from_iter(rated.chain(&self.others).map(Fit::theta));
        starts.push(start.clone());
        starts.extend(corners(sampler));
        let before = sampler.calls();
        let minima = arrivals(field, &starts, &[], 0.2 * calls)?;
        let mut best: Option<(f64, &Path)> = None;
        for path in &minima {
            let risk =
                if minima.len() > 1 { self.risks(field, |_| &path.theta)?.mean()[0] } else { 0.0 };
            if best.is_none_or(|(least, _)| risk < least) && risk.is_finite() {
                best = Some((risk, path));
            }
        }
        let Some((_, path)) = best else { return Ok(()) };
        let calls = (calls - (sampler.calls() - before)).max(0.6 * calls);
        let fit = Fit::near(field, &path.theta, path.scale(start), calls, REPORTED)?;
        let minimum = fit.filter(|fit| fit.attracts() != Some(false));
        self.optimum = minimum.map(|fit| self.rated(field, fit)).transpose()?;
        Ok(())
    }

    fn rated(&self, field: Field, fit: Fit) -> Result<Rated, Error> {
        if !self.sampler.subject.world.has_loss() {
            return Ok(Rated { fit, risk: None });
        }
        // The spread at each group's own root includes the error of the point. The mean there is
        // biased by the risk's curvature, many times as much as the risk at the common root is.
        let theta = fit.theta();
        let value = self.risks(field, |_| &theta)?.mean()[0];
        let scattered =
            self.risks(field, |group| &fit.roots[group])?.estimate(|mean| Some(mean[0]));
        let risk = scattered.filter(|_| value.is_finite()).map(|scattered| {
            let (low, high) = (value - scattered.reach(), value + scattered.reach());
            Estimate { value, low, high, ..scattered }
                .widened(4.0 * (scattered.value - value) / GROUPS as f64)
        });
        Ok(Rated { fit, risk })
    }

    fn risks<'t>(
        &self,
        field: Field,
        theta: impl Fn(usize) -> &'t Vec<f64>,
    ) -> Result<Replicates, Error> {
        let risk =
            |group, draws| Ok(vec![self.sampler.risk(field.users(), theta(group), draws)?]);
        self.for_risks.each(risk).map(Replicates::unbiased)
    }
}

/// The size of a coordinate of `theta`, and at least 1.
fn typical(theta: &[f64]) -> f64 {
    theta.iter().fold(1.0, |most, value| value.abs().max(most))
}

fn at_start(field: Field, scale: f64) -> Result<Option<(Replicates, usize, Slopes)>, Error> {
    let Sampler { subject, budget, dimension, .. } = *field.sampler;
    let most = field.sampler.draws_for(4096.0 * dimension as f64);
    let draws = (share::SLOPES_AT_START * budget / field.costs(0.0)[1]).min(most);
    let (groups, widths) = (field.sampler.groups(GROUPS, draws), &mut field.widths(scale / 8.0));
    let values = field.values(&subject.start, &groups, widths, false)?;
    let around = (&vec![subject.start.clone(); GROUPS][..], &vec![false; dimension][..]);
    let slopes = Slopes::measure(field, around, draws, widths, false)?;
    Ok(slopes.filter(|_| values.is_finite()).map(|slopes| (values, groups.draws, slopes)))
}

/// The ways from these `starts` that end at no `known` point, as far as the `calls` go.
fn arrivals(
    field: Field,
    starts: &[Vec<f64>],
    known: &[&Path],
    calls: f64,
) -> Result<Vec<Path>, Error> {
    let (search, before) = (Search::new(field, calls / 3.0), field.sampler.calls());
    let mut found: Vec<Path> = Vec::new();
    for start in starts {
        if field.sampler.calls() - before > calls {
            break;
        }
        let is_near = |theta: &[f64], path: &Path| {
            let size = path.scale(&field.sampler.subject.start) * (theta.len() as f64).sqrt();
            squared_distance(theta, &path.theta).sqrt() <= 0.05 * size + 5.0 * path.noise
        };
        let is_known =
            |theta: &[f64]| known.iter().copied().chain(&found).any(|path| is_near(theta, path));
        let path = search.follow(start, is_known)?;
        if path.guess().is_some_and(|guess| !is_known(guess)) {
            found.push(path);
        }
    }
    Ok(found)
}

/// The two extreme corners of the bounds, as far as they are finite.
fn corners(sampler: &Sampler) -> Vec<Vec<f64>> {
    let bounds = sampler.subject.bounds;
    let walls = [bounds.lower(), bounds.upper()].into_iter().filter(|wall| wall.is_finite());
    walls.map(|wall| vec![wall; sampler.dimension]).collect()
}

/// The mirror image of `point`, the corners, points on either side of it, and some fixed random ones.
fn other_starts(sampler: &Sampler, point: &[f64], scale: f64) -> Vec<Vec<f64>> {
    let (bounds, mut stream) = (sampler.subject.bounds, Key::new(0, 0).stream(0));
    let aside = [3.0, -3.0].map(|side| point.iter().map(|value| value + side * scale).collect());
    let mut draw = || match bounds.width() {
        f64::INFINITY => 5.0 * scale * normal(&mut stream),
        width => bounds.lower() + width * uniform(&mut stream),
    };
    let random = [(); 3].map(|()| point.iter().map(|_| draw()).collect());
    let all = [scaled(-1.0, point)].into_iter().chain(corners(sampler)).chain(aside).chain(random);
    let mut starts = Vec::new();
    for mut start in all {
        bounds.project(&mut start);
        if !starts.contains(&start) {
            starts.push(start);
        }
    }
    starts
}

fn are_same(a: &Fit, b: &Fit) -> bool {
    squared_distance(&a.theta(), &b.theta()).sqrt() <= 2.0 * (a.reach() + b.reach())
}
