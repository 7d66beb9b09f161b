//! Sampled gradients on strategic rows, by the kernel that suits the table.

use pfd_core::kernel::{Descent, Growth, Query, Scratch};
use pfd_core::random::Stream;
use pfd_core::{Composed, Error, Link, Problem};

use super::Strategic;
use super::analyzable::largest;
use super::gradients::Gradients;

impl Problem for Strategic {
    fn agents(&self) -> usize {
        self.signed_epsilon.len()
    }

    fn dimension(&self) -> usize {
        self.movable.width()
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
        self.general.sample_gradient(agent, theta, deployed, batch, stream, out)
    }

    fn fused_gradients(
        &self,
        query: &Query,
        scratch: &mut Scratch,
        out: &mut [f64],
    ) -> Result<(), Error> {
        if self.is_sparse() {
            self.sparse_gradients(query, false, None, out);
            return Ok(());
        }
        match self.suits_kernel() {
            false => Composed::new(&self.loss, self, self.dimension())
                .fused_gradients(query, scratch, out)?,
            true => Gradients { problem: self, query, of_risk: false, descent: None, scratch, out }
                .write(),
        }
        self.weigh(query, out);
        Ok(())
    }

    fn fused_descent(
        &self,
        query: &Query,
        descent: Descent,
        scratch: &mut Scratch,
        out: &mut [f64],
    ) -> Option<Growth> {
        if self.is_sparse() {
            let squares = self.sparse_gradients(query, false, Some(descent), out);
            return Some(Growth::within(squares));
        }
        if !self.suits_kernel() || self.agent_weights().is_some() {
            return None;
        }
        Gradients { problem: self, query, of_risk: false, descent: Some(descent), scratch, out }
            .write();
        if !self.follows_theta(query) {
            return Some(Growth::UNBOUNDED);
        }
        let (Growth { factor, offset }, step) =
            (self.gradient_bound.get_or_init(|| self.bound_gradients()), descent.step.abs());
        Some(Growth { factor: 1.0 + step * factor, offset: step * offset })
    }
}

impl Strategic {
    /// The kernel draws all rows alike, and works across a row, so it gains nothing on rows of one number.
    pub(super) fn suits_kernel(&self) -> bool {
        let examples = self.data.train.examples();
        self.dimension() > 1
            && examples.weights().is_none()
            && u32::try_from(examples.labels().len()).is_ok()
    }

    /// Whether θ can stand for what is deployed.
    #[inline]
    pub(super) fn follows_theta(&self, query: &Query) -> bool {
        std::ptr::eq(query.theta, query.deployed) || !self.anybody_moves
    }

    /// No coordinate of ℓ′(x + εθ) + βθ is larger than this makes of the largest of θ.
    fn bound_gradients(&self) -> Growth {
        /// Beyond this a score can overflow while θ is within its limit.
        const LARGE: f64 = 1e50;
        let examples = self.data.train.examples();
        let [x, y, epsilon, beta] = [
            examples.features().padded(),
            examples.labels(),
            &self.signed_epsilon,
            &self.penalty[0],
        ]
        .map(|values| largest(values.iter().copied()));
        if self.loss.link() == Link::Squared || x.max(epsilon) > LARGE {
            return Growth::UNBOUNDED;
        }
        let slope = 1.0 + 2.0 * y;
        Growth { factor: slope * epsilon + beta, offset: slope * x }
    }

    /// Multiplies each agent's sampled gradient by its factor.
    pub(super) fn weigh(&self, query: &Query, out: &mut [f64]) {
        let Some(weights) = self.agent_weights() else { return };
        let rows = out.chunks_mut(self.movable.stride());
        for (row, weight) in rows.zip(&weights[query.agents.clone()]) {
            row.iter_mut().for_each(|value| *value *= weight);
        }
    }
}

#[cfg(test)]
mod tests {
    use pfd_core::kernel::PaddedMut;
    use pfd_core::random::{Key, normal};
    use pfd_core::simd::Simd;
    use pfd_core::vector::squared_distance;
    use pfd_core::{
        KnownResponse, Link, Population, Problem, Rows, Sensitivities, on_every_simd_level,
    };
    use proptest::prelude::*;
    use proptest::sample::select;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::{Dataset, Direction, Examples, Reacting, Response, Shards};

    proptest! {
        #![proptest_config(ProptestConfig { cases: 24, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn equals_the_general_composition_at_every_dimension(
            seed: u64,
            sizes in prop::collection::vec(1..5usize, 1..40),
            batch in select(&[1, 1, 3, 8, 37]),
            all_move: bool,
            link in select(&[Link::Logistic, Link::SmoothHinge, Link::Squared]),
            reacting in select(&[Reacting::Everyone, Reacting::Positives, Reacting::Negatives]),
            direction in select(&[Direction::RaiseScore, Direction::LowerScore]),
            intercept: bool,
        ) {
            let (key, agents, rows) = (Key::new(seed, 0), sizes.len(), sizes.iter().sum());
            let mut stream = key.child(1).stream(0);
            for d in (1..=70).chain([100, 128, 200, 300]) {
                let [x, theta, deployed] = [rows, agents, agents].map(|len| Rows::from_fn(len, d, |_, _| normal(&mut stream) / 2.0));
                let examples = Examples::new(x, (0..rows).map(|row| (row % 2) as f64).collect()).unwrap();
                let data = Dataset { train: Shards::new(examples.clone(), &sizes).unwrap(), test: examples, intercept };
                let movable = Some((usize::from(intercept)..d).map(|k| all_move || k % 3 != 1).collect());
                let sensitivities = Sensitivities::spread(0.3, 0.6, agents).unwrap();
                let problem = &Strategic::new(data, link, 0.1, &Response { sensitivities, direction, reacting, movable }).unwrap();
                let query = &Query::all(&theta, &deployed, batch, key);
                let (mut plain, mut fused) = (theta.zeros_like(), theta.zeros_like());
                query.try_for_each(d, plain.padded_mut(), |i, theta, deployed, stream, out| problem.sample_risk_gradient(i, theta, deployed, batch, stream, out))?;
                problem.fused_risk_gradients(query, &mut Scratch::default(), fused.padded_mut())?;
                prop_assert!(squared_distance(fused.padded(), plain.padded()) < 1e-23);
                for query in [&Query::all(&theta, &theta, batch, key), query] {
                    query.try_for_each(d, plain.padded_mut(), |i, theta, deployed, stream, out| problem.sample_gradient(i, theta, deployed, batch, stream, out))?;
                    problem.fused_gradients(query, &mut Scratch::default(), fused.padded_mut())?;
                    prop_assert!(squared_distance(fused.padded(), plain.padded()) < 1e-23);
                }
                let (mut z, mut general_z) = (vec![0.0; d + 1], vec![0.0; d + 1]);
                problem.sample(agents - 1, &deployed[0], &mut key.stream(0), &mut z);
                problem.general().sample(agents - 1, &deployed[0], &mut key.stream(0), &mut general_z);
                prop_assert_eq!(z, general_z);
                // Rows that were drawn ahead are those that would be drawn now, and serve no other key.
                let scratch = &mut Scratch::default();
                for next_key in [key, key.child(2)] {
                    let mut again = theta.zeros_like();
                    let before = Query { key: key.child(3), next_key: Some(next_key), ..query.clone() };
                    problem.fused_gradients(&before, scratch, again.padded_mut())?;
                    problem.fused_gradients(query, scratch, again.padded_mut())?;
                    prop_assert_eq!(&again, &fused);
                }
                if d > 1 {
                    on_every_simd_level!(|simd| {
                        let mut fused = theta.zeros_like();
                        Simd::vectorize(simd, Gradients { problem, query, of_risk: false, descent: None, scratch: &mut Default::default(), out: fused.padded_mut() });
                        prop_assert!(squared_distance(fused.padded(), plain.padded()) < 1e-23);
                    });
                }
            }
        }
    }
}
