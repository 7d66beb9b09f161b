//! Sums over the training rows. Each goes on from where it stands, so that processes which divide the
//! rows can take turns at it.

use std::ops::Range;

use pfd_core::vector::dot;

use super::Strategic;
use super::moment::{Moved, squared_length};
use super::terms::Terms;
use crate::request::{Request, Topic};
use crate::sparse_rows::Row;

/// The numbers that a sum keeps beside its vector.
pub(super) type Scalars = [f64; 3];

impl Strategic {
    /// The request for a sum over the rows of `agents`, moved along `shift` and scored by `theta`.
    pub(super) fn pass<'a>(
        &self,
        topic: Topic,
        agents: Range<usize>,
        theta: &'a [f64],
        shift: &'a [f64],
    ) -> Request<'a> {
        Request { agents, theta, shift, ..Request::new(self.subject, topic) }
    }

    /// The answer to the numbers of another process's [`crate::Question`], if that is about a sum of this problem.
    pub fn answer(&self, question: &[f64]) -> Option<Vec<f64>> {
        let request = Request::read(question).filter(|request| request.subject == self.subject)?;
        let (vector, scalars) = request.sums.split_last_chunk()?;
        let mut sums = vector.to_vec();
        let scalars = self.add_own(&request, &mut sums, *scalars);
        sums.extend(scalars);
        Some(sums)
    }

    /// The scalars of a sum over all rows. Any vector of it is added to `vector`.
    pub(super) fn sum(&self, pass: &Request, vector: &mut [f64]) -> Scalars {
        let own = self.add_own(pass, vector, [0.0; 3]);
        self.add_others(pass, vector, own)
    }

    /// Lets the processes after this one go on with a sum, each in its turn.
    pub(super) fn add_others(
        &self,
        pass: &Request,
        vector: &mut [f64],
        mut scalars: Scalars,
    ) -> Scalars {
        let Some(others) = self.data.train.others() else { return scalars };
        for (rank, _) in others.holders(pass.agents.clone()).filter(|it| it.0 != others.rank()) {
            let sums = &[&*vector, &scalars].concat();
            let sums = others.ask(rank, &Request { sums, ..pass.clone() }, sums.len());
            vector.copy_from_slice(&sums[..vector.len()]);
            scalars.copy_from_slice(&sums[vector.len()..]);
        }
        scalars
    }

    /// Goes on with a sum over the rows that are held here.
    pub(super) fn add_own(&self, pass: &Request, vector: &mut [f64], scalars: Scalars) -> Scalars {
        let terms = || self.terms(pass.agents.clone(), pass.theta, pass.shift);
        let total = |of: &dyn Fn(&Terms) -> Vec<f64>| {
            [
                terms().fold(scalars[0], |sum, terms| add_all(sum, &terms.weighted(&of(&terms)))),
                0.0,
                0.0,
            ]
        };
        match pass.topic {
            Topic::Misfit => total(&|terms| terms.losses()),
            Topic::Pull => {
                let add = |sum, terms: Terms| {
                    terms.add_moving(sum, &terms.weighted(&terms.derivatives()[0]))
                };
                [terms().fold(scalars[0], add), 0.0, 0.0]
            }
            Topic::FourthPowers => {
                let square = squared_length(self.background(), pass.shift);
                total(&|terms| {
                    terms
                        .moved(&terms.weights)
                        .map(|row| square(&row.x, row.epsilon).powi(2))
                        .collect()
                })
            }
            Topic::Gradient => {
                let [mut slopes, mut pull, _] = scalars;
                for terms in terms() {
                    let factors = terms.weighted(&terms.derivatives()[0]);
                    terms.add_rows(&factors, vector);
                    (slopes, pull) = (add_all(slopes, &factors), terms.add_moving(pull, &factors));
                }
                [slopes, pull, 0.0]
            }
            Topic::Lever => self.add_lever(pass, vector, scalars).0,
            Topic::Extremes => self.widen_extremes(scalars),
            _ => self.add_moment(pass, vector, scalars),
        }
    }

    /// Adds Σℓ″εx to `lever`, and Σℓ″ε, Σℓ″ε² and Σℓ′ε to the scalars. It also gives the rows of the Hessian.
    pub(super) fn add_lever(
        &self,
        pass: &Request,
        lever: &mut [f64],
        [mut bends, mut along_shift, mut pull]: Scalars,
    ) -> (Scalars, Vec<Moved<'_>>) {
        let mut rows = self.room_for_rows(pass);
        for terms in self.terms(pass.agents.clone(), pass.theta, pass.shift) {
            let [slopes, curvatures] = terms.derivatives().map(|values| terms.weighted(&values));
            let factors = Vec::from_iter(
                curvatures
                    .iter()
                    .zip(&terms.epsilons)
                    .map(|(curvature, epsilon)| curvature * epsilon),
            );
            terms.add_rows(&factors, lever);
            bends = add_all(bends, &factors);
            along_shift = terms.add_moving(along_shift, &factors);
            pull = terms.add_moving(pull, &slopes);
            rows.extend(terms.moved(&curvatures));
        }
        ([bends, along_shift, pull], rows)
    }

    /// An empty list that will not have to grow.
    pub(super) fn room_for_rows(&self, pass: &Request) -> Vec<Moved<'_>> {
        Vec::with_capacity(self.data.train.rows_of(pass.agents.clone()).len())
    }

    /// The greatest squared length of an unmoved row, and the greatest size of a label.
    fn widen_extremes(&self, [longest, label, _]: Scalars) -> Scalars {
        let examples = self.data.train.examples();
        let of_sparse = squared_length(self.background(), self.movable());
        let square = |row| match examples.row(row) {
            Row::Dense(x) => dot(&x, &x),
            sparse => of_sparse(&sparse, 0.0),
        };
        let widen = |most: f64, value: f64| most.max(value.abs());
        let longest = (0..examples.labels().len()).map(square).fold(longest, widen);
        [longest, examples.labels().iter().copied().fold(label, widen), 0.0]
    }
}

/// One value after another, so that blocks change no bit.
fn add_all(sum: f64, values: &[f64]) -> f64 {
    values.iter().fold(sum, |sum, value| sum + value)
}
