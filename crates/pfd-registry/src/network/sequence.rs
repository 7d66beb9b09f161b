//! The graphs that take turns, with their weights.

use std::collections::HashSet;

use pfd_graph::{Matrix, Network, Rule, Spectrum, Topology, Weighting, Weights};

use super::changes::Schedule;
use super::settings::NetworkSettings;
use crate::agents::Agents;
use crate::error::Error;

const KEY: &str = "network.sequence";

type Edges = Vec<(usize, usize)>;

/// The weights of each round; none unless graphs take turns. Those of all rounds together replace `weights`.
pub(super) fn rounds(
    settings: &NetworkSettings,
    network: &Network,
    agents: &Agents,
    weights: &mut Weights,
) -> Result<Vec<Weights>, Error> {
    let is_directed = settings.is_directed;
    let graphs: Vec<Edges> = match &settings.changes.schedule {
        Schedule::Always | Schedule::Gossip => return Ok(Vec::new()),
        Schedule::OnePeer(_) => {
            let rounds = Topology::OnePeer.rounds(network.nodes())?;
            let rounds = rounds.iter().map(|round| Weights::new(round, Rule::default()));
            return Ok(rounds.collect::<Result<_, _>>()?);
        }
        Schedule::Matrices(matrices) => {
            let refused = |cause| Error::key("network.weights", format!("is refused: {cause}"));
            let rounds = of_matrices(matrices, network).map_err(refused)?;
            *weights = Weights::mean(&rounds);
            return Ok(rounds);
        }
        &Schedule::Dealt(count) => {
            let all: Edges =
                if is_directed { weights.arcs().collect() } else { network.endpoints().collect() };
            (0..count)
                .map(|first| all.iter().copied().skip(first).step_by(count).collect())
                .collect()
        }
        Schedule::Listed(graphs) => {
            let edge = |[from, to]: &[String; 2]| {
                Ok((agents.find_node(KEY, from)?, agents.find_node(KEY, to)?))
            };
            let graphs = graphs.iter().map(|edges| edges.iter().map(edge).collect());
            graphs.collect::<Result<_, Error>>()?
        }
    };
    let union = graphs.concat();
    let of_edges = |edges: &Edges| match is_directed {
        true => Network::from_directed_edges(network.nodes(), edges.iter().copied()),
        false => Network::from_edges(network.nodes(), edges.iter().copied()),
    };
    let named = match (agents.names, is_directed) {
        ([], _) => of_edges(&union)?,
        (names, true) => Network::from_arcs(names.to_vec(), Vec::new(), union.clone())?.directed(),
        (names, false) => Network::from_nodes(names.to_vec(), union.clone())?,
    };
    named.check_connected().map_err(|cause| {
        Error::key(
            KEY,
            format!("must join all agents when its graphs are laid over each other: {cause}"),
        )
    })?;

    let weigh = |edges: &Edges| match settings.blueprint.weighting {
        Weighting::Rule(rule @ (Rule::Metropolis | Rule::LazyMetropolis)) => {
            Ok(Weights::new(&of_edges(edges)?, rule)?)
        }
        // Other rules can make two agents swap their values for ever, or need a connected graph.
        Weighting::Rule(_) => Err(Error::key(
            KEY,
            "needs `network.weights` to be \"metropolis\", \"lazy-metropolis\" or a matrix",
        )),
        _ => part_of(weights, edges, network),
    };
    let rounds: Vec<Weights> = graphs.iter().map(weigh).collect::<Result<_, _>>()?;
    *weights = weigh(&union)?;
    Spectrum::check_sequence(&rounds)
        .map_err(|cause| Error::key(KEY, format!("is refused: {cause}")))?;
    Ok(rounds)
}

fn of_matrices(matrices: &[Matrix], network: &Network) -> Result<Vec<Weights>, pfd_graph::Error> {
    let weigh = |(matrix, number): (&Matrix, usize)| {
        let all = Weights::from_matrix(network, matrix)
            .map_err(|cause| pfd_graph::Error::Round { number, cause: Box::new(cause) })?;
        // An edge of another round carries no message in this one.
        Ok(all.restricted(&|from, to| all.get(to, from) != 0.0))
    };
    let rounds: Vec<Weights> =
        matrices.iter().zip(1..).map(weigh).collect::<Result<_, pfd_graph::Error>>()?;
    Spectrum::check_sequence(&rounds).map(|()| rounds)
}

/// An own matrix with only these `edges`.
fn part_of(weights: &Weights, edges: &Edges, network: &Network) -> Result<Weights, Error> {
    let is_stored =
        |&&(from, to): &&(usize, usize)| weights.row(to).0.binary_search(&(from as u32)).is_ok();
    if let Some(&(from, to)) = edges.iter().find(|edge| !is_stored(edge)) {
        let [from, to] = [from, to].map(|agent| network.name(agent));
        let complaint = format!(
            "has an edge from `{from}` to `{to}`, for which `network.weights` has no weight"
        );
        return Err(Error::key(KEY, complaint));
    }
    let edges: HashSet<_> = edges.iter().collect();
    let has = |from: usize, to: usize| edges.contains(&(from, to));
    Ok(weights.restricted(&|from, to| has(from, to) || !weights.is_directed() && has(to, from)))
}
