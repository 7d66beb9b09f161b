//! Writing one file where the user wants it.

use std::fs;
use std::path::Path;

use crate::Error;

/// Makes the folders above it too.
pub(crate) fn write(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    let written =
        path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(path, bytes));
    written.map_err(|cause| Error::Write { path: path.to_owned(), cause })
}
