//! A finished report: its page, and the files that go with it.

use askama::Template;
use pfd_experiment::folder::Folder;
use rayon::prelude::*;

use crate::page::{Block, Page};
use crate::{Drawing, Error};

/// The figures that the report of an experiment or a comparison can have.
const FIGURES: &[&str] = &[
    "budget-bits_sent",
    "budget-deployments",
    "budget-samples",
    "costs",
    "final",
    "metrics",
    "network",
];

/// One HTML page that works offline, and each of its figures as SVG, PNG and PDF, all in memory.
#[derive(Clone, Debug)]
pub struct Report {
    html: String,
    attachments: Vec<(String, Vec<u8>)>,
    warnings: Vec<String>,
}

impl Report {
    /// The page.
    pub fn html(&self) -> &str {
        &self.html
    }

    /// What its figures and tables cannot show, such as characters that their font lacks.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Every file's relative path and contents: `report.html`, then `figures/NAME.svg`, `.png` and
    /// `.pdf` for each figure, then any tables as `final.csv` and `final.tex`.
    pub fn files(&self) -> impl Iterator<Item = (&str, &[u8])> {
        let rest = self.attachments.iter().map(|(path, bytes)| (path.as_str(), bytes.as_slice()));
        std::iter::once(("report.html", self.html.as_bytes())).chain(rest)
    }

    /// Writes [`Self::files`], and takes away the figures that only an earlier report there had.
    pub fn save(&self, folder: &Folder) -> Result<(), pfd_experiment::Error> {
        let figures = FIGURES.iter().copied().flat_map(image_paths);
        for absent in figures.filter(|path| self.files().all(|(present, _)| present != path)) {
            _ = std::fs::remove_file(folder.path().join(absent));
        }
        self.files().try_for_each(|(path, bytes)| folder.write(path, bytes))
    }

    /// A report of your own: draws the figures among `blocks`, and the page around them.
    pub fn new(title: &str, blocks: &[Block]) -> Result<Self, Error> {
        let drawings = blocks.par_iter().map(Block::draw).collect::<Result<Vec<_>, _>>()?;
        let html = Page { title, blocks, drawings: &drawings }.render()?;
        let (mut attachments, mut warnings) = (Vec::new(), Vec::new());
        for Drawing { name, svg, png, pdf, warning, .. } in drawings.into_iter().flatten() {
            attachments.extend(image_paths(&name).into_iter().zip([svg.into_bytes(), png, pdf]));
            warnings.extend(warning.filter(|warning| !warnings.contains(warning)));
        }
        Ok(Self { html, attachments, warnings })
    }

    pub(crate) fn with_warnings(mut self, warnings: Vec<String>) -> Self {
        self.warnings.extend(warnings);
        self
    }

    /// Adds files, each as its path and contents.
    pub fn with_files(mut self, files: impl IntoIterator<Item = (String, Vec<u8>)>) -> Self {
        self.attachments.extend(files);
        self
    }
}

fn image_paths(figure: &str) -> [String; 3] {
    ["svg", "png", "pdf"].map(|extension| format!("figures/{figure}.{extension}"))
}
