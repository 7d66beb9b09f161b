//! A trained model, and the encoding of the rows that a `Stepwise` observes.

use std::path::PathBuf;
use std::sync::Arc;

use numpy::{PyArray1, PyArray2};
use pfd_core::Rows;
use pfd_datasets::read::{Cells, Reading};
use pfd_datasets::{ModelDesign, Preprocessing, Table, TrainedModel};
use pfd_experiment::Error;
use pfd_experiment::models::{Choice, Entry, Models};
use pfd_experiment::registry::memory_limit;
use pyo3::prelude::*;

use crate::error::{Failure, Result};
use crate::experiment::Column;
use crate::results::array;

#[derive(Debug)]
#[pyclass(frozen, module = "pfd._native")]
pub struct Model {
    entry: Entry,
    trained: TrainedModel,
}

/// For each row its scores, its probabilities if there are any, and the position of its class.
pub type Predicted<'py> =
    (Bound<'py, PyArray2<f64>>, Option<Bound<'py, PyArray2<f64>>>, Bound<'py, PyArray1<usize>>);

/// Each feature's name and its coefficient in every score, and then the intercepts.
type Linear = (Vec<(String, Vec<f64>)>, Vec<f64>);

impl Model {
    pub fn of(entry: &Entry) -> Result<Self> {
        Ok(Self { trained: entry.trained()?, entry: entry.clone() })
    }

    fn preprocessing(&self) -> &Preprocessing {
        &self.entry.design.preprocessing
    }
}

#[pymethods]
impl Model {
    /// For unpickling, from what [`Self::__getnewargs__`] gave.
    #[new]
    fn from_json(json: &str) -> Result<Self> {
        Self::of(Models::parse(json)?.choose(&Choice::default())?)
    }

    fn __getnewargs__(&self) -> Result<(String,)> {
        Ok((self.json()?,))
    }

    #[staticmethod]
    fn load(
        path: PathBuf,
        case: Vec<(String, String)>,
        algorithm: Option<String>,
        repeat: Option<u64>,
        point: Option<&str>,
    ) -> Result<Self> {
        let choice = Choice { case, algorithm, repeat, point: point.map(str::parse).transpose()? };
        Self::of(Models::load(&path)?.choose(&choice)?)
    }

    fn json(&self) -> Result<String> {
        let only = Models { entries: vec![self.entry.clone()] };
        serde_json::to_string_pretty(&only).map_err(Failure::other)
    }

    fn label(&self) -> &str {
        &self.preprocessing().label
    }

    fn columns(&self) -> Vec<&str> {
        self.preprocessing().encoder.columns.iter().map(|column| &*column.name).collect()
    }

    /// As a JSON list, which keeps their types.
    fn classes(&self) -> String {
        let values = self.preprocessing().classes.iter().map(|class| class.value.clone());
        serde_json::Value::from_iter(values).to_string()
    }

    fn threshold(&self) -> f64 {
        self.entry.design.threshold
    }

    fn theta(&self) -> &[f64] {
        self.trained.theta()
    }

    fn coefficients(&self) -> Option<Linear> {
        self.trained.coefficients().map(|linear| (linear.features, linear.intercepts))
    }

    fn predict<'py>(
        &self,
        py: Python<'py>,
        columns: Vec<(String, Column)>,
    ) -> Result<Predicted<'py>> {
        let columns = Column::all(columns);
        let predictions = py.detach(|| {
            let table = table(&columns, self.preprocessing())?;
            self.trained.predict(&table).map_err(unfit)
        })?;
        let probabilities = predictions.probabilities.map(|all| array(py, &all));
        Ok((
            array(py, &predictions.scores),
            probabilities,
            PyArray1::from_vec(py, predictions.classes),
        ))
    }
}

#[derive(Debug)]
#[pyclass(frozen)]
pub struct Encoder(pub Arc<ModelDesign>);

#[pymethods]
impl Encoder {
    /// Those that a sample needs, with the label last.
    fn columns(&self) -> Vec<&str> {
        let Preprocessing { encoder, label, .. } = &self.0.preprocessing;
        encoder.columns.iter().map(|column| &*column.name).chain([&**label]).collect()
    }

    /// The rows that have a label, each as its features and then that label.
    fn samples<'py>(
        &self,
        py: Python<'py>,
        columns: Vec<(String, Column)>,
    ) -> Result<Bound<'py, PyArray2<f64>>> {
        let preprocessing = &self.0.preprocessing;
        let table = table(&Column::all(columns), preprocessing)?;
        let examples = preprocessing.examples(&table).map_err(unfit)?;
        let labels = examples.labels();
        let x = examples.gather(&Vec::from_iter(0..labels.len()));
        let entry = |row: usize, k: usize| x[row].get(k).copied().unwrap_or(labels[row]);
        Ok(array(py, &Rows::from_fn(x.len(), x.width() + 1, entry)))
    }
}

pub fn table(
    columns: &[(String, Cells)],
    preprocessing: &Preprocessing,
) -> std::result::Result<Table, Error> {
    let reading = Reading { memory: Some(memory_limit()? as usize), ..Reading::default() };
    Table::read_columns(columns, &preprocessing.reading(reading)).map_err(unfit)
}

pub fn unfit(cause: impl std::fmt::Display) -> Error {
    Error::Input(format!("cannot use the table: {cause}"))
}
