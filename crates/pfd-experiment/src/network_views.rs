//! The networks that a report draws.

use std::sync::Arc;

use pfd_registry::case::Case;

use crate::results::{NetworkView, Results};

/// Beyond these a drawing shows nothing.
const MOST_AGENTS: usize = 500;
const MOST_EDGES: usize = 5000;

/// The first few different networks among the cases, with the sensitivities where they are known.
pub(crate) fn network_views(cases: &[Case]) -> Vec<NetworkView> {
    let mut views: Vec<NetworkView> = Vec::new();
    for (case, Case { mixing, sensitivities, .. }) in cases.iter().enumerate() {
        let weights = &mixing.weights;
        let known = views.iter().any(|view| Arc::ptr_eq(&cases[view.case].mixing, mixing));
        if known || weights.agents() > MOST_AGENTS || views.len() == Results::MOST_NETWORKS {
            continue;
        }
        let later = |i: u32| {
            weights.row(i as usize).0.iter().filter(move |&&j| j > i).map(move |&j| (i, j))
        };
        let directed = weights.is_directed();
        let edges: Vec<_> = match directed {
            true => weights.arcs().map(|(from, to)| (from as u32, to as u32)).collect(),
            false => (0..weights.agents() as u32).flat_map(later).collect(),
        };
        if edges.len() <= MOST_EDGES && views.iter().all(|view| view.edges != edges) {
            let of_agent = |agent: usize| Some(sensitivities.as_ref()?.each()[agent]);
            let sensitivities = (0..weights.agents()).map(of_agent).collect();
            views.push(NetworkView { case, edges, directed, sensitivities });
        }
    }
    views
}
