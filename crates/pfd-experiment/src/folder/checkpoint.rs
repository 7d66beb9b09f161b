//! One run's saved state.
//!
//! The file is a line of JSON, then the records' θ̄ and the state as little-endian `f64`, and last the
//! SHA-256 of all that.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, ErrorKind, Read, Seek, SeekFrom, Write};
use std::mem::take;
use std::path::{Path, PathBuf};

use pfd_algo::{Costs, Step};
use pfd_registry::Metric;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::version::STATE_FORMAT;
use crate::{Error, Reached, Record};

/// The numbers that are turned into bytes, or read from them, at a time.
const NUMBERS_AT_ONCE: usize = 8192;
const DIGEST_BYTES: u64 = 32;

/// A state that comes in pieces, so that nothing need hold all of it.
pub(crate) type Pieces<'a> = &'a mut dyn Iterator<Item = Vec<f64>>;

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
    pub fn write(self, owner: &str, file: &mut dyn Write) -> io::Result<()> {
        self.write_with(owner, &mut std::iter::empty(), file)
    }

    /// With `more` of the state after its own.
    pub fn write_with(mut self, owner: &str, more: Pieces, file: &mut dyn Write) -> io::Result<()> {
        let mut vectors = Vec::from_iter(self.records.iter_mut().map(|at| take(&mut at.theta)));
        let means = vectors.iter().map(Vec::len).collect();
        vectors.push(take(&mut self.state));
        let header = Header { format: STATE_FORMAT, owner: owner.into(), checkpoint: self, means };
        let mut bytes = serde_json::to_vec(&header)?;
        bytes.push(b'\n');
        file.write_all(&bytes)?;
        let mut hash = Sha256::new_with_prefix(&bytes);
        for vector in vectors.into_iter().chain(more) {
            for numbers in vector.chunks(NUMBERS_AT_ONCE) {
                bytes.clear();
                bytes.extend(numbers.iter().flat_map(|number| number.to_le_bytes()));
                hash.update(&bytes);
                file.write_all(&bytes)?;
            }
        }
        file.write_all(&hash.finalize())
    }

    /// The checkpoint of one of these `owners`. The error completes "the checkpoint …".
    pub fn read(owners: &[&str], bytes: &[u8]) -> Result<Self, &'static str> {
        let mut bytes = Cursor::new(bytes);
        let (checkpoint, left) = Self::admit(owners, parse(&mut bytes).ok().flatten())?;
        Ok(Self { state: read_numbers(&mut bytes, left).or(Err("is damaged"))?, ..checkpoint })
    }

    fn admit(
        owners: &[&str],
        parsed: Option<(Header, usize)>,
    ) -> Result<(Self, usize), &'static str> {
        let (Header { format, owner, checkpoint, .. }, left) = parsed.ok_or("is damaged")?;
        match (format <= STATE_FORMAT, owners.contains(&owner.as_str())) {
            (true, true) => Ok((checkpoint, left)),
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
        let Some((checkpoint, mut state)) = Self::open(folder, run, owner)? else {
            return Ok(None);
        };
        Ok(Some(Self { state: state.read(state.left)?, ..checkpoint }))
    }

    /// [`Self::load`], with the state checked but left in the file.
    pub fn open(
        folder: &Path,
        run: &str,
        owner: &str,
    ) -> Result<Option<(Self, SavedState)>, Error> {
        let path = Self::path(folder, run);
        let mut file = match File::open(&path) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(None),
            opened => BufReader::new(opened.map_err(|cause| unreadable(&path, cause))?),
        };
        match Self::admit(&[owner], parse(&mut file).map_err(|cause| unreadable(&path, cause))?) {
            Ok((checkpoint, left)) => Ok(Some((checkpoint, SavedState { path, file, left }))),
            Err(why) => Err(Error::Checkpoint { path, why: why.into() }),
        }
    }
}

/// What has not yet been read of a checkpoint's state.
pub(crate) struct SavedState {
    path: PathBuf,
    file: BufReader<File>,
    left: usize,
}

impl SavedState {
    /// How many numbers that is.
    pub fn left(&self) -> usize {
        self.left
    }

    /// The next so many numbers.
    pub fn read(&mut self, count: usize) -> Result<Vec<f64>, Error> {
        self.left = self.left.saturating_sub(count);
        read_numbers(&mut self.file, count).map_err(|cause| unreadable(&self.path, cause))
    }
}

fn unreadable(path: &Path, cause: io::Error) -> Error {
    Error::Checkpoint { path: path.to_owned(), why: format!("cannot be read ({cause})") }
}

pub(super) fn file_name(run: &str) -> String {
    format!("checkpoints/{run}.bin")
}

/// Reads up to the state, and counts its numbers. `None` if the file is damaged.
fn parse(file: &mut (impl BufRead + Seek)) -> io::Result<Option<(Header, usize)>> {
    let Some(content) = file.seek(SeekFrom::End(0))?.checked_sub(DIGEST_BYTES) else {
        return Ok(None);
    };
    let (mut hash, mut digest, mut line) = (Sha256::new(), Vec::new(), Vec::new());
    file.rewind()?;
    io::copy(&mut file.by_ref().take(content), &mut hash)?;
    file.read_to_end(&mut digest)?;
    if hash.finalize()[..] != digest[..] {
        return Ok(None);
    }
    file.rewind()?;
    file.by_ref().take(content).read_until(b'\n', &mut line)?;
    let Ok(mut header) = serde_json::from_slice::<Header>(&line) else { return Ok(None) };
    let mut left = (content as usize - line.len()) / size_of::<f64>();
    for (record, &length) in header.checkpoint.records.iter_mut().zip(&header.means) {
        record.theta = read_numbers(file, length.min(left))?;
        left -= record.theta.len();
    }
    Ok(Some((header, left)))
}

fn read_numbers(file: &mut dyn Read, count: usize) -> io::Result<Vec<f64>> {
    let (mut numbers, mut bytes) = (Vec::with_capacity(count), Vec::new());
    while numbers.len() < count {
        bytes.resize((count - numbers.len()).min(NUMBERS_AT_ONCE), [0; 8]);
        file.read_exact(bytes.as_flattened_mut())?;
        numbers.extend(bytes.iter().copied().map(f64::from_le_bytes));
    }
    Ok(numbers)
}
