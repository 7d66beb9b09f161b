//! The way of θ̄ from one start, and how fast it is covered.

use pfd_core::vector::{add_scaled, squared_distance};

use super::trajectory::{End, Trajectory};

/// The share of the whole fall in the loss that is too little to wait for.
const NEGLIGIBLE_FALL: f64 = 1e-4;

/// The trajectories of all agents.
#[derive(Clone, Debug)]
pub(crate) struct Course {
    /// One for all agents, or for independent ones perhaps one each.
    pub(super) parts: Vec<Trajectory>,
    pub(super) dimension: usize,
}

impl Course {
    /// Of independent agents, the worst of their ends.
    pub fn end(&self) -> End {
        self.parts.iter().fold(End::Rests(f64::INFINITY), |all, part| match (all, part.end) {
            (End::Rests(margin), End::Rests(own)) => End::Rests(margin.min(own)),
            (End::Escapes, _) | (_, End::Escapes) => End::Escapes,
            _ => End::Unknown,
        })
    }

    /// The mean number of steps in its trajectories.
    pub(super) fn steps(&self) -> f64 {
        self.parts.iter().map(|part| part.points.len() as f64).sum::<f64>()
            / self.parts.len() as f64
    }

    /// The way to the first saddle, if it passes one.
    pub(super) fn up_to_saddle(&self) -> Option<Self> {
        let cut = |part: &Trajectory| match part.saddle {
            Some((points, rate)) => Trajectory {
                points: part.points[..points].to_vec(),
                end: End::Rests(rate),
                saddle: None,
            },
            None => part.clone(),
        };
        let passes_one = self.parts.iter().any(|part| part.saddle.is_some());
        passes_one.then(|| Self { parts: self.parts.iter().map(cut).collect(), ..*self })
    }

    /// θ̄ once it is at rest.
    pub fn limit(&self) -> Option<Vec<f64>> {
        matches!(self.end(), End::Rests(_)).then(|| self.at(f64::INFINITY))
    }

    /// θ̄ when the steps sum to `time`.
    pub fn at(&self, time: f64) -> Vec<f64> {
        let all = Vec::from_iter(self.parts.iter().flat_map(|part| part.at(time)));
        let (mut sum, agents) = (vec![0.0; self.dimension], all.len() / self.dimension);
        all.chunks(self.dimension).for_each(|theta| add_scaled(&mut sum, 1.0, theta));
        sum.iter().map(|sum| sum / agents as f64).collect()
    }

    /// When θ̄ has only this `share` of its way left; `None` if it has no way to go, or no limit.
    pub fn time_to_leave(&self, share: f64) -> Option<f64> {
        let limit = self.limit()?;
        let left = |time: f64| squared_distance(&self.at(time), &limit).sqrt();
        let points = self.parts.iter().flat_map(|part| &part.points);
        let mut times = Vec::from_iter(points.map(|point| point.0));
        times.sort_by(f64::total_cmp);
        let little = share * left(0.0);
        times
            .get(times.partition_point(|&time| left(time) > little))
            .copied()
            .filter(|&time| time > 0.0)
    }

    /// The rate of an exponential approach whose loss falls as soon. It is far above the margin where
    /// the slowest direction changes no prediction, as that of one-hot columns against an intercept.
    pub fn rate_of_loss(&self) -> Option<f64> {
        let time_to_fall = |part: &Trajectory| {
            // Along a gradient flow the loss falls at the rate ‖θ′‖².
            let fall = |[from, to]: &[(f64, Vec<f64>); 2]| {
                (to.0, squared_distance(&from.1, &to.1) / (to.0 - from.0))
            };
            let falls = Vec::from_iter(
                part.points.array_windows().map(fall).filter(|fall| fall.1.is_finite()),
            );
            let mut spare = NEGLIGIBLE_FALL * falls.iter().map(|fall| fall.1).sum::<f64>();
            let last = falls.iter().rev().find(|fall| {
                spare -= fall.1;
                spare < 0.0
            });
            last.map_or(0.0, |fall| fall.0)
        };
        let time = self.parts.iter().map(time_to_fall).fold(0.0, f64::max);
        (time > 0.0).then(|| -NEGLIGIBLE_FALL.ln() / (2.0 * time))
    }
}
