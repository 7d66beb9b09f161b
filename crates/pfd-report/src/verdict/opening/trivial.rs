//! Is the model any more accurate than always predicting the commonest class?

use pfd_experiment::Analysis;

use crate::assessment::trivial::{accuracy, comparison};

/// Whether accuracy tells the models of this case from the trivial one, even where nobody reacts.
pub(super) fn accuracy_tells(analysis: &Analysis) -> bool {
    compared(analysis, analysis.accuracy_without_reaction).is_none()
}

/// Says so where it is not.
pub(super) fn of(cases: &[&Analysis]) -> Option<String> {
    let said = |case: &&Analysis| {
        let (when, (how, own, trivial)) = match compared(case, case.accuracy_at_stable_point) {
            Some(found) => ("once in balance", found),
            None => ("if nobody reacted", compared(case, case.accuracy_without_reaction)?),
        };
        Some(format!(
            "the model is {how} than always predicting the commonest class: {when} it has {} \
             against {}.",
            accuracy(own),
            accuracy(trivial)
        ))
    };
    let said = Vec::from_iter(cases.iter().filter_map(said));
    let first = said.first()?;
    Some(match (said.len(), cases.len()) {
        (_, 1) => format!("In accuracy {first}"),
        (1, _) => format!("In one case {first}"),
        (some, _) => format!("In {some} cases accuracy says little. In the first of them {first}"),
    })
}

fn compared(analysis: &Analysis, own: Option<f64>) -> Option<(&'static str, f64, f64)> {
    let (own, trivial) = own.zip(analysis.baseline_accuracy)?;
    Some((comparison(1.0 - own, 1.0 - trivial)?, own, trivial))
}
