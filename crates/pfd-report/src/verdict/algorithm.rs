//! The sentences on one algorithm.

use pfd_experiment::{Analysis, Caveat, Limit, Step, Verdict, Warning};

use super::limit::{aim, offset};
use super::opening::amount;
use crate::number;

/// A step as it is written in an experiment file.
pub(crate) fn step(step: Step) -> String {
    match step {
        Step::Constant(step) => number(step),
        Step::Decaying { a0, a1 } => format!("{{ a0 = {}, a1 = {} }}", number(a0), number(a1)),
        Step::Power { a0, a1, power } => {
            format!("{{ a0 = {}, a1 = {}, power = {} }}", number(a0), number(a1), number(power))
        }
    }
}

pub(super) fn answer(verdict: &Verdict, analysis: &Analysis) -> String {
    let limit = match (verdict.limit, verdict.equilibrium.as_deref()) {
        (Limit::StablePoint, _) => "the stable point".to_owned(),
        (Limit::StaticPoint, _) => {
            "the static point, since it trains on users who do not react".to_owned()
        }
        (Limit::Optimum, _) => "the optimum, or another local minimum of the risk".to_owned(),
        (Limit::Equilibrium, Some(points)) if points.len() <= 8 => {
            let of_agent = |(agent, &point): (usize, &f64)| match analysis.agent_names.get(agent) {
                Some(name) => format!("`{name}` at {}", number(point)),
                None => number(point),
            };
            let points = Vec::from_iter(points.iter().enumerate().map(of_agent));
            format!("({}), one point for each agent", points.join(", "))
        }
        (Limit::Equilibrium, _) => "a point of its own for each agent".to_owned(),
        _ => "its limit".to_owned(),
    };
    let mut sentences = vec![match (verdict.expected_to_settle, verdict.step) {
        (Some(true), _)
            if verdict.caveats.contains(&Caveat::Skewed) && aim(analysis, verdict).is_none() =>
        {
            "Expected to settle, but only under the weights that the network gives the agents."
                .to_owned()
        }
        (Some(true), _) if let Some(elsewhere) = elsewhere(verdict, analysis) => {
            format!("Expected to settle {elsewhere} from {limit}.")
        }
        (Some(true), Some(Step::Constant(_)))
            if verdict.limit_theta.is_none() || verdict.caveats.contains(&Caveat::UnknownBias) =>
        {
            format!(
                "Expected to settle, but a constant step keeps it off its aim by an amount that grows with the step. It aims at {limit}."
            )
        }
        (Some(true), _) => format!("Expected to settle at {limit}."),
        (Some(false), _) => "Not expected to settle.".to_owned(),
        (None, _) => "Undecided: the analysis cannot say whether it settles.".to_owned(),
    }];
    sentences.extend(
        verdict.retraining_radius.map(|radius| format!("Its radius is {}.", number(radius))),
    );
    sentences.extend(origin_of_step(verdict, analysis));
    sentences.extend(verdict.consensus_step.map(|eta| {
        let chosen =
            if verdict.consensus_step_is_automatic { ", chosen automatically" } else { "" };
        format!("Its consensus step is {}{chosen}.", number(eta))
    }));
    sentences.extend(verdict.network_dominates_until.map(|until| match until {
        ..1.0 => "Sampling noise, not the network, dominates its error throughout.".to_owned(),
        _ => format!("The network dominates its error until about iteration {until:.0e}, and sampling noise from then on."),
    }));
    let has_no_limit = verdict.expected_to_settle == Some(false);
    let caveats =
        verdict.caveats.iter().filter(|&&it| !(has_no_limit && it == Caveat::UnknownBias));
    sentences.extend(caveats.map(|&caveat| describe(caveat).to_owned()));
    sentences.extend(warnings(verdict));
    sentences.join(" ")
}

fn origin_of_step(verdict: &Verdict, analysis: &Analysis) -> Option<String> {
    let own = verdict.step.map(step);
    let Some(tuning) = analysis.tuning(&verdict.algorithm) else {
        let chosen = if verdict.step_is_automatic { ", chosen automatically" } else { "" };
        return Some(format!("Its step is {}{chosen}.", own?));
    };
    let metric = &tuning.metric;
    Some(match own {
        Some(own) if tuning.step.is_some() => format!("Its step is {own}, tuned for `{metric}`."),
        Some(own) => format!(
            "A run will tune its step for `{metric}`; this verdict is on the automatic step, {own}."
        ),
        None => format!("A run will tune its step for `{metric}`."),
    })
}

/// Where it ends and how far that is, if it is not where it aims.
fn elsewhere(verdict: &Verdict, analysis: &Analysis) -> Option<String> {
    let distance = number(offset(analysis, verdict)?.distance);
    Some(match verdict.limit_theta.as_deref()? {
        [only] => format!("at {}, which is {distance}", amount(*only, 6)),
        _ => format!("at a distance of {distance}"),
    })
}

fn describe(caveat: Caveat) -> &'static str {
    match caveat {
        Caveat::NoTheory => "Its method comes without any theory.",
        Caveat::NoCriticalStep => "Its critical step in this setting is not known.",
        Caveat::IgnoresNetwork => {
            "It does not use the network, so the network's changes leave it alone."
        }
        Caveat::UnsolvedGame => {
            "The limits of independent agents are worked out only for linear problems, and within the bounds."
        }
        Caveat::RiskyOutage => "An agent may be unstable alone, and explode while it is cut off.",
        Caveat::UnboundedProbes => {
            "Without bounds on θ, the noise of its probes can make it explode; a larger `perturbation` lessens that."
        }
        Caveat::OneWayOutage => {
            "During an outage an agent may go on sending but hear nobody, and then its steps grow without bound."
        }
        Caveat::LastingOutage => "Some agents are cut off for good, so there is no common limit.",
        Caveat::SlowEscape => {
            "Nothing attracts it, but it leaves so slowly that a run of this length looks settled."
        }
        Caveat::SeenInPilot => "A trial of its first rounds from this start did not settle.",
        Caveat::FlatDirection => {
            "The step does not wait for a direction of θ that changes no prediction, so the gap levels off above 0."
        }
        Caveat::ApproximateShift => {
            "It fits one linear shift to all users, which under this model is only an approximation, so it need not end at the optimum."
        }
        Caveat::RescaledGradients => {
            "Adam rescales each agent's gradient on its own, so unequal agents need not end where plain steps would."
        }
        Caveat::LargeConsensusStep => {
            "Its `consensus_step` is above the automatic one, so its compressed gossip may diverge."
        }
        Caveat::VanishingDenominator => {
            "An agent who sends but hears nothing for a while divides by almost 0, and can jump far; `problem.bounds` prevents that."
        }
        Caveat::Skewed => {
            "The directed network makes it count some agents more than others, which `push-sum` and `push-diging` do not."
        }
        Caveat::UnknownBias => {
            "How far its constant step keeps it off was not found, so its limit is that of small steps."
        }
        _ => "The verdict does not cover all of this setting.",
    }
}

pub(super) fn warnings(verdict: &Verdict) -> Vec<String> {
    // Retraining has no step, and gets none of the warnings that speak of one.
    let own = verdict.step.unwrap_or(Step::Constant(0.0));
    let first = number(own.at(1));
    let subject = match own {
        Step::Constant(_) => format!("The step {first}"),
        _ => format!("The first step, {first},"),
    };
    let describe = |warning: &Warning| {
        match *warning {
        Warning::PastCriticalStep { critical_step } => {
            let until = own.falls_to(critical_step).filter(|&until| until > 0.0);
            let until = until.map(|until| format!(" until iteration {}", number(until.ceil())));
            format!(
                "{subject} is past the critical step {}, so errors grow{}.",
                number(critical_step),
                until.unwrap_or_default()
            )
        }
        Warning::PastSafeStep { safe_step } => {
            format!(
                "{subject} may be past the critical step, of which only the safe bound {} is known.",
                number(safe_step)
            )
        }
        Warning::PastNoiseLimit { noise_limit } => {
            format!(
                "{subject} is past {}, where single batches overshoot; a larger batch raises that limit.",
                number(noise_limit)
            )
        }
        Warning::TooShort { share_left: 1.05.. } => "The run ends farther from its limit than it began.".to_owned(),
        Warning::TooNoisy { share_off: 1.05.. } => {
            "Noise or the agents' disagreement is larger at the end than the limit itself; a larger `batch` or a smaller last step lessens that.".to_owned()
        }
        Warning::TooShort { share_left } => {
            format!(
                "The run ends with about {:.0}% of the way to its limit still to go; it needs more `{}`.",
                100.0 * share_left,
                if verdict.step.is_some() { "iterations" } else { "rounds" }
            )
        }
        Warning::TooSmallForRate { least_a0 } => {
            format!(
                "The step is too small for the rate 1/t, which needs a0 above {}.",
                number(least_a0)
            )
        }
        Warning::TooNoisy { share_off } => format!(
            "Noise or the agents' disagreement leaves it about {:.0}% off its limit at the end; a larger `batch` or a smaller last step lessens that.",
            100.0 * share_off
        ),
        Warning::PilotDiverged { iteration } => {
            format!("A short pilot run on other draws had blown up by iteration {iteration}.")
        }
        Warning::MayEndElsewhere => {
            "Several points attract, and chance decides which of them a run reaches.".to_owned()
        }
        other => format!("{other:?}."),
    }
    };
    verdict.warnings.iter().map(describe).collect()
}
