//! Reading each table once, and preparing it once for each way that some case asks for.

use std::fmt::Display;
use std::fs::{self, File};
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use pfd_datasets::read::{self, AbridgedTable, Reading};
use pfd_datasets::{Dataset, Partition, Preparation, PreprocessingReport, Table};

use super::digest;
use super::keys::{Source, TableSpec};
use crate::error::Error;
use crate::shared::{MEMORY_VARIABLE, NOT_GIVEN, Shared, memory_limit};

/// The bytes of the smallest file that processes divide. A smaller one takes less memory than MPI does,
/// and its analysis is quicker without messages.
const LEAST_DIVIDED: u64 = 4_000_000;

/// A table made ready for learning, and what became of its columns.
#[derive(Clone)]
pub(crate) struct Prepared {
    pub data: Arc<Dataset>,
    pub report: Arc<PreprocessingReport>,
    /// Each agent's training rows, which a rank that lets go of the rows must still know.
    pub shard_sizes: Arc<[f64]>,
    /// What those rows count for together.
    shard_weights: Arc<[f64]>,
    pub digest: Arc<OnceLock<[u8; 32]>>,
}

impl Prepared {
    /// What each agent counts for: the total weight of its rows if it `weighs_rows`, and else their mean.
    pub fn agent_weights(&self, weighs_rows: bool) -> Vec<f64> {
        let each = self.shard_weights.iter().zip(&*self.shard_sizes);
        each.map(|(total, rows)| if weighs_rows { *total } else { total / rows }).collect()
    }

    /// Without the rows of other agents than these.
    pub fn for_agents(&self, agents: Range<usize>) -> Self {
        Self { data: self.data.for_agents(agents).into(), ..self.clone() }
    }

    /// The hash of the rows, and of who has which.
    pub fn digest(&self) -> &[u8] {
        self.digest.get_or_init(|| digest::of(&self.data, &self.report))
    }

    /// The hash of what all processes know who divide the rows.
    pub fn common_digest(&self) -> [u8; 32] {
        digest::common(&self.data, &self.report)
    }
}

impl TableSpec {
    pub fn table(&self, shared: &Shared) -> Result<Arc<Table>, Error> {
        let memory = Some(memory_limit()? as usize);
        let limited = |reading: &Reading| Reading { memory, ..reading.clone() };
        let refusal = |cause| match (&cause, &self.source) {
            (read::Error::Memory(_), _) => too_large(cause),
            (_, Source::File(path, _)) => Error::reading(path, cause),
            _ => Error::Input(format!("cannot use the table: {cause}")),
        };
        shared.get(self.source.clone(), |source| match source {
            Source::BuiltIn => Ok(Table::spambase()),
            Source::TwoHalves => {
                let text = format!("half,y\n{}", "first,1\nsecond,-1\n".repeat(100));
                Table::read(text.as_bytes(), &Reading::default()).map_err(refusal)
            }
            Source::Memory(reading) => {
                let columns = shared
                    .inputs
                    .table
                    .as_ref()
                    .ok_or_else(|| Error::key("problem.source", NOT_GIVEN))?;
                Table::read_columns(columns, &limited(reading)).map_err(refusal)
            }
            Source::File(path, reading) => {
                let file = File::open(path).map_err(|cause| Error::reading(path, cause))?;
                Table::read(file, &limited(reading)).map_err(refusal)
            }
        })
    }

    /// The table without its plain numbers, if processes are to divide it.
    fn abridged(&self, shared: &Shared) -> Result<Arc<Option<AbridgedTable>>, Error> {
        let suits = shared.peers.is_some()
            && self.test_source.is_none()
            && !self.is_observed
            && !self.model.is_own
            && !self.response.needs_all_rows();
        let Source::File(path, reading) = &self.source else { return Ok(Arc::default()) };
        let is_large = |file: fs::Metadata| file.is_file() && file.len() >= LEAST_DIVIDED;
        if !(suits && fs::metadata(path).is_ok_and(is_large)) {
            return Ok(Arc::default());
        }
        let reading = Reading { memory: Some(memory_limit()? as usize), ..reading.clone() };
        shared.get((self.source.clone(), self.preparation.clone()), |(_, preparation)| {
            AbridgedTable::read(path, &reading, preparation).map_err(|cause| match cause {
                read::Error::Memory(_) => too_large(cause),
                _ => Error::reading(path, cause),
            })
        })
    }

    /// The values of the partition's column; none under any other partition.
    pub fn groups(&self, shared: &Shared) -> Result<Arc<Vec<String>>, Error> {
        let Partition::Column(column) = &self.preparation.partition else {
            return Ok(Arc::default());
        };
        let key = (self.source.clone(), self.preparation.clone());
        shared.get(key, |_| match &*self.abridged(shared)? {
            Some(table) => Ok(table.groups(column, &self.preparation)?),
            None => Ok(self.table(shared)?.groups(column, &self.preparation)?),
        })
    }

    /// For a network of so many `agents`, whose `nodes` may have names.
    pub fn prepare(
        &self,
        shared: &Shared,
        agents: usize,
        nodes: Option<&[String]>,
        seed: u64,
    ) -> Result<Arc<Prepared>, Error> {
        let memory = Some(memory_limit()? as usize);
        let mut preparation = Preparation { agents, seed, memory, ..self.preparation.clone() };
        if let Partition::Column(_) = preparation.partition {
            preparation.agent_names = nodes.unwrap_or_default().to_vec();
        }
        let abridged = self.abridged(shared)?;
        let key = (self.source.clone(), self.test_source.clone(), abridged.is_some(), preparation);
        shared.get(key, |(.., preparation)| {
            let refusal = |cause| match cause {
                pfd_datasets::Error::Memory { .. } => too_large(cause),
                _ => cause.into(),
            };
            let (data, report) = match (&*abridged, shared.peers.clone()) {
                (Some(table), Some(peers)) => {
                    table.prepare_part(preparation, peers).map_err(refusal)?
                }
                _ => self.prepare_tables(shared, preparation, refusal)?,
            };
            let train = data.train.outline();
            let shard_sizes = train.sizes().into_iter().map(|rows| rows as f64).collect();
            let weight = |agent| train.examples().weight_of(train.of(agent));
            Ok(Prepared {
                shard_weights: (0..agents).map(weight).collect(),
                data: data.into(),
                report: report.into(),
                shard_sizes,
                digest: Arc::default(),
            })
        })
    }
}

fn too_large(cause: impl Display) -> Error {
    Error::Input(format!("{cause}; use fewer rows or columns, or raise {MEMORY_VARIABLE}"))
}
