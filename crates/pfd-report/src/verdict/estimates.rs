//! The intervals of figures that come from samples.

use pfd_experiment::{Analysis, Interval};

use super::algorithm::step;
use super::opening::amount;
use crate::number;

/// The coordinates of a point, and the points of a list, that a sentence spells out.
const MOST_SPELLED: usize = 4;

pub(super) fn answer(analysis: &Analysis) -> Option<String> {
    if !analysis.estimated {
        return None;
    }
    let samples = analysis.samples_spent.map(|spent| amount(spent as f64, 15) + " ");
    let mut answer =
        format!("The figures are estimated from {}samples.", samples.unwrap_or_default());
    let named = |(name, interval): (&String, _)| Some(format!("`{name}` {}", ends(interval)?));
    let intervals = Vec::from_iter(analysis.intervals.iter().filter_map(named));
    if !intervals.is_empty() {
        answer += &format!(" Their 95% intervals: {}.", intervals.join("; "));
    }
    if intervals.len() < analysis.intervals.len() {
        answer += " Those of long points are only in the JSON.";
    }
    Some(answer)
}

fn ends(interval: &Interval) -> Option<String> {
    let point = |theta: &Vec<f64>| match &theta[..] {
        [only] => Some(number(*only)),
        all if all.len() > MOST_SPELLED => None,
        all => Some(format!("({})", Vec::from_iter(all.iter().map(|&x| number(x))).join(", "))),
    };
    let between = |low, high| Some(format!("{} to {}", point(low)?, point(high)?));
    match interval {
        Interval::Number([low, high]) => Some(format!("{} to {}", number(*low), number(*high))),
        Interval::Step([low, high]) => Some(format!("{} to {}", step(*low), step(*high))),
        Interval::Point([low, high]) => between(low, high),
        Interval::Points([lows, highs]) => {
            let each = lows.iter().zip(highs).map(|(low, high)| between(low, high));
            let each = each.collect::<Option<Vec<_>>>()?;
            (1..=MOST_SPELLED).contains(&each.len()).then(|| each.join(", "))
        }
    }
}
