//! The versions of a folder's files.

use std::fs;
use std::path::Path;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::error::Error;

/// The version of the results in a folder, and of what `--json` prints.
pub const FORMAT: u32 = 1;

/// The version of the manifest and the checkpoints.
pub(super) const STATE_FORMAT: u32 = 2;

#[derive(Deserialize)]
struct Version {
    #[serde(default)]
    format: Value,
}

/// Looks at the format number first, so that a newer file is called newer rather than damaged.
pub(super) fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T, Error> {
    let bytes = fs::read(path).map_err(|cause| Error::reading(path, cause))?;
    let damaged = |cause| Error::reading(path, format!("it is damaged ({cause})"));
    let Version { format } = serde_json::from_slice(&bytes).map_err(damaged)?;
    if !format.as_u64().is_some_and(|format| (1..=STATE_FORMAT.into()).contains(&format)) {
        return Err(Error::reading(
            path,
            format!(
                "it has format {format}, and this version of pfd reads formats up to {STATE_FORMAT}"
            ),
        ));
    }
    serde_json::from_slice(&bytes).map_err(damaged)
}
