//! CHOCO-SGD (Koloskova, Stich and Jaggi, 2019).

use std::ops::Range;

use pfd_core::Rows;
use pfd_core::kernel::{Descent, Ring};
use pfd_core::simd::{Simd, Wide, WithSimd, dispatch};

use super::Update;
use crate::blocks::{combine, in_blocks};
use crate::compressor::StepAndSend;
use crate::mixer::Mixer;
use crate::{Compressor, Error, Round};

/// Sets the compressors' draws apart from those of the network's events in the same iteration.
const COMPRESSION: u64 = u64::MAX;
/// The work of compressing one number, relative to one addition.
const EFFORT: usize = 4;

/// θ ← θ − γG, θ̂ ← θ̂ + Q(θ − θ̂), then θ ← θ + η(W − I)θ̂.
///
/// Only Q(θ − θ̂) is sent, from which all neighbours keep the same θ̂ of an agent. So every message
/// must arrive, and W must be the same in every round.
#[derive(Clone, Copy, Debug)]
pub struct Choco {
    compressor: Compressor,
    consensus_step: f64,
}

impl Choco {
    /// With this Q and η, for a θ of length `dimension`. [`Compressor::consensus_step`] suggests an η.
    pub fn new(
        compressor: Compressor,
        consensus_step: f64,
        dimension: usize,
    ) -> Result<Self, Error> {
        let is_valid = consensus_step > 0.0 && consensus_step <= 1.0;
        let range = "above 0 and at most 1";
        pfd_core::Error::check("consensus_step", consensus_step, is_valid, range)?;
        Ok(Self { compressor: compressor.checked(dimension)?, consensus_step })
    }
}

impl Update for Choco {
    /// θ̂, and η, so that a run continues with the consensus step that it began with.
    fn memory(&self, start: &Rows) -> Vec<Rows> {
        vec![start.clone(), Rows::repeat(&[self.consensus_step], start.len())]
    }

    fn bits(&self, dimension: usize) -> u64 {
        self.compressor.bits(dimension)
    }

    fn apply(
        &self,
        round: &Round,
        mixer: &mut dyn Mixer,
        gradient: &mut Rows,
        theta: &mut Rows,
        memory: &mut [Rows],
    ) {
        let [public, eta] = memory else { unreachable!("the memory is the one asked for") };
        let (dimension, eta) = (theta.width(), eta[0][0]);
        let (compressor, step) = (self.compressor, round.step);
        let key = round.network_key.child(round.iteration).child(COMPRESSION);
        in_blocks([theta, public, gradient], round.threads, EFFORT, |agents, rows| {
            let first_agent = round.first_agent + agents.start;
            dispatch(StepAndSend { compressor, dimension, step, key, first_agent, rows });
        });
        let Some(ring) = mixer.ring().filter(|_| dimension > 1) else {
            combine(gradient, public, round.threads, |_, public| public);
            mixer.mix(public, 1.0, gradient);
            return combine(theta, gradient, round.threads, |theta, pull| theta + eta * pull);
        };
        in_blocks([theta], round.threads, 1, |agents, [theta]| {
            dispatch(PullOnRing { ring, eta, public, agents, theta });
        });
    }
}

/// θ ← θ + η(W − I)θ̂ in one pass, with the bits that the mixer gives in three.
struct PullOnRing<'a> {
    ring: Ring,
    eta: f64,
    public: &'a Rows,
    agents: Range<usize>,
    /// Of those agents, with its padding.
    theta: &'a mut [f64],
}

impl WithSimd for PullOnRing<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { ring, eta, public, mut agents, theta } = self;
        let (mut theta, width) = (S::as_mut_simd_f64s(theta).0, public.stride() / S::F64_LANES);
        while !agents.is_empty() {
            // But for the ring's two ends, all agents find their neighbours at the same distance.
            let (first, last) = (agents.start, public.len() - 1);
            agents.start =
                if first == 0 || first == last { first + 1 } else { agents.end.min(last) };
            let len = (agents.start - first) * width;
            let own;
            (own, theta) = theta.split_at_mut(len);
            let from = |agent: usize| &S::as_simd_f64s(public.padded()).0[agent * width..][..len];
            let [left, right] = Ring::neighbors(first, public.len());
            let (center, left, right) = (from(first), from(left), from(right));
            for (k, theta) in own.iter_mut().enumerate() {
                let rows = [Wide(simd, center[k]), Wide(simd, left[k]), Wide(simd, right[k])];
                *theta =
                    (Wide(simd, *theta) + Descent { ring, step: 1.0 }.next(rows[0], rows) * eta).1;
            }
        }
    }
}
