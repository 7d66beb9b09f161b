//! The networks that a report draws.

use std::ptr;

use pfd_core::Sensitivities;
use pfd_graph::Weights;

use crate::{NetworkView, Results};

/// Beyond these a drawing shows nothing.
const MOST_AGENTS: usize = 500;
const MOST_EDGES: usize = 5000;

/// The first few different networks among the cases, with the sensitivities where they are known.
pub(crate) fn network_views(cases: &[(&Weights, Option<&Sensitivities>)]) -> Vec<NetworkView> {
    let mut views: Vec<NetworkView> = Vec::new();
    for (case, &(weights, sensitivities)) in cases.iter().enumerate() {
        let known = views.iter().any(|view| ptr::eq(cases[view.case].0, weights));
        if known || weights.agents() > MOST_AGENTS || views.len() == Results::MOST_NETWORKS {
            continue;
        }
        let later = |i: u32| {
            weights.row(i as usize).0.iter().filter(move |&&j| j > i).map(move |&j| (i, j))
        };
        let edges: Vec<_> = (0..weights.agents() as u32).flat_map(later).collect();
        if edges.len() <= MOST_EDGES && views.iter().all(|view| view.edges != edges) {
            let of_agent = |agent: usize| Some(sensitivities?.each()[agent]);
            let sensitivities = (0..weights.agents()).map(of_agent).collect();
            views.push(NetworkView { case, edges, sensitivities });
        }
    }
    views
}
