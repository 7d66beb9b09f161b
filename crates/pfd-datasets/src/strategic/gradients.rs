//! The fused batch gradient of a linear model on dense strategic rows.
//!
//! With φ the deployed θ over the movable coordinates, the moved row x + εφ is never stored.
//! Its score is ⟨x, θ⟩ + ε⟨φ, θ⟩, and with ℓ′ the slope of the link there, the gradient is
//! Σℓ′x + ε(Σℓ′)φ + βθ. Samples go through in tiles: all of a tile's rows are scored, then sent
//! through the link a register at a time, then summed while they are still in the nearest cache and
//! the next tile's rows are on their way there. The second pass can also mix and step.

use pfd_core::kernel::{Descent, LANES, Query, Scratch};
use pfd_core::simd::{self, Simd, WithSimd};

use super::Strategic;
use super::inputs::{Inputs, Samples};
use super::score_pass::Score;
use super::slopes::Slopes;
use super::strip::{LONGEST, in_strips, lines};
use super::sum_pass::Sum;
use super::tile::Tile;

pub(super) struct Gradients<'a> {
    pub problem: &'a Strategic,
    pub query: &'a Query<'a>,
    /// Whether to add Aᵀ∇_zℓ = ε(Σℓ′)θ over the movable coordinates, for the performative risk.
    pub of_risk: bool,
    /// With one, `out` gets the next θ in place of the gradients.
    pub descent: Option<Descent>,
    pub scratch: &'a mut Scratch,
    pub out: &'a mut [f64],
}

impl Gradients<'_> {
    /// The one place where the kernel is compiled.
    #[inline(never)]
    pub fn write(self) {
        simd::dispatch(self);
    }
}

impl WithSimd for Gradients<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { problem, query, of_risk, descent, scratch, out } = self;
        let (width, batch) = (problem.movable.stride() / LANES, query.batch);
        let [negatives, positives] = [0.0, 1.0].map(|y| problem.reacting.share(y));
        let mut inputs = Inputs {
            features: lines(problem.data.train.examples().features().padded()),
            labels: problem.data.train.examples().labels(),
            theta: &[],
            deployed: &[],
            epsilon: &[],
            movable: lines(problem.movable.padded()),
            penalty: lines(problem.penalty.padded()),
            is_plain: problem.follows_theta(query) && problem.is_uniform,
            reacts: [negatives, positives - negatives],
        };
        let is_single = batch == 1;
        // Of 16 registers, a batch can hold 12 from one sample to the next.
        let longest =
            if S::REGISTER_COUNT < 32 && !(is_single && inputs.is_plain) { 6 } else { LONGEST };
        let link = Slopes {
            link: problem.loss.link(),
            share: (batch as f64).recip(),
            reacts: inputs.reacts,
        };
        let out = out.as_chunks_mut().0;

        let tile = &mut Tile::new(simd, problem, query, scratch);
        while tile.advance(query) {
            let (agents, first) =
                (tile.agents.len(), (tile.agents.start - query.agents.start) * width);
            inputs.theta = &lines(query.theta)[first..];
            inputs.deployed = &lines(query.deployed)[first..];
            inputs.epsilon = &problem.signed_epsilon[tile.agents.clone()];
            let inputs = &inputs;
            tile.draw_next(simd, problem, query);
            let (mut done, mut earlier_pull) = (0, None);
            while done < batch {
                let each = tile.part.min(batch - done);
                let (picks, labels) = (&tile.picks[done..][..agents * each], &mut *tile.labels);
                let ahead = if done + each < batch {
                    &tile.picks[done + each..]
                } else {
                    &*tile.next_picks
                };
                let (samples, scores) = (Samples { each, picks, ahead }, &mut *tile.scores);
                in_strips(
                    simd,
                    width,
                    longest,
                    &mut Score { inputs, samples, is_single, labels, scores },
                );
                let (slopes, pulls) = (&mut *tile.slopes, &mut *tile.pulls);
                link.write(simd, picks.len(), tile.scores, labels, [slopes, pulls]);
                done += each;
                let (is_last, foresight) = (done == batch, f64::from(of_risk));
                let descent = descent
                    .filter(|_| is_last)
                    .map(|descent| (descent, lines(query.theta), tile.agents.start));
                let out = &mut out[first..];
                let pass = &mut Sum {
                    inputs,
                    samples,
                    is_single,
                    slopes,
                    pulls,
                    earlier_pull,
                    is_last,
                    foresight,
                    descent,
                    out,
                };
                in_strips(simd, width, longest, pass);
                if !is_last {
                    earlier_pull = Some(
                        pulls[..each]
                            .iter()
                            .fold(earlier_pull.unwrap_or(0.0), |sum, pull| sum + pull),
                    );
                }
            }
        }
    }
}
