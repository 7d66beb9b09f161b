//! How a file is written: what the user may say, and what was found.

use std::fmt;

/// What is known about a file beforehand. `None` is worked out from the file.
///
/// Each field but `spelled` and `memory` is the experiment key of the same name in `[problem]`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reading {
    /// The kind of file, unless its first bytes show that it is Parquet or Excel.
    pub format: Option<Format>,
    /// The sheet of a workbook, by its name or its number from 1.
    pub sheet: Option<String>,
    /// The encoding of a file without a byte-order mark; `None` is UTF-8.
    pub encoding: Option<Encoding>,
    /// What stands between cells.
    pub delimiter: Option<Delimiter>,
    /// The decimal mark. The other one may group thousands.
    pub decimal: Option<Decimal>,
    /// Whether the first row names the columns.
    pub header: Option<bool>,
    /// The lines that are no part of the table.
    pub skip_rows: Option<Skip>,
    /// Cells that stand for a missing value, besides the usual ones.
    pub missing: Vec<String>,
    /// Cells that are values in a column of text, though they usually stand for a missing one.
    pub not_missing: Vec<String>,
    /// The columns whose cells are categories exactly as they are spelled, so that `Aa` is not `AA`,
    /// `01` is not `1`, and `NA` is a value.
    pub spelled: Vec<String>,
    /// The bytes of memory that reading may take; `None` is any number.
    pub memory: Option<usize>,
}

/// How a file turned out to be written.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Layout {
    /// The kind of file.
    pub format: Format,
    /// What stands between the cells of delimited text.
    pub delimiter: Option<Delimiter>,
    /// The decimal mark of delimited text, unless no number shows it.
    pub decimal: Option<Decimal>,
    /// Whether the file names its columns.
    pub header: bool,
    /// The lines above the header of delimited text, or above its first row.
    pub lines_above: usize,
    /// The comments among its rows.
    pub comment_lines: usize,
}

/// A kind of file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Delimited text, whatever the delimiter.
    #[default]
    Csv,
    /// Weka's format, dense or sparse.
    Arff,
    /// A label and then `index:value` pairs on each line.
    Libsvm,
    /// Apache Parquet.
    Parquet,
    /// A workbook: xlsx, xlsb, xls or ods.
    Excel,
}

impl Format {
    /// Every format, with its name in experiment files.
    pub const NAMED: &[(&str, Self)] = &[
        ("csv", Self::Csv),
        ("arff", Self::Arff),
        ("libsvm", Self::Libsvm),
        ("parquet", Self::Parquet),
        ("excel", Self::Excel),
    ];
}

/// What stands between cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Delimiter {
    /// `,`
    Comma,
    /// `;`
    Semicolon,
    /// One tab.
    Tab,
    /// `|`
    Bar,
    /// Any run of spaces and tabs.
    Spaces,
}

impl Delimiter {
    /// Every delimiter, with its name in experiment files.
    pub const NAMED: &[(&str, Self)] = &[
        ("comma", Self::Comma),
        ("semicolon", Self::Semicolon),
        ("tab", Self::Tab),
        ("bar", Self::Bar),
        ("spaces", Self::Spaces),
    ];

    /// The delimiter that is written as this one character.
    pub fn from_symbol(symbol: &str) -> Option<Self> {
        Self::all().find(|delimiter| symbol.as_bytes() == [delimiter.byte()])
    }

    pub(crate) fn all() -> impl Iterator<Item = Self> {
        Self::NAMED.iter().map(|&(_, delimiter)| delimiter)
    }

    pub(crate) fn byte(self) -> u8 {
        match self {
            Self::Comma => b',',
            Self::Semicolon => b';',
            Self::Tab => b'\t',
            Self::Bar => b'|',
            Self::Spaces => b' ',
        }
    }
}

/// The mark between the whole part of a number and its fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decimal {
    /// 1,234.5
    Point,
    /// 1.234,5
    Comma,
}

impl Decimal {
    /// Both marks, with their names in experiment files.
    pub const NAMED: &[(&str, Self)] = &[("point", Self::Point), ("comma", Self::Comma)];
}

/// Lines to pass over.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Skip {
    /// This many at the top. The table starts right below them.
    First(usize),
    /// Those with these numbers, from 1.
    Lines(Vec<usize>),
}

/// A character encoding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Encoding(pub(crate) &'static encoding_rs::Encoding);

impl Encoding {
    /// The encoding that web browsers know by this name, such as `windows-1252`.
    pub fn named(name: &str) -> Option<Self> {
        encoding_rs::Encoding::for_label_no_replacement(name.as_bytes()).map(Self)
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(Self::NAMED[*self as usize].0)
    }
}

impl fmt::Display for Delimiter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(Self::NAMED[*self as usize].0)
    }
}

impl fmt::Display for Decimal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(Self::NAMED[*self as usize].0)
    }
}
