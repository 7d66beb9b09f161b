//! From what a plan's jobs have produced to its results.

use std::fmt::Write;

use pfd_algo::Step;
use pfd_analysis::{Analysis, Verdict};
use pfd_registry::case::Case;

use super::Plan;
use crate::error::Error;
use crate::network_views::network_views;
use crate::partial_results::PartialResults;
use crate::results::{CaseResults, Results, Status};

impl Plan {
    pub(crate) fn results(&self, analyses: &[Analysis], all: PartialResults) -> Results {
        let without_runs = |((case, analysis), design): ((&Case, &Analysis), _)| CaseResults {
            design,
            case: analysis.case.clone(),
            analysis: analysis.known(),
            runs: Vec::new(),
            expected: Vec::new(),
            agent_names: case.mixing.agents().names.to_vec(),
        };
        let mut cases: Vec<_> =
            self.cases.iter().zip(analyses).zip(self.designs()).map(without_runs).collect();
        all.sort_into(&mut cases);
        Results {
            name: self.experiment.name().to_owned(),
            experiment: self.filled_text(analyses),
            metrics: self.experiment.registry.all_metrics().cloned().collect(),
            cases,
            networks: network_views(&self.cases),
            origin: self.origin().clone(),
        }
    }

    /// The filled file, and in comments what `step = "auto"` and `step = "tuned"` came to.
    fn filled_text(&self, analyses: &[Analysis]) -> String {
        let mut text = self.filled.to_string();
        for analysis in analyses {
            let case = if analysis.case.is_empty() {
                String::new()
            } else {
                format!(" in {}", serde_json::json!(analysis.case))
            };
            for Verdict { algorithm, step, step_is_automatic, .. } in &analysis.algorithms {
                let step = match step.filter(|_| *step_is_automatic) {
                    Some(Step::Constant(step)) => format!("{step:?}"),
                    Some(Step::Decaying { a0, a1 }) => format!("{{ a0 = {a0:?}, a1 = {a1:?} }}"),
                    _ => continue,
                };
                let how = if analysis.tuning(algorithm).is_some() { "Tuned" } else { "Chosen" };
                _ = write!(text, "\n# {how} for {algorithm:?}{case}: step = {step}");
            }
            for verdict in analysis.algorithms.iter().filter(|it| it.consensus_step_is_automatic) {
                let (algorithm, eta) = (&verdict.algorithm, verdict.consensus_step.unwrap_or(1.0));
                _ = write!(text, "\n# Chosen for {algorithm:?}{case}: consensus_step = {eta:?}");
            }
        }
        text.trim_end().to_owned() + "\n"
    }
}

pub(crate) fn unless_all_failed(results: Results) -> Result<Results, Error> {
    let runs = || results.cases.iter().flat_map(|case| &case.runs);
    if runs().any(|run| run.status != Status::Failed) {
        return Ok(results);
    }
    Err(Error::Failed(runs().find_map(|run| run.reason.clone()).unwrap_or_default()))
}
