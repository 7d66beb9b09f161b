//! Derivatives from probes under common random numbers, at a width that suits the world.
//!
//! Counts and step-shaped gradients need wide probes, and curved responses narrow ones. So each
//! coordinate starts wide, and is halved for as long as the samples show that the width matters.

use pfd_core::random::Key;
use pfd_core::vector::{add_scaled, norm, scaled};
use pfd_core::{Bounds, Error};

use super::replicates::{Replicates, difference, mean};
use super::sampler::Groups;

/// The share of a slope by which two widths may differ and count as the same.
const TOLERANCE: f64 = 1e-4;

/// The standard errors from which a difference is taken for real.
pub(super) const SIGNIFICANT: f64 = 3.0;

/// The narrowest probe, as a share of the widest.
const NARROWEST: f64 = 1e-6;

/// A noisy function of θ, which is also told the point around which it is differentiated.
pub(super) type Function<'a> = dyn Fn(&[f64], &[f64], (Key, usize)) -> Result<Vec<f64>, Error> + 'a;

/// One function around one point for each group.
pub(super) struct Neighborhood<'a> {
    function: &'a Function<'a>,
    centres: &'a [Vec<f64>],
    groups: &'a Groups,
    bounds: Bounds,
    at_centres: Vec<Vec<f64>>,
}

/// What three probes along one coordinate give.
pub(super) struct Parabola {
    pub slope: Replicates,
    /// How much the slope changes over half the width.
    bend: Replicates,
}

impl<'a> Neighborhood<'a> {
    pub fn new(
        function: &'a Function<'a>,
        centres: &'a [Vec<f64>],
        groups: &'a Groups,
        bounds: Bounds,
    ) -> Result<Self, Error> {
        let at_centres = groups.each(|g, draws| function(&centres[g], &centres[g], draws))?;
        Ok(Self { function, centres, groups, bounds, at_centres })
    }

    /// Along coordinate `k`, to both sides, or twice to one where a bound is near. The `width` must
    /// be at most a quarter of the bounds'.
    pub fn parabola(&self, k: usize, width: f64) -> Result<Parabola, Error> {
        let both = self.groups.each(|group, draws| {
            let centre = &self.centres[group];
            let offsets = match centre[k] {
                x if x - width < self.bounds.lower() => [width, 2.0 * width],
                x if x + width > self.bounds.upper() => [-width, -2.0 * width],
                _ => [width, -width],
            };
            let secant = |offset: f64| {
                let mut point = centre.clone();
                point[k] = self.bounds.clip(centre[k] + offset);
                let rise =
                    difference(&(self.function)(&point, centre, draws)?, &self.at_centres[group]);
                Ok::<_, Error>(scaled((point[k] - centre[k]).recip(), &rise))
            };
            let (mut slope, other) = (secant(offsets[0])?, secant(offsets[1])?);
            let half_curvature =
                scaled((offsets[0] - offsets[1]).recip(), &difference(&slope, &other));
            add_scaled(&mut slope, -offsets[0], &half_curvature);
            Ok((slope, scaled(width, &half_curvature)))
        })?;
        let (slopes, bends) = both.into_iter().unzip();
        Ok(Parabola { slope: Replicates::unbiased(slopes), bend: Replicates::unbiased(bends) })
    }
}

/// What a derivative is wanted for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    /// For its own size.
    Slope,
    /// To find where it is 0.
    Minimum,
}

/// The width of each coordinate's probes, which is kept from one measurement to the next.
pub(super) struct Widths {
    purpose: Purpose,
    widest: f64,
    /// The wider of the two widths that are compared.
    pub each: Vec<f64>,
    /// For each coordinate on which both widths agreed, the little by which they differed.
    agreed: Vec<Option<Vec<f64>>>,
}

/// How one measurement treats the widths.
pub(super) struct Measurement<'a> {
    /// Whether they stay as they are. An estimate is biased if its own draws choose its width.
    pub is_final: bool,
    /// The coordinates for which the mean slope over the widest probe is wanted.
    pub stays_wide: &'a [bool],
    /// Takes the function's values to their means over the agents.
    pub summary: &'a dyn Fn(&[f64]) -> Vec<f64>,
}

impl Widths {
    pub fn new(purpose: Purpose, dimension: usize, widest: f64) -> Self {
        Self { purpose, widest, each: vec![widest; dimension], agreed: vec![None; dimension] }
    }

    /// The share of the coordinates on which the width has stopped mattering, because the world moves smoothly.
    pub fn smooth_share(&self) -> f64 {
        self.agreed.iter().flatten().count() as f64 / self.agreed.len() as f64
    }

    /// Whether that is so on this coordinate.
    pub fn is_smooth(&self, k: usize) -> bool {
        self.agreed[k].is_some()
    }

    /// The derivatives along one coordinate after another. They are not finite where no width gave an answer.
    pub fn derivatives(
        &mut self,
        around: &Neighborhood,
        how: &Measurement,
    ) -> Result<Replicates, Error> {
        let columns = (0..self.each.len()).map(|k| self.derivative(k, around, how));
        Ok(Replicates::joined(&columns.collect::<Result<Vec<_>, _>>()?))
    }

    fn derivative(
        &mut self,
        k: usize,
        around: &Neighborhood,
        how: &Measurement,
    ) -> Result<Replicates, Error> {
        match self.agreed[k].clone() {
            _ if how.stays_wide[k] => self.each[k] = self.widest,
            Some(fit_error) if how.is_final => {
                return Ok(Replicates {
                    fit_error,
                    ..around.parabola(k, self.each[k] / 2.0)?.slope
                });
            }
            // The point may have moved away from the kink that narrowed the probes.
            None if !how.is_final => self.each[k] = self.widest.min(2.0 * self.each[k]),
            _ => {}
        }
        let mut wide = around.parabola(k, self.each[k])?;
        loop {
            let narrow = around.parabola(k, self.each[k] / 2.0)?;
            let changes = wide.slope.groups.iter().zip(&narrow.slope.groups);
            let change = Replicates::unbiased(
                changes.map(|(wide, narrow)| difference(wide, narrow)).collect(),
            );
            let outcome = self.compare(k, &wide, &narrow, &change, how.summary);
            let is_fixed = how.is_final || how.stays_wide[k];
            let is_too_wide = !change.is_finite() || outcome == Outcome::TooWide && !is_fixed;
            if !is_too_wide || self.each[k] < NARROWEST * self.widest {
                let fit_error = mean(change.groups.iter());
                self.agreed[k] = (outcome == Outcome::Same).then(|| fit_error.clone());
                return Ok(Replicates { fit_error, ..narrow.slope });
            }
            (wide, self.each[k]) = (narrow, self.each[k] / 2.0);
        }
    }

    fn compare(
        &self,
        k: usize,
        wide: &Parabola,
        narrow: &Parabola,
        change: &Replicates,
        summary: &dyn Fn(&[f64]) -> Vec<f64>,
    ) -> Outcome {
        let size_and_noise = |numbers: &Replicates| {
            let summarised = numbers.map(summary);
            (norm(&summarised.mean()), norm(&summarised.noise()))
        };
        let [(slope, slope_noise), (bend, bend_noise), (change, change_noise)] =
            [&narrow.slope, &wide.bend, change].map(size_and_noise);
        let size = match self.purpose {
            Purpose::Slope => slope,
            Purpose::Minimum => slope + bend * self.widest / self.each[k],
        };
        // Beyond a kink two widths can nearly agree and both be wrong, but the two sides then differ.
        let is_kinked =
            self.purpose == Purpose::Slope && bend > (slope / 4.0).max(SIGNIFICANT * bend_noise);
        // Where both widths have the same noise, narrowing costs nothing.
        let is_free = change_noise < slope_noise / 4.0;
        if change.max(change_noise) <= TOLERANCE * size {
            Outcome::Same
        } else if is_kinked || is_free || change > SIGNIFICANT * change_noise {
            Outcome::TooWide
        } else {
            Outcome::WithinNoise
        }
    }
}

/// How the slopes at two widths compare.
#[derive(Clone, Copy, PartialEq)]
enum Outcome {
    Same,
    WithinNoise,
    TooWide,
}

/// The second derivatives of a `function`, from d² + d + 1 values as near to `centre` as the bounds allow.
pub(super) fn hessian(
    function: impl Fn(&[f64]) -> Result<f64, Error>,
    centre: &[f64],
    widths: &[f64],
    bounds: Bounds,
) -> Result<Vec<f64>, Error> {
    let d = centre.len();
    let inside =
        |k: usize| centre[k].max(bounds.lower() + widths[k]).min(bounds.upper() - widths[k]);
    let centre = Vec::from_iter((0..d).map(inside));
    let middle = function(&centre)?;
    let second_difference = |coordinates: &[usize]| {
        let at = |side: f64| {
            let mut point = centre.clone();
            coordinates.iter().for_each(|&k| point[k] = bounds.clip(point[k] + side * widths[k]));
            function(&point)
        };
        Ok::<_, Error>(at(1.0)? + at(-1.0)? - 2.0 * middle)
    };
    let alone = (0..d).map(|k| second_difference(&[k])).collect::<Result<Vec<_>, _>>()?;
    let mut hessian = vec![0.0; d * d];
    for k in 0..d {
        hessian[k * d + k] = alone[k] / widths[k].powi(2);
        for j in 0..k {
            let mixed =
                (second_difference(&[j, k])? - alone[j] - alone[k]) / (2.0 * widths[j] * widths[k]);
            (hessian[k * d + j], hessian[j * d + k]) = (mixed, mixed);
        }
    }
    Ok(hessian)
}
