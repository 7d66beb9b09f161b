//! An [`Analysis`] in plain sentences.

mod algorithm;
mod case;

use pfd_experiment::Analysis;

pub use self::algorithm::step;
use crate::cases;

/// Beyond this many, the notices before a run are counted instead of listed.
const MOST_NOTICES: usize = 12;

/// A question's heading, and its answer.
pub type Answer = (String, String);

/// All that the analysis of one case says, the most wanted first.
pub fn answers(analysis: &Analysis) -> Vec<Answer> {
    let of_case =
        case::answers(analysis).into_iter().map(|(heading, answer)| (heading.to_owned(), answer));
    let of_algorithms = analysis
        .algorithms
        .iter()
        .map(|forecast| (forecast.algorithm.clone(), algorithm::verdict(forecast)));
    of_case.chain(of_algorithms).collect()
}

/// The answers of every case, for a terminal.
pub fn text(analyses: &[Analysis]) -> String {
    let of_case = |analysis: &Analysis| {
        let title =
            (!analysis.case.is_empty()).then(|| format!("== {} ==", cases::label(&analysis.case)));
        let paragraphs = answers(analysis).into_iter().map(|(heading, answer)| {
            format!(
                "{heading}\n{}",
                textwrap::fill(
                    &answer,
                    textwrap::Options::new(96)
                        .word_splitter(textwrap::WordSplitter::NoHyphenation)
                        .initial_indent("  ")
                        .subsequent_indent("  ")
                )
            )
        });
        title.into_iter().chain(paragraphs).collect::<Vec<_>>().join("\n")
    };
    analyses.iter().map(of_case).collect::<Vec<_>>().join("\n\n")
}

/// What a user should hear before a run: the warnings, then the steps that were chosen.
pub fn notices(analyses: &[Analysis]) -> Vec<String> {
    let (mut warnings, mut chosen) = (Vec::new(), Vec::new());
    for analysis in analyses {
        let case = if analysis.case.is_empty() {
            String::new()
        } else {
            format!(" at {}", cases::label(&analysis.case))
        };
        for forecast in &analysis.algorithms {
            let subject = format!("{}{case}", forecast.algorithm);
            warnings.extend(
                algorithm::warnings(forecast)
                    .into_iter()
                    .map(|warning| format!("Warning for {subject}: {warning}")),
            );
            if forecast.warnings.is_empty() && forecast.expected_to_settle == Some(false) {
                warnings.push(format!("Warning for {subject}: It is not expected to settle."));
            }
            let automatic = forecast.step.filter(|_| forecast.step_is_automatic);
            chosen.extend(
                automatic
                    .map(|automatic| format!("Chosen for {subject}: step = {}", step(automatic))),
            );
        }
    }
    let absorbed = analyses.iter().any(|analysis| analysis.intercept_absorbs_response);
    let notes = absorbed.then(|| format!("Note: {}", case::ABSORBED)).into_iter().collect();
    [notes, warnings, chosen].into_iter().flat_map(shortened).collect()
}

fn shortened(mut lines: Vec<String>) -> Vec<String> {
    if lines.len() > MOST_NOTICES {
        let rest = lines.split_off(MOST_NOTICES - 1).len();
        lines.push(format!("… and {rest} more like these, which the report lists."));
    }
    lines
}
