//! What does the reaction cost?

use pfd_experiment::{Analysis, Interval, Metric};

use super::trivial::accuracy_tells;
use super::words::{amount, listed, percent};

/// A difference below this share of the values is none.
const ROUNDING: f64 = 1e-9;

/// An AUC is written to three decimals, and a difference that they hide is none.
const AUC_ROUNDING: f64 = 5e-4;

/// A change in the rarer decision is worth telling from this share of it.
const NOTABLE: f64 = 0.1;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Measure {
    Accuracy,
    /// Where accuracy cannot tell the model from the trivial one.
    Auc,
    Risk,
}

/// How well models do, by the measure that says most to a lay reader.
#[derive(Clone, Copy)]
pub(super) struct Scores {
    pub measure: Measure,
    pub in_balance: Option<f64>,
    pub without_reaction: Option<f64>,
    pub best: Option<f64>,
    /// The difference that sampling error can make.
    error: f64,
}

impl Scores {
    pub fn of(analysis: &Analysis) -> Self {
        let Analysis { accuracy_without_reaction, auc_without_reaction, .. } = *analysis;
        let (measure, [in_balance, without_reaction, best]) = match analysis {
            it if auc_without_reaction.is_some() && !accuracy_tells(it) => {
                let each = [it.auc_at_stable_point, auc_without_reaction, it.auc_at_optimum];
                (Measure::Auc, each.map(|auc| auc.map(|auc| (auc * 1e3).round() / 1e3)))
            }
            it if accuracy_without_reaction.is_some() => (
                Measure::Accuracy,
                [it.accuracy_at_stable_point, accuracy_without_reaction, it.accuracy_at_optimum],
            ),
            it => (
                Measure::Risk,
                [it.risk_at_stable_point, it.risk_without_reaction, it.risk_at_optimum],
            ),
        };
        Self {
            measure,
            in_balance,
            without_reaction,
            best,
            error: match analysis.intervals.get("risk_at_stable_point") {
                _ if measure == Measure::Auc => AUC_ROUNDING,
                Some(Interval::Number([low, high])) => (high - low) / 2.0,
                _ => 0.0,
            },
        }
    }

    /// By how much the balance is worse than `other`.
    pub fn shortfall(self, other: Option<f64>) -> Option<f64> {
        let (own, other) = self.in_balance.zip(other)?;
        let worse = if self.measure == Measure::Risk { own - other } else { other - own };
        let negligible = self.error.max(ROUNDING * own.abs().max(other.abs()));
        Some(if worse.abs() <= negligible { 0.0 } else { worse })
    }

    pub fn level(self, value: f64) -> String {
        let sizes = [self.in_balance, self.without_reaction, self.best].into_iter().flatten();
        let is_zero = value.abs() <= ROUNDING * sizes.map(f64::abs).fold(0.0, f64::max);
        match self.measure {
            Measure::Accuracy => percent(value),
            Measure::Auc => format!("{value:.3}"),
            Measure::Risk => amount(if is_zero { 0.0 } else { value }, 4),
        }
    }

    pub fn difference(self, value: f64) -> String {
        match self.measure {
            Measure::Accuracy => format!("{} points", amount(100.0 * value, 2)),
            Measure::Auc => format!("{value:.3}"),
            Measure::Risk => amount(value, 4),
        }
    }

    pub fn name(self) -> &'static str {
        match self.measure {
            Measure::Accuracy => "accuracy on test cases",
            Measure::Auc => "AUC on test cases (0.5 for guessing, 1 for a perfect order)",
            Measure::Risk => "average loss",
        }
    }
}

pub(super) fn of(analysis: &Analysis) -> Option<String> {
    let scores = Scores::of(analysis);
    let others = [
        scores.without_reaction.map(|it| format!("{} if nobody reacted", scores.level(it))),
        scores.best.map(|it| format!("{} for the {}", scores.level(it), best_model(scores))),
    ];
    let others = listed(&Vec::from_iter(others.into_iter().flatten()));
    let Some(own) = scores.in_balance.map(|own| scores.level(own)) else {
        return (!others.is_empty()).then(|| format!("The {} would be {others}.", scores.name()));
    };
    let against = if others.is_empty() { "" } else { ", against " };
    let cost = scores.shortfall(scores.without_reaction).map(|cost| match cost {
        0.0 if analysis.estimated => ": the reaction costs nothing measurable".to_owned(),
        0.0 if scores.measure == Measure::Auc => ": the reaction costs no AUC".to_owned(),
        0.0 => ": the reaction costs nothing".to_owned(),
        0.0.. => format!(": the reaction costs {}", scores.difference(cost)),
        _ => format!(": the reaction even helps, by {}", scores.difference(-cost)),
    });
    let gain = match scores.shortfall(scores.best) {
        Some(gain) if gain > 0.0 => {
            format!(", and planning for it would gain {}", scores.difference(gain))
        }
        None if !analysis.complete => UNCOMPARED.to_owned(),
        _ => String::new(),
    };
    let decisions = changed_decisions(analysis).filter(|_| scores.measure == Measure::Auc);
    let rest = cost.map(|cost| cost + &gain + &decisions.unwrap_or_default()).unwrap_or_default();
    Some(format!("Once in balance, the {} is {own}{against}{others}{rest}.", scores.name()))
}

/// The AUC hardly sees users who move just past the threshold, so a change in the decisions is told too.
fn changed_decisions(analysis: &Analysis) -> Option<String> {
    let (all, name) =
        (analysis.assessment.as_ref()?.overall()?, Metric::PredictedPositiveShare.name());
    let (before, after) = (*all.static_model.get(name)?, *all.metrics.get(name)?);
    ((after - before).abs() > NOTABLE * before.min(1.0 - before)).then(|| {
        format!(
            "; but the share predicted positive goes from {} to {}",
            percent(before),
            percent(after)
        )
    })
}

pub(super) const UNCOMPARED: &str = " (`analyze` also compares it with the best model)";

/// The optimum minimises the loss, so it need not be the most accurate.
fn best_model(scores: Scores) -> &'static str {
    if scores.measure == Measure::Risk { "best model found" } else { "model of least loss" }
}
