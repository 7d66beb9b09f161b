//! Results and verdicts as JSON, arrays, text and a report.

use std::path::PathBuf;
use std::sync::Arc;

use indexmap::IndexMap;
use numpy::ndarray::Array2;
use numpy::{IntoPyArray, PyArray1, PyArray2};
use pfd_core::Rows;
use pfd_experiment::folder::{self, Folder};
use pfd_experiment::models::{Choice, Entry, Models, Source};
use pfd_experiment::{Analysis, Metric, Record, Run};
use pfd_report::{LatexTable, Plot, Report, verdict};
use pyo3::prelude::*;
use serde_json::Value;

use crate::error::{Failure, Result};
use crate::model::Model;
use crate::plot;
use crate::worker::{ALL_CORES, Worker};

pub fn array<'py>(py: Python<'py>, rows: &Rows) -> Bound<'py, PyArray2<f64>> {
    Array2::from_shape_fn((rows.len(), rows.width()), |(i, k)| rows[i][k]).into_pyarray(py)
}

/// The parts of a run that its summary leaves out.
#[derive(IntoPyObject)]
struct Arrays<'py> {
    theta: Bound<'py, PyArray1<f64>>,
    decisions: Bound<'py, PyArray2<f64>>,
    trajectory: IndexMap<String, Bound<'py, PyAny>>,
}

impl<'py> Arrays<'py> {
    fn of(py: Python<'py>, run: &Run, metrics: &[Metric]) -> Self {
        let Run { theta, decisions, records, .. } = run;
        let iterations =
            PyArray1::from_iter(py, records.iter().map(|record| record.iteration as i64));
        let mut trajectory = IndexMap::from([("iteration".to_owned(), iterations.into_any())]);
        for metric in metrics {
            if records.iter().any(|record| record.get(metric).is_some()) {
                let values = records.iter().map(|record| record.get(metric).unwrap_or(f64::NAN));
                trajectory.insert(metric.name().into(), PyArray1::from_iter(py, values).into_any());
            }
        }
        if records.iter().any(|record| !record.theta.is_empty()) {
            let coordinate = |record: &Record, k| record.theta.get(k).copied().unwrap_or(f64::NAN);
            let path = Rows::from_fn(records.len(), theta.len(), |t, k| coordinate(&records[t], k));
            trajectory.insert("theta".into(), array(py, &path).into_any());
        }
        Self { theta: PyArray1::from_slice(py, theta), decisions: array(py, decisions), trajectory }
    }
}

fn is_of_run(entry: &Entry) -> bool {
    matches!(entry.source, Source::Run { .. })
}

#[pyclass(frozen)]
#[derive(Debug)]
pub struct Results(Arc<pfd_experiment::Results>);

impl From<pfd_experiment::Results> for Results {
    fn from(results: pfd_experiment::Results) -> Self {
        Self(results.into())
    }
}

#[pymethods]
impl Results {
    #[staticmethod]
    fn load(py: Python, folder: PathBuf) -> Result<Self> {
        Worker::start(1, move |_| Ok(pfd_experiment::Results::load(&folder)?.into()))?.wait(py)
    }

    fn experiment(&self) -> &str {
        &self.0.experiment
    }

    fn summary(&self) -> String {
        folder::summary(&self.0).to_string()
    }

    /// For each case, its agents' names and the arrays of its runs.
    fn cases<'py>(&self, py: Python<'py>) -> Vec<(&[String], Vec<Arrays<'py>>)> {
        let arrays =
            |runs: &[Run]| runs.iter().map(|run| Arrays::of(py, run, &self.0.metrics)).collect();
        self.0.cases.iter().map(|case| (&case.agent_names[..], arrays(&case.runs))).collect()
    }

    fn analyses(&self) -> Analyses {
        let mut models = Models::of(&self.0);
        models.entries.retain(|entry| !is_of_run(entry));
        let cases = self.0.cases.iter().map(|case| case.analysis.clone());
        Analyses::new(&self.0.name, cases.collect(), models)
    }

    /// One for each run.
    fn models(&self) -> Vec<Option<Model>> {
        let mut entries = Models::of(&self.0).entries.into_iter().filter(is_of_run);
        let designs = self.0.cases.iter().flat_map(|case| case.runs.iter().map(|_| &case.design));
        designs
            .map(|design| design.as_ref().and_then(|_| Model::of(&entries.next()?).ok()))
            .collect()
    }

    /// That of the only run, or why it has none.
    fn model(&self) -> Result<Model> {
        Model::of(Models::of(&self.0).choose(&Choice::default())?)
    }

    /// The steps that were tuned, and the warnings of their searches.
    fn tuning_notices(&self) -> (Vec<String>, Vec<String>) {
        let notices = verdict::Notices::of_tuning(&self.0).shortened();
        (notices.chosen, notices.warnings)
    }

    fn failures(&self) -> Vec<String> {
        pfd_report::failures(&self.0)
    }

    fn text(&self) -> String {
        pfd_report::results_text(&self.0)
    }

    fn html(&self, py: Python) -> Result<String> {
        let results = self.0.clone();
        Worker::start(ALL_CORES, move |_| Ok(Report::of(&results)?.html().to_owned()))?.wait(py)
    }

    /// Returns the report's warnings.
    fn save(&self, py: Python, path: PathBuf, report: bool) -> Result<Vec<String>> {
        let results = self.0.clone();
        let save = move |_: &_| {
            let folder = results.save(&path)?;
            if !report {
                return Ok(Vec::new());
            }
            let report = Report::of(&results)?;
            report.save(&folder)?;
            Ok(report.warnings().to_vec())
        };
        Worker::start(ALL_CORES, save)?.wait(py)
    }

    /// One panel as JSON, and warnings.
    fn panel(&self, metric: &str, against: &str) -> Result<(String, Vec<String>)> {
        let Plot { figure, warnings } = Plot::of(&self.0, &[metric], against)?;
        Ok((plot::json(&figure.panels[0]).to_string(), warnings))
    }

    fn save_figure(
        &self,
        py: Python,
        path: PathBuf,
        metrics: Vec<String>,
        against: &str,
        width: Option<&str>,
    ) -> Result<Vec<String>> {
        let metrics = Vec::from_iter(metrics.iter().map(String::as_str));
        let width = width.map(str::parse).transpose()?;
        let plot = Plot::of(&self.0, &metrics, against)?;
        Ok(py.detach(|| plot.save(&path, width))?)
    }

    fn latex(&self, columns: Vec<String>, width: &str) -> Result<(String, Vec<String>)> {
        let LatexTable { text, warnings } = self.latex_table(&columns, width)?;
        Ok((text, warnings))
    }

    fn save_table(&self, path: PathBuf, columns: Vec<String>, width: &str) -> Result<Vec<String>> {
        let table = self.latex_table(&columns, width)?;
        table.save(&path)?;
        Ok(table.warnings)
    }
}

impl Results {
    fn latex_table(&self, columns: &[String], width: &str) -> Result<LatexTable> {
        let columns = Vec::from_iter(columns.iter().map(String::as_str));
        Ok(LatexTable::of(&self.0, &columns, width.parse()?)?)
    }
}

#[pyclass(frozen, module = "pfd._native")]
#[derive(Debug)]
pub struct Analyses {
    name: String,
    cases: Arc<[Analysis]>,
    models: Arc<Models>,
}

impl Analyses {
    pub fn new(name: &str, cases: Vec<Analysis>, models: Models) -> Self {
        Self { name: name.to_owned(), cases: cases.into(), models: models.into() }
    }

    fn report(&self, py: Python) -> Result<Report> {
        let (name, cases, models) = (self.name.clone(), self.cases.clone(), self.models.clone());
        Worker::start(1, move |_| Ok(Report::of_analyses_and_models(&name, &cases, &models)?))?
            .wait(py)
    }
}

#[pymethods]
impl Analyses {
    /// For unpickling, from what [`Self::__getnewargs__`] gave.
    #[new]
    #[pyo3(signature = (name, json, models=None))]
    fn from_json(name: &str, json: &str, models: Option<&str>) -> Result<Self> {
        let mut verdicts: Value = serde_json::from_str(json).map_err(Failure::other)?;
        Ok(Self::new(
            name,
            serde_json::from_value(verdicts["cases"].take()).map_err(Failure::other)?,
            models.map(Models::parse).transpose()?.unwrap_or_default(),
        ))
    }

    fn __getnewargs__(&self) -> Result<(&str, String, String)> {
        Ok((&self.name, self.json(), serde_json::to_string(&*self.models).map_err(Failure::other)?))
    }

    /// For each case, the models at the points that it has.
    fn models(&self) -> Vec<IndexMap<String, Model>> {
        let mut each = Vec::from_iter(self.cases.iter().map(|_| IndexMap::new()));
        for entry in &self.models.entries {
            if let (Source::Analysis { point }, Ok(model)) = (&entry.source, Model::of(entry))
                && let Some(case) = each.get_mut(entry.position)
            {
                case.insert(point.to_string(), model);
            }
        }
        each
    }

    /// That at a point of the only case, or why it has none.
    fn model(&self, point: &str) -> Result<Model> {
        Model::of(self.models.choose(&Choice { point: Some(point.parse()?), ..Choice::default() })?)
    }

    fn json(&self) -> String {
        folder::verdicts(&self.cases).to_string()
    }

    fn text(&self) -> String {
        verdict::text(&self.cases)
    }

    fn html(&self, py: Python) -> Result<String> {
        Ok(self.report(py)?.html().to_owned())
    }

    fn save(&self, py: Python, path: PathBuf) -> Result<()> {
        let folder = Folder::of_analyses(&path, &self.name, &self.cases, &self.models)?;
        Ok(self.report(py)?.save(&folder)?)
    }
}
