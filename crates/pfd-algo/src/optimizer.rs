//! What each agent makes of its gradient before the update takes it.

use pfd_core::Rows;
use pfd_core::simd::dispatch;

use crate::Error;
use crate::blocks::in_blocks;

/// Adam's β₂ and ε (Kingma and Ba, 2015).
const SQUARES_KEPT: f64 = 0.999;
const EPSILON: f64 = 1e-8;
/// The work of Adam on one number, with its root and its division, relative to one addition.
const ADAM_EFFORT: usize = 4;

/// A direction in the place of G. An agent who sleeps keeps its memory as it is.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Optimizer {
    /// G itself.
    #[default]
    Plain,
    /// m ← βm + G, with this β. A steady gradient then moves θ as the step γ/(1 − β) would.
    Momentum(f64),
    /// m̂/(√v̂ + 10⁻⁸), from the corrected running means of G and G², with this β₁ and β₂ = 0.999.
    Adam(f64),
}

impl Optimizer {
    /// Adam with the usual β₁.
    pub const ADAM: Self = Self::Adam(0.9);

    /// The β of [`Self::Momentum`], and else 0. Adam's means do not lengthen a step.
    pub fn momentum(self) -> f64 {
        if let Self::Momentum(beta) = self { beta } else { 0.0 }
    }

    /// Whether it divides each agent's gradient by a size of that agent's own.
    pub fn is_adaptive(self) -> bool {
        matches!(self, Self::Adam(_))
    }

    /// The vectors as long as θ that it keeps for each agent.
    pub fn vectors(self) -> usize {
        match self {
            Self::Plain => 0,
            Self::Momentum(_) => 1,
            Self::Adam(_) => 2,
        }
    }

    pub(crate) fn check(self) -> Result<(), Error> {
        if let Self::Momentum(beta) | Self::Adam(beta) = self {
            let is_valid = (0.0..1.0).contains(&beta);
            pfd_core::Error::check("momentum", beta, is_valid, "from 0 to below 1")?;
        }
        Ok(())
    }

    /// m, and for Adam also v and each agent's 1 − β₁ᵗ and 1 − β₂ᵗ, where t counts its own steps.
    pub(crate) fn memory(self, start: &Rows) -> Vec<Rows> {
        let mut memory = Vec::from_iter((0..self.vectors()).map(|_| start.zeros_like()));
        memory.extend(self.is_adaptive().then(|| Rows::zeros(start.len(), 2)));
        memory
    }

    /// Replaces the gradient of each agent who is awake.
    #[inline]
    pub(crate) fn apply(
        self,
        activity: Option<&[f64]>,
        gradient: &mut Rows,
        memory: &mut [Rows],
        threads: usize,
    ) {
        let stride = gradient.stride();
        match (self, memory) {
            (Self::Momentum(beta), [sums]) => {
                in_blocks([gradient, sums], threads, 1, |agents, rows| {
                    momentum(beta, activity.map(|all| &all[agents]), stride, rows)
                });
            }
            (Self::Adam(beta), [means, squares, weights]) => {
                in_blocks(
                    [gradient, means, squares, weights],
                    threads,
                    ADAM_EFFORT,
                    |agents, rows| adam(beta, activity.map(|all| &all[agents]), stride, rows),
                );
            }
            _ => {}
        }
    }
}

fn is_awake(activity: Option<&[f64]>, agent: usize) -> bool {
    activity.is_none_or(|activity| activity[agent] > 0.0)
}

fn momentum(beta: f64, activity: Option<&[f64]>, stride: usize, [gradient, sums]: [&mut [f64]; 2]) {
    // Where all are awake, their rows are one long one.
    let length = if activity.is_some() { stride } else { gradient.len().max(1) };
    let pairs = gradient.chunks_mut(length).zip(sums.chunks_mut(length));
    dispatch(
        #[inline(always)]
        || {
            for (agent, (gradient, sums)) in pairs.enumerate() {
                if is_awake(activity, agent) {
                    for (gradient, sum) in gradient.iter_mut().zip(sums) {
                        *sum = beta * *sum + *gradient;
                        *gradient = *sum;
                    }
                }
            }
        },
    );
}

fn adam(beta: f64, activity: Option<&[f64]>, stride: usize, rows: [&mut [f64]; 4]) {
    let [gradient, means, squares, weights] = rows;
    let [gradient, means, squares] =
        [gradient, means, squares].map(|numbers| numbers.chunks_exact_mut(stride));
    let rows = gradient.zip(means.zip(squares)).zip(weights.chunks_exact_mut(Rows::stride_for(2)));
    dispatch(
        #[inline(always)]
        || {
            for (agent, ((gradient, (means, squares)), weights)) in rows.enumerate() {
                if !is_awake(activity, agent) {
                    continue;
                }
                weights[0] = beta * weights[0] + (1.0 - beta);
                weights[1] = SQUARES_KEPT * weights[1] + (1.0 - SQUARES_KEPT);
                let (of_mean, of_square) = (weights[0].recip(), weights[1].recip());
                for (g, (m, v)) in gradient.iter_mut().zip(means.iter_mut().zip(squares)) {
                    *m = beta * *m + (1.0 - beta) * *g;
                    *v = SQUARES_KEPT * *v + (1.0 - SQUARES_KEPT) * (*g * *g);
                    *g = *m * of_mean / ((*v * of_square).sqrt() + EPSILON);
                }
            }
        },
    );
}
