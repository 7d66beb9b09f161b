//! What a model comes to on a table: against the trivial model, for whom, and what the reaction does.

mod effects;
mod losses;
mod mean;
mod reference;
mod tables;
pub(crate) mod trivial;

use pfd_experiment::{Analysis, Assessment, By, Results};

use self::reference::Reference;
use crate::page::Block;
use crate::repeats::Repeats;
use crate::verdict::{filled, foresees_trivial};
use crate::{Table, cases};

/// The rows of a table that a terminal shows.
const MOST_PRINTED: usize = 16;
/// The cases and algorithms that a page shows in full.
const MOST_SHOWN: usize = 24;

const COLUMNS: &str = "“Nobody reacts” is the same model on the test rows as they are in the table. The \
    static model is trained and tested with nobody reacting, and is solved exactly, so the way from it is what the reaction \
    costs, together with any training that a run has left undone. The \
    trivial model ignores the features: it gives everybody the training rows' commonest class and the \
    classes' shares, or their mean.";
const OF_RUNS: &str = "Values are means over agents and finished repeats at the last iteration, and \
    groups.csv has them all. Moves are those of the first repeat. On a large table or model, the \
    curves before the last iteration may come from a few evenly spaced agents.";

/// An assessment, and whose it is.
struct Entry {
    /// Empty if it is the only one.
    label: String,
    assessment: Assessment,
}

fn of_runs(results: &Results) -> Vec<Entry> {
    let each = results.cases.iter().flat_map(|case| Repeats::of(case).map(move |it| (case, it)));
    let each = Vec::from_iter(each);
    let has_one_algorithm = each.windows(2).all(|it| it[0].1.algorithm() == it[1].1.algorithm());
    let entry = |&(case, repeats): &(&pfd_experiment::CaseResults, Repeats)| {
        let label = match (each.len(), case.case.is_empty()) {
            (1, _) => String::new(),
            (_, true) => repeats.algorithm().to_owned(),
            _ if has_one_algorithm => cases::label(&case.case),
            _ => format!("{} at {}", repeats.algorithm(), cases::label(&case.case)),
        };
        Some(Entry { label, assessment: mean::of(&Vec::from_iter(repeats.assessments()))? })
    };
    each.iter().filter_map(entry).filter(Entry::has_content).collect()
}

fn of_analyses(analyses: &[&Analysis]) -> Vec<Entry> {
    let entry = |analysis: &&Analysis| {
        let label = if analyses.len() > 1 { cases::label(&analysis.case) } else { String::new() };
        Some(Entry { label, assessment: analysis.assessment.clone()? })
    };
    analyses.iter().filter_map(entry).filter(Entry::has_content).collect()
}

/// The table of final metrics for a terminal, and under it what the models come to on their table.
pub fn results_text(results: &Results) -> String {
    let entries = of_runs(results);
    let rest = match &entries[..] {
        [] => Vec::new(),
        [only] if only.label.is_empty() => only.paragraphs("groups.csv"),
        _ => {
            let overview = tables::overview(&entries).map(|table| table.to_string());
            overview
                .into_iter()
                .chain(remarks(&entries, true).iter().map(|it| filled(it, "")))
                .collect()
        }
    };
    [vec![Table::of_results(results).to_string()], rest].concat().join("\n\n")
}

/// The same of a stable point, for a terminal; empty if there is nothing to say.
pub(crate) fn analysis_text(analysis: &Analysis) -> String {
    let of_entry = |entry: &Entry| entry.paragraphs("--json").join("\n\n");
    let text = of_analyses(&[analysis]).first().map(of_entry);
    text.map(|text| format!("-- At the stable point --\n{text}")).unwrap_or_default()
}

/// What the opening of a run's report must not leave out, and its forecast has not said.
pub(crate) fn measured(results: &Results) -> Vec<String> {
    let analyses = Vec::from_iter(results.cases.iter().map(|case| &case.analysis));
    remarks(&of_runs(results), !foresees_trivial(&analyses))
}

/// The warning of the opening of an analysis, if many users report values that the table never shows.
pub(crate) fn advice(analyses: &[&Analysis]) -> Option<String> {
    let effects = analyses.iter().filter_map(|it| it.assessment.as_ref()?.effects.as_ref());
    let worst = effects.max_by(|a, b| a.outside_share.total_cmp(&b.outside_share))?;
    let scope = if analyses.len() > 1 { "In the worst case, " } else { "" };
    effects::advice(worst).map(|advice| format!("{scope}{advice}"))
}

pub(crate) fn run_blocks(results: &Results) -> Vec<Block<'static>> {
    blocks("What is lost, and by whom", &of_runs(results), format!("{COLUMNS} {OF_RUNS}"))
}

pub(crate) fn analysis_blocks(analyses: &[&Analysis]) -> Vec<Block<'static>> {
    blocks("At the stable point", &of_analyses(analyses), COLUMNS.to_owned())
}

fn blocks(heading: &'static str, entries: &[Entry], explanation: String) -> Vec<Block<'static>> {
    if entries.is_empty() {
        return Vec::new();
    }
    let mut blocks = vec![Block::Heading(heading)];
    if entries.len() > 1 {
        blocks.extend(tables::overview(entries).map(Block::Numbers));
    }
    blocks.extend(entries.iter().take(MOST_SHOWN).flat_map(Entry::blocks));
    if entries.len() > MOST_SHOWN {
        blocks.push(Block::Paragraph(format!("Only the first {MOST_SHOWN} are shown in full.")));
    }
    blocks.push(Block::Paragraph(explanation));
    blocks
}

/// Each kind of warning once: that of the first entry which has it, and how many more have it.
fn remarks(entries: &[Entry], with_trivial: bool) -> Vec<String> {
    let kinds: [fn(&Assessment) -> Option<String>; 2] =
        [trivial::sentence, |it| effects::advice(it.effects.as_ref()?)];
    let remark = |say: fn(&Assessment) -> Option<String>| {
        let mut said = entries.iter().filter_map(|it| Some((&it.label, say(&it.assessment)?)));
        let (label, sentence) = said.next()?;
        Some(match said.count() {
            _ if label.is_empty() => sentence,
            0 => format!("For {label}: {sentence}"),
            more => format!("For {label}, and likewise {more} more: {sentence}"),
        })
    };
    kinds.into_iter().skip(usize::from(!with_trivial)).filter_map(remark).collect()
}

impl Entry {
    fn has_content(&self) -> bool {
        self.assessment.overall().is_some() || self.assessment.effects.is_some()
    }

    /// `whole` is where the rows are that a terminal has no room for.
    fn paragraphs(&self, whole: &str) -> Vec<String> {
        let Self { assessment, .. } = self;
        let printed = |mut table: Table, whole: &str| {
            let rest = table.rows.len().saturating_sub(MOST_PRINTED);
            table.rows.truncate(MOST_PRINTED);
            match rest {
                0 => table.to_string(),
                _ => format!("{table}\n… and {rest} more rows, in {whole}."),
            }
        };
        let text = |sentences: Vec<Option<String>>| {
            let sentences = Vec::from_iter(sentences.into_iter().flatten());
            (!sentences.is_empty()).then(|| filled(&sentences.join(" "), ""))
        };
        let effects = assessment.effects.as_ref();
        let paragraphs = [
            tables::overall(assessment).map(|table| table.to_string()),
            text(vec![trivial::sentence(assessment), losses::sentences(assessment)]),
            tables::subsets(assessment, By::Group, Reference::fairest(assessment), true)
                .map(|table| printed(table, whole)),
            text(vec![effects.map(effects::sentences), effects.and_then(effects::remedy)]),
            effects.and_then(effects::table).map(|table| printed(table, "--json")),
        ];
        paragraphs.into_iter().flatten().collect()
    }

    /// Of one among several, all tables are folded away.
    fn blocks(&self) -> Vec<Block<'static>> {
        let Self { label, assessment } = self;
        let folded = |title: &str, table| Block::FoldedNumbers { title: title.to_owned(), table };
        let shown = |title, table| {
            if label.is_empty() { Block::Numbers(table) } else { folded(title, table) }
        };
        let effects = assessment.effects.as_ref();
        let fairest = Reference::fairest(assessment);
        let each = |kind, reference| tables::subsets(assessment, kind, reference, false);
        let again =
            |kind| each(kind, Reference::SameModel).filter(|_| fairest != Reference::SameModel);
        let blocks = [
            (!label.is_empty()).then(|| Block::Subheading(label.clone())),
            tables::overall(assessment).map(|table| shown("All test metrics", table)),
            losses::sentences(assessment).map(Block::Sentences),
            each(By::Group, fairest).map(|table| shown("Each group", table)),
            again(By::Group).map(|table| folded("Each group, against the same model", table)),
            each(By::Agent, fairest).map(|table| folded("Each agent", table)),
            again(By::Agent).map(|table| folded("Each agent, against the same model", table)),
            effects.map(effects::sentences).map(Block::Sentences),
            effects.and_then(effects::table).map(|table| shown("Each column's move", table)),
        ];
        blocks.into_iter().flatten().collect()
    }
}

/// A share in running text. One that is not quite none or all does not look so.
fn percent(share: f64) -> String {
    match share {
        1e-9..0.0005 => "under 0.1%".to_owned(),
        0.9995..0.999_999_999 => "over 99.9%".to_owned(),
        _ => format!("{:.1}%", 100.0 * share).replace(".0%", "%"),
    }
}
