//! The networks that a report draws.

use std::sync::Arc;

use super::System;
use crate::NetworkView;

/// Beyond these a drawing shows nothing.
const MOST_AGENTS: usize = 500;
const MOST_EDGES: usize = 5000;
const MOST_NETWORKS: usize = 6;

/// The first few different networks among the cases.
pub(crate) fn network_views(systems: &[System]) -> Vec<NetworkView> {
    let mut views: Vec<NetworkView> = Vec::new();
    for (case, system) in systems.iter().enumerate() {
        let weights = &system.mixing.weights;
        let known =
            views.iter().any(|view| Arc::ptr_eq(&systems[view.case].mixing, &system.mixing));
        if known || weights.agents() > MOST_AGENTS || views.len() == MOST_NETWORKS {
            continue;
        }
        let later = |i: u32| {
            weights.row(i as usize).0.iter().filter(move |&&j| j > i).map(move |&j| (i, j))
        };
        let edges: Vec<_> = (0..weights.agents() as u32).flat_map(later).collect();
        if edges.len() <= MOST_EDGES && views.iter().all(|view| view.edges != edges) {
            views.push(NetworkView {
                case,
                edges,
                sensitivities: system.sensitivities.each().to_vec(),
            });
        }
    }
    views
}
