//! The commented file for a table.

use pfd_algo::Step;
use pfd_analysis::Analysis;
use pfd_datasets::read::Layout;
use pfd_datasets::{PreprocessingReport, Role, Target};
use toml::{Table, Value};

use super::schedule::Schedule;
use super::table::{TableSummary, states_own_network};

/// Where comments start, unless the setting is longer.
const COMMENT_COLUMN: usize = 28;
/// A longer list of columns is written in ranges.
const MOST_NAMES: usize = 20;

impl TableSummary {
    /// The text of an experiment file for this table. `stated` has the source and the user's own keys,
    /// which are to be written over it. A draft, which has no `cases` yet, leaves out how the file is
    /// read, so that it asks for the table just as this summary did.
    pub fn template(&self, stated: &Table, schedule: &Schedule, cases: &[Analysis]) -> String {
        let layout = cases.first().map(|_| &self.report.layout);
        let mut file = File::default();
        let (rows, features) = (self.report.rows, self.report.features.len());
        file.comment(&format!(
            "An experiment on a table of {rows} rows, with {features} features."
        ));
        self.notes().iter().for_each(|note| file.comment(note));
        Analysis::notes_of(cases).iter().for_each(|note| file.comment(note));
        file.line("");
        file.set(
            "iterations",
            schedule.iterations as i64,
            "a larger number continues a finished run",
        );
        file.set("repeats", 1, "independent runs, for intervals");
        file.set("seed", 0, "");
        file.problem(self, stated, layout);
        file.model();
        file.response(self, stated, schedule, cases);
        file.network(self, stated);
        file.algorithm(schedule);
        file.line("\n# Every combination of swept values is one case:\n# [sweep]");
        let [lower, own, higher] =
            [0.1, 1.0, 10.0].map(|factor| (factor * schedule.sensitivity) as f32);
        file.comment(&format!("\"response.sensitivity\" = [{lower:?}, {own:?}, {higher:?}]"));
        file.0
    }
}

#[derive(Default)]
struct File(String);

impl File {
    fn problem(&mut self, summary: &TableSummary, stated: &Table, layout: Option<&Layout>) {
        let PreprocessingReport { label, target, columns, .. } = &summary.report;
        let stated = |key| stated.get("problem")?.get(key).cloned();
        self.line("\n[problem]");
        self.set("kind", "table", "");
        let source = stated("source").unwrap_or("spambase".into());
        self.set("source", source.clone(), "a path, or \"spambase\"");
        if let Some(layout) = layout
            && source.as_str() != Some("spambase")
        {
            self.layout(layout);
        }
        self.set("label", label.as_str(), "the column to predict");
        if let Target::Classes { positive, positives, .. } = target {
            let positive: Value = if let [only] = &positive[..] {
                only.as_str().into()
            } else {
                positive.clone().into()
            };
            self.set("positive", positive, &format!("counts as 1, in {positives} rows"));
        }
        let left_out = columns.iter().filter_map(|column| match column.role {
            Role::LeftOut(reason) if reason.is_automatic() => Some(column.name.as_str()),
            _ => None,
        });
        self.set(
            "drop",
            left_out.collect::<Vec<_>>(),
            "columns not to use: names, numbers, \"3-7\"",
        );
        self.set(
            "loss",
            summary.loss,
            "\"logistic\", \"smooth-hinge\", \"brier\", \"softmax\" or \"squared\"",
        );
        self.set("l2", 1e-4, "the penalty is l2/2 times the squared norm of θ");
        self.set("standardize", true, "numbers get mean 0 and deviation 1; text is one-hot");
        self.set("intercept", true, "");
        self.set("split", "shuffled", "or \"interleaved\"");
        self.set("test_share", 0.25, "the rows held out");
        let partitions = "or \"by-label\", { dirichlet = 0.5 }, { column = \"region\" }";
        self.set("partition", "even", partitions);
        self.set("agent_weights", "equal", "or \"rows\": an agent counts by its training rows");
        if let (Target::Classes { .. }, "logistic" | "brier") = (target, summary.loss) {
            self.set("# threshold", 0.5, "a row is predicted positive above this probability");
        }
        let grouping = columns.iter().filter(|column| column.role == Role::Categorical).take(1);
        let grouping = Vec::from_iter(grouping.map(|column| column.name.as_str()));
        self.set("# groups", grouping, "columns whose values each get their own test metrics");
    }

    fn model(&mut self) {
        self.line("\n[model]");
        self.set("hidden", Vec::<i64>::new(), "the widths of the hidden layers, such as [50, 10]");
        self.set("activation", "tanh", "or \"relu\", \"leaky-relu\", \"softplus\"");
    }

    fn layout(&mut self, layout: &Layout) {
        self.set(
            "format",
            layout.format.to_string(),
            "\"csv\", \"arff\", \"libsvm\", \"parquet\" or \"excel\"",
        );
        let Some(delimiter) = layout.delimiter else { return };
        self.set("delimiter", delimiter.to_string(), "");
        if let Some(decimal) = layout.decimal {
            self.set("decimal", decimal.to_string(), "");
        }
        if layout.lines_above > 0 {
            let meaning = "a count of lines at the top, or a list of line numbers";
            self.set("skip_rows", layout.lines_above as i64, meaning);
        }
        self.set("header", layout.header, "whether the first row names the columns");
    }

    fn response(
        &mut self,
        summary: &TableSummary,
        stated: &Table,
        schedule: &Schedule,
        cases: &[Analysis],
    ) {
        self.line("\n[response]");
        self.comment(match summary.parameters {
            None => "Users move by sensitivity times θ. No table tells how far: sweep it.",
            Some(_) => "Users move by sensitivity times their score's gradient. No table tells how far: sweep it.",
        });
        let given = stated.get("response").and_then(|keys| keys.get("wanted")).cloned();
        if summary.report.target.outputs() > 1 && given.is_none() {
            self.set("sensitivity", 0.0, "the average over agents; above 0 it needs `wanted`");
        } else {
            self.set("sensitivity", schedule.sensitivity, "the average over agents");
        }
        self.set("spread", 0.6, "the agents' own are within this share of it; 0.6 in the paper");
        if let Target::Classes { .. } = summary.report.target {
            self.set("reacting", "everyone", "or \"positives\", \"negatives\"");
            // Unless the user gave it, it stays a comment, so that it follows a change of `reacting`.
            let key = if given.is_some() { "wanted" } else { "# wanted" };
            let found = || Some(cases.first()?.movement.as_ref()?.wanted.first()?.as_str().into());
            if let Some(wanted) = given.or_else(found) {
                let meaning = "default: the positive label, or the other if only positives react";
                self.set(key, wanted, &format!("the label that users want; {meaning}"));
            }
        } else if let Target::ManyClasses { names, .. } = &summary.report.target {
            let key = if given.is_some() { "wanted" } else { "# wanted" };
            let wanted = given.unwrap_or_else(|| names[0].as_str().into());
            self.set(key, wanted, "the label that users want");
        } else {
            self.set("direction", "raise-score", "or \"lower-score\", to lower the prediction");
        }
        self.movable(summary, stated);
    }

    /// Nobody can change a yes or no by a little, so such columns are left out, unless the user chose.
    fn movable(&mut self, summary: &TableSummary, stated: &Table) {
        let columns = &summary.report.columns;
        let name = |column: &usize| columns[*column].name.clone();
        let (two_valued, others): (Vec<usize>, Vec<usize>) = (0..columns.len())
            .filter(|&column| summary.moves(column))
            .partition(|&column| summary.two_valued[column]);
        let is_stated = stated.get("response").is_some_and(|keys| keys.get("movable").is_some());
        if two_valued.is_empty() || is_stated {
            let meaning = "the columns that users can change; default: all numeric ones";
            return self.set("# movable", Vec::from_iter(others.iter().take(2).map(name)), meaning);
        }
        let as_range = |run: &[usize]| match run {
            [first, _, .., last] if others.len() > MOST_NAMES => {
                vec![format!("{}-{}", first + 1, last + 1)]
            }
            _ => run.iter().map(name).collect(),
        };
        let listed = Vec::from_iter(others.chunk_by(|a, b| a + 1 == *b).flat_map(as_range));
        self.set("movable", listed, "the columns that users can change: none with just two values");
    }

    fn network(&mut self, summary: &TableSummary, stated: &Table) {
        self.line("\n[network]");
        if !states_own_network(stated) {
            let each = summary.training_rows() / summary.shards.len();
            self.set("topology", "ring", "or \"complete\", \"star\", …; or a `file` for both keys");
            self.set(
                "agents",
                summary.shards.len() as i64,
                &format!("about {each} training rows each"),
            );
        }
        self.set("weights", "metropolis", "");
    }

    fn algorithm(&mut self, schedule: &Schedule) {
        self.line("\n[[algorithm]]");
        self.set("kind", "dsgd-gd", "the paper's method; \"dsgd\" ignores that users react");
        let step = match schedule.step {
            Some(Step::Decaying { a0, a1 }) => {
                format!("here {{ a0 = {a0}, a1 = {a1} }}, for a0/(a1 + t)")
            }
            _ => String::new(),
        };
        self.set("step", "auto", &step);
        self.set("batch", schedule.batch as i64, "the rows that an agent draws in an iteration");
    }

    fn set(&mut self, key: &str, value: impl Into<Value>, comment: &str) {
        let setting = format!("{key} = {}", value.into());
        match comment {
            "" => self.line(&setting),
            _ => self.line(&format!("{setting:<width$} # {comment}", width = COMMENT_COLUMN - 1)),
        }
    }

    /// Names from a table have no line breaks, so they cannot end a comment.
    fn comment(&mut self, text: &str) {
        self.line(&format!("# {text}"));
    }

    fn line(&mut self, text: &str) {
        self.0.extend([text, "\n"]);
    }
}
