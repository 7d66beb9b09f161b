//! The user's PyTorch module, as Rust calls it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use numpy::ndarray::{Array2, Array3, ArrayView2};
use numpy::{IntoPyArray, PyReadonlyArray1, PyReadonlyArray2, PyReadonlyArray3};
use pfd_core::random::Stream;
use pfd_core::{Error, ForwardPass, Model, Rows, Vectorized};
use pfd_experiment::registry::{BuiltModel, ModelShape, OwnModel};
use pyo3::prelude::*;

use crate::caller;

/// An object of `_torch.py`. After one exception, no object of the same module is called again.
#[derive(Clone)]
pub struct Object {
    python: Arc<Py<PyAny>>,
    has_failed: Arc<AtomicBool>,
}

impl Object {
    /// A `Module`.
    pub fn new(python: Py<PyAny>) -> Self {
        Self { python: python.into(), has_failed: Arc::default() }
    }

    fn sibling(&self, python: Py<PyAny>) -> Self {
        Self { python: python.into(), has_failed: self.has_failed.clone() }
    }

    fn call<T: Send + 'static>(
        &self,
        function: impl FnOnce(&Bound<PyAny>) -> PyResult<T> + Send + 'static,
    ) -> Result<T, Error> {
        if self.has_failed() {
            return Err(Error::Failed("the module has raised an exception".into()));
        }
        let python = self.python.clone();
        let outcome = caller::call(move |py| function(python.bind(py)));
        outcome.inspect_err(|_| self.has_failed.store(true, SeqCst)).map_err(Error::Failed)
    }
}

impl OwnModel for Object {
    fn build(&self, shape: ModelShape) -> Result<BuiltModel, String> {
        let checked = self.call(move |module| {
            let function = module
                .call_method1("function", (shape.features, shape.outputs, shape.has_classes))?;
            let start =
                function.getattr("start")?.extract::<PyReadonlyArray1<f64>>()?.as_array().to_vec();
            let is_penalised = function.getattr("is_penalised")?.extract()?;
            Ok((
                function.getattr("identity")?.extract::<Vec<u8>>()?,
                start,
                is_penalised,
                function.unbind(),
            ))
        });
        let (identity, start, is_penalised, function) =
            checked.map_err(|error| error.to_string())?;
        let model = Function { object: self.sibling(function), shape, start, is_penalised };
        Ok(BuiltModel { model: Arc::new(model), identity })
    }

    fn has_failed(&self) -> bool {
        self.has_failed.load(SeqCst)
    }
}

/// A `CheckedFunction`: the module on the rows of one table, without their intercept.
struct Function {
    object: Object,
    shape: ModelShape,
    start: Vec<f64>,
    is_penalised: Vec<bool>,
}

impl Function {
    /// Calls the `method` of one θ, its rows and their slopes, which returns a matrix, and fills that to `width`.
    fn matrix(
        &self,
        method: &'static str,
        theta: &[f64],
        [x, slopes]: [&Rows; 2],
        width: usize,
    ) -> Result<Rows, Error> {
        let (theta, x) = (theta.to_vec(), array(x, self.shape.features));
        let slopes = array(slopes, slopes.width());
        self.object.call(move |function| {
            let py = function.py();
            let arguments = (theta.into_pyarray(py), x.into_pyarray(py), slopes.into_pyarray(py));
            let found: PyReadonlyArray2<f64> =
                function.call_method1(method, arguments)?.extract()?;
            Ok(rows(found.as_array(), found.as_array().nrows(), width))
        })
    }
}

impl Model for Function {
    fn dimension(&self) -> usize {
        self.start.len()
    }

    fn inputs(&self) -> usize {
        self.shape.inputs
    }

    fn outputs(&self) -> usize {
        self.shape.outputs
    }

    fn is_penalised(&self, k: usize) -> bool {
        self.is_penalised[k]
    }

    fn start(&self, _: &mut Stream) -> Result<Vec<f64>, Error> {
        Ok(self.start.clone())
    }

    fn scores(&self, theta: &[f64], x: &Rows) -> Result<Rows, Error> {
        if x.is_empty() {
            return Ok(Rows::zeros(0, self.outputs()));
        }
        let (theta, x, outputs) = (theta.to_vec(), array(x, self.shape.features), self.outputs());
        self.object.call(move |function| {
            let arguments = (theta.into_pyarray(function.py()), x.into_pyarray(function.py()));
            let found: PyReadonlyArray2<f64> =
                function.call_method1("scores", arguments)?.extract()?;
            Ok(rows(found.as_array(), found.as_array().nrows(), outputs))
        })
    }

    fn gradient(&self, theta: &[f64], x: &Rows, slopes: &Rows) -> Result<Vec<f64>, Error> {
        if x.is_empty() {
            return Ok(vec![0.0; theta.len()]);
        }
        Ok(self.matrix("gradient", theta, [x, slopes], theta.len())?[0].to_vec())
    }

    fn input_gradients(&self, theta: &[f64], x: &Rows, slopes: &Rows) -> Result<Rows, Error> {
        if x.is_empty() {
            return Ok(x.zeros_like());
        }
        self.matrix("input_gradients", theta, [x, slopes], x.width())
    }

    fn vectorized(&self) -> Option<&dyn Vectorized> {
        Some(self)
    }
}

impl Vectorized for Function {
    fn forward(&self, theta: &[&[f64]], x: &[&Rows]) -> Result<Box<dyn ForwardPass>, Error> {
        let (shape, lengths) = (self.shape, Vec::from_iter(x.iter().map(|x| x.len())));
        let theta = Array2::from_shape_fn((theta.len(), self.dimension()), |(i, k)| theta[i][k]);
        // A short batch is filled up with its first row, which the module is sure to take.
        let x = stacked(x, shape.features, |x, k| x.iter().next().map_or(0.0, |first| first[k]));
        let (pass, scores) = self.object.call(move |function| {
            let arguments = (theta.into_pyarray(function.py()), x.into_pyarray(function.py()));
            let pass = function.call_method1("forward", arguments)?;
            let scores = unstacked(&pass.getattr("scores")?.extract()?, &lengths, shape.outputs);
            Ok((pass.unbind(), scores))
        })?;
        Ok(Box::new(Pass { object: self.object.sibling(pass), shape, scores }))
    }
}

/// A `Pass`, which holds PyTorch's graph.
struct Pass {
    object: Object,
    shape: ModelShape,
    scores: Vec<Rows>,
}

impl ForwardPass for Pass {
    fn scores(&self) -> &[Rows] {
        &self.scores
    }

    fn gradients(&self, slopes: &[Rows]) -> Result<Vec<Vec<f64>>, Error> {
        let slopes = stacked(&Vec::from_iter(slopes), self.shape.outputs, |_, _| 0.0);
        self.object.call(move |pass| {
            let found = pass.call_method1("gradients", (slopes.into_pyarray(pass.py()),))?;
            let found: PyReadonlyArray2<f64> = found.extract()?;
            Ok(found.as_array().outer_iter().map(|gradient| gradient.to_vec()).collect())
        })
    }

    fn input_jacobians(&self) -> Result<Vec<Rows>, Error> {
        let ModelShape { inputs, outputs, .. } = self.shape;
        let lengths = Vec::from_iter(self.scores.iter().map(Rows::len));
        self.object.call(move |pass| {
            let found = pass.call_method1("input_jacobians", (inputs,))?;
            Ok(unstacked(&found.extract()?, &lengths, outputs * inputs))
        })
    }
}

/// The first `width` columns.
fn array(rows: &Rows, width: usize) -> Array2<f64> {
    Array2::from_shape_fn((rows.len(), width), |(i, k)| rows[i][k])
}

/// The first `len` rows, with zeros up to `width`.
fn rows(matrix: ArrayView2<f64>, len: usize, width: usize) -> Rows {
    Rows::from_fn(len, width, |i, k| matrix.get((i, k)).copied().unwrap_or(0.0))
}

/// The first `width` columns of all `batches`, which get rows of `filler` to be equally long.
fn stacked(batches: &[&Rows], width: usize, filler: impl Fn(&Rows, usize) -> f64) -> Array3<f64> {
    let longest = batches.iter().map(|batch| batch.len()).max().unwrap_or(0);
    Array3::from_shape_fn((batches.len(), longest, width), |(agent, i, k)| {
        let batch = batches[agent];
        if i < batch.len() { batch[i][k] } else { filler(batch, k) }
    })
}

fn unstacked(all: &PyReadonlyArray3<f64>, lengths: &[usize], width: usize) -> Vec<Rows> {
    all.as_array().outer_iter().zip(lengths).map(|(batch, &len)| rows(batch, len, width)).collect()
}
