//! What does the reaction cost?

use pfd_experiment::{Analysis, Interval};

use super::words::{amount, listed, percent};

/// A difference below this share of the values is none.
const ROUNDING: f64 = 1e-9;

/// How well models do, by the measure that says most to a lay reader.
#[derive(Clone, Copy)]
pub(super) struct Scores {
    /// Test accuracy, or else the risk.
    pub is_accuracy: bool,
    pub in_balance: Option<f64>,
    pub without_reaction: Option<f64>,
    pub best: Option<f64>,
    /// The difference that sampling error can make.
    error: f64,
}

impl Scores {
    pub fn of(analysis: &Analysis) -> Self {
        let is_accuracy = analysis.accuracy_without_reaction.is_some();
        let pick = |accuracy, risk| if is_accuracy { accuracy } else { risk };
        Self {
            is_accuracy,
            in_balance: pick(analysis.accuracy_at_stable_point, analysis.risk_at_stable_point),
            without_reaction: pick(
                analysis.accuracy_without_reaction,
                analysis.risk_without_reaction,
            ),
            best: pick(analysis.accuracy_at_optimum, analysis.risk_at_optimum),
            error: match analysis.intervals.get("risk_at_stable_point") {
                Some(Interval::Number([low, high])) => (high - low) / 2.0,
                _ => 0.0,
            },
        }
    }

    /// By how much the balance is worse than `other`.
    pub fn shortfall(self, other: Option<f64>) -> Option<f64> {
        let (own, other) = self.in_balance.zip(other)?;
        let worse = if self.is_accuracy { other - own } else { own - other };
        let negligible = self.error.max(ROUNDING * own.abs().max(other.abs()));
        Some(if worse.abs() <= negligible { 0.0 } else { worse })
    }

    pub fn level(self, value: f64) -> String {
        let sizes = [self.in_balance, self.without_reaction, self.best].into_iter().flatten();
        let is_zero = value.abs() <= ROUNDING * sizes.map(f64::abs).fold(0.0, f64::max);
        match self.is_accuracy {
            true => percent(value),
            false => amount(if is_zero { 0.0 } else { value }, 4),
        }
    }

    pub fn difference(self, value: f64) -> String {
        match self.is_accuracy {
            true => format!("{} points", amount(100.0 * value, 2)),
            false => amount(value, 4),
        }
    }

    pub fn name(self) -> &'static str {
        if self.is_accuracy { "accuracy on test cases" } else { "average loss" }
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
    let rest = cost.map(|cost| cost + &gain).unwrap_or_default();
    Some(format!("Once in balance, the {} is {own}{against}{others}{rest}.", scores.name()))
}

pub(super) const UNCOMPARED: &str = " (`analyze` also compares it with the best model)";

/// The optimum minimises the loss, so it need not be the most accurate.
fn best_model(scores: Scores) -> &'static str {
    if scores.is_accuracy { "model of least loss" } else { "best model found" }
}
