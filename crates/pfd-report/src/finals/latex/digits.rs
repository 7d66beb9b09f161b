//! The digits that the numbers of one column share.

use crate::estimate::Estimate;

/// The significant digits of the smallest mean.
const FEWEST: i32 = 3;
/// To show a small spread, the largest mean may get this many.
const MOST: i32 = 5;
/// Means that are more decades apart than this each get their own power of ten.
const WIDEST_SPAN: i32 = 2;

pub(super) struct Digits {
    /// The power of ten that the whole column is in, if one will do.
    power: Option<i32>,
    /// Of every mean and every spread.
    decimals: usize,
    has_spread: bool,
}

impl Digits {
    pub fn of(estimates: &[Estimate]) -> Self {
        let orders = |of: fn(&Estimate) -> f64| {
            estimates.iter().map(of).filter(|size| size.is_normal()).map(order)
        };
        let spread = orders(|estimate| estimate.margin().unwrap_or(0.0)).min();
        let has_spread = spread.is_some();
        let low = orders(|estimate| estimate.mean).min().or(spread).unwrap_or(0);
        let high = orders(size).max().unwrap_or(low);
        let is_whole = !has_spread && estimates.iter().all(|estimate| estimate.mean.fract() == 0.0);
        if is_whole && high < MOST + 1 {
            return Self { power: Some(0), decimals: 0, has_spread };
        }
        let high_mean = orders(|estimate| estimate.mean).max().unwrap_or(low);
        if high_mean - low > WIDEST_SPAN || high - low > MOST {
            return Self { power: None, decimals: FEWEST as usize - 1, has_spread };
        }
        let power = if low >= -2 && high < MOST { 0 } else { low };
        let last = (low - FEWEST + 1).min(spread.unwrap_or(low).max(high - MOST + 1));
        Self { power: Some(power), decimals: (power - last).max(0) as usize, has_spread }
    }

    /// What the header must say that the cells are multiplied by.
    pub fn factor(&self) -> Option<i32> {
        self.power.filter(|&power| power != 0)
    }

    /// A mean as a reader sees it. Those that look the same are tied.
    pub fn printed(&self, mean: f64) -> f64 {
        let power = self.power.unwrap_or_else(|| order(mean));
        format!("{}e{power}", self.in_units(mean, power)).parse().unwrap_or(mean)
    }

    pub fn formula(&self, estimate: Estimate) -> String {
        match self.parts(estimate) {
            (mean, None, power) => mean + &power,
            (mean, Some(margin), power) if power.is_empty() => format!("{mean} \\pm {margin}"),
            (mean, Some(margin), power) => format!("({mean} \\pm {margin}){power}"),
        }
    }

    /// The mean, and the spread for a line under it.
    pub fn two_lines(&self, estimate: Estimate) -> (String, Option<String>) {
        let (mean, margin, power) = self.parts(estimate);
        (mean + &power, margin.map(|margin| format!("\\pm {margin}{power}")))
    }

    /// The mean, the spread, and any power of ten of their own.
    fn parts(&self, estimate: Estimate) -> (String, Option<String>, String) {
        let size = if estimate.mean.is_normal() { estimate.mean } else { size(&estimate) };
        let power = self.power.unwrap_or_else(|| order(size));
        let margin = estimate.margin().filter(|_| self.has_spread);
        (
            self.in_units(estimate.mean, power),
            margin.map(|margin| self.in_units(margin, power)),
            if self.power.is_some() { String::new() } else { format!(" \\times 10^{{{power}}}") },
        )
    }

    /// The length of the spread as it is printed, where the column can line up at ±.
    pub fn spread_length(&self, estimate: Estimate) -> Option<usize> {
        Some(self.in_units(estimate.margin().filter(|_| self.has_spread)?, self.power?).len())
    }

    fn in_units(&self, value: f64, power: i32) -> String {
        // In two halves, since 10 to the whole power may overflow.
        let scaled = value / 10_f64.powi(power / 2) / 10_f64.powi(power - power / 2);
        let text = format!("{scaled:.*}", self.decimals);
        if text.parse() == Ok(0.0) { text.replace('-', "") } else { text }
    }
}

/// A setting to three digits, without trailing zeros.
pub(super) fn short(value: f64) -> String {
    let rounded: f64 = format!("{value:.2e}").parse().unwrap_or(value);
    match format!("{rounded:e}").split_once('e') {
        Some((digits, power)) if rounded != 0.0 && !(1e-4..1e6).contains(&rounded.abs()) => {
            format!("{digits} \\times 10^{{{power}}}")
        }
        _ => rounded.to_string(),
    }
}

fn size(estimate: &Estimate) -> f64 {
    estimate.mean.abs().max(estimate.margin().unwrap_or(0.0))
}

/// The power of ten of a value's first digit, once it is rounded.
fn order(value: f64) -> i32 {
    let text = format!("{value:.*e}", FEWEST as usize - 1);
    text.split_once('e').and_then(|(_, power)| power.parse().ok()).unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Two values that are 2s apart have the margin 12.706 s.
    fn column(samples: &[&[f64]]) -> (Option<i32>, Vec<String>) {
        let estimates = Vec::from_iter(samples.iter().map(|values| Estimate::of(values).unwrap()));
        let digits = Digits::of(&estimates);
        (digits.factor(), estimates.iter().map(|&estimate| digits.formula(estimate)).collect())
    }

    #[test]
    fn means_and_spreads_end_at_one_decimal_place() {
        let (factor, cells) = column(&[&[0.9, 0.902], &[0.85, 0.85002]]);
        assert_eq!(factor, None);
        assert_eq!(cells, [r"0.9010 \pm 0.0127", r"0.8500 \pm 0.0001"]);
        let (factor, cells) = column(&[&[1.2e-5, 1.22e-5], &[3e-4]]);
        assert_eq!(factor, Some(-5));
        assert_eq!(cells, [r"1.21 \pm 0.13", "30.00"]);
    }

    #[test]
    fn values_decades_apart_keep_their_own_powers() {
        let (factor, cells) = column(&[&[9.9996e-9], &[-0.5], &[0.0], &[f64::MAX]]);
        assert_eq!(factor, None);
        let expected = [("1.00", -8), ("-5.00", -1), ("0.00", 0), ("1.80", 308)];
        assert_eq!(
            cells,
            expected.map(|(digits, power)| format!(r"{digits} \times 10^{{{power}}}"))
        );
    }

    #[test]
    fn counts_stay_whole() {
        assert_eq!(column(&[&[7.0, 7.0], &[12_000.0, 12_000.0]]).1, ["7", "12000"]);
    }
}
