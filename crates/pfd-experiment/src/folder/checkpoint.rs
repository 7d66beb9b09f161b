//! One run's saved state.
//!
//! The file is a line of JSON, the state as little-endian `f64`, and the SHA-256 of both.

use std::fs;
use std::io::{self, ErrorKind, Write};

use pfd_algo::{Costs, Step};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::{FORMAT, Folder};
use crate::{Error, Record};

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Checkpoint {
    pub iteration: u64,
    pub costs: Costs,
    /// Saved, so that a run is never continued under another automatic step.
    pub step: Option<Step>,
    /// Only those on the logarithmic grid, which a longer run has too.
    pub records: Vec<Record>,
    #[serde(skip)]
    pub state: Vec<f64>,
}

#[derive(Serialize, Deserialize)]
struct Header<C> {
    format: u32,
    /// The folder's fingerprint and the run's name, against files copied from elsewhere.
    owner: String,
    checkpoint: C,
}

impl Checkpoint {
    pub fn write(&self, owner: &str, file: &mut dyn Write) -> io::Result<()> {
        let header = Header { format: FORMAT, owner: owner.to_owned(), checkpoint: self };
        let mut bytes = serde_json::to_vec(&header)?;
        bytes.push(b'\n');
        let state = Vec::from_iter(self.state.iter().map(|number| number.to_le_bytes()));
        bytes.extend_from_slice(state.as_flattened());
        file.write_all(&bytes)?;
        file.write_all(&Sha256::digest(&bytes))
    }

    /// The error completes "the checkpoint …".
    pub fn read(owner: &str, bytes: &[u8]) -> Result<Self, &'static str> {
        let (its_owner, checkpoint) = parse(bytes).ok_or("is damaged")?;
        if its_owner == owner { Ok(checkpoint) } else { Err("belongs to another run") }
    }
}

fn file_name(run: &str) -> String {
    format!("checkpoints/{run}.bin")
}

impl Folder {
    fn owner(&self, run: &str) -> String {
        format!("{}/{run}", self.manifest.fingerprint)
    }

    pub(crate) fn store(&self, run: &str, checkpoint: &Checkpoint) -> Result<(), Error> {
        self.write_with(&file_name(run), |file| checkpoint.write(&self.owner(run), file))
    }

    /// `None` if the run has not been saved yet.
    pub(crate) fn recall(&self, run: &str) -> Result<Option<Checkpoint>, Error> {
        let bytes = match fs::read(self.path.join(file_name(run))) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(None),
            read => {
                read.map_err(|cause| self.unusable(run, &format!("cannot be read ({cause})")))?
            }
        };
        let checkpoint = Checkpoint::read(&self.owner(run), &bytes);
        checkpoint.map(Some).map_err(|why| self.unusable(run, why))
    }

    pub(crate) fn unusable(&self, run: &str, why: &str) -> Error {
        Error::Checkpoint { path: self.path.join(file_name(run)), why: why.to_owned() }
    }
}

fn parse(bytes: &[u8]) -> Option<(String, Checkpoint)> {
    let (content, digest) = bytes.split_last_chunk::<32>()?;
    let line = content
        .iter()
        .position(|&byte| byte == b'\n')
        .filter(|_| Sha256::digest(content)[..] == *digest)?;
    let header: Header<Checkpoint> = serde_json::from_slice(&content[..line]).ok()?;
    let state = content[line + 1..]
        .as_chunks()
        .0
        .iter()
        .map(|&number| f64::from_le_bytes(number))
        .collect();
    (header.format == FORMAT).then_some((header.owner, Checkpoint { state, ..header.checkpoint }))
}
