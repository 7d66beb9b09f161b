//! The results folder.
//!
//! A folder belongs to one experiment, which its manifest names, and to one process at a time.
//! Every file is written under another name and then renamed, so a crash leaves it whole or absent.

mod checkpoint;
mod circumstances;
mod load;
mod tables;

use std::fs::{self, File, TryLockError};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

pub(crate) use checkpoint::Checkpoint;
pub use circumstances::Circumstances;
use serde::{Deserialize, Serialize};
pub use tables::{csv_text, summary, verdicts};

use crate::{Error, Results};

/// The version of the files in a results folder.
pub const FORMAT: u32 = 1;

const MANIFEST: &str = "pfd.json";
const LOCK: &str = ".pfd-lock";
const DRAFTS: &str = ".pfd-drafts";

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Manifest {
    format: u32,
    name: String,
    /// What the folder holds: the hash of an experiment, or a word such as "paper".
    fingerprint: String,
    /// The `iterations` of the results saved last.
    saved_iterations: u64,
}

impl Manifest {
    fn read(folder: &Path) -> Result<Option<Self>, Error> {
        let path = folder.join(MANIFEST);
        path.exists().then(|| load::json(&path)).transpose()
    }
}

/// A results folder, locked against other processes for as long as this value lives.
#[derive(Debug)]
pub struct Folder {
    path: PathBuf,
    manifest: Manifest,
    /// `None` on a rank that has joined the one with the lock.
    lock: Option<File>,
}

impl Folder {
    /// Takes a folder that is new, empty, or already holds what has this `fingerprint`.
    pub fn claim(path: &Path, name: &str, fingerprint: &str) -> Result<Self, Error> {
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
        let lock = Some(lock(path)?);
        match Manifest::read(path)? {
            Some(manifest) if manifest.fingerprint == fingerprint => {
                Ok(Self { path: path.to_owned(), manifest, lock })
            }
            Some(_) => {
                refuse("holds a different experiment: its settings or its data are not these")
            }
            None => {
                let manifest = Manifest {
                    format: FORMAT,
                    name: name.into(),
                    fingerprint: fingerprint.into(),
                    saved_iterations: 0,
                };
                let folder = Self { path: path.to_owned(), manifest, lock };
                folder.write_json(MANIFEST, &folder.manifest)?;
                Ok(folder)
            }
        }
    }

    /// Takes a folder that pfd wrote, whatever it holds.
    pub fn open(path: &Path) -> Result<Self, Error> {
        let manifest = load::manifest(path)?;
        Ok(Self { path: path.to_owned(), manifest, lock: Some(lock(path)?) })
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
        Ok(Self { path: path.to_owned(), manifest, lock: None })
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

    pub(crate) fn saved_iterations(&self) -> u64 {
        self.manifest.saved_iterations
    }

    /// Writes everything but the report, and the summary last of it.
    pub(crate) fn save(&self, results: &Results) -> Result<(), Error> {
        self.write("experiment.toml", results.experiment.as_bytes())?;
        self.write_json("analysis.json", &tables::Analyses::of(results))?;
        self.write_with("trajectories.csv", |file| tables::trajectories(results, file))?;
        self.write_with("decisions.csv", |file| tables::decisions(results, file))?;
        self.write_json("summary.json", &summary(results))?;
        self.write_json(
            MANIFEST,
            &Manifest { saved_iterations: results.origin.iterations, ..self.manifest.clone() },
        )
    }

    fn write_with(
        &self,
        name: &str,
        fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), Error> {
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

impl Results {
    /// Saves them in a folder that is new, or holds the same experiment with no more iterations.
    /// It stays locked, so that a report can be added.
    pub fn save(&self, path: &Path) -> Result<Folder, Error> {
        let folder = Folder::claim(path, &self.name, &self.origin.fingerprint)?;
        match folder.saved_iterations() {
            held if held > self.origin.iterations => {
                Err(Error::AlreadyLonger { path: path.to_owned(), held })
            }
            _ => folder.save(self).map(|()| folder),
        }
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        if self.lock.is_some() {
            _ = fs::remove_dir(self.path.join(DRAFTS));
        }
    }
}

/// Locks the folder, and clears away what a killed process was writing. The system lets go of the
/// lock when its process dies.
fn lock(folder: &Path) -> Result<File, Error> {
    let (path, drafts) = (folder.join(LOCK), folder.join(DRAFTS));
    let file = File::create(&path).map_err(|cause| Error::writing(&path, cause))?;
    file.try_lock().map_err(|error| match error {
        TryLockError::WouldBlock => {
            Error::Input(format!("{} is in use by another pfd process", folder.display()))
        }
        TryLockError::Error(cause) => Error::writing(&path, cause),
    })?;
    _ = fs::remove_dir_all(&drafts);
    fs::create_dir_all(&drafts).map_err(|cause| Error::writing(&drafts, cause))?;
    Ok(file)
}
