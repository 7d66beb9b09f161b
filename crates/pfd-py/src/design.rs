//! What stands before and after a PyTorch module in a trained model.

use numpy::{PyArray1, PyArray2, PyReadonlyArray2};
use pfd_core::Rows;
use pfd_datasets::{Examples, ModelDesign};
use pyo3::prelude::*;

use crate::error::{Failure, Result};
use crate::experiment::Column;
use crate::model::{Predicted, table, unfit};
use crate::results::array;

/// Of its `network`, only the features and the outputs have a meaning.
#[derive(Debug)]
#[pyclass(frozen, module = "pfd._native")]
pub struct Design(pub ModelDesign);

#[pymethods]
impl Design {
    /// For unpickling, from what [`Self::__getnewargs__`] gave.
    #[new]
    fn from_json(json: &str) -> Result<Self> {
        serde_json::from_str(json).map(Self).map_err(Failure::other)
    }

    fn __getnewargs__(&self) -> Result<(String,)> {
        Ok((serde_json::to_string(&self.0).map_err(Failure::other)?,))
    }

    fn label(&self) -> &str {
        &self.0.preprocessing.label
    }

    fn columns(&self) -> Vec<&str> {
        self.0.preprocessing.encoder.columns.iter().map(|column| &*column.name).collect()
    }

    /// As a JSON list, which keeps their types.
    fn classes(&self) -> String {
        let values = self.0.preprocessing.classes.iter().map(|class| class.value.clone());
        serde_json::Value::from_iter(values).to_string()
    }

    fn threshold(&self) -> f64 {
        self.0.threshold
    }

    fn outputs(&self) -> usize {
        self.0.network.outputs
    }

    /// Each row's features, without an intercept.
    fn encode<'py>(
        &self,
        py: Python<'py>,
        columns: Vec<(String, Column)>,
    ) -> Result<Bound<'py, PyArray2<f64>>> {
        let ModelDesign { network, preprocessing, .. } = &self.0;
        let table = table(&Column::all(columns), preprocessing)?;
        let mut encoded = Rows::zeros(table.rows(), network.features);
        let mut next = 0;
        let add = |batch: &Examples| {
            for row in batch.gather(&Vec::from_iter(0..batch.labels().len())).iter() {
                encoded[next].copy_from_slice(&row[..network.features]);
                next += 1;
            }
            Ok(())
        };
        preprocessing.in_batches(&table, add).map_err(unfit)?;
        Ok(array(py, &encoded))
    }

    /// What the module's `scores` mean.
    fn predict<'py>(&self, py: Python<'py>, scores: PyReadonlyArray2<f64>) -> Predicted<'py> {
        let scores = scores.as_array();
        let scores = Rows::from_fn(scores.nrows(), self.outputs(), |row, k| scores[[row, k]]);
        let found = self.0.predictions(scores, Vec::new());
        let probabilities = found.probabilities.map(|all| array(py, &all));
        (array(py, &found.scores), probabilities, PyArray1::from_vec(py, found.classes))
    }
}
