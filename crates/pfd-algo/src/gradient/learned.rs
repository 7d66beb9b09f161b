//! The gradient of the performative risk, with the response fitted from samples.

use pfd_core::vector::add_scaled;
use pfd_core::{Rows, SampleGradient};

use super::{Effort, Estimator, Probe, ShiftFit};
use crate::{Error, Round};

/// G + Aᵀ∇_zℓ, where each agent takes its users for a shift z = z₀ + Aθ and fits A to its own
/// [`Probe`]s (after Miller, Perdomo and Zrnic, 2021).
#[derive(Debug)]
pub struct LearnedResponse<'a> {
    loss: &'a dyn SampleGradient,
    probe: Probe<'a>,
    fit: ShiftFit,
}

impl<'a> LearnedResponse<'a> {
    /// An estimator that knows the loss, and learns of the population only through `probe`.
    pub fn new(loss: &'a dyn SampleGradient, probe: Probe<'a>) -> Self {
        Self { loss, fit: ShiftFit::new(probe.sample_len()), probe }
    }
}

impl Estimator for LearnedResponse<'_> {
    fn agents(&self) -> usize {
        self.probe.agents()
    }

    fn dimension(&self) -> usize {
        self.probe.direction().len()
    }

    fn effort(&self) -> Effort {
        self.probe.effort()
    }

    fn memory(&self, agents: usize) -> Vec<Rows> {
        self.fit.memory(agents, self.dimension())
    }

    fn estimate(
        &mut self,
        round: &Round,
        theta: &Rows,
        _: &Rows,
        memory: &mut [Rows],
        out: &mut Rows,
    ) -> Result<(), Error> {
        let radius = self.probe.radius(round);
        let samples = self.effort().samples as f64;
        let Self { loss, probe, fit } = self;
        for (row, out) in out.iter_mut().enumerate() {
            let agent = round.first_agent + row;
            out.fill(0.0);
            fit.clear();
            probe.visit(agent, round.key.stream(agent), &theta[row], radius, |weight, _, z| {
                add_scaled(&mut fit.half_difference, weight, z);
                loss.add_gradient(&theta[row], z, out);
                loss.add_sample_gradient(&theta[row], z, &mut fit.sample_gradient);
            });
            fit.apply(round, (radius, probe.direction()), memory, row, out);
            out.iter_mut().for_each(|sum| *sum /= samples);
        }
        Ok(())
    }
}
