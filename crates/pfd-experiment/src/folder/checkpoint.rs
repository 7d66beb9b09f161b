//! One run's saved state.
//!
//! The file is a line of JSON, then the records' θ̄ and the state as little-endian `f64`, and last the
//! SHA-256 of all that.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::mem::take;
use std::path::{Path, PathBuf};

use pfd_algo::{Costs, Step};
use pfd_registry::Metric;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::version::STATE_FORMAT;
use crate::{Error, Reached, Record};

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Checkpoint {
    pub iteration: u64,
    pub costs: Costs,
    /// Saved, so that a run continues with the automatic step that it began with.
    pub step: Option<Step>,
    /// Only those on the logarithmic grid, which a longer run has too.
    pub records: Vec<Record>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub targets: Vec<Reached>,
    #[serde(skip)]
    pub state: Vec<f64>,
}

#[derive(Serialize, Deserialize)]
struct Header {
    format: u32,
    /// The run's name, against files copied from elsewhere.
    owner: String,
    checkpoint: Checkpoint,
    /// The length of each record's θ̄.
    #[serde(default)]
    means: Vec<usize>,
}

impl Checkpoint {
    pub fn write(mut self, owner: &str, file: &mut dyn Write) -> io::Result<()> {
        let mut vectors = Vec::from_iter(self.records.iter_mut().map(|at| take(&mut at.theta)));
        let means = vectors.iter().map(Vec::len).collect();
        vectors.push(take(&mut self.state));
        let header = Header { format: STATE_FORMAT, owner: owner.into(), checkpoint: self, means };
        let mut bytes = serde_json::to_vec(&header)?;
        bytes.push(b'\n');
        for vector in vectors {
            bytes.extend(vector.iter().flat_map(|number| number.to_le_bytes()));
        }
        file.write_all(&bytes)?;
        file.write_all(&Sha256::digest(&bytes))
    }

    /// The checkpoint of one of these `owners`. The error completes "the checkpoint …".
    pub fn read(owners: &[&str], bytes: &[u8]) -> Result<Self, &'static str> {
        let Header { format, owner, checkpoint, .. } = parse(bytes).ok_or("is damaged")?;
        match (format <= STATE_FORMAT, owners.contains(&owner.as_str())) {
            (true, true) => Ok(checkpoint),
            (true, false) => Err("belongs to another run"),
            (false, _) => Err("is from a later version of pfd"),
        }
    }

    /// Adds the bits to a checkpoint from before they were counted, when each message was a whole θ.
    pub fn with_bits(mut self, dimension: usize) -> Self {
        let bits_per_number = Costs::BITS_PER_NUMBER;
        let is_uncounted = |record: &&mut Record| record.get(Metric::BitsSent).is_none();
        for record in self.records.iter_mut().filter(is_uncounted) {
            let Some(numbers) = record.get(Metric::NumbersSent) else { continue };
            record.metrics.insert(Metric::BitsSent.name().into(), numbers * bits_per_number as f64);
            self.costs.bits =
                self.costs.messages.saturating_mul(bits_per_number * dimension as u64);
        }
        self
    }

    pub(super) fn path(folder: &Path, run: &str) -> PathBuf {
        folder.join(file_name(run))
    }

    /// `None` if the run has not been saved yet.
    pub fn load(folder: &Path, run: &str, owner: &str) -> Result<Option<Self>, Error> {
        let path = Self::path(folder, run);
        let read = match fs::read(&path) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(None),
            Err(cause) => Err(format!("cannot be read ({cause})")),
            Ok(bytes) => Self::read(&[owner], &bytes).map_err(String::from),
        };
        read.map(Some).map_err(|why| Error::Checkpoint { path, why })
    }
}

pub(super) fn file_name(run: &str) -> String {
    format!("checkpoints/{run}.bin")
}

fn parse(bytes: &[u8]) -> Option<Header> {
    let (content, digest) = bytes.split_last_chunk::<32>()?;
    let line = content
        .iter()
        .position(|&byte| byte == b'\n')
        .filter(|_| Sha256::digest(content)[..] == *digest)?;
    let mut header: Header = serde_json::from_slice(&content[..line]).ok()?;
    let mut numbers = content[line + 1..].as_chunks().0.iter().copied().map(f64::from_le_bytes);
    for (record, &length) in header.checkpoint.records.iter_mut().zip(&header.means) {
        record.theta = numbers.by_ref().take(length).collect();
    }
    header.checkpoint.state = numbers.collect();
    Some(header)
}
