//! An [`Analysis`] in plain sentences.

mod algorithm;
mod case;
mod estimates;
mod limit;
mod notices;
mod opening;

use pfd_experiment::Analysis;

pub(crate) use self::algorithm::step;
pub use self::notices::Notices;
pub use self::opening::opening;
pub(crate) use self::opening::{amount, foresees_trivial, measured};
use crate::{assessment, cases};

/// The heading of [`theory`].
pub(crate) const THEORY: &str = "Constants and propositions";

/// A question's heading, and its answer.
pub type Answer = (String, String);

/// All that the analysis of one case says after its [`opening`], the most important first.
pub fn answers(analysis: &Analysis) -> Vec<Answer> {
    [particulars(analysis), theory(analysis)].concat()
}

/// What the settings come to, and what each algorithm will do.
pub(crate) fn particulars(analysis: &Analysis) -> Vec<Answer> {
    let verdicts = analysis.algorithms.iter().filter(|_| !analysis.is_unknown());
    let of_algorithms =
        verdicts.map(|verdict| (verdict.algorithm.clone(), algorithm::answer(verdict, analysis)));
    case::setting(analysis).into_iter().chain(of_algorithms).collect()
}

/// The tests and numbers that the verdicts rest on.
pub(crate) fn theory(analysis: &Analysis) -> Vec<Answer> {
    case::theory(analysis)
}

/// The opening and the answers of every case, for a terminal.
pub fn text(analyses: &[Analysis]) -> String {
    let listed = |answers: Vec<Answer>| {
        let paragraph = |(heading, answer): Answer| format!("{heading}\n{}", filled(&answer, "  "));
        Vec::from_iter(answers.into_iter().map(paragraph)).join("\n")
    };
    let of_case = |analysis: &Analysis| {
        let title = (!analysis.case.is_empty())
            .then(|| format!("== {} ==\n", cases::label(&analysis.case)));
        [
            title.unwrap_or_default() + &filled(&opening(&[analysis]), ""),
            listed(particulars(analysis)),
            assessment::analysis_text(analysis),
            format!("-- {THEORY} --\n{}", listed(theory(analysis))),
        ]
    };
    let of_sweep = (analyses.len() > 1).then(|| filled(&opening(&Vec::from_iter(analyses)), ""));
    let parts = of_sweep.into_iter().chain(analyses.iter().flat_map(of_case));
    Vec::from_iter(parts.filter(|part| !part.is_empty())).join("\n\n")
}

pub(crate) fn filled(text: &str, indent: &str) -> String {
    let options = textwrap::Options::new(96).word_splitter(textwrap::WordSplitter::NoHyphenation);
    textwrap::fill(text, options.initial_indent(indent).subsequent_indent(indent))
}
