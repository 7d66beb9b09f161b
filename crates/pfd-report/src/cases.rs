//! How the cases of a sweep are named.

use pfd_experiment::Swept;
use serde_json::Value;

use crate::number::MISSING;

/// The key that tells the experiments of a comparison apart.
pub(crate) const FOLDER: &str = "folder";

/// The swept keys and values as text. A key loses its section, unless that tells it from another.
pub(crate) fn swept(case: &Swept) -> impl Iterator<Item = (&str, String)> {
    fn last_part(key: &str) -> &str {
        key.rsplit_once('.').map_or(key, |(_, last)| last)
    }
    case.iter().map(|(key, value)| {
        let is_clear = case.keys().filter(|other| last_part(other) == last_part(key)).count() == 1;
        (if is_clear { last_part(key) } else { key }, text(value))
    })
}

/// A swept value as text.
pub(crate) fn text(value: &Value) -> String {
    match value {
        Value::Null => MISSING.to_owned(),
        Value::String(text) => text.clone(),
        Value::Object(keys) => {
            let each = keys.iter().map(|(key, value)| format!("{key} {}", text(value)));
            Vec::from_iter(each).join(", ")
        }
        other => other.to_string(),
    }
}

/// A case in a legend, such as "sensitivity = 0.1, agents = 25".
pub(crate) fn label(case: &Swept) -> String {
    label_without(case, "")
}

/// The name of one curve, such as "dsgd-gd, sensitivity = 0.1".
pub(crate) fn curve_label(case: &Swept, algorithm: Option<&str>) -> String {
    let case = Some(label(case)).filter(|label| !label.is_empty());
    Vec::from_iter(algorithm.map(str::to_owned).into_iter().chain(case)).join(", ")
}

/// A case's label, with one key left out.
pub(crate) fn label_without(case: &Swept, left_out: &str) -> String {
    let all = case.iter().zip(swept(case));
    let shown = all.filter(|((key, value), _)| *key != left_out && !value.is_null());
    let parts =
        shown.map(|(_, (key, text))| if key == FOLDER { text } else { format!("{key} = {text}") });
    parts.collect::<Vec<_>>().join(", ")
}
