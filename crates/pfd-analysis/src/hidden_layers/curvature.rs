//! The steps that the curvature at the start bears.

use std::sync::OnceLock;

use pfd_core::vector::{add_scaled, norm, scaled};
use pfd_core::{At, Operator};
use pfd_graph::Spectrum;

use crate::Subject;
use crate::method::Steps;

/// The products of a power iteration. Pilots correct a far larger error than these leave.
const PRODUCTS: usize = 6;
/// The width of a difference, as a share of θ's size. A narrow one would jump at the kink of a ReLU.
const WIDTH: f64 = 0.01;

pub(super) struct AtStart<'a> {
    pub subject: &'a Subject<'a>,
    pub spectrum: Spectrum,
    /// It is the same in all settings.
    pub curvature: &'a OnceLock<f64>,
}

impl AtStart<'_> {
    /// About the larger spectral radius of H and of H + B, times the heaviest agent's weight.
    fn curvature(&self) -> f64 {
        *self.curvature.get_or_init(|| {
            let reacts = self.subject.sensitivities.average() > 0.0;
            let of_field = if reacts { self.spectral_radius(true) } else { 0.0 };
            let found = self.spectral_radius(false).max(of_field);
            self.subject.heaviest_agent() * if found.is_normal() { found } else { 1.0 }
        })
    }

    fn spectral_radius(&self, users_follow: bool) -> f64 {
        let Subject { problem, start, .. } = self.subject;
        let (at_start, width) = (problem.field(start), WIDTH * norm(start).max(1.0));
        let mut image = Operator::probe(start.len(), 0);
        for _ in 0..PRODUCTS {
            let mut moved = start.clone();
            add_scaled(&mut moved, width / norm(&image).max(f64::MIN_POSITIVE.sqrt()), &image);
            let deployed = if users_follow { &moved } else { start };
            image = problem.gradient_at(&At::new(0..problem.agents(), &moved, deployed, 1.0));
            add_scaled(&mut image, -1.0, &at_start);
            image = scaled(width.recip(), &image);
        }
        norm(&image)
    }
}

impl Steps for AtStart<'_> {
    fn network_step(&self) -> f64 {
        (1.0 + self.spectrum.smallest).max(1e-3) / self.curvature()
    }

    fn slowed_network_step(&self, _: f64) -> f64 {
        self.network_step()
    }

    fn centralized_step(&self) -> f64 {
        2.0 / self.curvature()
    }

    fn batch_curvature(&self, _: f64) -> f64 {
        self.curvature()
    }
}
