//! The range of an axis, and its ticks.

use super::scripts::Scripted;
use crate::figure::Scale;

/// The most labelled steps along an axis.
const STEPS: f64 = 7.0;
/// The share of the range left free at each end.
const PADDING: f64 = 0.04;
/// A linear axis shows no larger values, so that its arithmetic cannot overflow.
const LARGEST: f64 = 1e300;

/// Maps values to their share of the way along an axis.
#[derive(Clone, Copy, Debug)]
pub(super) struct AxisRange {
    scale: Scale,
    /// The ends; on a log axis, their logarithms.
    low: f64,
    high: f64,
    /// The most labelled steps along it.
    steps: f64,
}

/// A labelled mark on an axis.
#[derive(Debug, PartialEq)]
pub(super) struct Tick {
    pub share: f64,
    pub label: String,
    /// The superscript after the label, if any.
    pub exponent: String,
}

impl Tick {
    pub fn text(&self) -> Scripted {
        Scripted::power(&self.label, &self.exponent)
    }
}

impl Scale {
    /// Where `value` lies on this scale, if it can be shown.
    pub(super) fn coordinate(self, value: f64) -> Option<f64> {
        match self {
            _ if !value.is_finite() => None,
            Self::Linear => Some(value.clamp(-LARGEST, LARGEST)),
            Self::Log => (value > 0.0).then(|| value.log10()),
        }
    }
}

impl AxisRange {
    /// A range that holds `values` and at least two ticks.
    pub fn around(values: impl Iterator<Item = f64>, scale: Scale) -> Self {
        let (low, high) = values
            .filter_map(|value| scale.coordinate(value))
            .map(|coordinate| (coordinate, coordinate))
            .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
            .unwrap_or((0.0, 1.0));
        let (low, high) = match scale {
            Scale::Linear => widen_if_flat(low, high),
            Scale::Log if high.floor() > low.ceil() => (low, high),
            Scale::Log if low.floor() < high.ceil() => (low.floor(), high.ceil()),
            Scale::Log => (low - 1.0, high + 1.0),
        };
        let padding = PADDING * (high - low);
        Self { scale, low: low - padding, high: high + padding, steps: STEPS }
    }

    /// Equal slots around 0, 1, …, `count` − 1.
    pub fn of_slots(count: usize) -> Self {
        Self { scale: Scale::Linear, low: -0.5, high: count as f64 - 0.5, steps: STEPS }
    }

    /// With as many ticks as have their `room` along `length`, but at least two.
    pub fn spaced(self, length: f64, room: impl Fn(&Tick) -> f64) -> Self {
        let fewer =
            (0..STEPS as u8 + 2).map(|less| Self { steps: STEPS - f64::from(less), ..self });
        let possible = fewer.filter(|range| range.scale == Scale::Log || range.steps > 0.0);
        let mut chosen = self;
        for range in possible {
            let ticks = range.ticks();
            let [first, second, ..] = &ticks[..] else { break };
            chosen = range;
            if ticks.iter().all(|tick| room(tick) <= (second.share - first.share) * length) {
                break;
            }
        }
        chosen
    }

    /// 0 at the low end and 1 at the high end.
    pub fn share(&self, value: f64) -> Option<f64> {
        self.scale.coordinate(value).map(|coordinate| self.share_of_coordinate(coordinate))
    }

    fn share_of_coordinate(&self, coordinate: f64) -> f64 {
        (coordinate - self.low) / (self.high - self.low)
    }

    /// The labelled ticks, at round values.
    pub fn ticks(&self) -> Vec<Tick> {
        let step = self.step();
        let tick = |coordinate: f64| {
            let (label, exponent) = match self.scale {
                Scale::Linear => {
                    let label = self.linear_label(coordinate, step);
                    match label.split_once('e') {
                        Some((digits, power)) => (format!("{digits}×10"), power.to_owned()),
                        None => (label, String::new()),
                    }
                }
                Scale::Log => ("10".to_owned(), coordinate.to_string()),
            };
            Tick {
                share: self.share_of_coordinate(coordinate),
                label: label.replace('-', "−"),
                exponent: exponent.replace('-', "−"),
            }
        };
        let multiples = (self.low / step).ceil() as i64..=(self.high / step).floor() as i64;
        multiples.map(|multiple| tick(multiple as f64 * step)).collect()
    }

    /// The shares of 2, 3, …, 9 times each power of ten, where there is room for them.
    pub fn minor_ticks(&self) -> Vec<f64> {
        if self.scale == Scale::Linear || self.step() > 1.0 {
            return Vec::new();
        }
        (self.low.floor() as i32..=self.high.floor() as i32)
            .flat_map(|decade| (2..10).map(move |k| f64::from(decade) + f64::from(k).log10()))
            .map(|coordinate| self.share_of_coordinate(coordinate))
            .filter(|share| (0.0..=1.0).contains(share))
            .collect()
    }

    /// The distance between ticks: 1, 2 or 5 times a power of ten.
    fn step(&self) -> f64 {
        let least = match self.scale {
            Scale::Linear => (self.high - self.low) / self.steps,
            // Powers of ten have short labels, so a few more fit.
            Scale::Log => ((self.high - self.low) / (self.steps + 2.0)).max(1.0),
        };
        let unit = 10_f64.powf(least.log10().floor());
        [1.0, 2.0, 5.0].map(|k| k * unit).into_iter().find(|&s| s >= least).unwrap_or(10.0 * unit)
    }

    /// `value` with just the digits that tell one tick from the next.
    fn linear_label(&self, value: f64, step: f64) -> String {
        // The small offset keeps a power of ten that was rounded down in its own decade.
        let order = |size: f64| (size.log10() + 1e-9).floor() as i32;
        let size = self.low.abs().max(self.high.abs());
        if value == 0.0 {
            "0".to_owned()
        } else if (1e-3..1e5).contains(&size) {
            format!("{value:.*}", (-order(step)).max(0) as usize)
        } else {
            format!("{value:.*e}", (order(value.abs()) - order(step)).max(0) as usize)
        }
    }
}

/// Widens a tiny range, so that a constant series is centred and rounding noise looks flat.
fn widen_if_flat(low: f64, high: f64) -> (f64, f64) {
    let size = low.abs().max(high.abs());
    if size < 1.0 / LARGEST {
        (-1.0, 1.0)
    } else if high - low < 1e-3 * size {
        (low - 0.01 * size, high + 0.01 * size)
    } else {
        (low, high)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn labels(values: &[f64], scale: Scale) -> Vec<String> {
        let ticks = AxisRange::around(values.iter().copied(), scale).ticks();
        ticks.into_iter().map(|tick| format!("{} {}", tick.label, tick.exponent)).collect()
    }

    #[test]
    fn ticks_are_round() {
        assert_eq!(labels(&[0.0, 1e-2, 3.0], Scale::Log), ["10 −2", "10 −1", "10 0"]);
        assert_eq!(labels(&[0.38, 0.72], Scale::Linear), ["0.4 ", "0.5 ", "0.6 ", "0.7 "]);
        assert_eq!(labels(&[1.0, 1e200], Scale::Log)[1], "10 50");
    }

    proptest! {
        #[test]
        fn any_values_fit_between_distinct_ticks(
            values in prop::collection::vec(prop::num::f64::ANY, 0..4),
            scale in prop::sample::select(vec![Scale::Linear, Scale::Log]),
        ) {
            let range = AxisRange::around(values.iter().copied(), scale);
            for share in values.iter().filter_map(|&value| range.share(value)) {
                prop_assert!((0.0..=1.0).contains(&share));
            }
            let labels = labels(&values, scale);
            prop_assert!((2..=10).contains(&labels.len()), "{labels:?}");
            prop_assert!(labels.windows(2).all(|pair| pair[0] != pair[1]), "{labels:?}");
        }
    }
}
