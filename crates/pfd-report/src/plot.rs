//! A figure of chosen metrics, for a paper.

use std::path::Path;

use indexmap::IndexSet;
use pfd_experiment::{Metric, Results};

use crate::figure::{Figure, Panel};
use crate::finals::Finals;
use crate::repeats::Repeats;
use crate::{Curves, Error, Width, cases, metrics};

const ITERATION: &str = "iteration";

/// Chosen metrics against the iteration, a cost or a swept key.
///
/// ```
/// use pfd_experiment::{Control, Experiment};
/// use pfd_report::{Plot, Width};
///
/// let mut experiment = Experiment::preset("gaussian")?;
/// experiment.set("iterations=100")?;
/// let results = experiment.plan()?.run(&Control::default())?;
/// let plot = Plot::of(&results, &["gap"], "bits_sent")?;
/// assert!(plot.figure.draw_at(Width::COLUMN)?.pdf.starts_with(b"%PDF"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Plot {
    /// A panel for each metric.
    pub figure: Figure,
    /// Which curves are absent.
    pub warnings: Vec<String>,
}

impl Plot {
    /// `against` is `iteration`, the name of a cost, or a swept key. Against that, the panels show
    /// the final values.
    pub fn of(results: &Results, names: &[&str], against: &str) -> Result<Self, Error> {
        let costs = Vec::from_iter(metrics::costs(results));
        let known = Vec::from_iter(metrics::present(results).chain(costs.iter().copied()));
        let find = |&name: &&str| {
            let found = known.iter().copied().find(|metric| metric.name() == name);
            found.ok_or_else(|| Error::unknown("metric", name, known.iter().map(|m| m.name())))
        };
        let shown: Vec<&Metric> = names.iter().map(find).collect::<Result<_, _>>()?;
        if shown.is_empty() {
            return Err(Error::Choice("a figure needs at least one metric".to_owned()));
        }

        let (finals, mut warnings) = (Finals::of(results), Vec::new());
        let cost = costs.iter().copied().find(|cost| cost.name() == against);
        let panels: Vec<Panel> = if cost.is_some() || [ITERATION, "iterations"].contains(&against) {
            let curves = Curves::of(results).without_exact();
            let curves = cost.map_or(curves.clone(), |cost| curves.against(cost));
            warnings.extend(shown.iter().filter_map(|metric| absent(results, metric, cost)));
            shown.iter().map(|metric| curves.panel(metric)).collect()
        } else {
            finals.panels_against(against, &shown).ok_or_else(|| {
                let axes = [ITERATION].into_iter().chain(costs.iter().map(|cost| cost.name()));
                Error::unknown("axis", against, axes.chain(finals.axes()))
            })?
        };
        let figure = Figure { name: names.join("-"), caption: String::new(), panels };
        Ok(Self { figure, warnings })
    }

    /// Writes it as the `.pdf`, `.svg`, `.png` or `.csv` that `path` ends in, and returns all
    /// warnings. Without a `width`, it is that of [`Figure::draw`].
    pub fn save(&self, path: &Path, width: Option<Width>) -> Result<Vec<String>, Error> {
        let draw = || width.map_or_else(|| self.figure.draw(), |width| self.figure.draw_at(width));
        let format = path.extension().unwrap_or_default().to_ascii_lowercase();
        let (bytes, warning) = match format.to_str() {
            Some("pdf") => draw().map(|drawing| (drawing.pdf, drawing.warning))?,
            Some("png") => draw().map(|drawing| (drawing.png, drawing.warning))?,
            Some("svg") => (draw()?.svg.into_bytes(), None),
            Some("csv") => (self.figure.csv()?, None),
            _ => {
                let path = path.display();
                return Err(Error::Choice(format!("{path} must end in .pdf, .svg, .png or .csv")));
            }
        };
        crate::file::write(path, &bytes)?;
        Ok(self.warnings.iter().cloned().chain(warning).collect())
    }
}

/// A sentence on the runs that have no curve of `metric`.
fn absent(results: &Results, metric: &Metric, cost: Option<&Metric>) -> Option<String> {
    const MOST_NAMED: usize = 5;
    let mut names = IndexSet::new();
    for case in &results.cases {
        for repeats in Repeats::of(case) {
            if repeats.points(cost, |record| record.get(metric)).is_empty() {
                names.insert(cases::curve_label(&case.case, Some(repeats.algorithm())));
            }
        }
    }
    let mut named = Vec::from_iter(names.iter().take(MOST_NAMED).map(|name| format!("“{name}”")));
    named.extend((names.len() > MOST_NAMED).then(|| format!("{} more", names.len() - MOST_NAMED)));
    let axis = cost.map_or(ITERATION, Metric::name);
    (!named.is_empty()).then(|| {
        format!(
            "There is no curve of `{}` against `{axis}` for {}.",
            metric.name(),
            named.join(", ")
        )
    })
}
