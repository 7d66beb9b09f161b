//! Results as JSON and CSV. They hold no times or paths, so equal runs give equal bytes.

use std::borrow::Cow;
use std::io::{self, Write};

use pfd_core::Rows;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::{Map, Value, json};

use super::version::FORMAT;
use crate::{Analysis, CaseResults, Expected, Metric, NetworkView, Results, Run};

/// The content of `summary.json`.
pub fn summary(results: &Results) -> Value {
    let describe = |(case, run): (&CaseResults, &Run)| {
        let last = |metric| run.records.last().and_then(|record| record.get(metric));
        let mut described = json!({
            "case": case.case,
            "algorithm": run.algorithm,
            "repeat": run.repeat,
            "status": run.status,
            "reason": run.reason,
            "expected_to_settle": run.expected_to_settle,
            "settled": run.settled,
            "step": run.step,
            "iterations": run.iterations,
            "theta": run.theta,
            "test_metrics_are_estimates": case.analysis.test_metrics_are_estimates,
            "metrics": results.metrics.iter().map(|metric| (metric.name().into(), json!(last(metric)))).collect::<Map<_, _>>(),
        });
        if let Some(assessment) = &run.assessment {
            described["assessment"] = json!(assessment);
        }
        if !run.targets.is_empty() {
            described["targets"] = json!(run.targets);
        }
        described
    };
    json!({ "format": FORMAT, "runs": runs(results).map(describe).collect::<Vec<_>>() })
}

/// What `pfd-bench analyze --json` prints.
pub fn verdicts(cases: &[Analysis]) -> Value {
    json!({ "format": FORMAT, "cases": Vec::from_iter(cases.iter().map(Analysis::json)) })
}

fn known<S: Serializer>(cases: &[Analysis], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(cases.iter().map(Analysis::json))
}

/// The content of `analysis.json`.
#[derive(Serialize, Deserialize)]
pub(super) struct Analyses {
    format: u32,
    #[serde(serialize_with = "known")]
    pub cases: Vec<Analysis>,
    pub details: Vec<Details>,
    pub networks: Vec<NetworkView>,
    /// Absent where there are only the built-in ones of the first release.
    pub metrics: Option<Vec<Metric>>,
}

/// The rest of what is known of a case.
#[derive(Serialize, Deserialize)]
pub(super) struct Details {
    pub runs: usize,
    pub expected: Vec<Expected>,
    pub agent_names: Vec<String>,
}

impl Analyses {
    pub fn of(results: &Results) -> Self {
        let details = |case: &CaseResults| Details {
            runs: case.runs.len(),
            expected: case.expected.clone(),
            agent_names: case.agent_names.clone(),
        };
        let (cases, details) =
            results.cases.iter().map(|case| (case.analysis.clone(), details(case))).unzip();
        Self {
            format: FORMAT,
            cases,
            details,
            networks: results.networks.clone(),
            metrics: Some(results.metrics.clone()),
        }
    }
}

pub(super) fn trajectories(results: &Results, file: &mut dyn Write) -> io::Result<()> {
    let records = runs(results).flat_map(|(_, run)| &run.records);
    let width = records.map(|record| record.theta.len()).max().unwrap_or(0);
    let metrics = results.metrics.iter().map(|metric| metric.name().to_owned());
    let mut csv = header(results, file, "iteration", metrics.chain(coordinates(width)))?;
    for (case, run) in runs(results) {
        let labels = labels(case, run);
        for record in &run.records {
            let metrics = Vec::from_iter(results.metrics.iter().map(|metric| record.get(metric)));
            let theta = Vec::from_iter((0..width).map(|k| record.theta.get(k)));
            csv.serialize((&labels, record.iteration, metrics, theta))?;
        }
    }
    csv.flush()
}

/// There may be millions of rows, so only their text goes through the CSV writer.
pub(super) fn decisions(
    results: &Results,
    elsewhere: &mut dyn Iterator<Item = Option<Rows>>,
    file: &mut dyn Write,
) -> io::Result<()> {
    let width = runs(results).map(|(_, run)| run.decisions.width()).max().unwrap_or(0);
    let named = results.cases.iter().any(|case| !case.agent_names.is_empty());
    let columns = coordinates(width).chain(named.then(|| "agent_name".to_owned()));
    header(results, file, "agent", columns)?.flush()?;
    let mut line = Vec::new();
    for (case, run) in runs(results) {
        let labels = encoded(&labels(case, run))?;
        let lacking = elsewhere.take(if run.decisions.is_empty() { usize::MAX } else { 0 });
        let lacking = lacking.map_while(|piece| piece.map(Cow::Owned));
        let mut agents = 0..;
        for piece in [Cow::Borrowed(&run.decisions)].into_iter().chain(lacking) {
            for (theta, agent) in piece.iter().zip(&mut agents) {
                line.clone_from(&labels);
                line.push(b',');
                line.extend(itoa::Buffer::new().format::<usize>(agent).as_bytes());
                for k in 0..width {
                    line.push(b',');
                    if let Some(&value) = theta.get(k).filter(|value| value.is_finite()) {
                        line.extend(ryu::Buffer::new().format_finite(value).as_bytes());
                    }
                }
                line.extend(named.then_some(b','));
                if let Some(name) = case.agent_names.get(agent) {
                    line.extend(encoded(&[csv_text(name)])?);
                }
                line.push(b'\n');
                file.write_all(&line)?;
            }
        }
    }
    Ok(())
}

fn coordinates(width: usize) -> impl Iterator<Item = String> {
    (0..width).map(|k| format!("theta_{k}"))
}

/// Some cells of a row, quoted where they need it.
fn encoded(cells: &[String]) -> io::Result<Vec<u8>> {
    let mut csv = csv::WriterBuilder::new().buffer_capacity(64).from_writer(Vec::new());
    csv.write_record(cells)?;
    let mut row = csv.into_inner().map_err(|error| error.into_error())?;
    row.pop();
    Ok(row)
}

pub(super) fn runs(results: &Results) -> impl Iterator<Item = (&CaseResults, &Run)> {
    results.cases.iter().flat_map(|case| case.runs.iter().map(move |run| (case, run)))
}

pub(super) fn header<'a>(
    results: &Results,
    file: &'a mut dyn Write,
    index: &str,
    values: impl Iterator<Item = String>,
) -> io::Result<csv::Writer<&'a mut dyn Write>> {
    let mut csv = csv::WriterBuilder::new().has_headers(false).from_writer(file);
    let swept = results.cases.iter().take(1).flat_map(|case| case.case.keys().cloned());
    csv.write_record(swept.chain(["algorithm", "repeat", index].map(String::from)).chain(values))?;
    Ok(csv)
}

/// The cells that tell one run's rows from another's.
pub(super) fn labels(case: &CaseResults, run: &Run) -> Vec<String> {
    let swept =
        case.case.values().map(|value| value.as_str().map_or_else(|| value.to_string(), csv_text));
    swept.chain([csv_text(&run.algorithm), run.repeat.to_string()]).collect()
}

/// Text as a CSV cell that a spreadsheet will not take for a formula.
pub fn csv_text(text: &str) -> String {
    let formula =
        text.trim_start().starts_with(['=', '+', '-', '@']) || text.starts_with(['\t', '\r']);
    if formula { format!("'{text}") } else { text.to_owned() }
}
