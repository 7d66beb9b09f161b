//! How strongly populations react, and what Proposition 1 of the paper makes of it.

use crate::Error;

/// Each agent's εᵢ, with W₁(Dᵢ(θ), Dᵢ(θ′)) ≤ εᵢ‖θ − θ′‖.
#[derive(Clone, Debug, PartialEq)]
pub struct Sensitivities {
    each: Vec<f64>,
    /// Kept as given: recomputed, an average of exactly μ/L could round to either side of it.
    average: f64,
}

impl Sensitivities {
    /// One εᵢ per agent.
    pub fn new(each: Vec<f64>) -> Result<Self, Error> {
        Error::check("the number of agents", each.len() as f64, !each.is_empty(), "at least 1")?;
        for &epsilon in &each {
            Error::check("sensitivity", epsilon, epsilon >= 0.0, "at least 0")?;
        }
        Ok(Self { average: each.iter().sum::<f64>() / each.len() as f64, each })
    }

    /// εᵢ = average·(1 + spread·uᵢ), with u running evenly from −1 to 1 over the agents.
    pub fn spread(average: f64, spread: f64, agents: usize) -> Result<Self, Error> {
        Error::check("sensitivity", average, average >= 0.0, "at least 0")?;
        Error::check("spread", spread, (0.0..=1.0).contains(&spread), "from 0 to 1")?;
        let u =
            |i: usize| if agents > 1 { 2.0 * i as f64 / (agents - 1) as f64 - 1.0 } else { 0.0 };
        Ok(Self {
            average,
            ..Self::new((0..agents).map(|i| average * (1.0 + spread * u(i))).collect())?
        })
    }

    /// Every εᵢ.
    pub fn each(&self) -> &[f64] {
        &self.each
    }

    /// ε_avg.
    pub fn average(&self) -> f64 {
        self.average
    }

    /// Applies Proposition 1.
    pub fn certify(&self, constants: Constants) -> Certificate {
        let threshold = constants.strong_convexity / constants.smoothness;
        // An average that is below μ/L by rounding alone is no certificate.
        let below = |epsilon: f64| epsilon < threshold * (1.0 - 1e-12);
        Certificate {
            threshold,
            certified: below(self.average),
            uncertified_alone: (0..self.each.len()).filter(|&i| !below(self.each[i])).collect(),
            certified_as_competitors: below(crate::vector::norm(&self.each)),
        }
    }
}

/// The constants of a loss that theorems need.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Constants {
    /// μ, the strong convexity of f in θ.
    pub strong_convexity: f64,
    /// L, the Lipschitz constant of ∇ℓ in θ and in z.
    pub smoothness: f64,
    /// Those of ℓ itself, where it has any.
    pub lipschitz: Option<Lipschitz>,
}

/// How fast ℓ can change.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lipschitz {
    /// L_z.
    pub in_sample: f64,
    /// L_θ.
    pub in_decision: f64,
}

/// How far the stable point can be from the optimum (Perdomo and others, 2020).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct OptimalityBounds {
    /// ‖θ_PO − θ_PS‖ ≤ 2L_z·ε/μ.
    pub distance: f64,
    /// The risks differ by at most 2L_z·ε(L_θ + L_z·ε)/μ.
    pub risk: f64,
}

impl Constants {
    /// The bounds at ε_avg = `sensitivity`, if the loss is strongly convex and Lipschitz.
    pub fn optimality_bounds(&self, sensitivity: f64) -> Option<OptimalityBounds> {
        let Lipschitz { in_sample, in_decision } = self.lipschitz?;
        let distance = 2.0 * in_sample * sensitivity / self.strong_convexity;
        distance.is_finite().then_some(OptimalityBounds {
            distance,
            risk: distance * (in_decision + in_sample * sensitivity),
        })
    }
}

/// The outcome of Proposition 1. A failed test means "not certified", never "unstable".
#[derive(Clone, Debug, PartialEq)]
pub struct Certificate {
    /// μ/L.
    pub threshold: f64,
    /// Whether ε_avg < μ/L, so that retraining contracts and θ_PS is unique.
    pub certified: bool,
    /// The agents with εᵢ ≥ μ/L, who might be unstable without the others.
    pub uncertified_alone: Vec<usize>,
    /// Whether Σεᵢ² < μ²/L², which Narang and others need for competing players.
    pub certified_as_competitors: bool,
}
