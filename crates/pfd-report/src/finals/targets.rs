//! What it took to reach each target, over repeats.

use pfd_experiment::{Metric, Reached};

use super::Finals;
use crate::estimate::Estimate;
use crate::number::number;
use crate::repeats::Repeats;

/// One of the experiment's targets.
#[derive(Clone, Copy)]
pub(super) struct Target<'a> {
    pub metric: &'a Metric,
    /// `None` if it is swept, so that each case has its own.
    pub value: Option<f64>,
}

/// What reaching a target is measured in.
#[derive(Clone, Copy)]
pub(super) struct Effort {
    pub name: &'static str,
    pub label: &'static str,
    read: fn(&Reached) -> Option<u64>,
}

impl Effort {
    pub const ITERATIONS: Self =
        Self { name: "iterations", label: "iterations", read: |at| at.iteration };
    pub const ALL: [Self; 4] = [
        Self::ITERATIONS,
        Self { name: "bits_sent", label: "bits", read: |at| at.bits_sent },
        Self { name: "samples", label: "samples", read: |at| at.samples },
        Self { name: "deployments", label: "deployments", read: |at| at.deployments },
    ];
}

impl<'a> Finals<'a> {
    pub(super) fn targets(&self) -> Vec<Target<'a>> {
        let of_rows = || self.rows.iter().map(|row| row.repeats.runs()[0].targets.as_slice());
        let mut targets: Vec<Target> = Vec::new();
        for Reached { metric: name, value, .. } in of_rows().flatten() {
            let Some(metric) = self.columns.iter().find(|metric| metric.name() == name) else {
                continue;
            };
            let is_swept = self.keys().any(|key| key.strip_prefix("targets.") == Some(name))
                && of_rows().all(|row| row.iter().filter(|at| at.metric == *name).count() <= 1);
            let value = (!is_swept).then_some(*value);
            if !targets.iter().any(|known| (known.metric, known.value) == (metric, value)) {
                targets.push(Target { metric, value });
            }
        }
        targets
    }
}

impl Target<'_> {
    /// Such as "gap 0.1".
    pub fn label(self) -> String {
        match self.value {
            Some(value) => format!("{} {}", self.metric.label(), number(value)),
            None => format!("the target {}", self.metric.label()),
        }
    }

    /// Such as "gap_0.1".
    pub fn name(self) -> String {
        match self.value {
            Some(value) => format!("{}_{value:?}", self.metric.name()),
            None => self.metric.name().to_owned(),
        }
    }

    /// How many of the repeats reached it, if they had this target.
    pub fn count(self, repeats: Repeats) -> Option<usize> {
        self.of(repeats).next()?;
        Some(self.of(repeats).filter(|at| at.iteration.is_some()).count())
    }

    /// Over the repeats that reached it.
    pub fn estimate(self, effort: Effort, repeats: Repeats) -> Option<Estimate> {
        let spent = self.of(repeats).filter_map(effort.read).map(|spent| spent as f64);
        Estimate::of(&Vec::from_iter(spent))
    }

    fn of<'r>(self, repeats: Repeats<'r>) -> impl Iterator<Item = &'r Reached> {
        let is_it = move |at: &&Reached| {
            at.metric == self.metric.name() && self.value.is_none_or(|value| value == at.value)
        };
        repeats.runs().iter().filter_map(move |run| run.targets.iter().find(is_it))
    }
}
