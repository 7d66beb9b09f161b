//! Bringing a column to mean 0 and deviation 1.

/// The map x ↦ (x − mean)/deviation of one column.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Scale {
    /// What becomes 0.
    pub mean: f64,
    /// What one of the model's units is in the table's; 0 for a column that was constant.
    pub deviation: f64,
}

impl Scale {
    /// Leaves a column as it is.
    pub const IDENTITY: Self = Self { mean: 0.0, deviation: 1.0 };

    /// The mean and population deviation of a column's training values, of which there must be one.
    pub(crate) fn fit(values: &[f64]) -> Self {
        let mean = Self::mean(values);
        let variance = values.iter().map(|x| (x - mean).powi(2)).sum::<f64>() / values.len() as f64;
        Self { mean, deviation: variance.sqrt() }
    }

    /// Measuring from the first value makes a constant column's deviation exactly 0, where a
    /// plain sum would leave rounding error to be divided by.
    pub(crate) fn mean(values: &[f64]) -> f64 {
        let origin = values[0];
        origin + values.iter().map(|x| x - origin).sum::<f64>() / values.len() as f64
    }

    /// A column that was constant in training tells a model nothing, and becomes 0 in every row.
    pub fn apply(self, value: f64) -> f64 {
        if self.deviation == 0.0 { 0.0 } else { (value - self.mean) / self.deviation }
    }

    /// From the model's units back to the table's.
    pub fn undo(self, value: f64) -> f64 {
        self.mean + self.deviation * value
    }
}
