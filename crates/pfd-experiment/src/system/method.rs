//! From an `[[algorithm]]` to a simulation: each kind is a deployment, a gradient and an update.

use std::ops::Range;

use pfd_algo::deployment::{Hidden, Inertia};
use pfd_algo::gradient::{
    Abreast, DerivativeFree, Estimator, Exact, LearnedResponse, Performative, Probe, Sampled,
};
use pfd_algo::mixer::{Alone, Courier, Fixed, Server};
use pfd_algo::update::{ExactDiffusion, GradientTracking, StepThenMix};
use pfd_algo::{Learner, Retraining, Simulation, Step};
use pfd_core::{GaussianMean, Problem};

use super::{Model, System};
use crate::Error;
use crate::settings::{Algorithm, Batch, Kind, Schedule};

impl System {
    /// `step` is the forecast's: the user's own, the one chosen, or none for retraining.
    /// With a `courier` it holds only that process's agents; see [`Self::can_partition`].
    pub fn simulation<'a>(
        &'a self,
        algorithm: &Algorithm,
        step: Option<Step>,
        repeat: u64,
        courier: Option<&'a dyn Courier>,
    ) -> Result<Simulation<'a>, Error> {
        let (problem, bounds, kind) = (self.model.problem(), self.settings.bounds, algorithm.kind);
        let Some(step) = step else {
            let damping = if let Kind::Retraining { damping, .. } = kind { damping } else { 0.0 };
            let retraining = Retraining::new(problem, &self.start, bounds)?.damping(damping)?;
            return Ok(Simulation::new(
                retraining.inertia(Inertia::new(self.settings.response.inertia)?),
            ));
        };
        let probe = |batch| {
            Probe::new(
                self.model.population(),
                problem.dimension(),
                batch,
                self.perturbation(kind),
                bounds,
            )
        };
        let learner = match (kind, algorithm.batch, self.model.shift_loss()) {
            (Kind::PerformativeGradient, batch, _) => self.learner(
                algorithm,
                step,
                courier,
                Performative::new(self.model.response(), batch.sampled())?,
            ),
            (Kind::LearnedResponse { .. }, Batch::Of(batch), Some(loss)) => {
                self.learner(algorithm, step, courier, LearnedResponse::new(loss, probe(batch)?))
            }
            (Kind::DerivativeFree { .. }, Batch::Of(batch), _) => self.learner(
                algorithm,
                step,
                courier,
                DerivativeFree { loss: self.model.loss(), probe: probe(batch)? },
            ),
            (_, Batch::Of(batch), _) => {
                self.learner(algorithm, step, courier, Sampled::new(problem, batch)?)
            }
            (_, Batch::Full, _) => self.learner(algorithm, step, courier, Exact(problem)),
        };
        Ok(Simulation::new(learner?.start(&self.start).seed(self.settings.seed, repeat).build()?))
    }

    /// Whether each of `parts` processes can hold some agents and hear only from their neighbours.
    pub fn can_partition(&self, algorithm: &Algorithm, parts: usize) -> bool {
        let uses_network = !matches!(
            algorithm.kind,
            Kind::Retraining { .. }
                | Kind::Independent
                | Kind::Centralized
                | Kind::FederatedAveraging { .. }
        );
        uses_network
            && self.exposure.is_none()
            && self.settings.network.changes.schedule != Schedule::Gossip
            && parts <= self.mixing.weights.agents()
    }

    fn learner<'a>(
        &'a self,
        algorithm: &Algorithm,
        step: Step,
        courier: Option<&'a dyn Courier>,
        estimator: impl Estimator + 'a,
    ) -> Result<Learner<'a>, Error> {
        let agents = estimator.agents();
        let learner = match (&self.mixing.unsteady, courier) {
            (None, None) => Learner::new(estimator, self.mixing.mixer.clone(), step),
            (Some(unsteady), None) => Learner::new(estimator, unsteady.mixer.clone(), step),
            (None, Some(courier)) => {
                Learner::new(estimator, Fixed::remote(&self.mixing.weights, courier), step)
            }
            (Some(unsteady), Some(courier)) => {
                let gossips = || Error::key("network.gossip", "cannot be divided among ranks");
                Learner::new(estimator, unsteady.mixer.remote(courier).ok_or_else(gossips)?, step)
            }
        };
        let learner = learner.bounds(self.settings.bounds);
        let mut learner = match algorithm.kind {
            Kind::Dsgd => return Ok(learner.deployment(Hidden)),
            Kind::Independent => learner.mixer(Alone(agents)),
            Kind::Centralized => learner.mixer(Server::new(agents, 1, 1.0)?).update(StepThenMix),
            Kind::FederatedAveraging { local_steps, participation } => {
                learner.mixer(Server::new(agents, local_steps, participation)?).update(StepThenMix)
            }
            Kind::GradientTracking => learner.update(GradientTracking),
            Kind::ExactDiffusion => learner.update(ExactDiffusion),
            _ => learner,
        };
        if let Some(lazy) = &algorithm.lazy {
            learner = learner.deployment(lazy.clone());
        }
        if let Some(exposure) = &self.exposure {
            learner = learner.deployment(exposure.clone());
        }
        if self.settings.response.inertia > 0.0 {
            learner = learner.deployment(Inertia::new(self.settings.response.inertia)?);
        }
        Ok(learner)
    }

    /// A probe's first δ: the user's own, a quarter of the bounds' width, or the problem's own scale.
    pub(super) fn perturbation(&self, kind: Kind) -> f64 {
        match (kind, self.settings.bounds.upper() - self.settings.bounds.lower()) {
            (
                Kind::LearnedResponse { perturbation: Some(own) }
                | Kind::DerivativeFree { perturbation: Some(own) },
                _,
            ) => own,
            (_, f64::INFINITY) => self.first_move.max(1.0),
            (_, width) => width / 4.0,
        }
    }

    /// The problem and batch, where repeats gain by running abreast. Their only chance must be the samples'.
    fn scalar_sampling(&self, algorithm: &Algorithm) -> Option<(&GaussianMean, usize)> {
        let Model::Gaussian(problem) = &self.model else { return None };
        let own_path = algorithm.kind.seeks_optimum()
            || matches!(
                algorithm.kind,
                Kind::Retraining { .. } | Kind::FederatedAveraging { participation: ..1.0, .. }
            );
        // An exposure's mean over one column is summed in another order than over several.
        let own_path = own_path || self.exposure.is_some();
        let gains = problem.dimension() == 1 && problem.agents() <= 200;
        Some((problem, algorithm.batch.sampled()?))
            .filter(|_| gains && !own_path && self.mixing.unsteady.is_none())
    }

    /// The repeats, in the groups that run together. Groups change no result, and leave none of
    /// `threads` idle.
    pub fn groups(
        &self,
        algorithm: &Algorithm,
        threads: usize,
    ) -> impl Iterator<Item = Range<u64>> + use<> {
        let repeats = self.settings.repeats;
        let per_thread = repeats.div_ceil(threads as u64);
        let size = if self.scalar_sampling(algorithm).is_some() { per_thread.min(16) } else { 1 };
        (0..repeats).step_by(size as usize).map(move |first| first..repeats.min(first + size))
    }

    /// The simulation that carries a group of repeats, if there are several.
    pub fn abreast(
        &self,
        algorithm: &Algorithm,
        step: Option<Step>,
        repeats: Range<u64>,
    ) -> Result<Option<Simulation<'_>>, Error> {
        let Some(((problem, batch), step)) =
            self.scalar_sampling(algorithm).zip(step).filter(|_| repeats.end - repeats.start > 1)
        else {
            return Ok(None);
        };
        let estimator = Abreast::new(problem, batch, self.settings.seed, repeats)?;
        Ok(Some(Simulation::new(self.learner(algorithm, step, None, estimator)?.build()?)))
    }

    pub fn iterations(&self, algorithm: &Algorithm) -> u64 {
        if let Kind::Retraining { rounds, .. } = algorithm.kind {
            rounds
        } else {
            self.settings.iterations
        }
    }

    /// Roughly the nanoseconds of one iteration. It paces the progress bar and the checks for a stop,
    /// which all ranks make together, so it must be the same on each.
    pub fn work_per_iteration(&self, algorithm: &Algorithm) -> u64 {
        let (agents, d) =
            (self.model.problem().agents() as u64, self.model.problem().dimension() as u64);
        let terms = self.terms as u64;
        let per_sample = if self.model.table().is_some() { 2 + d / 8 } else { d };
        match (algorithm.kind, algorithm.batch) {
            (Kind::Retraining { .. }, _) => terms * (300 + d * d / 2),
            (_, Batch::Full) => terms * (15 + d / 2),
            (Kind::LearnedResponse { .. }, Batch::Of(batch)) => {
                agents * (batch as u64 * (40 + 4 * d) + d * d / 3)
            }
            (Kind::DerivativeFree { .. }, Batch::Of(batch)) => agents * batch as u64 * (40 + 3 * d),
            (_, Batch::Of(batch)) => 20 + agents * (batch as u64 + 1) * per_sample,
        }
    }
}
