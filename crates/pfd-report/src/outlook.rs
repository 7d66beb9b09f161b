//! The verdict at the top of a run's report: what was known before the run.

use pfd_experiment::{Analysis, CaseResults};

use crate::number::{MISSING, number};
use crate::page::Block;
use crate::{Table, cases, verdict};

/// Beyond this many cases, their sentences would make the page too heavy to open.
const MOST_EXPLAINED: usize = 500;

const LOCAL: &str = "The verdicts on convergence and the critical steps are local: they hold near \
    the stable point.";

/// The warnings, then the sentences of a single case, or a table of a sweep with its sentences
/// folded away.
pub(crate) fn blocks(cases: &[CaseResults]) -> Vec<Block<'static>> {
    let mut blocks = vec![Block::Heading("Verdict")];
    let warnings: Vec<String> = cases.iter().flat_map(|case| warnings(&case.analysis)).collect();
    if !warnings.is_empty() {
        blocks.push(Block::Warnings(warnings));
    }
    match cases {
        [] => return Vec::new(),
        [only] => blocks.push(Block::Answers(verdict::answers(&only.analysis))),
        _ => blocks.extend(of_sweep(cases)),
    }
    blocks
}

fn of_sweep(cases: &[CaseResults]) -> Vec<Block<'static>> {
    let mut blocks = vec![Block::Numbers(table(cases))];
    let mut notes: Vec<String> =
        cases.iter().flat_map(|case| notices(&case.analysis, "Note")).collect();
    notes.dedup();
    blocks.extend(notes.into_iter().map(Block::Paragraph));
    if cases.iter().any(|case| case.analysis.local) {
        blocks.push(Block::Paragraph(LOCAL.to_owned()));
    }
    let explain = |case: &CaseResults| (cases::label(&case.case), verdict::answers(&case.analysis));
    blocks.push(Block::FoldedAnswers(cases.iter().take(MOST_EXPLAINED).map(explain).collect()));
    if cases.len() > MOST_EXPLAINED {
        blocks.push(Block::Paragraph(format!(
            "Only the first {MOST_EXPLAINED} cases are put into words; analysis.json has them all."
        )));
    }
    blocks
}

fn warnings(analysis: &Analysis) -> Vec<String> {
    notices(analysis, "Warning")
}

/// Asks case by case, since the notices of a whole sweep are cut short.
fn notices(analysis: &Analysis, first_word: &str) -> Vec<String> {
    let mut notices = verdict::notices(std::slice::from_ref(analysis));
    notices.retain(|notice| notice.starts_with(first_word));
    notices
}

fn table(cases: &[CaseResults]) -> Table {
    let swept_keys = cases.iter().take(1).flat_map(|case| cases::swept(&case.case));
    let header = swept_keys.map(|(key, _)| key).chain([
        "greedy deployment",
        "retraining",
        "critical step",
        "Proposition 1",
        "warnings",
    ]);
    let row = |CaseResults { case, analysis, .. }: &CaseResults| {
        let verdicts = [
            convergence(analysis.greedy_converges),
            convergence(analysis.retraining_converges),
            critical_step(analysis),
            if analysis.certified { "certified" } else { "not certified" }.to_owned(),
            warnings(analysis).len().to_string(),
        ];
        cases::swept(case).map(|(_, value)| value).chain(verdicts).collect()
    };
    Table { header: header.map(String::from).collect(), rows: cases.iter().map(row).collect() }
}

fn convergence(converges: Option<bool>) -> String {
    match converges {
        Some(true) => "converges",
        Some(false) => "does not converge",
        None => "unknown",
    }
    .to_owned()
}

fn critical_step(analysis: &Analysis) -> String {
    match analysis.critical_step.map(number) {
        Some(bound) if analysis.critical_step_is_bound => format!("at least {bound}"),
        Some(step) => step,
        None => MISSING.to_owned(),
    }
}
