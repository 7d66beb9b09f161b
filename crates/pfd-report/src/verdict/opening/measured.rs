//! What then came of the runs.

use pfd_experiment::{CaseResults, Results, Run, Status, Verdict, Warning};

use super::words::{listed, named};

const FATES: [&str; 5] =
    ["settled", "had not come to rest by the end", "finished", "diverged", "failed"];

fn fate(run: &Run) -> &'static str {
    FATES[match (run.status, run.settled) {
        (Status::Finished, Some(true)) => 0,
        (Status::Finished, Some(false)) => 1,
        (Status::Finished, None) => 2,
        (Status::Diverged, _) => 3,
        (Status::Failed, _) => 4,
    }]
}

/// A sentence or two, to follow the forecast.
pub(crate) fn measured(results: &Results) -> Option<String> {
    let reached = super::hidden_layers::reached(results);
    Some(
        Vec::from_iter([fates(results)?].into_iter().chain(seeming_rest(results)).chain(reached))
            .join(" "),
    )
}

/// `settled` looks at the path alone, in which a slow direction hardly shows.
fn seeming_rest(results: &Results) -> Option<String> {
    let rests_short = |case: &CaseResults| {
        let is_short = |verdict: &&Verdict| {
            verdict.warnings.iter().any(|it| matches!(it, Warning::TooShort { .. }))
        };
        let has_settled = |verdict: &Verdict| {
            case.runs
                .iter()
                .any(|run| run.algorithm == verdict.algorithm && run.settled == Some(true))
        };
        case.analysis.algorithms.iter().filter(is_short).any(has_settled)
    };
    let remark = "A run that is short of its limit can look settled, since it moves only slowly in what is left.";
    results.cases.iter().any(rests_short).then(|| remark.to_owned())
}

fn fates(results: &Results) -> Option<String> {
    let runs = Vec::from_iter(results.cases.iter().flat_map(|case| &case.runs));
    let first = *runs.first()?;
    if runs.iter().all(|run| fate(run) == fate(first)) {
        let subject = if runs.len() == 1 { "the run" } else { "every run" };
        return Some(format!("As measured, {subject} {}.", fate(first)));
    }
    let has_several = runs.iter().any(|run| run.algorithm != first.algorithm);
    let clause = |said: &str| {
        let own = runs.iter().filter(|run| fate(run) == said);
        let algorithms = Vec::from_iter(own.map(|run| run.algorithm.as_str()));
        let whose = if has_several { format!(" ({})", named(&algorithms)) } else { String::new() };
        (!algorithms.is_empty()).then(|| format!("{} {said}{whose}", algorithms.len()))
    };
    let clauses = Vec::from_iter(FATES.into_iter().filter_map(clause));
    Some(format!("As measured, of {} runs {}.", runs.len(), listed(&clauses)))
}
