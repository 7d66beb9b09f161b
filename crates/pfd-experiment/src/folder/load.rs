//! Reading a results folder back.

use std::collections::HashMap;
use std::path::Path;

use pfd_algo::Step;
use pfd_core::Rows;
use pfd_registry::{Metric, Registry, keys};
use serde::Deserialize;

use super::manifest::Manifest;
use super::tables::Analyses;
use super::version::read_json;
use crate::experiment::read_text;
use crate::models::{self, Models};
use crate::{Assessment, CaseResults, Error, Origin, Reached, Record, Results, Run, Status};

#[derive(Deserialize)]
struct Summary {
    runs: Vec<SummaryRun>,
}

#[derive(Deserialize)]
struct SummaryRun {
    algorithm: String,
    repeat: u64,
    status: Status,
    reason: Option<String>,
    expected_to_settle: Option<bool>,
    settled: Option<bool>,
    step: Option<Step>,
    iterations: u64,
    theta: Vec<Option<f64>>,
    assessment: Option<Assessment>,
    #[serde(default)]
    targets: Vec<Reached>,
}

impl SummaryRun {
    /// The run with its rows of the CSV files. `None` if the records end elsewhere than it does.
    fn joined(self, records: Vec<Record>, agents: &[Vec<f64>]) -> Option<Run> {
        let decision = |agent: usize, k: usize| agents[agent].get(k).copied().unwrap_or(f64::NAN);
        (records.last()?.iteration == self.iterations).then(|| Run {
            algorithm: self.algorithm,
            repeat: self.repeat,
            status: self.status,
            reason: self.reason,
            expected_to_settle: self.expected_to_settle,
            settled: self.settled,
            step: self.step,
            iterations: self.iterations,
            theta: self.theta.iter().map(|value| value.unwrap_or(f64::NAN)).collect(),
            decisions: Rows::from_fn(agents.len(), self.theta.len(), decision),
            records,
            assessment: self.assessment,
            targets: self.targets,
        })
    }
}

impl Results {
    /// The results that a finished run saved in `folder`.
    pub fn load(folder: &Path) -> Result<Self, Error> {
        let Manifest {
            name, fingerprint, saved_iterations, experiment, series, own_metrics, ..
        } = Manifest::required(folder)?;
        if !folder.join("summary.json").exists() {
            let hint = "it holds no finished `run`; repeat the command that wrote it";
            return Err(Error::reading(folder, hint));
        }
        let experiment = unedited(&folder.join("experiment.toml"), experiment)?;
        let summary: Summary = read_json(&folder.join("summary.json"))?;
        let Analyses { cases, details, networks, metrics, .. } =
            read_json(&folder.join("analysis.json"))?;
        let built_in =
            || Registry::default().metrics().iter().map(|entry| entry.metric.clone()).collect();
        let metrics = metrics.unwrap_or_else(built_in);
        let disagree = || {
            Error::reading(
                folder,
                "its files do not agree with each other; repeat the `run` that wrote it",
            )
        };

        let mut trajectories =
            trajectories(&folder.join("trajectories.csv"), &metrics)?.into_iter();
        let mut decisions = decisions(&folder.join("decisions.csv"))?.into_iter();
        let mut runs = summary
            .runs
            .into_iter()
            .map(|run| run.joined(trajectories.next()?, &decisions.next()?));
        let stored =
            folder.join(models::FILE).exists().then(|| Models::load(folder)).transpose()?;
        let entries = stored.unwrap_or_default().entries.into_iter();
        let mut designs: HashMap<_, _> =
            entries.map(|entry| (entry.position, entry.design)).collect();
        let cases =
            cases.into_iter().zip(details).zip(0..).map(|((analysis, details), position)| {
                let runs =
                    (0..details.runs).map(|_| runs.next().flatten()).collect::<Option<_>>()?;
                Some(CaseResults {
                    case: analysis.case.clone(),
                    analysis,
                    runs,
                    expected: details.expected,
                    agent_names: details.agent_names,
                    design: designs.remove(&position),
                })
            });
        Ok(Self {
            name,
            experiment,
            metrics,
            networks,
            origin: Origin {
                fingerprint,
                iterations: saved_iterations,
                series,
                own_metrics,
                ..Origin::default()
            },
            cases: cases.collect::<Option<_>>().ok_or_else(disagree)?,
        })
    }
}

/// The experiment that was `run`, if its file at `path` still says the same. A manifest of format 1 has none.
fn unedited(path: &Path, run: String) -> Result<String, Error> {
    let text = read_text(path)?;
    if run.is_empty() {
        return Ok(text);
    }
    let now = text.parse().map_err(|cause| Error::reading(path, cause))?;
    let then = run.parse().unwrap_or_default();
    keys::first_difference(&then, &now).map_or(Ok(run), |key| {
        let why = format!(
            "its `{key}` is not what these results were run with; undo that edit, or `run` the file for results that match it"
        );
        Err(Error::reading(path, why))
    })
}

/// Reads each row from its `index` column on. A run's rows end where the cells before it change,
/// or where the index stops growing.
fn rows_by_run<T>(
    path: &Path,
    index: &str,
    read: impl Fn(u64, &[&str], &[&str]) -> T,
) -> Result<Vec<Vec<T>>, Error> {
    let damaged = |cause: csv::Error| Error::reading(path, cause);
    let mut reader = csv::Reader::from_path(path).map_err(damaged)?;
    let header = reader.headers().map_err(damaged)?.clone();
    let names: Vec<&str> = header.iter().collect();
    let column = names
        .iter()
        .position(|name| *name == index)
        .ok_or_else(|| Error::reading(path, format!("it has no column `{index}`")))?;
    let (mut runs, mut previous) = (Vec::<Vec<T>>::new(), (u64::MAX, csv::StringRecord::new()));
    for row in reader.records() {
        let row = row.map_err(damaged)?;
        let cells: Vec<&str> = row.iter().skip(column).collect();
        let position: u64 = cells[0]
            .parse()
            .map_err(|_| Error::reading(path, format!("`{}` is no {index}", cells[0])))?;
        let value = read(position, &names[column..], &cells);
        match runs.last_mut() {
            Some(run)
                if position > previous.0
                    && row.iter().take(column).eq(previous.1.iter().take(column)) =>
            {
                run.push(value)
            }
            _ => runs.push(vec![value]),
        }
        previous = (position, row);
    }
    Ok(runs)
}

fn trajectories(path: &Path, metrics: &[Metric]) -> Result<Vec<Vec<Record>>, Error> {
    rows_by_run(path, "iteration", |iteration, names, cells| {
        let value = |metric: &Metric| {
            let cell = cells[names.iter().position(|name| *name == metric.name())?];
            Some((metric.name().to_owned().into(), cell.parse().ok()?))
        };
        let theta = coordinates(names, cells).flatten().collect();
        Record { iteration, metrics: metrics.iter().filter_map(value).collect(), theta }
    })
}

fn decisions(path: &Path) -> Result<Vec<Vec<Vec<f64>>>, Error> {
    rows_by_run(path, "agent", |_, names, cells| {
        coordinates(names, cells).map(|value| value.unwrap_or(f64::NAN)).collect()
    })
}

fn coordinates(names: &[&str], cells: &[&str]) -> impl Iterator<Item = Option<f64>> {
    let coordinates = names.iter().zip(cells).filter(|(name, _)| name.starts_with("theta_"));
    coordinates.map(|(_, cell)| cell.parse().ok())
}
