//! Outcomes, counted.

use std::collections::{BTreeMap, BTreeSet};

use crate::{Fault, Outcome};

/// The counts of some outcomes.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tally {
    /// Expected to settle.
    pub yes: usize,
    /// Not expected to.
    pub no: usize,
    /// Neither.
    pub undecided: usize,
    /// Of the "yes", those with a warning.
    pub warned: usize,
    /// See [`Fault`].
    pub diverged: usize,
    /// See [`Fault`].
    pub settled: usize,
    /// See [`Fault`].
    pub far_unwarned: usize,
    /// Each [`Outcome::against_grid`], in rising order.
    pub against_grid: Vec<f64>,
}

impl Tally {
    /// Counts these.
    pub fn of<'a>(outcomes: impl IntoIterator<Item = &'a Outcome>) -> Self {
        let mut tally = Self::default();
        for Outcome { verdict, fault, against_grid, .. } in outcomes {
            match verdict.expected_to_settle {
                Some(true) => tally.yes += 1,
                Some(false) => tally.no += 1,
                None => tally.undecided += 1,
            }
            tally.warned += usize::from(
                verdict.expected_to_settle == Some(true) && !verdict.warnings.is_empty(),
            );
            match fault {
                Some(Fault::Diverged) => tally.diverged += 1,
                Some(Fault::Settled) => tally.settled += 1,
                Some(Fault::FarUnwarned) => tally.far_unwarned += 1,
                None => {}
            }
            tally.against_grid.extend(against_grid);
        }
        tally.against_grid.sort_by(f64::total_cmp);
        tally
    }

    /// The median of [`Self::against_grid`].
    pub fn median_against_grid(&self) -> Option<f64> {
        self.against_grid.get(self.against_grid.len() / 2).copied()
    }

    /// A Markdown table with a row for each method, for each problem, for each [trait](crate::Drawn::traits), and for all.
    pub fn table(outcomes: &[Outcome]) -> String {
        let rows_by = |name: fn(&Outcome) -> &'static str| {
            let mut groups = BTreeMap::<_, Vec<_>>::new();
            outcomes
                .iter()
                .for_each(|outcome| groups.entry(name(outcome)).or_default().push(outcome));
            groups.into_iter().map(|(name, group)| Self::of(group).row(&format!("`{name}`")))
        };
        let header = "| | yes | no | undecided | yes, warned | yes, diverged | no, settled | yes, far and unwarned | gap over the grid's best |\n\
            |---|--:|--:|--:|--:|--:|--:|--:|--:|\n";
        let groups =
            rows_by(|outcome| outcome.drawn.method).chain(rows_by(|outcome| outcome.drawn.problem));
        let traits =
            BTreeSet::from_iter(outcomes.iter().flat_map(|outcome| outcome.drawn.traits()));
        let of_trait = |name| {
            let has_it = |outcome: &&Outcome| outcome.drawn.traits().any(|own| own == name);
            Self::of(outcomes.iter().filter(has_it)).row(name)
        };
        let groups = groups.chain(traits.into_iter().map(of_trait));
        [header.to_owned(), groups.collect(), Self::of(outcomes).row("**all**")].concat()
    }

    fn row(&self, name: &str) -> String {
        let Self { yes, no, undecided, warned, diverged, settled, far_unwarned, .. } = self;
        let median =
            self.median_against_grid().map_or(String::new(), |ratio| format!("{ratio:.1}"));
        format!(
            "| {name} | {yes} | {no} | {undecided} | {warned} | {diverged} | {settled} | {far_unwarned} | {median} |\n"
        )
    }
}
