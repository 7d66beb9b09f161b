//! Picking one model of several, without guessing.

use serde_json::Value;

use super::{Entry, Models, Point, Source};
use crate::error::Error;

/// The choices that a message lists.
const MOST_LISTED: usize = 20;

/// What the user says of the model that they want. What is left open must have only one value.
#[derive(Clone, Debug, Default)]
pub struct Choice {
    /// Swept keys, with or without their sections, and their values as TOML, JSON or bare text.
    pub case: Vec<(String, String)>,
    /// The algorithm's name.
    pub algorithm: Option<String>,
    /// The repeat, from 0.
    pub repeat: Option<u64>,
    /// A point of the analysis, in place of a run.
    pub point: Option<Point>,
}

impl Choice {
    fn fits(&self, entry: &Entry) -> bool {
        let has = |(key, text): &(String, String)| {
            let mut named = entry.case.iter().filter(|(swept, _)| {
                *swept == key || swept.split_once('.').is_some_and(|(_, last)| last == key)
            });
            named.any(|(_, value)| is_written_as(value, text))
        };
        self.case.iter().all(has)
            && match &entry.source {
                Source::Run { algorithm, repeat } => {
                    self.point.is_none()
                        && self.algorithm.as_ref().is_none_or(|wanted| wanted == algorithm)
                        && self.repeat.is_none_or(|wanted| wanted == *repeat)
                }
                Source::Analysis { point } => {
                    self.algorithm.is_none()
                        && self.repeat.is_none()
                        && self.point.is_none_or(|wanted| wanted == *point)
                }
            }
    }
}

fn is_written_as(value: &Value, text: &str) -> bool {
    let as_toml = || serde_json::to_value(text.parse::<toml::Value>().ok()?).ok();
    let given = serde_json::from_slice::<Value>(text.as_bytes()).ok().or_else(as_toml);
    value.as_str() == Some(text)
        || given.is_some_and(|given| {
            given == *value || given.as_f64().is_some_and(|number| Some(number) == value.as_f64())
        })
}

impl Models {
    /// The one entry that fits. Where there are runs, a point of the analysis must be asked for.
    pub fn choose(&self, choice: &Choice) -> Result<&Entry, Error> {
        if self.entries.is_empty() {
            return Err(Error::Input(format!("there is no model: {}", super::file::ABSENT)));
        }
        let is_run = |entry: &&Entry| matches!(entry.source, Source::Run { .. });
        let mut fitting = Vec::from_iter(self.entries.iter().filter(|entry| choice.fits(entry)));
        if fitting.iter().any(is_run) {
            fitting.retain(is_run);
        }
        let (fault, offered) = match fitting[..] {
            [] => ("no model fits that choice".to_owned(), self.entries.iter().collect()),
            // A sweep that lists a value twice gives the same model twice.
            [first, ..]
                if fitting.iter().all(|e| e.case == first.case && e.source == first.source) =>
            {
                return Ok(first);
            }
            _ => (format!("there are {} models", fitting.len()), fitting),
        };
        Err(Error::Input(format!("{fault}; choose one with\n{}", listed(&offered))))
    }
}

/// For each entry a line with the options that pick it.
fn listed(entries: &[&Entry]) -> String {
    let line = |entry: &&Entry| {
        let case = entry.case.iter().map(|(key, value)| {
            let text = value.as_str().map_or_else(|| value.to_string(), String::from);
            format!("--case {}", quoted(&format!("{key}={text}")))
        });
        let source = match &entry.source {
            Source::Run { algorithm, repeat } => {
                format!("--algorithm {} --repeat {repeat}", quoted(algorithm))
            }
            Source::Analysis { point } => format!("--point {point}"),
        };
        let absent = entry.theta.as_ref().err().map(|why| format!("  # none: {why}"));
        format!("  {}", Vec::from_iter(case.chain([source]).chain(absent)).join(" "))
    };
    let more = entries.len().checked_sub(MOST_LISTED).filter(|&more| more > 0);
    let more = more.map(|more| format!("  and {more} more"));
    Vec::from_iter(entries.iter().take(MOST_LISTED).map(line).chain(more)).join("\n")
}

/// As one word of a POSIX shell.
fn quoted(text: &str) -> String {
    let is_plain = text.chars().all(|c| c.is_alphanumeric() || "=._-+/".contains(c));
    if is_plain { text.to_owned() } else { format!("'{}'", text.replace('\'', "'\\''")) }
}
