//! The final values as a LaTeX table that needs no package.

mod columns;
mod digits;
mod layout;
mod text;

use std::path::Path;

use pfd_experiment::Results;

use self::layout::{Cell, Entry, Names, Values};
use super::Finals;
use crate::lacking::Lacking;
use crate::{Error, Width, cases};

const PREAMBLE: &str = "\
% Means over the repeats that did not diverge or fail, plus or minus the half-width of the
% 95 per cent Student-t interval. The best of a column is bold. For a target, (k/n) says that
% k of n repeats reached it, and the mean is over those.
";

/// A table for a paper, with a row for each case and algorithm.
///
/// ```
/// use pfd_experiment::{Control, Experiment};
/// use pfd_report::{LatexTable, Width};
///
/// let mut experiment = Experiment::preset("gaussian")?;
/// experiment.set("iterations=100")?;
/// let results = experiment.plan()?.run(&Control::default())?;
/// let table = LatexTable::of(&results, &["step", "gap"], Width::COLUMN)?;
/// assert!(table.text.contains("dsgd-gd & $50/(10000+t)$"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LatexTable {
    /// For `\input`.
    pub text: String,
    /// What it cannot show as asked.
    pub warnings: Vec<String>,
}

impl LatexTable {
    /// A column is a metric's name, `step`, `iterations`, or what a target took, such as
    /// `bits_sent_to_gap`. `:min`, `:max` or `:none` after it says what is bold. With no `columns`,
    /// it has all metrics and targets.
    pub fn of(results: &Results, columns: &[&str], width: Width) -> Result<Self, Error> {
        Finals::of(results).latex(columns, width)
    }

    /// Writes it to a file.
    pub fn save(&self, path: &Path) -> Result<(), Error> {
        crate::file::write(path, self.text.as_bytes())
    }
}

impl Finals<'_> {
    pub(super) fn latex(&self, names: &[&str], width: Width) -> Result<LatexTable, Error> {
        let mut lacking = Lacking::default();
        let mut labels = Vec::new();
        for (index, key) in self.short_keys().enumerate() {
            let value = |row: &super::Row| cases::swept(row.case).nth(index).map(|(_, text)| text);
            let values = self.rows.iter().map(|row| value(row).unwrap_or_default());
            labels.push(Names::new(key, values, &mut lacking));
        }
        let algorithms = self.rows.iter().map(|row| row.repeats.algorithm().to_owned());
        labels.push(Names::new("algorithm", algorithms, &mut lacking));

        let mut values = Vec::new();
        for (name, count) in [
            ("diverged", Vec::from_iter(self.rows.iter().map(|row| row.repeats.diverged()))),
            ("failed", Vec::from_iter(self.rows.iter().map(|row| row.repeats.failed()))),
        ] {
            if count.iter().any(|&count| count > 0) {
                let cells = (count.iter().zip(&self.rows)).map(|(count, row)| {
                    Cell::words(&format!("{count} of {}", row.repeats.count()))
                });
                values.push(Values::new(
                    name,
                    None,
                    cells.map(Entry::from).collect(),
                    &mut lacking,
                ));
            }
        }
        for chosen in self.choose(names)? {
            values.push(self.column(&chosen, &mut lacking));
        }

        let (table, fits) = layout::table(&labels, &values, width);
        let too_wide =
            "The table is wider than asked for, even with one column of values at a time.";
        let warnings = lacking.warning("pdflatex", "the table shows").into_iter();
        Ok(LatexTable {
            text: format!("{PREAMBLE}{table}"),
            warnings: warnings.chain((!fits).then(|| too_wide.to_owned())).collect(),
        })
    }
}
