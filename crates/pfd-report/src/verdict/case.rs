//! The sentences on a case as a whole.

use pfd_experiment::{Analysis, Interval};

use super::algorithm::step;
use super::{Answer, estimates};
use crate::number;

/// The stable points that a sentence spells out.
const MOST_POINTS: usize = 6;

pub(super) const ABSORBED: &str = "The intercept absorbs the whole response: every user's score moves \
    alike, so the stable point keeps the static weights and the sensitivity changes nothing else. To \
    see an effect, set `response.spread` above 0, `response.reacting` to one class, or \
    `problem.intercept = false`.";

pub(super) const OWN_WORLD: &str = "Your own program gave the samples and was not probed, so nothing was \
    predicted. For a forecast, and for what the reaction costs, analyse the experiment with its world.";

const HIDDEN_LAYERS: &str = "With hidden layers the loss is not convex and stable points are many. None is \
    solved for, so there is no gap, and no margin, radius or critical step beforehand; Proposition 1 does not apply. \
    A run is judged by its squared gradient norm, and by whether it comes to rest.";

pub(super) fn setting(analysis: &Analysis) -> Vec<Answer> {
    let scored = "The test metrics are estimated from 100 evenly spaced agents.";
    let scored = analysis.test_metrics_are_estimates.then(|| scored.to_owned());
    joined([
        ("Setting", analysis.notes().into_iter().map(Some).collect()),
        ("Note", vec![analysis.intercept_absorbs_response.then(|| ABSORBED.to_owned())]),
        ("Estimates", vec![estimates::answer(analysis), scored]),
    ])
}

pub(super) fn theory(analysis: &Analysis) -> Vec<Answer> {
    if analysis.is_unknown() {
        return joined([("Network", vec![Some(network(analysis))])]);
    }
    if analysis.hidden_layers {
        let network = vec![Some(network(analysis))];
        return joined([("Scope", vec![Some(HIDDEN_LAYERS.to_owned())]), ("Network", network)]);
    }
    let scope = match analysis.local || analysis.estimated {
        true => {
            "The margin, the radius and the critical values are local: they hold near the stable point."
        }
        false => "The problem is linear, so the verdicts hold from any start that meets no bound.",
    };
    joined([
        ("Greedy deployment", vec![Some(greedy(analysis)), other_points(analysis)]),
        ("Repeated retraining", vec![Some(retraining(analysis)), critical_sensitivity(analysis)]),
        ("Step", vec![critical_step(analysis), Some(network(analysis)), suggestion(analysis)]),
        (
            "Stable against optimal",
            vec![cost(analysis), without_reaction(analysis), optimality_bounds(analysis)],
        ),
        ("Proposition 1", proposition_1(analysis)),
        ("Scope", vec![Some(scope.to_owned())]),
    ])
}

/// The answers that have any sentence.
fn joined<const N: usize>(answers: [(&str, Vec<Option<String>>); N]) -> Vec<Answer> {
    let joined = answers.map(|(heading, sentences)| {
        (heading.to_owned(), Vec::from_iter(sentences.into_iter().flatten()).join(" "))
    });
    joined.into_iter().filter(|(_, answer)| !answer.is_empty()).collect()
}

fn point(name: &str, theta: &[f64]) -> String {
    match theta {
        [only] => format!("{name} = {}", number(*only)),
        _ => format!(
            "‖{name}‖ = {}",
            number(theta.iter().map(|value| value * value).sum::<f64>().sqrt())
        ),
    }
}

fn greedy(analysis: &Analysis) -> String {
    let fair = greedy_with_equal_weights(analysis);
    let Some(skew) = &analysis.skew else { return fair };
    let fate = match (&skew.stable_point, skew.greedy_converges) {
        (Some(theta), _) => format!("small steps lead to {}", point("θ", theta)),
        (None, Some(false)) => "it diverges".to_owned(),
        (None, _) => "no limit was found".to_owned(),
    };
    format!(
        "{fair} That is where all agents count equally, as under `push-sum`. DSGD-GD on this directed \
         network weighs them by π, under which ε_avg = {} and {fate}.",
        number(skew.sensitivity)
    )
}

fn greedy_with_equal_weights(analysis: &Analysis) -> String {
    match (&analysis.stable_point, analysis.flow_margin) {
        (_, Some(margin)) if analysis.greedy_converges.is_none() && spans(analysis, "flow_margin", 0.0) => {
            format!("Undecided: the flow margin is about {}, and its interval holds 0.", number(margin))
        }
        (Some(_), _) if analysis.greedy_converges.is_none() && !analysis.network_changes => "Undecided.".to_owned(),
        (Some(_), _) if analysis.greedy_converges.is_none() => "Cannot be judged, since some agents are cut off for good.".to_owned(),
        (Some(theta), Some(margin)) => {
            format!("Converges with small steps to the stable point, {}: the flow margin {} is positive.", point("θ_PS", theta), number(margin))
        }
        (Some(theta), None) => format!("Converges to the stable point, {}, which lies on the bounds.", point("θ_PS", theta)),
        (None, Some(margin)) if margin < 0.0 => {
            format!("Does not converge: the flow margin is {}, so a root of the gradient repels.", number(margin))
        }
        (None, Some(_)) => "Does not converge: the flow margin is 0, so no stable point attracts.".to_owned(),
        (None, None) if analysis.movement.is_none() || analysis.static_point.is_some() => "No stable point was found from this start, so no convergence is promised.".to_owned(),
        (None, None) => "No stable point was found, so no convergence is promised. With `problem.l2 = 0`, separable classes or collinear columns single out no model; try a small penalty.".to_owned(),
    }
}

/// Whether the interval of this figure holds `boundary`.
fn spans(analysis: &Analysis, figure: &str, boundary: f64) -> bool {
    let interval = analysis.intervals.get(figure);
    matches!(interval, Some(&Interval::Number([low, high])) if (low..=high).contains(&boundary))
}

fn other_points(analysis: &Analysis) -> Option<String> {
    let others = analysis.stable_points.get(usize::from(analysis.stable_point.is_some())..)?;
    let shown = Vec::from_iter(others.iter().take(MOST_POINTS).map(|theta| point("θ", theta)));
    match others.len() {
        0 => None,
        1 => Some(format!("From other starts, {} attracts.", shown.concat())),
        all @ ..=MOST_POINTS => {
            Some(format!("From other starts, {all} points attract: {}.", shown.join(", ")))
        }
        all => {
            Some(format!("From other starts, {all} points attract; `stable_points` lists them."))
        }
    }
}

fn retraining(analysis: &Analysis) -> String {
    match (analysis.retraining_converges, analysis.retraining_radius.map(number)) {
        (Some(true), radius) => {
            format!("Converges: the retraining radius {} is below 1.", radius.unwrap_or_default())
        }
        (Some(false), Some(radius)) => {
            format!("Does not converge: the retraining radius {radius} is not below 1.")
        }
        (Some(false), None) => {
            "Does not converge: the loss has no curvature, so each round jumps to an extreme."
                .to_owned()
        }
        (None, Some(radius)) => format!("Undecided: the retraining radius is about {radius}."),
        (None, None) => "Cannot be judged without a stable point.".to_owned(),
    }
}

fn critical_sensitivity(analysis: &Analysis) -> Option<String> {
    let within = if analysis.bounded { ", since a bound can hold it" } else { "" };
    match analysis.critical_sensitivity {
        None if analysis.estimated => None,
        _ if analysis.inertia > 0.0 => Some("That includes the users' inertia, under which the critical sensitivity is not worked out.".into()),
        Some(critical) if analysis.bounded && analysis.retraining_converges == Some(true) && critical < analysis.sensitivity => {
            Some("That is because a bound holds it.".into())
        }
        Some(critical) if analysis.retraining_radius.is_none() && critical > 0.0 => {
            Some(format!("Only below ε_avg = {} does it stay at a bound.", number(critical)))
        }
        Some(critical) => Some(format!(
            "It stops converging at ε_avg = {}; here ε_avg = {}.",
            number(critical),
            number(analysis.sensitivity)
        )),
        None if analysis.complete && analysis.retraining_converges == Some(true) => {
            Some(format!("No sensitivity was found at which it stops converging{within}."))
        }
        None => None,
    }
}

fn critical_step(analysis: &Analysis) -> Option<String> {
    let Some(critical) = analysis.critical_step.map(number) else {
        let unknown = "No critical step is worked out for a changing or a large directed network, inertia or exposure, or where bounds pin θ.";
        let limit =
            analysis.skew.as_ref().map_or(&analysis.stable_point, |skew| &skew.stable_point);
        return limit.as_ref().map(|_| unknown.to_owned());
    };
    Some(match (analysis.critical_step_is_bound, analysis.complete) {
        (false, _) => format!("The critical step of DSGD-GD on this network is {critical}."),
        (true, true) => format!(
            "This system is too large for the exact critical step of DSGD-GD; {critical} is a safe bound below it."
        ),
        (true, false) => format!(
            "{critical} is a safe bound below the critical step of DSGD-GD on this network."
        ),
    })
}

fn network(analysis: &Analysis) -> String {
    let verb = if analysis.spectral_gap_is_estimate { "is estimated at" } else { "is" };
    let of = if analysis.network_changes { " of all links together" } else { "" };
    format!("The spectral gap{of} {verb} {}.", number(analysis.spectral_gap))
}

fn suggestion(analysis: &Analysis) -> Option<String> {
    analysis
        .stable_point
        .as_ref()
        .and(analysis.suggested_step)
        .map(|suggested| format!("Suggested: step = {}.", step(suggested)))
}

fn cost(analysis: &Analysis) -> Option<String> {
    let Some((optimum, best)) = analysis.optimum.as_ref().zip(analysis.risk_at_optimum) else {
        let next = if analysis.complete {
            "No optimum was found."
        } else {
            "`analyze` compares it with the optimum."
        };
        return analysis
            .risk_at_stable_point
            .map(|risk| format!("The risk at the stable point is {}. {next}", number(risk)));
    };
    let found =
        format!("The best model found, {}, has the risk {}.", point("θ_PO", optimum), number(best));
    let Some((risk, distance)) = analysis.risk_at_stable_point.zip(analysis.distance_to_optimum)
    else {
        return Some(found);
    };
    // A solver's rounding error is printed as 0.
    let tidy = |value: f64| number(if value.abs() < 1e-12 * best.abs() { 0.0 } else { value });
    Some(format!(
        "{found} The stable point lies {} away and has {}, so settling costs {}.",
        tidy(distance),
        tidy(risk),
        tidy(risk - best)
    ))
}

fn without_reaction(analysis: &Analysis) -> Option<String> {
    let risk = number(analysis.risk_without_reaction?);
    Some(format!("If nobody reacted, the static point would have the risk {risk}."))
}

fn optimality_bounds(analysis: &Analysis) -> Option<String> {
    analysis.distance_to_optimum.filter(|_| !analysis.estimated)?;
    Some(match analysis.distance_bound.zip(analysis.risk_bound) {
        Some((distance, risk)) => format!(
            "Perdomo's bounds are {} on the distance and {} on the cost.",
            number(distance),
            number(risk)
        ),
        None => {
            "Perdomo's bounds need a strongly convex, Lipschitz loss, which this is not.".to_owned()
        }
    })
}

fn proposition_1(analysis: &Analysis) -> Vec<Option<String>> {
    let Some(smoothness) = analysis.smoothness else {
        return vec![Some("Cannot be applied, since the loss has no known smoothness L.".into())];
    };
    vec![Some(certificate(analysis, smoothness)), alone(analysis), Some(competitors(analysis))]
}

fn certificate(analysis: &Analysis, smoothness: f64) -> String {
    let mu = analysis.strong_convexity;
    let ball = analysis.constants_radius.filter(|_| analysis.local);
    let ball = ball
        .map(|radius| format!(" over the training rows and ‖θ‖ ≤ {}", number(radius)))
        .unwrap_or_default();
    let (epsilon, threshold) = (number(analysis.sensitivity), number(mu / smoothness));
    let constants =
        format!("μ/L = {threshold} (μ = {}, L = {}{ball})", number(mu), number(smoothness));
    if analysis.certified {
        format!("Certified: ε_avg = {epsilon} is below {constants}, so the stable point is unique.")
    } else {
        format!(
            "Not certified, which does not mean unstable: ε_avg = {epsilon} is not below {constants}."
        )
    }
}

fn alone(analysis: &Analysis) -> Option<String> {
    // For a linear, strongly convex problem, failing the test proves instability.
    let fate = if analysis.local || analysis.strong_convexity == 0.0 {
        "not be certified"
    } else {
        "be unstable"
    };
    let listed = || match &analysis.uncertified_alone_names[..] {
        [] => Vec::from_iter(analysis.uncertified_alone.iter().map(usize::to_string)).join(", "),
        names => format!("`{}`", names.join("`, `")),
    };
    match analysis.uncertified_alone_count {
        0 => None,
        1 => Some(format!("Alone, agent {} would {fate}.", listed())),
        2..=8 => Some(format!("Alone, agents {} would {fate}.", listed())),
        count => Some(format!("Alone, {count} agents would {fate}.")),
    }
}

fn competitors(analysis: &Analysis) -> String {
    let outcome = if analysis.certified_as_competitors { "holds too" } else { "fails" };
    format!("The stricter condition for competing players, Σ(εᵢ‖Cᵢ‖)² < μ²/L², {outcome}.")
}
