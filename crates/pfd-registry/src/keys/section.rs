//! Reading one table of the file, with errors that name the key and what is allowed.

use std::fmt::Display;

use toml::{Table, Value};

use super::compare::canonical;
use super::rule::Rule;
use crate::error::Error;

/// Hands out a table's values one by one, and keeps a copy with the defaults filled in.
#[derive(Debug, Default)]
pub struct Section {
    /// Empty at the top.
    name: &'static str,
    entry: usize,
    unread: Table,
    pub(crate) filled: Table,
    /// The keys that enter a run's identity: those that are neither at their defaults nor incidental.
    pub(crate) decisive: Table,
    is_incidental: bool,
}

impl Section {
    pub(crate) fn top(file: Table) -> Self {
        Self { unread: file, ..Self::default() }
    }

    /// An error about one of its keys, with a `complaint` such as "must be …".
    pub fn error(&self, key: &str, complaint: impl Display) -> Error {
        Error::key(format!("{}.{key}", self.name).trim_start_matches('.'), complaint)
            .in_entry(self.entry)
    }

    /// The value of `key`, or else `default`. Stored runs count on a default to stay what it is.
    pub fn or<T>(
        &mut self,
        key: &str,
        default: impl Into<Value>,
        rule: Rule<T>,
    ) -> Result<T, Error> {
        let default = default.into();
        let is_default =
            canonical(&default) == canonical(self.unread.entry(key).or_insert(default));
        let read = self.required(key, rule);
        self.decisive.retain(|decisive, _| !(is_default && decisive == key));
        read
    }

    /// The value of `key`, if it is given.
    pub fn optional<T>(&mut self, key: &str, rule: Rule<T>) -> Result<Option<T>, Error> {
        let is_given = self.unread.contains_key(key) || self.filled.contains_key(key);
        is_given.then(|| self.required(key, rule)).transpose()
    }

    /// The value of `key`, which must be given.
    pub fn required<T>(&mut self, key: &str, rule: Rule<T>) -> Result<T, Error> {
        // The second reader would get the default, and erase the first one's value from the identity.
        if self.filled.contains_key(key) {
            return Err(self.error(
                key,
                "is read twice; a registered entry must choose another name for its key",
            ));
        }
        let missing = || format!("is missing; it must be {}", rule.allowed);
        let value = self.unread.remove(key).ok_or_else(|| self.error(key, missing()))?;
        let unfit = || self.error(key, format!("must be {}, not {value}", rule.allowed));
        let read = rule.read(&value).ok_or_else(unfit)?;
        if !self.is_incidental {
            self.decisive.insert(key.into(), value.clone());
        }
        self.filled.insert(key.into(), value);
        Ok(read)
    }

    /// The value of a key that is still to be read.
    pub(crate) fn peek(&self, key: &str) -> Option<&Value> {
        self.unread.get(key)
    }

    /// Gives a key that is still to be read this value, or none, whatever the file says.
    pub(crate) fn replace(&mut self, key: &str, value: Option<Value>) {
        self.unread.remove(key);
        self.unread.extend(value.map(|value| (key.to_owned(), value)));
    }

    /// Reads keys that stay out of a run's identity. They change none of its numbers, or only through
    /// something that is hashed in their place, as a file's path does through its content.
    pub fn incidental<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        let before = std::mem::replace(&mut self.is_incidental, true);
        let read = read(self);
        self.is_incidental = before;
        read
    }

    /// The table under `name`, which may be absent.
    pub(crate) fn open(&mut self, name: &'static str) -> Result<Self, Error> {
        let value = self.unread.remove(name);
        self.nested(name, 0, value.unwrap_or(Table::new().into()))
    }

    /// The table under `name`, if the file has one.
    pub(crate) fn open_if_given(&mut self, name: &'static str) -> Result<Option<Self>, Error> {
        self.unread.contains_key(name).then(|| self.open(name)).transpose()
    }

    /// Each of the tables under `name`; one empty table if there are none.
    pub(crate) fn open_all(&mut self, name: &'static str) -> Result<Vec<Self>, Error> {
        let entries = match self.unread.remove(name) {
            Some(Value::Array(entries)) if !entries.is_empty() => entries,
            other => vec![other.unwrap_or(Table::new().into())],
        };
        entries
            .into_iter()
            .enumerate()
            .map(|(entry, value)| self.nested(name, entry, value))
            .collect()
    }

    fn nested(&self, name: &'static str, entry: usize, value: Value) -> Result<Self, Error> {
        match value {
            Value::Table(unread) => Ok(Self { name, entry, unread, ..Self::default() }),
            other => Err(self.error(name, format!("must be a table of keys, not {other}"))),
        }
    }

    /// Takes back what [`Self::open`] gave.
    pub(crate) fn close(&mut self, section: Self) {
        self.filled.insert(section.name.into(), section.filled.into());
        self.decisive.insert(section.name.into(), section.decisive.into());
    }

    /// Takes back what [`Self::open_all`] gave.
    pub(crate) fn close_all(&mut self, name: &str, sections: Vec<Self>) {
        let (filled, decisive): (Vec<Table>, Vec<Table>) =
            sections.into_iter().map(|section| (section.filled, section.decisive)).unzip();
        self.filled.insert(name.into(), filled.into());
        self.decisive.insert(name.into(), decisive.into());
    }

    /// Refuses a key that nothing has read. `readers` says for its dotted path what it does not apply to.
    pub(crate) fn refuse_rest(&self, readers: impl Fn(&str) -> String) -> Result<(), Error> {
        self.unread.keys().next().map_or(Ok(()), |key| {
            Err(self.error(
                key,
                format!("does not apply to {}", readers(&format!("{}.{key}", self.name))),
            ))
        })
    }
}
