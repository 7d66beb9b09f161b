//! Characters that a figure's font or pdflatex cannot set.

use indexmap::IndexSet;

use crate::draw::shortened;

const MOST_QUOTED: usize = 5;
const LONGEST_QUOTE: usize = 60;

/// What stands for such a character. Unlike a box, it keeps different names apart.
pub(crate) fn code_point(character: char) -> String {
    format!("[U+{:04X}]", u32::from(character))
}

/// The texts that hold such characters.
#[derive(Default)]
pub(crate) struct Lacking(IndexSet<String>);

impl Lacking {
    pub fn add(&mut self, text: &str) {
        self.0.insert(shortened(text, LONGEST_QUOTE));
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// A sentence that says `who` lacks them, and `place` shows code points.
    pub fn warning(&self, who: &str, place: &str) -> Option<String> {
        let mut quotes = Vec::from_iter(self.0.iter().take(MOST_QUOTED).map(|t| format!("“{t}”")));
        if self.0.len() > MOST_QUOTED {
            quotes.push(format!("{} more", self.0.len() - MOST_QUOTED));
        }
        (!quotes.is_empty()).then(|| {
            format!(
                "{who} lacks characters of {}, so {place} their code points, as [U+…]. Choose \
                 other names to avoid that.",
                quotes.join(", ")
            )
        })
    }
}
