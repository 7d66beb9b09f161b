//! The sentences that an analysis opens with, for a reader who knows neither symbols nor theory:
//! will it settle, where, at what cost, and what to do.

mod advice;
mod cost;
mod hidden_layers;
mod measured;
mod outlook;
mod place;
mod sweep;
mod trivial;
mod words;

use pfd_experiment::Analysis;

pub(crate) use self::measured::measured;
use self::outlook::Outlook;
pub(crate) use self::words::amount;
use super::case::OWN_WORLD;
use crate::assessment;

/// A few plain sentences on these cases together.
pub fn opening(cases: &[&Analysis]) -> String {
    let sentences = match cases {
        _ if cases.iter().all(|case| case.is_unknown()) => return OWN_WORLD.to_owned(),
        _ if cases.iter().all(|case| case.hidden_layers) => hidden_layers::opening(cases),
        [only] => [settling(only), place::of(only), trivial::of(cases), cost::of(only)],
        _ => [
            Some(sweep::settling(cases)),
            sweep::places(cases),
            trivial::of(cases),
            sweep::cost(cases),
        ],
    };
    let advice = [Some(advice::of(cases)), assessment::advice(cases)];
    let [settling, place, trivial, cost] = sentences;
    let sentences = [settling, place, joined([trivial, cost]), joined(advice)];
    Vec::from_iter(sentences.into_iter().flatten()).join(" ")
}

/// Two sentences as one, so that the opening has at most four. Each must begin with a common word.
fn joined(sentences: [Option<String>; 2]) -> Option<String> {
    let [Some(first), Some(mut second)] = sentences else {
        return sentences.into_iter().flatten().next();
    };
    second.get_mut(..1).into_iter().for_each(str::make_ascii_lowercase);
    Some(format!("{}; {second}", first.trim_end_matches('.')))
}

/// Whether the [`opening`] says that a model is hardly better than the trivial one.
pub(crate) fn foresees_trivial(cases: &[&Analysis]) -> bool {
    trivial::of(cases).is_some()
}

fn settling(analysis: &Analysis) -> Option<String> {
    let outlooks = analysis.algorithms.iter().map(|it| (it, Outlook::of(analysis, it).phrase()));
    let groups = words::grouped(outlooks);
    let ((names, phrase), others) = groups.split_first()?;
    let others = others.iter().map(|(names, phrase)| format!("; with {names} it {phrase}"));
    Some(format!("Training with {names} {phrase}{}.", String::from_iter(others)))
}
