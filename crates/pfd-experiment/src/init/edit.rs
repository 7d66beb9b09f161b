//! Changing the values in a TOML text, and keeping its comments.

use toml::{Table, Value};
use toml_edit::{DocumentMut, Item, TableLike};

use crate::Error;

/// `text`, which holds `before`, changed to hold `after`.
pub(super) fn rewritten(text: &str, before: &Table, after: &Table) -> Result<String, Error> {
    let mut document: DocumentMut = text.parse().map_err(invalid)?;
    update(document.as_table_mut(), before, after, true)?;
    Ok(document.to_string())
}

fn update(
    written: &mut dyn TableLike,
    before: &Table,
    after: &Table,
    is_top: bool,
) -> Result<(), Error> {
    for key in before.keys().filter(|key| !after.contains_key(*key)) {
        written.remove(key);
    }
    for (key, new) in after.iter().filter(|&(key, new)| before.get(key) != Some(new)) {
        let blank = if is_top && new.is_table() { toml_edit::table() } else { Item::None };
        match (written.entry(key).or_insert(blank), before.get(key), new) {
            (Item::Table(section), old, Value::Table(new)) => {
                update(
                    section,
                    old.and_then(Value::as_table).unwrap_or(&Table::new()),
                    new,
                    false,
                )?;
            }
            (Item::ArrayOfTables(sections), Some(Value::Array(old)), Value::Array(new))
                if old.len() == new.len() =>
            {
                for (section, (old, new)) in sections.iter_mut().zip(old.iter().zip(new)) {
                    if let (Value::Table(old), Value::Table(new)) = (old, new) {
                        update(section, old, new, false)?;
                    }
                }
            }
            (item, ..) => replace(item, new)?,
        }
    }
    Ok(())
}

fn replace(item: &mut Item, new: &Value) -> Result<(), Error> {
    let mut value: toml_edit::Value = new.to_string().parse().map_err(invalid)?;
    if let Some(old) = item.as_value() {
        *value.decor_mut() = old.decor().clone();
    }
    *item = Item::Value(value);
    Ok(())
}

fn invalid(cause: toml_edit::TomlError) -> Error {
    Error::Input(cause.to_string())
}
