//! The user's method, as Rust calls it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use numpy::PyUntypedArrayMethods;
use pfd_algo::mixer::Mixer;
use pfd_algo::update::UpdateFunction;
use pfd_algo::{Costs, Error};
use pfd_core::Rows;
use pfd_experiment::registry::OwnMethod;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::caller;
use crate::error::InputError;
use crate::round::{self, Round};

/// A `function(theta, gradient, round)`.
#[derive(Clone)]
pub struct Method(Arc<Function>);

struct Function {
    name: String,
    code: String,
    python: Py<PyAny>,
    has_failed: AtomicBool,
}

impl Method {
    pub fn new(name: String, code: String, python: Py<PyAny>) -> Self {
        Self(Function { name, code, python, has_failed: false.into() }.into())
    }

    fn checked<T>(&self, outcome: Result<T, String>) -> Result<T, Error> {
        let outcome = outcome.inspect_err(|_| self.0.has_failed.store(true, SeqCst));
        Ok(outcome.map_err(pfd_core::Error::Failed)?)
    }

    /// One iteration. An exception learns where it came from.
    fn apply(
        &self,
        (shown, round): (&Bound<Round>, &pfd_algo::Round),
        gradient: &Rows,
        theta: &mut Rows,
    ) -> PyResult<Costs> {
        caller::tick(shown.py())?;
        shown.get().begin(round);
        let when = || format!("at iteration {}", round.iteration);
        self.call(shown, gradient, theta)
            .map_err(|error| self.placed(shown.py(), error, &when()))?;
        Ok(shown.get().sent())
    }

    fn call(&self, round: &Bound<Round>, gradient: &Rows, theta: &mut Rows) -> PyResult<()> {
        let (py, shape) = (round.py(), [theta.len(), theta.width()]);
        let arguments =
            (round::copy(py, theta, &shape)?, round::copy(py, gradient, &shape)?, round);
        let next = self.0.python.bind(py).call1(arguments)?;
        let next = round::numbers(&next, "the next θ, which the method returns,")?;
        if next.shape() != shape && (next.shape() != [shape[0]] || shape[1] != 1) {
            return Err(InputError::new_err(format!(
                "the method must return the next θ in the shape ({}, {}), one row an agent, not {}",
                shape[0],
                shape[1],
                next.getattr("shape")?
            )));
        }
        round::read(next.as_slice()?, theta);
        Ok(())
    }

    fn placed(&self, py: Python, error: PyErr, when: &str) -> PyErr {
        let note = format!("pfd: in the method `{}`, {when}", self.0.name);
        _ = error.value(py).call_method1("add_note", (note,));
        error
    }
}

impl OwnMethod for Method {
    fn name(&self) -> &str {
        &self.0.name
    }

    fn code(&self) -> &str {
        &self.0.code
    }

    fn start(&self, mixer: Box<dyn Mixer + Send>) -> Box<dyn UpdateFunction> {
        Box::new(Run { method: self.clone(), mixer: Some(mixer), round: None })
    }

    fn host(&self, work: &mut (dyn FnMut() + Send)) {
        caller::borrow_thread(work);
    }

    fn has_failed(&self) -> bool {
        self.0.has_failed.load(SeqCst)
    }
}

/// One run. Many are set up that never begin, so Python hears of it only when it is first used.
struct Run {
    method: Method,
    /// Until `round` takes it.
    mixer: Option<Box<dyn Mixer + Send>>,
    round: Option<Arc<Py<Round>>>,
}

impl Run {
    fn round(&mut self) -> Result<Arc<Py<Round>>, Error> {
        if let Some(mixer) = self.mixer.take() {
            self.round = caller::call(|py| Py::new(py, Round::new(py, mixer))).ok().map(Arc::new);
        }
        self.method.checked(self.round.clone().ok_or_else(|| "the method could not begin".into()))
    }
}

impl UpdateFunction for Run {
    fn apply(
        &mut self,
        round: &pfd_algo::Round,
        gradient: &Rows,
        theta: &mut Rows,
    ) -> Result<Costs, Error> {
        let shown = self.round()?;
        if caller::is_here() {
            let apply = |py: Python| self.method.apply((shown.bind(py), round), gradient, theta);
            return self.method.checked(caller::call_here(apply));
        }
        let (method, round) = (self.method.clone(), *round);
        let (gradient, mut next) = (gradient.clone(), theta.clone());
        let (sent, next) = self.method.checked(caller::call(move |py| {
            Ok((method.apply((shown.bind(py), &round), &gradient, &mut next)?, next))
        }))?;
        *theta = next;
        Ok(sent)
    }

    fn save(&mut self) -> Result<Vec<u8>, Error> {
        let (method, round) = (self.method.clone(), self.round()?);
        self.method.checked(caller::call(move |py| {
            let saved = py.import("pfd._memory")?.call_method1("save", (&round.get().memory,));
            let saved = saved.map_err(|error| method.placed(py, error, "between iterations"))?;
            Ok(saved.cast::<PyBytes>()?.as_bytes().to_vec())
        }))
    }

    fn restore(&mut self, memory: &[u8]) -> Result<(), Error> {
        let (saved, round) = (memory.to_vec(), self.round()?);
        self.method.checked(caller::call(move |py| {
            let arguments = (&round.get().memory, PyBytes::new(py, &saved));
            py.import("pfd._memory")?.call_method1("restore", arguments).map(drop)
        }))
    }
}
