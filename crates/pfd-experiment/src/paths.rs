//! The keys that name files.

use std::path::Path;

use pfd_registry::{IN_MEMORY, Registry};
use toml::{Table, Value};

/// Calls `change` with the key of every path in the file, also of swept ones.
fn for_each(
    file: &mut Table,
    registry: &Registry,
    mut change: impl FnMut(&'static str, &mut String),
) {
    for (dotted, words) in registry.path_keys() {
        for (section, key) in dotted.split_once('.').into_iter().chain([("sweep", dotted)]) {
            let values = match file.get_mut(section).and_then(|section| section.get_mut(key)) {
                Some(Value::Array(values)) => values,
                value => value.map_or(&mut [][..], std::slice::from_mut),
            };
            // A swept value may itself be a list of paths.
            let paths = values.iter_mut().flat_map(|value| match (value, section) {
                (Value::Array(paths), "sweep") => &mut paths[..],
                (single, _) => std::slice::from_mut(single),
            });
            for value in paths {
                match value {
                    Value::String(path) if !words.contains(&path.as_str()) => change(dotted, path),
                    _ => {}
                }
            }
        }
    }
}

/// Makes the paths, which are relative to the folder `base`, absolute.
pub(crate) fn resolve(file: &mut Table, registry: &Registry, base: &Path) {
    for_each(file, registry, |_, path| {
        if path != IN_MEMORY
            && let Ok(absolute) = std::path::absolute(base.join(&*path))
        {
            *path = absolute.to_string_lossy().into_owned();
        }
    });
}

/// Blanks the paths, since an experiment is told from another by its data and not by where that lies.
/// Returns the keys that name a file, or something handed over in its place.
pub(crate) fn forget(file: &mut Table) -> Vec<&'static str> {
    let mut keys = Vec::new();
    for_each(file, &Registry::default(), |key, path| {
        keys.push(key);
        if path != IN_MEMORY {
            path.clear();
        }
    });
    keys.dedup();
    keys
}
