//! What can be said of a model with hidden layers: little before a run, and more of the point that it reached.

use pfd_experiment::{Analysis, Metric, Results, Status};

use super::words::{listed, named};
use crate::number;

const UNDECIDED: &str = "A model with hidden layers can be in balance with the reaction to it in many \
    places, so no forecast says where training ends, or promises that it settles.";

pub(super) fn opening(cases: &[&Analysis]) -> [Option<String>; 4] {
    let verdicts = || cases.iter().flat_map(|case| &case.algorithms);
    let lost = verdicts().filter(|verdict| verdict.expected_to_settle == Some(false));
    let lost = Vec::from_iter(lost.map(|verdict| verdict.algorithm.as_str()));
    let scope = if cases.len() > 1 { " in at least one case" } else { "" };
    let blown_up = (!lost.is_empty()).then(|| {
        let whose = named(&lost);
        format!("With {whose} it is not expected to{scope}, because short trial runs blew up.")
    });
    [Some(UNDECIDED.to_owned()), blown_up, None, None]
}

/// The point that the finished runs reached; none unless their model has hidden layers.
pub(super) fn reached(results: &Results) -> Option<String> {
    let cases = results.cases.iter().filter(|case| case.analysis.hidden_layers);
    let runs = cases.flat_map(|case| &case.runs).filter(|run| run.status == Status::Finished);
    let runs = Vec::from_iter(runs);
    let ends = runs.iter().filter_map(|run| run.records.last()?.get(Metric::SquaredGradientNorm));
    let assessments = || runs.iter().filter_map(|run| run.assessment.as_ref());
    let figures = [
        span(ends).map(|it| format!("the squared gradient norm, which is 0 in balance, is {it}")),
        span(assessments().filter_map(|it| it.local_flow_margin))
            .map(|it| format!("the local flow margin is {it}")),
        span(assessments().filter_map(|it| it.local_retraining_radius))
            .map(|it| format!("the local retraining radius is {it}")),
    ];
    let figures = Vec::from_iter(figures.into_iter().flatten());
    let whose = if runs.len() == 1 { "the point that it" } else { "the points that they" };
    (!figures.is_empty()).then(|| format!("At {whose} reached, {}.", listed(&figures)))
}

/// The range of some values, or their one value.
fn span(values: impl Iterator<Item = f64>) -> Option<String> {
    super::sweep::span(values.collect(), number).map(|(_, text)| text)
}
