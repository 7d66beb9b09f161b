//! What a column holds, judged by all its cells.

use crate::column::{Column, Word};
use crate::read::number::{is_number, is_unclear};
use crate::{Error, Place};

/// Up to this many different texts are categories, even if most occur once. Up to half as many
/// are even if all do.
const FEW: usize = 20;
const MONTHS: [&str; 12] =
    ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Content {
    Empty,
    Numbers,
    Categories,
    Dates,
    /// Names, remarks and codes, most of which occur once.
    FreeText,
}

impl Content {
    /// Refuses numbers with text among them, rather than turn them into categories.
    /// `position` counts from 0.
    pub fn of(column: &Column, position: usize) -> Result<Self, Error> {
        let texts = column.texts();
        if texts == 0 && column.numbers().next().is_none() {
            return Ok(Self::Empty);
        } else if column.nominal {
            return Ok(Self::Categories);
        } else if texts == 0 {
            return Ok(Self::Numbers);
        }
        if let Some(Word { text, line }) = stray_word(column, texts) {
            let name = column.name.clone();
            let at = Place { line: *line, column: position + 1, name, cell: text.clone() };
            let fault = if is_unclear(text) { Error::UnclearNumber } else { Error::NotANumber };
            return Err(fault(at));
        }
        let dates = column.words.iter().filter(|word| is_date(&word.text)).count();
        let distinct = column.distinct_texts();
        let all_distinct = distinct == texts && texts > FEW / 2;
        let mostly_distinct = distinct > FEW && 2 * distinct > texts;
        Ok(if 2 * dates > column.words.len() {
            Self::Dates
        } else if all_distinct || mostly_distinct {
            Self::FreeText
        } else {
            Self::Categories
        })
    }
}

/// The first text in a column that seems meant for numbers.
fn stray_word(column: &Column, texts: usize) -> Option<&Word> {
    let is_numeric = |word: &&Word| is_number(word.text.trim_matches(['\'', '"', '=']));
    let numeric_words = || column.words.iter().filter(is_numeric);
    let meant_for_numbers = column.numbers().count() >= texts
        || column.distinct_numbers() + numeric_words().count() >= column.distinct_texts()
        || 2 * numeric_words().count() > column.words.len()
        || share_a_unit(&column.words);
    numeric_words().chain(&column.words).next().filter(|_| meant_for_numbers)
}

/// Whether there are many words, all like `12 kg`. A few, like `36 months`, make good categories,
/// and the time of day that dates share is no unit.
fn share_a_unit(words: &[Word]) -> bool {
    fn unit(word: &Word) -> Option<&str> {
        let unit = word.text.trim_start_matches(|c: char| c.is_ascii_digit() || "+-.,".contains(c));
        (unit.len() < word.text.len() && !unit.is_empty()).then_some(unit)
    }
    words.len() > 5
        && !is_date(&words[0].text)
        && words.iter().all(|word| unit(word).is_some_and(|u| Some(u) == unit(&words[0])))
}

/// Whether a text starts like 2024-01-31, 31.01.24, 31 Jan 2024, Jan-2024 or 10:30.
fn is_date(text: &str) -> bool {
    let is_month = |part: &str| {
        part.get(..3).is_some_and(|start| MONTHS.contains(&start.to_ascii_lowercase().as_str()))
    };
    let parts =
        || text.split(['-', '/', '.', ',', ':', ' ']).filter(|part| !part.is_empty()).take(3);
    let numbers = parts().filter(|part| part.starts_with(|c: char| c.is_ascii_digit())).count();
    let months = parts().filter(|part| is_month(part)).count();
    numbers + months == parts().count()
        && matches!((numbers, months, text.contains(':')), (3, 0, _) | (1.., 1, _) | (2, 0, true))
}
