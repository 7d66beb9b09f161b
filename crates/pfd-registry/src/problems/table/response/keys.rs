//! The keys that choose a kind of response, and say how features move.

use pfd_datasets::responses::Along;

use crate::error::Error;
use crate::keys::rule::{self, Rule, choice};
use crate::keys::{Section, named_entries};
use crate::problems::table::keys::columns;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Shift,
    Threshold,
    Resample,
    SelfFulfilling,
    SelfNegating,
    Retention,
}

impl Kind {
    const ALL: [Self; 6] = [
        Self::Shift,
        Self::Threshold,
        Self::Resample,
        Self::SelfFulfilling,
        Self::SelfNegating,
        Self::Retention,
    ];
    /// Those in which users change their features to be given a label.
    const MOVING: &[Self] = &[Self::Shift, Self::Threshold, Self::Resample];

    pub fn name(self) -> &'static str {
        match self {
            Self::Shift => "shift",
            Self::Threshold => "threshold",
            Self::Resample => "resample",
            Self::SelfFulfilling => "self-fulfilling",
            Self::SelfNegating => "self-negating",
            Self::Retention => "retention",
        }
    }

    pub fn moves_features(self) -> bool {
        Self::MOVING.contains(&self)
    }

    /// Refuses a `key` that `is_stated`, unless this is one of the `kinds` that read it.
    fn check(self, key: &str, is_stated: bool, kinds: &[Self]) -> Result<(), Error> {
        if !is_stated || kinds.contains(&self) {
            return Ok(());
        }
        let kinds = Vec::from_iter(kinds.iter().map(|kind| format!("\"{}\"", kind.name())));
        let complaint = format!(
            "does not apply to `response.kind = \"{}\"`, only to {}",
            self.name(),
            kinds.join(" or ")
        );
        Err(Error::key(format!("response.{key}"), complaint))
    }

    /// The same for a key that says what users want or can change.
    pub fn check_moving(self, key: &str, is_stated: bool) -> Result<(), Error> {
        self.check(key, is_stated, Self::MOVING)
    }
}

/// Where a column's moves stop, in the table's units; `None` is its range in the training rows.
pub(super) type Limit = Option<[f64; 2]>;

#[derive(Clone, Debug)]
pub(super) enum Limits {
    Observed,
    Named(Vec<(String, Limit)>),
}

#[derive(Clone, Debug)]
pub(crate) struct ResponseKeys {
    pub kind: Kind,
    pub(super) along: Along,
    pub(super) base: f64,
    pub(super) cost: Vec<(String, f64)>,
    pub(super) limits: Limits,
    pub(super) only_up: Vec<String>,
    pub(super) only_down: Vec<String>,
}

impl ResponseKeys {
    /// Whether each process needs all training rows, for their ranges or for the pairs of users in them.
    pub fn needs_all_rows(&self) -> bool {
        let is_observed = match &self.limits {
            Limits::Observed => true,
            Limits::Named(named) => named.iter().any(|(_, limit)| limit.is_none()),
        };
        is_observed || self.kind == Kind::Resample
    }

    pub fn read(section: &mut Section) -> Result<Self, Error> {
        let kind =
            section.or("kind", "shift", choice(&Kind::ALL.map(|kind| (kind.name(), kind))))?;
        let alongs = choice(&[("score", Along::Score), ("probability", Along::Probability)]);
        let along = section.or("along", "score", alongs)?;
        let base = section.or("base", 0, rule::share())?;
        // A run's identity has what they come to for each feature.
        let (cost, limits, only_up, only_down) = section.incidental(|keys| {
            Ok::<_, Error>((
                keys.optional("cost", costs())?,
                keys.optional("limits", limits())?,
                keys.optional("only_up", columns())?.unwrap_or_default(),
                keys.optional("only_down", columns())?.unwrap_or_default(),
            ))
        })?;
        kind.check("along", along != Along::Score, &[Kind::Shift])?;
        kind.check("base", base > 0.0, &[Kind::Resample])?;
        for (key, is_stated) in [
            ("cost", cost.is_some()),
            ("limits", limits.is_some()),
            ("only_up", !only_up.is_empty()),
            ("only_down", !only_down.is_empty()),
        ] {
            kind.check(key, is_stated, &[Kind::Shift, Kind::Threshold])?;
        }
        let (cost, limits) =
            (cost.unwrap_or_default(), limits.unwrap_or(Limits::Named(Vec::new())));
        Ok(Self { kind, along, base, cost, limits, only_up, only_down })
    }
}

fn by_column<T: 'static>(allowed: &str, entry: Rule<T>) -> Rule<Vec<(String, T)>> {
    Rule::new(allowed, move |value| {
        let entries = named_entries(value.as_table()?).into_iter();
        entries.map(|(name, value)| Some((name, entry.read(value)?))).collect()
    })
}

fn costs() -> Rule<Vec<(String, f64)>> {
    by_column("a table of numbers above 0 by column, such as { income = 4 }", rule::positive())
}

fn limits() -> Rule<Limits> {
    let range = Rule::new("", |value| {
        let [lower, upper] = &value.as_array()?[..] else { return None };
        let [lower, upper] = [rule::float(lower)?, rule::float(upper)?];
        (lower <= upper && lower < f64::INFINITY && upper > f64::NEG_INFINITY)
            .then_some(Some([lower, upper]))
    });
    let allowed = "a table of [lowest, highest] by column, such as { debt = [0, inf] }";
    let named = by_column(allowed, range.or(choice(&[("observed", None)])));
    choice(&[("observed", Limits::Observed)]).or(named.map(Limits::Named))
}
