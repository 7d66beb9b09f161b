//! Finding and taking the folder of a plan.

mod rebuild;

use std::cmp::Reverse;
use std::fs;
use std::path::Path;

use crate::error::Error;
use crate::folder::{Folder, MANIFEST, Manifest, admitted, overspent};
use crate::plan::Plan;

impl Plan {
    /// Takes a folder for [`Self::run_in`]: a new one, or one whose runs are all among this plan's,
    /// with sound checkpoints that are no further than it goes.
    pub fn claim(&self, path: &Path) -> Result<Folder, Error> {
        let text = self.filled.to_string();
        let mut folder =
            Folder::take(path, self.experiment.name(), (&text, self.origin()), Some(self))?;
        folder.read_tunings()?;
        let mut held = None;
        for series in &self.origin().series {
            for repeat in 0..series.repeats {
                let Some((saved, _)) = folder.recall(&series.run_name(repeat))? else { continue };
                if let Some(key) = series.budget.exceeded_by(saved.costs) {
                    let why = overspent(key);
                    return Err(Error::OtherExperiment { path: path.to_owned(), why });
                }
                held = held.max(Some(saved.iteration).filter(|&at| at > series.iterations));
                folder.steps.entry(series.identity.clone()).or_insert(saved.step);
            }
        }
        held.map_or(Ok(folder), |held| Err(Error::AlreadyLonger { path: path.to_owned(), held }))
    }

    /// [`Self::claim`] on the folder in `parent` that has most of this plan's runs and no others,
    /// or else on a new one, called [`Self::folder_name`] if that is free.
    pub fn claim_under(&self, parent: &Path) -> Result<Folder, Error> {
        let (text, origin, own) = (self.filled.to_string(), self.origin(), self.folder_name());
        let entries = fs::read_dir(parent).into_iter().flatten().flatten();
        let mut candidates = Vec::new();
        for path in entries.map(|entry| entry.path()).filter(|path| self.could_name(path)) {
            // Looked at without the lock, which would turn away a process that starts there now.
            let held = match Manifest::read(&path) {
                Ok(Some(held)) => held,
                Err(error) if path.ends_with(&own) => return Err(error),
                _ => continue,
            };
            let is_same = origin.has_fingerprint(&held.fingerprint);
            if let Ok(held) = admitted(&path, held, (&text, origin), Some(self)) {
                let runs: u64 = held.series.iter().map(|series| series.repeats).sum();
                candidates.push((Reverse((is_same, runs, held.saved_iterations)), path));
            }
        }
        candidates.sort();
        for (Reverse((is_same, ..)), path) in candidates {
            match self.claim(&path) {
                Err(Error::AlreadyLonger { .. } | Error::OtherExperiment { .. }) => {}
                Err(Error::InUse { .. }) if !is_same => {}
                claimed => return claimed,
            }
        }
        let longer = format!("{own}-{}", self.iterations());
        let numbered = (2..).map(|number| format!("{longer}-{number}"));
        let mut paths = [own, longer.clone()].into_iter().chain(numbered).map(|at| parent.join(at));
        let free = paths.find(|path| !path.join(MANIFEST).exists());
        self.claim(&free.unwrap_or_default())
    }

    /// Whether `path` ends in `NAME-HASH`, with or without more after it, for some hash.
    fn could_name(&self, path: &Path) -> bool {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let rest =
            name.strip_prefix(self.experiment.name()).and_then(|rest| rest.strip_prefix('-'));
        let hash = rest.and_then(|rest| rest.split('-').next());
        hash.is_some_and(|hash| hash.len() == 8 && hash.bytes().all(|c| c.is_ascii_hexdigit()))
    }
}
