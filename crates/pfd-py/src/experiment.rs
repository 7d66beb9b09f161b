//! An experiment, from its keys to its run.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use indexmap::IndexMap;
use numpy::PyReadonlyArray1;
use pfd_datasets::LabelType;
use pfd_datasets::read::Cells;
use pfd_experiment::folder::RunMetadata;
use pfd_experiment::{Analysis, Error};
use pfd_graph::Network;
use pfd_report::Report;
use pfd_report::verdict::Notices;
use pyo3::prelude::*;
use toml::{Table, Value};

use crate::dataset::Dataset;
use crate::design::Design;
use crate::error::Result;
use crate::method::Method;
use crate::module;
use crate::own::OwnWorld;
use crate::results::{Analyses, Results};
use crate::worker::{ALL_CORES, Worker};
use crate::world::{self, PythonWorld};

/// The value of a key. The order matters, since Python's `True` is an integer and 1 a float.
#[derive(FromPyObject)]
enum Plain {
    Flag(bool),
    Whole(i64),
    Number(f64),
    Text(String),
    Table(IndexMap<String, Plain>),
    List(Vec<Plain>),
}

impl From<Plain> for Value {
    fn from(plain: Plain) -> Self {
        match plain {
            Plain::Flag(flag) => flag.into(),
            Plain::Whole(whole) => whole.into(),
            Plain::Number(number) => number.into(),
            Plain::Text(text) => text.into(),
            Plain::Table(keys) => table(keys).into(),
            Plain::List(items) => items.into(),
        }
    }
}

fn table(keys: IndexMap<String, Plain>) -> Table {
    keys.into_iter().map(|(key, value)| (key, value.into())).collect()
}

#[derive(FromPyObject)]
pub enum Column<'py> {
    Numbers(PyReadonlyArray1<'py, f64>),
    /// The cells, and whether they stand for categories.
    Text(Vec<String>, bool),
    /// The number of rows, and the rows and values of the listed cells.
    Sparse(usize, PyReadonlyArray1<'py, usize>, PyReadonlyArray1<'py, f64>),
}

impl Column<'_> {
    pub fn all(columns: Vec<(String, Self)>) -> Vec<(String, Cells)> {
        columns.into_iter().map(|(name, cells)| (name, cells.into())).collect()
    }
}

impl From<Column<'_>> for Cells {
    fn from(column: Column) -> Self {
        match column {
            Column::Numbers(cells) => Self::Numbers(cells.as_array().to_vec()),
            Column::Text(cells, false) => Self::Text(cells),
            Column::Text(cells, true) => Self::Categories(cells),
            Column::Sparse(rows, places, values) => {
                let listed = places.as_array().into_iter().zip(values.as_array());
                Self::Sparse { rows, listed: listed.map(|(&row, &value)| (row, value)).collect() }
            }
        }
    }
}

#[pyclass]
#[derive(Debug)]
pub struct Experiment(pub pfd_experiment::Experiment);

#[pymethods]
impl Experiment {
    /// A file or a preset, or else nothing but defaults.
    #[new]
    fn new(source: Option<PathBuf>) -> Result<Self> {
        Ok(Self(match source {
            Some(source) => pfd_experiment::Experiment::open(source)?,
            None => pfd_experiment::Experiment::parse("experiment", "")?,
        }))
    }

    fn update(&mut self, keys: IndexMap<String, Plain>) {
        self.0.update(table(keys));
    }

    fn set_table(&mut self, columns: Vec<(String, Column)>) {
        self.0.set_table(Column::all(columns));
    }

    fn set_types(&mut self, types: Vec<(usize, String)>) {
        let named = |name: &str| match name {
            "whole" => LabelType::Whole,
            "real" => LabelType::Real,
            "truth" => LabelType::Truth,
            _ => LabelType::Text,
        };
        self.0.set_types(types.iter().map(|(column, name)| (*column, named(name))).collect());
    }

    fn set_test_table(&mut self, columns: Vec<(String, Column)>) {
        self.0.set_test_table(Column::all(columns));
    }

    fn set_observed(&mut self) {
        self.0.set_observed();
    }

    fn set_network(
        &mut self,
        names: Vec<String>,
        links: Vec<(usize, usize)>,
        directed: bool,
    ) -> Result<()> {
        let (edges, arcs) = if directed { (Vec::new(), links) } else { (links, Vec::new()) };
        self.0.set_network(Network::from_arcs(names, edges, arcs).map_err(Error::from)?);
        Ok(())
    }

    fn set_matrix(&mut self, names: Option<Vec<String>>, rows: Vec<Vec<f64>>) {
        self.0.set_named_matrix(names, rows);
    }

    fn set_world(&mut self, probes: Py<PyAny>, has_loss: bool, has_gradient: bool) {
        self.0.set_world(PythonWorld::new(probes, has_loss, has_gradient));
    }

    fn set_model(&mut self, module: Py<PyAny>) {
        self.0.set_model(module::Object::new(module));
    }

    fn add_metric(&mut self, name: &str, function: Py<PyAny>) -> Result<()> {
        Ok(self.0.add_metric(world::metric(name, function))?)
    }

    fn add_method(&mut self, name: String, code: String, function: Py<PyAny>) {
        self.0.add_method(Method::new(name, code, function));
    }

    fn dataset<'py>(&self, py: Python<'py>) -> Result<Dataset<'py>> {
        let experiment = self.0.clone();
        let table = Worker::start(ALL_CORES, move |_| Ok(experiment.dataset()?))?.wait(py)?;
        table.check_dense_size()?;
        Ok(Dataset::new(py, table))
    }

    fn plan(&self, py: Python, threads: usize) -> Result<Plan> {
        let (experiment, began) = (self.0.clone(), Instant::now());
        let plan =
            Worker::start(threads, move |control| Ok(experiment.plan_under(control)?))?.wait(py)?;
        Ok(Plan { plan: plan.into(), threads, began })
    }

    fn analyze(&self, py: Python, threads: usize) -> Result<Analyses> {
        let experiment = self.0.clone();
        let analyze = move |control: &_| {
            let (cases, models) = experiment.analyze_with_models(false, control)?;
            Ok(Analyses::new(experiment.name(), cases, models))
        };
        Worker::start(threads, analyze)?.wait(py)
    }

    /// `progress` gets the share that is done of any search for tuned steps.
    #[pyo3(signature = (threads, progress=None))]
    fn own_world(
        &self,
        py: Python,
        threads: usize,
        progress: Option<Bound<PyAny>>,
    ) -> Result<OwnWorld> {
        let experiment = self.0.clone();
        Worker::start(threads, move |control| Ok(experiment.own_world_under(control)?.into()))?
            .watch(py, progress.as_ref())
    }
}

/// What the command line says before a run: the notes, and the warnings.
pub fn notices(analyses: &[Analysis], said: Vec<String>) -> (Vec<String>, Vec<String>) {
    let Notices { notes, warnings, chosen } = Notices::of(analyses).shortened();
    ([said, chosen].concat(), [notes, warnings].concat())
}

#[derive(Debug)]
#[pyclass(frozen)]
pub struct Plan {
    plan: Arc<pfd_experiment::Plan>,
    threads: usize,
    began: Instant,
}

#[pymethods]
impl Plan {
    fn notices(&self) -> (Vec<String>, Vec<String>) {
        notices(self.plan.analyses(), self.plan.notes())
    }

    fn designs(&self) -> Vec<Design> {
        self.plan.designs_around_own_model().into_iter().map(Design).collect()
    }

    fn run(
        &self,
        py: Python,
        out: Option<PathBuf>,
        progress: Option<Bound<PyAny>>,
    ) -> Result<(Results, Vec<String>)> {
        let (plan, began) = (self.plan.clone(), self.began);
        let claimed = Arc::new(OnceLock::new());
        let shared = claimed.clone();
        let mut worker = Worker::start(self.threads, move |control| {
            control.expect(plan.work());
            let Some(out) = out else { return Ok((plan.run(control)?, Vec::new())) };
            let folder = plan.claim(&out)?;
            let folder = shared.get_or_init(|| folder);
            let results = plan.run_in(folder, control)?;
            RunMetadata::since(began, vec![plan.agents()]).save(folder)?;
            let report = Report::of(&results)?;
            report.save(folder)?;
            Ok((results, report.warnings().to_vec()))
        })?;
        let tell =
            |share: f64| progress.as_ref().map_or(Ok(()), |call| call.call1((share,)).map(drop));
        let outcome = worker.watch(py, progress.as_ref());
        // After Ctrl-C the runs save their state, and the folder is unlocked before Python goes on.
        let finished = worker.finish(py);
        claimed.get().inspect(|folder| folder.release());
        finished?;
        let (results, warnings) = outcome?;
        tell(1.0)?;
        Ok((results.into(), warnings))
    }
}
