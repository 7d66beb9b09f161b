//! `pfd._native`: `pfd-experiment` and `pfd-report` in Python's types.
//!
//! It only converts and waits. What users call is the package in `python/pfd`.

mod caller;
mod dataset;
mod design;
mod error;
mod experiment;
mod method;
mod model;
mod module;
mod own;
mod plot;
mod results;
mod round;
mod sensitivity;
mod worker;
mod world;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::design::Design;
    #[pymodule_export]
    use crate::experiment::{Experiment, Plan};
    #[pymodule_export]
    use crate::model::{Encoder, Model};
    #[pymodule_export]
    use crate::own::OwnWorld;
    #[pymodule_export]
    use crate::results::{Analyses, Results};
    #[pymodule_export]
    use crate::round::Round;
    #[pymodule_export]
    use crate::sensitivity::estimate_sensitivity;
}
