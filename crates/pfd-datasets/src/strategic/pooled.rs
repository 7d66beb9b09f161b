//! The strategic problem on rows that are divided among processes.

use std::ptr;

use pfd_core::kernel::{PaddedMut, Query, Scratch};
use pfd_core::random::{Key, Stream};
use pfd_core::{Error, Problem, Rows};

use super::Strategic;
use crate::request::{Request, Topic};

/// The sampled gradients of all agents, each from the process that holds its rows. [`Strategic`]
/// itself can sample only the agents that are held here.
#[derive(Clone, Debug)]
pub struct Pooled(pub Strategic);

impl Problem for Pooled {
    fn agents(&self) -> usize {
        self.0.agents()
    }

    fn dimension(&self) -> usize {
        self.0.dimension()
    }

    /// A stream stays in its process, so this fails for another's agent.
    fn sample_gradient(
        &self,
        agent: usize,
        theta: &[f64],
        deployed: &[f64],
        batch: usize,
        stream: &mut Stream,
        out: &mut [f64],
    ) -> Result<(), Error> {
        let is_held = !self.0.data.train.of(agent).is_empty();
        Error::check("the agent", agent as f64, is_held, "one whose rows this process holds")?;
        self.0.sample_gradient(agent, theta, deployed, batch, stream, out)
    }

    fn fused_gradients(
        &self,
        query: &Query,
        scratch: &mut Scratch,
        out: &mut [f64],
    ) -> Result<(), Error> {
        let (problem, first) = (&self.0, query.agents.start);
        let others = problem.data.train.others().filter(|others| {
            let own = others.own_agents();
            first < own.start || own.end < query.agents.end
        });
        let Some(others) = others else { return problem.fused_gradients(query, scratch, out) };
        let stride = problem.movable.stride();
        let vector = &[query.batch as f64, f64::from_bits(query.key.to_bits())];
        let (mut questions, mut places) = (Vec::new(), Vec::new());
        for (rank, agents) in others.holders(query.agents.clone()) {
            let place = (agents.start - first) * stride..(agents.end - first) * stride;
            // The kernel has a case of its own for users who see θ itself.
            let is_greedy = ptr::eq(query.theta, query.deployed);
            let deployed = if is_greedy { &[] } else { &query.deployed[place.clone()] };
            let theta = &query.theta[place.clone()];
            let request =
                Request { vector, ..problem.pass(Topic::Samples, agents, theta, deployed) };
            if rank == others.rank() {
                out[place].copy_from_slice(&problem.sample_for(&request)?);
            } else {
                questions.push(request.question(rank, place.len()));
                places.push(place);
            }
        }
        for (question, place) in others.peers.ask(questions).iter().zip(places) {
            out[place].copy_from_slice(&question.answer);
        }
        Ok(())
    }
}

impl Strategic {
    /// The answer to the numbers of another process's [`crate::Question`], if that is about this
    /// problem or its rows.
    pub fn answer(&self, question: &[f64]) -> Option<Vec<f64>> {
        let (request, train) = (Request::read(question)?, &self.data.train);
        match request.topic {
            _ if request.subject == train.others()?.subject => Some(train.answer(&request)),
            _ if request.subject != self.subject => None,
            Topic::Samples => self.sample_for(&request).ok(),
            _ => {
                let (vector, scalars) = request.sums.split_last_chunk()?;
                let mut sums = vector.to_vec();
                let scalars = self.add_own(&request, &mut sums, *scalars);
                sums.extend(scalars);
                Some(sums)
            }
        }
    }

    fn sample_for(&self, request: &Request) -> Result<Vec<f64>, Error> {
        let [theta, deployed, mut out] = [request.theta, request.shift, &[]].map(|numbers| {
            let mut rows = Rows::zeros(request.agents.len(), self.dimension());
            rows.padded_mut()[..numbers.len()].copy_from_slice(numbers);
            rows
        });
        let deployed = if request.shift.is_empty() { &theta } else { &deployed };
        let (batch, key) =
            (request.vector[0] as usize, Key::from_bits(request.vector[1].to_bits()));
        let query =
            Query { agents: request.agents.clone(), ..Query::all(&theta, deployed, batch, key) };
        self.fused_gradients(&query, &mut Scratch::default(), out.padded_mut())?;
        Ok(out.padded()[..request.theta.len()].to_vec())
    }
}
