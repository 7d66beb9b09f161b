//! Lists of columns as users write them: names, numbers from 1, and ranges such as `1-48`.

use std::ops::Range;

use crate::Error;
use crate::text::{folded, listed};

/// The positions in `names` that the entries of the setting `key` pick, in the order given.
pub(super) fn columns(
    key: &'static str,
    entries: &[String],
    names: &[&str],
) -> Result<Vec<usize>, Error> {
    let mut picked = Vec::new();
    let mut taken = vec![false; names.len()];
    for entry in entries {
        for column in positions(entry.trim(), names).ok_or_else(|| unknown(key, entry, names))? {
            if taken[column] {
                return Err(Error::RepeatedColumn { key, name: names[column].to_owned() });
            }
            taken[column] = true;
            picked.push(column);
        }
    }
    Ok(picked)
}

/// The one position that the setting `key` picks.
pub(super) fn column(key: &'static str, entry: &str, names: &[&str]) -> Result<usize, Error> {
    let picked = positions(entry.trim(), names).filter(|picked| picked.len() == 1);
    Ok(picked.ok_or_else(|| unknown(key, entry, names))?.start)
}

fn unknown(key: &'static str, entry: &str, names: &[&str]) -> Error {
    let names: Vec<String> = names.iter().map(|&name| name.into()).collect();
    Error::UnknownColumn { key, entry: entry.to_owned(), count: names.len(), names: listed(&names) }
}

/// Names are tried first, so that a column called `18-25` can be picked. Case matters only where
/// it tells two names apart.
fn positions(entry: &str, names: &[&str]) -> Option<Range<usize>> {
    let loosely = || {
        let entry = folded(entry);
        let mut alike = (0..names.len()).filter(|&column| folded(names[column]) == entry);
        alike.next().filter(|_| alike.next().is_none())
    };
    if let Some(column) = names.iter().position(|&name| name == entry).or_else(loosely) {
        return Some(column..column + 1);
    }
    let number = |text: &str| text.trim().parse().ok().filter(|n| (1..=names.len()).contains(n));
    let (first, last) = entry.split_once('-').unwrap_or((entry, entry));
    let (first, last) = (number(first)?, number(last)?);
    (first <= last).then_some(first - 1..last)
}
