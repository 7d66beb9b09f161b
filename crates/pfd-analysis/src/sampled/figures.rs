//! The figures of an analysis, each with its interval.

use pfd_algo::Step;
use pfd_core::vector::squared_distance;

use super::fit::{Fit, GROUPS};
use super::model::Model;
use super::points::{Points, Rated};
use super::replicates::Estimate;
use crate::theory::Linearization;
use crate::{Analysis, Interval, Setting};

/// Beyond this order a critical step is costly, and its jackknife has only four blocks.
const MOST_CHEAP: usize = 100;

/// The analysis of one setting, which takes its steps and verdicts from that of the model.
pub(super) fn of(points: &Points, setting: &Setting, modelled: Analysis) -> Analysis {
    let mut analysis = Analysis {
        estimated: true,
        local: true,
        complete: modelled.complete,
        bounded: modelled.bounded,
        suggested_step: modelled.suggested_step,
        algorithms: modelled.algorithms,
        greedy_converges: points.settles(),
        ..Analysis::without_verdicts(setting, pfd_core::Bounds::NONE)
    };
    if setting.changes.is_some_and(|changes| changes.has_lasting_outage) {
        analysis.greedy_converges = None;
    }
    analysis.add_points(points);
    analysis.add_risks(points);
    match &points.root {
        Some(root) => analysis.add_tests(&root.fit, setting.inertia),
        None => analysis.add_level_field(points),
    }
    let unskewed = points.stable().filter(|_| modelled.skew.is_none());
    if let Some((stable, step)) = unskewed.zip(modelled.critical_step) {
        analysis.critical_step_is_bound = modelled.critical_step_is_bound;
        let estimate =
            (!modelled.critical_step_is_bound).then(|| critical_step(&stable.fit, setting));
        // Without an interval it is only a bound, or the margin may be 0.
        analysis.critical_step = match estimate {
            Some(estimate) => analysis.number("critical_step", estimate),
            None => Some(step),
        };
    }
    analysis.add_step_interval();
    analysis
}

/// The longer side of the interval of a figure, as a share of its `value`.
pub(super) fn share_off(analysis: &Analysis, name: &str, value: Option<f64>) -> Option<f64> {
    let (Interval::Number([low, high]), value) = (analysis.intervals.get(name)?, value?) else {
        return None;
    };
    crate::finite((high - value).max(value - low) / value.abs())
}

impl Analysis {
    /// Notes the interval, and returns the figure.
    fn number(&mut self, name: &str, estimate: Option<Estimate>) -> Option<f64> {
        let Estimate { value, low, high, .. } = estimate?;
        self.intervals.insert(name.into(), Interval::Number([low, high]));
        Some(value)
    }

    /// Likewise for a θ.
    fn point(&mut self, name: &str, point: Option<&Rated>) -> Option<Vec<f64>> {
        self.intervals.insert(name.into(), Interval::Point(ends(&point?.fit)));
        Some(point?.fit.theta())
    }

    fn add_points(&mut self, points: &Points) {
        self.stable_point = self.point("stable_point", points.stable());
        let repelling = points.root.as_ref().filter(|_| points.stable().is_none());
        self.repelling_point = self.point("repelling_point", repelling);
        self.static_point = self.point("static_point", points.unreactive.as_ref());
        self.optimum = self.point("optimum", points.optimum.as_ref());
        let all = Vec::from_iter(
            points.stable().map(|stable| &stable.fit).into_iter().chain(&points.others),
        );
        self.stable_points = all.iter().map(|fit| fit.theta()).collect();
        if !all.is_empty() {
            let sides = [0, 1].map(|side| all.iter().map(|fit| ends(fit)[side].clone()).collect());
            self.intervals.insert("stable_points".into(), Interval::Points(sides));
        }
        let distance = points.stable().zip(points.optimum.as_ref()).map(|(stable, optimum)| {
            let value = squared_distance(&stable.fit.theta(), &optimum.fit.theta()).sqrt();
            let exact = Estimate { value, low: value, high: value, noise: 0.0 };
            exact
                .widened(stable.fit.reach())
                .widened(optimum.fit.reach())
                .clamped(0.0, f64::INFINITY)
        });
        self.distance_to_optimum = self.number("distance_to_optimum", distance);
    }

    fn add_risks(&mut self, points: &Points) {
        let risk = |point: Option<&Rated>| point?.risk;
        self.risk_at_stable_point = self.number("risk_at_stable_point", risk(points.stable()));
        self.risk_without_reaction =
            self.number("risk_without_reaction", risk(points.unreactive.as_ref()));
        // Where the two points coincide, noise must not make the best model the worse one.
        let most = self.risk_at_stable_point.unwrap_or(f64::INFINITY);
        let at_optimum = risk(points.optimum.as_ref()).map(|risk| Estimate {
            value: risk.value.min(most),
            low: risk.low.min(most),
            ..risk
        });
        self.risk_at_optimum = self.number("risk_at_optimum", at_optimum);
    }

    fn add_tests(&mut self, root: &Fit, inertia: f64) {
        self.flow_margin = self.number("flow_margin", root.margin());
        let radius = root.slopes.retraining_radius(root.layout, &root.pinned, inertia);
        self.retraining_radius = self.number("retraining_radius", radius);
        self.retraining_converges = match radius {
            Some(radius) => radius.exceeds(1.0).map(|exceeds| !exceeds),
            None => root.lacks_curvature().then_some(false),
        };
    }

    /// Without a root, a margin says something only if it is 0: that the reaction cancels the curvature.
    fn add_level_field(&mut self, points: &Points) {
        let (slopes, layout) = (&points.at_start.2, points.layout());
        let margin = slopes.margin(layout, &vec![false; layout.dimension]);
        let level = margin.filter(|margin| margin.exceeds(0.0).is_none() && margin.reach() < 1e-6);
        self.flow_margin =
            self.number("flow_margin", level.map(|margin| Estimate { value: 0.0, ..margin }));
    }

    /// a₀ is inversely proportional to the margin, and the first step proportional to the critical one.
    fn add_step_interval(&mut self) {
        let Some(Step::Decaying { a0, a1 }) = self.suggested_step else { return };
        let Some(of_margin) = share_off(self, "flow_margin", self.flow_margin)
            .filter(|&share| share < 1.0 && self.stable_point.is_some())
        else {
            return;
        };
        let of_first = share_off(self, "critical_step", self.critical_step).unwrap_or(of_margin);
        // Both numbers were rounded up to two digits.
        let unit = |value: f64| 10f64.powf(value.log10().floor() - 1.0);
        let low_a0 = (a0 - unit(a0)) / (1.0 + of_margin);
        let high_a0 = a0 / (1.0 - of_margin) + unit(a0);
        let low_a1 = (a1 - unit(a1)) * low_a0 / a0 / (1.0 + of_first);
        let high_a1 = a1 * high_a0 / a0 * (1.0 + of_first) + unit(a1);
        let ends = [(low_a0, low_a1), (high_a0, high_a1)].map(|(a0, a1)| Step::Decaying { a0, a1 });
        self.intervals.insert("suggested_step".into(), Interval::Step(ends));
    }
}

fn ends(fit: &Fit) -> [Vec<f64>; 2] {
    let (low, high) = fit.point.iter().map(|coordinate| (coordinate.low, coordinate.high)).unzip();
    [low, high]
}

fn critical_step(stable: &Fit, setting: &Setting) -> Option<Estimate> {
    let (weights, spectrum) = (setting.weights, &setting.spectrum);
    let of_means = |slopes: &[f64]| {
        let (model, point) = Model::of_slopes(stable.layout, slopes, &stable.pinned)?;
        Some(vec![Linearization::new(&model, &point)?.critical_step(weights, spectrum).ok()?])
    };
    let is_cheap = stable.layout.agents * stable.layout.dimension <= MOST_CHEAP;
    let estimates = stable.slopes.each.estimates(if is_cheap { GROUPS } else { 4 }, of_means)?;
    // The agent whose slopes came out steepest sets the step. The allowance for that bias, which is the
    // excess of the interval's upper side, is itself uncertain, and so counts twice.
    let Estimate { value, low, high, .. } = estimates[0];
    let high = high + ((high - value) - (value - low)).max(0.0);
    Some(Estimate { high, ..estimates[0] }.clamped(0.0, f64::INFINITY))
}
