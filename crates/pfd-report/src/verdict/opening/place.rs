//! Where will it settle?

use pfd_experiment::{Analysis, Caveat, Interval, Limit, Step, Verdict};

use super::words::{amount, grouped};
use crate::verdict::limit::{Offset, aim, offset};

/// The different places that a sentence has room for.
const MOST_PLACES: usize = 3;
/// A limit within this share of its aim is taken for it.
pub(super) const NEGLIGIBLE: f64 = 0.01;

pub(super) fn of(analysis: &Analysis) -> Option<String> {
    let settling = analysis.algorithms.iter().filter(|it| it.expected_to_settle == Some(true));
    let is_of_all = settling.clone().count() == analysis.algorithms.len();
    let places = grouped(settling.map(|verdict| (verdict, place(analysis, verdict))));
    let sentence = match &places[..] {
        [] => without_a_limit(analysis),
        [(_, only)] if is_of_all => format!("In the long run it ends {only}"),
        [(names, first), others @ ..] => {
            let clause = |(names, place): &(String, String)| format!("; with {names} {place}");
            let shown = String::from_iter(others.iter().take(MOST_PLACES - 1).map(clause));
            let rest = if places.len() > MOST_PLACES { "; the others are given below" } else { "" };
            format!("In the long run, with {names} it ends {first}{shown}{rest}")
        }
    };
    let elsewhere = match (analysis.stable_points.len(), &analysis.stable_point) {
        (1.., None) => "; from another start it could reach one",
        (2.., _) => "; from another start it could end elsewhere",
        _ => "",
    };
    Some(format!("{sentence}{elsewhere}."))
}

fn without_a_limit(analysis: &Analysis) -> String {
    match (analysis.stable_point.as_deref(), analysis.greedy_converges) {
        (Some([only]), _) => {
            format!("Model and reaction would be in balance at {}", balance(analysis, *only))
        }
        (Some(_), _) => "There is a model that would be in balance with the reaction to it".into(),
        (None, Some(false)) => "There is no balance of model and reaction for it to reach".into(),
        (None, _) => "No balance of model and reaction was found for it to reach".into(),
    }
}

/// The stable point of one coordinate, with its interval if it has one.
fn balance(analysis: &Analysis, theta: f64) -> String {
    let ends = match analysis.intervals.get("stable_point") {
        Some(Interval::Point([low, high])) => low.first().zip(high.first()),
        _ => None,
    };
    match ends.map(|(low, high)| [*low, *high].map(|end| amount(end, 4))) {
        Some([low, high]) if low != high => {
            format!("about {} (between {low} and {high})", amount(theta, 4))
        }
        _ => value(analysis, theta),
    }
}

pub(super) fn value(analysis: &Analysis, theta: f64) -> String {
    amount(theta, if analysis.estimated { 4 } else { 6 })
}

/// It follows "it ends".
fn place(analysis: &Analysis, verdict: &Verdict) -> String {
    let (role, model) = match verdict.limit {
        Limit::StablePoint => (
            "where model and reaction are in balance",
            "the model that is in balance with the reaction to it",
        ),
        Limit::StaticPoint => {
            ("the right answer if nobody reacted", "the model that ignores the reaction")
        }
        Limit::Optimum => (
            "the best answer found that allows for the reaction",
            "the best model found that allows for the reaction",
        ),
        _ => return "with each agent at an answer of its own".to_owned(),
    };
    let is_skewed = verdict.caveats.contains(&Caveat::Skewed);
    let cause = match verdict.step {
        _ if is_skewed => ", because the one-way links count some agents more than others",
        Some(Step::Constant(_)) => ", because its step never shrinks",
        _ => "",
    };
    let (limit, aim) = (verdict.limit_theta.as_deref(), aim(analysis, verdict));
    let aimed_at = |theta: f64| match verdict.limit {
        Limit::StablePoint => balance(analysis, theta),
        _ => value(analysis, theta),
    };
    match (limit, aim, offset(analysis, verdict).filter(|offset| offset.share > NEGLIGIBLE)) {
        (Some([limit]), Some([aim]), Some(Offset { distance, .. })) => {
            let [limit, distance] = [*limit, distance].map(|number| value(analysis, number));
            format!("at {limit}{cause}: that is {distance} away from {}, {role}", aimed_at(*aim))
        }
        (.., Some(Offset { share, .. })) if share.is_finite() => {
            format!("about {}% away from {model}{cause}", amount(100.0 * share, 2))
        }
        (.., Some(_)) => format!("away from {model}{cause}"),
        (Some([limit]), None, _) if is_skewed => format!("at {}{cause}", value(analysis, *limit)),
        (_, None, _) if is_skewed => format!("at a model of its own{cause}"),
        (_, Some([only]), None) | (Some([only]), ..) => {
            let at = if cause.is_empty() { "at" } else { "near" };
            format!("{at} {}, {role}", aimed_at(*only))
        }
        _ => format!("at {model}"),
    }
}
