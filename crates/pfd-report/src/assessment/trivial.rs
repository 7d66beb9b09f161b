//! Whether a model does any better than one that ignores the features.

use pfd_experiment::{Assessment, Metric};

use crate::number;

/// The share of the trivial model's error that a model must remove to count as better at all.
const SOMEWHAT: f64 = 0.01;
/// The share that it must remove for the measure to be worth quoting.
const CLEARLY: f64 = 0.1;

/// "no better" or "barely better", unless an `error` is clearly below the `trivial` model's.
pub(crate) fn comparison(error: f64, trivial: f64) -> Option<&'static str> {
    if error < (1.0 - CLEARLY) * trivial {
        return None;
    }
    Some(if error < (1.0 - SOMEWHAT) * trivial { "barely better" } else { "no better" })
}

/// With enough digits to tell two accuracies apart.
pub(crate) fn accuracy(share: f64) -> String {
    format!("{:.2}%", 100.0 * share)
}

/// Says so, if the model is not clearly better.
pub(super) fn sentence(assessment: &Assessment) -> Option<String> {
    let all = assessment.overall()?;
    let both = |metric: &Metric| {
        Some((*all.metrics.get(metric.name())?, *all.baseline.get(metric.name())?))
    };
    let Some(label) = &assessment.baseline_label else {
        let (own, trivial) = both(Metric::TestError)?;
        let (how, own, trivial) = (comparison(own, trivial)?, number(own), number(trivial));
        return Some(format!(
            "The model is {how} than always predicting the mean: its test error is {own} against {trivial}."
        ));
    };
    let (own, trivial) = both(Metric::TestAccuracy)?;
    let how = comparison(1.0 - own, 1.0 - trivial)?;
    let ranking = both(Metric::TestAuc).map(|(auc, _)| {
        format!(" Its AUC, which needs no threshold, is {auc:.3}, where guessing gives 0.5.")
    });
    Some(format!(
        "In accuracy the model is {how} than always predicting `{label}`: {} against {}.{}",
        accuracy(own),
        accuracy(trivial),
        ranking.unwrap_or_default()
    ))
}
