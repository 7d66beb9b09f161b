//! Gradients of the performative risk on strategic rows.

use pfd_core::kernel::{Query, Scratch};
use pfd_core::random::Stream;
use pfd_core::vector::{add_scaled, dot};
use pfd_core::{Error, Expectations, KnownResponse, Loss, Population, Problem};

use super::Strategic;
use super::gradients::Gradients;
use crate::request::Topic;

impl KnownResponse for Strategic {
    fn sample_risk_gradient(
        &self,
        agent: usize,
        theta: &[f64],
        deployed: &[f64],
        batch: usize,
        stream: &mut Stream,
        out: &mut [f64],
    ) -> Result<(), Error> {
        let z = &mut vec![0.0; self.sample_len()];
        let mut pull = 0.0;
        out.fill(0.0);
        for _ in 0..batch {
            self.sample(agent, deployed, stream, z);
            self.loss.add_gradient(theta, z, out);
            let y = z[theta.len()];
            let epsilon = self.signed_epsilon[agent] * self.reacting.share(y);
            pull += epsilon * self.loss.link().slope(dot(theta, z), y);
        }
        let weight = self.weight_of(agent..agent + 1);
        for (k, out) in out.iter_mut().enumerate() {
            *out = (*out + pull * self.movable[0][k] * theta[k]) / batch as f64 * weight;
        }
        Ok(())
    }

    fn fused_risk_gradients(
        &self,
        query: &Query,
        scratch: &mut Scratch,
        out: &mut [f64],
    ) -> Result<(), Error> {
        if self.is_sparse() {
            self.sparse_gradients(query, true, None, out);
            return Ok(());
        }
        if !self.suits_kernel() {
            return query.try_for_each(
                self.dimension(),
                out,
                |agent, theta, deployed, stream, out| {
                    self.sample_risk_gradient(agent, theta, deployed, query.batch, stream, out)
                },
            );
        }
        Gradients { problem: self, query, of_risk: true, descent: None, scratch, out }.write();
        self.weigh(query, out);
        Ok(())
    }

    fn risk_gradient(&self, agent: usize, theta: &[f64], deployed: &[f64], out: &mut [f64]) {
        self.gradient(agent..agent + 1, theta, deployed, out);
        let shift = self.moving(deployed);
        let [pull, ..] =
            self.sum(&self.pass(Topic::Pull, agent..agent + 1, theta, &shift), &mut []);
        add_scaled(out, pull, &self.moving(theta));
    }
}
