//! The steps among which a search chooses.

use pfd_algo::Step;

/// The sizes between one step and its double.
pub(super) const OCTAVE: i32 = 8;
/// Mean steps range from about 10⁻¹² to 10¹².
pub(super) const MOST_SIZE: i32 = 40 * OCTAVE;

/// A step by its mean over the run and by how far it falls. The best mean hardly depends on the fall, whereas
/// the best a₀ and a₁ lie along a narrow, bent valley.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Point {
    /// The mean step is 2^(`size`/[`OCTAVE`]).
    pub size: i32,
    /// The first step is 8^(`fall`/2) times the last, or as near to that as a₁ = 0 comes.
    pub fall: i32,
}

impl Point {
    pub fn constant(size: i32) -> Self {
        Self { size, fall: 0 }
    }

    /// The fall at which a run of this `length` has a₁ = 0.
    pub fn steepest_fall(length: u64) -> i32 {
        ((length.max(1) as f64).log2() / 1.5).ceil() as i32
    }

    /// So much larger, but within the grid.
    pub fn resized(self, by: i32) -> Self {
        Self { size: (self.size + by).clamp(-MOST_SIZE, MOST_SIZE), ..self }
    }

    pub fn is_at_edge(self) -> bool {
        self.size.abs() == MOST_SIZE
    }

    /// Its step in a run of this `length`.
    pub fn step(self, length: u64) -> Step {
        let mean = (f64::from(self.size) / f64::from(OCTAVE)).exp2();
        if self.fall == 0 {
            return Step::Constant(rounded(mean));
        }
        let (ratio, last) = ((1.5 * f64::from(self.fall)).exp2(), length as f64);
        let a1 = rounded(((last - ratio) / (ratio - 1.0)).max(0.0));
        let a0 = mean * last / Step::Decaying { a0: 1.0, a1 }.sum_to(length);
        Step::Decaying { a0: rounded(a0), a1 }
    }
}

/// To three digits, which people can copy and which all processors agree on.
fn rounded(value: f64) -> f64 {
    format!("{value:.2e}").parse().unwrap_or(value)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_point_has_its_mean_and_its_fall() {
        let step = Point { size: -3 * OCTAVE, fall: 4 }.step(10_000);
        let mean = (1..=10_000).map(|t| step.at(t)).sum::<f64>() / 1e4;
        assert!((mean / 0.125 - 1.0).abs() < 0.01, "{mean}");
        assert!((step.at(1) / step.at(10_000) / 64.0 - 1.0).abs() < 0.01);
        let steepest = Point { size: 0, fall: Point::steepest_fall(10_000) }.step(10_000);
        assert!(matches!(steepest, Step::Decaying { a1: 0.0, .. }));
    }
}
