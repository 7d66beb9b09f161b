//! Which swept key goes along the horizontal axis, and how its values are spaced.

use indexmap::IndexSet;
use pfd_experiment::Swept;
use serde_json::Value;

use crate::cases;
use crate::figure::{Axis, Scale};

/// Values closer than this share of the axis run into each other.
const LEAST_GAP: f64 = 0.02;
/// The most numbers that can each have a label.
const MOST_LABELLED: usize = 12;

pub(super) struct SweptAxis<'a> {
    pub key: &'a str,
    pub axis: Axis,
    /// Whether the values are numbers.
    pub is_ordered: bool,
    values: IndexSet<&'a Value>,
}

impl<'a> SweptAxis<'a> {
    /// Takes numbers before categories, then the key with more values, then the earlier key.
    pub fn choose(all: &[&'a Swept]) -> Option<Self> {
        let axes = Self::all(all).into_iter();
        axes.reduce(|best, next| if next.merit() > best.merit() { next } else { best })
    }

    /// One for each key that can be an axis.
    pub fn all(all: &[&'a Swept]) -> Vec<Self> {
        let keys = all.iter().take(1).flat_map(|&first| first.keys().zip(cases::swept(first)));
        keys.filter_map(|(key, (label, _))| Self::new(key, label, all)).collect()
    }

    /// Where a case lies on the axis.
    pub fn place(&self, case: &Swept) -> f64 {
        let place = |value: &Value| match self.axis.categories[..] {
            [] => value.as_f64(),
            _ => self.values.get_index_of(value).map(|index| index as f64),
        };
        case.get(self.key).and_then(place).unwrap_or(f64::NAN)
    }

    /// `None` unless every case has the key, and they do not all agree on it.
    fn new(key: &'a str, label: &str, all: &[&'a Swept]) -> Option<Self> {
        let values = all.iter().map(|case| case.get(key).filter(|value| !value.is_null()));
        let mut values = values.collect::<Option<IndexSet<_>>>().filter(|set| set.len() > 1)?;
        let is_ordered = values.iter().all(|value| value.is_number());
        let mut scale = None;
        if is_ordered {
            let number = |value: &Value| value.as_f64().unwrap_or_default();
            values.sort_by(|a, b| number(a).total_cmp(&number(b)));
            scale = scale_for(&values.iter().map(|value| number(value)).collect::<Vec<_>>());
        }
        let axis = match scale {
            Some(scale) => Axis::new(label, scale),
            None => Axis::of_categories(label, values.iter().map(|v| cases::text(v)).collect()),
        };
        Some(Self { key, axis, is_ordered, values })
    }

    fn merit(&self) -> (bool, usize) {
        (self.is_ordered, self.values.len())
    }
}

/// The scale that spreads `sorted` numbers best. For 0, 0.01, 0.1 and 1 neither will do.
fn scale_for(sorted: &[f64]) -> Option<Scale> {
    let (least, greatest) = (*sorted.first()?, *sorted.last()?);
    let narrowest_gap = |stretch: fn(f64) -> f64| {
        let gaps = sorted.windows(2).map(|pair| stretch(pair[1]) - stretch(pair[0]));
        gaps.fold(f64::INFINITY, f64::min) / (stretch(greatest) - stretch(least))
    };
    let linear_gap = narrowest_gap(|value| value);
    if least > 0.0 && greatest >= 10.0 * least && narrowest_gap(f64::ln) >= linear_gap {
        Some(Scale::Log)
    } else {
        (linear_gap >= LEAST_GAP || sorted.len() > MOST_LABELLED).then_some(Scale::Linear)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_scale_suits_the_values() {
        assert_eq!(scale_for(&[0.01, 0.1, 1.0]), Some(Scale::Log));
        assert_eq!(scale_for(&[4.0, 16.0, 64.0]), Some(Scale::Log));
        assert_eq!(scale_for(&[0.1, 0.4, 0.7, 1.0]), Some(Scale::Linear));
        assert_eq!(scale_for(&[-1.0, 0.0, 1.0]), Some(Scale::Linear));
        assert_eq!(scale_for(&[0.0, 0.01, 0.1, 1.0]), None);
    }
}
