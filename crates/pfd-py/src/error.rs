//! Errors as the exceptions of `pfd.errors`, with the messages of the command line.

use pyo3::{PyErr, import_exception};

import_exception!(pfd.errors, Error);
import_exception!(pfd.errors, InputError);

/// What `?` turns any error of this module into, on its way to Python.
#[derive(Debug)]
pub struct Failure(PyErr);

pub type Result<T> = std::result::Result<T, Failure>;

impl Failure {
    pub fn other(cause: impl ToString) -> Self {
        Self(Error::new_err(cause.to_string()))
    }
}

impl From<Failure> for PyErr {
    fn from(failure: Failure) -> Self {
        failure.0
    }
}

impl From<PyErr> for Failure {
    fn from(error: PyErr) -> Self {
        Self(error)
    }
}

impl From<pfd_experiment::Error> for Failure {
    fn from(error: pfd_experiment::Error) -> Self {
        if error.is_bad_input() {
            Self(InputError::new_err(error.to_string()))
        } else {
            Self::other(error)
        }
    }
}

impl From<pfd_report::Error> for Failure {
    fn from(error: pfd_report::Error) -> Self {
        if error.is_bad_input() {
            Self(InputError::new_err(error.to_string()))
        } else {
            Self::other(error)
        }
    }
}
