//! The different values of a column, as classes, one-hot features or agents.

use std::collections::{HashMap, HashSet};

use crate::Error;
use crate::column::{Cell, Column};
use crate::text::{folded, listed};

/// A column's values in order: numbers by size, then words by the alphabet.
pub(super) struct Categories {
    pub names: Vec<String>,
    places: HashMap<Key, usize>,
}

impl Categories {
    /// The different values in `rows`, unless there are more than `most`.
    pub fn of(column: &Column, rows: &[usize], most: usize) -> Option<Self> {
        let mut found = HashSet::new();
        for cell in rows.iter().map(|&row| column.cell(row)).filter(|&cell| cell != Cell::Missing) {
            found.insert(Key::of(cell)?);
            if found.len() > most {
                return None;
            }
        }
        let mut numbers = Vec::new();
        let mut codes = Vec::new();
        for key in found {
            match key {
                Key::Number(bits) => numbers.push(f64::from_bits(bits)),
                Key::Word(code) => codes.push(code),
            }
        }
        let text = |code: usize| &column.words[code].text;
        numbers.sort_by(f64::total_cmp);
        codes.sort_by_cached_key(|&code| (folded(text(code)), text(code), code));
        let numbers = numbers.iter().map(|value| (value.to_string(), Key::Number(value.to_bits())));
        let words = codes.iter().map(|&code| (text(code).clone(), Key::Word(code)));
        let (names, keys): (_, Vec<_>) = numbers.chain(words).unzip();
        Some(Self { names, places: keys.into_iter().zip(0..).collect() })
    }

    /// The `names` of another table, and the cells of this one that stand for any of them.
    pub fn matching(names: Vec<String>, cells: Vec<(Cell, usize)>) -> Self {
        let places = cells.into_iter().filter_map(|(cell, place)| Some((Key::of(cell)?, place)));
        Self { names, places: places.collect() }
    }

    /// The cell's position in `names`; `None` if it is missing.
    pub fn place(&self, cell: Cell) -> Option<usize> {
        self.places.get(&Key::of(cell)?).copied()
    }
}

/// A filled cell in a form that can be hashed.
#[derive(PartialEq, Eq, Hash)]
enum Key {
    Number(u64),
    Word(usize),
}

impl Key {
    fn of(cell: Cell) -> Option<Self> {
        match cell {
            Cell::Number(value) => Some(Self::Number(value.to_bits())),
            Cell::Word(code) => Some(Self::Word(code)),
            Cell::Missing | Cell::Unlisted => None,
        }
    }
}

/// Up to this many whole numbers could be classes.
pub(crate) const MOST_CLASSES: usize = 20;

/// Where the `given` labels stand among `names`. Spelling matters only where it tells two apart.
pub(super) fn positions_of(given: &[String], names: &[String]) -> Result<Vec<usize>, Error> {
    let position = |given: &String| {
        let mut alike = (0..names.len()).filter(|&place| is_same(&names[place], given));
        let loosely = || alike.next().filter(|_| alike.next().is_none());
        let found = names.iter().position(|name| name == given).or_else(loosely);
        found.ok_or_else(|| Error::UnknownPositive { given: given.clone(), values: listed(names) })
    };
    given.iter().map(position).collect()
}

/// `+1` is `1.0`, and `Yes` is `yes`.
fn is_same(value: &str, given: &str) -> bool {
    let number = |text: &str| text.trim().parse::<f64>().ok();
    folded(value) == folded(given) || number(value).is_some_and(|x| Some(x) == number(given))
}
