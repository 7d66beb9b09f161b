//! Sampling from rows that are divided among processes.

use std::ptr;
use std::sync::Arc;

use pfd_core::kernel::{PaddedMut, Query, Scratch};
use pfd_core::random::{Key, Stream};
use pfd_core::{Error, Problem, Rows};

use crate::Dataset;
use crate::request::{Request, Topic};

/// The sampled gradients of all agents, each from the process that holds its rows. A problem on such rows
/// can itself sample only the agents that are held here.
#[derive(Clone, Debug)]
pub struct Pooled {
    problem: Arc<dyn Problem + Send>,
    data: Arc<Dataset>,
    /// The number by which the processes know it.
    subject: usize,
}

impl Problem for Pooled {
    fn agents(&self) -> usize {
        self.problem.agents()
    }

    fn dimension(&self) -> usize {
        self.problem.dimension()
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
        let is_held = !self.data.train.of(agent).is_empty();
        Error::check("the agent", agent as f64, is_held, "one whose rows this process holds")?;
        self.problem.sample_gradient(agent, theta, deployed, batch, stream, out)
    }

    fn fused_gradients(
        &self,
        query: &Query,
        scratch: &mut Scratch,
        out: &mut [f64],
    ) -> Result<(), Error> {
        let (problem, first) = (&self.problem, query.agents.start);
        let others = self.data.train.others().filter(|others| {
            let own = others.own_agents();
            first < own.start || own.end < query.agents.end
        });
        let Some(others) = others else { return problem.fused_gradients(query, scratch, out) };
        let stride = Rows::stride_for(self.dimension());
        let vector = &[query.batch as f64, f64::from_bits(query.key.to_bits())];
        let (mut questions, mut places) = (Vec::new(), Vec::new());
        for (rank, agents) in others.holders(query.agents.clone()) {
            let place = (agents.start - first) * stride..(agents.end - first) * stride;
            // The kernel has a case of its own for users who see θ itself.
            let is_greedy = ptr::eq(query.theta, query.deployed);
            let deployed = if is_greedy { &[] } else { &query.deployed[place.clone()] };
            let theta = &query.theta[place.clone()];
            let request = Request {
                agents,
                theta,
                shift: deployed,
                vector,
                ..Request::new(self.subject, Topic::Samples)
            };
            if rank == others.rank() {
                out[place].copy_from_slice(&self.sample_for(&request)?);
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

impl Pooled {
    /// Of a `problem` on this `data`.
    pub fn new(problem: Arc<dyn Problem + Send>, data: Arc<Dataset>) -> Self {
        let subject = data.train.others().map_or(0, |others| others.peers.next_subject());
        Self { problem, data, subject }
    }

    /// The answer to the numbers of another process's [`crate::Question`], if that is about its samples or its rows.
    pub fn answer(&self, question: &[f64]) -> Option<Vec<f64>> {
        let (request, train) = (Request::read(question)?, &self.data.train);
        if request.subject == train.others()?.subject {
            return Some(train.answer(&request));
        }
        (request.subject == self.subject).then(|| self.sample_for(&request).ok())?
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
        self.problem.fused_gradients(&query, &mut Scratch::default(), out.padded_mut())?;
        Ok(out.padded()[..request.theta.len()].to_vec())
    }
}
