//! The results folder.
//!
//! A folder holds the runs that its manifest lists, and belongs to one process at a time.
//! Every file is written under another name and then renamed, so a crash leaves it whole or absent.

mod checkpoint;
pub(crate) mod format_1;
mod groups;
mod load;
mod lock;
mod manifest;
mod metadata;
mod tables;
mod tunings;
mod version;

use std::collections::{BTreeMap, HashMap};
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

pub(crate) use checkpoint::{Checkpoint, Pieces, SavedState};
use format_1::Rebuild;
use lock::{DRAFTS, Lock};
pub(crate) use manifest::{MANIFEST, Manifest, overspent};
pub use metadata::RunMetadata;
use pfd_core::Rows;
use pfd_registry::keys;
use serde::Serialize;
pub use tables::{csv_text, summary, verdicts};
pub use version::FORMAT;

use crate::models::Models;
use crate::{Analysis, Error, Origin, Results, Step, Tuning};

/// A results folder, locked against other processes for as long as this value lives.
#[derive(Debug)]
pub struct Folder {
    path: PathBuf,
    manifest: Manifest,
    /// `None` on a rank that has joined the one with the lock.
    lock: Option<Lock>,
    /// The step in the checkpoints of each identity.
    pub(crate) steps: HashMap<String, Option<Step>>,
    /// The search behind the step of each identity that has a tuned one.
    pub(crate) tunings: BTreeMap<String, Tuning>,
}

impl Folder {
    /// Takes a folder that is new, empty, or was taken for the same `purpose`, such as "paper".
    pub fn claim(path: &Path, name: &str, purpose: &str) -> Result<Self, Error> {
        Self::take(
            path,
            name,
            ("", &Origin { fingerprint: purpose.into(), ..Origin::default() }),
            None,
        )
    }

    /// Writes `analysis.json` and any `model.json` to a folder that is new or holds an analysis.
    pub fn of_analyses(
        path: &Path,
        name: &str,
        cases: &[Analysis],
        models: &Models,
    ) -> Result<Self, Error> {
        let folder = Self::claim(path, name, "analysis")?;
        folder.write_json("analysis.json", &verdicts(cases))?;
        models.save(&folder).map(|()| folder)
    }

    /// Takes a folder for an experiment file and its runs, unless that would lose what it holds.
    pub(crate) fn take(
        path: &Path,
        name: &str,
        (experiment, origin): (&str, &Origin),
        plan: Option<&dyn Rebuild>,
    ) -> Result<Self, Error> {
        let refuse = |why: &str| {
            Err(Error::Input(format!("{} {why}; choose another folder", path.display())))
        };
        if path.is_file() {
            return refuse("is a file");
        }
        fs::create_dir_all(path).map_err(|cause| Error::writing(path, cause))?;
        let entries = fs::read_dir(path).map_err(|cause| Error::reading(path, cause))?;
        // Hidden files are those of file managers and version control, or ours from a crash at the very start.
        let visible =
            entries.flatten().any(|entry| !entry.file_name().to_string_lossy().starts_with('.'));
        if visible && !path.join(MANIFEST).exists() {
            return refuse("holds files that pfd did not write");
        }
        let wanted = Manifest::new(name, experiment, origin);
        let mut folder = Self::new(path, wanted.clone(), Some(Lock::take(path)?));
        if let Some(held) = Manifest::read(path)? {
            folder.manifest = admitted(path, held.clone(), (experiment, origin), plan)?;
            if held.series != folder.manifest.series {
                folder.convert(&held.fingerprint)?;
            }
        }
        if folder.manifest.saved_iterations == 0 {
            folder.manifest = wanted;
            folder.write_json(MANIFEST, &folder.manifest)?;
        }
        Ok(folder)
    }

    fn new(path: &Path, manifest: Manifest, lock: Option<Lock>) -> Self {
        Self {
            path: path.to_owned(),
            manifest,
            lock,
            steps: HashMap::new(),
            tunings: BTreeMap::new(),
        }
    }

    /// Takes a folder that pfd wrote, whatever it holds.
    pub fn open(path: &Path) -> Result<Self, Error> {
        Ok(Self::new(path, Manifest::required(path)?, Some(Lock::take(path)?)))
    }

    /// The hash by which another rank recognises this folder.
    pub(crate) fn fingerprint(&self) -> &str {
        &self.manifest.fingerprint
    }

    /// Enters a folder that rank 0 has claimed, to keep the checkpoints of this rank's runs there.
    pub(crate) fn join(path: &Path, fingerprint: &str) -> Result<Self, Error> {
        let manifest = Manifest::read(path)?.filter(|manifest| manifest.fingerprint == fingerprint);
        let manifest = manifest.ok_or_else(|| {
            Error::Input(format!(
                "{} is not the folder that rank 0 sees; choose one on a shared file system with --out",
                path.display()
            ))
        })?;
        Ok(Self::new(path, manifest, None))
    }

    /// Unlocks it now, for a caller who will not wait for work that still holds this value. That
    /// work can write nothing more.
    pub fn release(&self) {
        self.lock.iter().for_each(Lock::release);
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Writes one file, whole or not at all.
    pub fn write(&self, name: &str, bytes: &[u8]) -> Result<(), Error> {
        self.write_with(name, |file| file.write_all(bytes))
    }

    /// Writes one JSON file likewise.
    pub fn write_json(&self, name: &str, value: &impl Serialize) -> Result<(), Error> {
        self.write_with(name, |file| {
            serde_json::to_writer_pretty(&mut *file, value)?;
            writeln!(file)
        })
    }

    /// Writes everything but the report, and the summary last of it.
    pub(crate) fn save(&self, results: &Results) -> Result<(), Error> {
        self.save_with(results, &mut std::iter::empty())
    }

    /// For each run that lacks its decisions, `elsewhere` gives them some agents at a time, and then `None`.
    pub(crate) fn save_with(
        &self,
        results: &Results,
        elsewhere: &mut dyn Iterator<Item = Option<Rows>>,
    ) -> Result<(), Error> {
        self.write("experiment.toml", results.experiment.as_bytes())?;
        self.write_json("analysis.json", &tables::Analyses::of(results))?;
        self.write_with("trajectories.csv", |file| tables::trajectories(results, file))?;
        self.write_with("decisions.csv", |file| tables::decisions(results, elsewhere, file))?;
        if groups::exist(results) {
            self.write_with(groups::GROUPS, |file| groups::write(results, file))?;
        }
        Models::of(results).save(self)?;
        self.write_json("summary.json", &summary(results))?;
        let mut manifest = Manifest::new(&results.name, &results.experiment, &results.origin);
        manifest.saved_iterations = results.origin.iterations;
        self.write_json(MANIFEST, &manifest)
    }

    pub(crate) fn store(
        &self,
        run: &str,
        checkpoint: Checkpoint,
        state: Pieces,
    ) -> Result<(), Error> {
        self.write_with(&checkpoint::file_name(run), |file| checkpoint.write_with(run, state, file))
    }

    /// `None` if the run has not been saved yet.
    pub(crate) fn recall(&self, run: &str) -> Result<Option<(Checkpoint, SavedState)>, Error> {
        Checkpoint::open(&self.path, run, run)
    }

    pub(crate) fn unusable(&self, run: &str, why: &str) -> Error {
        Error::Checkpoint { path: Checkpoint::path(&self.path, run), why: why.to_owned() }
    }

    /// Renames the checkpoints of format 1 with the hash `former`, whose runs the manifest
    /// lists. The old ones go last, so a crash loses none.
    fn convert(&self, former: &str) -> Result<(), Error> {
        let file = self.manifest.experiment.parse().unwrap_or_default();
        let cases = crate::sweep::cases(&file)?.into_iter().enumerate();
        let places = cases
            .flat_map(|(case, (_, file))| (0..keys::algorithms(&file)).map(move |k| (case, k)));
        let mut converted = Vec::new();
        for ((case, algorithm), series) in places.zip(&self.manifest.series) {
            for repeat in 0..series.repeats {
                let name = format_1::run_name(case, algorithm, repeat);
                if let Some(saved) =
                    Checkpoint::load(&self.path, &name, &format!("{former}/{name}"))?
                {
                    self.store(&series.run_name(repeat), saved, &mut std::iter::empty())?;
                    converted.push(name);
                }
            }
        }
        self.write_json(MANIFEST, &self.manifest)?;
        converted.iter().for_each(|name| _ = fs::remove_file(Checkpoint::path(&self.path, name)));
        Ok(())
    }

    fn write_with(
        &self,
        name: &str,
        fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), Error> {
        if self.lock.as_ref().is_some_and(Lock::is_released) {
            return Err(Error::Interrupted);
        }
        let path = self.path.join(name);
        let write = || {
            fs::create_dir_all(path.parent().unwrap_or(&self.path))?;
            // Created by hand, since tempfile's own files are private to the user.
            let mut draft = tempfile::Builder::new()
                .make_in(self.path.join(DRAFTS), |path| File::create_new(path))?;
            let mut buffer = BufWriter::with_capacity(1 << 16, draft.as_file_mut());
            fill(&mut buffer)?;
            buffer.into_inner()?.sync_all()?;
            draft.persist(&path)?;
            io::Result::Ok(())
        };
        write().map_err(|cause| Error::writing(&path, cause))
    }
}

/// The `held` manifest in the present format, if this experiment may take its folder.
pub(crate) fn admitted(
    path: &Path,
    mut held: Manifest,
    (experiment, origin): (&str, &Origin),
    plan: Option<&dyn Rebuild>,
) -> Result<Manifest, Error> {
    if held.series.is_empty() && !origin.series.is_empty() {
        held = format_1::identified(path, &held, (experiment, origin), plan)?;
    }
    held.admit(path, experiment, origin).map(|()| held)
}

impl Results {
    /// Saves them in a folder that is new, or whose runs are all among these and no longer.
    /// It stays locked, so that a report can be added.
    pub fn save(&self, path: &Path) -> Result<Folder, Error> {
        let folder = Folder::take(path, &self.name, (&self.experiment, &self.origin), None)?;
        folder.save(self).map(|()| folder)
    }
}
