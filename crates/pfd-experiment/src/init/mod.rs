//! Commented experiment files to start from.

mod edit;
mod schedule;
mod template;

use std::path::Path;

use crate::survey::experiment_on;
use crate::{Error, Experiment, Survey, paths};
use schedule::Schedule;

/// The text of an experiment file: a preset's, or one that suits a table, which by default is
/// `spambase`. It has the `KEY=VALUE` overrides written in, and its paths are absolute, so that
/// it can be saved anywhere.
///
/// ```
/// let text = pfd_experiment::init(Some("gaussian".as_ref()), &["seed=7".into()])?;
/// assert!(text.starts_with('#') && text.contains("seed = 7"));
/// # Ok::<(), pfd_experiment::Error>(())
/// ```
pub fn init(table_or_preset: Option<&Path>, overrides: &[String]) -> Result<String, Error> {
    let path = table_or_preset.unwrap_or(Path::new("spambase"));
    if path == "spambase" || path.exists() && !path.is_dir() {
        return for_table(path, overrides);
    }
    let preset = Experiment::preset(&path.to_string_lossy())?;
    let text = overridden(preset.text(), overrides)?;
    Experiment::parse("init", &text)?.plan().map_err(without_place)?;
    Ok(text)
}

fn for_table(path: &Path, overrides: &[String]) -> Result<String, Error> {
    let survey = Survey::of(path, overrides)?;
    let stated = experiment_on(path, overrides)?.table;
    let text = |schedule| overridden(&template::text(&survey, &stated, schedule), overrides);
    // The step depends on the batch, and the length of the run on the step.
    let draft = Schedule::draft(&survey);
    let plan = Experiment::parse("init", &text(&draft)?)?.plan().map_err(without_place)?;
    text(&draft.completed(&survey, &plan))
}

fn overridden(text: &str, overrides: &[String]) -> Result<String, Error> {
    let before = Experiment::parse("init", text)?;
    let mut after = before.clone();
    overrides.iter().try_for_each(|assignment| after.set(assignment))?;
    paths::resolve(&mut after.table, Path::new(""));
    edit::rewritten(text, &before.table, &after.table)
}

/// The user has not seen the draft, so its lines mean nothing.
fn without_place(mut error: Error) -> Error {
    if let Error::Key { place, .. } = &mut error {
        *place = None;
    }
    error
}
