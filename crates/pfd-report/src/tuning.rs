//! What the searches for tuned steps tried and chose.

use pfd_experiment::{Candidate, Caveat, Limit, Metric, Results, Tuning, Verdict, Warning};

use crate::number::{MISSING, number};
use crate::page::Block;
use crate::verdict::{Notices, step};
use crate::{Table, cases};

/// Beyond this many searches, only `analysis.json` has their candidates.
const MOST_LISTED: usize = 50;

const EXPLANATION: &str = "Every method had the same search, on draws that the reported runs do not use. Short runs \
    find the order of magnitude; then constant steps and a0/(a1 + t) run at full length. All steps share their \
    first draws, and only those near the best get more, so compare scores that have equally many.";

/// A search that has ended.
struct Search<'a> {
    /// Its algorithm and case.
    subject: String,
    /// The label of its metric.
    metric: &'a str,
    chosen: String,
    tuning: &'a Tuning,
    /// Whether its least gap comes from stopping on the way to another limit.
    stops_halfway: bool,
}

fn searches(results: &Results) -> Vec<Search<'_>> {
    let mut searches = Vec::new();
    for case in &results.cases {
        let at = if case.case.is_empty() { "" } else { " at " };
        for tuning in &case.analysis.tunings {
            let metric = results.metrics.iter().find(|metric| metric.name() == tuning.metric);
            let verdict =
                case.analysis.algorithms.iter().find(|it| it.algorithm == tuning.algorithm);
            searches.extend(tuning.step.map(|chosen| Search {
                subject: format!("{}{at}{}", tuning.algorithm, cases::label(&case.case)),
                metric: metric.map_or(tuning.metric.as_str(), Metric::label),
                chosen: step(chosen),
                tuning,
                stops_halfway: tuning.metric == Metric::Gap.name()
                    && verdict.is_some_and(falls_short_of_another_limit),
            }));
        }
    }
    searches
}

fn falls_short_of_another_limit(verdict: &Verdict) -> bool {
    (verdict.limit != Limit::StablePoint || verdict.caveats.contains(&Caveat::Skewed))
        && verdict.warnings.iter().any(|warning| matches!(warning, Warning::TooShort { .. }))
}

impl Search<'_> {
    fn goal(&self) -> String {
        format!("{} {}", if self.tuning.maximize { "greatest" } else { "least" }, self.metric)
    }

    fn warning(&self) -> Option<String> {
        let Self { subject, metric, chosen, tuning, stops_halfway } = self;
        let what = if !tuning.tried.is_empty() && tuning.score().is_none() {
            "The search found no step that neither diverged nor failed.".to_owned()
        } else if tuning.at_edge {
            format!(
                "The tuned step, {chosen}, lies at the edge of the widest search, and the {metric} may be \
                 better beyond it. If it is tiny, the method does best here by not moving."
            )
        } else if *stops_halfway {
            "It does not seek the stable point, and the tuned step stops it on the way to its own limit. \
             A longer run with that step ends with a larger gap."
                .to_owned()
        } else {
            return None;
        };
        Some(format!("Warning for {subject}: {what}"))
    }

    fn candidates(&self) -> Block<'static> {
        let row = |candidate: &Candidate| {
            let Candidate { step: own, iterations, draws, score } = *candidate;
            let is_chosen = Some(own) == self.tuning.step && iterations == self.tuning.iterations;
            vec![
                step(own) + if is_chosen { " (chosen)" } else { "" },
                number(own.at(1)),
                number(own.at(iterations)),
                iterations.to_string(),
                draws.to_string(),
                score.map_or("diverged or failed".to_owned(), number),
            ]
        };
        let header = ["step", "first", "last", "iterations", "draws", self.metric];
        let rows = self.tuning.tried.iter().map(row).collect();
        let table = Table { header: header.map(String::from).into(), rows };
        Block::FoldedNumbers { title: format!("The steps tried for {}", self.subject), table }
    }
}

impl Notices {
    /// What a user should hear after a run: the steps that were tuned, and warnings of searches that fell short.
    pub fn of_tuning(results: &Results) -> Self {
        let searches = searches(results);
        let chosen = |search: &Search| {
            let length = match search.tuning.iterations {
                0 => String::new(),
                iterations => format!(" after {iterations} iterations"),
            };
            let Search { subject, chosen, .. } = search;
            format!("Tuned for {subject}: step = {chosen}, for the {}{length}", search.goal())
        };
        Self {
            notes: Vec::new(),
            warnings: searches.iter().filter_map(Search::warning).collect(),
            chosen: searches.iter().map(chosen).collect(),
        }
    }
}

/// Nothing, unless a step was tuned.
pub(crate) fn blocks(results: &Results) -> Vec<Block<'static>> {
    let searches = searches(results);
    if searches.is_empty() {
        return Vec::new();
    }
    let row = |search: &Search| {
        let Search { subject, chosen, tuning, .. } = search;
        let known = |value: u64| {
            if tuning.tried.is_empty() { MISSING.to_owned() } else { value.to_string() }
        };
        let score = tuning.score().map_or(MISSING.to_owned(), number);
        let (length, tried) = (known(tuning.iterations), known(tuning.tried.len() as u64));
        vec![subject.clone(), chosen.clone(), search.goal(), score, length, tried]
    };
    let header = ["algorithm", "step", "tuned for", "score", "iterations", "steps tried"];
    let table =
        Table { header: header.map(String::from).into(), rows: searches.iter().map(row).collect() };
    let mut blocks = vec![Block::Heading("Tuned steps"), Block::Numbers(table)];
    let warnings = Vec::from_iter(searches.iter().filter_map(Search::warning));
    blocks.extend((!warnings.is_empty()).then_some(Block::Warnings(warnings)));
    blocks.push(Block::Paragraph(EXPLANATION.to_owned()));
    if searches.len() > MOST_LISTED {
        blocks.push(Block::Sentences("`analysis.json` has the steps that were tried.".to_owned()));
    } else {
        let listed = searches.iter().filter(|search| !search.tuning.tried.is_empty());
        blocks.extend(listed.map(Search::candidates));
    }
    blocks
}
