//! Figures to SVG, PNG and PDF. No other module knows how that is done.

mod categories;
mod font;
mod labels;
mod legend;
mod network;
mod panel;
mod pdf;
mod range;
mod raster;
mod scripts;
mod sheet;
mod text;
mod trace;

use askama::Template;

use self::font::FONT;
use self::legend::LegendSvg;
use self::network::NetworkSvg;
use self::panel::PanelSvg;
use self::sheet::{Grid, Part};
pub(crate) use self::text::shortened;
use crate::figure::{Figure, Panel};
use crate::lacking::Lacking;
use crate::network::NetworkFigure;
use crate::{Error, Width};

/// A figure in every form that a report needs.
#[derive(Clone, Debug)]
pub struct Drawing {
    /// The stem of its files.
    pub name: String,
    /// Each panel as an SVG of its own, so that a page can wrap them.
    pub panels: Vec<String>,
    /// The legend of those panels, as SVG.
    pub legend: Option<String>,
    /// The whole figure as SVG, at its size on paper.
    pub svg: String,
    /// The same as PNG, at 300 dpi and in a built-in font.
    pub png: Vec<u8>,
    /// The same as a vector PDF, with that font embedded.
    pub pdf: Vec<u8>,
    /// Which of its texts the font cannot set.
    pub warning: Option<String>,
}

impl Figure {
    /// Draws one panel as wide as a column, and several as wide as a page.
    pub fn draw(&self) -> Result<Drawing, Error> {
        self.draw_at(if self.panels.len() > 1 { Width::PAGE } else { Width::COLUMN })
    }

    /// Draws the figure at a width. Text has the same size at any.
    pub fn draw_at(&self, width: Width) -> Result<Drawing, Error> {
        let grid = Grid::new(width, self.panels.len(), panel::LEAST_WIDTH);
        let sheet = |panels: &[Panel]| {
            let (parts, legend) = parts(panels, grid.cell_width(), grid.width.floor())?;
            grid.svg(parts, grid.cell_width(), legend)
        };
        let (mut spelled, mut lacking) = (self.panels.clone(), Lacking::default());
        for text in spelled.iter_mut().flat_map(Panel::texts) {
            *text = FONT.spell(text, &mut lacking);
        }
        let svg = sheet(&self.panels)?;
        let in_font = if lacking.is_empty() { svg.clone() } else { sheet(&spelled)? };
        let (panels, legend) = parts(&self.panels, panel::WIDTH, panel::WIDTH)?;
        Ok(Drawing {
            panels: panels.into_iter().map(|part| part.svg).collect(),
            legend: legend.map(|part| part.svg),
            ..Drawing::new(&self.name, svg, &in_font, &lacking)?
        })
    }
}

/// The panels, and the legend that they share. If they cannot share one, each has its own.
fn parts(
    panels: &[Panel],
    panel_width: f64,
    legend_width: f64,
) -> askama::Result<(Vec<Part>, Option<Part>)> {
    let shared = legend::shared(panels);
    let part = |panel| {
        let layout = PanelSvg::new(panel, panel_width, shared.is_none());
        Ok(Part { svg: layout.render()?, height: layout.height })
    };
    let parts = panels.iter().map(part).collect::<askama::Result<_>>()?;
    let legend = shared.and_then(|entries| LegendSvg::new(&entries, legend_width));
    let legend =
        legend.map(|layout| layout.render().map(|svg| Part { svg, height: layout.height }));
    Ok((parts, legend.transpose()?))
}

impl NetworkFigure {
    pub(crate) fn draw(&self) -> Result<Drawing, Error> {
        let parts = |networks: &[crate::network::Network], width: f64| {
            let part = |network| {
                let layout = NetworkSvg::new(network, width);
                Ok(Part { svg: layout.render()?, height: layout.height })
            };
            networks.iter().map(part).collect::<askama::Result<Vec<_>>>()
        };
        let on_screen = network::width(&self.networks);
        let fits_column = self.networks.len() == 1 && on_screen <= panel::WIDTH;
        let width = if fits_column { Width::COLUMN } else { Width::PAGE };
        let grid = Grid::new(width, self.networks.len(), network::LEAST_WIDTH);
        let on_paper = on_screen.min(grid.cell_width());
        let sheet = |networks| grid.svg(parts(networks, on_paper)?, on_paper, None);

        let (mut spelled, mut lacking) = (self.networks.clone(), Lacking::default());
        for network in &mut spelled {
            for text in network.names.iter_mut().chain([&mut network.title]) {
                *text = FONT.spell(text, &mut lacking);
            }
        }
        let svg = sheet(&self.networks)?;
        let in_font = if lacking.is_empty() { svg.clone() } else { sheet(&spelled)? };
        Ok(Drawing {
            panels: parts(&self.networks, on_screen)?.into_iter().map(|part| part.svg).collect(),
            ..Drawing::new(Self::NAME, svg, &in_font, &lacking)?
        })
    }
}

impl Drawing {
    /// The files. A browser has other fonts for `svg`; `in_font` needs only the built-in one.
    fn new(name: &str, svg: String, in_font: &str, lacking: &Lacking) -> Result<Self, Error> {
        let failed = |reason: Box<dyn std::error::Error>| Error::Raster {
            figure: name.to_owned(),
            reason: reason.to_string(),
        };
        let tree = FONT.set(in_font).map_err(|reason| failed(reason.into()))?;
        Ok(Self {
            name: name.to_owned(),
            panels: Vec::new(),
            legend: None,
            svg,
            png: raster::png(&tree).map_err(failed)?,
            pdf: pdf::pdf(&tree).map_err(failed)?,
            warning: lacking.warning("The figures' font", "PNG and PDF show"),
        })
    }
}
