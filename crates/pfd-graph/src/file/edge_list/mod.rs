//! Edge lists: two names a line, and perhaps attributes, which are ignored.

mod layout;

use std::collections::HashSet;

use indexmap::IndexSet;
pub(super) use layout::Layout;

use super::cells::{Arrow, Line, Sheet, number};
use super::spelling;
use super::text::{excerpt, lines};
use crate::network::NamedNodes;
use crate::{Error, FileFault, Network};

/// What the two sides' nodes are called, where their own names do not tell them apart.
const SIDES: [&str; 2] = ["left", "right"];

pub(super) fn parse(text: &str, bipartite: bool, directed: bool) -> Result<Network, Error> {
    let sheet = Sheet::new(text);
    let layout = Layout::of(sheet)?;
    let konect = konect_kind(text);
    // SNAP's files begin `# Directed graph`.
    let says_directed = |line: &str| line.to_lowercase().starts_with("directed");
    let directed = directed && konect != Some("sym")
        || konect == Some("asym")
        || comments(text).any(says_directed);

    let mut named = NamedNodes::default();
    let is_bipartite = bipartite || konect == Some("bip");
    let has_sides = is_bipartite && declare_sides(sheet, &layout, &mut named)?;
    for (line, arrow) in edges(sheet, &layout) {
        let mut ends = layout.ends(&line)?.map(spelling::canonical);
        if has_sides {
            ends = [0, 1].map(|side| format!("{} {}", SIDES[side], ends[side]).into());
        }
        if arrow == Some(Arrow::Left) {
            ends.reverse();
        }
        let is_arc = match arrow {
            Some(arrow) => arrow != Arrow::Both,
            None => layout.says(&line, "directed") || directed && !layout.says(&line, "undirected"),
        };
        named.join(&ends[0], &ends[1], is_arc)?;
    }
    let network = spelling::checked(named, sheet)?;
    match konect_nodes(text) {
        Some(stated) if stated > network.nodes() => {
            Err(FileFault::Count { things: "nodes", stated, found: network.nodes() }.at(2))
        }
        _ => Ok(network),
    }
}

/// Refuses a text with columns or a first line that may be something other than edges.
pub(super) fn check_explains(sheet: Sheet, layout: &Layout) -> Result<(), Error> {
    let (mut nodes, mut count) = (HashSet::new(), 0);
    let mut first = None;
    for (line, _) in edges(sheet, layout) {
        let ends = layout.ends(&line)?;
        if !layout.explains(&line) || ends.iter().any(|end| end.contains("->")) {
            return Err(FileFault::AmbiguousEdge(excerpt(line.text)).at(line.number));
        }
        if first.is_none() {
            first = Some(line);
            continue;
        }
        for end in ends.map(spelling::canonical) {
            if !nodes.contains(&*end) {
                nodes.insert(end.into_owned());
                Network::check_agent_count(nodes.len())?;
            }
        }
        count += 1;
        Network::check_edge_count(count as u64)?;
    }
    let Some(first) = first.filter(|_| !layout.is_named) else { return Ok(()) };
    if count > 1 && nodes.iter().all(|name| name == "0" || name == "1") {
        return Err(FileFault::Ambiguous("a matrix or a list").into());
    }
    let counts: Option<Vec<usize>> = first.cells.iter().map(|cell| cell.parse().ok()).collect();
    let counts_rest = |n: usize, m: usize| n >= nodes.len() && (m == count || 2 * m == count);
    let may_count = match counts.as_deref() {
        _ if count == 0 || first.text.contains(['-', '>', '→', '←', '↔', '–']) => false,
        Some(&[a, b]) => {
            counts_rest(a, b.min(count + 1)) || count > 2 && [a, b] == [count, nodes.len()]
        }
        Some(&[a, b, c]) => {
            a == b && counts_rest(a, c.min(count + 1)) || a == nodes.len() && b == count
        }
        _ => false,
    };
    if may_count {
        Err(FileFault::CountOrEdge(excerpt(first.text)).at(first.number))
    } else {
        Ok(())
    }
}

fn edges<'a>(sheet: Sheet<'a>, layout: &Layout) -> impl Iterator<Item = (Line<'a>, Option<Arrow>)> {
    sheet.lines().skip(layout.header_lines).map(|mut line| {
        let arrow = line.take_arrow();
        (line, arrow)
    })
}

/// If a name is on both sides, enters the nodes of one side and then the other, and says so.
fn declare_sides(sheet: Sheet, layout: &Layout, named: &mut NamedNodes) -> Result<bool, Error> {
    let mut sides = [IndexSet::new(), IndexSet::new()];
    for (line, _) in edges(sheet, layout) {
        for (side, end) in sides.iter_mut().zip(layout.ends(&line)?) {
            side.insert(spelling::canonical(end).into_owned());
            Network::check_agent_count(side.len())?;
        }
    }
    if sides[0].is_disjoint(&sides[1]) {
        return Ok(false);
    }
    for (mut names, side) in sides.into_iter().zip(SIDES) {
        names.sort_by_cached_key(|name| name.parse::<i64>().ok());
        for name in names {
            named.position(&format!("{side} {name}"))?;
        }
    }
    Ok(true)
}

/// The comments at the top, without their marks.
fn comments(text: &str) -> impl Iterator<Item = &str> {
    lines(text).map_while(|(_, line)| Some(line.strip_prefix(['#', '%'])?.trim_start()))
}

pub(super) fn is_from_konect(text: &str) -> bool {
    konect_kind(text).is_some()
}

/// KONECT's files begin with `% sym`, `% asym` or `% bip`.
fn konect_kind(text: &str) -> Option<&str> {
    let mut first_words = comments(text).filter_map(|line| line.split_whitespace().next());
    first_words.find(|word| ["sym", "asym", "bip"].contains(word))
}

/// The number of nodes from a KONECT file's second comment, which counts the edges and each column's nodes.
fn konect_nodes(text: &str) -> Option<usize> {
    let is_bipartite = konect_kind(text)? == "bip";
    let counts = comments(text).nth(1)?.split_whitespace().map(number);
    let [_, left, right] = counts.collect::<Option<Vec<_>>>()?[..] else { return None };
    Some(if is_bipartite { left + right } else { left } as usize)
}
