//! What an experiment says of a log of its users.

use pfd_datasets::log::Shift;

use crate::error::Error;
use crate::experiment::Experiment;
use crate::plan::Plan;

impl Experiment {
    /// How its users move, for [`pfd_datasets::log::Log::read_under`]. It is refused unless their moves
    /// are in proportion to ε and to the deployed weights, in the same way in every case.
    pub fn shift(&self) -> Result<Shift, Error> {
        let shift = || {
            let plan = Plan::unanalysed(self, self.shared())?;
            let mut each =
                plan.cases.iter().map(|case| case.shift()).collect::<Result<Vec<_>, _>>()?;
            each.dedup();
            let complaint = "changes the table's scaling or how its users move, so the log could be read in \
                several ways; set those keys to one value";
            each.pop().filter(|_| each.is_empty()).ok_or_else(|| Error::key("sweep", complaint))
        };
        shift().map_err(|error| self.located(error))
    }
}
