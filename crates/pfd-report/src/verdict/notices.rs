//! What a user should hear before a run.

use pfd_experiment::Analysis;

use super::{algorithm, case};
use crate::cases;

/// Beyond this many of a kind, [`Notices::shortened`] counts them instead.
const MOST_OF_A_KIND: usize = 12;

/// Whole sentences, each of which names its algorithm and case.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Notices {
    /// Remarks on the experiment as a whole.
    pub notes: Vec<String>,
    /// Warnings of steps and methods that will not do what their user expects.
    pub warnings: Vec<String>,
    /// The steps that `step = "auto"` chose.
    pub chosen: Vec<String>,
}

impl Notices {
    /// The notices of all these cases.
    pub fn of<'a>(analyses: impl IntoIterator<Item = &'a Analysis>) -> Self {
        let mut notices = Self::default();
        analyses.into_iter().for_each(|analysis| notices.add(analysis));
        notices
    }

    /// No more of each kind than a terminal can show.
    pub fn shortened(self) -> Self {
        Self { warnings: Self::shorten(self.warnings), chosen: Self::shorten(self.chosen), ..self }
    }

    /// No more of these `lines` than a terminal can show.
    pub fn shorten(mut lines: Vec<String>) -> Vec<String> {
        if lines.len() > MOST_OF_A_KIND {
            let rest = lines.split_off(MOST_OF_A_KIND - 1).len();
            lines.push(format!("… and {rest} more like these, which the report lists."));
        }
        lines
    }

    fn add(&mut self, analysis: &Analysis) {
        if analysis.intercept_absorbs_response {
            self.notes = vec![format!("Note: {}", case::ABSORBED)];
        }
        let at = if analysis.case.is_empty() { "" } else { " at " };
        for verdict in &analysis.algorithms {
            let subject = format!("{}{at}{}", verdict.algorithm, cases::label(&analysis.case));
            // A tuned step has held in whole runs, so its faults in theory are left to the verdict's own text.
            let is_tuned = analysis.tuning(&verdict.algorithm).is_some();
            let mut warnings = if is_tuned { Vec::new() } else { algorithm::warnings(verdict) };
            if warnings.is_empty() && verdict.expected_to_settle == Some(false) {
                warnings.push("It is not expected to settle.".to_owned());
            }
            self.warnings
                .extend(warnings.iter().map(|text| format!("Warning for {subject}: {text}")));
            if let Some(eta) =
                verdict.consensus_step.filter(|_| verdict.consensus_step_is_automatic)
            {
                self.chosen.push(format!("Chosen for {subject}: consensus_step = {eta}"));
            }
            if let Some(step) = verdict.step.filter(|_| verdict.step_is_automatic && !is_tuned) {
                self.chosen.push(format!("Chosen for {subject}: step = {}", algorithm::step(step)));
            }
        }
    }
}
