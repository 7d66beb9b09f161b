//! Numbers and lists as they are written in running text.

use std::hash::Hash;

use indexmap::{IndexMap, IndexSet};
use pfd_experiment::Verdict;

use crate::number;

/// The algorithms that a clause names.
const MOST_NAMES: usize = 4;

/// `value` to so many significant `digits`, without an exponent unless that would take a row of zeros.
pub(crate) fn amount(value: f64, digits: usize) -> String {
    let rounded: f64 = format!("{value:.*e}", digits - 1).parse().unwrap_or(value);
    if !(1e-6..1e15).contains(&rounded.abs()) {
        return number(value);
    }
    let mut text = rounded.to_string();
    let mut end = text.find('.').unwrap_or(text.len());
    while rounded.abs() >= 1e4 && end > 3 + usize::from(rounded < 0.0) {
        end -= 3;
        text.insert(end, ',');
    }
    text
}

pub(super) fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}

/// "a, b and c".
pub(super) fn listed(items: &[String]) -> String {
    match items {
        [rest @ .., last] if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => items.concat(),
    }
}

/// Each thing that is said of some algorithms, once, after their names.
pub(super) fn grouped<'a, T: Hash + Eq>(
    each: impl Iterator<Item = (&'a Verdict, T)>,
) -> Vec<(String, T)> {
    let mut groups = IndexMap::<T, Vec<&str>>::new();
    each.for_each(|(verdict, said)| groups.entry(said).or_default().push(&verdict.algorithm));
    groups.into_iter().map(|(said, algorithms)| (named(&algorithms), said)).collect()
}

/// The first few of these algorithms, each once.
pub(super) fn named(algorithms: &[&str]) -> String {
    let distinct = IndexSet::<&str>::from_iter(algorithms.iter().copied());
    let mut names = Vec::from_iter(distinct.iter().map(|name| format!("`{name}`")));
    if names.len() > MOST_NAMES {
        let others = names.split_off(MOST_NAMES - 1).len();
        names.push(format!("{others} others"));
    }
    listed(&names)
}

#[cfg(test)]
mod tests {
    use super::amount;

    #[test]
    fn amounts_have_no_exponent_where_people_expect_none() {
        let values = [1173.634, -993_412.3, 1e6, 0.000_123_4, 0.0, 1e20];
        let written = ["1173.63", "-993,412", "1,000,000", "0.0001234", "0", "1e20"];
        assert_eq!(values.map(|value| amount(value, 6)), written);
    }
}
