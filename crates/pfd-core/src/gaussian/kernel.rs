//! The fused gradient curvature·θ − Z of losses that are linear in a Gaussian sample.

use super::GaussianPopulation;
use crate::Rows;
use crate::kernel::Query;
use crate::random::{Key, Streams, Ziggurat};
use crate::simd::{Simd, Wide, WithSimd};

pub(super) struct Gradients<'a> {
    pub population: &'a GaussianPopulation,
    pub curvature: f64,
    pub query: &'a Query<'a>,
    /// If not empty, the columns are repeats of a scalar problem, each with its own key.
    pub repeats: &'a [Key],
    pub out: &'a mut [f64],
}

impl WithSimd for Gradients<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(mut self, simd: S) {
        let width =
            if self.repeats.is_empty() { self.population.dimension } else { self.repeats.len() };
        let Self {
            population: GaussianPopulation { means, slopes, deviation, .. },
            curvature,
            query,
            repeats,
            ..
        } = self;
        let is_single = query.batch == 1 && self.population.dimension == 1;
        if !is_single {
            self.draw_sums(width);
        }

        let (stride, first, agents) =
            (Rows::stride_for(width), query.agents.start, query.agents.len());
        let len = (agents * stride).next_multiple_of(S::F64_LANES);
        let (theta, deployed) =
            (S::as_simd_f64s(&query.theta[..len]).0, S::as_simd_f64s(&query.deployed[..len]).0);
        let registers = S::as_mut_simd_f64s(&mut self.out[..len]).0;
        let (form, ziggurat) =
            (Form { curvature, noise_scale: deviation / query.batch as f64 }, Ziggurat::get());
        if width == 1 {
            // Each SIMD lane holds one agent.
            let (means, slopes) = (
                S::as_simd_f64s(&means[first..][..len]).0,
                S::as_simd_f64s(&slopes[first..][..len]).0,
            );
            let streams =
                Streams::of_agents::<S>(repeats.first().copied().unwrap_or(query.key), first);
            if is_single {
                streams.write_draws(simd, registers.len(), 1, registers);
            }
            for k in 0..len / S::F64_LANES {
                let noise = match is_single {
                    true => ziggurat.sample_each(simd, &registers[k], &streams, k),
                    false => Wide(simd, registers[k]),
                };
                registers[k] = form.gradient(
                    Wide(simd, means[k]),
                    Wide(simd, slopes[k]),
                    theta[k],
                    deployed[k],
                    noise,
                );
            }
            return self.out[agents..len].fill(0.0);
        }

        let (means, slopes, per_row) =
            (&means[first..][..agents], &slopes[first..][..agents], stride / S::F64_LANES);
        if is_single {
            // Each SIMD lane holds one repeat. The draws come first, so that no lookup waits for one.
            for (column, keys) in repeats.chunks(S::F64_LANES).enumerate() {
                let streams = Streams::of_keys::<S>(keys, first);
                streams.write_draws(simd, agents, per_row, &mut registers[column..]);
                for row in 0..agents {
                    let (k, mean, slope) = (
                        row * per_row + column,
                        Wide::splat(simd, means[row]),
                        Wide::splat(simd, slopes[row]),
                    );
                    let noise = ziggurat.sample_each(simd, &registers[k], &streams, row);
                    registers[k] = form.gradient(mean, slope, theta[k], deployed[k], noise);
                }
            }
        } else {
            for row in 0..agents {
                let (mean, slope) = (Wide::splat(simd, means[row]), Wide::splat(simd, slopes[row]));
                for k in row * per_row..(row + 1) * per_row {
                    registers[k] =
                        form.gradient(mean, slope, theta[k], deployed[k], Wide(simd, registers[k]));
                }
            }
        }
        if width < stride {
            self.out.chunks_exact_mut(stride).for_each(|row| row[width..].fill(0.0));
        }
    }
}

struct Form {
    curvature: f64,
    noise_scale: f64,
}

impl Form {
    #[inline(always)]
    fn gradient<S: Simd>(
        &self,
        mean: Wide<S>,
        slope: Wide<S>,
        theta: S::f64s,
        deployed: S::f64s,
        noise: Wide<S>,
    ) -> S::f64s {
        let simd = mean.0;
        let z = slope.mul_add(Wide(simd, deployed), noise * self.noise_scale + mean);
        (Wide(simd, theta) * self.curvature - z).1
    }
}

impl Gradients<'_> {
    /// Writes the sum of a batch of standard normal numbers to each entry.
    fn draw_sums(&mut self, width: usize) {
        let (ziggurat, query) = (Ziggurat::get(), self.query);
        let keys = if self.repeats.is_empty() { &[query.key] } else { self.repeats };
        query.for_each(width, self.out, |agent, _, _, row| {
            row.fill(0.0);
            for (sample, key) in row.chunks_exact_mut(width / keys.len()).zip(keys) {
                let mut stream = key.stream(agent);
                for _ in 0..query.batch {
                    sample.iter_mut().for_each(|sum| *sum += ziggurat.sample(&mut stream));
                }
            }
        });
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::kernel::PaddedMut;
    use crate::random::normal;
    use crate::{Composed, Problem, Sensitivities, SquaredDistance, on_every_simd_level};

    proptest! {
        #![proptest_config(ProptestConfig { cases: 8, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn equals_the_plain_composition_at_every_dimension(seed: u64, agents in 1..20usize, batch in 1..4usize) {
            let key = Key::new(seed, 0);
            let mut stream = key.child(1).stream(0);
            for dimension in 1..=70 {
                let means: Vec<f64> = (0..agents).map(|_| normal(&mut stream)).collect();
                let sensitivities = Sensitivities::spread(0.7, 0.5, agents).unwrap();
                let population = &GaussianPopulation::new(&means, &sensitivities, 3.0, dimension).unwrap();
                let [theta, deployed] = [(); 2].map(|()| Rows::from_fn(agents, dimension, |_, _| normal(&mut stream)));
                let query = &Query::all(&theta, &deployed, batch, key);
                let mut plain = theta.zeros_like();
                Composed::new(SquaredDistance, population, dimension).fused_gradients(query, &mut Default::default(), plain.padded_mut()).unwrap();
                on_every_simd_level!(|simd| {
                    let mut fused = theta.zeros_like();
                    Simd::vectorize(simd, Gradients { population, curvature: 1.0, query, repeats: &[], out: fused.padded_mut() });
                    prop_assert!(crate::vector::squared_distance(fused.padded(), plain.padded()) < 1e-25);
                });
            }
        }
    }
}
