//! Where what was measured contradicts what was forecast, in sentences.

use pfd_core::vector::{norm, squared_distance};
use pfd_experiment::{CaseResults, Caveat, Metric, Results, Run, Status, Verdict, Warning};

use crate::{cases, number};

/// A run is far from its limit beyond this share of its way there, or of the limit's size.
const FAR: f64 = 0.3;

#[derive(Clone, Copy)]
enum Surprise {
    Diverged,
    StillMoving,
    Settled,
    Elsewhere { distance: f64 },
}

/// A sentence for each algorithm of a case, and each way in which its runs contradict its verdict.
pub fn surprises(results: &Results) -> Vec<String> {
    results.cases.iter().flat_map(of_case).collect()
}

fn of_case(case: &CaseResults) -> Vec<String> {
    let at = if case.case.is_empty() { "" } else { " at " };
    let mut sentences = Vec::new();
    for runs in case.runs.chunk_by(|a, b| a.algorithm == b.algorithm) {
        let name = &runs[0].algorithm;
        let verdict = case.analysis.algorithms.iter().find(|verdict| verdict.algorithm == *name);
        let Some(verdict) = verdict else { continue };
        let mut found = Vec::from_iter(runs.iter().filter_map(|run| surprise(verdict, run)));
        while let Some(&first) = found.first() {
            let before = found.len();
            found.retain(|other| std::mem::discriminant(other) != std::mem::discriminant(&first));
            let repeats = match runs.len() {
                1 => String::new(),
                all => format!(" in {} of {all} repeats", before - found.len()),
            };
            let (label, what) = (cases::label(&case.case), describe(first, &repeats));
            sentences.push(format!("Against the forecast: {name}{at}{label} {what}."));
        }
    }
    sentences
}

fn describe(surprise: Surprise, repeats: &str) -> String {
    match surprise {
        Surprise::Diverged => format!("was expected to settle, but diverged{repeats}"),
        Surprise::StillMoving => {
            format!("was expected to settle, but had not come to rest by its end{repeats}")
        }
        Surprise::Settled => format!("was not expected to settle, but came to rest{repeats}"),
        Surprise::Elsewhere { distance } => {
            format!("came to rest{repeats}, but {} away from its forecast limit", number(distance))
        }
    }
}

fn surprise(verdict: &Verdict, run: &Run) -> Option<Surprise> {
    let warned = |is_it: fn(&Warning) -> bool| verdict.warnings.iter().any(is_it);
    let falls_short =
        warned(|it| matches!(it, Warning::TooShort { .. } | Warning::TooNoisy { .. }));
    let may_differ = falls_short
        || warned(|it| matches!(it, Warning::MayEndElsewhere))
        || verdict.caveats.contains(&Caveat::UnknownBias);
    match (run.expected_to_settle?, run.settled?, run.status) {
        (true, _, Status::Diverged) => Some(Surprise::Diverged),
        (true, false, Status::Finished) if !falls_short => Some(Surprise::StillMoving),
        (false, true, _) if !verdict.caveats.contains(&Caveat::SlowEscape) => {
            Some(Surprise::Settled)
        }
        (true, true, _) if !may_differ => {
            let limit = verdict.limit_theta.as_ref()?;
            let distance = squared_distance(&run.theta, limit).sqrt();
            let gaps = run.records.iter().filter_map(|record| record.get(Metric::Gap));
            let way = gaps.fold(0.0, f64::max).sqrt().max(norm(limit));
            (distance > FAR * way).then_some(Surprise::Elsewhere { distance })
        }
        _ => None,
    }
}
