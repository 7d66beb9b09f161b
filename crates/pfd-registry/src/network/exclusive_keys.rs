//! Keys of `[network]` that exclude each other, over all cases and overrides.

use pfd_graph::{Parameters, Topology};
use toml::{Table, Value};

use super::settings::NetworkSettings;
use crate::error::Error;
use crate::keys::displace;

impl NetworkSettings {
    /// Refuses a parameter that no case reads. In a sweep over topologies, each reads its own.
    pub fn check_parameters(file: &Table) -> Result<(), Error> {
        let unread = |name: &&&str| is_stated(file, name) && !is_read(file, name);
        let Some(name) = Parameters::NAMES.iter().find(unread) else { return Ok(()) };
        let readers = Topology::ALL.iter().filter(|topology| topology.parameters().contains(name));
        let readers: Vec<String> = readers.map(|topology| format!("\"{topology}\"")).collect();
        let complaint = format!("applies only to the topology {}", readers.join(" or "));
        Err(Error::key(format!("network.{name}"), complaint))
    }

    pub(crate) fn make_way(file: &mut Table, key: &str, overridden: &[String]) {
        // A directed matrix with no edges stated beside it is itself the network that is replaced.
        let mut others = ["file", "topology"].into_iter().filter(|name| !key.ends_with(name));
        let is_network = values(file, "directed") == [Value::Boolean(true)]
            && values(file, "weights").iter().any(Value::is_array)
            && others.all(|name| !is_stated(file, name));
        if is_network && matches!(key, "network.file" | "network.topology") {
            Self::remove(file, &["weights"], overridden);
        }
        match key {
            "network.file" => Self::remove(file, &["topology", "agents"], overridden),
            "network.topology" => Self::remove(file, &["file", "format", "directed"], overridden),
            _ => {}
        }
    }

    /// Removes these keys and the parameters that only they needed, unless they were `overridden`.
    pub fn remove(file: &mut Table, keys: &[&str], overridden: &[String]) {
        let remove =
            |file: &mut Table, name: &str| displace(file, &format!("network.{name}"), overridden);
        keys.iter().for_each(|name| remove(file, name));
        for name in Parameters::NAMES {
            if !is_read(file, name) {
                remove(file, name);
            }
        }
    }
}

/// The values that a key of `[network]` takes over all cases.
fn values<'a>(file: &'a Table, name: &str) -> &'a [Value] {
    let swept =
        file.get("sweep").and_then(|sweep| sweep.get(format!("network.{name}"))?.as_array());
    let stated = || file.get("network")?.get(name).map(std::slice::from_ref);
    swept.map(Vec::as_slice).or_else(stated).unwrap_or_default()
}

fn is_stated(file: &Table, name: &str) -> bool {
    !values(file, name).is_empty()
}

/// A misspelt topology counts as reading everything, so that the error is about the spelling.
fn is_read(file: &Table, parameter: &str) -> bool {
    values(file, "topology").iter().any(|value| {
        let topology = value.as_str().and_then(|name| name.parse::<Topology>().ok());
        topology.is_none_or(|topology| topology.parameters().contains(&parameter))
    })
}
