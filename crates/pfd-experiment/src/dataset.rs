//! The rows that an experiment's runs use.

use std::sync::Arc;

use pfd_datasets::{Dataset, ModelDesign};
use pfd_registry::{MEMORY_VARIABLE, memory_limit};

use crate::error::Error;
use crate::experiment::Experiment;
use crate::plan::Plan;

/// A table as runs see it, before any user reacts.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PreparedTable {
    /// The shards and the test rows.
    pub data: Arc<Dataset>,
    /// The names of the features and of the classes, and how other tables are encoded.
    pub design: ModelDesign,
    /// The name of each shard's agent, if they have names.
    pub agent_names: Vec<String>,
}

impl PreparedTable {
    /// Refuses rows that are too many to be written out in full, as sparse ones may be.
    pub fn check_dense_size(&self) -> Result<(), Error> {
        let (train, test) = (self.data.train.examples(), &self.data.test);
        let numbers = (train.labels().len() + test.labels().len()) as f64 * train.width() as f64;
        let [needed, limit] = [8.0 * numbers, memory_limit()?].map(|b| b / f64::from(1 << 30));
        if needed > limit {
            return Err(Error::Input(format!(
                "as dense arrays these rows need {needed:.3} GiB of memory, and the limit is {limit} GiB; \
                 use fewer rows or columns, or raise {MEMORY_VARIABLE}"
            )));
        }
        Ok(())
    }
}

impl Experiment {
    /// The shards and the test rows of its runs, which must be the same in all cases of a sweep.
    pub fn dataset(&self) -> Result<PreparedTable, Error> {
        let plan = Plan::unanalysed(self, self.shared()).map_err(|error| self.located(error))?;
        let of_case = |case: &pfd_registry::case::Case| {
            let (problem, inputs) = (&case.problem, &self.inputs);
            Some(PreparedTable {
                data: problem.dataset()?,
                design: problem.design(inputs).or(problem.design_around_own_model(inputs))?,
                agent_names: case.mixing.agents().names.to_vec(),
            })
        };
        let no_table = || {
            let complaint = "must be \"table\", with simulated users, to have shards";
            self.located(Error::key("problem.kind", complaint))
        };
        let mut each = plan.cases.iter().map(|case| of_case(case).ok_or_else(no_table));
        let first = each.next().ok_or_else(no_table)??;
        for other in each {
            let PreparedTable { data, agent_names, .. } = other?;
            let is_same = Arc::ptr_eq(&data, &first.data) || data == first.data;
            if !is_same || agent_names != first.agent_names {
                let complaint = "gives its cases different shards; set those keys to one value";
                return Err(Error::key("sweep", complaint));
            }
        }
        Ok(first)
    }
}
