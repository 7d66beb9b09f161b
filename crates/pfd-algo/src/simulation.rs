//! The loop that advances a method, counts its costs and detects divergence.

use pfd_core::Rows;
use pfd_core::kernel::Growth;
use pfd_core::random::Key;

use rayon::iter::ParallelIterator;

use crate::blocks::Blocks;
use crate::update::HeldFunction;
use crate::{Costs, Error, state};

/// A rule that takes the agents' decisions from one iteration to the next.
pub trait Method {
    /// Does iteration t, for t from 1, and says what it cost.
    fn step(&mut self, iteration: u64) -> Result<Costs, Error>;

    /// Every agent's θᵢ.
    fn decisions(&self) -> &Rows;

    /// All that later iterations depend on, the decisions first, each with one row an agent.
    fn state(&mut self) -> Vec<&mut Rows>;

    /// Its [`crate::update::UpdateFunction`], whose memory is the rest of its state.
    #[doc(hidden)]
    fn function(&mut self) -> Option<&mut HeldFunction> {
        None
    }

    /// How far the last step can have taken the decisions. It is unbounded where processes share the
    /// agents, since all must test for divergence together.
    #[doc(hidden)]
    fn growth(&self) -> Growth {
        Growth::UNBOUNDED
    }

    /// Allows an iteration this many of rayon's threads, which must change no result.
    fn use_threads(&mut self, _threads: usize) {}

    /// Gives its random streams to a method that was built without any.
    fn use_key(&mut self, _key: Key) {}

    /// Whether `here` is true in any process that holds some of the agents.
    fn anywhere(&self, here: bool) -> bool {
        here
    }
}

/// Advances any method, and stops it when it diverges.
#[derive(Debug)]
pub struct Simulation<'a> {
    method: Box<dyn Method + 'a>,
    iteration: u64,
    costs: Costs,
    diverged: bool,
    limit: f64,
    /// No coordinate is larger than this.
    bound: f64,
    threads: usize,
}

impl<'a> Simulation<'a> {
    /// A run has diverged once a coordinate passes this, unless [`Self::with_limit`] sets less.
    pub const LIMIT: f64 = state::LIMIT;

    /// A simulation at iteration 0.
    pub fn new(method: impl Method + 'a) -> Self {
        Self {
            method: Box::new(method),
            iteration: 0,
            costs: Costs::default(),
            diverged: false,
            limit: Self::LIMIT,
            bound: f64::INFINITY,
            threads: 1,
        }
    }

    /// Takes a run for diverged once a coordinate passes `limit`, or [`Self::LIMIT`] if that is less.
    pub fn with_limit(self, limit: f64) -> Self {
        Self { limit: limit.min(Self::LIMIT), ..self }
    }

    /// See [`Method::use_key`].
    pub fn with_key(mut self, key: Key) -> Self {
        self.method.use_key(key);
        self
    }

    /// Lets each iteration use all threads of the current rayon pool, where it is large enough to
    /// gain by them. The results stay the same, bit for bit.
    pub fn parallel(mut self) -> Self {
        self.threads = rayon::current_num_threads();
        self.method.use_threads(self.threads);
        self
    }

    fn is_past_limit(&self) -> bool {
        let (decisions, limit) = (self.decisions(), self.limit);
        self.method.anywhere(match Blocks::of(decisions, self.threads, 1) {
            None => state::is_past_limit(decisions.padded(), limit),
            Some(blocks) => {
                blocks.numbers(decisions).any(|block| state::is_past_limit(block, limit))
            }
        })
    }

    /// [`Self::is_past_limit`] after a step, which looks at the decisions only if their bound does not settle it.
    fn has_stepped_past_limit(&mut self) -> bool {
        /// More than rounding adds in one step.
        const SLACK: f64 = 1.0 + 1e-6;
        let Growth { factor, offset } = self.method.growth();
        self.bound = (factor * self.bound + offset) * SLACK;
        if self.bound < self.limit {
            return false;
        }
        if offset < self.limit {
            self.bound = self.decisions().padded().iter().fold(0.0, |bound, x| x.abs().max(bound));
        }
        self.is_past_limit()
    }

    /// Runs until `iteration` is done or the method diverges. How a run is cut into calls changes
    /// nothing in it.
    pub fn advance_to(&mut self, iteration: u64) -> Result<(), Error> {
        while self.iteration < iteration && !self.diverged {
            self.costs += self.method.step(self.iteration + 1)?;
            self.iteration += 1;
            self.diverged = self.has_stepped_past_limit();
        }
        self.method.function().map_or(Ok(()), |function| function.keep().map(drop))
    }

    /// Advances `repeats`, which must all be at the same iteration, as the columns of this simulation; see
    /// [`crate::gradient::BatchedRepeats`]. All of them stop when the first diverges.
    pub fn advance_batched(
        &mut self,
        repeats: &mut [&mut Simulation],
        iteration: u64,
    ) -> Result<(), Error> {
        let columns: Vec<Vec<f64>> = repeats.iter_mut().map(|repeat| repeat.save()).collect();
        let rows = (0..columns.iter().map(Vec::len).min().unwrap_or(0))
            .flat_map(|row| columns.iter().map(move |column| column[row]));
        let (done, mut costs) =
            repeats.first().map(|first| (first.iteration, first.costs)).unwrap_or_default();
        self.restore(done, Costs::default(), &rows.collect::<Vec<_>>())?;
        self.advance_to(iteration)?;
        // Each message here carries a number of every repeat.
        costs += Costs { bits: self.costs.bits / columns.len().max(1) as u64, ..self.costs };
        let rows = self.save();
        for (column, repeat) in repeats.iter_mut().enumerate() {
            repeat.restore(
                self.iteration,
                costs,
                &rows.iter().skip(column).step_by(columns.len()).copied().collect::<Vec<_>>(),
            )?;
        }
        Ok(())
    }

    /// The iterations done.
    pub fn iteration(&self) -> u64 {
        self.iteration
    }

    /// The costs so far.
    pub fn costs(&self) -> Costs {
        self.costs
    }

    /// Whether a coordinate has passed its [limit](Self::with_limit).
    pub fn diverged(&self) -> bool {
        self.diverged
    }

    /// Every agent's θᵢ.
    pub fn decisions(&self) -> &Rows {
        self.method.decisions()
    }

    /// The numbers from which [`Self::restore`] continues this run exactly.
    pub fn save(&mut self) -> Vec<f64> {
        let mut numbers = state::save(self.method.state());
        if let Some(function) = self.method.function() {
            function.append_to(&mut numbers);
        }
        numbers
    }

    /// The widths of the matrices that [`Self::save`] gives in turn, each with one row an agent.
    pub fn state_widths(&mut self) -> Vec<usize> {
        self.method.state().iter().map(|rows| rows.width()).collect()
    }

    /// Returns to what [`Self::save`] gave at `iteration` and `costs`, in a simulation built the same way.
    pub fn restore(&mut self, iteration: u64, costs: Costs, numbers: &[f64]) -> Result<(), Error> {
        let (rows, memory) = state::split(self.method.state(), numbers);
        let rows = match self.method.function() {
            Some(function) => function.restore(memory).map(|()| rows)?,
            None => numbers,
        };
        state::restore(self.method.state(), rows)?;
        self.iteration = iteration;
        self.costs = costs;
        self.bound = f64::INFINITY;
        self.diverged = self.is_past_limit();
        Ok(())
    }
}
