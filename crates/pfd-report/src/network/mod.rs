//! The networks of an experiment, with each agent's sensitivity.

mod layout;

use pfd_experiment::{NetworkView, Results};
use rayon::prelude::*;

pub(crate) use self::layout::Position;
use crate::cases;
use crate::figure::sentences;

/// Beyond this many agents, their numbers would only be clutter.
const MOST_NUMBERED: usize = 40;

/// Networks side by side.
#[derive(Debug)]
pub struct NetworkFigure {
    pub(crate) caption: String,
    pub(crate) networks: Vec<Network>,
}

/// A network that has been laid out.
#[derive(Clone, Debug)]
pub(crate) struct Network {
    /// The label of its case; empty outside a sweep.
    pub title: String,
    pub positions: Vec<Position>,
    pub edges: Vec<(usize, usize)>,
    /// Whether each edge leads only from its first agent to its second.
    pub is_directed: bool,
    /// One for each agent, or none if they are not known.
    pub sensitivities: Vec<f64>,
    /// The label of each agent; empty if none is to be shown.
    pub names: Vec<String>,
}

impl NetworkFigure {
    /// The stem of its files.
    pub const NAME: &str = "network";
}

/// The figure, unless every network is too large to draw.
pub(crate) fn figure(results: &Results) -> Option<NetworkFigure> {
    let networks: Vec<Network> =
        results.networks.par_iter().filter_map(|view| Network::new(view, results)).collect();
    if networks.is_empty() {
        return None;
    }
    let caption = sentences([
        (true, "Lines join the agents that mix their decisions."),
        (
            networks.iter().any(|network| network.is_directed),
            "Arrows lead from the sender to the receiver.",
        ),
        (
            networks.iter().any(|network| !network.sensitivities.is_empty()),
            "Colour is each agent's sensitivity εᵢ.",
        ),
        (
            networks.iter().any(|network| !network.names.is_empty()),
            "Agents are labelled where there is room.",
        ),
        (
            results.cases.len() > 1,
            "Each network is drawn once, as it is in the case named above it. Large \
             networks, and any after the sixth, are left out.",
        ),
    ]);
    Some(NetworkFigure { caption, networks })
}

impl Network {
    /// `None` if the view does not fit the results, as in a file that was edited.
    fn new(view: &NetworkView, results: &Results) -> Option<Self> {
        let (case, agents) = (results.cases.get(view.case)?, view.sensitivities.len());
        let edges = view.edges.iter().map(|&(a, b)| (a as usize, b as usize));
        let edges: Vec<_> = edges.filter(|&(a, b)| a.max(b) < agents).collect();
        let mut pairs = Vec::from_iter(edges.iter().map(|&(a, b)| (a.min(b), a.max(b))));
        pairs.sort_unstable();
        pairs.dedup();
        let names = match &case.agent_names[..] {
            [] if agents <= MOST_NUMBERED => (0..agents).map(|agent| agent.to_string()).collect(),
            names => names.to_vec(),
        };
        (agents > 0).then(|| Self {
            title: cases::label(&case.case),
            positions: layout::positions(agents, &pairs),
            edges,
            is_directed: view.directed,
            sensitivities: view
                .sensitivities
                .iter()
                .copied()
                .collect::<Option<_>>()
                .unwrap_or_default(),
            names,
        })
    }
}
