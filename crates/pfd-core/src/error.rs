//! What can go wrong in this crate.

/// A bad argument, or a solver that found no answer.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A number is outside its range.
    #[error("{name} must be {allowed}, not {value}")]
    OutOfRange {
        /// The argument.
        name: &'static str,
        /// Its range, in words.
        allowed: &'static str,
        /// What was given.
        value: f64,
    },
    /// A list has the wrong length.
    #[error("{name} needs {expected} value{}, not {found}", if *.expected == 1 { "" } else { "s" })]
    Length {
        /// The argument.
        name: &'static str,
        /// The right length.
        expected: usize,
        /// The given length.
        found: usize,
    },
    /// A problem or a model from another crate could not answer, and says why.
    #[error("{0}")]
    Failed(String),
    /// A minimisation did not end.
    #[error(
        "the loss has no minimum that could be found; a penalty on θ or bounds would give it one"
    )]
    NoMinimum,
    /// Newton's method found no root of g.
    #[error("no stable point was found")]
    NoStablePoint,
    /// An eigenvalue computation did not converge.
    #[error("the eigenvalues could not be computed; the problem's numbers may be too large")]
    Eigenvalues,
    /// The environment variable `PFD_SIMD` holds this, which names no level.
    #[error("the environment variable PFD_SIMD must be avx512, avx2 or portable, not {0:?}")]
    SimdLevel(String),
}

impl Error {
    /// Returns `value` if it is finite and `valid`, and otherwise says what is `allowed`.
    pub fn check(
        name: &'static str,
        value: f64,
        valid: bool,
        allowed: &'static str,
    ) -> Result<f64, Self> {
        if valid && value.is_finite() {
            Ok(value)
        } else {
            Err(Self::OutOfRange { name, allowed, value })
        }
    }

    /// Succeeds if a list has the `expected` length.
    pub fn check_length(name: &'static str, found: usize, expected: usize) -> Result<(), Self> {
        if found == expected { Ok(()) } else { Err(Self::Length { name, expected, found }) }
    }
}
