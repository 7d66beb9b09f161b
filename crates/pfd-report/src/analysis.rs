//! The analysis at the top of a run's report: what was known before the run.

use pfd_experiment::models::Models;
use pfd_experiment::{Analysis, Results};

use crate::number::{MISSING, number};
use crate::page::Block;
use crate::verdict::Notices;
use crate::{Error, Report, Table, assessment, cases, model, surprises, verdict};

/// Beyond this many cases, their sentences would make the page too heavy to open.
const MOST_EXPLAINED: usize = 500;

const LOCAL: &str = "The verdicts on convergence and the critical steps are local: they hold near \
    the stable point.";

impl Report {
    /// The analysis alone, for an experiment that was analysed and not run.
    pub fn of_analyses(name: &str, cases: &[Analysis]) -> Result<Self, Error> {
        Self::of_analyses_and_models(name, cases, &Models::default())
    }

    /// [`Self::of_analyses`], with the coefficients of the models at their points.
    pub fn of_analyses_and_models(
        name: &str,
        cases: &[Analysis],
        models: &Models,
    ) -> Result<Self, Error> {
        let cases = Vec::from_iter(cases);
        let parts = [
            verdict(&cases, None),
            assessment::analysis_blocks(&cases),
            model::blocks(models),
            theory(&cases),
        ];
        Self::new(name, &Vec::from_iter(parts.into_iter().flatten()))
    }
}

/// The opening, what any `results` say to it, and the warnings. Then the particulars of a single case, or
/// each case of a sweep, folded away.
pub(crate) fn verdict(cases: &[&Analysis], results: Option<&Results>) -> Vec<Block<'static>> {
    if cases.is_empty() {
        return Vec::new();
    }
    let mut blocks = vec![Block::Heading("Verdict"), Block::Opening(verdict::opening(cases))];
    blocks.extend(results.and_then(verdict::measured).map(Block::Opening));
    blocks.extend(results.into_iter().flat_map(assessment::measured).map(Block::Opening));
    let surprises = results.map(surprises).unwrap_or_default();
    let Notices { notes, warnings, .. } = Notices::of(cases.iter().copied());
    blocks.extend(
        Some([surprises, warnings].concat()).filter(|all| !all.is_empty()).map(Block::Warnings),
    );
    match cases {
        _ if cases.iter().all(|case| case.is_unknown()) => {}
        [only] => blocks.push(Block::Answers(verdict::particulars(only))),
        _ => blocks.extend(of_sweep(cases, notes)),
    }
    blocks
}

/// The constants and propositions: those of a single case, or a table of a sweep.
pub(crate) fn theory(cases: &[&Analysis]) -> Vec<Block<'static>> {
    let mut blocks = vec![Block::Heading(verdict::THEORY)];
    match cases {
        [only] => blocks.push(Block::Answers(verdict::theory(only))),
        _ if cases.iter().all(|case| case.is_unknown()) => return Vec::new(),
        _ => {
            blocks.push(Block::Numbers(table(cases)));
            if cases.iter().any(|analysis| analysis.local && !analysis.hidden_layers) {
                blocks.push(Block::Paragraph(LOCAL.to_owned()));
            }
        }
    }
    blocks
}

fn of_sweep(cases: &[&Analysis], notes: Vec<String>) -> Vec<Block<'static>> {
    let notes = [Analysis::notes_of(cases.iter().copied()), notes].concat();
    let mut blocks = Vec::from_iter(notes.into_iter().map(Block::Paragraph));
    let explain = |&analysis: &&Analysis| {
        let opening = ("In short".to_owned(), verdict::opening(&[analysis]));
        (cases::label(&analysis.case), [vec![opening], verdict::answers(analysis)].concat())
    };
    blocks.push(Block::Paragraph("Each case in full:".to_owned()));
    blocks.push(Block::FoldedAnswers(cases.iter().take(MOST_EXPLAINED).map(explain).collect()));
    if cases.len() > MOST_EXPLAINED {
        blocks.push(Block::Paragraph(format!(
            "Only the first {MOST_EXPLAINED} cases are put into words; analysis.json has them all."
        )));
    }
    blocks
}

fn table(cases: &[&Analysis]) -> Table {
    let swept_keys = cases.iter().take(1).flat_map(|case| cases::swept(&case.case));
    let header = swept_keys.map(|(key, _)| key).chain([
        "greedy deployment",
        "retraining",
        "critical step",
        "Proposition 1",
        "warnings",
    ]);
    let row = |&analysis: &&Analysis| {
        let verdicts = [
            convergence(analysis.greedy_converges),
            convergence(analysis.retraining_converges),
            critical_step(analysis),
            if analysis.certified { "certified" } else { "not certified" }.to_owned(),
            Notices::of([analysis]).warnings.len().to_string(),
        ];
        cases::swept(&analysis.case).map(|(_, value)| value).chain(verdicts).collect()
    };
    Table { header: header.map(String::from).collect(), rows: cases.iter().map(row).collect() }
}

fn convergence(converges: Option<bool>) -> String {
    match converges {
        Some(true) => "converges",
        Some(false) => "does not converge",
        None => "undecided",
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
