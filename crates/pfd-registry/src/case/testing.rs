//! A case's decisions on its test rows, if its problem is a table.

use pfd_analysis::Assessment;
use pfd_core::Rows;
use pfd_datasets::Performance;

use super::built::Case;
use crate::metric::MetricEntry;
use crate::problems::table::BuiltTable;

impl Case {
    /// What the test metrics of a record share. On a large table it may come from only some agents.
    pub fn performance(&self, decisions: &Rows) -> Option<Performance> {
        self.problem.downcast_ref::<BuiltTable>()?.early_performance(decisions)
    }

    /// The test metrics among `metrics` in full, for each agent and group, and what the reaction does.
    pub fn assess(
        &self,
        decisions: &Rows,
        static_point: Option<&[f64]>,
        metrics: &[MetricEntry],
    ) -> Option<Assessment> {
        let table = self.problem.downcast_ref::<BuiltTable>()?;
        Some(table.assess(decisions, static_point, metrics, self.mixing.agents().names))
    }
}
