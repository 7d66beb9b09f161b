//! Repeated retraining.

use pfd_core::{Bounds, Expectations, Rows, solve};

use crate::deployment::Inertia;
use crate::{Costs, Error, Method};

/// θ ← M(θ): all agents deploy one model, and refit it exactly on the data that it caused.
#[derive(Debug)]
pub struct Retraining<'a> {
    problem: &'a dyn Expectations,
    bounds: Bounds,
    damping: f64,
    inertia: Inertia,
    is_local: bool,
    theta: Rows,
    /// What the users react to.
    seen: Rows,
}

impl<'a> Retraining<'a> {
    /// Starts from `start`, clipped to the bounds.
    pub fn new(
        problem: &'a dyn Expectations,
        start: &[f64],
        bounds: Bounds,
    ) -> Result<Self, Error> {
        pfd_core::Error::check_length("start", start.len(), problem.dimension())?;
        let theta = Rows::from_fn(problem.agents(), start.len(), |_, k| bounds.clip(start[k]));
        Ok(Self {
            problem,
            bounds,
            damping: 0.0,
            is_local: false,
            inertia: Inertia::new(0.0)?,
            seen: Rows::repeat(&theta[0], 1),
            theta,
        })
    }

    /// Adds (`damping`/2)‖φ − θ‖² to each fit, which shortens the moves and keeps the fixed point.
    pub fn damping(self, damping: f64) -> Result<Self, Error> {
        pfd_core::Error::check("damping", damping, damping >= 0.0, "at least 0")?;
        Ok(Self { damping, ..self })
    }

    /// Fits by [`solve::refit_locally`], for a model that has no single minimum to solve for.
    pub fn local(self) -> Self {
        Self { is_local: true, ..self }
    }

    /// Lets users adjust only part of the way in each round.
    pub fn inertia(self, inertia: Inertia) -> Self {
        Self { inertia, ..self }
    }
}

impl Method for Retraining<'_> {
    fn step(&mut self, _: u64) -> Result<Costs, Error> {
        self.inertia.follow(&self.theta[0], &mut self.seen[0]);
        let refit = if self.is_local { solve::refit_locally } else { solve::refit };
        let next = refit(self.problem, &self.seen[0], &self.theta[0], self.damping, self.bounds)?;
        self.theta.iter_mut().for_each(|theta| theta.copy_from_slice(&next));
        Ok(Costs { deployments: self.theta.len() as u64, ..Costs::default() })
    }

    fn decisions(&self) -> &Rows {
        &self.theta
    }

    fn state(&mut self) -> Vec<&mut Rows> {
        vec![&mut self.theta, &mut self.seen]
    }
}
