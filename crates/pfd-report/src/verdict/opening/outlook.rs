//! Will it settle?

use pfd_experiment::{Analysis, Caveat, Limit, Verdict, Warning};

/// One algorithm's verdict, with its main cause.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Outlook {
    Settles,
    SettlesLate,
    StaysNoisy,
    StepTooLarge,
    RetrainingOvershoots,
    ReactionTooStrong,
    NetworkSkews,
    PushesIntoOutage,
    DoesNotSettle,
    Undecided,
}

impl Outlook {
    pub fn of(analysis: &Analysis, verdict: &Verdict) -> Self {
        let warned = |is_it: fn(&Warning) -> bool| verdict.warnings.iter().any(is_it);
        let needs_balance = matches!(verdict.limit, Limit::StablePoint | Limit::Equilibrium);
        let skew = analysis.skew.as_ref().filter(|_| verdict.caveats.contains(&Caveat::Skewed));
        let has_balance = skew.map_or(analysis.greedy_converges, |skew| skew.greedy_converges);
        match verdict.expected_to_settle {
            None => Self::Undecided,
            Some(true) if warned(|it| matches!(it, Warning::TooShort { .. })) => Self::SettlesLate,
            Some(true) if warned(|it| matches!(it, Warning::TooNoisy { .. })) => Self::StaysNoisy,
            Some(true) => Self::Settles,
            _ if needs_balance && has_balance == Some(false) => match analysis.greedy_converges {
                Some(true) => Self::NetworkSkews,
                _ => Self::ReactionTooStrong,
            },
            _ if verdict.caveats.contains(&Caveat::OneWayOutage) => Self::PushesIntoOutage,
            _ if verdict.step.is_none() && analysis.stable_point.is_some() => {
                Self::RetrainingOvershoots
            }
            _ if warned(is_of_a_large_step) => Self::StepTooLarge,
            _ if verdict.limit == Limit::Equilibrium => Self::ReactionTooStrong,
            _ => Self::DoesNotSettle,
        }
    }

    /// It follows "it".
    pub fn phrase(self) -> &'static str {
        match self {
            Self::Settles => "is expected to settle",
            Self::SettlesLate => "is expected to settle, but not within this run's iterations",
            Self::StaysNoisy => {
                "is expected to settle, but still to be well off when this run ends"
            }
            Self::StepTooLarge => "is not expected to settle, because the step is too large",
            Self::RetrainingOvershoots => {
                "is not expected to settle, because each new model overshoots"
            }
            Self::ReactionTooStrong => {
                "is not expected to settle, because people's reaction feeds on itself"
            }
            Self::NetworkSkews => {
                "is expected to diverge, because the one-way links give too much weight to agents whose users react strongly"
            }
            Self::PushesIntoOutage => {
                "is not expected to settle, because in the outage an agent gives its weight away and gets none back"
            }
            Self::DoesNotSettle => "is not expected to settle",
            Self::Undecided => "may or may not settle: the forecast is undecided",
        }
    }
}

pub(super) fn is_of_a_large_step(warning: &Warning) -> bool {
    matches!(
        warning,
        Warning::PastCriticalStep { .. }
            | Warning::PastSafeStep { .. }
            | Warning::PastNoiseLimit { .. }
            | Warning::PilotDiverged { .. }
    )
}
