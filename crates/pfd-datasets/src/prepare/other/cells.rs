//! The cells of another table as what their column held in training, however this table types them.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use super::Mismatch;
use super::columns::Found;
use crate::CellLocation;
use crate::column::{Cell, Column, Declared, Word};
use crate::read::number::{Notation, is_unclear};
use crate::text::{folded, is_missing};

/// A column in which every cell is a number or missing.
pub(super) fn numbers<'a>(
    (position, column): Found<'a>,
    rows: usize,
) -> Result<Cow<'a, Column>, Mismatch> {
    if column.words.is_empty() || column.is_boolean() {
        return Ok(column);
    }
    let value = |Word { text, line }: &Word| {
        // Where the reader was looking for numbers, it had its reason to leave this one.
        let was_tried = !matches!(column.declared, Declared::Text | Declared::Spellings);
        let number = Notation::Plain.read(text).filter(|_| !was_tried).map(|number| number.value);
        number.or(truth(text)).or(is_missing(text).then_some(f64::NAN)).ok_or_else(|| {
            let (name, cell) = (column.name.clone(), text.clone());
            let at = CellLocation { line: *line, column: position + 1, name, cell };
            if is_unclear(text) { Mismatch::UnclearNumber(at) } else { Mismatch::NotANumber(at) }
        })
    };
    let of_words = column.words.iter().map(value).collect::<Result<Vec<_>, _>>()?;
    let number = |row| match column.cell(row) {
        Cell::Word(code) => Ok(of_words[code]),
        Cell::Unlisted => Err(Mismatch::ManyTexts(column.name.clone())),
        Cell::Number(_) | Cell::Missing => Ok(column.number(row)),
    };
    let numbers = (0..rows).map(number).collect::<Result<_, _>>()?;
    Ok(Cow::Owned(Column::of_numbers(&column.name, numbers)))
}

/// The different cells of a column, sorted by whether training had them.
#[derive(Default)]
pub(super) struct Matches {
    /// Each with its position among the training values.
    pub known: Vec<(Cell, usize)>,
    /// The text of the others, in file order, without those that look missing.
    pub unseen: Vec<String>,
}

/// Spelling matters only where it tells two `values` apart.
pub(super) fn among(values: &[String], column: &Column, rows: usize) -> Result<Matches, Mismatch> {
    let mut alike = HashMap::<_, Vec<_>>::new();
    for (place, value) in values.iter().enumerate() {
        alike.entry(meaning(value)).or_default().push(place);
    }
    let mut matches = Matches::default();
    let (mut words, mut numbers) = (HashSet::new(), HashSet::new());
    for cell in (0..rows).map(|row| column.cell(row)) {
        let text = match cell {
            Cell::Unlisted => return Err(Mismatch::ManyTexts(column.name.clone())),
            Cell::Word(code) if words.insert(code) => column.words[code].text.clone(),
            Cell::Number(value) if numbers.insert(value.to_bits()) => value.to_string(),
            _ => continue,
        };
        let mut places = alike.get(&meaning(&text)).cloned().unwrap_or_default();
        if places.iter().any(|&place| values[place] == text) {
            places.retain(|&place| values[place] == text);
        }
        match places[..] {
            [] if is_missing(&text) => {}
            [] => matches.unseen.push(text),
            [place] => matches.known.push((cell, place)),
            _ => return Err(Mismatch::UnclearValue { name: column.name.clone(), cell: text }),
        }
    }
    Ok(matches)
}

/// Whether a reader would merge two of these values, or take one for a missing cell.
pub(super) fn need_spelling(values: &[String]) -> bool {
    let meanings: HashSet<_> = values.iter().map(|value| meaning(value)).collect();
    meanings.len() < values.len() || values.iter().any(|value| is_missing(value))
}

/// The same for `Yes` and `yes`, and for `1`, `1.0` and `True`.
pub(super) fn meaning(text: &str) -> String {
    let number = Notation::Plain.read(text.trim()).map(|number| number.value).or(truth(text));
    number.map_or_else(|| folded(text), |number| number.to_string())
}

pub(super) fn truth(text: &str) -> Option<f64> {
    let value = ["false", "true"].iter().position(|word| text.eq_ignore_ascii_case(word))?;
    Some(value as f64)
}
