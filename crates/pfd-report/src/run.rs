//! The report of any experiment.

use pfd_experiment::models::Models;
use pfd_experiment::{Metric, Results};

use crate::curves::Curves;
use crate::figure::{Figure, Panel, sentences};
use crate::finals::Finals;
use crate::page::Block;
use crate::repeats::LINES_AND_BANDS;
use crate::{Error, Report, analysis, assessment, costs, exact, failures, metrics, model, network};

const NO_GAP: &str = "The gap is not defined in cases where no stable point attracts.";
const NO_SINGLE_POINT: &str = "With hidden layers there is no one stable point, and so no gap; see the squared gradient norm.";
const NO_OWN_GAP: &str =
    "The gap is measured in a world of your own if you give `problem.stable_point`.";

/// How many coordinates of θ̄ get a panel, where the records have them.
const MOST_COORDINATES: usize = 4;

impl Report {
    /// The analysis, the final metrics, every metric against iteration, the network, and the
    /// experiment file.
    pub fn of(results: &Results) -> Result<Self, Error> {
        let finals = Finals::of(results);
        let cases = Vec::from_iter(results.cases.iter().map(|case| &case.analysis));
        let mut blocks = analysis::verdict(&cases, Some(results));
        blocks.extend(assessment::run_blocks(results));
        blocks.extend(model::blocks(&Models::of(results)));
        blocks.extend(analysis::theory(&cases));
        blocks.extend(measurements(results, &finals));
        blocks.extend([
            Block::Heading("Experiment"),
            Block::Listing { title: "experiment.toml", text: &results.experiment },
        ]);
        finals.attach_to(Self::new(&results.name, &blocks)?)
    }
}

/// The final metrics, the curves and the network.
pub(crate) fn measurements(results: &Results, finals: &Finals) -> Vec<Block<'static>> {
    let mut blocks = vec![
        Block::Heading("Final metrics"),
        Block::Numbers(finals.table(|estimate| estimate.to_string())),
        Block::Paragraph(finals.explanation()),
    ];
    blocks.extend(Some(failures(results)).filter(|all| !all.is_empty()).map(Block::Warnings));
    if let Some(case) = results.cases.iter().find(|case| case.analysis.stable_point.is_none()) {
        let why = match &case.analysis {
            analysis if analysis.own_world => NO_OWN_GAP,
            analysis if analysis.hidden_layers => NO_SINGLE_POINT,
            _ => NO_GAP,
        };
        blocks.push(Block::Paragraph(why.to_owned()));
    }
    blocks.extend(finals.figure().map(Block::Figure));
    blocks.extend(crate::tuning::blocks(results));
    if let Some(figure) = figure(results) {
        blocks.extend([Block::Heading("Curves"), Block::Figure(figure)]);
    }
    let costs = Vec::from_iter(costs::budget_figures(results).chain(costs::figure(results)));
    if !costs.is_empty() {
        blocks.push(Block::Heading("Costs"));
        blocks.extend(costs.into_iter().map(Block::Figure));
    }
    let too_large = || Block::Paragraph("The network is too large to draw.".to_owned());
    blocks.push(Block::Heading("Network"));
    blocks.push(network::figure(results).map_or_else(too_large, Block::Networks));
    blocks
}

/// A panel for each metric, unless nothing was measured.
fn figure(results: &Results) -> Option<Figure> {
    let curves = Curves::of(results);
    let present: Vec<&Metric> = metrics::present(results).collect();
    let dimension = metrics::records(results).map(|record| record.theta.len()).max().unwrap_or(0);
    let coordinates = (0..dimension.min(MOST_COORDINATES)).map(|k| curves.coordinate_panel(k));
    let panels: Vec<Panel> =
        coordinates.chain(present.iter().map(|&metric| curves.panel(metric))).collect();

    let series = || panels.iter().flat_map(|panel| &panel.series);
    let shows_exact = exact::is_in(&panels);
    let remarks = [
        (
            dimension > MOST_COORDINATES,
            "trajectories.csv has all coordinates of the mean decision.",
        ),
        (series().flat_map(|s| &s.points).any(|point| point.band.is_some()), LINES_AND_BANDS),
        (shows_exact, exact::EXPLANATION),
        (
            shows_exact && results.cases.iter().any(exact::ends_early),
            "They end early where the recursion would take too long or overflow.",
        ),
        (
            !shows_exact && results.cases.iter().any(|case| !case.expected.is_empty()),
            "The exact expectations are left out here; analysis.json has them.",
        ),
        (
            curves.is_crowded(),
            "Colours run from dark to light in the order of the table; the legend names a few.",
        ),
        (
            series().any(|series| series.may_overflow),
            "A curve ends where its first repeat diverged, and may lie outside the frame.",
        ),
        (panels.iter().any(Panel::hides_zeros), "Exact zeros are left out of log axes."),
    ];
    let definitions = present.into_iter().map(|metric| (true, metric.definition()));
    let caption = sentences(definitions.chain(remarks));
    (!panels.is_empty()).then(|| Figure { name: "metrics".to_owned(), caption, panels })
}
