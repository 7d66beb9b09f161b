//! One register of numbers, with operators.

use std::ops::{Add, Div, Mul, Sub};
use std::slice;

use pulp::Simd;

/// As many `f64` as one register of the instruction set `S` holds.
///
/// Every method is inlined, because only code inside [`pulp::WithSimd::with_simd`] is compiled for
/// the wide instructions.
#[derive(Clone, Copy, Debug)]
pub struct Wide<S: Simd>(pub S, pub S::f64s);

impl<S: Simd> Wide<S> {
    /// `value` in every lane.
    #[inline(always)]
    pub fn splat(simd: S, value: f64) -> Self {
        Self(simd, simd.splat_f64s(value))
    }

    /// The first numbers of `values`, which must fill a register.
    #[inline(always)]
    pub fn load(simd: S, values: &[f64]) -> Self {
        Self(simd, bytemuck::pod_read_unaligned(bytemuck::cast_slice(&values[..S::F64_LANES])))
    }

    /// The register that starts `at` this place in each of the `rows`.
    #[inline(always)]
    pub fn load_each<const N: usize>(simd: S, rows: [&[f64]; N], at: usize) -> [Self; N] {
        let mut loaded = [Self::splat(simd, 0.0); N];
        for k in 0..N {
            loaded[k] = Self::load(simd, &rows[k][at..]);
        }
        loaded
    }

    /// The number in the first lane.
    #[inline(always)]
    pub fn first(self) -> f64 {
        bytemuck::cast_slice(slice::from_ref(&self.1))[0]
    }

    /// Overwrites the first numbers of `values`.
    #[inline(always)]
    pub fn store(self, values: &mut [f64]) {
        values[..S::F64_LANES].copy_from_slice(bytemuck::cast_slice(slice::from_ref(&self.1)));
    }

    /// self·factor + term, fused where the processor can.
    #[inline(always)]
    pub fn mul_add(self, factor: Self, term: Self) -> Self {
        Self(self.0, self.0.mul_add_e_f64s(self.1, factor.1, term.1))
    }

    /// The sum of the lanes.
    #[inline(always)]
    pub fn sum(self) -> f64 {
        self.0.reduce_sum_f64s(self.1)
    }

    /// The sum of the lanes of each of as many `registers` as there are lanes. Every sum is taken in
    /// the same order, and together they cost little more than one.
    #[inline(always)]
    pub fn sums(simd: S, registers: &[S::f64s]) -> Self {
        let mut sums = [Self(simd, registers[0]); 8];
        for k in 0..S::F64_LANES {
            sums[k] = Self(simd, registers[k]);
        }
        Self::fold::<1>(&mut sums);
        Self::fold::<2>(&mut sums);
        Self::fold::<4>(&mut sums);
        sums[0]
    }

    /// Halves the number of `sums`, by adding the lanes that are `APART`.
    #[inline(always)]
    fn fold<const APART: usize>(sums: &mut [Self; 8]) {
        for k in 0..S::F64_LANES / APART / 2 {
            let [low, high] = sums[2 * k].transpose::<APART>(sums[2 * k + 1]);
            sums[k] = low + high;
        }
    }

    /// With both cut into runs of `RUN` lanes: the even runs of the two in turn, and the odd ones.
    /// The compiler makes one shuffle of each.
    #[inline(always)]
    fn transpose<const RUN: usize>(self, other: Self) -> [Self; 2] {
        let (mut even, mut odd) = ([0.0; 8], [0.0; 8]);
        self.store(&mut even);
        other.store(&mut odd);
        for lane in 0..S::F64_LANES {
            if lane & RUN != 0 {
                std::mem::swap(&mut even[lane], &mut odd[lane - RUN]);
            }
        }
        [Self::load(self.0, &even), Self::load(self.0, &odd)]
    }

    /// The size of each lane. pulp's own may not be inlined, and then runs without the wide instructions.
    #[inline(always)]
    pub fn abs(self) -> Self {
        Self(self.0, self.0.and_f64s(self.1, self.0.splat_f64s(f64::from_bits(u64::MAX >> 1))))
    }

    /// `yes` in the lanes that are at least `least`, and `no` in the others and where it is NaN.
    #[inline(always)]
    pub fn if_reaches(self, least: f64, yes: Self, no: Self) -> Self {
        let simd = self.0;
        let reaches = simd.greater_than_or_equal_f64s(self.1, simd.splat_f64s(least));
        Self(simd, simd.select_f64s(reaches, yes.1, no.1))
    }

    /// Each lane kept between `lower` and `upper`.
    #[inline(always)]
    pub fn clamp(self, lower: f64, upper: f64) -> Self {
        let Self(simd, value) = self;
        Self(
            simd,
            simd.min_f64s(simd.max_f64s(value, simd.splat_f64s(lower)), simd.splat_f64s(upper)),
        )
    }

    /// Changes the bits of each lane. The compiler turns the loop into integer vector
    /// instructions, of which pulp offers too few.
    #[inline(always)]
    pub(crate) fn map_bits(mut self, change: impl Fn(u64) -> u64) -> Self {
        for bits in bytemuck::cast_slice_mut::<_, u64>(slice::from_mut(&mut self.1)) {
            *bits = change(*bits);
        }
        self
    }

    /// Σₖ coefficients\[k\]·selfᵏ, as four interleaved Horner chains that run side by side.
    #[inline(always)]
    pub(crate) fn polynomial<const N: usize>(self, coefficients: [f64; N]) -> Self {
        let square = self * self;
        let fourth = square * square;
        let mut chains = [Self::splat(self.0, 0.0); 4];
        for k in (0..N).rev() {
            let term = Self::splat(self.0, coefficients[k]);
            chains[k % 4] = if k + 4 >= N { term } else { chains[k % 4].mul_add(fourth, term) };
        }
        let [a, b, c, d] = chains;
        d.mul_add(self, c).mul_add(square, b.mul_add(self, a))
    }
}

macro_rules! operator {
    ($Trait:ident, $method:ident, $instruction:ident) => {
        impl<S: Simd> $Trait for Wide<S> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(self.0, self.0.$instruction(self.1, other.1))
            }
        }

        impl<S: Simd> $Trait<f64> for Wide<S> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: f64) -> Self {
                self.$method(Self::splat(self.0, other))
            }
        }
    };
}

operator!(Add, add, add_f64s);
operator!(Sub, sub, sub_f64s);
operator!(Mul, mul, mul_f64s);
operator!(Div, div, div_f64s);
