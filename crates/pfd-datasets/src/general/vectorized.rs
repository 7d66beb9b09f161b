//! One iteration of all agents under a [`Vectorized`] model: one pass for the reaction, and one for the gradients.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use pfd_core::kernel::Query;
use pfd_core::random::Stream;
use pfd_core::vector::add_scaled;
use pfd_core::{Error, ForwardPass, Model, Rows, ScoreLoss, Vectorized};

use super::{Deployed, Reaction, TableProblem, Users};

/// Shards with more numbers than this are not scored whole, which would cost more than a call for each agent.
const MOST_NUMBERS: usize = 1 << 20;

impl<M: Model, L: ScoreLoss, R: Reaction> TableProblem<M, L, R> {
    /// [`pfd_core::Problem::fused_gradients`], with the draws of `sample_gradient`.
    pub(super) fn vectorized_gradients(
        &self,
        model: &dyn Vectorized,
        query: &Query,
        out: &mut [f64],
    ) -> Result<(), Error> {
        let dimension = self.model.dimension();
        let stride = Rows::stride_for(dimension);
        let [theta, deployed] = [query.theta, query.deployed].map(|all| {
            Vec::from_iter(all.chunks(stride).take(query.agents.len()).map(|row| &row[..dimension]))
        });
        let users = self.draw_all(model, query, &deployed)?;
        let pass = model.forward(&theta, &Vec::from_iter(users.iter().map(|users| &users.x)))?;
        let slopes = pass
            .scores()
            .iter()
            .zip(&users)
            .map(|(scores, users)| self.misfit_slopes(scores, users));
        let gradients = pass.gradients(&Vec::from_iter(slopes))?;
        for (k, (gradient, out)) in gradients.iter().zip(out.chunks_mut(stride)).enumerate() {
            Error::check_length("the model's gradient", gradient.len(), dimension)?;
            let out = &mut out[..dimension];
            out.copy_from_slice(gradient);
            self.add_penalty_gradient(1.0, theta[k], out);
            if let Some(weights) = self.agent_weights() {
                out.iter_mut().for_each(|value| *value *= weights[query.agents.start + k]);
            }
        }
        Ok(())
    }

    /// [`Self::draw`] for every agent. A reaction looks at the shard while it draws, and then at those drawn.
    fn draw_all(
        &self,
        vectorized: &dyn Vectorized,
        query: &Query,
        deployed: &[&[f64]],
    ) -> Result<Vec<Users>, Error> {
        let (train, examples) = (&self.data.train, self.data.train.examples());
        let agents = Vec::from_iter(query.agents.clone());
        let shards = || {
            let longest = agents.iter().map(|&agent| train.of(agent).len()).max().unwrap_or(0);
            let shard = |&agent: &usize| examples.gather(&Vec::from_iter(train.of(agent)));
            (agents.len() * longest * examples.width() <= MOST_NUMBERS)
                .then(|| agents.iter().map(shard).collect())
        };
        let on_shards = SharedPass::new(&self.model, vectorized, deployed, &shards);
        let mut streams = Vec::from_iter(agents.iter().map(|&agent| query.key.stream(agent)));
        let under = |k: usize| self.deployed(agents[k], deployed[k], 1.0);
        let drawn = streams.iter_mut().enumerate().map(|(k, stream)| {
            self.reaction.draw(
                &Deployed { model: &on_shards.of(k), ..under(k) },
                query.batch,
                stream,
            )
        });
        let drawn = drawn.collect::<Result<Vec<_>, _>>()?;

        let batches = || Some(drawn.iter().map(|rows| examples.gather(rows)).collect());
        let on_batches = SharedPass::new(&self.model, vectorized, deployed, &batches);
        let react = |(k, stream): (usize, &mut Stream)| {
            let mut users = Users::of(examples, drawn[k].clone());
            let deployed = Deployed { model: &on_batches.of(k), ..under(k) };
            self.reaction.react(&deployed, &mut users, stream).map(|()| users)
        };
        streams.iter_mut().enumerate().map(react).collect()
    }
}

/// A pass over some rows of every agent, made when the first of them asks.
struct SharedPass<'a> {
    model: &'a dyn Model,
    vectorized: &'a dyn Vectorized,
    theta: &'a [&'a [f64]],
    /// `None` if they are too many.
    gather: &'a (dyn Fn() -> Option<Vec<Rows>> + Sync),
    rows: OnceLock<Option<Vec<Rows>>>,
    pass: OnceLock<Result<Box<dyn ForwardPass>, Error>>,
    jacobians: OnceLock<Result<Vec<Rows>, Error>>,
}

impl<'a> SharedPass<'a> {
    fn new(
        model: &'a dyn Model,
        vectorized: &'a dyn Vectorized,
        theta: &'a [&'a [f64]],
        gather: &'a (dyn Fn() -> Option<Vec<Rows>> + Sync),
    ) -> Self {
        let (rows, pass, jacobians) = Default::default();
        Self { model, vectorized, theta, gather, rows, pass, jacobians }
    }

    fn of(&'a self, position: usize) -> AgentModel<'a> {
        AgentModel { shared: self, position, next_row: AtomicUsize::new(0) }
    }

    fn rows(&self) -> &[Rows] {
        self.rows.get_or_init(self.gather).as_deref().unwrap_or_default()
    }

    fn pass(&self) -> Result<&dyn ForwardPass, Error> {
        let forward = || self.vectorized.forward(self.theta, &Vec::from_iter(self.rows()));
        self.pass.get_or_init(forward).as_deref().map_err(Error::clone)
    }

    fn jacobians(&self) -> Result<&[Rows], Error> {
        self.jacobians
            .get_or_init(|| self.pass()?.input_jacobians())
            .as_deref()
            .map_err(Error::clone)
    }
}

/// The model as one agent's reaction sees it: from the shared pass, unless it asks about another θ or other rows.
struct AgentModel<'a> {
    shared: &'a SharedPass<'a>,
    position: usize,
    /// Where the search for a row starts, since rows are mostly asked for in order.
    next_row: AtomicUsize,
}

impl AgentModel<'_> {
    /// Where the rows of `x` stand in the shared pass, if all do.
    fn find(&self, theta: &[f64], x: &Rows) -> Option<Vec<usize>> {
        let is_same = theta == self.shared.theta[self.position];
        let known = self.shared.rows().get(self.position).filter(|_| is_same)?;
        let place = |row: &[f64]| {
            let next = self.next_row.load(Relaxed);
            let found = (next..known.len()).chain(0..next).find(|&i| known[i] == *row)?;
            self.next_row.store(found + 1, Relaxed);
            Some(found)
        };
        x.iter().map(place).collect()
    }
}

impl Model for AgentModel<'_> {
    fn dimension(&self) -> usize {
        self.shared.model.dimension()
    }

    fn inputs(&self) -> usize {
        self.shared.model.inputs()
    }

    fn outputs(&self) -> usize {
        self.shared.model.outputs()
    }

    fn is_penalised(&self, k: usize) -> bool {
        self.shared.model.is_penalised(k)
    }

    fn is_linear(&self) -> bool {
        self.shared.model.is_linear()
    }

    fn start(&self, stream: &mut Stream) -> Result<Vec<f64>, Error> {
        self.shared.model.start(stream)
    }

    fn scores(&self, theta: &[f64], x: &Rows) -> Result<Rows, Error> {
        let Some(places) = self.find(theta, x) else { return self.shared.model.scores(theta, x) };
        let scores = &self.shared.pass()?.scores()[self.position];
        Ok(Rows::from_fn(x.len(), scores.width(), |i, k| scores[places[i]][k]))
    }

    fn gradient(&self, theta: &[f64], x: &Rows, slopes: &Rows) -> Result<Vec<f64>, Error> {
        self.shared.model.gradient(theta, x, slopes)
    }

    fn input_gradients(&self, theta: &[f64], x: &Rows, slopes: &Rows) -> Result<Rows, Error> {
        let Some(places) = self.find(theta, x) else {
            return self.shared.model.input_gradients(theta, x, slopes);
        };
        let (jacobians, mut gradients) = (&self.shared.jacobians()?[self.position], x.zeros_like());
        for (i, gradient) in gradients.iter_mut().enumerate() {
            let of_scores = jacobians[places[i]].chunks(x.width()).zip(&slopes[i]);
            of_scores.for_each(|(of_score, &slope)| add_scaled(gradient, slope, of_score));
        }
        Ok(gradients)
    }
}
