//! From a file to a [`Table`]: delimited text, ARFF, LIBSVM, Parquet or Excel, also in gzip or bzip2.
//!
//! The first lines decide how the file is written, and the rest streams past. Whatever they leave
//! in doubt is an [`Error`] that names the field of [`Reading`] that settles it.
//!
//! ```
//! use pfd_datasets::Table;
//! use pfd_datasets::read::{Decimal, Reading};
//!
//! let text = "Loans in May\n\nincome;repaid\n1.250,5;yes\n980;no\n";
//! let table = Table::read(text.as_bytes(), &Reading::default())?;
//!
//! assert_eq!((table.rows(), table.names()), (2, vec!["income", "repaid"]));
//! assert_eq!((table.layout().decimal, table.layout().lines_above), (Some(Decimal::Comma), 2));
//! # Ok::<(), pfd_datasets::read::Error>(())
//! ```

mod abridged;
mod arff;
mod budget;
mod builder;
pub(crate) mod delimited;
mod dialect;
mod error;
mod excel;
mod header;
mod libsvm;
mod lines;
pub(crate) mod markers;
mod memory;
pub(crate) mod number;
pub(crate) mod open;
mod parquet;
pub(crate) mod records;
mod tidy;
pub(crate) mod totals;
mod typed;

use std::io::Read;

pub use crate::options::{Decimal, Delimiter, Encoding, Format, Layout, Reading, Skip};
pub use abridged::AbridgedTable;
pub use builder::Cells;
pub use error::Error;
pub use lines::decode;
use open::Opened;

use crate::Table;

impl Table {
    /// Reads a table. Text is read in one pass, and not held.
    pub fn read(input: impl Read, reading: &Reading) -> Result<Self, Error> {
        let file = Opened::new(input, reading)?;
        let table = match file.format {
            Format::Csv | Format::Parquet | Format::Excel => delimited::read(file, reading),
            Format::Arff => arff::read(file.lines, file.budget, reading),
            Format::Libsvm => libsvm::read(file.lines, file.budget, reading),
        }?;
        if table.rows() == 0 { Err(Error::Empty) } else { Ok(table) }
    }
}
