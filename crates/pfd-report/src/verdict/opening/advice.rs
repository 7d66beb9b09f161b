//! What should be done?

use pfd_core::vector::{norm, squared_distance};
use pfd_experiment::{Analysis, Caveat, Limit, Step, Verdict, Warning};

use super::outlook::{Outlook, is_of_a_large_step};
use super::place::NEGLIGIBLE;
use super::words::grouped;
use crate::verdict::limit::offset;

/// The pieces of advice that a sentence has room for.
const MOST_ADVICE: usize = 2;
/// A constant step's bias is worth removing from this share of its aim.
const LARGE_BIAS: f64 = 0.05;
/// The optimum is worth seeking if it lowers the risk by this share.
const WORTHWHILE: f64 = 0.02;

/// The most pressing first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Advice {
    FixCollinear,
    Penalty,
    Reconnect,
    Push,
    Average,
    Bounds,
    WeakerReaction,
    ConsensusStep,
    AutomaticStep,
    SmallerStep,
    Damping,
    LargerStep,
    MoreIterations,
    MoreRounds,
    LargerBatch,
    ShrinkingStep,
    Try,
    Repeat,
}

impl Advice {
    fn of(analysis: &Analysis, verdict: &Verdict) -> Option<Self> {
        let is_linear_table = analysis.movement.is_some() && !analysis.hidden_layers;
        let is_given = verdict.step.is_some() && !verdict.step_is_automatic;
        // A search tries smaller and shrinking steps itself.
        let is_tuned = analysis.tuning(&verdict.algorithm).is_some();
        let smaller = match is_given {
            true => Self::AutomaticStep,
            false if is_tuned => Self::Try,
            false => Self::SmallerStep,
        };
        let is_biased = !is_tuned
            && matches!(verdict.step, Some(Step::Constant(_)))
            && offset(analysis, verdict).is_some_and(|offset| offset.share > LARGE_BIAS);
        let skewed = analysis.skew.as_ref().and_then(|skew| skew.stable_point.as_ref());
        let is_skewed = verdict.caveats.contains(&Caveat::Skewed)
            && skewed.zip(analysis.stable_point.as_ref()).is_none_or(|(skewed, fair)| {
                squared_distance(skewed, fair).sqrt() > NEGLIGIBLE * norm(fair)
            });
        let is_too_large = verdict.warnings.iter().any(is_of_a_large_step);
        let is_in_doubt = verdict.expected_to_settle != Some(true);
        Some(match Outlook::of(analysis, verdict) {
            _ if verdict.caveats.contains(&Caveat::LargeConsensusStep) => Self::ConsensusStep,
            Outlook::StepTooLarge => smaller,
            _ if is_in_doubt && !analysis.collinear_features.is_empty() => Self::FixCollinear,
            _ if is_in_doubt && is_linear_table && analysis.static_point.is_none() => Self::Penalty,
            _ if verdict.caveats.contains(&Caveat::LastingOutage) => Self::Reconnect,
            Outlook::ReactionTooStrong if !analysis.bounded => Self::Bounds,
            Outlook::ReactionTooStrong => Self::WeakerReaction,
            Outlook::RetrainingOvershoots => Self::Damping,
            Outlook::NetworkSkews => Self::Push,
            Outlook::PushesIntoOutage => Self::Average,
            _ if is_too_large && !is_tuned => smaller,
            _ if is_skewed && analysis.greedy_converges == Some(true) => Self::Push,
            _ if is_biased => Self::ShrinkingStep,
            Outlook::SettlesLate if is_given => Self::LargerStep,
            Outlook::SettlesLate if verdict.step.is_none() => Self::MoreRounds,
            Outlook::SettlesLate => Self::MoreIterations,
            Outlook::StaysNoisy => Self::LargerBatch,
            Outlook::DoesNotSettle if is_given => Self::AutomaticStep,
            Outlook::DoesNotSettle => Self::WeakerReaction,
            Outlook::Undecided => Self::Try,
            _ if verdict.warnings.contains(&Warning::MayEndElsewhere) => Self::Repeat,
            Outlook::Settles => return None,
        })
    }

    fn phrase(self) -> &'static str {
        match self {
            Self::FixCollinear => {
                "drop one of each set of columns that repeat each other, named below"
            }
            Self::Penalty => "add a small penalty on large models (`problem.l2`)",
            Self::Reconnect => "reconnect the agents who are cut off for good",
            Self::Push => "use `push-sum` or `push-diging`, which count all agents equally",
            Self::Average => "use `dsgd-gd`, which bears outages on one-way links",
            Self::Bounds => {
                "keep the model within limits (`problem.bounds`), or weaken the reaction"
            }
            Self::WeakerReaction => "weaken the reaction, or use a method that plans for it",
            Self::ConsensusStep => "have the consensus step chosen (`consensus_step = \"auto\"`)",
            Self::AutomaticStep => "take a smaller step, or have one chosen (`step = \"auto\"`)",
            Self::SmallerStep => "take a smaller step than the automatic one",
            Self::Damping => "let each retraining go only part of the way (`damping`)",
            Self::LargerStep => {
                "run for more `iterations`, or have the step chosen (`step = \"auto\"`)"
            }
            Self::MoreIterations => "run for more `iterations`",
            Self::MoreRounds => "retrain for more `rounds`",
            Self::LargerBatch => {
                "use more samples in each step (`batch`), or a step that shrinks further"
            }
            Self::ShrinkingStep => "use a step that shrinks (`step = \"auto\"`)",
            Self::Try => "judge by a run, whose results say whether it settled",
            Self::Repeat => "run several `repeats`, since chance decides where it ends",
        }
    }
}

pub(super) fn of(cases: &[&Analysis]) -> String {
    let verdicts =
        || cases.iter().flat_map(|&case| case.algorithms.iter().map(move |it| (case, it)));
    let mut groups = grouped(verdicts().filter_map(|(case, it)| Some((it, Advice::of(case, it)?))));
    groups.sort_by_key(|&(_, advice)| advice);
    let clause = |(names, advice): (String, Advice)| {
        let takers = || verdicts().filter(|(case, it)| Advice::of(case, it) == Some(advice));
        let mut concerned = Vec::from_iter(takers().map(|(case, _)| case));
        concerned.dedup_by(|a, b| std::ptr::eq(*a, *b));
        let has_several = cases.iter().any(|case| case.algorithms.len() > 1);
        let whose =
            (has_several && takers().count() < verdicts().count()).then(|| format!("for {names}"));
        let scope = match &concerned[..] {
            all if all.len() == cases.len() => None,
            [only] => Some(format!("at {}", crate::cases::label(&only.case))),
            some => Some(format!("in {} of the cases", some.len())),
        };
        match Vec::from_iter(whose.into_iter().chain(scope)).join(" ") {
            scope if scope.is_empty() => advice.phrase().to_owned(),
            scope => format!("{scope}, {}", advice.phrase()),
        }
    };
    let clauses = groups.into_iter().map(clause).chain(on_the_optimum(cases));
    match Vec::from_iter(clauses.take(MOST_ADVICE)).join("; ") {
        none if none.is_empty() => "Nothing needs changing for it to settle.".to_owned(),
        some => format!("What to do: {some}."),
    }
}

fn on_the_optimum(cases: &[&Analysis]) -> Option<String> {
    let gains = |case: &&&Analysis| {
        let risks = case.risk_at_stable_point.zip(case.risk_at_optimum);
        // Where the opening speaks of accuracy, a gain must show in that.
        let accuracies = case.accuracy_at_stable_point.zip(case.accuracy_at_optimum);
        accuracies.is_none_or(|(stable, best)| best > stable)
            && risks.is_some_and(|(stable, best)| {
                stable - best > WORTHWHILE * stable.abs().max(best.abs())
            })
    };
    // No method seeks the optimum where the network counts its agents unequally.
    let case = cases.iter().filter(|case| case.skew.is_none()).find(gains)?;
    let seekers = || case.algorithms.iter().filter(|verdict| verdict.limit == Limit::Optimum);
    if seekers().count() == case.algorithms.len() {
        return None;
    }
    // A world that is known only by its samples has no known response.
    let method = if case.estimated { "derivative-free" } else { "performative-gradient" };
    Some(match seekers().find(|verdict| verdict.expected_to_settle != Some(false)) {
        Some(own) => format!("for the least loss, prefer `{}`", own.algorithm),
        None => format!(
            "for the least loss, use a method that plans for the reaction, such as `{method}`"
        ),
    })
}
