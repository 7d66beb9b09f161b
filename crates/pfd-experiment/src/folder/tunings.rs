//! The searches for tuned steps that a folder has seen through, by the identity of their runs.

use std::collections::BTreeMap;

use pfd_analysis::Tuning;
use serde::{Deserialize, Serialize};

use super::Folder;
use super::version::{FORMAT, read_json};
use crate::error::Error;

const FILE: &str = "checkpoints/tuning.json";

#[derive(Serialize, Deserialize)]
struct Stored {
    format: u32,
    searches: BTreeMap<String, Tuning>,
}

impl Folder {
    pub(crate) fn read_tunings(&mut self) -> Result<(), Error> {
        let path = self.path.join(FILE);
        if path.exists() {
            self.tunings = read_json::<Stored>(&path)?.searches;
        }
        Ok(())
    }

    /// Stores these beside those that it was claimed with.
    pub(crate) fn add_tunings(
        &self,
        more: impl Iterator<Item = (String, Tuning)>,
    ) -> Result<(), Error> {
        let searches = self.tunings.clone().into_iter().chain(more).collect();
        self.write_json(FILE, &Stored { format: FORMAT, searches })
    }
}
