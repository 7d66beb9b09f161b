//! The two ways in which a method meets a world of the user's own.

use pfd_algo::{Costs, Simulation, Stepwise};
use pfd_core::Rows;

/// A method at some iteration.
#[derive(Debug)]
pub(super) enum Learner {
    /// It is told one answer an iteration.
    Told(Box<Stepwise>),
    /// It asks the world itself.
    Asking(Paused),
}

/// A simulation between two calls. A live one would borrow from the plan that its run holds.
#[derive(Debug)]
pub(super) struct Paused {
    pub iteration: u64,
    pub costs: Costs,
    pub state: Vec<f64>,
    pub decisions: Rows,
}

impl Paused {
    pub fn of(mut simulation: Simulation) -> Self {
        Self {
            iteration: simulation.iteration(),
            costs: simulation.costs(),
            state: simulation.save(),
            decisions: simulation.decisions().clone(),
        }
    }
}

impl Learner {
    pub fn deployed(&self) -> &Rows {
        match self {
            Self::Told(learner) => learner.deployed(),
            Self::Asking(paused) => &paused.decisions,
        }
    }

    pub fn decisions(&self) -> &Rows {
        match self {
            Self::Told(learner) => learner.decisions(),
            Self::Asking(paused) => &paused.decisions,
        }
    }

    pub fn iteration(&self) -> u64 {
        match self {
            Self::Told(learner) => learner.iteration(),
            Self::Asking(paused) => paused.iteration,
        }
    }

    pub fn costs(&self) -> Costs {
        match self {
            Self::Told(learner) => learner.costs(),
            Self::Asking(paused) => paused.costs,
        }
    }

    pub fn save(&mut self) -> Vec<f64> {
        match self {
            Self::Told(learner) => learner.save(),
            Self::Asking(paused) => paused.state.clone(),
        }
    }
}
