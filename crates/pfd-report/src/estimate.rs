//! A mean with its confidence interval.

use std::fmt;

use distrs::StudentsT;

use crate::number::number;

const CONFIDENCE: f64 = 0.95;

/// The mean of a sample, with its confidence interval.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Estimate {
    pub mean: f64,
    /// Half the width of the Student-t interval. One value gives none.
    margin: Option<f64>,
}

impl Estimate {
    /// `None` if there are no values.
    pub fn of(values: &[f64]) -> Option<Self> {
        let (&first, rest) = values.split_first()?;
        // Equal values, as from runs without noise, must not get an interval of rounding errors.
        let mean = if rest.iter().all(|&value| value == first) { first } else { mean(values) };
        let margin = (!rest.is_empty()).then(|| {
            let (count, freedom) = (values.len() as f64, rest.len() as f64);
            // The squares of a slowly diverging run's values would overflow; `hypot` does not.
            let spread = values.iter().map(|value| value - mean).fold(0.0, f64::hypot);
            spread / (count * freedom).sqrt() * StudentsT::ppf(0.5 + CONFIDENCE / 2.0, freedom)
        });
        Some(Self { mean, margin })
    }

    /// Half the width of the interval.
    pub fn margin(self) -> Option<f64> {
        self.margin.filter(|margin| margin.is_finite())
    }

    /// The lower and upper end of the interval.
    pub fn interval(self) -> Option<(f64, f64)> {
        let ends = self.margin.map(|margin| (self.mean - margin, self.mean + margin));
        ends.filter(|(low, high)| low.is_finite() && high.is_finite())
    }

    /// The mean as text, and the margin to two digits, which is all that a few repeats can tell.
    pub fn rounded(self) -> (String, Option<String>) {
        let margin = self.margin.and_then(|margin| format!("{margin:.1e}").parse::<f64>().ok());
        match margin.filter(|margin| margin.is_finite()) {
            // At everyday sizes, both end at the same decimal place.
            Some(margin)
                if (1e-4..10.0).contains(&margin)
                    && (margin / 10.0..1e4).contains(&self.mean.abs()) =>
            {
                let decimals = (1.0 - margin.log10().floor()) as usize;
                (format!("{:.decimals$}", self.mean), Some(format!("{margin:.decimals$}")))
            }
            margin => (number(self.mean), margin.map(number)),
        }
    }
}

impl fmt::Display for Estimate {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.rounded() {
            (mean, Some(margin)) => write!(formatter, "{mean} ± {margin}"),
            (mean, None) => formatter.write_str(&mean),
        }
    }
}

/// The mean. It divides first, since the sum of diverged values may overflow.
pub(crate) fn mean(values: &[f64]) -> f64 {
    values.iter().map(|value| value / values.len() as f64).sum()
}

#[cfg(test)]
mod tests {
    use super::Estimate;

    fn text(values: &[f64]) -> String {
        Estimate::of(values).unwrap().to_string()
    }

    #[test]
    fn margins_match_the_table_of_t() {
        // Both samples have a standard error of 1.
        for (values, t) in [(&[0.0, 2.0][..], 12.7062), (&[0.0, 0.0, 0.0, 0.0, 5.0], 2.7764)] {
            assert!((Estimate::of(values).unwrap().margin.unwrap() - t).abs() < 1e-4);
        }
    }

    #[test]
    fn odd_samples_have_sound_estimates() {
        assert_eq!(Estimate::of(&[]), None);
        assert_eq!(text(&[3.0]), "3");
        assert_eq!(text(&[25.003, 25.004]), "25.0035 ± 0.0064");
        assert_eq!(text(&[0.1; 7]), "0.1 ± 0");
        assert_eq!(text(&[1e200, 3e200]), "2e200 ± 1.3e201");
        assert_eq!(text(&[f64::MIN, f64::MAX]), "0");
    }
}
