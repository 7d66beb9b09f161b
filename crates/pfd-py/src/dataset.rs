//! An experiment's shards and test rows as arrays.

use std::ops::Range;

use numpy::ndarray::Array2;
use numpy::{IntoPyArray, PyArray1, PyArray2};
use pfd_datasets::Examples;
use pfd_experiment::PreparedTable;
use pyo3::prelude::*;

use crate::design::Design;

/// Some rows' features, labels and weights.
type Arrays<'py> =
    (Bound<'py, PyArray2<f64>>, Bound<'py, PyArray1<f64>>, Bound<'py, PyArray1<f64>>);

#[derive(IntoPyObject)]
pub struct Dataset<'py> {
    shards: Vec<Arrays<'py>>,
    test: Arrays<'py>,
    feature_names: Vec<String>,
    has_intercept: bool,
    agent_names: Vec<String>,
    design: Design,
}

impl<'py> Dataset<'py> {
    pub fn new(py: Python<'py>, table: PreparedTable) -> Self {
        let PreparedTable { data, design, agent_names, .. } = table;
        let (train, features) = (&data.train, design.preprocessing.encoder.features());
        let shard = |agent| arrays(py, train.examples(), train.of(agent));
        Self {
            shards: (0..train.agents()).map(shard).collect(),
            test: arrays(py, &data.test, 0..data.test.labels().len()),
            feature_names: features.into_iter().map(|(name, _)| name).collect(),
            has_intercept: data.intercept,
            agent_names,
            design: Design(design),
        }
    }
}

fn arrays<'py>(py: Python<'py>, examples: &Examples, rows: Range<usize>) -> Arrays<'py> {
    let mut features = Array2::zeros((rows.len(), examples.width()));
    let each = features.outer_iter_mut().filter_map(|row| row.into_slice());
    each.zip(rows.clone()).for_each(|(out, row)| examples.write(row, out));
    (
        features.into_pyarray(py),
        PyArray1::from_slice(py, &examples.labels()[rows.clone()]),
        PyArray1::from_iter(py, rows.map(|row| examples.weight(row))),
    )
}
