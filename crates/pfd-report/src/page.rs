//! The HTML page, as a list of blocks.

use askama::Template;

use crate::figure::Figure;
use crate::network::NetworkFigure;
use crate::verdict::Answer;
use crate::{Drawing, Error, Table};

/// How many warnings show before the rest are folded away.
const OPEN_WARNINGS: usize = 5;

/// A page that needs no script, network or other file.
#[derive(Template)]
#[template(path = "page.html")]
pub(crate) struct Page<'a> {
    pub title: &'a str,
    pub blocks: &'a [Block<'a>],
    /// What [`Block::draw`] gave for each block.
    pub drawings: &'a [Option<Drawing>],
}

/// A part of a page, for [`Report::new`](crate::Report::new). All its text is escaped.
///
/// In sentences, though not in headings and tables, what stands between backticks is set as code.
#[derive(Debug)]
#[non_exhaustive]
pub enum Block<'a> {
    /// The title of a section.
    Heading(&'a str),
    /// The title of a part of a section.
    Subheading(String),
    /// A few sentences that stand out, as the gist of a page.
    Opening(String),
    /// Running text.
    Paragraph(String),
    /// The same.
    Sentences(String),
    /// A table of short cells, which scrolls sideways on a narrow screen.
    Numbers(Table),
    /// The same, folded away.
    FoldedNumbers {
        /// What shows while it is folded.
        title: String,
        /// The cells.
        table: Table,
    },
    /// A table of sentences, whose cells stack on a narrow screen.
    Prose {
        /// The cells.
        table: Table,
        /// A CSS class for each of the first rows: `holds`, `fails`, `differs` or `not-judged`.
        classes: Vec<&'static str>,
    },
    /// Sentences in a coloured box.
    Warnings(Vec<String>),
    /// Short texts, each beside its heading.
    Answers(Vec<Answer>),
    /// The answers of several cases, each folded away under its label.
    FoldedAnswers(Vec<(String, Vec<Answer>)>),
    /// A figure with its caption. It is also saved as SVG, PNG and PDF.
    Figure(Figure),
    /// The drawn networks of an experiment, which only this crate can make.
    #[doc(hidden)]
    Networks(NetworkFigure),
    /// A file's text, folded away.
    Listing {
        /// What shows while it is folded.
        title: &'a str,
        /// The text.
        text: &'a str,
    },
}

impl Block<'_> {
    /// The block's drawing, if it is a figure.
    pub(crate) fn draw(&self) -> Result<Option<Drawing>, Error> {
        match self {
            Self::Figure(figure) => figure.draw().map(Some),
            Self::Networks(figure) => figure.draw().map(Some),
            _ => Ok(None),
        }
    }
}

/// The pieces of `text`, and whether each stands between backticks. One that has no partner stays.
fn code_spans(text: &str) -> impl Iterator<Item = (&str, bool)> {
    let pairs = text.matches('`').count() / 2;
    text.splitn(2 * pairs + 1, '`').zip([false, true].into_iter().cycle())
}
