//! What a case says of a log of its users.

use pfd_datasets::log::Shift;

use super::built::Case;
use crate::error::Error;
use crate::problems::table::BuiltTable;

impl Case {
    /// How its users move, if a log can show their ε.
    pub fn shift(&self) -> Result<Shift, Error> {
        let Some(table) = self.problem.downcast_ref::<BuiltTable>() else {
            let complaint =
                "is not \"table\", so it gives a log no names or units; leave the experiment out";
            return Err(Error::key("problem.kind", complaint));
        };
        let own_row =
            "to estimate ε, which takes each user to react to the θ in the same row of the log";
        if self.settings.response.inertia > 0.0 {
            return Err(Error::key("response.inertia", format!("must be 0 {own_row}")));
        }
        if self.exposure.is_some() {
            return Err(Error::key("response.exposure", format!("must be \"own\" {own_row}")));
        }
        table.shift()
    }
}
