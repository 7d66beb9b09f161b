//! The user's own ways of saying that a value is missing.

use super::number::Notation;

/// The entries of [`Reading::missing`](super::Reading::missing).
pub(crate) struct Markers<'a> {
    words: &'a [String],
    /// The entries that are numbers. They match by value, so `-999` also marks `-999.0`.
    numbers: Vec<f64>,
}

impl<'a> Markers<'a> {
    pub fn new(entries: &'a [String], notation: Notation) -> Self {
        let numbers = entries.iter().filter_map(|entry| notation.read(entry));
        Self { words: entries, numbers: numbers.map(|number| number.value).collect() }
    }

    #[inline]
    pub fn has_number(&self, value: f64) -> bool {
        self.numbers.contains(&value)
    }

    /// What a cell holds that a sparse table leaves out: 0, unless that is itself a marker.
    pub fn left_out(&self) -> f64 {
        if self.has_number(0.0) { f64::NAN } else { 0.0 }
    }

    /// Also finds a marker that was stored in single precision, and so has other last digits.
    pub fn has_number_or_single(&self, value: f64) -> bool {
        self.numbers.iter().any(|&marker| value == marker || value == f64::from(marker as f32))
    }

    #[inline]
    pub fn has_word(&self, text: &str) -> bool {
        self.words.iter().any(|word| word.eq_ignore_ascii_case(text))
    }
}
