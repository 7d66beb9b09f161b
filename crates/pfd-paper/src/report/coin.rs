//! Risk against θ for the biased coins.

use pfd_report::figure::{Axis, Figure, Panel, Scale, Series};
use pfd_report::number;
use pfd_report::style::{Colour, Stroke};

use crate::coin::Coin;

const CAPTION: &str = "The performative risk of Perdomo's biased coin, between its bounds. Greedy \
    deployment settles at the stable point, which is best only for the data that it has itself \
    brought about. The first coin's risk is convex. The second's is concave, so its optimum lies \
    on a bound, and the other bound is a worse local minimum.";

pub(super) fn figure(coins: &[Coin]) -> Figure {
    let caption = coins.iter().fold(CAPTION.to_owned(), |caption, coin| caption + &places(coin));
    Figure { name: "coin".to_owned(), caption, panels: coins.iter().map(panel).collect() }
}

fn panel(coin: &Coin) -> Panel {
    let x = Axis::new(format!("θ, at sensitivity {}", sensitivity(coin)), Scale::Linear);
    let mut panel = Panel::new(x, Axis::new("performative risk", Scale::Linear));
    panel.add("risk", Series::through(coin.risks.iter().copied(), Colour::NEUTRAL, Stroke::Solid));
    for (name, point, colour, stroke) in [
        ("stable point θ_PS", coin.stable_point(), Colour::nth(0), Stroke::Markers),
        ("optimum θ_PO", coin.optimum(), Colour::nth(1), Stroke::Crosses),
    ] {
        if point.is_some() {
            panel.add(name, Series::through(point, colour, stroke));
        }
    }
    panel
}

/// A sentence for the caption, with the coordinates of the two marked points.
fn places(coin: &Coin) -> String {
    let place = |(name, point): (&str, Option<(f64, f64)>)| {
        point.map(|(theta, risk)| {
            format!("{name} = {} has the risk {}", number(theta), number(risk))
        })
    };
    let places = [("θ_PS", coin.stable_point()), ("θ_PO", coin.optimum())];
    let places = Vec::from_iter(places.into_iter().filter_map(place));
    format!(" At sensitivity {}, {}.", sensitivity(coin), places.join(", and "))
}

fn sensitivity(coin: &Coin) -> String {
    number(coin.results.cases.first().map_or(f64::NAN, |case| case.analysis.sensitivity))
}
