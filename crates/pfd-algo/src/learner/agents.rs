//! The two halves of an iteration: the agents deploy, and once they have gradients, they descend.

use pfd_core::kernel::{Descent, Growth};
use pfd_core::random::Key;
use pfd_core::{Bounds, Rows};

use crate::blocks::scale;
use crate::deployment::Deployment;
use crate::gradient::{Effort, Estimator};
use crate::mixer::Mixer;
use crate::update::{Dsgd, HeldFunction, Update};
use crate::{Costs, Error, Optimizer, Round, Step};

/// All of a method but its gradients and its mixer.
#[derive(Debug)]
pub(super) struct Rules<'a> {
    pub deployment: Vec<Box<dyn Deployment + 'a>>,
    pub update: Box<dyn Update + 'a>,
    /// What follows the update.
    pub function: Option<HeldFunction>,
    pub optimizer: Optimizer,
    pub step: Step,
    pub bounds: Bounds,
    pub start: Vec<f64>,
    pub key: Key,
}

impl Rules<'_> {
    pub fn dsgd_gd(dimension: usize, step: Step) -> Self {
        Self {
            deployment: Vec::new(),
            update: Box::new(Dsgd),
            function: None,
            optimizer: Optimizer::Plain,
            step,
            bounds: Bounds::NONE,
            start: vec![0.0; dimension],
            key: Key::new(0, 0),
        }
    }
}

/// The agents that this process holds. It owns the memory of every rule, so a checkpoint can miss none.
#[derive(Debug)]
pub(super) struct Agents<'a> {
    rules: Rules<'a>,
    first: usize,
    network_key: Key,
    /// Whether an iteration is θ ← Wθ − γG and no more.
    is_descent: bool,
    pub theta: Rows,
    /// The output of each deployment stage.
    seen: Vec<Rows>,
    optimizer_memory: Vec<Rows>,
    update_memory: Vec<Rows>,
    /// To be filled between the two halves.
    pub gradient: Rows,
}

impl<'a> Agents<'a> {
    /// Checks that the parts fit, and allocates all that they will need.
    pub fn new(mut rules: Rules<'a>, dimension: usize, mixer: &dyn Mixer) -> Result<Self, Error> {
        let own = mixer.own();
        rules.step.checked()?;
        rules.optimizer.check()?;
        pfd_core::Error::check_length("start", rules.start.len(), dimension)?;
        for agents in rules.deployment.iter().filter_map(|stage| stage.agents()) {
            pfd_core::Error::check_length("the exposure", agents, own.len())?;
        }
        rules.bounds.project(&mut rules.start);
        let theta = Rows::repeat(&rules.start, own.len());
        Ok(Self {
            first: own.start,
            network_key: rules.key.child(0),
            is_descent: rules.update.is_descent()
                && rules.function.is_none()
                && rules.optimizer == Optimizer::Plain
                && rules.bounds == Bounds::NONE,
            seen: vec![theta.clone(); rules.deployment.len()],
            optimizer_memory: rules.optimizer.memory(&theta),
            update_memory: rules.update.memory(&theta),
            gradient: theta.zeros_like(),
            theta,
            rules,
        })
    }

    #[inline]
    pub fn round(&self, iteration: u64, threads: usize) -> Round {
        let Rules { step, key, .. } = self.rules;
        Round {
            iteration,
            step: step.at(iteration),
            key: key.child(iteration),
            next_key: key.child(iteration + 1),
            network_key: self.network_key,
            first_agent: self.first,
            threads,
        }
    }

    /// Passes θ through the stages, and says whether the users got to see something new.
    #[inline]
    pub fn deploy(&mut self, round: &Round) -> bool {
        let mut offered = &self.theta;
        let mut is_new = true;
        for (stage, seen) in self.rules.deployment.iter_mut().zip(&mut self.seen) {
            is_new &= stage.show(round, offered, seen);
            offered = seen;
        }
        is_new
    }

    /// What the users react to.
    pub fn deployed(&self) -> &Rows {
        self.seen.last().unwrap_or(&self.theta)
    }

    /// θ, what is deployed, and the place for the gradients.
    #[inline]
    pub fn query(&mut self) -> (&Rows, &Rows, &mut Rows) {
        (&self.theta, self.seen.last().unwrap_or(&self.theta), &mut self.gradient)
    }

    /// Takes θ one iteration on, and counts `effort` for each agent who is awake.
    #[inline]
    pub fn descend(
        &mut self,
        round: &Round,
        mixer: &mut dyn Mixer,
        effort: Effort,
    ) -> Result<Costs, Error> {
        let Self { rules, theta, gradient, optimizer_memory, update_memory, .. } = self;
        mixer.begin(round);
        rules.optimizer.apply(mixer.activity(), gradient, optimizer_memory, round.threads);
        let awake = mixer
            .activity()
            .map_or(theta.len(), |activity| weigh(gradient, activity, round.threads));
        rules.update.apply(round, mixer, gradient, theta, update_memory);
        let sent = rules.function.as_mut().map(|function| function.apply(round, gradient, theta));
        let sent = sent.transpose()?.unwrap_or_default();
        if rules.bounds != Bounds::NONE {
            theta.iter_mut().for_each(|theta| rules.bounds.project(theta));
        }
        let mut costs = self.costs(mixer, effort, awake);
        costs.messages += sent.messages;
        costs.bits += sent.bits;
        Ok(costs)
    }

    /// Has the estimator take θ one iteration on while it finds the gradients, if all parts allow
    /// that. θ gets the same bits as by the two halves.
    #[inline]
    pub fn descend_in_one_pass(
        &mut self,
        round: &Round,
        mixer: &dyn Mixer,
        estimator: &mut dyn Estimator,
    ) -> Option<Growth> {
        let descent = Descent { ring: mixer.ring().filter(|_| self.is_descent)?, step: round.step };
        let (theta, deployed, out) = self.query();
        let growth = estimator.descend(round, descent, theta, deployed, out)?;
        std::mem::swap(&mut self.theta, &mut self.gradient);
        Some(growth)
    }

    /// Of an iteration in which so many agents were `awake`, without what a function sent.
    #[inline]
    pub fn costs(&self, mixer: &dyn Mixer, effort: Effort, awake: usize) -> Costs {
        let Self { rules, theta, .. } = self;
        let scheduled = rules.deployment.iter().any(|stage| stage.is_scheduled());
        let deploying = if scheduled { theta.len() } else { awake };
        let links = mixer.messages();
        Costs {
            samples: awake as u64 * effort.samples,
            deployments: deploying as u64 * effort.deployments,
            messages: rules.update.mixes() * links,
            bits: rules.update.bits(theta.width()) * links,
        }
    }

    pub fn function(&mut self) -> Option<&mut HeldFunction> {
        self.rules.function.as_mut()
    }

    /// All that later iterations depend on, in the order of a checkpoint.
    pub fn state<'s>(&'s mut self, estimator_memory: &'s mut [Rows]) -> Vec<&'s mut Rows> {
        let memory = self.seen.iter_mut().chain(estimator_memory).chain(&mut self.update_memory);
        std::iter::once(&mut self.theta).chain(memory).chain(&mut self.optimizer_memory).collect()
    }
}

/// Scales each agent's gradient by its activity, and counts those who are awake.
fn weigh(gradient: &mut Rows, activity: &[f64], threads: usize) -> usize {
    scale(gradient, activity, threads, |value, activity| value * activity);
    activity.iter().filter(|&&activity| activity > 0.0).count()
}
