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

/// A part of a page. The template escapes all its text.
pub(crate) enum Block<'a> {
    Heading(&'a str),
    Paragraph(String),
    /// Short cells, which scroll sideways on a narrow screen.
    Numbers(Table),
    /// Sentences, which stack on a narrow screen. `classes` are CSS classes for the first rows.
    Prose {
        table: Table,
        classes: Vec<&'static str>,
    },
    /// Sentences in a box that cannot be missed.
    Warnings(Vec<String>),
    Answers(Vec<Answer>),
    /// The answers of several cases, each folded away under its label.
    FoldedAnswers(Vec<(String, Vec<Answer>)>),
    Figure(Figure),
    Networks(NetworkFigure),
    /// A file's text, folded away under its title.
    Listing {
        title: &'a str,
        text: &'a str,
    },
}

impl Block<'_> {
    /// The block's drawing, if it is a figure.
    pub fn draw(&self) -> Result<Option<Drawing>, Error> {
        match self {
            Self::Figure(figure) => figure.draw().map(Some),
            Self::Networks(figure) => figure.draw().map(Some),
            _ => Ok(None),
        }
    }
}

/// The sentences that apply, as one text.
pub(crate) fn sentences<'a>(all: impl IntoIterator<Item = (bool, &'a str)>) -> String {
    let applying = all.into_iter().filter_map(|(applies, sentence)| applies.then_some(sentence));
    applying.collect::<Vec<_>>().join(" ")
}
