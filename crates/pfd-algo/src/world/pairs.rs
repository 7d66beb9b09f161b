//! All agents' perturbed deployments in one iteration.

use pfd_core::Rows;
use pfd_core::random::Key;

use crate::Round;
use crate::gradient::Perturbation;

/// θᵢ + δuᵢ and θᵢ − δuᵢ for every agent.
pub(super) struct Pairs {
    pub radius: f64,
    pub directions: Rows,
    /// The sign, the deployment and the key of its draws.
    pub sides: [(f64, Rows, Key); 2],
}

impl Pairs {
    pub fn new(perturbation: &Perturbation, round: &Round, theta: &Rows) -> Self {
        let (radius, mut directions) = (perturbation.radius(round), theta.zeros_like());
        for (agent, direction) in directions.iter_mut().enumerate() {
            Perturbation::aim(&mut round.key.stream(agent), direction);
        }
        let sides = [(1.0, 1), (-1.0, 2)].map(|(side, index)| {
            let mut deployed = theta.zeros_like();
            for (agent, deployed) in deployed.iter_mut().enumerate() {
                perturbation.place(&theta[agent], side, radius, &directions[agent], deployed);
            }
            (side, deployed, round.key.child(index))
        });
        Self { radius, directions, sides }
    }
}
