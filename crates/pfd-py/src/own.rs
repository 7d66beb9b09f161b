//! The runs in a world of the user's own. Python's loop drives them, each by its position.

use std::sync::{Mutex, TryLockError};

use numpy::{PyArray2, PyReadonlyArray2, PyReadonlyArray3};
use pfd_experiment::{Analysis, OwnRun};
use pyo3::prelude::*;

use crate::caller::with_exceptions;
use crate::error::{Failure, Result};
use crate::experiment::notices;
use crate::model::Encoder;
use crate::results::{Results, array};

/// Every agent's samples, one a row.
#[derive(FromPyObject)]
enum Batches<'py> {
    Even(PyReadonlyArray3<'py, f64>),
    Ragged(Vec<PyReadonlyArray2<'py, f64>>),
}

/// Every agent's gradient. Rows of unequal length are passed on, so that the error can name the agent.
#[derive(FromPyObject)]
enum Gradients<'py> {
    Even(PyReadonlyArray2<'py, f64>),
    Ragged(Vec<Vec<f64>>),
}

/// Python may use an object from any thread, hence the lock.
#[derive(Debug)]
#[pyclass(frozen)]
pub struct OwnWorld(Mutex<pfd_experiment::OwnWorld>);

impl From<pfd_experiment::OwnWorld> for OwnWorld {
    fn from(world: pfd_experiment::OwnWorld) -> Self {
        Self(world.into())
    }
}

impl OwnWorld {
    /// It does not wait for the lock, whose holder may be in a function of the user's and need the GIL.
    fn locked<T>(&self, act: impl FnOnce(&mut pfd_experiment::OwnWorld) -> T) -> Result<T> {
        let mut world = match self.0.try_lock() {
            Ok(world) => world,
            Err(TryLockError::Poisoned(poisoned)) => poisoned.into_inner(),
            Err(TryLockError::WouldBlock) => {
                return Err(Failure::other(
                    "a learner cannot be used while its metrics are measured",
                ));
            }
        };
        with_exceptions(|| act(&mut world))
    }

    fn with<T>(&self, run: usize, act: impl FnOnce(&mut OwnRun) -> T) -> Result<T> {
        self.locked(|world| act(&mut world.runs_mut()[run]))
    }
}

#[pymethods]
impl OwnWorld {
    fn __len__(&self) -> Result<usize> {
        self.locked(|world| world.runs().len())
    }

    fn notices(&self) -> Result<(Vec<String>, Vec<String>)> {
        self.locked(|world| {
            notices(world.analyses(), Analysis::notes_of(world.analyses()).into_iter().collect())
        })
    }

    fn encoder(&self) -> Result<Option<Encoder>> {
        self.locked(|world| world.designs().pop().flatten().map(Encoder))
    }

    fn seed(&self, run: usize) -> Result<[u64; 2]> {
        self.with(run, |run| run.seed())
    }

    fn agent_names(&self, run: usize) -> Result<Option<Vec<String>>> {
        self.with(run, |run| run.agent_names().map(Vec::from))
    }

    fn bounds(&self, run: usize) -> Result<(f64, f64)> {
        self.with(run, |run| (run.bounds().lower(), run.bounds().upper()))
    }

    fn asks_world(&self, run: usize) -> Result<bool> {
        self.with(run, |run| run.asks_world())
    }

    fn iteration(&self, run: usize) -> Result<u64> {
        self.with(run, |run| run.iteration())
    }

    fn progress(&self, run: usize) -> Result<f64> {
        self.with(run, |run| run.progress())
    }

    fn is_done(&self, run: usize) -> Result<bool> {
        self.with(run, |run| run.is_done())
    }

    fn deployed<'py>(&self, py: Python<'py>, run: usize) -> Result<Bound<'py, PyArray2<f64>>> {
        Ok(array(py, &self.with(run, |run| run.deployed().clone())?))
    }

    fn decisions<'py>(&self, py: Python<'py>, run: usize) -> Result<Bound<'py, PyArray2<f64>>> {
        Ok(array(py, &self.with(run, |run| run.decisions().clone())?))
    }

    fn theta(&self, run: usize) -> Result<Vec<f64>> {
        self.with(run, |run| run.decisions().mean())
    }

    fn observe(&self, run: usize, batches: Batches) -> Result<()> {
        let each: Vec<_> = match &batches {
            Batches::Even(all) => all.as_array().into_outer_iter().collect(),
            Batches::Ragged(each) => each.iter().map(|batch| batch.as_array()).collect(),
        };
        let batches = each.iter().map(|batch| batch.outer_iter().map(|z| z.to_vec()));
        Ok(self.with(run, |run| run.observe(batches))??)
    }

    fn descend(&self, run: usize, gradients: Gradients) -> Result<()> {
        let gradients: Vec<_> = match gradients {
            Gradients::Even(all) => all.as_array().outer_iter().map(|row| row.to_vec()).collect(),
            Gradients::Ragged(each) => each,
        };
        Ok(self.with(run, |run| run.descend(gradients))??)
    }

    fn advance(&self, run: usize, iterations: u64) -> Result<()> {
        Ok(self.with(run, |run| run.advance(iterations))??)
    }

    fn fail(&self, run: usize, reason: String) -> Result<()> {
        self.with(run, |run| run.fail(reason))
    }

    fn checkpoint(&self, run: usize) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.with(run, |run| run.checkpoint(&mut bytes))?.map_err(Failure::other)?;
        Ok(bytes)
    }

    fn restore(&self, run: usize, checkpoint: &[u8]) -> Result<()> {
        Ok(self.with(run, |run| run.restore(checkpoint))??)
    }

    fn results(&self) -> Result<Results> {
        self.locked(|world| world.results().into())
    }
}
