//! The columns that a table can have, and which of their cells are best.

use indexmap::IndexMap;
use pfd_experiment::{Better, Metric, Registry, Step};

use super::digits::{Digits, short};
use super::layout::{Cell, Entry, Values};
use crate::estimate::Estimate;
use crate::finals::targets::{Effort, Target};
use crate::finals::{Finals, Row};
use crate::lacking::Lacking;
use crate::{Error, cases};

#[derive(Clone, Copy)]
enum Quantity<'a> {
    Metric(&'a Metric),
    Step,
    Iterations,
    Target(Target<'a>, Effort),
}

pub(super) struct Chosen<'a> {
    quantity: Quantity<'a>,
    /// `None` if no cell is to be bold.
    better: Option<Better>,
}

impl<'a> Finals<'a> {
    pub(super) fn choose(&self, names: &[&str]) -> Result<Vec<Chosen<'a>>, Error> {
        let plain = |quantity| Chosen { quantity, better: self.better(quantity) };
        if names.is_empty() {
            let metrics = self.metrics.iter().map(|&metric| Quantity::Metric(metric));
            let efforts = self.main_efforts();
            let targets = self.targets().into_iter().flat_map(|target| {
                efforts.iter().map(move |&effort| Quantity::Target(target, effort))
            });
            return Ok(metrics.chain(targets).map(plain).collect());
        }
        let offered = self.offered();
        let mut chosen = Vec::new();
        for &name in names {
            let (name, better) = match name.rsplit_once(':') {
                Some((name, "min")) => (name, Some(Some(Better::Lower))),
                Some((name, "max")) => (name, Some(Some(Better::Higher))),
                Some((name, "none")) => (name, Some(None)),
                _ => (name, None),
            };
            // A target's value may be spelled in any way, as 1e-2 or 0.01.
            let respelled = name.rsplit_once('_').and_then(|(start, value)| {
                offered.get(&format!("{start}_{:?}", value.parse::<f64>().ok()?))
            });
            let quantities = offered.get(name).or(respelled).ok_or_else(|| {
                Error::unknown("column", name, offered.keys().map(String::as_str))
            })?;
            chosen.extend(quantities.iter().map(|&quantity| match better {
                Some(better) => Chosen { quantity, better },
                None => plain(quantity),
            }));
        }
        Ok(chosen)
    }

    /// What each name stands for. `iterations_to_gap` stands for all targets of the gap, and if
    /// there are several, `iterations_to_gap_0.1` for one.
    fn offered(&self) -> IndexMap<String, Vec<Quantity<'a>>> {
        let mut offered: IndexMap<String, Vec<Quantity>> = IndexMap::new();
        offered.insert("step".to_owned(), vec![Quantity::Step]);
        offered.insert("iterations".to_owned(), vec![Quantity::Iterations]);
        for &metric in self.metrics.iter().chain(&self.costs) {
            offered.insert(metric.name().to_owned(), vec![Quantity::Metric(metric)]);
        }
        let targets = self.targets();
        for (&target, effort) in targets.iter().flat_map(|t| Effort::ALL.map(|effort| (t, effort)))
        {
            let has_siblings = targets.iter().filter(|t| t.metric == target.metric).count() > 1;
            let ends = [target.metric.name().to_owned()].into_iter();
            for end in ends.chain(has_siblings.then(|| target.name())) {
                let quantities = offered.entry(format!("{}_to_{end}", effort.name)).or_default();
                quantities.push(Quantity::Target(target, effort));
            }
        }
        offered
    }

    fn better(&self, quantity: Quantity) -> Option<Better> {
        match quantity {
            // To leave more of a budget unspent is no merit.
            Quantity::Metric(cost) if self.budgets.contains(&cost) => None,
            // A stored folder may hold a built-in metric without its direction.
            Quantity::Metric(metric) => metric.better().or_else(|| {
                let registry = Registry::default();
                let mut built_in = registry.metrics().iter().map(|entry| entry.metric);
                built_in.find(|known| known.name() == metric.name())?.better()
            }),
            Quantity::Step | Quantity::Iterations => None,
            Quantity::Target(..) => Some(Better::Lower),
        }
    }

    pub(super) fn column(&self, chosen: &Chosen, lacking: &mut Lacking) -> Values {
        let each =
            |estimate: &dyn Fn(&Row) -> Option<Estimate>| self.rows.iter().map(estimate).collect();
        let (title, estimates): (String, Vec<_>) = match chosen.quantity {
            Quantity::Step => {
                let cells = self.rows.iter().map(|row| step(row.repeats.runs()[0].step));
                return Values::new("step", None, cells.map(Entry::from).collect(), lacking);
            }
            Quantity::Metric(metric) => {
                (metric.label().to_owned(), each(&|row| row.repeats.final_estimate(metric)))
            }
            Quantity::Iterations => ("iterations".to_owned(), each(&|row| row.repeats.length())),
            Quantity::Target(target, effort) => (
                format!("{} to {}", effort.label, target.label()),
                each(&|row| target.estimate(effort, row.repeats)),
            ),
        };
        let reached = |row: &Row| match chosen.quantity {
            Quantity::Target(target, _) => target.count(row.repeats),
            _ => None,
        };
        let digits = Digits::of(&Vec::from_iter(estimates.iter().flatten().copied()));
        // A mean that leaves out the repeats that went wrong would win unfairly.
        let contender = |(row, estimate): (&Row, &Option<Estimate>)| {
            let repeats = row.repeats;
            let is_whole = repeats.diverged() + repeats.failed() == 0
                && reached(row).is_none_or(|count| count == repeats.count());
            let sign = if chosen.better? == Better::Lower { 1.0 } else { -1.0 };
            estimate.filter(|_| is_whole).map(|estimate| sign * digits.printed(estimate.mean))
        };
        let best = self.least(&Vec::from_iter(self.rows.iter().zip(&estimates).map(contender)));
        let longest = estimates.iter().flatten().filter_map(|&e| digits.spread_length(e)).max();
        let cells = self.rows.iter().zip(estimates).zip(best).map(|((row, estimate), is_best)| {
            let counted = |cell: Cell| match reached(row) {
                Some(count) => cell.followed_by(&format!("({count}/{})", row.repeats.count())),
                None => cell,
            };
            let Some(estimate) = estimate else { return counted(Cell::missing()).into() };
            let set = |formula: String| Cell::formula(&formula, is_best);
            let shortfall = longest.zip(digits.spread_length(estimate)).map_or(0, |(a, b)| a - b);
            let (mean, spread) = digits.two_lines(estimate);
            Entry {
                level: counted(set(digits.formula(estimate)).padded(shortfall)),
                stacked: match spread {
                    Some(spread) => vec![counted(set(mean)), set(spread)],
                    None => vec![counted(set(mean))],
                },
            }
        });
        Values::new(&title, digits.factor(), cells.collect(), lacking)
    }

    /// Which rows have the least score among the algorithms of their case. If each case has only
    /// one, the cases compete.
    fn least(&self, scores: &[Option<f64>]) -> Vec<bool> {
        let setting = |row: &Row| {
            let others = row.case.iter();
            let others =
                others.filter(|(key, _)| !key.starts_with("algorithm") && *key != cases::FOLDER);
            Vec::from_iter(others.map(|(_, value)| value.to_string()))
        };
        let mut groups: IndexMap<Vec<String>, Vec<usize>> = IndexMap::new();
        for (index, row) in self.rows.iter().enumerate() {
            groups.entry(setting(row)).or_default().push(index);
        }
        let mut groups = Vec::from_iter(groups.into_values());
        if groups.len() == scores.len() {
            groups = vec![groups.concat()];
        }
        let mut is_least = vec![false; scores.len()];
        for group in groups.iter().filter(|group| group.len() > 1) {
            let least = group.iter().filter_map(|&row| scores[row]).reduce(f64::min);
            group.iter().for_each(|&row| is_least[row] = least.is_some() && scores[row] == least);
        }
        is_least
    }
}

fn step(step: Option<Step>) -> Cell {
    let formula = match step {
        None => return Cell::missing(),
        Some(Step::Constant(step)) => short(step),
        Some(Step::Decaying { a0, a1 }) => format!("{}/{}", short(a0), delayed(a1)),
        Some(Step::Power { a0, a1, power }) => {
            format!("{}/{}^{{{}}}", short(a0), delayed(a1), short(power))
        }
    };
    Cell::formula(&formula, false)
}

fn delayed(delay: f64) -> String {
    if delay == 0.0 { "t".to_owned() } else { format!("({}+t)", short(delay)) }
}
