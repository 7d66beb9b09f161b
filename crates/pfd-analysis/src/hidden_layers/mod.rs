//! The analysis of a model with hidden layers.
//!
//! Its stable points are many, so none is solved for. What is left to do beforehand is to choose a
//! step, and to see whether pilots blow up.

mod curvature;
mod step;

use std::sync::OnceLock;

use pfd_algo::Step;

use self::curvature::AtStart;
use self::step::Search;
use crate::flow::Basins;
use crate::pilot::{Pilot, Target, Trial};
use crate::{
    Algorithm, Analysis, Caveat, Depth, Local, Setting, Subject, Theory, Verdict, Warning,
};

/// The nanoseconds that one pilot may take, unless that leaves it shorter than the least.
const BUDGET: u64 = 100_000_000;
/// A pilot's least and greatest length.
const ITERATIONS: [u64; 2] = [32, 1000];
/// The pilots that must all blow up before a run is expected to.
const WITNESSES: u64 = 3;

pub(crate) fn analyze(subject: &Subject, settings: &[Setting], depth: Depth) -> Vec<Analysis> {
    let curvature = OnceLock::new();
    let of_setting = |setting: &Setting| {
        let at_start = AtStart { subject, spectrum: setting.spectrum, curvature: &curvature };
        let of_algorithm = |algorithm: &Algorithm| verdict(&at_start, setting, algorithm);
        Analysis {
            own_world: false,
            hidden_layers: true,
            complete: depth == Depth::Full,
            local: true,
            sensitivity: subject.sensitivities.average(),
            algorithms: setting.algorithms.iter().map(of_algorithm).collect(),
            ..Analysis::without_verdicts(setting, subject.bounds)
        }
    };
    settings.iter().map(of_setting).collect()
}

fn verdict(at_start: &AtStart, setting: &Setting, algorithm: &Algorithm) -> Verdict {
    let subject = at_start.subject;
    let mut verdict = Verdict::blank(algorithm, algorithm.step);
    let local = Local {
        dimension: subject.start.len(),
        least_eigenvalue: setting.spectrum.smallest,
        has_exposure: setting.exposure.is_some(),
        steps: at_start,
        unreactive: at_start,
        batch: algorithm.batch,
        consensus_step: algorithm.consensus_step.map_or(1.0, |eta| eta.value()),
    };
    let (limit, safe_step) = match (algorithm.theory)(&local) {
        Theory::Descent { limit, safe_step, .. } => (limit, safe_step),
        Theory::Retraining { .. } => return verdict,
        Theory::Unknown => return Verdict { caveats: vec![Caveat::NoTheory], ..verdict },
    };
    let pilot = algorithm.pilot.as_deref();
    let step = algorithm.step.unwrap_or_else(|| {
        let pace = setting.mixing_of(algorithm).map_or(1.0, |mixing| mixing.greatest_pace());
        let proposed = match algorithm.optimizer.is_adaptive() {
            true => crate::adam::FIRST_WITH_HIDDEN_LAYERS,
            false => (safe_step / 2.0).min(local.curvature().recip()) / (algorithm.gain() * pace),
        };
        let search = |pilot| Search::new(subject, pilot, limit, proposed).best();
        step::beginning_at(pilot.map_or(proposed, search))
    });
    (verdict.limit, verdict.step) = (limit, Some(step));
    verdict.step_is_automatic = algorithm.step.is_none();
    verdict.caveats.extend(setting.skews(algorithm).then_some(Caveat::Skewed));
    if let Some(changes) = setting.changes {
        let lasting = changes.has_lasting_outage.then_some(Caveat::LastingOutage);
        verdict.caveats.extend(match algorithm.uses_network {
            true => lasting,
            false => Some(Caveat::IgnoresNetwork),
        });
    }

    let iterations = algorithm.rounds.unwrap_or(setting.iterations);
    let attempt = |attempt| trial(subject, pilot?, step, attempt, iterations);
    if let Some(first) = attempt(0).filter(|trial| trial.blew_up) {
        let is_lost = |other| attempt(other).is_some_and(|trial| trial.is_lost);
        let is_certain = first.is_lost && (1..WITNESSES).all(is_lost);
        verdict.expected_to_settle = is_certain.then_some(false);
        verdict.warnings.push(Warning::PilotDiverged { iteration: first.iterations() });
    }
    verdict
}

/// A pilot of at `most` so many iterations.
fn trial(
    subject: &Subject,
    pilot: &dyn Pilot,
    step: Step,
    attempt: u64,
    most: u64,
) -> Option<Trial> {
    let iterations = (BUDGET / pilot.work().max(1)).clamp(ITERATIONS[0], ITERATIONS[1]).min(most);
    Trial::run(pilot, Some(step), attempt, iterations, &Target::new(subject, &Basins::default()))
}
