//! Learning from users who are simulated.

use pfd_core::Rows;
use pfd_core::kernel::Growth;

use super::agents::{Agents, Rules};
use super::{Learner, Simulated};
use crate::gradient::Estimator;
use crate::mixer::Mixer;
use crate::update::HeldFunction;
use crate::{Costs, Error, Method, Step};

impl<'a> Learner<'a> {
    /// DSGD-GD with these gradients, over this mixer.
    pub fn new(
        estimator: impl Into<Box<dyn Estimator + 'a>>,
        mixer: impl Into<Box<dyn Mixer + 'a>>,
        step: Step,
    ) -> Self {
        let estimator = estimator.into();
        Self {
            rules: Rules::dsgd_gd(estimator.dimension(), step),
            users: Simulated { estimator, mixer: mixer.into() },
        }
    }

    /// Checks that the parts fit, and allocates all that they will need.
    pub fn build(self) -> Result<Learning<'a>, Error> {
        let Simulated { estimator, mixer } = self.users;
        pfd_core::Error::check_length("the network", mixer.agents(), estimator.agents())?;
        Ok(Learning {
            agents: Agents::new(self.rules, estimator.dimension(), &*mixer)?,
            estimator_memory: estimator.memory(mixer.own().len()),
            estimator,
            mixer,
            threads: 1,
            growth: Growth::UNBOUNDED,
        })
    }
}

/// A [`Learner`] at work, for a [`crate::Simulation`] to advance.
#[derive(Debug)]
pub struct Learning<'a> {
    agents: Agents<'a>,
    estimator: Box<dyn Estimator + 'a>,
    estimator_memory: Vec<Rows>,
    mixer: Box<dyn Mixer + 'a>,
    threads: usize,
    growth: Growth,
}

impl Method for Learning<'_> {
    fn step(&mut self, iteration: u64) -> Result<Costs, Error> {
        let round = &self.agents.round(iteration, self.threads);
        let is_new = self.agents.deploy(round);

        let growth = self.agents.descend_in_one_pass(round, &*self.mixer, &mut *self.estimator);
        self.growth = growth.unwrap_or(Growth::UNBOUNDED);
        if growth.is_none() {
            let (theta, deployed, gradient) = self.agents.query();
            self.estimator.estimate(
                round,
                theta,
                deployed,
                &mut self.estimator_memory,
                gradient,
            )?;
        }

        let mut effort = self.estimator.effort();
        effort.deployments *= u64::from(is_new);
        match growth {
            Some(_) => Ok(self.agents.costs(&*self.mixer, effort, self.agents.theta.len())),
            None => self.agents.descend(round, &mut *self.mixer, effort),
        }
    }

    fn growth(&self) -> Growth {
        self.growth
    }

    fn function(&mut self) -> Option<&mut HeldFunction> {
        self.agents.function()
    }

    fn use_threads(&mut self, threads: usize) {
        self.threads = threads;
    }

    fn anywhere(&self, here: bool) -> bool {
        self.mixer.anywhere(here)
    }

    fn decisions(&self) -> &Rows {
        &self.agents.theta
    }

    fn state(&mut self) -> Vec<&mut Rows> {
        self.agents.state(&mut self.estimator_memory)
    }
}
