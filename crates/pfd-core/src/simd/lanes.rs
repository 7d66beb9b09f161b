//! Between registers and single lanes, where the compiler would not find the right instructions itself.

#[cfg(target_arch = "x86_64")]
use std::any::Any;
#[cfg(target_arch = "x86_64")]
use std::arch::x86_64::__m256d;

#[cfg(target_arch = "x86_64")]
use bytemuck::cast;
use pulp::Simd;
#[cfg(target_arch = "x86_64")]
use pulp::x86::{V3, V4};

use super::Wide;
use crate::kernel::LANES;

impl<S: Simd> Wide<S> {
    /// The sign bit of each lane, the first in the lowest place.
    #[inline(always)]
    pub(crate) fn signs(self) -> u32 {
        #[cfg(target_arch = "x86_64")]
        if let Some(simd) = (&self.0 as &dyn Any).downcast_ref::<V4>() {
            return simd.avx512dq._mm512_movepi64_mask(cast(self.1)).into();
        } else if let Some(simd) = (&self.0 as &dyn Any).downcast_ref::<V3>() {
            return simd.avx._mm256_movemask_pd(cast(self.1)) as u32;
        }
        let mut lanes = [0.0; LANES];
        self.store(&mut lanes);
        (0..S::F64_LANES).map(|lane| u32::from(lanes[lane].is_sign_negative()) << lane).sum()
    }

    /// The first and the second numbers of a pair for each lane. One load a pair is faster than gathering.
    #[inline(always)]
    pub(crate) fn unzip<'a>(simd: S, pair: impl Fn(usize) -> &'a [f64; 2]) -> [Self; 2] {
        #[cfg(target_arch = "x86_64")]
        {
            #[inline(always)]
            fn join(simd: V3, low: &[f64; 2], high: &[f64; 2]) -> __m256d {
                simd.avx._mm256_set_m128d(cast(*high), cast(*low))
            }
            if let Some(&v4) = (&simd as &dyn Any).downcast_ref::<V4>() {
                let f = v4.avx512f;
                let even = f._mm512_insertf64x4::<1>(
                    f._mm512_castpd256_pd512(join(*v4, pair(0), pair(2))),
                    join(*v4, pair(4), pair(6)),
                );
                let odd = f._mm512_insertf64x4::<1>(
                    f._mm512_castpd256_pd512(join(*v4, pair(1), pair(3))),
                    join(*v4, pair(5), pair(7)),
                );
                return [
                    Self(simd, cast(f._mm512_unpacklo_pd(even, odd))),
                    Self(simd, cast(f._mm512_unpackhi_pd(even, odd))),
                ];
            } else if let Some(&v3) = (&simd as &dyn Any).downcast_ref::<V3>() {
                let (even, odd) = (join(v3, pair(0), pair(2)), join(v3, pair(1), pair(3)));
                return [
                    Self(simd, cast(v3.avx._mm256_unpacklo_pd(even, odd))),
                    Self(simd, cast(v3.avx._mm256_unpackhi_pd(even, odd))),
                ];
            }
        }
        let (mut firsts, mut seconds) = ([0.0; LANES], [0.0; LANES]);
        for lane in 0..S::F64_LANES {
            [firsts[lane], seconds[lane]] = *pair(lane);
        }
        [Self::load(simd, &firsts), Self::load(simd, &seconds)]
    }
}
