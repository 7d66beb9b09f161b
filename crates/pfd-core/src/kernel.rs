//! What pfd's own SIMD kernels share: the padded layout of [`Rows`], and requests for many agents
//! at once. It is public only so that the other crates of pfd can use it, and may change in any release.

use std::ops::Range;

pub use crate::descent::{AgentDescent, Descent, Growth, Ring};
use crate::random::{Key, Stream};
pub use crate::rows::{LANES, PaddedMut};
use crate::{Error, Rows};

/// A request for the gradients of consecutive agents at one iteration.
#[derive(Clone, Debug)]
pub struct Query<'a> {
    /// The agents asked.
    pub agents: Range<usize>,
    /// Where their gradients are taken, laid out as in [`Rows::padded`].
    pub theta: &'a [f64],
    /// What their populations react to, in the same layout.
    pub deployed: &'a [f64],
    /// The samples that each agent draws.
    pub batch: usize,
    /// This iteration's key. Agent i draws from `key.stream(i)`.
    pub key: Key,
    /// The key under which the same agents will be asked next, if that is known.
    pub next_key: Option<Key>,
}

impl<'a> Query<'a> {
    /// The request for all agents.
    #[inline]
    pub fn all(theta: &'a Rows, deployed: &'a Rows, batch: usize, key: Key) -> Self {
        Self {
            agents: 0..theta.len(),
            theta: theta.padded(),
            deployed: deployed.padded(),
            batch,
            key,
            next_key: None,
        }
    }

    /// Calls `visit(agent, θ, deployed, its row of out)` for each agent, without the padding.
    pub fn for_each(
        &self,
        dimension: usize,
        out: &mut [f64],
        mut visit: impl FnMut(usize, &[f64], &[f64], &mut [f64]),
    ) {
        let stride = Rows::stride_for(dimension);
        for (k, agent) in self.agents.clone().enumerate() {
            let row = k * stride..k * stride + dimension;
            visit(agent, &self.theta[row.clone()], &self.deployed[row.clone()], &mut out[row]);
        }
    }

    /// Likewise with each agent's stream, until a call fails.
    pub fn try_for_each(
        &self,
        dimension: usize,
        out: &mut [f64],
        mut visit: impl FnMut(usize, &[f64], &[f64], &mut Stream, &mut [f64]) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let mut outcome = Ok(());
        self.for_each(dimension, out, |agent, theta, deployed, out| {
            if outcome.is_ok() {
                outcome = visit(agent, theta, deployed, &mut self.key.stream(agent), out);
            }
        });
        outcome
    }
}

/// A buffer that the caller keeps between one problem's queries, so that none allocates. Its
/// contents change no result.
#[derive(Clone, Debug, Default)]
pub struct Scratch {
    numbers: Rows,
    /// The key and the agents for which a kernel has left its next draws here.
    pub drawn_ahead: Option<(Key, Range<usize>)>,
    /// Which of its two buffers holds them.
    pub is_swapped: bool,
}

impl Scratch {
    /// `len` numbers from the start of a cache line, as they were left unless `len` has changed.
    #[inline]
    pub fn numbers(&mut self, len: usize) -> &mut [f64] {
        if self.numbers.len() != len {
            *self = Self { numbers: Rows::zeros(len, 1), ..Self::default() };
        }
        &mut self.numbers.padded_mut()[..len]
    }
}
