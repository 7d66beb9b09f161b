//! What a method's function is told of an iteration, and its way to the network.

use std::sync::{Mutex, MutexGuard, PoisonError};

use numpy::ndarray::ArrayViewD;
use numpy::{
    PyArrayDyn, PyArrayMethods, PyReadonlyArrayDyn, PyUntypedArray, PyUntypedArrayMethods,
    ToPyArray,
};
use pfd_algo::Costs;
use pfd_algo::mixer::Mixer;
use pfd_core::Rows;
use pfd_core::kernel::PaddedMut;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use rand::Rng;

use crate::error::{Failure, InputError};

/// The child of an iteration's key that seeds `rng`. No sample is drawn from it.
const RNG: u64 = u64::MAX - 7;
/// Up to here a float holds every whole number.
const MOST_BITS: f64 = (1u64 << 53) as f64;

/// One iteration, as a method's function sees it.
#[pyclass(frozen, module = "pfd")]
pub struct Round {
    /// A dict that lasts from one iteration to the next. It is empty at the start of each repeat.
    #[pyo3(get)]
    pub memory: Py<PyDict>,
    agents: usize,
    /// Never locked while Python runs, since that could wait for a thread that waits for the lock.
    state: Mutex<State>,
}

struct State {
    mixer: Box<dyn Mixer + Send>,
    iteration: u64,
    step: f64,
    seed: u64,
    rng: Option<Py<PyAny>>,
    sent: Costs,
    /// The values to mix and their outcome, kept for the next message of the same width.
    buffers: Option<[Rows; 2]>,
}

impl Round {
    pub fn new(py: Python, mixer: Box<dyn Mixer + Send>) -> Self {
        let (agents, (sent, buffers)) = (mixer.agents(), Default::default());
        let state = State { mixer, iteration: 0, step: 0.0, seed: 0, rng: None, sent, buffers };
        Self { memory: PyDict::new(py).unbind(), agents, state: state.into() }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn begin(&self, round: &pfd_algo::Round) {
        let mut state = self.state();
        state.mixer.begin(round);
        (state.iteration, state.step) = (round.iteration, round.step);
        (state.seed, state.sent) = (round.key.child(RNG).stream(0).next_u64(), Costs::default());
        let used = state.rng.take();
        drop(state);
        drop(used);
    }

    /// The messages since [`Self::begin`].
    pub fn sent(&self) -> Costs {
        self.state().sent
    }
}

#[pymethods]
impl Round {
    /// t, from 1.
    #[getter]
    fn iteration(&self) -> u64 {
        self.state().iteration
    }

    /// The step size of this iteration.
    #[getter]
    fn step(&self) -> f64 {
        self.state().step
    }

    /// A NumPy generator whose draws depend on the seed, the repeat and the iteration alone.
    #[getter]
    fn rng(&self, py: Python) -> PyResult<Py<PyAny>> {
        if let Some(rng) = &self.state().rng {
            return Ok(rng.clone_ref(py));
        }
        let seed = self.state().seed;
        let rng = py.import("numpy.random")?.call_method1("default_rng", (seed,))?.unbind();
        Ok(self.state().rng.get_or_insert(rng).clone_ref(py))
    }

    /// This iteration's W times `values`, which have one row an agent. It counts one message of
    /// `bits` on each live link; by default 64 for each number of a row.
    #[pyo3(signature = (values, bits = None))]
    fn mix<'py>(
        &self,
        values: &Bound<'py, PyAny>,
        bits: Option<&Bound<'py, PyAny>>,
    ) -> PyResult<Bound<'py, PyArrayDyn<f64>>> {
        let values = numbers(values, "the values for `mix`")?;
        let (shape, agents) = (values.shape(), self.agents);
        if shape.first() != Some(&agents) {
            return Err(InputError::new_err(format!(
                "the values for `mix` must have one row for each of the {agents} agents, but have the shape {}",
                values.getattr("shape")?
            )));
        }
        let width = values.len() / agents;
        let bits = bits.map_or(Ok(Costs::BITS_PER_NUMBER * width as u64), message_size)?;

        let mut state = self.state();
        let [mut own, mut heard] = match state.buffers.take() {
            Some(buffers) if buffers[0].width() == width => buffers,
            _ => [(); 2].map(|()| Rows::zeros(agents, width)),
        };
        read(values.as_slice()?, &mut own);
        // The mixer takes 0 times what was there, which for NaN is not 0.
        heard.padded_mut().fill(0.0);
        state.mixer.mix(&own, 0.0, &mut heard);
        let messages = state.mixer.messages();
        state.sent += Costs { messages, bits: bits.saturating_mul(messages), ..Costs::default() };
        drop(state);

        let mixed = copy(values.py(), &heard, shape);
        self.state().buffers = Some([own, heard]);
        mixed
    }
}

fn message_size(bits: &Bound<PyAny>) -> PyResult<u64> {
    match bits.extract::<f64>() {
        Ok(size) if (0.0..=MOST_BITS).contains(&size) => Ok(size.ceil() as u64),
        _ => Err(InputError::new_err(format!(
            "`bits` must be one number from 0 to 2⁵³, the size of one message, not {}",
            bits.repr()?
        ))),
    }
}

/// Anything numeric as floats in the order of their rows. Only what is not that yet passes through Python.
pub fn numbers<'py>(
    given: &Bound<'py, PyAny>,
    what: &str,
) -> PyResult<PyReadonlyArrayDyn<'py, f64>> {
    if given.is_exact_instance_of::<PyUntypedArray>()
        && let Ok(array) = given.cast::<PyArrayDyn<f64>>()
        && array.is_c_contiguous()
        && array.is_aligned()
    {
        return Ok(array.try_readonly()?);
    }
    let converted = given.py().import("pfd._method")?.call_method1("numbers", (given, what))?;
    converted.extract()
}

/// A new array of a `shape` with as many numbers, which nothing else refers to.
pub fn copy<'py>(
    py: Python<'py>,
    rows: &Rows,
    shape: &[usize],
) -> PyResult<Bound<'py, PyArrayDyn<f64>>> {
    if rows.stride() == rows.width() {
        let numbers = &rows.padded()[..rows.len() * rows.width()];
        return Ok(ArrayViewD::from_shape(shape, numbers).map_err(Failure::other)?.to_pyarray(py));
    }
    let array = PyArrayDyn::zeros(py, shape, false);
    let mut numbers = array.readwrite();
    let each = numbers.as_slice_mut()?.chunks_exact_mut(rows.width().max(1));
    each.zip(rows.iter()).for_each(|(numbers, row)| numbers.copy_from_slice(row));
    Ok(array)
}

/// Fills `rows` with as many `numbers`.
pub fn read(numbers: &[f64], rows: &mut Rows) {
    let width = rows.width().max(1);
    if rows.stride() == width {
        return rows.padded_mut()[..numbers.len()].copy_from_slice(numbers);
    }
    rows.iter_mut()
        .zip(numbers.chunks_exact(width))
        .for_each(|(row, own)| row.copy_from_slice(own));
}
