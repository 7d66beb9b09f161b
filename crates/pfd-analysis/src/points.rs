//! The stable, static and optimal points of a case, and the tests at them.

use std::sync::{Arc, OnceLock};

use pfd_core::solve::{self, StablePoint};
use pfd_core::vector::{norm, squared_distance};
use pfd_core::{At, Bounds, Sensitivities};

use crate::analysis::MOST_LISTED;
use crate::flow::{BUDGET, Basins, Course, Flow, is_same_point};
use crate::{Analysis, Depth, Limit, Setting, Subject, finite};

/// The ε_avg up to which the critical one is looked for, unless the case's own is larger.
const MOST_SENSITIVITY: f64 = 1000.0;

/// What all settings of one problem share. The costly points are found when one first needs them.
pub(crate) struct Points<'a> {
    subject: &'a Subject<'a>,
    depth: Depth,
    /// The static point, with the tests of a world in which nobody reacts.
    pub unreactive: Option<StablePoint>,
    /// The root of g that the start leads to or, failing that, the one that grows out of the static point.
    pub root: Option<StablePoint>,
    /// The flow of greedy deployment.
    pub basins: Arc<Basins>,
    optimum: OnceLock<Option<Vec<f64>>>,
    critical_sensitivity: OnceLock<Option<f64>>,
}

impl<'a> Points<'a> {
    pub fn of(subject: &'a Subject<'a>, depth: Depth) -> Self {
        let Subject { problem, bounds, .. } = *subject;
        // Where a table's loss is flat in some direction, no point is singled out, and nothing can be tested.
        let unreactive = subject
            .search(|problem| solve::unreactive_point(problem, bounds))
            .filter(|point| point.attracts() || problem.affine().is_some());
        let (root, basins) =
            unreactive.as_ref().map(|point| roots(subject, &point.theta)).unwrap_or_default();
        Self {
            subject,
            depth,
            unreactive,
            root,
            basins: basins.into(),
            optimum: OnceLock::new(),
            critical_sensitivity: OnceLock::new(),
        }
    }

    /// All of a setting's analysis that does not depend on its steps.
    pub fn analysis(&self, setting: &Setting, needs_optimum: bool) -> Analysis {
        let (subject, problem) = (self.subject, self.subject.problem);
        let mut analysis = Analysis {
            own_world: false,
            complete: self.depth == Depth::Full,
            local: problem.affine().is_none(),
            static_point: self.unreactive.as_ref().map(|point| point.theta.clone()),
            sensitivity: subject.sensitivities.average(),
            ..Analysis::without_verdicts(setting, subject.bounds)
        };
        analysis.stable_points.clone_from(&self.basins.attractors);
        let escapes = self.basins.escapes();
        analysis
            .test_root(subject, self.root.as_ref().filter(|root| !(escapes && root.attracts())));
        analysis.greedy_converges = analysis.greedy_converges.or(escapes.then_some(false));
        let is_cheap = !analysis.local && problem.dimension() <= 100;
        // Of a problem as a network weighs it, only the limits are reported.
        let is_reported = subject.unweighted.is_none();
        let wants_optimum = is_reported && (analysis.complete || is_cheap) || needs_optimum;
        if self.unreactive.is_some() && wants_optimum {
            analysis.find_optimum(subject, &self.optimum);
        }
        analysis.risk_without_reaction = analysis.static_point.as_ref().and_then(|theta| {
            finite(problem.loss_at(&At::new(0..problem.agents(), theta, theta, 0.0)))
        });
        analysis.apply_theorems(subject, setting);
        if self.unreactive.is_some() && is_reported && analysis.complete && setting.inertia == 0.0 {
            analysis.critical_sensitivity =
                *self.critical_sensitivity.get_or_init(|| critical_sensitivity(subject));
        }
        analysis
    }
}

impl Analysis {
    fn test_root(&mut self, subject: &Subject, root: Option<&StablePoint>) {
        let problem = subject.problem;
        if let Some(root) = root {
            *(if root.attracts() { &mut self.stable_point } else { &mut self.repelling_point }) =
                Some(root.theta.clone());
            self.risk_at_stable_point =
                self.stable_point.as_ref().and_then(|theta| finite(problem.risk(theta)));

            (self.flow_margin, self.greedy_converges) =
                (finite(root.flow_margin), Some(root.attracts()));
        } else if let Some(affine) = problem.affine() {
            // An affine field has the same tests everywhere. For any other, a failed search proves nothing.
            let feedback = affine.mean_feedback();
            (self.retraining_radius, self.retraining_converges) =
                (finite(feedback.abs() / affine.hessian), Some(false));
            (self.flow_margin, self.greedy_converges) = (
                Some(affine.hessian + feedback)
                    .map(|margin| if margin.abs() < 1e-12 { 0.0 } else { margin }),
                Some(false),
            );
        }
    }

    fn find_optimum(&mut self, subject: &Subject, found: &OnceLock<Option<Vec<f64>>>) {
        let problem = subject.problem;
        let hints: Vec<&[f64]> =
            self.stable_point.iter().chain(&self.static_point).map(Vec::as_slice).collect();
        self.optimum =
            found.get_or_init(|| solve::optimum(problem, subject.bounds, &hints).ok()).clone();
        self.risk_at_optimum = self.optimum.as_ref().and_then(|theta| finite(problem.risk(theta)));
        let both = self.optimum.as_ref().zip(self.stable_point.as_ref());
        self.distance_to_optimum =
            both.and_then(|(optimum, stable)| finite(squared_distance(optimum, stable).sqrt()));
    }

    fn apply_theorems(&mut self, subject: &Subject, setting: &Setting) {
        let problem = subject.problem;
        let radius = self.radius(subject.bounds, problem.dimension());
        let constants = problem.constants(radius);
        let certificate = subject.sensitivities.certify(constants);
        (self.strong_convexity, self.smoothness) =
            (constants.strong_convexity, finite(constants.smoothness));
        self.constants_radius = constants.lipschitz.and(finite(radius));
        self.certified = certificate.certified;
        let row_norm = |agent| setting.exposure.map_or(1.0, |exposure| exposure.row_norm(agent));
        let exposed = subject.sensitivities.each().iter().enumerate().map(|(i, e)| e * row_norm(i));
        self.certified_as_competitors = Sensitivities::new(exposed.collect())
            .is_ok_and(|exposed| exposed.certify(constants).certified_as_competitors);
        self.uncertified_alone_count = certificate.uncertified_alone.len();
        self.uncertified_alone =
            certificate.uncertified_alone.into_iter().take(MOST_LISTED).collect();
        if let Some(bounds) = constants
            .optimality_bounds(self.sensitivity)
            .filter(|_| self.distance_to_optimum.is_some())
        {
            (self.distance_bound, self.risk_bound) = (finite(bounds.distance), finite(bounds.risk));
        }
    }

    /// Of the ball that holds the bounds or, without them, the points found.
    fn radius(&self, bounds: Bounds, dimension: usize) -> f64 {
        let points = [&self.stable_point, &self.static_point, &self.optimum];
        let of_points =
            || points.into_iter().flatten().map(|point| norm(point)).fold(0.0, f64::max);
        finite(bounds.lower().abs().max(bounds.upper().abs()) * (dimension as f64).sqrt())
            .unwrap_or_else(of_points)
    }
}

/// The root of g that concerns this case, and the flow that decides which it is.
fn roots(subject: &Subject, static_point: &[f64]) -> (Option<StablePoint>, Basins) {
    let (problem, bounds) = (subject.problem, subject.bounds);
    let followed =
        subject.search(|problem| solve::stable_point_from(problem, bounds, static_point.to_vec()));
    let hints = Vec::from_iter(followed.iter().map(|root| &root.theta[..]).chain([static_point]));
    let flow = Flow::new(subject, Limit::StablePoint, None, hints.iter().copied());
    let attracting = followed.clone().filter(StablePoint::attracts);
    // Where nothing else is found, more time is well spent.
    let budget = if attracting.is_some() { BUDGET } else { 10.0 * BUDGET };
    let course = (flow.work() <= budget).then(|| flow.course_from(&subject.start));
    let is_new =
        |limit: &Vec<f64>| attracting.as_ref().is_none_or(|old| !is_same_point(&old.theta, limit));
    let reached = course.as_ref().and_then(Course::limit).filter(is_new);
    let reached = reached.and_then(|limit| solve::stable_point_near(problem, bounds, &limit).ok());
    let reached = reached.filter(StablePoint::attracts);

    let mut attractors =
        Vec::from_iter(reached.iter().chain(&attracting).map(|root| root.theta.clone()));
    let is_contracting =
        problem.affine().is_some_and(|affine| affine.hessian + affine.mean_feedback() > 0.0);
    let mut has_escape = false;
    if !is_contracting && subject.sensitivities.average() > 0.0 {
        (attractors, has_escape) = flow.attractors(attractors, &hints, BUDGET);
    }
    let approach = |root: &StablePoint| flow.approach(&root.theta, finite(root.flow_margin));
    let course = course.or_else(|| approach(attracting.as_ref()?));
    let basins = Basins { course, attractors, has_escape, size: flow.size };
    (reached.or(followed), basins)
}

/// The stable point that a run has reached, or was heading for, when θ̄ came to `theta`. It need not be
/// among the [`Analysis::stable_points`], which are only those that were found beforehand.
pub fn reached_point(
    subject: Option<&Subject>,
    analysis: &Analysis,
    theta: &[f64],
) -> Option<Vec<f64>> {
    let known = || analysis.stable_point.iter().chain(&analysis.stable_points);
    let distance = |point: &[f64]| squared_distance(point, theta).sqrt();
    let nearest = known().min_by(|a, b| distance(a).total_cmp(&distance(b)))?;
    let flow = subject.map(|subject| Flow::new(subject, Limit::StablePoint, None, [&nearest[..]]));
    let is_far = distance(nearest) > 0.1 * norm(nearest) && norm(theta).is_finite();
    let limit = flow
        .filter(|flow| is_far && flow.work() <= BUDGET)
        .and_then(|flow| flow.course_from(theta).limit());
    let listed = |limit: Vec<f64>| {
        known().find(|point| is_same_point(point, &limit)).cloned().unwrap_or(limit)
    };
    Some(limit.map_or_else(|| nearest.clone(), listed))
}

/// Scales all εᵢ together.
fn critical_sensitivity(subject: &Subject) -> Option<f64> {
    let own = Some((subject.problem, subject.sensitivities.average()));
    let (problem, average) = own.filter(|&(_, average)| average > 0.0).or(subject.reacting)?;
    let most = (MOST_SENSITIVITY / average).max(1.0);
    Some(solve::critical_share(problem, subject.bounds, most).ok()?? * average)
}
