//! Asks a world, checks its answers, and counts what they cost.

use std::cell::Cell;

use pfd_core::Error;
use pfd_core::random::Key;

use super::{Answer, Probe, Subject};

/// The time that the probes may take by the world's own formula, while θ is short.
const NANOSECONDS: f64 = 6.5e9;

/// The length of θ beyond which that time grows in proportion.
const SHORT: f64 = 12.0;

/// Keys grow from this repeat of the seed, which no experiment reaches.
const REPEAT: u64 = u64::MAX - 0x5a;

/// Whether users see the θ that is deployed.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Users {
    Reacting,
    Unreactive,
}

pub(super) struct Sampler<'a> {
    pub subject: &'a Subject<'a>,
    pub agents: usize,
    pub dimension: usize,
    /// The calls that the whole analysis may make.
    pub budget: f64,
    calls: Cell<f64>,
    samples: Cell<u64>,
    keys: Cell<u64>,
}

impl<'a> Sampler<'a> {
    pub fn new(subject: &'a Subject<'a>) -> Self {
        let (agents, dimension) = (subject.world.agents(), subject.world.dimension());
        let time = subject.effort * NANOSECONDS * (dimension as f64 / SHORT).max(1.0);
        let budget = time / subject.world.nanoseconds_per_call();
        let (calls, samples, keys) = Default::default();
        Self { subject, agents, dimension, budget, calls, samples, keys }
    }

    /// The calls made so far.
    pub fn calls(&self) -> f64 {
        self.calls.get()
    }

    /// The calls that are left of the budget.
    pub fn remaining(&self) -> f64 {
        (self.budget - self.calls()).max(0.0)
    }

    /// The samples drawn so far.
    pub fn samples(&self) -> u64 {
        self.samples.get()
    }

    /// The draws that give about so many `samples` at the usual effort.
    pub fn draws_for(&self, samples: f64) -> f64 {
        self.subject.effort * samples / self.agents as f64
    }

    /// Independent groups that share so many `draws`, with random numbers that no others had.
    pub fn groups(&self, count: usize, draws: f64) -> Groups {
        let key = Key::new(self.subject.seed, REPEAT).child(self.keys.replace(self.keys.get() + 1));
        let keys = (0..count as u64).map(|group| key.child(group)).collect();
        Groups { keys, draws: ((draws / count as f64).round() as usize).max(1) }
    }

    /// Whether it can be found out what happens if nobody reacts.
    pub fn knows_unreactive_users(&self) -> bool {
        self.subject.unreactive.is_some() || self.subject.bounds.clip(0.0) == 0.0
    }

    /// Every agent's mean gradient at each of the `points`, one after another.
    pub fn gradients(
        &self,
        users: Users,
        deployed: &[f64],
        points: &[Vec<f64>],
        (key, draws): (Key, usize),
    ) -> Result<Vec<f64>, Error> {
        let probe = Probe { deployed, key, draws, gradients_at: points, loss_at: None };
        let Answer { gradients, .. } = self.ask(users, probe)?;
        Error::check_length("the world's answer", gradients.len(), points.len())?;
        for of_agents in &gradients {
            let expected = self.agents * self.dimension;
            Error::check_length("the world's gradient", of_agents.len(), expected)?;
        }
        Ok(gradients.concat())
    }

    /// The mean loss of `theta` where it is deployed.
    pub fn risk(
        &self,
        users: Users,
        theta: &[f64],
        (key, draws): (Key, usize),
    ) -> Result<f64, Error> {
        let probe = Probe { deployed: theta, key, draws, gradients_at: &[], loss_at: Some(theta) };
        let missing = || Error::Failed("the world has a loss, but did not give its value".into());
        self.ask(users, probe)?.loss.ok_or_else(missing)
    }

    fn ask(&self, users: Users, probe: Probe) -> Result<Answer, Error> {
        let answer = match (users, self.subject.unreactive) {
            (Users::Reacting, _) => self.subject.world.answer(&probe),
            (Users::Unreactive, Some(world)) => world.answer(&probe),
            (Users::Unreactive, None) => {
                self.subject.world.answer(&Probe { deployed: &vec![0.0; self.dimension], ..probe })
            }
        }?;
        let calls_per_draw = 1 + probe.gradients_at.len() + usize::from(probe.loss_at.is_some());
        self.calls.set(self.calls() + (probe.draws * calls_per_draw) as f64);
        self.samples.set(self.samples().saturating_add(answer.samples));
        Ok(answer)
    }
}

/// Independent groups of draws. Within one, every probe sees the same random numbers.
pub(super) struct Groups {
    keys: Vec<Key>,
    /// The draws of each group.
    pub draws: usize,
}

impl Groups {
    pub fn len(&self) -> usize {
        self.keys.len()
    }

    /// The draws of all groups.
    pub fn total(&self) -> f64 {
        (self.len() * self.draws) as f64
    }

    /// What `measure` gives for each group's position, key and draws.
    pub fn each<T>(
        &self,
        measure: impl Fn(usize, (Key, usize)) -> Result<T, Error>,
    ) -> Result<Vec<T>, Error> {
        self.keys
            .iter()
            .enumerate()
            .map(|(group, &key)| measure(group, (key, self.draws)))
            .collect()
    }
}
