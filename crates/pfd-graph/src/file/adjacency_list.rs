//! Adjacency lists: on each line a node, and then its neighbours.

use std::borrow::Cow;
use std::collections::HashSet;

use super::cells::{Arrow, Line, Sheet};
use super::spelling;
use crate::network::NamedNodes;
use crate::{Error, FileFault, Network};

pub(super) fn parse(text: &str, directed: bool) -> Result<Network, Error> {
    let (sheet, by_networkx) = (Sheet::new(text), is_from_networkx(text));
    // Its multi-line form follows each node with a count, and each neighbour with attributes.
    let has_attributes = |line: Line| line.cells.iter().any(|cell| cell.starts_with('{'));
    let counts_none = |line: Line| line.cells[1..] == ["0"];
    if sheet.lines().any(has_attributes) || by_networkx && sheet.lines().all(counts_none) {
        return Err(FileFault::OtherFormat("multi-line adjacency".into()).into());
    }
    let mut named = NamedNodes::default();
    for (line, _) in lines(sheet) {
        let owner = owner(&line);
        if owner.is_empty() {
            return Err(FileFault::Expected("a node before its neighbours").at(line.number));
        }
        named.position(&owner)?;
    }
    let (mut arcs, mut has_arrows) = (Vec::new(), false);
    for (line, arrow) in lines(sheet) {
        has_arrows |= arrow.is_some_and(|arrow| arrow != Arrow::Both);
        let from = named.position(&owner(&line))?;
        for neighbour in neighbours(&line) {
            Network::check_edge_count((arcs.len() + named.edges.len()) as u64 / 2)?;
            let to = named.position(&neighbour)?;
            match arrow {
                Some(Arrow::Both) => named.edges.push((from, to)),
                Some(Arrow::Left) => arcs.push((to, from)),
                _ => arcs.push((from, to)),
            }
        }
    }
    arcs.sort_unstable();
    // An undirected list has every edge once, or every edge twice. networkx has it once, at the
    // earlier node.
    let goes_back = |&(a, b): &_| b < a && (by_networkx || arcs.binary_search(&(b, a)).is_ok());
    let is_directed = directed || has_arrows || arcs.iter().any(goes_back);
    (if is_directed { &mut named.arcs } else { &mut named.edges }).extend(arcs);
    spelling::checked(named, sheet)
}

/// networkx heads its adjacency lists, and no other format, with the command and the time.
pub(super) fn is_from_networkx(text: &str) -> bool {
    super::text::lines(text).take(5).any(|(_, line)| line.starts_with("# GMT "))
}

/// Whether every node has one line, with distinct other nodes, and not just one on each.
pub(super) fn explains(sheet: Sheet) -> bool {
    let mut owners = HashSet::new();
    let (mut has_edges, mut are_pairs) = (false, true);
    for (line, _) in lines(sheet) {
        if !owners.insert(owner(&line).into_owned()) {
            return false;
        }
        has_edges |= line.cells.len() > 1;
        are_pairs &= line.cells.len() == 2;
    }
    let lists_others = |(line, _): (Line, _)| {
        let mut seen = HashSet::from([owner(&line)]);
        neighbours(&line).all(|name| owners.contains(&*name) && seen.insert(name))
    };
    has_edges && (!are_pairs || has_colons(sheet)) && lines(sheet).all(lists_others)
}

/// Whether a colon follows the node, as in `a: b, c`.
pub(super) fn has_colons(sheet: Sheet) -> bool {
    sheet.lines().all(|line| line.text.contains(": ") || line.text.ends_with(':'))
}

fn lines(sheet: Sheet<'_>) -> impl Iterator<Item = (Line<'_>, Option<Arrow>)> {
    let has_colons = has_colons(sheet);
    sheet.lines().map(move |mut line| {
        let head = line.cells[0].split_once(": ").filter(|_| has_colons);
        if let Some(cells) = head.map(|(a, b)| [a, b].map(|cell| cell.trim().to_owned().into())) {
            line.cells.splice(..1, cells);
        }
        let arrow = line.take_arrow();
        (line, arrow)
    })
}

fn owner<'a>(line: &'a Line) -> Cow<'a, str> {
    spelling::canonical(line.cells[0].trim_end_matches(':'))
}

fn neighbours<'a>(line: &'a Line) -> impl Iterator<Item = Cow<'a, str>> {
    let names = line.cells[1..].iter().filter(|cell| !matches!(cell.as_ref(), "" | ":"));
    names.map(|name| spelling::canonical(name))
}
