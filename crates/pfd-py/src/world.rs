//! The user's world and metrics, as Rust calls them.

use std::sync::Arc;

use numpy::{PyReadonlyArray1, PyReadonlyArray2};
use pfd_core::Rows;
use pfd_experiment::registry::OwnMetric;
use pfd_experiment::world::{Answer, Error, Question, Samples, Scores, Scoring, World};
use pyo3::prelude::*;
use rand::Rng;

use crate::caller::call;
use crate::error::Failure;
use crate::results::array;

/// A `Probes` of `_probes.py`, which holds the loops over the draws.
pub struct PythonWorld {
    probes: Arc<Py<PyAny>>,
    scoring: Scoring,
}

impl PythonWorld {
    pub fn new(probes: Py<PyAny>, has_loss: bool, has_gradient: bool) -> Self {
        let scoring = match (has_loss, has_gradient) {
            (false, false) => Scoring::None,
            (false, true) => Scoring::Gradients,
            (true, false) => Scoring::Losses,
            (true, true) => Scoring::GradientsAndLosses,
        };
        Self { probes: probes.into(), scoring }
    }
}

#[derive(FromPyObject)]
enum Reply<'py> {
    Scores(Vec<PyReadonlyArray2<'py, f64>>, PyReadonlyArray1<'py, f64>),
    /// All numbers, the length of a sample, and the size of each batch.
    Samples(PyReadonlyArray1<'py, f64>, usize, PyReadonlyArray1<'py, usize>),
}

impl World for PythonWorld {
    fn answer(&self, question: &Question) -> Result<Answer, Error> {
        let Question { key, draws, bounds, .. } = *question;
        let (probes, names) = (self.probes.clone(), question.agent_names.to_vec());
        let (deployed, points) = (question.deployed.clone(), question.gradients_at.to_vec());
        let losses_at = question.losses_at.cloned();
        let scores_itself = self.scoring != Scoring::None;
        let answer = call(move |py| {
            let draws = (array(py, &deployed), key.stream(0).next_u64(), draws, names);
            let reply = if scores_itself {
                let points = Vec::from_iter(points.iter().map(|rows| array(py, rows)));
                let losses_at = losses_at.map(|rows| array(py, &rows));
                let bounds = (bounds.lower(), bounds.upper());
                probes.call_method1(py, "scores", (draws, points, losses_at, bounds))?
            } else {
                probes.call_method1(py, "samples", (draws,))?
            };
            if reply.is_none(py) {
                return Ok(Answer::Scores(undefined(&deployed, points.len())));
            }
            Ok(match reply.extract(py)? {
                Reply::Scores(gradients, losses) => Answer::Scores(Scores {
                    gradients: gradients.iter().map(rows).collect(),
                    losses: losses.as_array().to_vec(),
                    samples: 0,
                }),
                Reply::Samples(values, length, sizes) => Answer::Samples(
                    Samples::new(values.as_array().to_vec(), length, sizes.as_array().to_vec())
                        .map_err(Failure::other)?,
                ),
            })
        });
        Ok(answer.map_err(pfd_core::Error::Failed)?)
    }

    fn scoring(&self) -> Scoring {
        self.scoring
    }
}

fn rows(matrix: &PyReadonlyArray2<f64>) -> Rows {
    let matrix = matrix.as_array();
    Rows::from_fn(matrix.nrows(), matrix.ncols(), |i, k| matrix[[i, k]])
}

fn undefined(deployed: &Rows, points: usize) -> Scores {
    let unknown = Rows::from_fn(deployed.len(), deployed.width(), |_, _| f64::NAN);
    Scores { gradients: vec![unknown; points], losses: vec![f64::NAN; deployed.len()], samples: 0 }
}

/// The metric whose value is the float that `function(decisions)` returns.
pub fn metric(name: &str, function: Py<PyAny>) -> OwnMetric {
    let function = Arc::new(function);
    OwnMetric::new(name, move |decisions| {
        let (function, decisions) = (function.clone(), decisions.clone());
        call(move |py| function.call1(py, (array(py, &decisions),))?.extract(py))
    })
}
