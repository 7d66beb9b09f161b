//! Stochastic methods, composed from their three choices.

use pfd_core::random::Key;
use pfd_core::{Bounds, Rows};

use crate::deployment::Deployment;
use crate::gradient::Estimator;
use crate::mixer::Mixer;
use crate::update::{Dsgd, Update};
use crate::{Costs, Error, Method, Round, Step};

/// The description of a stochastic method. Unchanged, it is DSGD-GD from θ = 0.
pub struct Learner<'a> {
    deployment: Vec<Box<dyn Deployment + 'a>>,
    estimator: Box<dyn Estimator + 'a>,
    update: Box<dyn Update + 'a>,
    mixer: Box<dyn Mixer + 'a>,
    step: Step,
    bounds: Bounds,
    start: Vec<f64>,
    key: Key,
}

impl<'a> Learner<'a> {
    /// DSGD-GD with these gradients, over this mixer.
    pub fn new(estimator: impl Estimator + 'a, mixer: impl Mixer + 'a, step: Step) -> Self {
        Self {
            deployment: Vec::new(),
            start: vec![0.0; estimator.dimension()],
            estimator: Box::new(estimator),
            update: Box::new(Dsgd),
            mixer: Box::new(mixer),
            step,
            bounds: Bounds::NONE,
            key: Key::new(0, 0),
        }
    }

    /// Adds a stage between θ and what the population sees. With none, deployment is greedy.
    pub fn deployment(mut self, stage: impl Deployment + 'a) -> Self {
        self.deployment.push(Box::new(stage));
        self
    }

    /// Replaces the mixer.
    pub fn mixer(self, mixer: impl Mixer + 'a) -> Self {
        Self { mixer: Box::new(mixer), ..self }
    }

    /// Replaces the update.
    pub fn update(self, update: impl Update + 'a) -> Self {
        Self { update: Box::new(update), ..self }
    }

    /// Clips θ at the start and after every update.
    pub fn bounds(self, bounds: Bounds) -> Self {
        Self { bounds, ..self }
    }

    /// Starts every agent at `theta`.
    pub fn start(self, theta: &[f64]) -> Self {
        Self { start: theta.to_vec(), ..self }
    }

    /// Chooses the random streams.
    pub fn seed(self, seed: u64, repeat: u64) -> Self {
        Self { key: Key::new(seed, repeat), ..self }
    }

    /// Checks that the parts fit, and allocates all that they will need.
    pub fn build(mut self) -> Result<Learning<'a>, Error> {
        self.step.checked()?;
        pfd_core::Error::check_length("start", self.start.len(), self.estimator.dimension())?;
        pfd_core::Error::check_length("the network", self.mixer.agents(), self.estimator.agents())?;
        for agents in self.deployment.iter().filter_map(|stage| stage.agents()) {
            pfd_core::Error::check_length("the exposure", agents, self.mixer.own().len())?;
        }
        self.bounds.project(&mut self.start);
        let own = self.mixer.own();
        let theta = Rows::repeat(&self.start, own.len());
        Ok(Learning {
            seen: vec![theta.clone(); self.deployment.len()],
            estimator_memory: self.estimator.memory(own.len()),
            first_agent: own.start,
            threads: 1,
            update_memory: self.update.memory(&theta),
            gradient: theta.zeros_like(),
            theta,
            parts: self,
        })
    }
}

/// A [`Learner`] at work. It owns the memory of every part, so a checkpoint can miss none.
pub struct Learning<'a> {
    parts: Learner<'a>,
    theta: Rows,
    /// The output of each deployment stage.
    seen: Vec<Rows>,
    estimator_memory: Vec<Rows>,
    update_memory: Vec<Rows>,
    gradient: Rows,
    first_agent: usize,
    threads: usize,
}

impl Method for Learning<'_> {
    fn step(&mut self, iteration: u64) -> Result<Costs, Error> {
        let Self { parts, theta, seen, estimator_memory, update_memory, gradient, .. } = self;
        let round = &Round {
            iteration,
            step: parts.step.at(iteration),
            key: parts.key.child(iteration),
            next_key: parts.key.child(iteration + 1),
            network_key: parts.key.child(0),
            first_agent: self.first_agent,
            threads: self.threads,
        };
        parts.mixer.begin(round);

        let (mut deployed, mut is_new) = (&*theta, true);
        for (stage, seen) in parts.deployment.iter_mut().zip(seen) {
            is_new &= stage.show(round, deployed, seen);
            deployed = seen;
        }
        parts.estimator.estimate(round, theta, deployed, estimator_memory, gradient)?;
        let awake =
            parts.mixer.activity().map_or(theta.len(), |activity| weigh(gradient, activity)) as u64;

        parts.update.apply(round, &mut *parts.mixer, gradient, theta, update_memory);
        if parts.bounds != Bounds::NONE {
            theta.iter_mut().for_each(|theta| parts.bounds.project(theta));
        }

        let scheduled = parts.deployment.iter().any(|stage| stage.is_scheduled());
        let deploying = if scheduled { theta.len() as u64 } else { awake };
        let effort = parts.estimator.effort();
        Ok(Costs {
            samples: awake * effort.samples,
            deployments: deploying * effort.deployments * u64::from(is_new),
            messages: parts.update.mixes() * parts.mixer.messages(),
        })
    }

    fn use_threads(&mut self, threads: usize) {
        self.threads = threads;
    }

    fn anywhere(&self, here: bool) -> bool {
        self.parts.mixer.anywhere(here)
    }

    fn decisions(&self) -> &Rows {
        &self.theta
    }

    fn state(&mut self) -> Vec<&mut Rows> {
        let memory =
            self.seen.iter_mut().chain(&mut self.estimator_memory).chain(&mut self.update_memory);
        std::iter::once(&mut self.theta).chain(memory).collect()
    }
}

/// Scales each agent's gradient by its activity, and counts those who are awake.
fn weigh(gradient: &mut Rows, activity: &[f64]) -> usize {
    for (gradient, activity) in gradient.iter_mut().zip(activity) {
        gradient.iter_mut().for_each(|value| *value *= activity);
    }
    activity.iter().filter(|&&activity| activity > 0.0).count()
}
