//! The keys of a table, in `[problem]` and `[response]`.

use std::path::PathBuf;

use pfd_core::{Link, TableLoss};
use pfd_datasets::read::{Decimal, Delimiter, Encoding, Format, Reading, Skip};
use pfd_datasets::{
    Direction, Partition, Preparation, PreprocessingReport, Reacting, RowWeights, Split, Target,
    Task, comparable, listed,
};
use toml::Value;

use super::model::ModelKeys;
use super::response::ResponseKeys;
use crate::error::Error;
use crate::keys::Section;
use crate::keys::rule::{self, Rule, choice, flag, non_negative};
use crate::shared::IN_MEMORY;

pub(super) const KEYS: &[&str] = &[
    "problem.source",
    "problem.format",
    "problem.sheet",
    "problem.encoding",
    "problem.delimiter",
    "problem.decimal",
    "problem.header",
    "problem.skip_rows",
    "problem.missing",
    "problem.not_missing",
    "problem.label",
    "problem.positive",
    "problem.features",
    "problem.drop",
    "problem.categorical",
    "problem.loss",
    "problem.l2",
    "problem.standardize",
    "problem.intercept",
    "problem.split",
    "problem.test_share",
    "problem.test_source",
    "problem.test_sheet",
    "problem.test_skip_rows",
    "problem.observed",
    "problem.partition",
    "problem.rows_per_agent",
    "problem.agent_weights",
    "problem.row_weights",
    "problem.groups",
    "problem.threshold",
    "model.hidden",
    "model.activation",
    "model.module",
    "response.kind",
    "response.wanted",
    "response.direction",
    "response.movable",
    "response.reacting",
    "response.along",
    "response.cost",
    "response.limits",
    "response.only_up",
    "response.only_down",
    "response.base",
];

/// The `source` that needs no file.
pub(crate) const BUILT_IN: &str = "spambase";
/// Another: the labels 1 and −1 in equal numbers.
pub(super) const TWO_HALVES: &str = "two-halves";
pub(crate) const LINKS: [(&str, Link); 3] =
    [("logistic", Link::Logistic), ("smooth-hinge", Link::SmoothHinge), ("squared", Link::Squared)];
const MOST_LINES: u64 = u32::MAX as u64;

#[derive(Clone, Debug)]
pub(crate) struct TableSpec {
    pub(super) source: Source,
    /// The test rows' own table, in place of a split.
    pub(super) test_source: Option<Source>,
    /// Whether the user's program brings the rows to learn from.
    pub(super) is_observed: bool,
    /// Without its agents and seed, which other sections give.
    pub preparation: Preparation,
    /// `None` leaves it to the label.
    loss: Option<TableLoss>,
    pub l2: f64,
    pub model: ModelKeys,
    /// Whether each agent counts by its training rows, rather than all the same.
    pub weighs_rows: bool,
    /// The probability above which a row is predicted positive.
    pub threshold: f64,
    /// The columns that users can change; `None` is all numeric features.
    pub movable: Option<Vec<String>>,
    pub reacting: Reacting,
    pub response: ResponseKeys,
    /// The label that users want to be given.
    wanted: Option<String>,
    /// `None` leaves it to `wanted`.
    direction: Option<Direction>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Source {
    BuiltIn,
    TwoHalves,
    File(PathBuf, Reading),
    Memory(Reading),
}

impl TableSpec {
    pub(super) fn read(problem: &mut Section, response: &mut Section) -> Result<Self, Error> {
        // A run's identity has the prepared rows, and what the loss and the direction come to.
        let source = problem.incidental(source)?;
        let test_source = problem.incidental(|keys| super::other::test_source(keys, &source))?;
        let is_observed = problem.optional("observed", flag())?.unwrap_or(false);
        let test_share = if test_source.is_some() || is_observed { 0.0 } else { 0.25 };
        let (loss, preparation) = problem.incidental(|keys| {
            Ok::<_, Error>((
                keys.optional("loss", choice(&TableLoss::ALL.map(|loss| (loss.name(), loss))))?,
                preparation(keys, test_share)?,
            ))
        })?;
        if test_source.is_some() && preparation.test_share > 0.0 {
            let complaint =
                "must be left out beside `problem.test_source`, which takes the place of a split";
            return Err(problem.error("test_share", complaint));
        }
        let task = |loss| match loss {
            TableLoss::Squared => Task::Regression,
            TableLoss::Softmax => Task::ManyClasses,
            _ => Task::Classification,
        };
        let intercept = problem.or("intercept", true, flag())?;
        let classes = [
            ("everyone", Reacting::Everyone),
            ("positives", Reacting::Positives),
            ("negatives", Reacting::Negatives),
        ];
        let response_keys = ResponseKeys::read(response)?;
        let reacting = response.or("reacting", "everyone", choice(&classes))?;
        let wanted =
            response.incidental(|keys| keys.optional("wanted", rule::text("one of the labels")))?;
        let spec = Self {
            source,
            test_source,
            is_observed,
            preparation: Preparation { task: loss.map(task), intercept, ..preparation },
            loss,
            model: ModelKeys::default(),
            l2: problem.or("l2", 1e-4, non_negative())?,
            weighs_rows: problem.or(
                "agent_weights",
                "equal",
                choice(&[("equal", false), ("rows", true)]),
            )?,
            threshold: super::testing::threshold(problem)?,
            movable: response.incidental(|keys| keys.optional("movable", columns()))?,
            direction: response.incidental(|keys| direction(keys, reacting, wanted.is_some()))?,
            reacting,
            wanted,
            response: response_keys,
        };
        let kind = spec.response.kind;
        kind.check_moving("wanted", spec.wanted.is_some())?;
        kind.check_moving("movable", spec.movable.is_some())?;
        kind.check_moving(
            "direction",
            spec.direction.is_some_and(|way| way != usual_direction(reacting)),
        )?;
        Ok(spec)
    }

    /// The position of the wanted one among many classes. It must be stated if anybody `reacts`.
    pub(super) fn wanted_among(
        &self,
        names: &[String],
        label: &str,
        reacts: bool,
    ) -> Result<Option<usize>, Error> {
        if self.direction == Some(Direction::LowerScore) {
            let complaint = "needs two classes or a number; with many, `response.wanted` names the class that users want";
            return Err(Error::key("response.direction", complaint));
        }
        let among = |same: &dyn Fn(&String) -> bool| {
            let mut fitting = (0..names.len()).filter(|&class| same(&names[class]));
            fitting.next().filter(|_| fitting.next().is_none())
        };
        let complaint = match &self.wanted {
            None if !reacts => return Ok(None),
            None => format!(
                "is missing; users who react must want one of the classes in `{label}`: {}",
                listed(names)
            ),
            Some(wanted) => match among(&|name| name == wanted)
                .or_else(|| among(&|name| comparable(name) == comparable(wanted)))
            {
                None => format!("is `{wanted}`, but the labels in `{label}` are {}", listed(names)),
                found => return Ok(found),
            },
        };
        Err(Error::key("response.wanted", complaint))
    }

    /// Which way users move: as stated, or towards the label that they want.
    pub(super) fn direction(&self, report: &PreprocessingReport) -> Result<Direction, Error> {
        let Some(wanted) = &self.wanted else { return Ok(self.direction.unwrap_or_default()) };
        let refuse = |complaint: String| Err(Error::key("response.wanted", complaint));
        let Some([negative, positive]) = classes(&report.target) else {
            return refuse(format!(
                "needs classes, but `{}` is a number; say with `response.direction` whether users \
             raise or lower its prediction",
                report.label
            ));
        };
        let among = |same: &dyn Fn(&String) -> bool| {
            let sides = [(positive, Direction::RaiseScore), (negative, Direction::LowerScore)];
            let mut fitting = sides.into_iter().filter(|(labels, _)| labels.iter().any(same));
            fitting.next().filter(|_| fitting.next().is_none()).map(|(_, way)| way)
        };
        let found = among(&|label| label == wanted)
            .or_else(|| among(&|label| comparable(label) == comparable(wanted)));
        match (found, self.direction) {
            (None, _) => refuse(format!(
                "is `{wanted}`, but the labels in `{}` are {}",
                report.label,
                listed(&[positive, negative].concat())
            )),
            (Some(way), Some(stated)) if way != stated => refuse(format!(
                "is `{wanted}`, which means \"{}\", but `response.direction` is \"{}\"; leave one out",
                way.name(),
                stated.name()
            )),
            (Some(way), _) => Ok(way),
        }
    }

    /// The loss that was asked for, or else the usual one for the label.
    pub fn loss(&self, target: &Target) -> TableLoss {
        self.loss.unwrap_or(match target {
            Target::Classes { .. } => TableLoss::Logistic,
            Target::ManyClasses { .. } => TableLoss::Softmax,
            Target::Number { .. } => TableLoss::Squared,
        })
    }
}

/// The labels that count as 0, and those that count as 1.
pub(super) fn classes(target: &Target) -> Option<[&[String]; 2]> {
    let Target::Classes { positive, negative, .. } = target else { return None };
    Some([negative, positive])
}

fn source(section: &mut Section) -> Result<Source, Error> {
    Ok(match section.or("source", BUILT_IN, rule::text("\"spambase\" or a path"))?.as_str() {
        BUILT_IN => Source::BuiltIn,
        TWO_HALVES => Source::TwoHalves,
        IN_MEMORY => Source::Memory(reading(section)?),
        path => Source::File(path.into(), reading(section)?),
    })
}

fn direction(
    section: &mut Section,
    reacting: Reacting,
    is_wanted_given: bool,
) -> Result<Option<Direction>, Error> {
    let directions =
        choice(&[Direction::RaiseScore, Direction::LowerScore].map(|way| (way.name(), way)));
    if is_wanted_given {
        return section.optional("direction", directions);
    }
    section.or("direction", usual_direction(reacting).name(), directions).map(Some)
}

/// A class that reacts alone moves away from its own label.
fn usual_direction(reacting: Reacting) -> Direction {
    if reacting == Reacting::Positives { Direction::LowerScore } else { Direction::RaiseScore }
}

pub(super) fn reading(section: &mut Section) -> Result<Reading, Error> {
    let encoding = Rule::new("an encoding's name, such as \"windows-1252\"", |value| {
        Encoding::named(value.as_str()?)
    });
    let symbol = Rule::new("that character", |value| Delimiter::from_symbol(value.as_str()?));
    let marks = choice(&[(".", Decimal::Point), (",", Decimal::Comma)]);
    Ok(Reading {
        format: section.optional("format", choice(Format::NAMED))?,
        sheet: section.optional("sheet", sheet())?,
        encoding: section.optional("encoding", encoding)?,
        delimiter: section.optional("delimiter", choice(Delimiter::NAMED).or(symbol))?,
        decimal: section.optional("decimal", choice(Decimal::NAMED).or(marks))?,
        header: section.optional("header", flag())?,
        skip_rows: section.optional("skip_rows", skip_rows())?,
        missing: section.optional("missing", texts("a cell's text"))?.unwrap_or_default(),
        not_missing: section.optional("not_missing", texts("a cell's text"))?.unwrap_or_default(),
        ..Reading::default()
    })
}

pub(super) fn sheet() -> Rule<String> {
    rule::text("a sheet's name, or its number from 1")
}

pub(super) fn skip_rows() -> Rule<Skip> {
    let first = rule::whole(0, MOST_LINES).map(|count| Skip::First(count as usize));
    first.or(list("a list of line numbers", rule::count(MOST_LINES as usize)).map(Skip::Lines))
}

fn preparation(section: &mut Section, test_share: f64) -> Result<Preparation, Error> {
    let splits = choice(&[("shuffled", Split::Shuffled), ("interleaved", Split::Interleaved)]);
    let row_weights =
        choice(&[("balanced", RowWeights::Balanced)]).or(column().map(RowWeights::Column));

    Ok(Preparation {
        label: section.optional("label", column())?,
        positive: section.optional("positive", texts("one of the labels"))?.unwrap_or_default(),
        features: section.optional("features", columns())?,
        drop: section.optional("drop", columns())?.unwrap_or_default(),
        categorical: section.optional("categorical", columns())?.unwrap_or_default(),
        groups: section.optional("groups", columns())?.unwrap_or_default(),
        row_weights: section.optional("row_weights", row_weights)?.unwrap_or_default(),
        standardize: section.or("standardize", true, flag())?,
        split: section.or("split", "shuffled", splits)?,
        test_share: section.or("test_share", test_share, rule::share_below_one())?,
        partition: section.or("partition", "even", partition())?,
        rows_per_agent: section
            .optional(
                "rows_per_agent",
                rule::count(u32::MAX as usize).map(Some).or(choice(&[("all", None)])),
            )?
            .flatten(),
        ..Preparation::default()
    })
}

fn partition() -> Rule<Partition> {
    fn only<'a>(value: &'a Value, key: &str) -> Option<&'a Value> {
        value.as_table().filter(|table| table.len() == 1)?.get(key)
    }
    let dirichlet = Rule::new("{ dirichlet = … } with a number above 0", |value| {
        rule::positive().read(only(value, "dirichlet")?).map(Partition::Dirichlet)
    });
    let by_column = Rule::new("{ column = … } with a column's name or number", |value| {
        column().read(only(value, "column")?).map(Partition::Column)
    });
    choice(&[("even", Partition::Even), ("by-label", Partition::ByLabel)])
        .or(dirichlet)
        .or(by_column)
}

fn column() -> Rule<String> {
    rule::text("a column's name, or its number from 1")
}

pub(super) fn columns() -> Rule<Vec<String>> {
    texts("a column's name, its number from 1 or a range such as \"1-48\"")
}

/// One text, or a list of any number of them.
fn texts(allowed: &str) -> Rule<Vec<String>> {
    rule::text(allowed).map(|text| vec![text]).or(list("a list of those", rule::text(allowed)))
}

/// A list, which may be empty.
fn list<T: 'static>(allowed: &str, entry: Rule<T>) -> Rule<Vec<T>> {
    Rule::new(allowed, move |value| {
        value.as_array()?.iter().map(|value| entry.read(value)).collect()
    })
}
