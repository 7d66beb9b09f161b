//! `[budget]`, and how many iterations it buys.

use pfd_algo::{Costs, Step};
use serde::{Deserialize, Serialize};

use super::built::Case;
use super::settings::MOST_ITERATIONS;
use crate::error::Error;
use crate::keys::{Section, rule};

pub(super) const KEYS: &[&str] = &["bits_sent", "samples", "deployments"];

/// The most iterations, and roughly nanoseconds, of the trial that measures what an iteration costs.
const TRIAL_ITERATIONS: u64 = 1000;
const TRIAL_WORK: u64 = 20_000_000;
/// Costs do not depend on the step, and this one cannot diverge.
const TRIAL_STEP: Step = Step::Constant(1e-30);

/// The most that all agents together may spend in one run. The order is that of the length of runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Budget([u64; 3]);

impl Default for Budget {
    fn default() -> Self {
        Self::UNLIMITED
    }
}

impl Budget {
    /// That of an experiment without `[budget]`.
    pub const UNLIMITED: Self = Self([u64::MAX; 3]);

    pub(super) fn read(top: &mut Section) -> Result<Self, Error> {
        let Some(mut section) = top.open_if_given("budget")? else { return Ok(Self::UNLIMITED) };
        let mut budget = Self::UNLIMITED;
        for (limit, key) in budget.0.iter_mut().zip(KEYS) {
            let amount = rule::number("of at least 1", |amount| amount >= 1.0);
            // Like `iterations`, a budget says only how far a run goes.
            let amount = section.incidental(|section| section.optional(key, amount))?;
            *limit = amount.map_or(*limit, |amount| amount as u64);
        }
        top.close(section);
        Ok(budget)
    }

    /// Whether it limits nothing.
    pub fn is_unlimited(&self) -> bool {
        *self == Self::UNLIMITED
    }

    /// The key whose limit these `costs` exceed.
    pub fn exceeded_by(self, costs: Costs) -> Option<&'static str> {
        self.below(Self::of(costs))
    }

    /// The key whose limit is less than in `other`.
    pub fn below(self, other: Self) -> Option<&'static str> {
        (0..KEYS.len()).find(|&k| self.0[k] < other.0[k]).map(|k| KEYS[k])
    }

    fn of(costs: Costs) -> Self {
        Self([costs.bits, costs.samples, costs.deployments])
    }

    /// The iterations that it lasts if so many `iterations` have these `costs`; `None` if it lasts for ever.
    fn lasts(self, iterations: u64, costs: Costs) -> Option<u64> {
        let each = self.0.into_iter().zip(Self::of(costs).0).filter_map(|(limit, spent)| {
            let lasts = (u128::from(limit) * u128::from(iterations)).checked_div(spent.into())?;
            u64::try_from(lasts).ok().filter(|_| limit < u64::MAX)
        });
        each.min()
    }
}

impl Case {
    /// The iterations that a run is expected to last. Under a budget, one whose costs vary may end elsewhere.
    pub fn length(&self, algorithm: usize) -> u64 {
        let profile = &self.profiles[algorithm];
        profile.iterations.min(profile.affordable.unwrap_or(u64::MAX))
    }

    /// Works out what the budget buys each algorithm. That sets its length, unless the file states one.
    pub(super) fn apply_budget(&mut self) -> Result<(), Error> {
        // A world of the user's own is asked for nothing but its runs.
        if self.settings.budget.is_unlimited() || self.problem.sampled().is_none() {
            return Ok(());
        }
        for algorithm in 0..self.profiles.len() {
            let affordable = self.affordable(algorithm)?;
            let has_rounds = self.settings.algorithms[algorithm].method.rounds().is_some();
            let profile = &mut self.profiles[algorithm];
            profile.affordable = affordable;
            if affordable.is_some() && !self.settings.states_iterations && !has_rounds {
                profile.iterations = MOST_ITERATIONS;
            }
        }
        Ok(())
    }

    fn affordable(&self, algorithm: usize) -> Result<Option<u64>, Error> {
        let budget = self.settings.budget;
        let last = (TRIAL_WORK / self.profiles[algorithm].work).clamp(1, TRIAL_ITERATIONS);
        let mut trial = self.simulation(algorithm, Some(TRIAL_STEP), 0, None)?;
        for iteration in 1..=last {
            // The run itself will meet this error, and report it.
            if trial.advance_to(iteration).is_err() {
                break;
            }
            match budget.exceeded_by(trial.costs()) {
                Some(key) if iteration == 1 => {
                    let name = &self.settings.algorithms[algorithm].name;
                    let complaint = format!(
                        "is less than one iteration of \"{name}\" costs; a budget is the total of all agents"
                    );
                    return Err(Error::key(format!("budget.{key}"), complaint));
                }
                Some(_) => return Ok(Some(iteration - 1)),
                None => {}
            }
        }
        Ok(budget.lasts(trial.iteration(), trial.costs()))
    }

    /// A sentence for each algorithm that will end before its budget does, and so not at equal costs.
    pub fn budget_notes(&self) -> Vec<String> {
        if self.settings.budget.is_unlimited() || self.problem.sampled().is_none() {
            return Vec::new();
        }
        let each = self.settings.algorithms.iter().zip(&self.profiles);
        let notes = each.filter_map(|(algorithm, profile)| {
            let (name, iterations) = (&algorithm.name, profile.iterations);
            let key = if algorithm.method.rounds().is_some() { "rounds" } else { "iterations" };
            match profile.affordable {
                None => Some(format!(
                    "{name} counts none of the costs in `[budget]`, so it runs for its {iterations} {key}."
                )),
                Some(affordable) => (affordable > iterations).then(|| {
                    format!(
                        "{name} ends at `{key}` = {iterations} with some of its budget left; spending all of it takes about {affordable}."
                    )
                }),
            }
        });
        notes.collect()
    }
}
