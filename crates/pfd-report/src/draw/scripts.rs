//! A line of text with its subscripts and superscripts.

use askama::Template;

use super::font::{FONT, FONT_SIZE, SMALL_SIZE, printable};

const RAISED: f64 = -4.5;
const LOWERED: f64 = 3.0;
const SUPERSCRIPTS: (&str, &str) = ("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789−");
const SUBSCRIPTS: (&str, &str) = ("₀₁₂₃₄₅₆₇₈₉ᵢₜ", "0123456789it");
/// Unicode has no capital subscripts. Any other underscore is a user's, and stays one.
const POINTS: [&str; 2] = ["θ_PS", "θ_PO"];

/// Unicode's own scripts would be too small in print, so they are set as plain characters that
/// are moved off the baseline.
#[derive(Template)]
#[template(path = "scripts.svg")]
pub(super) struct Scripted {
    /// Each piece, and how far it lies below the baseline.
    pieces: Vec<(String, f64)>,
}

impl Scripted {
    pub fn new(text: &str) -> Self {
        let text = printable(text);
        let (mut line, mut rest) = (Self { pieces: Vec::new() }, text.as_str());
        while let Some(character) = rest.chars().next() {
            if let Some(point) = POINTS.into_iter().find(|point| rest.starts_with(point)) {
                line.push('θ', 0.0);
                point.chars().skip(2).for_each(|letter| line.push(letter, LOWERED));
                rest = &rest[point.len()..];
                continue;
            }
            let plain = |(scripts, plain): (&str, &str)| {
                scripts.chars().zip(plain.chars()).find(|pair| pair.0 == character)
            };
            match (plain(SUPERSCRIPTS), plain(SUBSCRIPTS)) {
                (Some((_, plain)), _) => line.push(plain, RAISED),
                (_, Some((_, plain))) => line.push(plain, LOWERED),
                _ => line.push(character, 0.0),
            }
            rest = &rest[character.len_utf8()..];
        }
        line
    }

    pub fn power(base: &str, exponent: &str) -> Self {
        let mut line = Self::new(base);
        exponent.chars().for_each(|digit| line.push(digit, RAISED));
        line
    }

    pub fn width(&self) -> f64 {
        let advance = |c: char| FONT.glyph(c).map_or(1.0, |glyph| f64::from(FONT.advance(glyph)));
        let piece = |(text, depth): &(String, f64)| {
            let size = if *depth == 0.0 { FONT_SIZE } else { SMALL_SIZE };
            size * text.chars().map(advance).sum::<f64>()
        };
        self.pieces.iter().map(piece).sum()
    }

    fn push(&mut self, character: char, depth: f64) {
        match self.pieces.last_mut() {
            Some((text, last)) if *last == depth => text.push(character),
            _ => self.pieces.push((character.into(), depth)),
        }
    }

    /// Each piece, its move down from the one before, and whether it is a script.
    fn moves(&self) -> impl Iterator<Item = (&str, f64, bool)> {
        let before = [0.0].into_iter().chain(self.pieces.iter().map(|piece| piece.1));
        let moves = self.pieces.iter().zip(before);
        moves.map(|((text, depth), before)| (text.as_str(), depth - before, *depth != 0.0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scripts_leave_the_baseline_and_the_rest_returns_to_it() {
        assert_eq!(
            Scripted::new("‖θ_PS‖² a_b").to_string(),
            "‖θ<tspan dy=\"3\" font-size=\"10.5\">PS</tspan><tspan dy=\"-3\">‖</tspan>\
             <tspan dy=\"-4.5\" font-size=\"10.5\">2</tspan><tspan dy=\"4.5\"> a_b</tspan>"
        );
    }
}
