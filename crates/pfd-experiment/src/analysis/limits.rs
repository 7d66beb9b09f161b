//! How large a step may be, worked out only as far as somebody asks.

use std::cell::OnceCell;

use pfd_algo::Step;
use pfd_algo::theory::Linearization;
use pfd_core::solve::StablePoint;
use pfd_core::vector::{dot, scaled};
use pfd_graph::Spectrum;

use super::{Depth, finite};
use crate::settings::Batch;
use crate::system::{System, Unsteady};

/// The sizes up to which the exact critical step takes milliseconds, and seconds.
const CHEAP_SIZE: usize = 150;
const MOST_SIZE: usize = 1500;

#[derive(Clone, Copy)]
pub(super) struct Critical {
    pub step: f64,
    pub is_bound: bool,
}

/// The behaviour of small errors around one limit.
pub(super) struct Dynamics<'a> {
    system: &'a System,
    depth: Depth,
    /// The limit or, where nothing free attracts, a stand-in from which to take a step's scale.
    point: Option<StablePoint>,
    is_stand_in: bool,
    pub attracts: Option<bool>,
    linearization: OnceCell<Option<Linearization<'a>>>,
    cheap: OnceCell<Option<Critical>>,
    exact: OnceCell<Option<Critical>>,
}

impl<'a> Dynamics<'a> {
    pub fn new(
        system: &'a System,
        limit: Option<&StablePoint>,
        fallback: Option<&StablePoint>,
        depth: Depth,
    ) -> Self {
        let usable = |point: &StablePoint| point.attracts() && !point.free.is_empty();
        // The way to a bound that pins everything is set by the curvature that the bound hides.
        let released =
            |point: &StablePoint| point.released(system.model.problem()).ok().filter(usable);
        let own = limit.cloned().filter(usable);
        Self {
            system,
            depth,
            is_stand_in: own.is_none(),
            point: own.or_else(|| released(limit?)).or_else(|| released(fallback?)),
            attracts: limit.map(StablePoint::attracts),
            linearization: OnceCell::new(),
            cheap: OnceCell::new(),
            exact: OnceCell::new(),
        }
    }

    fn linearization(&self) -> Option<&Linearization<'a>> {
        self.linearization
            .get_or_init(|| Linearization::new(self.system.model.problem(), self.point.as_ref()?))
            .as_ref()
    }

    /// Of the limit itself.
    pub fn margin(&self) -> Option<f64> {
        self.point.as_ref().filter(|_| !self.is_stand_in).map(|point| point.flow_margin)
    }

    fn exact(&self, most_size: usize) -> Option<Critical> {
        let linearization =
            self.linearization().filter(|linearization| linearization.size() <= most_size)?;
        let mixing = &self.system.mixing;
        let compute = || linearization.critical_step(&mixing.weights, &mixing.spectrum).ok();
        *self.exact.get_or_init(|| compute().map(|step| Critical { step, is_bound: false }))
    }

    /// The same at every depth, so that `analyze` and `run` choose the same step.
    fn cheap(&self) -> Option<Critical> {
        let bound = || {
            self.linearization()?
                .safe_step(&self.system.mixing.spectrum)
                .map(|step| Critical { step, is_bound: true })
        };
        *self
            .cheap
            .get_or_init(|| self.exact(CHEAP_SIZE).or_else(bound).or_else(|| self.exact(MOST_SIZE)))
    }

    /// The best that the depth allows or that is already known.
    pub fn critical(&self) -> Option<Critical> {
        if self.is_stand_in {
            return None;
        }
        let exact = if self.depth == Depth::Full {
            self.exact(MOST_SIZE)
        } else {
            self.exact.get().copied().flatten()
        };
        exact.or_else(|| self.cheap())
    }

    /// The critical step, exactly if the bound cannot vouch for `step`.
    pub fn critical_for(&self, step: f64) -> Option<Critical> {
        let known = self.critical()?;
        if known.is_bound && step > known.step {
            self.exact(MOST_SIZE).or(Some(known))
        } else {
            Some(known)
        }
    }

    pub fn batch_curvature(&self, batch: Batch) -> f64 {
        let (problem, start) = (self.system.model.problem(), &self.system.start);
        let deployed = self.point.as_ref().map(|point| scaled(point.share, &point.theta));
        let at_limit = problem.batch_curvature(deployed.as_ref().unwrap_or(start), batch.size());
        if problem.has_bounded_gradients() || problem.affine().is_some() {
            return at_limit.min(1e100);
        }
        // Least squares on users who react is cubic in θ. Large residuals at the start make it far
        // stiffer on the way than at the limit: up to three times an agent's own B, or six times the mean.
        let share = self.point.as_ref().map_or(1.0, |point| point.share);
        let feedback = problem.derivatives(0..problem.agents(), start, start).feedback;
        (at_limit + 6.0 * share * feedback.norm_max()).min(1e100)
    }

    /// The mean rate at which a unit of step closes the distance from the start to the limit.
    pub fn approach_rate(&self) -> Option<f64> {
        let (point, start) =
            (self.point.as_ref().filter(|_| !self.is_stand_in)?, &self.system.start);
        let (problem, mut gradient) = (self.system.model.problem(), vec![0.0; start.len()]);
        problem.gradient(0..problem.agents(), start, &scaled(point.share, start), &mut gradient);
        let error: Vec<f64> =
            start.iter().zip(&point.theta).map(|(start, limit)| start - limit).collect();
        finite(dot(&gradient, &error) / dot(&error, &error)).map(|rate| rate.max(point.flow_margin))
    }

    /// The flow margin or, where there is none, a rate of the right order.
    pub fn scale(&self, batch: Batch) -> f64 {
        let curvature = Some(self.batch_curvature(batch)).filter(|&curvature| curvature > 0.0);
        self.point
            .as_ref()
            .map_or_else(|| curvature.unwrap_or(1.0) * 0.1, |point| point.flow_margin)
    }

    /// A step at which DSGD-GD is expected to be stable: on a steady network the critical one or a
    /// bound on it, and on a changing one half the bound for its mean round.
    pub fn cautious_step(&self, unsteady: Option<&Unsteady>) -> f64 {
        let spectrum = self.system.mixing.spectrum;
        let gap = spectrum.gap()
            * unsteady.map_or(1.0, |unsteady| (unsteady.link_share / unsteady.activity).min(1.0));
        let known = match unsteady {
            None => self.cheap().map(|critical| critical.step),
            Some(_) => {
                let mean_round =
                    Spectrum { slem: 1.0 - gap, smallest: spectrum.smallest.min(0.0), ..spectrum };
                self.linearization()
                    .and_then(|linearization| linearization.safe_step(&mean_round))
                    .map(|step| step / 2.0)
            }
        };
        known
            .filter(|&step| step > 0.0)
            .unwrap_or_else(|| gap.max(1e-6) * self.centralized_step() / 2.0)
    }

    /// The critical step with one θ for all.
    pub fn centralized_step(&self) -> f64 {
        let exact = self
            .linearization()
            .and_then(|linearization| linearization.centralized_critical_step().ok());
        exact.unwrap_or_else(|| 0.2 / self.scale(Batch::Full))
    }

    pub fn feedback_strength(&self) -> f64 {
        self.linearization().map_or(0.0, Linearization::feedback_strength)
    }

    pub fn network_dominates_until(&self, step: Step, batch: Batch) -> Option<f64> {
        let (linearization, mixing) =
            (self.linearization().filter(|_| !self.is_stand_in)?, &self.system.mixing);
        linearization
            .transient(&mixing.weights, &mixing.spectrum, step, batch.size())?
            .end(step)
            .and_then(finite)
    }
}
