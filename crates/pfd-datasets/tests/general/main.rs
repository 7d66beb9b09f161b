//! The general table problem with a model and a reaction of a user's own, against closed forms.

mod network;
mod responses;

use pfd_core::random::{Key, Stream};
use pfd_core::{
    At, Error, Expectations, Linear, Link, Model, Population, Problem, Rows, Sensitivities,
};
use pfd_datasets::{Dataset, Deployed, Examples, Reaction, Response, Shards, TableProblem, Users};

/// s = ax² + b for θ = (a, b), on rows of one number. It fails for a negative a.
struct Parabola;

impl Model for Parabola {
    fn dimension(&self) -> usize {
        2
    }

    fn inputs(&self) -> usize {
        1
    }

    fn outputs(&self) -> usize {
        1
    }

    fn is_penalised(&self, k: usize) -> bool {
        k == 0
    }

    fn start(&self, _: &mut Stream) -> Result<Vec<f64>, Error> {
        Ok(vec![1.0, 0.0])
    }

    fn scores(&self, theta: &[f64], x: &Rows) -> Result<Rows, Error> {
        if theta[0] < 0.0 {
            return Err(Error::Failed("a is negative".into()));
        }
        Ok(Rows::from_fn(x.len(), 1, |i, _| theta[0] * x[i][0].powi(2) + theta[1]))
    }

    fn gradient(&self, _: &[f64], x: &Rows, slopes: &Rows) -> Result<Vec<f64>, Error> {
        let in_a = x.values().zip(slopes.values()).map(|(x, slope)| slope * x * x);
        Ok(vec![in_a.sum(), slopes.values().sum()])
    }

    fn input_gradients(&self, theta: &[f64], x: &Rows, slopes: &Rows) -> Result<Rows, Error> {
        Ok(Rows::from_fn(x.len(), 1, |i, _| slopes[i][0] * 2.0 * theta[0] * x[i][0]))
    }
}

/// y becomes y + s/2, and x stays.
struct SelfFulfilling;

impl Reaction for SelfFulfilling {
    fn check(&self, _: &Dataset, _: &dyn Model) -> Result<(), Error> {
        Ok(())
    }

    fn react(
        &self,
        deployed: &Deployed,
        Users { x, y, .. }: &mut Users,
        _: &mut Stream,
    ) -> Result<(), Error> {
        let scores = deployed.model.scores(deployed.theta, x)?;
        y.iter_mut().zip(scores.values()).for_each(|(y, s)| *y += deployed.strength * s / 2.0);
        Ok(())
    }
}

/// One agent, whose only row is x = 2 with y = 3.
fn data() -> Dataset {
    let rows = Examples::new(Rows::repeat(&[2.0], 1), vec![3.0]).unwrap();
    Dataset { train: Shards::new(rows.clone(), &[1]).unwrap(), test: rows, intercept: false }
}

fn shift() -> Response {
    Response::new(Sensitivities::new(vec![0.25]).unwrap())
}

fn gradient(problem: &dyn Problem, theta: &[f64], deployed: &[f64]) -> Result<Vec<f64>, Error> {
    let mut out = vec![f64::NAN; problem.dimension()];
    problem.sample_gradient(0, theta, deployed, 4, &mut Key::new(0, 0).stream(0), &mut out)?;
    Ok(out)
}

#[test]
fn a_shift_follows_the_deployed_models_gradient_in_x_at_any_strength() {
    for strength in [0.0, 0.5, 1.0, 3.0] {
        let problem = TableProblem::new(data(), Parabola, Link::Squared, 0.5, shift()).unwrap();
        // Under a = 2, ∂s/∂x = 2ax = 8.
        let x: f64 = 2.0 + strength * 0.25 * 8.0;
        let residual = x * x + 1.0 - 3.0;
        let found = problem.gradient_at(&At::new(0..1, &[1.0, 1.0], &[2.0, 7.0], strength));
        assert_eq!(found, [residual * x * x + 0.5, residual]);
        if strength == 1.0 {
            assert_eq!(gradient(&problem, &[1.0, 1.0], &[2.0, 7.0]).unwrap(), found);
        }
    }
}

#[test]
fn a_reaction_can_change_the_labels() {
    let problem = TableProblem::new(data(), Parabola, Link::Squared, 0.0, SelfFulfilling).unwrap();
    let mut z = [0.0; 2];
    problem.sample(0, &[1.0, 2.0], &mut Key::new(0, 0).stream(0), &mut z);
    assert_eq!(z, [2.0, 3.0 + 6.0 / 2.0]);
    assert_eq!(gradient(&problem, &[0.0, 0.0], &[1.0, 2.0]).unwrap(), [-6.0 * 4.0, -6.0]);
}

#[test]
fn a_models_failure_is_passed_on_and_parts_that_do_not_fit_are_refused() {
    let problem = TableProblem::new(data(), Parabola, Link::Squared, 0.0, SelfFulfilling).unwrap();
    for (theta, deployed) in [(-1.0, 1.0), (1.0, -1.0)] {
        let error = gradient(&problem, &[theta, 0.0], &[deployed, 0.0]).unwrap_err();
        assert_eq!(error.to_string(), "a is negative");
    }

    let refusal = |dimension, link| {
        let model = Linear { dimension, intercept: false };
        TableProblem::new(data(), model, link, 0.0, shift()).unwrap_err().to_string()
    };
    assert_eq!(refusal(2, Link::Squared), "a training row needs 2 values, not 1");
    assert_eq!(refusal(1, Link::Logistic), "the label must be 0 or 1, not 3");
}
