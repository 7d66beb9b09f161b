//! Looking up a name as a user may have spelled it.

use std::collections::HashMap;

use crate::text::{comparable, excerpt};

/// The positions of some names. Spelling matters only where it tells two apart.
pub(super) struct Names {
    exact: HashMap<String, Vec<usize>>,
    loose: HashMap<String, Vec<usize>>,
}

impl Names {
    pub fn new<'a>(names: impl IntoIterator<Item = &'a String>) -> Self {
        let (mut exact, mut loose) = (HashMap::<_, Vec<_>>::new(), HashMap::<_, Vec<_>>::new());
        for (position, name) in names.into_iter().enumerate() {
            exact.entry(excerpt(name)).or_default().push(position);
            loose.entry(comparable(&excerpt(name))).or_default().push(position);
        }
        Self { exact, loose }
    }

    /// All that fit `name` equally well.
    pub fn matches(&self, name: &str) -> &[usize] {
        let name = excerpt(name);
        self.exact
            .get(&name)
            .or_else(|| self.loose.get(&comparable(&name)))
            .map_or(&[], Vec::as_slice)
    }

    /// The position of `name`, if only one fits.
    pub fn position(&self, name: &str) -> Option<usize> {
        if let &[only] = self.matches(name) { Some(only) } else { None }
    }
}
