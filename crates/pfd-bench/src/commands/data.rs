//! `pfd-bench data`.

use std::path::PathBuf;

use pfd_datasets::read::Layout;
use pfd_datasets::{PreprocessingReport, Role, Target};
use pfd_experiment::TableSummary;
use pfd_experiment::folder::FORMAT;
use pfd_report::{Table, number};

use super::Overrides;
use crate::failure::Failure;
use crate::progress;
use crate::terminal::Output;

/// The negative labels that are spelled out.
const MOST_LABELS: usize = 8;
/// Likewise the agents.
const MOST_AGENTS: usize = 25;

#[derive(clap::Args)]
pub struct Arguments {
    /// A CSV, Excel, Parquet, ARFF or LIBSVM file, or the built-in table spambase
    table: PathBuf,
    #[command(flatten)]
    overrides: Overrides,
}

impl Arguments {
    pub fn execute(self, output: Output) -> Result<(), Failure> {
        let summary = progress::show("Reading the table", |_| {
            pfd_experiment::summarize(&self.table, &self.overrides.set)
        })?;
        let notes = summary.notes().join("\n");
        output.show(
            format!("{}\n{}\n\n{notes}", facts(&summary), columns(&summary)),
            &summary.json(FORMAT),
        )
    }
}

fn facts(summary: &TableSummary) -> String {
    let TableSummary { report, loss, shards, test_rows, test_rows_in_training, movable, .. } =
        summary;
    let PreprocessingReport { layout, rows, label, target, features, .. } = report;
    let (fewest, most) = (shards.iter().min().unwrap_or(&0), shards.iter().max().unwrap_or(&0));
    let (training_rows, agents) = (summary.training_rows(), shards.len());
    let moving = movable.iter().filter(|&&moves| moves).count();
    let facts = [
        ("file", file(layout)),
        ("header", header(layout)),
        ("rows", rows.to_string()),
        ("features", format!("{}, of which {moving} can move", features.len())),
        ("label", format!("{label}, with the {loss} loss")),
        predicted(target),
        (
            "training",
            match fewest == most {
                true => format!("{training_rows} rows; among {agents} agents, {most} each"),
                false => {
                    format!("{training_rows} rows; among {agents} agents, {fewest} to {most} each")
                }
            },
        ),
        (
            "test",
            format!("{test_rows} rows, of which {test_rows_in_training} also occur in training"),
        ),
    ];
    let facts = facts.into_iter().chain(named_agents(summary));
    facts.map(|(name, fact)| format!("{name:<10}{fact}\n")).collect()
}

fn named_agents(summary: &TableSummary) -> Option<(&'static str, String)> {
    let each = summary.agent_names.iter().zip(&summary.shards).take(MOST_AGENTS);
    let shown = Vec::from_iter(each.map(|(name, rows)| format!("{name} ({rows} rows)")));
    let more = if summary.shards.len() > MOST_AGENTS { ", …" } else { "" };
    (!shown.is_empty()).then(|| ("agents", shown.join(", ") + more))
}

fn file(layout: &Layout) -> String {
    let delimiter = layout.delimiter.map(|delimiter| format!(", delimiter {delimiter}"));
    let decimal = layout.decimal.map(|decimal| format!(", decimal {decimal}"));
    format!("{}{}{}", layout.format, delimiter.unwrap_or_default(), decimal.unwrap_or_default())
}

fn header(layout: &Layout) -> String {
    match (layout.header, layout.lines_above + 1) {
        (true, 1) => "yes".into(),
        (false, 1) => "none".into(),
        (true, line) => format!("on line {line}; what is above it is skipped"),
        (false, line) => format!("none; what is above line {line} is skipped"),
    }
}

fn predicted(target: &Target) -> (&'static str, String) {
    match target {
        Target::Classes { positive, negative, positives } => {
            let shown = negative[..negative.len().min(MOST_LABELS)].join(", ");
            let more = if negative.len() > MOST_LABELS { ", …" } else { "" };
            let positive = positive.join(", ");
            ("positive", format!("{positive} ({positives} rows), against {shown}{more}"))
        }
        Target::ManyClasses { names, rows } => {
            let each = names.iter().zip(rows).map(|(name, rows)| format!("{name} ({rows} rows)"));
            let more = if names.len() > MOST_LABELS { ", …" } else { "" };
            ("classes", Vec::from_iter(each.take(MOST_LABELS)).join(", ") + more)
        }
        &Target::Number { mean, deviation } => {
            ("values", format!("mean {}, deviation {}", number(mean), number(deviation)))
        }
    }
}

fn columns(summary: &TableSummary) -> Table {
    let report = &summary.report;
    let row = |position: usize| {
        let (column, mut features) = (&report.columns[position], report.features_of(position));
        let (role, fill) = match column.role {
            Role::Label => ("label".into(), None),
            Role::Numeric => ("number".into(), features.next().map(|only| number(only.fill))),
            Role::Categorical => {
                (format!("{} categories", features.count()), Some("their shares".into()))
            }
            Role::LeftOut(reason) => (format!("left out: {reason}"), None),
        };
        let moves = fill.as_ref().map(|_| if summary.moves(position) { "yes" } else { "no" });
        let filled = fill.filter(|_| column.missing > 0);
        let filled = filled.map(|fill| format!("{}, with {fill}", column.missing));
        let [least, median, greatest] =
            summary.ranges[position].map(|range| range.map(number)).unwrap_or_default();
        let (number, name) = ((position + 1).to_string(), column.name.clone());
        let moves = moves.unwrap_or_default().into();
        vec![number, name, role, moves, least, median, greatest, filled.unwrap_or_default()]
    };
    Table {
        header: ["column", "name", "role", "moves", "least", "median", "greatest", "cells filled"]
            .map(String::from)
            .into(),
        rows: (0..report.columns.len()).map(row).collect(),
    }
}
