//! From a world's points to a model of it, and from that to the verdicts in each setting.

use faer::Mat;
use pfd_algo::Step;
use pfd_core::{Error, Problem, Sensitivities};

use super::Subject;
use super::figures;
use super::linear::margin;
use super::model::Model;
use super::points::{Points, Rated};
use super::sampler::Sampler;
use super::tangent::{Tangent, covariance};
use super::way::{Curvature, Pace};
use crate::{Analysis, Caveat, Depth, Limit, Setting, Verdict, Warning};

/// The analysis of each setting, from one set of probes. Its steps are the same at every `depth`.
pub fn analyze(
    subject: &Subject,
    settings: &[Setting],
    depth: Depth,
) -> Result<Vec<Analysis>, Error> {
    subject.check()?;
    for setting in settings {
        Error::check_length("the network", setting.weights.agents(), subject.world.agents())?;
    }
    let mut subject = subject.clone();
    subject.bounds.project(&mut subject.start);
    let sampler = &Sampler::new(&subject);
    let mut points = Points::of(sampler)?;
    // Those that do not seek the optimum are judged without it, whichever others there are.
    let mut analyses = vec![None; settings.len()];
    if depth == Depth::BeforeRun {
        let is_done = |analysis: &Analysis| {
            analysis.algorithms.iter().all(|verdict| verdict.limit != Limit::Optimum)
        };
        let judged = Judge::new(sampler, &points)?.analyses(settings, depth);
        analyses = judged.into_iter().map(|analysis| Some(analysis).filter(is_done)).collect();
    }
    let open = settings.iter().zip(&analyses).filter(|(_, analysis)| analysis.is_none());
    let open = Vec::from_iter(open.map(|(setting, _)| setting.clone()));
    let mut late = Vec::new().into_iter();
    if !open.is_empty() {
        points.find_optimum()?;
        late = Judge::new(sampler, &points)?.analyses(&open, depth).into_iter();
    }
    Ok(analyses.into_iter().filter_map(|analysis| analysis.or_else(|| late.next())).collect())
}

struct Judge<'a> {
    sampler: &'a Sampler<'a>,
    points: &'a Points<'a>,
    model: Model,
    /// Whether the model's static point is the world's, and no mere stand-in.
    knows_static_point: bool,
    /// The model has no εᵢ that could be scaled.
    no_sensitivities: Sensitivities,
}

impl<'a> Judge<'a> {
    fn new(sampler: &'a Sampler<'a>, points: &'a Points<'a>) -> Result<Self, Error> {
        let (Subject { bounds, start, agent_weights, .. }, d) =
            (sampler.subject, sampler.dimension);
        let layout = points.layout();
        let (values, draws, slopes) = &points.at_start;
        let mut curvature = Curvature::of(slopes, layout);
        let (reacting, pace, covariance) = match &points.root {
            Some(Rated { fit, .. }) => {
                let (tangent, mut pace) = (Tangent::at_root(fit, *bounds), Pace::default());

                if points.path.guess().is_some() {
                    curvature.steady = curvature.steady.max(points.path.steepest_slope());
                    pace = Pace::along(&points.path, &tangent, fit.reach());
                }
                curvature = Curvature::of(&fit.slopes, layout).with_way(curvature);
                (tangent, pace, covariance(&fit.values, fit.draws, layout))
            }
            // Without slope the tangent has no root that the world lacks.
            None => {
                let tangent = Tangent::new(start, layout, &values.mean(), &slopes.each.mean());
                let gradient = tangent.mean.gradient.clone();
                let level = tangent.with_mean(&gradient, &Mat::zeros(d, d));
                (level, Pace::default(), covariance(values, *draws, layout))
            }
        };
        let heaviest = agent_weights.iter().copied().flatten().copied().fold(1.0, f64::max);
        curvature = Curvature {
            steady: heaviest * curvature.steady,
            per_sample: heaviest * curvature.per_sample,
        };
        let minimum = |point: &Option<Rated>| {
            let fit = &point.as_ref()?.fit;
            let tangent = Tangent::at_root(fit, *bounds);
            (margin(&tangent.mean.hessian, &fit.pinned)? > 0.0).then_some(tangent)
        };
        let (unreactive, risk) = (minimum(&points.unreactive), minimum(&points.optimum));
        let knows_static_point = unreactive.is_some();
        let stand_in = || {
            let size = if curvature.steady > 0.0 { curvature.steady } else { 1.0 };
            Tangent::isotropic(&reacting.theta, sampler.agents, size)
        };
        let unreactive = unreactive.unwrap_or_else(stand_in);
        let model =
            Model { reacting, pace, unreactive, risk, curvature, covariance: Some(covariance) };
        let no_sensitivities = Sensitivities::new(vec![0.0; sampler.agents])?;
        Ok(Self { sampler, points, model, knows_static_point, no_sensitivities })
    }

    /// What the usual analysis says of the model.
    fn of_model(&self, settings: &[Setting], depth: Depth) -> Vec<Analysis> {
        let Subject { bounds, start, agent_weights, .. } = self.sampler.subject;
        let mut subject = crate::Subject::new(&self.model, &self.no_sensitivities);
        (subject.bounds, subject.start, subject.agent_weights) =
            (*bounds, start.clone(), *agent_weights);
        subject.pass_work = (self.model.agents() * 100 + 4 * start.len().pow(2)) as f64;
        subject.knows_curvature_on_the_way = true;
        crate::analyze(&subject, settings, depth)
    }

    fn analyses(&self, settings: &[Setting], depth: Depth) -> Vec<Analysis> {
        let settings =
            Vec::from_iter(settings.iter().map(|setting| self.with_usable_pilots(setting)));
        let complete = |(setting, modelled): (&Setting, Analysis)| {
            let mut analysis = figures::of(self.points, setting, modelled);
            analysis.samples_spent = Some(self.sampler.samples());
            self.doubt_steps_near_critical(setting, &mut analysis);
            let mut verdicts = std::mem::take(&mut analysis.algorithms);
            verdicts.iter_mut().for_each(|verdict| self.qualify(verdict, &analysis));
            Analysis { algorithms: verdicts, ..analysis }
        };
        settings.iter().zip(self.of_model(&settings, depth)).map(complete).collect()
    }

    /// A pilot is judged by how near it comes to the model's limit, which must be where the world leads.
    fn with_usable_pilots<'s>(&self, setting: &Setting<'s>) -> Setting<'s> {
        let mut setting = setting.clone();
        if self.points.root.is_none() || self.points.is_left_to_chance {
            setting.reference = None;
            setting.algorithms.iter_mut().for_each(|algorithm| algorithm.pilot = None);
        }
        setting
    }

    /// Leaves undecided the verdicts that change if a constant step is off by as much as the slopes may be.
    fn doubt_steps_near_critical(&self, setting: &Setting, analysis: &mut Analysis) {
        let is_constant = |step: Option<Step>| matches!(step, Some(Step::Constant(_)));
        let share = figures::share_off(analysis, "critical_step", analysis.critical_step)
            .or_else(|| figures::share_off(analysis, "flow_margin", analysis.flow_margin));
        let Some(share) = share.filter(|_| setting.algorithms.iter().any(|a| is_constant(a.step)))
        else {
            return;
        };
        let scaled = [1.0 + share, (1.0 - share).max(0.01)].map(|factor| {
            let mut setting = setting.clone();
            setting.reference = None;
            for algorithm in &mut setting.algorithms {
                algorithm.pilot = None;
                if let Some(Step::Constant(step)) = &mut algorithm.step {
                    *step *= factor;
                }
            }
            setting
        });
        let [larger, smaller] = &self.of_model(&scaled, Depth::BeforeRun)[..] else { return };
        for (k, verdict) in analysis.algorithms.iter_mut().enumerate() {
            let ends = [larger, smaller].map(|end| end.algorithms[k].expected_to_settle);
            if ends == [Some(false), Some(true)] {
                verdict.expected_to_settle = None;
            }
        }
    }

    /// Takes from a `verdict` on the model what the samples do not bear out.
    fn qualify(&self, verdict: &mut Verdict, analysis: &Analysis) {
        // The slopes were measured at the stable point, which may be far from a skewed limit.
        if verdict.caveats.contains(&Caveat::Skewed) {
            return verdict.withdraw();
        }
        let (is_retraining, settles) = (verdict.step.is_none(), self.points.settles());
        let is_borne_out = match verdict.limit {
            Limit::StaticPoint => self.knows_static_point,
            Limit::Optimum => self.model.risk.is_some(),
            Limit::StablePoint if is_retraining => {
                let share =
                    figures::share_off(analysis, "retraining_radius", analysis.retraining_radius);
                let is_near_one =
                    |radius: f64| (radius - 1.0).abs() <= radius * share.unwrap_or(0.0);
                self.points.root.is_some() && !verdict.retraining_radius.is_some_and(is_near_one)
            }
            Limit::StablePoint => settles.is_some(),
            // Agents who learn alone end far from where the slopes were measured, unless they are alike.
            Limit::Equilibrium => self.sampler.agents == 1 && settles.is_some(),
        };
        let follows_flow = verdict.limit == Limit::StablePoint
            && !is_retraining
            && !verdict.caveats.contains(&Caveat::RescaledGradients);
        if !is_borne_out || follows_flow && self.points.root.is_none() {
            verdict.expected_to_settle = settles.filter(|settles| follows_flow && !settles);
            (verdict.limit_theta, verdict.network_dominates_until) = (None, None);
            verdict.retraining_radius.take_if(|_| self.points.root.is_none());
            verdict.warnings.retain(|warning| {
                !matches!(warning, Warning::TooShort { .. } | Warning::TooNoisy { .. })
            });
        }
        let may_stray = follows_flow
            && self.points.is_left_to_chance
            && verdict.expected_to_settle == Some(true);
        verdict.warnings.extend(may_stray.then_some(Warning::MayEndElsewhere));
    }
}
