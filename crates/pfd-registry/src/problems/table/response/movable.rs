//! From columns by name, in the table's units, to features in the model's.

use pfd_datasets::responses::Movable;
use pfd_datasets::{Examples, Users};

use super::keys::{Limits, ResponseKeys};
use crate::error::Error;
use crate::problems::table::Prepared;

/// The features for which `moves` is true, each with its cost, its limits and its way.
pub(super) fn features(
    keys: &ResponseKeys,
    prepared: &Prepared,
    moves: &[bool],
) -> Result<Vec<Movable>, Error> {
    let report = &prepared.report;
    let mut all = Vec::from_iter((0..moves.len()).map(Movable::free));
    // For each entry, the features of its columns.
    let select = |key: &'static str, entries: Vec<String>| {
        report.select(key, &entries)?;
        let of_entry = |entry: &String| {
            let mut features = Vec::new();
            for column in report.select(key, std::slice::from_ref(entry))? {
                let own = Vec::from_iter(
                    (0..moves.len()).filter(|&k| moves[k] && report.features[k].column == column),
                );
                if own.is_empty() {
                    let name = &report.columns[column].name;
                    let complaint = format!(
                        "names `{name}`, which is not among the features that users can move; see `response.movable`"
                    );
                    return Err(Error::key(key, complaint));
                }
                features.extend(own);
            }
            Ok(features)
        };
        entries.iter().map(of_entry).collect::<Result<Vec<_>, Error>>()
    };

    for (features, (_, cost)) in select("response.cost", names(&keys.cost))?.iter().zip(&keys.cost)
    {
        features.iter().for_each(|&k| all[k].cost = *cost);
    }
    for k in select("response.only_up", keys.only_up.clone())?.concat() {
        all[k].only_up = true;
    }
    for k in select("response.only_down", keys.only_down.clone())?.concat() {
        if all[k].only_up {
            let name = &report.columns[report.features[k].column].name;
            let complaint = format!(
                "names `{name}`, as does `response.only_up`; if it cannot move, leave it out of `response.movable`"
            );
            return Err(Error::key("response.only_down", complaint));
        }
        all[k].only_down = true;
    }
    let limits = match &keys.limits {
        Limits::Observed => vec![((0..moves.len()).collect(), None)],
        Limits::Named(named) => {
            let features = select("response.limits", names(named))?;
            features.into_iter().zip(named.iter().map(|&(_, limit)| limit)).collect()
        }
    };
    let mut observed = None;
    for (features, limit) in limits {
        for k in features {
            all[k].limits = match limit {
                Some(limits) => limits.map(|limit| report.features[k].scale.apply(limit)),
                None => observed.get_or_insert_with(|| ranges(prepared.data.train.examples()))[k],
            };
        }
    }
    all.retain(|movable| moves[movable.feature]);
    Ok(all)
}

fn names<T>(entries: &[(String, T)]) -> Vec<String> {
    entries.iter().map(|(name, _)| name.clone()).collect()
}

fn ranges(examples: &Examples) -> Vec<[f64; 2]> {
    let mut ranges = vec![[f64::INFINITY, f64::NEG_INFINITY]; examples.width()];
    for users in Users::in_batches(examples, 0..examples.labels().len()) {
        for row in users.x.iter() {
            ranges
                .iter_mut()
                .zip(row)
                .for_each(|(range, &x)| *range = [range[0].min(x), range[1].max(x)]);
        }
    }
    ranges
}
