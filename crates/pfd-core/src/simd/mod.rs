//! What the fused kernels are written with: run-time dispatch, and vector arithmetic that reads
//! like the scalar kind.

mod lanes;
mod level;
mod math;
mod wide;

pub use level::Level;
pub use pulp::{Simd, WithSimd};
pub use wide::Wide;

/// Runs a kernel with the instructions of [`Level::current`].
#[inline(always)]
pub fn dispatch<K: WithSimd>(kernel: K) -> K::Output {
    /// A kernel by reference. Copying one that was only just built stalls the processor.
    struct InPlace<'a, K>(&'a mut Option<K>);

    impl<K: WithSimd> WithSimd for InPlace<'_, K> {
        type Output = K::Output;

        #[inline(always)]
        fn with_simd<S: Simd>(self, simd: S) -> K::Output {
            self.0.take().expect("a kernel runs once").with_simd(simd)
        }
    }
    Level::in_use().instructions().dispatch(InPlace(&mut Some(kernel)))
}

/// The name of the instructions that [`dispatch`] uses.
pub fn level() -> &'static str {
    Level::in_use().name()
}

/// Evaluates a kernel under every instruction set that this processor has, the portable one
/// first, so that a test can hold them against each other. `$simd` names the instruction set.
#[macro_export]
macro_rules! on_every_simd_level {
    (|$simd:ident| $body:expr) => {{
        let $simd = $crate::simd::pulp::Scalar;
        $body;
        #[cfg(target_arch = "x86_64")]
        {
            if let Some($simd) = $crate::simd::pulp::x86::V3::try_new() {
                $body;
            }
            if let Some($simd) = $crate::simd::pulp::x86::V4::try_new() {
                $body;
            }
        }
        #[cfg(target_arch = "aarch64")]
        if let Some($simd) = $crate::simd::pulp::aarch64::Neon::try_new() {
            $body;
        }
    }};
}

#[doc(hidden)]
pub use pulp;
