//! The mean of the assessments of several repeats.

use pfd_experiment::{Assessment, Figures, Subset};

/// Repeats have the same subsets. The effects are those of the first.
pub(super) fn of(repeats: &[&Assessment]) -> Option<Assessment> {
    let mut mean = (*repeats.first()?).clone();
    for (at, subset) in mean.subsets.iter_mut().enumerate() {
        let each = Vec::from_iter(repeats.iter().filter_map(|repeat| repeat.subsets.get(at)));
        subset.share = each.iter().map(|own| own.share).sum::<f64>() / each.len() as f64;
        subset.metrics = figures(&each, |own| &own.metrics);
        subset.without_reaction = figures(&each, |own| &own.without_reaction);
    }
    Some(mean)
}

/// Those that every repeat has.
fn figures(each: &[&Subset], pick: fn(&Subset) -> &Figures) -> Figures {
    let mean = |name: &String| {
        let sum: Option<f64> = each.iter().map(|own| pick(own).get(name)).sum();
        Some((name.clone(), sum? / each.len() as f64))
    };
    pick(each[0]).keys().filter_map(mean).collect()
}
