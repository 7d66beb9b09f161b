//! A root of a field and the slopes there, measured in rounds of more and more draws.
//!
//! Each round takes a Newton step, adapts the probes' widths, and learns how many draws the next
//! one needs. Only the last round enters the result. In it each group measures the slopes at its
//! own root, so that their spread includes the error of the point.

use faer::Mat;
use pfd_core::vector::{norm, squared_distance};
use pfd_core::{Bounds, Error};

use super::differences::{SIGNIFICANT, Widths};
use super::field::{Field, Target};
use super::linear::{Layout, Newton, margin, towards};
use super::model::retraining_radius;
use super::replicates::{Estimate, Replicates, difference, mean};

pub(super) const GROUPS: usize = 16;

/// The shares of the calls for a first look at the slopes, and for each round but the last.
const FIRST_LOOK: f64 = 0.005;
const EARLY_ROUNDS: [f64; 3] = [0.01, 0.02, 0.05];

/// The fewest samples of the last round for each coordinate, if they are cheap, and the most.
const FEWEST_SAMPLES: f64 = 65_536.0;
const MOST_SAMPLES: f64 = 1e7;

/// The samples for each coordinate behind a Jacobian that Newton's method can use.
const SAMPLES_FOR_STEP: f64 = 500.0;

/// The standard errors at which sampling stops, as shares of the figures.
#[derive(Clone, Copy)]
pub(super) struct Precision {
    pub point: f64,
    pub slopes: f64,
}

/// What is known at a root.
pub(super) struct Fit {
    pub layout: Layout,
    /// Each coordinate of the root.
    pub point: Vec<Estimate>,
    /// Whether a bound holds it.
    pub pinned: Vec<bool>,
    /// The root by each group's draws alone.
    pub roots: Vec<Vec<f64>>,
    /// The field next to the root, and the draws in each of its groups.
    pub values: Replicates,
    pub draws: usize,
    pub slopes: Slopes,
}

/// A field's derivatives.
pub(super) struct Slopes {
    /// Those of each agent.
    pub each: Replicates,
    /// Their mean over the agents.
    pub averaged: Replicates,
    /// The mean Jacobian.
    pub jacobian: Mat<f64>,
    /// The draws of all groups.
    pub draws: f64,
    /// The coordinates along which the world moves smoothly under common random numbers.
    pub smooth: Vec<usize>,
}

impl Slopes {
    /// `None` where the world has no answer.
    pub fn measure(
        field: Field,
        (centres, pinned): (&[Vec<f64>], &[bool]),
        draws: f64,
        widths: &mut Widths,
        is_final: bool,
    ) -> Result<Option<Self>, Error> {
        let (groups, layout) = (field.sampler.groups(GROUPS, draws), field.layout());
        let each = field.slopes(centres, pinned, &groups, widths, is_final)?;
        let averaged = each.map(|slopes| layout.over_agents(slopes));
        let jacobian = layout.averaged().jacobian(&averaged.mean(), 0);
        let smooth = (0..pinned.len()).filter(|&k| widths.is_smooth(k)).collect();
        Ok(each.is_finite().then_some(Self {
            each,
            averaged,
            jacobian,
            draws: groups.total(),
            smooth,
        }))
    }

    /// The flow margin; `None` also if all of θ is `pinned`.
    pub fn margin(&self, layout: Layout, pinned: &[bool]) -> Option<Estimate> {
        let of_means = |slopes: &[f64]| margin(&layout.averaged().jacobian(slopes, 0), pinned);
        // Where H and B cancel, the margin has their rounding error.
        let size = self.averaged.mean().into_iter().map(f64::abs).fold(0.0, f64::max);
        Some(self.averaged.estimate(of_means)?.widened(1e-9 * size))
    }

    /// The radius of retraining on users with this `inertia`; `None` also if H is singular.
    pub fn retraining_radius(
        &self,
        layout: Layout,
        pinned: &[bool],
        inertia: f64,
    ) -> Option<Estimate> {
        let of_means =
            |slopes: &[f64]| retraining_radius(layout.averaged(), slopes, pinned, inertia);
        Some(self.averaged.estimate(of_means)?.widened(1e-9).clamped(0.0, f64::INFINITY))
    }
}

impl Fit {
    /// The root near `guess`, for about so many `calls`. θ's coordinates have about the size `scale`.
    /// `None` if there is no root, or the world has no answer there.
    pub fn near(
        field: Field,
        guess: &[f64],
        scale: f64,
        calls: f64,
        precision: Precision,
    ) -> Result<Option<Self>, Error> {
        let widths = field.widths(scale / 2.0);
        let size = scale * (guess.len() as f64).sqrt();
        Rounds { field, size, calls, precision, widths, needed: [0.0; 2] }.run(guess)
    }

    pub fn theta(&self) -> Vec<f64> {
        self.point.iter().map(|coordinate| coordinate.value).collect()
    }

    /// The length of the vector from the root to the far corner of its intervals.
    pub fn reach(&self) -> f64 {
        norm(&Vec::from_iter(self.point.iter().map(|coordinate| coordinate.reach())))
    }

    pub fn margin(&self) -> Option<Estimate> {
        self.slopes.margin(self.layout, &self.pinned)
    }

    /// Whether the estimates say that it attracts, whatever their intervals.
    pub fn seems_to_attract(&self) -> bool {
        margin(&self.slopes.jacobian, &self.pinned).is_some_and(|margin| margin > 0.0)
    }

    /// Whether it attracts; `None` if the samples cannot tell.
    pub fn attracts(&self) -> Option<bool> {
        if self.pinned.contains(&false) { self.margin()?.exceeds(0.0) } else { Some(true) }
    }

    /// Whether H is clearly not positive definite, so that retraining has no minimum to go to.
    pub fn lacks_curvature(&self) -> bool {
        let of_means =
            |slopes: &[f64]| margin(&self.layout.averaged().parts(slopes, 0)[0], &self.pinned);
        self.slopes.averaged.estimate(of_means).is_some_and(|least| least.high <= 0.0)
    }

    fn noise(&self) -> f64 {
        norm(&Vec::from_iter(self.point.iter().map(|coordinate| coordinate.noise)))
    }
}

struct Rounds<'a> {
    field: Field<'a>,
    /// About the length of θ.
    size: f64,
    calls: f64,
    precision: Precision,
    widths: Widths,
    /// The draws that the values and the slopes need for that precision.
    needed: [f64; 2],
}

impl Rounds<'_> {
    fn run(mut self, guess: &[f64]) -> Result<Option<Fit>, Error> {
        let (field, calls_before) = (self.field, self.field.sampler.calls());
        if field.target == Target::Optimum {
            // The risk's own slopes choose the widths for its curvature.
            let groups = field.sampler.groups(GROUPS, self.draws(FIRST_LOOK)[0]);
            field.values(guess, &groups, &mut self.widths, false)?;
        }
        let (centres, none_pinned) = (vec![guess.to_vec(); GROUPS], vec![false; guess.len()]);
        let draws = self.draws(FIRST_LOOK)[1];
        let first =
            Slopes::measure(field, (&centres, &none_pinned), draws, &mut self.widths, false)?;
        let Some(Slopes { mut jacobian, draws: mut pooled, .. }) = first else { return Ok(None) };
        let (mut centre, mut reach) = (guess.to_vec(), 0.0);
        for share in EARLY_ROUNDS {
            centre = self.onto_bounds(centre, &jacobian)?;
            let Some(fit) = self.round(&centre, &jacobian, share, false)? else { continue };
            (self.needed, reach) = (self.needed_after(&fit), fit.reach());
            // Earlier slopes steady the step, but count half since they were measured elsewhere.
            pooled = pooled / 2.0 + fit.slopes.draws;
            jacobian = &jacobian + (&fit.slopes.jacobian - &jacobian) * (fit.slopes.draws / pooled);
            let value = fit.layout.over_agents(&fit.values.mean());
            centre = self.stepped(&centre, &value, &jacobian, &fit.pinned);
        }
        centre = self.onto_bounds(centre, &jacobian)?;
        let share = (1.0 - (field.sampler.calls() - calls_before) / self.calls).max(0.5);
        let last = self.round(&centre, &jacobian, share, true)?;
        // Where the field only comes near 0, Newton's steps stay longer than noise explains.
        Ok(last.filter(|fit| {
            let explained = SIGNIFICANT * (reach + 2.0 * fit.noise()) + 1e-3 * self.size;
            squared_distance(&fit.theta(), &centre).sqrt() <= explained
        }))
    }

    /// The end of Newton's step from `centre`, which is never longer than θ itself.
    fn stepped(
        &self,
        centre: &[f64],
        value: &[f64],
        jacobian: &Mat<f64>,
        pinned: &[bool],
    ) -> Vec<f64> {
        let bounds = self.field.bounds();
        let root = Newton { jacobian, pinned, shift: 0.0 }.step(centre, value, bounds);
        root.map_or(centre.to_vec(), |root| towards(centre, &root, self.size, bounds))
    }

    /// Puts coordinates that are next to a bound onto it, if it holds them. A field that vanishes at
    /// a bound, as a square root does, is too steep next to it for Newton's method.
    fn onto_bounds(&mut self, centre: Vec<f64>, jacobian: &Mat<f64>) -> Result<Vec<f64>, Error> {
        let (field, bounds) = (self.field, self.field.bounds());
        let near = 0.02 * self.size / (centre.len() as f64).sqrt();
        let wall = |&value: &f64| {
            let walls = [bounds.lower(), bounds.upper()];
            walls.into_iter().find(|wall| (value - wall).abs() <= near).unwrap_or(value)
        };
        let moved = Vec::from_iter(centre.iter().map(wall));
        if moved == centre {
            return Ok(centre);
        }
        let groups = field.sampler.groups(GROUPS, self.draws(EARLY_ROUNDS[2])[0]);
        let values = field.values(&moved, &groups, &mut self.widths, true)?;
        if !values.is_finite() {
            return Ok(centre);
        }
        let pinned = pinned(
            &moved,
            &values.map(|values| field.layout().over_agents(values)),
            jacobian,
            bounds,
        );
        Ok((0..centre.len()).map(|k| if pinned[k] { moved[k] } else { centre[k] }).collect())
    }

    /// The draws of the values and of the slopes, in a round that has this `share` of the calls.
    fn draws(&self, share: f64) -> [f64; 2] {
        let (sampler, costs) = (self.field.sampler, self.field.costs(self.widths.smooth_share()));
        let fewest = sampler.draws_for(FEWEST_SAMPLES * sampler.dimension as f64 * share.sqrt());
        let allowed = share * self.calls;
        let wanted = [0, 1].map(|part| {
            let needed = (self.needed[part] * share.sqrt()).min(sampler.draws_for(MOST_SAMPLES));
            // Before anything is known of the noise, the two halve the calls.
            let spare = allowed * if self.needed == [0.0; 2] { 0.5 } else { 0.1 };
            (needed * costs[part]).clamp(spare.min(fewest * costs[part]), allowed)
        });
        let affordable = (allowed / (wanted[0] + wanted[1])).min(1.0);
        let [values, slopes] = [0, 1].map(|part| wanted[part] * affordable / costs[part]);
        // With a Jacobian from too few samples, a step can do more harm than good.
        let for_step = sampler.draws_for(SAMPLES_FOR_STEP * sampler.dimension as f64);
        [values, slopes.max(for_step.min((5.0 * share).min(0.1) * self.calls / costs[1]))]
    }

    fn needed_after(&self, fit: &Fit) -> [f64; 2] {
        let size = norm(&fit.theta()).max(self.size / 10.0);
        let of_margin = fit.margin().map(|margin| margin.noise / margin.value.abs());
        let radius = fit
            .layout
            .has_feedback
            .then(|| fit.slopes.retraining_radius(fit.layout, &fit.pinned, 0.0));
        let of_radius = radius.flatten().map(|radius| radius.noise / radius.value.max(0.2));
        // The critical step depends on each agent's own slopes, which need not be quite as precise.
        let each = fit.slopes.each.map(|slopes| fit.layout.without_feedback(slopes));
        let of_agents =
            fit.layout.has_feedback.then(|| norm(&each.noise()) / norm(&each.mean()) / 1.5);
        let of_slopes = [of_margin, of_radius, of_agents].into_iter().flatten().fold(0.0, f64::max);
        [
            (fit.draws * GROUPS) as f64 * (fit.noise() / size / self.precision.point).powi(2),
            fit.slopes.draws * (of_slopes / self.precision.slopes).powi(2),
        ]
        .map(|draws| (draws * self.field.sampler.subject.effort).max(1.0))
    }

    /// One Newton step from `centre`, where the Jacobian is about `former`.
    fn round(
        &mut self,
        centre: &[f64],
        former: &Mat<f64>,
        share: f64,
        is_final: bool,
    ) -> Result<Option<Fit>, Error> {
        let (field, layout, bounds) = (self.field, self.field.layout(), self.field.bounds());
        let [value_draws, slope_draws] = self.draws(share);
        let groups = field.sampler.groups(GROUPS, value_draws);
        let values = field.values(centre, &groups, &mut self.widths, is_final)?;
        if !values.is_finite() {
            return Ok(None);
        }
        let averaged = values.map(|values| layout.over_agents(values));
        let pinned = pinned(centre, &averaged, former, bounds);
        let roots = match is_final {
            true => averaged
                .groups
                .iter()
                .map(|value| self.stepped(centre, value, former, &pinned))
                .collect(),
            false => vec![centre.to_vec(); GROUPS],
        };
        let slopes =
            Slopes::measure(field, (&roots, &pinned), slope_draws, &mut self.widths, is_final)?;
        Ok(slopes.and_then(|slopes| {
            let mut point = root(centre, &pinned, &averaged, &slopes, layout)?;
            // The Jacobian changes along the step, by about as much as the two measurements differ.
            for (coordinate, by_former) in point.iter_mut().zip(mean(roots.iter())) {
                let drift = if is_final { bounds.clip(coordinate.value) - by_former } else { 0.0 };
                *coordinate = coordinate
                    .widened(drift.abs() + 1e-9 * self.size)
                    .clamped(bounds.lower(), bounds.upper());
            }
            Some(Fit { layout, point, pinned, roots, values, draws: groups.draws, slopes })
        }))
    }
}

/// The coordinates that a bound holds. A field that is about 0 there holds them if it rises inwards.
fn pinned(theta: &[f64], values: &Replicates, jacobian: &Mat<f64>, bounds: Bounds) -> Vec<bool> {
    let (value, noise) = (values.mean(), values.noise());
    let is_pinned = |k: usize| match value[k].abs() > SIGNIFICANT * noise[k] {
        true => bounds.pins(theta[k], value[k]),
        false => {
            (theta[k] <= bounds.lower() || theta[k] >= bounds.upper()) && jacobian[(k, k)] > 0.0
        }
    };
    (0..theta.len()).map(is_pinned).collect()
}

/// The root of the tangent at `centre`, before the bounds are applied to its free coordinates.
fn root(
    centre: &[f64],
    pinned: &[bool],
    values: &Replicates,
    slopes: &Slopes,
    layout: Layout,
) -> Option<Vec<Estimate>> {
    let both = Replicates::joined(&[values.clone(), slopes.averaged.clone()]);
    let mut root = both.estimates(GROUPS, |means| {
        let (value, slopes) = means.split_at(centre.len());
        let jacobian = &layout.averaged().jacobian(slopes, 0);
        Some(difference(centre, &Newton { jacobian, pinned, shift: 0.0 }.solve(value)?))
    })?;
    // A pinned coordinate may truly lie a little inside, if the field barely pushes it outwards.
    let pushes = values.estimates(GROUPS, |value| Some(value.to_vec()))?;
    for k in (0..centre.len()).filter(|&k| pinned[k] && slopes.jacobian[(k, k)] > 0.0) {
        let end = |push: f64| centre[k] - push / slopes.jacobian[(k, k)];
        (root[k].low, root[k].high) =
            (end(pushes[k].high).min(centre[k]), end(pushes[k].low).max(centre[k]));
    }
    Some(root)
}
