//! What it costs to change a feature, and how far it can go.

use pfd_core::Error;

use crate::Dataset;

/// A feature that users can move. All is in the model's units.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Movable {
    /// Its position in a row.
    pub feature: usize,
    /// The factor on the square of a move.
    pub cost: f64,
    /// Where a move stops. A value that is beyond a limit already can only come nearer.
    pub limits: [f64; 2],
    /// Whether it cannot fall.
    pub only_up: bool,
    /// Whether it cannot rise.
    pub only_down: bool,
}

impl Movable {
    /// At a cost of 1, either way and without limits.
    pub fn free(feature: usize) -> Self {
        let limits = [f64::NEG_INFINITY, f64::INFINITY];
        Self { feature, cost: 1.0, limits, only_up: false, only_down: false }
    }

    pub(super) fn check(&self, data: &Dataset) -> Result<(), Error> {
        let Self { feature, cost, limits: [lower, upper], .. } = *self;
        let is_feature = feature < data.features();
        Error::check("a movable feature", feature as f64, is_feature, "one of the features")?;
        Error::check("a feature's cost", cost, cost > 0.0, "above 0")?;
        if lower <= upper {
            return Ok(());
        }
        Err(Error::OutOfRange { name: "a lower limit", allowed: "at most the upper", value: lower })
    }

    /// The least and the greatest value that a user at `x` can come to.
    #[inline]
    pub(super) fn range(&self, x: f64) -> [f64; 2] {
        [
            if self.only_up { x } else { self.limits[0].min(x) },
            if self.only_down { x } else { self.limits[1].max(x) },
        ]
    }

    /// Where a user at `x` comes to, who wishes to move by `wish`.
    #[inline]
    pub(super) fn moved(&self, x: f64, wish: f64) -> f64 {
        let [lower, upper] = self.range(x);
        match x + wish {
            to if to < lower => lower,
            to if to > upper => upper,
            to => to,
        }
    }
}
