//! The built-in font, with which every machine draws the same.

use std::sync::LazyLock;

use resvg::usvg::fontdb::Database;
use resvg::usvg::{FontdbResolver, Options, Resolvers, Tree};
use skrifa::charmap::Charmap;
use skrifa::instance::{LocationRef, Size};
use skrifa::metrics::{GlyphMetrics, Metrics};
use skrifa::{FontRef, GlyphId, MetadataProvider};

use crate::lacking::{Lacking, code_point};

pub(super) const FONT_FAMILY: &str = "'DejaVu Sans', Helvetica, Arial, sans-serif";
pub(super) const FONT_SIZE: f64 = 12.0;
/// That of scripts and agents' names. No text is smaller.
pub(super) const SMALL_SIZE: f64 = 10.5;

pub(super) static FONT: LazyLock<Font> = LazyLock::new(|| {
    let data = dejavu::sans::regular();
    let font = FontRef::new(data).expect("the built-in font is sound");
    Font {
        data,
        metrics: font.metrics(Size::unscaled(), LocationRef::default()),
        glyphs: font.glyph_metrics(Size::unscaled(), LocationRef::default()),
        characters: font.charmap(),
    }
});

pub(super) struct Font {
    pub data: &'static [u8],
    pub metrics: Metrics,
    glyphs: GlyphMetrics<'static>,
    characters: Charmap<'static>,
}

impl Font {
    pub const NAME: &str = "DejaVuSans";

    pub fn glyph(&self, character: char) -> Option<u16> {
        self.characters.map(character).and_then(|glyph| glyph.to_u32().try_into().ok())
    }

    /// How far a glyph moves the pen, as a share of the font's size.
    pub fn advance(&self, glyph: u16) -> f32 {
        let units = self.glyphs.advance_width(GlyphId::new(glyph.into())).unwrap_or(0.0);
        units / f32::from(self.metrics.units_per_em)
    }

    /// `text` with code points in place of the characters that the font lacks.
    pub fn spell(&self, text: &str, lacking: &mut Lacking) -> String {
        let text = printable(text);
        if text.chars().all(|character| self.glyph(character).is_some()) {
            return text;
        }
        lacking.add(&text);
        text.chars().map(|c| self.glyph(c).map_or_else(|| code_point(c), |_| c.into())).collect()
    }

    /// The shapes and glyphs of an SVG.
    pub fn set(&self, svg: &str) -> Result<Tree, resvg::usvg::Error> {
        let data = self.data;
        let font = FontdbResolver::new(move || {
            let mut fonts = Database::new();
            fonts.load_font_data(data.to_vec());
            fonts
        });
        let resolvers = Resolvers { font: &font, ..Resolvers::default() };
        Tree::from_str(svg, &Options::default(), &resolvers)
    }
}

/// `text` with a stand-in for the characters that XML forbids even when escaped.
pub(super) fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), "\u{fffd}")
}
