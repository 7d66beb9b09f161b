//! The runs by which the analysis tries an algorithm.

use std::sync::Arc;

use pfd_algo::deployment::Lazy;
use pfd_algo::gradient::{Exact, Performative};
use pfd_algo::mixer::{Fixed, Mixer};
use pfd_algo::{Learner, Optimizer, Simulation, Step};
use pfd_analysis::Pilot;

use super::built::Case;
use crate::method::{Need, Recipe};

/// No experiment can have this seed, and all share it, so a sweep over seeds has one automatic step.
const SEED: u64 = u64::MAX;

type SharedPilot<'a> = Option<Arc<dyn Pilot + 'a>>;

struct CasePilot<'a> {
    case: &'a Case,
    /// `None` is DSGD-GD at the first algorithm's batch.
    algorithm: Option<usize>,
}

impl Case {
    /// The pilot of DSGD-GD at the first algorithm's batch, and that of each algorithm. Only
    /// simulated users have any.
    pub(super) fn pilots(&self) -> (SharedPilot<'_>, Vec<SharedPilot<'_>>) {
        let pilot = |algorithm| {
            self.problem
                .sampled()
                .map(|_| Arc::new(CasePilot { case: self, algorithm }) as Arc<dyn Pilot>)
        };
        let (reference, algorithms) = (pilot(None), &self.settings.algorithms);
        let each = algorithms.iter().enumerate().map(|(position, own)| {
            let is_reference = own.kind == "dsgd-gd"
                && own.lazy.is_none()
                && own.optimizer == Optimizer::Plain
                && own.batch == algorithms[0].batch;
            if is_reference { reference.clone() } else { pilot(Some(position)) }
        });
        let each = each.collect();
        (reference, each)
    }
}

impl<'a> CasePilot<'a> {
    fn parts(&self, is_mean: bool) -> Option<(Recipe<'a>, Option<&'a Lazy>)> {
        let Some(algorithm) = self.algorithm else { return Some((Recipe::default(), None)) };
        let recipe = self.case.recipe_for(algorithm, is_mean).ok()?;
        Some((recipe, self.case.settings.algorithms[algorithm].lazy.as_ref()))
    }
}

impl Pilot for CasePilot<'_> {
    fn work(&self) -> u64 {
        let case = self.case;
        let gradients = match self.algorithm {
            Some(algorithm) => case.profiles[algorithm].work,
            None => case.usual_work(case.settings.algorithms[0].batch),
        };
        gradients.saturating_add((case.mixing.weights.stored() * case.start.len() / 12) as u64)
    }

    fn run(&self, step: Option<Step>, attempt: u64) -> Option<Simulation<'_>> {
        let (case, (mut recipe, lazy)) = (self.case, self.parts(false)?);
        if let Some(whole) = recipe.whole {
            return Some(whole);
        }
        let gradient = case.gradient(self.algorithm.unwrap_or(0), &mut recipe).ok()?;
        let mixer: Box<dyn Mixer> = case.mixer(&mut recipe);
        let learner = case.arrange(Learner::new(gradient, mixer, step?), lazy, recipe).ok()?;
        Some(Simulation::new(learner.start(&case.start).seed(SEED, attempt).build().ok()?))
    }

    fn mean_run(&self, step: f64, start: &[f64]) -> Option<(Simulation<'_>, u64)> {
        let (case, (mut recipe, lazy)) = (self.case, self.parts(true)?);
        let position = self.algorithm.unwrap_or(0);
        let has_need = |need| case.settings.algorithms[position].needs(need);
        let problem = case.problem_under(&recipe);
        recipe.gradient = Some(match recipe.gradient {
            None => Box::new(Exact(problem.smoothed().or(problem.exact())?)),
            Some(_) if has_need(Need::Probes) || has_need(Need::KnownResponse) => {
                Box::new(Performative::new(case.problem.known_response()?, None).ok()?)
            }
            Some(_) => return None,
        });
        // A network that has the share s of its links mixes as I − s(I − W) does. That has the fixed
        // point of W under a step 1/s times as large.
        let changes = case.mixing.time_varying.as_ref().filter(|_| recipe.mixer.is_none());
        let directed = case.mixing.directed(recipe.pushes).filter(|_| recipe.mixer.is_none());
        let (directed, rounds) = directed.map(|network| network.mean_mixer()).unzip();
        let link_share = |share: f64| if directed.is_some() { 1.0 } else { share };
        let step = step
            * changes.map_or(1.0, |all| all.average.activity / link_share(all.average.link_share));
        // Users who wait for a deployment see the same θ at rest, unless it moves within a period.
        let lazy = lazy.filter(|_| recipe.period > 1);
        let period = recipe.period * rounds.unwrap_or(1) * lazy.map_or(Some(1), Lazy::period)?;
        let gradient = case.gradient(position, &mut recipe).ok()?;
        let mixer: Box<dyn Mixer> = recipe
            .mixer
            .take()
            .or(directed)
            .unwrap_or_else(|| Box::new(Fixed::new(&case.mixing.weights)));
        let learner =
            case.arrange(Learner::new(gradient, mixer, Step::Constant(step)), lazy, recipe).ok()?;
        Some((Simulation::new(learner.start(start).build().ok()?), period))
    }
}
