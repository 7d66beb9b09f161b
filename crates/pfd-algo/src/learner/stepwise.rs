//! Learning from users who are not simulated.

use pfd_core::{Loss, Rows};

use super::Learner;
use super::agents::{Agents, Rules};
use crate::error::check_finite;
use crate::gradient::Effort;
use crate::mixer::Mixer;
use crate::{Costs, Error, Fault, Step, state};

/// Marks a [`Learner`] whose caller brings the observations.
#[derive(Debug)]
pub struct Observed {
    dimension: usize,
    mixer: Box<dyn Mixer + Send>,
}

impl Learner<'static, Observed> {
    /// DSGD-GD for a θ of length `dimension`, over this mixer.
    pub fn stepwise(dimension: usize, mixer: impl Into<Box<dyn Mixer + Send>>, step: Step) -> Self {
        Self {
            rules: Rules::dsgd_gd(dimension, step),
            users: Observed { dimension, mixer: mixer.into() },
        }
    }

    /// Checks that the parts fit, and makes the first deployment.
    pub fn build(self) -> Result<Stepwise, Error> {
        let Observed { dimension, mixer } = self.users;
        let mut agents = Agents::new(self.rules, dimension, &*mixer)?;
        Ok(Stepwise {
            deployed_anew: agents.deploy(&agents.round(1, 1)),
            batch_sizes: vec![0; agents.theta.len()],
            agents,
            mixer,
            iteration: 0,
            costs: Costs::default(),
        })
    }
}

/// A [`Learner`] that waits for its users: read what to deploy, and hand back what was observed.
///
/// An error leaves its state unchanged, so the same iteration can be tried again. Only after
/// an error of an [`crate::update::UpdateFunction`] must it be [restored](Self::restore) first.
///
/// ```
/// use pfd_algo::{Learner, Step, mixer::Fixed};
/// use pfd_core::SquaredDistance;
/// use pfd_graph::{Network, Rule, Topology, Weights};
///
/// let weights = Weights::new(&Network::new(Topology::Ring, 5)?, Rule::Metropolis)?;
/// let mut agents = Learner::stepwise(1, Fixed::new(&weights), Step::Constant(0.1)).build()?;
/// for _ in 0..1000 {
///     // Half of a forecast comes true by itself.
///     let demand: Vec<f64> = agents.deployed().iter().map(|theta| 10.0 + theta[0] / 2.0).collect();
///     agents.observe(&SquaredDistance, demand.iter().map(|&z| [[z]]))?;
/// }
/// assert!((agents.decisions().mean()[0] - 20.0).abs() < 1e-9);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Stepwise {
    agents: Agents<'static>,
    mixer: Box<dyn Mixer + Send>,
    iteration: u64,
    costs: Costs,
    /// Whether what is deployed now counts as a deployment.
    deployed_anew: bool,
    /// The samples behind each agent's gradient.
    batch_sizes: Vec<u64>,
}

impl Stepwise {
    /// What each agent's users are to see now. Under greedy deployment it is [`Self::decisions`].
    pub fn deployed(&self) -> &Rows {
        self.agents.deployed()
    }

    /// Every agent's θᵢ, where its gradient is to be taken.
    pub fn decisions(&self) -> &Rows {
        &self.agents.theta
    }

    /// Does one iteration on a batch of samples for each agent. The batches may differ in size,
    /// and an empty one gives the gradient 0.
    pub fn observe<Batch: IntoIterator<Item: AsRef<[f64]>>>(
        &mut self,
        loss: &dyn Loss,
        batches: impl IntoIterator<Item = Batch, IntoIter: ExactSizeIterator>,
    ) -> Result<(), Error> {
        self.advance(batches, |theta, batch, gradient| {
            let mut size = 0;
            for z in batch {
                let z = z.as_ref();
                check_finite("a sample", z)?;
                loss.check_sample(theta.len(), z)?;
                loss.add_gradient(theta, z, gradient);
                size += 1;
            }
            gradient.iter_mut().for_each(|sum| *sum /= size.max(1) as f64);
            Ok(size)
        })
    }

    /// Does one iteration on a gradient for each agent, which the caller has worked out.
    pub fn descend(
        &mut self,
        gradients: impl IntoIterator<Item: AsRef<[f64]>, IntoIter: ExactSizeIterator>,
    ) -> Result<(), Error> {
        self.advance(gradients, |theta, given, gradient| {
            let given = given.as_ref();
            pfd_core::Error::check_length("the gradient", given.len(), theta.len())?;
            check_finite("the gradient", given)?;
            gradient.copy_from_slice(given);
            Ok(0)
        })
    }

    /// `find` adds an agent's gradient at θ to zeros, and says how many samples it took.
    fn advance<Observation>(
        &mut self,
        observations: impl IntoIterator<Item = Observation, IntoIter: ExactSizeIterator>,
        mut find: impl FnMut(&[f64], Observation, &mut [f64]) -> Result<u64, Fault>,
    ) -> Result<(), Error> {
        let iteration = self.iteration + 1;
        let observations = observations.into_iter();
        let Agents { theta, gradient, .. } = &mut self.agents;
        if observations.len() != theta.len() {
            let found = observations.len();
            return Err(Error::Observations { iteration, agents: theta.len(), found });
        }
        for (agent, observation) in observations.enumerate() {
            gradient[agent].fill(0.0);
            self.batch_sizes[agent] = find(&theta[agent], observation, &mut gradient[agent])
                .map_err(|fault| Error::Observation { iteration, agent, name: None, fault })?;
        }

        let effort = Effort { samples: 0, deployments: self.deployed_anew.into() };
        let round = self.agents.round(iteration, 1);
        let costs = self.agents.descend(&round, &mut *self.mixer, effort)?;
        self.costs += Costs { samples: self.samples_used(), ..costs };
        self.iteration = iteration;
        self.deployed_anew = self.agents.deploy(&self.agents.round(iteration + 1, 1));
        Ok(())
    }

    fn samples_used(&self) -> u64 {
        let is_awake = |agent: usize| self.mixer.activity().is_none_or(|each| each[agent] > 0.0);
        let sizes = self.batch_sizes.iter().enumerate();
        sizes.filter(|&(agent, _)| is_awake(agent)).map(|(_, size)| size).sum()
    }

    /// The iterations done.
    pub fn iteration(&self) -> u64 {
        self.iteration
    }

    /// The costs so far. Only [`Self::observe`] counts samples.
    pub fn costs(&self) -> Costs {
        self.costs
    }

    /// Whether a coordinate has passed [`crate::Simulation::LIMIT`].
    pub fn diverged(&self) -> bool {
        state::is_past_limit(self.decisions().padded(), state::LIMIT)
    }

    /// Refuses a state that [`Self::save`] cannot give, as that of a function that has failed.
    pub fn check_savable(&mut self) -> Result<(), Error> {
        self.agents.function().map_or(Ok(()), |function| function.keep().map(drop))
    }

    /// The numbers from which [`Self::restore`] continues exactly.
    pub fn save(&mut self) -> Vec<f64> {
        let mut numbers = state::save(self.agents.state(&mut []));
        if let Some(function) = self.agents.function() {
            function.append_to(&mut numbers);
        }
        numbers.push(self.deployed_anew.into());
        numbers
    }

    /// Returns to what [`Self::save`] gave at `iteration` and `costs`, in a learner built the same way.
    pub fn restore(&mut self, iteration: u64, costs: Costs, numbers: &[f64]) -> Result<(), Error> {
        let (&deployed_anew, numbers) = numbers.split_last().unwrap_or((&0.0, &[]));
        let (rows, memory) = state::split(self.agents.state(&mut []), numbers);
        let rows = match self.agents.function() {
            Some(function) => function.restore(memory).map(|()| rows)?,
            None => numbers,
        };
        state::restore(self.agents.state(&mut []), rows)?;
        self.deployed_anew = deployed_anew != 0.0;
        self.iteration = iteration;
        self.costs = costs;
        Ok(())
    }
}
