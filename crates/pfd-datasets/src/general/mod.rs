//! Learning from a table whose rows react: any model, loss and reaction, composed.

mod analyzable;
mod expectations;
mod matrices;
mod moment;
mod network;
mod pairs;
mod rates;
mod reaction;
mod risk;
mod threads;
mod vectorized;

use std::sync::Arc;

pub use pairs::Resampled;
use pfd_core::kernel::{Descent, Growth, Query, Scratch};
use pfd_core::random::Stream;
use pfd_core::vector::{add_scaled, dot};
use pfd_core::{
    Error, Loss, Model, Operator, Population, Problem, Rows, SampleGradient, ScoreLoss,
};
pub use rates::{MoveRates, Rate, Rates, Smooth};
pub use reaction::{Deployed, Reaction, Users, Visitor};

use crate::Dataset;

/// A [`TableProblem`] whose parts are chosen at run time.
pub type AnyTableProblem =
    TableProblem<Arc<dyn Model + Send>, Arc<dyn ScoreLoss + Send>, Arc<dyn Reaction + Send>>;

/// The loss of a model's scores on rows that react to it, plus (β/2)‖θ‖² over the penalised
/// coordinates. The gradient does not pass through the reaction.
///
/// [`crate::Strategic`] is the fast form of its linear, shifting case.
#[derive(Clone, Debug)]
pub struct TableProblem<M, L, R> {
    data: Arc<Dataset>,
    model: M,
    /// Whether the model is s = ⟨x, θ⟩.
    is_inner_product: bool,
    loss: L,
    l2: f64,
    /// Each coordinate's β.
    penalties: Vec<f64>,
    reaction: R,
    /// The factor on each agent's fᵢ, with a mean of 1; `None` if all weigh the same.
    agent_weights: Option<Vec<f64>>,
}

impl<M: Model, L: ScoreLoss, R: Reaction> TableProblem<M, L, R> {
    /// The problem with β = `l2`.
    pub fn new(
        data: impl Into<Arc<Dataset>>,
        model: M,
        loss: L,
        l2: f64,
        reaction: R,
    ) -> Result<Self, Error> {
        let data: Arc<Dataset> = data.into();
        let inputs = model.inputs();
        Error::check("the number of features", inputs as f64, inputs > 0, "at least 1")?;
        Error::check("l2", l2, l2 >= 0.0, "at least 0")?;
        reaction.check(&data, &model)?;
        for (name, rows) in [("a training row", data.train.examples()), ("a test row", &data.test)]
        {
            Error::check_length(name, rows.width(), inputs)?;
            rows.labels().iter().try_for_each(|&label| loss.check(model.outputs(), label))?;
        }
        let penalties =
            (0..model.dimension()).map(|k| l2 * f64::from(model.is_penalised(k))).collect();
        let is_inner_product = is_inner_product(&model)?;
        Ok(Self {
            data,
            model,
            is_inner_product,
            loss,
            l2,
            penalties,
            reaction,
            agent_weights: None,
        })
    }

    /// The same rows, model, loss and weights under another reaction.
    pub fn with_reaction<S: Reaction>(&self, reaction: S) -> Result<TableProblem<M, L, S>, Error>
    where
        M: Clone,
        L: Clone,
    {
        let problem = TableProblem::new(
            self.data.clone(),
            self.model.clone(),
            self.loss.clone(),
            self.l2,
            reaction,
        )?;
        Ok(TableProblem { agent_weights: self.agent_weights.clone(), ..problem })
    }

    /// Lets the agents count in proportion to `weights`, such as their numbers of rows. Each fᵢ gets
    /// its weight over the mean weight as a factor, so every method that averages the agents' gradients
    /// minimises the weighted loss. As a [`Population`] and a [`Loss`] it knows nothing of that.
    pub fn weighted(self, weights: &[f64]) -> Result<Self, Error> {
        Error::check_length("the agents' weights", weights.len(), self.data.train.agents())?;
        for &weight in weights {
            Error::check("an agent's weight", weight, weight > 0.0, "above 0")?;
        }
        let mean = weights.iter().sum::<f64>() / weights.len() as f64;
        let differ = weights.iter().any(|&weight| weight != weights[0]);
        let agent_weights = differ.then(|| weights.iter().map(|weight| weight / mean).collect());
        Ok(Self { agent_weights, ..self })
    }

    /// The factor on each agent's fᵢ, unless they are all 1.
    pub fn agent_weights(&self) -> Option<&[f64]> {
        self.agent_weights.as_deref()
    }

    /// The rows, before anybody reacts.
    pub fn data(&self) -> &Dataset {
        &self.data
    }

    /// What scores a row.
    pub fn model(&self) -> &M {
        &self.model
    }

    /// The loss of a row's scores.
    pub fn score_loss(&self) -> &L {
        &self.loss
    }

    /// How its users react.
    pub fn reaction(&self) -> &R {
        &self.reaction
    }

    /// What an agent's users react to, if it deploys `theta`.
    pub fn deployed<'a>(&'a self, agent: usize, theta: &'a [f64], strength: f64) -> Deployed<'a> {
        Deployed { agent, data: &self.data, model: &self.model, loss: &self.loss, theta, strength }
    }

    /// A batch of the agent's users, who have reacted to `theta`.
    pub fn draw(
        &self,
        agent: usize,
        theta: &[f64],
        batch: usize,
        stream: &mut Stream,
    ) -> Result<Users, Error> {
        let deployed = &self.deployed(agent, theta, 1.0);
        let mut users =
            Users::of(self.data.train.examples(), self.reaction.draw(deployed, batch, stream)?);
        self.reaction.react(deployed, &mut users, stream).map(|()| users)
    }

    fn scores(&self, theta: &[f64], x: &Rows) -> Result<Rows, Error> {
        let scores = self.model.scores(theta, x)?;
        Error::check_length("the model's batch of scores", scores.len(), x.len()).map(|()| scores)
    }

    /// The users' loss by their shares, without the penalty.
    fn misfit(&self, theta: &[f64], users: &Users) -> Result<f64, Error> {
        Ok(self.misfit_of_scores(&self.scores(theta, &users.x)?, users))
    }

    fn misfit_of_scores(&self, scores: &Rows, users: &Users) -> f64 {
        let losses = scores.iter().zip(&users.y).map(|(scores, &y)| self.loss.value(scores, y));
        dot(&Vec::from_iter(losses), &users.shares)
    }

    /// The gradient of [`Self::misfit`].
    fn misfit_gradient(&self, theta: &[f64], users: &Users) -> Result<Vec<f64>, Error> {
        let slopes = |scores: &Rows| self.misfit_slopes(scores, users);
        let gradient = self.model.gradient_of(theta, &users.x, &slopes)?;
        Error::check_length("the model's gradient", gradient.len(), theta.len()).map(|()| gradient)
    }

    /// The gradient of [`Self::misfit`] in the users' scores.
    fn misfit_slopes(&self, scores: &Rows, users: &Users) -> Rows {
        let mut slopes = scores.zeros_like();
        self.write_misfit_slopes(scores, users, 1.0, &mut slopes);
        slopes
    }

    fn write_misfit_slopes(&self, scores: &Rows, users: &Users, factor: f64, slopes: &mut Rows) {
        for i in 0..scores.len() {
            let (slopes, share) = (&mut slopes[i], factor * users.shares[i]);
            self.loss.gradient(&scores[i], users.y[i], slopes);
            slopes.iter_mut().for_each(|slope| *slope *= share);
        }
    }

    fn penalty(&self, theta: &[f64]) -> f64 {
        let mut gradient = vec![0.0; theta.len()];
        self.add_penalty_gradient(0.5, theta, &mut gradient);
        dot(theta, &gradient)
    }

    /// It is linear in θ, and so also the penalty's Hessian times a vector.
    fn add_penalty_gradient(&self, factor: f64, theta: &[f64], sum: &mut [f64]) {
        let gradient = theta.iter().zip(&self.penalties).map(|(theta, beta)| beta * theta);
        sum.iter_mut().zip(gradient).for_each(|(sum, gradient)| *sum += factor * gradient);
        self.add_centering_gradient(factor, theta, sum);
    }

    /// A common offset of the classes' biases changes no prediction, which would leave H singular.
    /// It gets the curvature β that a common offset of their weights has anyway. That holds the
    /// biases to a sum of 0, and adds no new eigenvalue to any margin, radius or step.
    fn add_centering_gradient(&self, factor: f64, theta: &[f64], sum: &mut [f64]) {
        let centered = self.model.centered();
        let mean = theta[centered.clone()].iter().sum::<f64>() / centered.len() as f64;
        sum[centered].iter_mut().for_each(|sum| *sum += factor * self.l2 * mean);
    }

    /// The user of a sample z.
    fn user_of(z: &[f64]) -> Users {
        let (x, y) = z.split_at(z.len() - 1);
        let (x, y) = (Rows::repeat(x, 1), y.to_vec());
        Users { rows: vec![0], x, y, shares: vec![1.0], accepted: Vec::new() }
    }
}

/// A linear model that is so at one random θ and x is so at all.
fn is_inner_product(model: &dyn Model) -> Result<bool, Error> {
    if !(model.is_linear() && model.outputs() == 1 && model.dimension() == model.inputs()) {
        return Ok(false);
    }
    let [theta, x] = [0, 1].map(|index| Operator::probe(model.inputs(), index));
    let scores = model.scores(&theta, &Rows::repeat(&x, 1))?;
    Ok(scores.values().all(|score| (score - dot(&theta, &x)).abs() < 1e-9))
}

impl<M: Model, L: ScoreLoss, R: Reaction> Problem for TableProblem<M, L, R> {
    fn agents(&self) -> usize {
        self.data.train.agents()
    }

    fn dimension(&self) -> usize {
        self.model.dimension()
    }

    fn sample_gradient(
        &self,
        agent: usize,
        theta: &[f64],
        deployed: &[f64],
        batch: usize,
        stream: &mut Stream,
        out: &mut [f64],
    ) -> Result<(), Error> {
        let users = self.draw(agent, deployed, batch, stream)?;
        if let Some(network) = self.model.as_network() {
            return self.network_gradient(network, agent, theta, &users, None, out).map(drop);
        }
        out.copy_from_slice(&self.misfit_gradient(theta, &users)?);
        self.add_penalty_gradient(1.0, theta, out);
        if let Some(weights) = self.agent_weights() {
            out.iter_mut().for_each(|value| *value *= weights[agent]);
        }
        Ok(())
    }

    fn fused_gradients(
        &self,
        query: &Query,
        _: &mut Scratch,
        out: &mut [f64],
    ) -> Result<(), Error> {
        if let Some(model) = self.model.vectorized() {
            return self.vectorized_gradients(model, query, out);
        }
        if let Some(network) = self.model.as_network() {
            return self.network_gradients(network, query, None, out).map(drop);
        }
        query.try_for_each(self.model.dimension(), out, |agent, theta, deployed, stream, out| {
            self.sample_gradient(agent, theta, deployed, query.batch, stream, out)
        })
    }

    /// After an error it gives way to [`Self::fused_gradients`], which can report it.
    fn fused_descent(
        &self,
        query: &Query,
        descent: Descent,
        _: &mut Scratch,
        out: &mut [f64],
    ) -> Option<Growth> {
        let network = self.model.as_network().filter(|_| self.model.centered().is_empty())?;
        self.network_gradients(network, query, Some(descent), out).ok().map(Growth::within)
    }

    fn is_vectorized(&self) -> bool {
        self.model.vectorized().is_some()
    }
}

/// A sample holds the features and then the label. If the model fails, it is all NaN.
impl<M: Model, L: ScoreLoss, R: Reaction> Population for TableProblem<M, L, R> {
    fn agents(&self) -> usize {
        self.data.train.agents()
    }

    fn sample_len(&self) -> usize {
        self.model.inputs() + 1
    }

    fn sample(&self, agent: usize, deployed: &[f64], stream: &mut Stream, z: &mut [f64]) {
        match self.draw(agent, deployed, 1, stream) {
            Ok(Users { x, y, .. }) => {
                z.iter_mut().zip(x.values().chain(&y)).for_each(|(z, value)| *z = *value)
            }
            Err(_) => z.fill(f64::NAN),
        }
    }
}

/// Of one sample of the [`Population`]. If the model fails, it is NaN.
impl<M: Model, L: ScoreLoss, R: Reaction> Loss for TableProblem<M, L, R> {
    fn value(&self, theta: &[f64], z: &[f64]) -> f64 {
        self.misfit(theta, &Self::user_of(z)).unwrap_or(f64::NAN) + self.penalty(theta)
    }

    fn add_gradient(&self, theta: &[f64], z: &[f64], sum: &mut [f64]) {
        match self.misfit_gradient(theta, &Self::user_of(z)) {
            Ok(gradient) => add_scaled(sum, 1.0, &gradient),
            Err(_) => sum.fill(f64::NAN),
        }
        self.add_penalty_gradient(1.0, theta, sum);
    }

    fn check_sample(&self, _dimension: usize, z: &[f64]) -> Result<(), Error> {
        Error::check_length("a sample with its label", z.len(), self.model.inputs() + 1)?;
        self.loss.check(self.model.outputs(), z[z.len() - 1])
    }
}

impl<M: Model, L: ScoreLoss, R: Reaction> SampleGradient for TableProblem<M, L, R> {
    fn add_sample_gradient(&self, theta: &[f64], z: &[f64], sum: &mut [f64]) {
        let user = Self::user_of(z);
        let slopes = |scores: &Rows| self.misfit_slopes(scores, &user);
        match self.model.input_gradients_of(theta, &user.x, &slopes) {
            Ok(gradients) => add_scaled(sum, 1.0, &gradients[0]),
            Err(_) => sum.fill(f64::NAN),
        }
    }
}
