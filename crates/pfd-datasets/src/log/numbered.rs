//! Finding the columns `agent`, `theta_0`, `theta_1`, … and `z_0`, `z_1`, …

use super::Error;

/// The number at the end of a column's name, which a scalar does not have.
pub(super) type Coordinate = Option<usize>;

/// The columns that are called `stem`, in any case and perhaps with a number, in the order of those numbers.
pub(super) fn columns(names: &[String], stem: &str) -> Result<Vec<(Coordinate, usize)>, Error> {
    matching(names, |name| match name.strip_prefix(stem)? {
        "" => Some(None),
        suffix => suffix.strip_prefix('_').unwrap_or(suffix).parse().ok().map(Some),
    })
}

/// The column that is called `agent`, in any case.
pub(super) fn agent(names: &[String]) -> Result<Option<usize>, Error> {
    let found = matching(names, |name| (name == "agent").then_some(None))?;
    Ok(found.first().map(|&(_, column)| column))
}

fn matching(
    names: &[String],
    recognised: impl Fn(&str) -> Option<Coordinate>,
) -> Result<Vec<(Coordinate, usize)>, Error> {
    let mut found: Vec<_> = (0..names.len())
        .filter_map(|column| Some((recognised(&names[column].to_lowercase())?, column)))
        .collect();
    found.sort_unstable();
    for &[(coordinate, column), (next, other)] in found.array_windows() {
        if coordinate.is_none() || coordinate == next {
            return Err(Error::ClashingColumns(names[column].clone(), names[other].clone()));
        }
    }
    Ok(found)
}
