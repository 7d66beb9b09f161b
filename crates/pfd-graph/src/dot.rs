//! Export to Graphviz.

use crate::{Network, Weights};

impl Network {
    /// The network in the DOT language. Nodes are the agents' numbers, labelled with their names,
    /// and edges are labelled with the weights that their receivers give them.
    pub fn to_dot(&self, weights: &Weights) -> String {
        let nodes = (0..self.nodes())
            .map(|agent| format!("    {agent} [label=\"{}\"]\n", escaped(&self.name(agent))));
        let (kind, mark, links) = match weights.is_directed() {
            true => ("digraph", "->", Vec::from_iter(weights.arcs())),
            false => ("graph", "--", Vec::from_iter(self.endpoints())),
        };
        let edges = links.into_iter().map(|(from, to)| {
            // Single precision is as many digits as a drawing has room for.
            format!("    {from} {mark} {to} [label=\"{}\"]\n", weights.get(to, from) as f32)
        });
        format!("{kind} {{\n{}}}\n", nodes.chain(edges).collect::<String>())
    }
}

/// Within quotes, Graphviz still expands backslash codes such as `\N`, and HTML entities.
fn escaped(name: &str) -> String {
    name.replace('\\', r"\\")
        .replace('"', "\\\"")
        .replace('&', "&amp;")
        .replace(char::is_control, " ")
}
