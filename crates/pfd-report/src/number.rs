//! Numbers for people.

/// What stands for a value that does not exist.
pub(crate) const MISSING: &str = "–";

/// `value` to four significant digits, with an exponent if it is very large or small.
///
/// ```
/// use pfd_report::number;
///
/// assert_eq!(number(0.877496), "0.8775");
/// assert_eq!(number(25.0), "25");
/// assert_eq!(number(0.00063097), "6.31e-4");
/// assert_eq!(number(f64::NAN), "–");
/// ```
pub fn number(value: f64) -> String {
    if !value.is_finite() {
        return MISSING.to_owned();
    }
    if value == 0.0 {
        return "0".to_owned();
    }
    // Rounding in decimal first lets 9.9996 carry into the next power of ten.
    let rounded = format!("{value:.3e}");
    match rounded.parse::<f64>() {
        Ok(short) if (1e-3..1e4).contains(&short.abs()) => format!("{short}"),
        Ok(short) if short.is_finite() => format!("{short:e}"),
        _ => rounded,
    }
}

#[cfg(test)]
mod tests {
    use super::number;

    #[test]
    fn edge_cases_stay_short() {
        let values = [-0.0, 9.9996, 9999.6, -1e200, 0.001, f64::MAX, f64::INFINITY];
        assert_eq!(values.map(number), ["0", "10", "1e4", "-1e200", "0.001", "1.798e308", "–"]);
    }
}
