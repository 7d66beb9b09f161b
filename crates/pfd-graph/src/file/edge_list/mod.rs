//! Edge lists: two names a line, and perhaps attributes, which are ignored.

mod layout;
mod spelling;

use layout::Layout;

use super::FileFault;
use super::cells::Sheet;
use super::matrix::Grid;
use crate::network::Roll;
use crate::{Error, Network};

/// What people type between two names.
const ARROWS: &[&str] = &["-", "--", "->", "<->", "–", "→", "↔"];

pub(super) fn parse(text: &str) -> Result<Network, Error> {
    let sheet = Sheet::new(text);
    let layout = Layout::of(sheet)?;
    if !layout.is_named && is_matrix(text) {
        return Err(FileFault::MatrixAsEdges.into());
    }
    let mut lines = sheet.lines().skip(layout.header_lines).peekable();
    lines.peek().ok_or(FileFault::NoGraph)?;
    let mut roll = Roll::default();
    for mut line in lines {
        if line.spaced && line.cells.len() > 2 && ARROWS.contains(&&*line.cells[1]) {
            line.cells.remove(1);
        }
        let ends = layout.ends(&line).map_err(|fault| fault.at(line.number))?;
        let [a, b] = ends.map(spelling::canonical);
        roll.join(&a, &b)?;
    }
    let network = roll.into_network()?;
    spelling::check(network.names().unwrap_or_default()).map_err(|(name, fault)| {
        let has_name = |cell: &str| spelling::canonical(cell) == name;
        let line = sheet.lines().find(|line| line.cells.iter().any(|cell| has_name(cell)));
        Error::Text { line: line.map(|line| line.number), fault }
    })?;
    Ok(network)
}

/// An adjacency or weight matrix would otherwise pass for edges between nodes such as 0 and 1.
fn is_matrix(text: &str) -> bool {
    let Ok(Grid { rows, .. }) = Grid::parse(text) else { return false };
    let n = rows.len();
    n > 2
        && rows.iter().all(|row| row.len() == n)
        && (0..n).all(|i| (0..i).all(|j| rows[i][j] == rows[j][i]))
}
