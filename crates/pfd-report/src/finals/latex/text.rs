//! Any text as LaTeX that prints just that, and about how wide it comes out.

use unicode_normalization::UnicodeNormalization;

use crate::lacking::code_point;

/// Each combining accent that LaTeX's oldest font encoding has, with its command.
const ACCENTS: (&str, &str) = (
    "\u{300}\u{301}\u{302}\u{303}\u{304}\u{306}\u{307}\u{308}\u{30a}\u{30b}\u{30c}\u{323}\u{327}",
    "`'^~=u.\"rHvdc",
);
const LETTERS: (&str, &str) = ("ßæÆœŒøØłŁı", "ss ae AE oe OE o O l L i");
const SYMBOLS: (&str, &str) = (
    "αβγδεζηθικλμµνξπρςστυφχψωΓΔΘΛΞΠΣΥΦΨΩ±×·≤≥≠≈→←∞∇‖<>|\\∼",
    "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu mu nu xi pi rho varsigma \
     sigma tau upsilon varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi \
     Omega pm times cdot leq geq neq approx to leftarrow infty nabla Vert mathord< mathord> vert \
     backslash sim",
);

/// One character, set.
pub(super) struct Glyph {
    pub latex: String,
    /// In ems of Computer Modern at 8 pt, and rather too much than too little.
    pub width: f64,
    /// Whether pdflatex shows its code point.
    pub is_lacking: bool,
}

pub(super) fn glyphs(text: &str) -> Vec<Glyph> {
    let characters = Vec::from_iter(text.nfc());
    let glyph = |(index, &character): (usize, &char)| match command(character) {
        Some(latex) => {
            // Two hyphens, commas or apostrophes would join into another sign.
            let joins = "-,'".contains(character) && characters.get(index + 1) == Some(&character);
            let latex = if joins { latex + "{}" } else { latex };
            Glyph { latex, width: width(character), is_lacking: false }
        }
        None => {
            let code = code_point(character);
            // XeLaTeX and LuaLaTeX, which have \Umathchar, can set it with the paper's own fonts.
            let latex = format!("\\ifdefined\\Umathchar{{{character}}}\\else{{{code}}}\\fi{{}}");
            Glyph { latex, width: code.chars().map(width).sum(), is_lacking: true }
        }
    };
    characters.iter().enumerate().map(glyph).collect()
}

fn command(character: char) -> Option<String> {
    let named = |(characters, names): (&str, &'static str)| {
        characters.chars().zip(names.split(' ')).find(|pair| pair.0 == character).map(|pair| pair.1)
    };
    let script = |digits: &str| digits.chars().position(|digit| digit == character);
    Some(match character {
        '#' | '%' | '&' | '_' | '{' | '}' => format!("\\{character}"),
        // `\$` takes a font that many installations have only as a bitmap.
        '$' => "{\\char36}".to_owned(),
        '^' | '~' | '`' => format!("\\{character}{{}}"),
        '"' => "\\texttt{\\char34}".to_owned(),
        // At the start of a row, the `\\` before it would take these for its options.
        '[' | '*' => format!("{{{character}}}"),
        '–' => "{--}".to_owned(),
        '—' => "{---}".to_owned(),
        '‘' => "{`}".to_owned(),
        '’' => "{'}".to_owned(),
        '“' => "{``}".to_owned(),
        '”' => "{''}".to_owned(),
        '…' => "\\dots{}".to_owned(),
        '−' => "$-$".to_owned(),
        _ if character.is_control() || character.is_whitespace() => " ".to_owned(),
        _ if let Some(name) = named(SYMBOLS) => format!("$\\{name}$"),
        _ if character.is_ascii() => character.to_string(),
        _ if let Some(name) = named(LETTERS) => format!("{{\\{name}}}"),
        _ if let Some(digit) = script("⁰¹²³⁴⁵⁶⁷⁸⁹") => format!("$^{digit}$"),
        _ if let Some(digit) = script("₀₁₂₃₄₅₆₇₈₉") => format!("$_{digit}$"),
        _ => accented(character)?,
    })
}

/// A Latin letter with one accent.
fn accented(character: char) -> Option<String> {
    let [letter, accent] = Vec::from_iter(character.nfd())[..] else { return None };
    let (_, command) = ACCENTS.0.chars().zip(ACCENTS.1.chars()).find(|pair| pair.0 == accent)?;
    letter.is_ascii_alphabetic().then(|| format!("\\{command}{{{letter}}}"))
}

pub(super) fn width(character: char) -> f64 {
    match character.nfd().next().unwrap_or(character) {
        'i' | 'l' | '.' | ',' | ':' | ';' | '!' | '\'' | '[' | ']' | '|' => 0.3,
        'f' | 'j' | ' ' | '-' => 0.36,
        'r' | 's' | 't' | '(' | ')' | 'I' => 0.42,
        'c' | 'e' | 'z' => 0.48,
        '0'..='9' | 'a' | 'g' | 'o' | '/' => 0.535,
        'm' | 'w' => 0.89,
        'b'..='y' | '_' => 0.6,
        'M' | 'W' => 1.1,
        character if character.is_ascii() || ('α'..='ω').contains(&character) => 0.89,
        _ => 1.2,
    }
}
