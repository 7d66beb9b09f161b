//! What a user should hear about a table, in sentences.

use pfd_datasets::{PreprocessingReport, Role, Target, listed};

pub(super) fn label(PreprocessingReport { label, target, .. }: &PreprocessingReport) -> String {
    match target {
        Target::Classes { positive, .. } => {
            format!("The label is `{label}`, and `{}` is positive.", positive.join("` or `"))
        }
        Target::ManyClasses { names, .. } => {
            format!("The label is `{label}`, with {} classes: {}.", names.len(), listed(names))
        }
        Target::Number { .. } => format!("The label is `{label}`, a number."),
    }
}

/// What was decided about a table without the user's word.
pub(crate) fn notes(report: &PreprocessingReport) -> Vec<String> {
    let mut notes = Vec::new();
    for column in &report.columns {
        match (column.role, &column.name) {
            (Role::LeftOut(reason), name) if reason.is_automatic() => {
                notes.push(format!("The column `{name}` is left out: {reason}."));
            }
            (_, name) if column.may_be_identifier => notes.push(format!(
                "The column `{name}` is a feature, but may be an identifier; if so, list it in `problem.drop`."
            )),
            _ => {}
        }
    }
    let counts = [
        (report.missing_cells(), "Missing cells filled from the training rows"),
        (report.unlabelled_rows, "Rows left out for having no label"),
        (report.weightless_rows, "Rows left out for having the weight 0"),
        (report.layout.comment_lines, "Lines among the rows taken as comments"),
    ];
    let counts = counts.into_iter().filter(|&(count, _)| count > 0);
    notes.extend(counts.map(|(count, what)| format!("{what}: {count}.")));
    notes.extend(report.test_notes.iter().map(|note| format!("In `problem.test_source`: {note}")));
    notes
}
