//! Lists of columns as users write them: names, numbers from 1, and ranges such as `1-48`.

use std::collections::HashMap;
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
    if entries.is_empty() {
        return Ok(picked);
    }
    let index = Index::of(names);
    for entry in entries {
        for column in index.positions(entry.trim()).ok_or_else(|| unknown(key, entry, names))? {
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
    let picked = Index::of(names).positions(entry.trim()).filter(|picked| picked.len() == 1);
    Ok(picked.ok_or_else(|| unknown(key, entry, names))?.start)
}

fn unknown(key: &'static str, entry: &str, names: &[&str]) -> Error {
    let names: Vec<String> = names.iter().map(|&name| name.into()).collect();
    Error::UnknownColumn { key, entry: entry.to_owned(), count: names.len(), names: listed(&names) }
}

/// The columns by name, so that a long list on a wide table takes no time in their product.
struct Index<'a> {
    count: usize,
    exact: HashMap<&'a str, usize>,
    /// `None` where only their case tells two names apart.
    loose: HashMap<String, Option<usize>>,
}

impl<'a> Index<'a> {
    fn of(names: &[&'a str]) -> Self {
        let (mut exact, mut loose) = (HashMap::new(), HashMap::new());
        for (column, &name) in names.iter().enumerate() {
            exact.entry(name).or_insert(column);
            loose.entry(folded(name)).and_modify(|only| *only = None).or_insert(Some(column));
        }
        Self { count: names.len(), exact, loose }
    }

    /// Names are tried first, so that a column called `18-25` can be picked. Case matters only where
    /// it tells two names apart.
    fn positions(&self, entry: &str) -> Option<Range<usize>> {
        let loosely = || *self.loose.get(&folded(entry))?;
        if let Some(column) = self.exact.get(entry).copied().or_else(loosely) {
            return Some(column..column + 1);
        }
        let number = |text: &str| text.trim().parse().ok().filter(|n| (1..=self.count).contains(n));
        let (first, last) = entry.split_once('-').unwrap_or((entry, entry));
        let (first, last) = (number(first)?, number(last)?);
        (first <= last).then_some(first - 1..last)
    }
}
