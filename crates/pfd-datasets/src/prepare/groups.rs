//! The columns by whose values the test metrics are broken down.

use super::categories::Categories;
use super::select;
use crate::{Error, Grouping, Preparation, Table, limits};

/// The names of the columns that [`Preparation::groups`] picks.
pub(super) fn columns(table: &Table, preparation: &Preparation) -> Result<Vec<String>, Error> {
    let names = table.names();
    let picked = select::columns("problem.groups", &preparation.groups, &names)?;
    Ok(picked.into_iter().map(|column| names[column].to_owned()).collect())
}

/// How the columns of these `names` divide the `test` rows of a table.
pub(super) fn divide(
    table: &Table,
    names: &[String],
    test: &[usize],
) -> Result<Vec<Grouping>, Error> {
    if test.is_empty() && !names.is_empty() {
        return Err(Error::GroupsWithoutTest);
    }
    let (mut groupings, mut room) = (Vec::new(), limits::GROUPS.most);
    for position in select::columns("problem.groups", names, &table.names())? {
        let column = &table.columns[position];
        let too_many = || Error::ManyGroups(column.name.clone());
        let categories = Categories::of(column, test, room).ok_or_else(too_many)?;
        let missing = categories.names.len();
        let place = |&row: &usize| categories.place(column.cell(row)).unwrap_or(missing);
        let of_rows = Vec::from_iter(test.iter().map(place));
        let values = categories.names.into_iter().map(Some);
        let values = Vec::from_iter(values.chain(of_rows.contains(&missing).then_some(None)));
        room = room.checked_sub(values.len()).ok_or_else(too_many)?;
        groupings.push(Grouping { column: column.name.clone(), values, of_rows });
    }
    Ok(groupings)
}
