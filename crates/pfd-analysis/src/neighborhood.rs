//! What is known around one limit, for all settings to share.

use std::sync::OnceLock;

use pfd_core::solve::StablePoint;
use pfd_core::{At, Operator};
use pfd_graph::{Spectrum, Weights};

use crate::memo::Memo;
use crate::theory::{Linearization, spectral_norm};
use crate::{DirectedMixing, Subject};

/// The behaviour of small errors around one limit. Each answer is worked out when it is first asked for.
pub(crate) struct Neighborhood<'a> {
    pub subject: &'a Subject<'a>,
    /// The limit or, where nothing free attracts, a stand-in from which to take a step's scale.
    point: Option<StablePoint>,
    pub is_stand_in: bool,
    /// Whether the limit attracts; `None` if none was found.
    pub attracts: Option<bool>,
    linearization: OnceLock<Option<Linearization<'a>>>,
    centralized_step: OnceLock<Option<f64>>,
    feedback_strength: OnceLock<f64>,
    least_curvature: OnceLock<f64>,
    curvatures: Memo<f64, f64>,
    safe_steps: Memo<Spectrum, Option<f64>>,
    critical_steps: Memo<&'a Weights, Option<f64>>,
}

impl<'a> Neighborhood<'a> {
    pub fn new(
        subject: &'a Subject<'a>,
        limit: Option<&StablePoint>,
        fallback: Option<&StablePoint>,
    ) -> Self {
        let usable = |point: &StablePoint| point.attracts() && !point.free.is_empty();
        // Where bounds pin every coordinate, the way there is set by the curvature without them.
        let released = |point: &StablePoint| point.released(subject.problem).ok().filter(usable);
        let own = limit.cloned().filter(usable);
        Self {
            subject,
            is_stand_in: own.is_none(),
            point: own.or_else(|| released(limit?)).or_else(|| released(fallback?)),
            attracts: limit.map(StablePoint::attracts),
            linearization: OnceLock::new(),
            centralized_step: OnceLock::new(),
            feedback_strength: OnceLock::new(),
            least_curvature: OnceLock::new(),
            curvatures: Memo::default(),
            safe_steps: Memo::default(),
            critical_steps: Memo::default(),
        }
    }

    pub fn linearization(&self) -> Option<&Linearization<'a>> {
        self.linearization
            .get_or_init(|| Linearization::new(self.subject.problem, self.point.as_ref()?))
            .as_ref()
    }

    /// The flow margin at the limit; `None` where a stand-in takes its place.
    pub fn margin(&self) -> Option<f64> {
        self.point.as_ref().filter(|_| !self.is_stand_in).map(|point| point.flow_margin)
    }

    pub fn safe_step(&self, spectrum: Spectrum) -> Option<f64> {
        self.safe_steps.get(spectrum, || self.linearization()?.safe_step(&spectrum))
    }

    pub fn critical_step(&self, weights: &'a Weights, spectrum: Spectrum) -> Option<f64> {
        let compute = || self.linearization()?.critical_step(weights, &spectrum).ok();
        self.critical_steps.get(weights, compute)
    }

    /// `None` unless all agents' errors fit a dense solver.
    pub fn directed_critical_step(&self, mixing: &'a DirectedMixing) -> Option<f64> {
        self.linearization()
            .filter(|linearization| linearization.size() <= Operator::MOST_DENSE)?;
        let compute = || {
            let own = Linearization::new(self.subject.own_problem(), self.point.as_ref()?)?;
            own.asymmetric_critical_step(&mixing.matrix, &|agent| mixing.pace(agent)).ok()
        };
        self.critical_steps.get(&mixing.matrix, compute)
    }

    pub fn centralized_step(&self) -> f64 {
        let compute = || self.linearization()?.centralized_critical_step().ok();
        let exact = *self.centralized_step.get_or_init(compute);
        exact.unwrap_or_else(|| match self.linearization() {
            // The eigenvalues were not found, so the margin may be far below the greatest.
            Some(_) => 0.2 / self.batch_curvature(f64::INFINITY).max(self.feedback_strength()),
            None => 0.2 / self.scale(f64::INFINITY),
        })
    }

    pub fn feedback_strength(&self) -> f64 {
        let compute = || self.linearization().map_or(0.0, Linearization::feedback_strength);
        *self.feedback_strength.get_or_init(compute)
    }

    /// The least eigenvalue of H, or infinity if it is not found.
    pub fn least_curvature(&self) -> f64 {
        let compute = || {
            let (problem, point) = (self.subject.problem, self.point.as_ref()?);
            let hessian = problem.products(&point.at(0..problem.agents())).hessian;
            hessian.restricted(&point.free).least_real_part(0.0).ok()
        };
        *self.least_curvature.get_or_init(|| compute().unwrap_or(f64::INFINITY))
    }

    /// The flow margin or, where there is none, a rate of the right order.
    pub fn scale(&self, batch: f64) -> f64 {
        let curvature = Some(self.batch_curvature(batch)).filter(|&curvature| curvature > 0.0);
        self.point
            .as_ref()
            .map_or_else(|| curvature.unwrap_or(1.0) * 0.1, |point| point.flow_margin)
    }

    pub fn batch_curvature(&self, batch: f64) -> f64 {
        self.curvatures.get(batch, || self.greatest_curvature(batch).min(1e100))
    }

    fn greatest_curvature(&self, batch: f64) -> f64 {
        let Subject { problem, start, .. } = self.subject;
        let at_start = At::new(0..problem.agents(), start, start, 1.0);
        let at =
            self.point.as_ref().map_or(at_start.clone(), |point| point.at(0..problem.agents()));
        let at_limit = problem.batch_curvature(&at, batch);
        if problem.has_bounded_gradients()
            || problem.affine().is_some()
            || self.subject.knows_curvature_on_the_way
        {
            return at_limit;
        }
        // Least squares on users who react is cubic in θ. Large residuals at the start make it far
        // stiffer on the way than at the limit: up to three times an agent's own B, or six times the mean.
        let b = problem.products(&at_start).feedback;
        let size = if b.is_small() { b.matrix().norm_max() } else { spectral_norm(&b) };
        at_limit + 6.0 * at.strength * size
    }
}
