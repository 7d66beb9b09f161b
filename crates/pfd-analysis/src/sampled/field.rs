//! The three gradients whose roots are sought, as a world's samples give them.

use pfd_core::random::Key;
use pfd_core::vector::scaled;
use pfd_core::{Bounds, Error};

use super::differences::{Measurement, Neighborhood, Purpose, Widths, hessian};
use super::linear::Layout;
use super::replicates::{Replicates, difference, mean};
use super::sampler::{Groups, Sampler, Users};

/// The point at which a field is 0.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Target {
    /// θ_PS, for g(θ) = ∇f(θ; θ).
    Stable,
    /// The static point, for the gradient on users who do not react.
    Static,
    /// θ_PO, for the gradient of the risk f(θ; θ).
    Optimum,
}

#[derive(Clone, Copy)]
pub(super) struct Field<'a> {
    pub sampler: &'a Sampler<'a>,
    pub target: Target,
}

impl Field<'_> {
    pub fn bounds(&self) -> Bounds {
        self.sampler.subject.bounds
    }

    pub fn users(&self) -> Users {
        if self.target == Target::Static { Users::Unreactive } else { Users::Reacting }
    }

    pub fn layout(&self) -> Layout {
        Layout {
            dimension: self.sampler.dimension,
            agents: if self.target == Target::Optimum { 1 } else { self.sampler.agents },
            has_feedback: self.target == Target::Stable,
        }
    }

    /// The widths of probes that begin at `widest`, or at what the bounds allow.
    pub fn widths(&self, widest: f64) -> Widths {
        let purpose =
            if self.target == Target::Optimum { Purpose::Minimum } else { Purpose::Slope };
        Widths::new(purpose, self.sampler.dimension, widest.min(self.bounds().width() / 4.0))
    }

    /// The calls that one draw costs in [`Self::values`] and in [`Self::slopes`], if the world is
    /// smooth along this share of the coordinates.
    pub fn costs(&self, smooth_share: f64) -> [f64; 2] {
        let d = self.sampler.dimension as f64;
        let points = 1.0 + d * (4.0 - 2.0 * smooth_share);
        match self.target {
            Target::Stable => [2.0, 3.0 * points],
            Target::Static => [2.0, 2.0 * points],
            Target::Optimum => [2.0 * points, 2.0 * (d * d + d + 1.0)],
        }
    }

    /// The field at `theta`, for one agent after another.
    pub fn values(
        &self,
        theta: &[f64],
        groups: &Groups,
        widths: &mut Widths,
        is_final: bool,
    ) -> Result<Replicates, Error> {
        if self.target != Target::Optimum {
            return groups.each(|_, draws| self.gradients(theta, draws)).map(Replicates::unbiased);
        }
        let how = Measurement {
            is_final,
            stays_wide: &vec![false; theta.len()],
            summary: &<[f64]>::to_vec,
        };
        self.around_risk(theta, groups, |around| widths.derivatives(around, &how))
    }

    /// Its derivatives around each group's own centre, as [`Layout`] orders them.
    pub fn slopes(
        &self,
        centres: &[Vec<f64>],
        pinned: &[bool],
        groups: &Groups,
        widths: &mut Widths,
        is_final: bool,
    ) -> Result<Replicates, Error> {
        if self.target == Target::Optimum {
            let of_group =
                |group: usize, draws| self.risk_hessian(&centres[group], &widths.each, draws);
            return groups.each(of_group).map(Replicates::unbiased);
        }
        // Scoring the same samples at the centre too gives B, and so H, for one more call.
        let function = |theta: &[f64], centre: &[f64], draws| match self.target {
            Target::Stable => self.sampler.gradients(
                Users::Reacting,
                theta,
                &[theta.to_vec(), centre.to_vec()],
                draws,
            ),
            _ => self.gradients(theta, draws),
        };
        let summary = &|numbers: &[f64]| self.layout().over_agents(numbers);
        let around = Neighborhood::new(&function, centres, groups, self.bounds())?;
        widths.derivatives(&around, &Measurement { is_final, stays_wide: pinned, summary })
    }

    /// The calls that one draw costs in [`Self::rough_value`] and [`Self::rough_jacobian`] together.
    pub fn rough_cost(&self) -> f64 {
        match self.target {
            Target::Optimum => self.costs(1.0).iter().sum(),
            _ => 2.0 * (self.sampler.dimension + 1) as f64,
        }
    }

    /// The agents' mean field, from probes of this `width` if it takes any.
    pub fn rough_value(
        &self,
        theta: &[f64],
        width: f64,
        groups: &Groups,
    ) -> Result<Replicates, Error> {
        if self.target != Target::Optimum {
            let of_group = |_, draws| Ok(self.layout().over_agents(&self.gradients(theta, draws)?));
            return groups.each(of_group).map(Replicates::unbiased);
        }
        self.around_risk(theta, groups, |around| {
            let slopes = (0..theta.len()).map(|k| Ok(around.parabola(k, width)?.slope));
            Ok(Replicates::joined(&slopes.collect::<Result<Vec<_>, Error>>()?))
        })
    }

    /// Its Jacobian by columns, where its mean is `value`.
    pub fn rough_jacobian(
        &self,
        theta: &[f64],
        value: &[f64],
        width: f64,
        groups: &Groups,
    ) -> Result<Vec<f64>, Error> {
        if self.target == Target::Optimum {
            let widths = vec![width; theta.len()];
            return Ok(mean(
                groups.each(|_, draws| self.risk_hessian(theta, &widths, draws))?.iter(),
            ));
        }
        let mut jacobian = Vec::new();
        for k in 0..theta.len() {
            // Downhill is where the next step will go, unless a bound is in the way.
            let downhill = -width.copysign(value[k]);
            let fits = self.bounds().clip(theta[k] + downhill) == theta[k] + downhill;
            let mut point = theta.to_vec();
            point[k] = self.bounds().clip(theta[k] + if fits { downhill } else { -downhill });
            let rise = difference(&self.rough_value(&point, width, groups)?.mean(), value);
            jacobian.extend(scaled((point[k] - theta[k]).recip(), &rise));
        }
        Ok(jacobian)
    }

    fn gradients(&self, theta: &[f64], draws: (Key, usize)) -> Result<Vec<f64>, Error> {
        self.sampler.gradients(self.users(), theta, &[theta.to_vec()], draws)
    }

    fn around_risk<T>(
        &self,
        theta: &[f64],
        groups: &Groups,
        measure: impl FnOnce(&Neighborhood) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let risk = |theta: &[f64], _: &[f64], draws| {
            Ok(vec![self.sampler.risk(Users::Reacting, theta, draws)?])
        };
        let centres = vec![theta.to_vec(); groups.len()];
        measure(&Neighborhood::new(&risk, &centres, groups, self.bounds())?)
    }

    fn risk_hessian(
        &self,
        theta: &[f64],
        widths: &[f64],
        draws: (Key, usize),
    ) -> Result<Vec<f64>, Error> {
        hessian(
            |theta| self.sampler.risk(Users::Reacting, theta, draws),
            theta,
            widths,
            self.bounds(),
        )
    }
}
