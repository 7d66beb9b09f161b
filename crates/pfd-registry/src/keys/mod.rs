//! Reading the keys of an experiment file. A key's default and range stand once, where it is read.

mod compare;
pub(crate) mod known;
mod per_agent;
pub mod rule;
mod section;

pub use compare::{algorithms, canonical, dotted, first_difference};
pub use per_agent::{ByName, PerAgent, one_each, per_agent};
pub(crate) use per_agent::{by_name, named_entries};
pub use section::Section;
use toml::Table;

/// Removes a key from the file and from its sweep, unless the user has `overridden` that very key.
pub fn displace(file: &mut Table, dotted: &str, overridden: &[String]) {
    if !overridden.iter().any(|key| key.trim_start_matches("sweep.") == dotted) {
        for (section, key) in dotted.split_once('.').into_iter().chain([("sweep", dotted)]) {
            file.get_mut(section).and_then(|keys| keys.as_table_mut()?.remove(key));
        }
    }
}
