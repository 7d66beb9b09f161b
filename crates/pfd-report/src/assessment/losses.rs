//! What the reaction costs a model, and who bears most of it.

use pfd_experiment::{Assessment, By, Metric, Subset};

use super::{Reference, percent, tables, trivial};
use crate::number;

/// A smaller group is singled out only if there is no larger, since its figures are mostly noise.
const FEWEST_ROWS: usize = 30;

pub(super) fn sentences(assessment: &Assessment) -> Option<String> {
    assessment.effects.as_ref()?;
    let all = assessment.overall()?;
    let has = |metric: &Metric| all.metrics.contains_key(metric.name());
    let loss = match has(Metric::TestAccuracy) {
        false => Metric::TestError,
        true if has(Metric::TestLogLoss) && trivial::sentence(assessment).is_some() => {
            Metric::TestLogLoss
        }
        true => Metric::TestAccuracy,
    };
    let said = [loss, Metric::PredictedPositiveShare].map(|metric| sentence(assessment, metric));
    let said = Vec::from_iter(said.into_iter().flatten());
    let reference = Reference::fairest(assessment).phrase();
    (!said.is_empty()).then(|| format!("Against {reference}, the {}", said.join(" The ")))
}

/// Without its first "the".
fn sentence(assessment: &Assessment, metric: &Metric) -> Option<String> {
    let (is_share, is_accuracy) =
        (metric == Metric::PredictedPositiveShare, metric == Metric::TestAccuracy);
    let reference = Reference::fairest(assessment);
    let ends = |subset: &Subset| {
        Some((*reference.of(subset).get(metric.name())?, *subset.metrics.get(metric.name())?))
    };
    let shown = |value| if is_share || is_accuracy { percent(value) } else { number(value) };
    let change = |subset: &Subset| {
        let (from, to) = ends(subset).map(|(from, to)| (shown(from), shown(to)))?;
        (from != to).then(|| format!("from {from} to {to}"))
    };
    let harm = |subset: &Subset| match ends(subset) {
        Some((from, to)) if is_share => (to - from).abs(),
        Some((from, to)) if is_accuracy => from - to,
        Some((from, to)) => to - from,
        None => 0.0,
    };
    let worst = |kind| {
        let mut all = Vec::from_iter(assessment.by(kind));
        let has_rivals = all.len() > 1;
        if all.iter().any(|subset| subset.rows >= FEWEST_ROWS) {
            all.retain(|subset| subset.rows >= FEWEST_ROWS);
        }
        let worst = all.into_iter().max_by(|a, b| harm(a).total_cmp(&harm(b)))?;
        let (name, change) = (tables::name(worst), change(worst)?);
        (has_rivals && harm(worst) > 0.0).then(|| match kind {
            By::Group => format!("for `{name}` ({change})"),
            _ => format!("at agent `{name}` ({change})"),
        })
    };
    let subject = if is_share { "share predicted positive" } else { metric.label() };
    let worst = Vec::from_iter([By::Group, By::Agent].into_iter().filter_map(worst));
    let overall = match change(assessment.overall()?) {
        Some(change) => format!("{subject} goes {change}."),
        None => format!("{subject} stays at {}.", shown(ends(assessment.overall()?)?.1)),
    };
    let verb = if is_share { "changes" } else { "worsens" };
    Some(match worst.is_empty() {
        true => overall,
        false => format!("{overall} It {verb} most {}.", worst.join(", and ")),
    })
}
