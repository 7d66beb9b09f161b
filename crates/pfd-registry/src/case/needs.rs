//! Refusing an algorithm whose needs a case does not meet.

use pfd_algo::world::Scoring;

use super::algorithm::Algorithm;
use super::response::Exposed;
use super::settings::Settings;
use crate::error::Error;
use crate::method::{Batch, Need};
use crate::network::Mixing;
use crate::problem::BuiltProblem;

pub(super) fn check(
    algorithm: &Algorithm,
    settings: &Settings,
    problem: &dyn BuiltProblem,
    mixing: &Mixing,
) -> Result<(), Error> {
    let unmet = algorithm
        .method
        .needs()
        .iter()
        .find_map(|&need| unmet(need, algorithm, settings, problem, mixing));
    if let Some((key, reason)) = unmet {
        let Algorithm { kind, name, .. } = algorithm;
        let complaint = match key {
            "algorithm.kind" => format!("cannot be \"{kind}\" here: {reason}"),
            _ => format!("does not go with \"{name}\": {reason}"),
        };
        return Err(Error::key(key, complaint));
    }
    let complaint = match algorithm.batch {
        Batch::Of(2..) | Batch::Full if problem.sampled().is_none() => {
            "does not apply to a world of your own, whose batch is as many samples as it gives an agent"
        }
        Batch::Full if problem.exact().is_none() => {
            "cannot be \"full\" for a problem without exact expectations"
        }
        _ => return Ok(()),
    };
    Err(Error::key("algorithm.batch", complaint))
}

/// The key that stands in the way of a `need`, and the reason.
fn unmet(
    need: Need,
    algorithm: &Algorithm,
    settings: &Settings,
    problem: &dyn BuiltProblem,
    mixing: &Mixing,
) -> Option<(&'static str, &'static str)> {
    let (changes, response) = (&settings.network.changes, &settings.response);
    let lacks = |absent: bool| absent.then_some("algorithm.kind");
    let lazy = algorithm.lazy.as_ref().map(|_| "algorithm.deploy_every");
    let scoring = problem.world().map(|given| given.world.scoring());
    let is_own = !settings.problem.is_simulated();
    match need {
        Need::Probes | Need::Fits if is_own && scoring.is_none() => Some((
            "algorithm.kind",
            "it calls the world several times an iteration, so it needs one to call: `world=` in Python, \
             or `Experiment::set_world` in Rust",
        )),
        Need::Probes if scoring == Some(Scoring::Gradients) => Some((
            "algorithm.kind",
            "the optimum is that of the loss's value, which a gradient does not tell; give a `loss` too",
        )),
        Need::Shift if is_own => lacks(problem.shift_loss().is_none()).zip(Some(
            "it needs the samples themselves, and so a built-in loss; \"derivative-free\" takes any loss",
        )),
        Need::KnownResponse if is_own => Some((
            "algorithm.kind",
            "it must be told how users respond, which a world of your own does not say; \
             \"learned-response\" fits a shift to its probes, and \"derivative-free\" assumes nothing",
        )),
        Need::Fits if is_own => None,
        Need::Undirected => lacks(mixing.weights.is_directed()).zip(Some(
            "it needs symmetric weights, which a directed network lacks; \"push-sum\" and \"push-diging\" do not",
        )),
        Need::DoublyStochastic if !mixing.weights.is_directed() => None,
        Need::DoublyStochastic => lacks(!mixing.rounds().iter().all(|round| round.is_doubly_stochastic()))
            .or(changes.key_of_faults())
            .zip(Some(
                "it needs mixing that keeps the agents' mean in every round, which this directed network does \
                 not; \"push-sum\" and \"push-diging\" make up for that",
            )),
        Need::SameWeights => changes.key().zip(Some(
            "it needs the same weights in every round; \"gradient-tracking\" bears failing links",
        )),
        Need::EveryMessage => changes.key().zip(Some(
            "it sends only corrections, so a neighbour who missed one would be wrong for good; \
             \"dsgd-gd\" bears a changing network",
        )),
        Need::EveryAgent => {
            changes.key_of_idle_agents().zip(Some("it needs every agent's gradient in every round"))
        }
        Need::OwnSchedule => {
            lazy.zip(Some("this method either never deploys, or keeps a schedule of its own"))
        }
        Need::Expectations | Need::Fits => lacks(problem.exact().is_none())
            .zip(Some("it needs exact expectations, which this problem does not give")),
        Need::KnownResponse => lacks(problem.known_response().is_none())
            .zip(Some(problem.why_response_is_unknown())),
        Need::Shift => lacks(problem.shift_loss().is_none()).zip(Some(
            "it assumes that all samples shift by Aθ, which they do not if probabilities change, if moves differ from row to row, or \
             `response.reacting` leaves some users out; \"derivative-free\" assumes nothing",
        )),
        Need::Probes if !is_own && (problem.population().is_none() || problem.loss().is_none()) => Some((
            "algorithm.kind",
            "it needs answers to several deployments an iteration, which this problem does not give",
        )),
        Need::Probes if algorithm.batch == Batch::Full && !is_own => {
            Some(("algorithm.batch", "it sees only samples, so it needs a number of them"))
        }
        Need::Probes => lazy
            .or((response.inertia > 0.0).then_some("response.inertia"))
            .or((response.exposure != Exposed::Own).then_some("response.exposure"))
            .zip(Some("its probes need users who answer each deployment at once, and no other")),
    }
}
