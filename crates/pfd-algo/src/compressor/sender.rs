//! One agent's step and message, a register at a time.

use pfd_core::kernel::LANES;
use pfd_core::random::{Stream, index};
use pfd_core::simd::{Simd, Wide};
use rand::Rng;

type Line = [f64; LANES];

/// An agent's padded rows.
pub(super) struct Sender<'a, S: Simd> {
    pub simd: S,
    theta: &'a mut [Line],
    public: &'a mut [Line],
    /// First G, and then whatever the compressor notes for each coordinate.
    pub notes: &'a mut [Line],
}

/// Where each register of a line starts.
#[inline(always)]
pub(super) fn registers<S: Simd>() -> impl Iterator<Item = usize> {
    (0..LANES / S::F64_LANES).map(|register| register * S::F64_LANES)
}

impl<'a, S: Simd> Sender<'a, S> {
    #[inline(always)]
    pub fn new(simd: S, rows: &'a mut [&mut [f64]; 3], agent: usize, stride: usize) -> Self {
        let ([theta, public, notes], lines) = (rows, stride / LANES);
        Self {
            simd,
            theta: &mut theta.as_chunks_mut().0[agent * lines..][..lines],
            public: &mut public.as_chunks_mut().0[agent * lines..][..lines],
            notes: &mut notes.as_chunks_mut().0[agent * lines..][..lines],
        }
    }

    /// θ ← θ − γG. Each note becomes `note` of θ − θ̂, and the notes are folded from 0 in the lanes of a
    /// line, so that a sum has the same order under every instruction set.
    #[inline(always)]
    pub fn step(
        &mut self,
        step: f64,
        note: impl Fn(Wide<S>) -> Wide<S>,
        fold: impl Fn(Wide<S>, Wide<S>) -> Wide<S>,
    ) -> Line {
        let simd = self.simd;
        let mut folded = [Wide::splat(simd, 0.0); LANES];
        for (theta, (public, notes)) in
            self.theta.iter_mut().zip(self.public.iter().zip(&mut *self.notes))
        {
            for at in registers::<S>() {
                let stepped =
                    Wide::load(simd, &theta[at..]) - Wide::load(simd, &notes[at..]) * step;
                let noted = note(stepped - Wide::load(simd, &public[at..]));
                stepped.store(&mut theta[at..]);
                noted.store(&mut notes[at..]);
                folded[at] = fold(noted, folded[at]);
            }
        }
        let mut line = [0.0; LANES];
        for at in registers::<S>() {
            folded[at].store(&mut line[at..]);
        }
        line
    }

    /// θ̂ ← θ̂ + message(θ − θ̂, note).
    #[inline(always)]
    pub fn send(&mut self, mut message: impl FnMut(Wide<S>, Wide<S>) -> Wide<S>) {
        let simd = self.simd;
        for (theta, (public, notes)) in
            self.theta.iter().zip(self.public.iter_mut().zip(&*self.notes))
        {
            for at in registers::<S>() {
                let old = Wide::load(simd, &public[at..]);
                let difference = Wide::load(simd, &theta[at..]) - old;
                let new = old + message(difference, Wide::load(simd, &notes[at..]));
                new.store(&mut public[at..]);
            }
        }
        // The next G expects zeros in its padding.
        if let Some(last) = self.notes.last_mut() {
            *last = [0.0; LANES];
        }
    }

    /// Sends the coordinates whose note is at least `least`.
    #[inline(always)]
    pub fn send_noted(&mut self, least: f64) {
        let zero = Wide::splat(self.simd, 0.0);
        self.send(
            #[inline(always)]
            |difference, note| note.if_reaches(least, difference, zero),
        );
    }

    /// Sends ±`size`, by the sign of the difference. The padding's note must be below 0.
    #[inline(always)]
    pub fn send_signs(&mut self, size: f64) {
        let simd = self.simd;
        let (up, down, zero) =
            (Wide::splat(simd, size), Wide::splat(simd, -size), Wide::splat(simd, 0.0));
        self.send(
            #[inline(always)]
            |difference, note| note.if_reaches(0.0, difference.if_reaches(0.0, up, down), zero),
        );
    }

    /// Sends each difference rounded to a multiple of `level`, up or down by its uniform note. The padding stays at 0.
    #[inline(always)]
    pub fn send_levels(&mut self, per_unit: f64, level: f64) {
        /// Adding this rounds a number below it to an integer.
        const ROUNDER: f64 = (1u64 << 52) as f64;
        let simd = self.simd;
        let (up, down) = (Wide::splat(simd, level), Wide::splat(simd, -level));
        self.send(
            #[inline(always)]
            |difference, uniform| {
                let levels = difference.abs() * per_unit + uniform;
                let nearest = levels + ROUNDER - ROUNDER;
                let floor = (levels - nearest).if_reaches(0.0, nearest, nearest - 1.0);
                floor * difference.if_reaches(0.0, up, down)
            },
        );
    }

    /// Notes 1 for k of the coordinates, whose notes are 0: Floyd's sampling, which takes exactly k draws.
    #[inline(always)]
    pub fn draw(&mut self, k: usize, dimension: usize, stream: &mut Stream) {
        let taken = &mut self.notes.as_flattened_mut()[..dimension];
        for last in dimension - k..dimension {
            let drawn = index(stream, last + 1);
            taken[last] = taken[drawn];
            taken[drawn] = 1.0;
        }
    }

    /// Notes a uniform number for each coordinate: that of `random::uniform`, in a form that the compiler widens.
    #[inline(always)]
    pub fn draw_uniform(&mut self, mut stream: Stream) {
        for note in self.notes.as_flattened_mut() {
            *note = f64::from_bits(1f64.to_bits() | stream.next_u64() >> 12) - 1.0;
        }
    }
}
