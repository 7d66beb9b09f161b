//! The same questions, of all cases of a sweep together.

use pfd_experiment::{Analysis, Verdict};

use super::cost::{Measure, Scores, UNCOMPARED};
use super::outlook::Outlook;
use super::place::value;
use super::words::listed;
use crate::cases::label;

fn verdicts<'a>(cases: &[&'a Analysis]) -> Vec<(&'a Analysis, &'a Verdict)> {
    cases.iter().flat_map(|&case| case.algorithms.iter().map(move |it| (case, it))).collect()
}

pub(super) fn settling(cases: &[&Analysis]) -> String {
    let all = verdicts(cases);
    let count = |answer| all.iter().filter(|(_, it)| it.expected_to_settle == answer).count();
    let [yes, no, undecided] = [Some(true), Some(false), None].map(count);
    let late =
        all.iter().filter(|(case, it)| Outlook::of(case, it) == Outlook::SettlesLate).count();
    let has_several = all.len() > cases.len();
    let what = if has_several { "combinations of case and method" } else { "cases" };
    let share = match yes {
        0 => format!("none of the {}", all.len()),
        2 if all.len() == 2 => "both".to_owned(),
        _ if yes == all.len() => format!("all {yes}"),
        _ => format!("{yes} of the {}", all.len()),
    };
    let mut sentence = format!("Training is expected to settle in {share} {what}");
    if late > 0 {
        sentence += &format!(", though in {late} not within the run's iterations");
    }
    if undecided > 0 {
        sentence += &format!("; in {undecided} the forecast is undecided");
    }
    if let Some((case, verdict)) = all.iter().find(|(_, it)| it.expected_to_settle == Some(false)) {
        let example = if no > 1 { ", for example," } else { "" };
        let with =
            if has_several { format!(" with `{}`", verdict.algorithm) } else { String::new() };
        let phrase = Outlook::of(case, verdict).phrase();
        sentence += &format!("; at {}{with}{example} it {phrase}", label(&case.case));
    }
    sentence + "."
}

pub(super) fn places(cases: &[&Analysis]) -> Option<String> {
    let mut settling = verdicts(cases);
    settling.retain(|(_, verdict)| verdict.expected_to_settle == Some(true));
    let &(first, _) = settling.first()?;
    let single = |(case, verdict): &(&Analysis, &Verdict)| {
        let limit = verdict.limit_theta.as_deref().or(crate::verdict::limit::aim(case, verdict));
        limit.filter(|limit| limit.len() == 1).map(|limit| limit[0])
    };
    let limits = settling.iter().map(single).collect::<Option<Vec<f64>>>();
    Some(match limits.and_then(|limits| span(limits, |limit| value(first, limit))) {
        Some((true, span)) => format!("Where it settles, it ends {span}."),
        Some((false, only)) => format!("Where it settles, it ends at {only}."),
        None => "Where it settles, each case ends at a model of its own, described below.".into(),
    })
}

pub(super) fn cost(cases: &[&Analysis]) -> Option<String> {
    let mut all = Vec::from_iter(cases.iter().map(|case| Scores::of(case)));
    let first = *all.iter().find(|scores| scores.in_balance.is_some())?;
    all.retain(|scores| scores.in_balance.is_some() && scores.measure == first.measure);
    let of_all = |pick: fn(&Scores) -> Option<f64>| {
        Some(span(all.iter().filter_map(pick).collect(), |level| first.level(level))?.1)
    };
    let best =
        if first.measure != Measure::Risk { "models of least loss" } else { "best models found" };
    let others = [
        of_all(|scores| scores.without_reaction).map(|span| format!("{span} if nobody reacted")),
        of_all(|scores| scores.best).map(|span| format!("{span} for the {best}")),
    ];
    let others = listed(&Vec::from_iter(others.into_iter().flatten()));
    let against = if others.is_empty() { "" } else { ", against " };
    let rest = if first.best.is_none() && !cases[0].complete { UNCOMPARED } else { "" };
    let costs = all.iter().filter_map(|scores| scores.shortfall(scores.without_reaction));
    let cost = match costs.reduce(f64::max) {
        Some(most) if most > 0.0 => {
            format!(": the reaction costs up to {}", first.difference(most))
        }
        Some(_) if first.measure == Measure::Auc => ": the reaction costs no AUC".to_owned(),
        Some(_) => ": the reaction costs nothing".to_owned(),
        None => String::new(),
    };
    let own = of_all(|scores| scores.in_balance)?;
    Some(format!(
        "With model and reaction in balance, the {} is {own}{against}{others}{cost}{rest}.",
        first.name()
    ))
}

/// Whether the values differ as written, and their range or their one value.
pub(super) fn span(values: Vec<f64>, write: impl Fn(f64) -> String) -> Option<(bool, String)> {
    let [least, most] = [f64::min, f64::max].map(|pick| values.iter().copied().reduce(pick));
    let (least, most) = (write(least?), write(most?));
    Some(if least == most { (false, least) } else { (true, format!("between {least} and {most}")) })
}
