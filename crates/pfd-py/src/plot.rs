//! A panel as JSON, for `pfd._plot` to draw with matplotlib.

use pfd_report::figure::{Axis, Panel, Scale, Series};
use pfd_report::style::{Shape, Stroke, Style};
use serde_json::{Value, json};

pub fn json(panel: &Panel) -> Value {
    let entry = |(label, look): &(String, Style)| json!({ "label": label, "style": style(*look) });
    json!({
        "x": axis(&panel.x),
        "y": axis(&panel.y),
        "series": Vec::from_iter(panel.series.iter().map(series)),
        "legend": Vec::from_iter(panel.legend.iter().map(entry)),
    })
}

fn axis(axis: &Axis) -> Value {
    json!({
        "label": axis.label,
        "formula": axis.formula.map(|formula| formula.latex),
        "scale": if axis.scale == Scale::Log { "log" } else { "linear" },
        "categories": axis.categories,
    })
}

fn series(series: &Series) -> Value {
    let points = series.points.iter().map(|point| {
        let (low, high) = point.band.unzip();
        json!([point.x, point.y, low, high])
    });
    json!({
        "label": series.label,
        "style": style(series.style),
        "points": Vec::from_iter(points),
        "may_overflow": series.may_overflow,
        "error_bars": series.error_bars,
    })
}

fn style(Style { colour, stroke, mark }: Style) -> Value {
    let marker = mark.map(|mark| match mark.shape {
        Shape::Square => "s",
        Shape::Up => "^",
        Shape::Diamond => "D",
        Shape::Down => "v",
        Shape::Star => "*",
        Shape::Right => ">",
    });
    json!({
        "colour": colour.to_string(),
        "dashes": stroke.is_line().then(|| stroke.dashes()),
        "marker": if stroke == Stroke::Crosses { Some("x") } else { marker },
        "is_filled": mark.is_none_or(|mark| mark.is_filled),
    })
}
