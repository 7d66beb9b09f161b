//! Which instructions the kernels use: the widest that the processor has, unless they are capped.

use std::env;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

use pulp::{Arch, Simd, WithSimd};

use crate::Error;

const VARIABLE: &str = "PFD_SIMD";

/// The lanes of the level in use, or 0 until it is chosen.
static LANES: AtomicU8 = AtomicU8::new(0);

/// A set of instructions. Its number is that of the `f64` in a register, so the narrower is the less.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    /// Plain code for any processor.
    Portable = 1,
    /// Registers of 128 bits, as on ARM.
    Bits128 = 2,
    /// AVX2 with FMA.
    Avx2 = 4,
    /// AVX-512.
    Avx512 = 8,
}

impl Level {
    /// The level that kernels use, or an error if `PFD_SIMD` names none.
    pub fn current() -> Result<Self, Error> {
        Self::requested().map(|_| Self::in_use())
    }

    /// The widest level with at most so many `f64` in a register; `level as u8` is the way back.
    #[inline]
    pub fn with_lanes(lanes: u8) -> Self {
        match lanes {
            8.. => Self::Avx512,
            4.. => Self::Avx2,
            2.. => Self::Bits128,
            _ => Self::Portable,
        }
    }

    /// Keeps all later kernels of this process at or below this level. Levels differ in their last
    /// bits, so call it before anything is computed.
    pub fn cap(self) {
        LANES.fetch_min(self.min(Self::in_use()).available() as u8, Relaxed);
    }

    /// Its name in `PFD_SIMD` and in `execution.json`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Portable => "portable",
            Self::Bits128 => "128-bit",
            Self::Avx2 => "avx2",
            Self::Avx512 => "avx512",
        }
    }

    #[inline(always)]
    pub(crate) fn in_use() -> Self {
        match LANES.load(Relaxed) {
            0 => Self::choose(),
            lanes => Self::with_lanes(lanes),
        }
    }

    /// A kernel cannot fail, so a bad `PFD_SIMD` is for [`Self::current`] to refuse.
    #[cold]
    fn choose() -> Self {
        let level = Self::requested().unwrap_or(Self::Portable).available();
        let earlier = LANES.compare_exchange(0, level as u8, Relaxed, Relaxed).err();
        earlier.map_or(level, Self::with_lanes)
    }

    fn requested() -> Result<Self, Error> {
        let Some(value) = env::var_os(VARIABLE).filter(|value| !value.is_empty()) else {
            return Ok(Self::Avx512);
        };
        [Self::Avx512, Self::Avx2, Self::Portable]
            .into_iter()
            .find(|level| value == level.name())
            .ok_or_else(|| Error::SimdLevel(value.to_string_lossy().into_owned()))
    }

    /// The widest level up to this one that the processor has.
    fn available(self) -> Self {
        struct Lanes;
        impl WithSimd for Lanes {
            type Output = u8;
            fn with_simd<S: Simd>(self, _: S) -> u8 {
                S::F64_LANES as u8
            }
        }
        Self::with_lanes(self.instructions().dispatch(Lanes))
    }

    #[inline(always)]
    pub(super) fn instructions(self) -> Arch {
        match self {
            Self::Portable => Arch::Scalar,
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Self::Bits128 => Arch::Scalar,
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Self::Avx2 => pulp::x86::V3::try_new().map_or(Arch::Scalar, Arch::V3),
            _ => Arch::new(),
        }
    }
}
