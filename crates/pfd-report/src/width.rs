//! How wide a figure or a table is on paper.

use std::str::FromStr;

use crate::Error;

const POINTS_PER_INCH: f64 = 72.0;

/// The width of a figure or a table on paper.
///
/// ```
/// use pfd_report::Width;
///
/// assert_eq!("column".parse::<Width>()?, Width::COLUMN);
/// assert_eq!("5.5in".parse::<Width>()?.points(), 396.0);
/// assert!("5.5".parse::<Width>().is_err());
/// # Ok::<(), pfd_report::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Width(f64);

impl Width {
    /// One of two columns: 3.25 inches.
    pub const COLUMN: Self = Self(3.25 * POINTS_PER_INCH);
    /// Both columns: 6.75 inches.
    pub const PAGE: Self = Self(6.75 * POINTS_PER_INCH);

    /// In points of 1/72 inch.
    pub fn points(self) -> f64 {
        self.0
    }
}

impl FromStr for Width {
    type Err = Error;

    /// `column`, `page`, or a length in `in`, `cm`, `mm` or TeX's `pt`.
    fn from_str(text: &str) -> Result<Self, Error> {
        let in_inches = |(unit, per_inch): (&str, f64)| {
            Some(text.trim().strip_suffix(unit)?.trim().parse::<f64>().ok()? / per_inch)
        };
        let units = [("in", 1.0), ("cm", 2.54), ("mm", 25.4), ("pt", 72.27)];
        match (text, units.into_iter().find_map(in_inches)) {
            ("column", _) => Ok(Self::COLUMN),
            ("page", _) => Ok(Self::PAGE),
            (_, Some(inches)) if (2.0..=20.0).contains(&inches) => {
                Ok(Self(inches * POINTS_PER_INCH))
            }
            _ => Err(Error::Choice(format!(
                "`width` must be column, page, or a length from 2in to 20in such as 5.5in, 12cm or \
                 240pt, not `{text}`"
            ))),
        }
    }
}
