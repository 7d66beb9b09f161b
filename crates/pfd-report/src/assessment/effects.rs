//! What the reaction does to users, in the table's units.

use pfd_experiment::{Effects, Move};

use super::percent;
use crate::verdict::amount;
use crate::{Table, number};

const REMEDY: &str = "If such values are impossible, set `response.limits = \"observed\"`, or shorten \
    `response.movable`.";
/// From this share on, users who leave the observed range are worth a warning.
const MANY: f64 = 0.05;

pub(super) fn sentences(effects: &Effects) -> String {
    let relabelled = percent(effects.relabelled_share);
    let said = [
        (effects.moved_share > 0.0).then(|| moved(effects)),
        (effects.relabelled_share > 0.0).then(|| match effects.label_distance.map(number) {
            Some(distance) => {
                format!("The label of {relabelled} of users changes, by {distance} on average.")
            }
            None => format!("The label of {relabelled} of users changes."),
        }),
        (effects.departed_share > 0.0).then(|| {
            let share = percent(effects.departed_share);
            format!("The reaction changes who stays: {share} of users give way to others.")
        }),
    ];
    Vec::from_iter(said.into_iter().flatten()).join(" ")
}

fn moved(effects: &Effects) -> String {
    let Effects { moved_features, .. } = *effects;
    let scope = if effects.is_estimate { "In a sample of" } else { "In" };
    let columns = if moved_features == 1 { "column" } else { "columns" };
    let listed = match effects.moves.len() {
        all if all == moved_features => String::new(),
        some => format!(" The {some} that move most are listed."),
    };
    format!(
        "{scope} the training rows {} of users move, in {moved_features} {columns}, and {} report a \
         value outside its column's observed range.{listed}",
        percent(effects.moved_share),
        percent(effects.outside_share)
    )
}

/// What follows [`sentences`], if many users report what the table never shows.
pub(super) fn remedy(effects: &Effects) -> Option<String> {
    (effects.outside_share >= MANY).then(|| REMEDY.to_owned())
}

/// If many users report what the table never shows.
pub(super) fn advice(effects: &Effects) -> Option<String> {
    let worst = effects.moves.iter().max_by(|a, b| a.outside_share.total_cmp(&b.outside_share))?;
    (effects.outside_share >= MANY).then(|| {
        format!(
            "{} of users report a value outside all that the table shows, most often in `{}`. {REMEDY}",
            percent(effects.outside_share).replace("over", "Over"),
            worst.feature
        )
    })
}

/// The columns that most users leave come first.
pub(super) fn table(effects: &Effects) -> Option<Table> {
    let row = |own: &Move| {
        let sign = match (own.up_share > 0.0, own.down_share > 0.0) {
            (true, false) => "+",
            (false, true) => "-",
            _ => "±",
        };
        let [least, most] = own.observed_range.map(|end| amount(end, 4));
        vec![
            own.feature.clone(),
            format!("{sign}{}", amount(own.median_distance, 3)),
            percent(own.up_share + own.down_share),
            format!("{least} to {most}"),
            percent(own.outside_share),
        ]
    };
    let mut moves = Vec::from_iter(&effects.moves);
    moves.sort_by(|a, b| b.outside_share.total_cmp(&a.outside_share));
    let header = ["column", "median move", "who move", "observed range", "who leave it"];
    let rows = Vec::from_iter(moves.into_iter().map(row));
    (!rows.is_empty()).then(|| Table { header: header.map(String::from).into(), rows })
}
