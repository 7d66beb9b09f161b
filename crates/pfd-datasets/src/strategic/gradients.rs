//! The fused batch gradient of a linear model on dense strategic rows.
//!
//! With φ the deployed θ over the movable coordinates, the moved row x + εφ is never stored.
//! Its score is ⟨x, θ⟩ + ε⟨φ, θ⟩, and with ℓ′ the slope of the link there, the gradient is
//! Σℓ′x + ε(Σℓ′)φ + βθ. Samples go through in tiles: all of a tile's rows are scored, then sent
//! through the link a register at a time, then summed while they are still in the nearest cache and
//! the next tile's rows are on their way there. The last pass can also mix and step.

use pfd_core::kernel::{Descent, LANES, Query, Scratch};
use pfd_core::simd::{self, Simd, Wide, WithSimd};

use super::Strategic;
use super::passes::{Finish, Inputs, Samples, ScoreBatches, ScoreSamples, SumBatches};
use super::strip::{LONGEST, in_strips, lines};
use super::tile::{MOST_SAMPLES, Tile};

/// The picks of the agents' sums, which stand for their rows once a batch is summed.
const IN_ORDER: [u64; MOST_SAMPLES] = {
    let (mut picks, mut k) = ([0; MOST_SAMPLES], 0);
    while k < MOST_SAMPLES {
        picks[k] = k as u64;
        k += 1;
    }
    picks
};

pub(super) struct Gradients<'a> {
    pub problem: &'a Strategic,
    pub query: &'a Query<'a>,
    /// Whether to add Aᵀ∇_zℓ = ε(Σℓ′)θ over the movable coordinates, for the performative risk.
    pub of_risk: bool,
    /// With one, `out` gets the next θ in place of the gradients.
    pub descent: Option<Descent<'a>>,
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
        // Of 16 registers, a batch can hold 12 from one sample to the next.
        let longest_held = if S::REGISTER_COUNT < 32 { 6 } else { LONGEST };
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
            let mut done = 0;
            while done < batch {
                let each = tile.part.min(batch - done);
                let (picks, labels) = (&tile.picks[done..][..agents * each], &mut *tile.labels);
                let ahead = if done + each < batch {
                    &tile.picks[done + each..]
                } else {
                    &*tile.next_picks
                };
                let (samples, scores) = (Samples { each, picks, ahead }, &mut *tile.scores);
                match batch {
                    1 => in_strips(
                        simd,
                        width,
                        LONGEST,
                        &mut ScoreSamples { inputs, samples, labels, scores },
                    ),
                    _ => in_strips(
                        simd,
                        width,
                        longest_held,
                        &mut ScoreBatches { inputs, samples, labels, scores },
                    ),
                }
                let (slopes, pulls, share) =
                    (&mut *tile.slopes, &mut *tile.pulls, 1.0 / batch as f64);
                for register in 0..picks.len().div_ceil(S::F64_LANES) {
                    let at = register * S::F64_LANES;
                    let (score, y) =
                        (Wide::sums(simd, &tile.scores[at..]), Wide::load(simd, &labels[at..]));
                    let slope = problem.loss.link().slopes(score, y) * share;
                    slope.store(&mut slopes[at..]);
                    (slope * (y * inputs.reacts[1] + inputs.reacts[0])).store(&mut pulls[at..]);
                }
                if batch > 1 {
                    let (sums, total_pulls, goes_on) =
                        (&mut *tile.sums, &mut *tile.total_pulls, done > 0);
                    let pass = &mut SumBatches {
                        inputs,
                        samples,
                        slopes,
                        pulls,
                        goes_on,
                        sums,
                        total_pulls,
                    };
                    in_strips(simd, width, longest_held, pass);
                }
                done += each;
            }
            let (rows, picks, slopes, pulls) = if batch == 1 {
                (inputs.features, &*tile.picks, &*tile.slopes, &*tile.pulls)
            } else {
                (&*tile.sums, &IN_ORDER[..], &[1.0; MOST_SAMPLES][..], &*tile.total_pulls)
            };
            let pass = &mut Finish {
                inputs,
                rows,
                picks,
                slopes,
                pulls,
                ahead: tile.next_picks,
                foresight: f64::from(of_risk),
                descent: descent
                    .map(|all| Descent { neighbors: &all.neighbors[tile.agents.clone()], ..all }),
                out: &mut out[first..],
            };
            in_strips(simd, width, LONGEST, pass);
        }
    }
}
