//! A drawn figure as a PDF of one page.
//!
//! It knows only what this crate's templates use: flat colours, rectangular clips, and one font.

use std::collections::{BTreeMap, BTreeSet};
use std::error::Error;

use pdf_writer::types::{
    CidFontType, FontFlags, LineJoinStyle, SystemInfo, TextRenderingMode, UnicodeCmap,
};
use pdf_writer::{Content, Filter, Name, Pdf, Rect, Ref, Str};
use resvg::tiny_skia::{self, PathSegment, Point, Transform};
use resvg::usvg::{Fill, Group, LineJoin, Node, Paint, Path, Stroke, Text, Tree};
use subsetter::GlyphRemapper;

use super::font::{FONT, Font};

/// An SVG has 96 pixels to the inch, and a PDF 72 points.
const POINTS_PER_PIXEL: f32 = 0.75;
const FONT_KEY: Name = Name(b"F");
const IDENTITY: SystemInfo =
    SystemInfo { registry: Str(b"Adobe"), ordering: Str(b"Identity"), supplement: 0 };

/// It has no date and no random identifier, so the same figure gives the same bytes.
pub(super) fn pdf(tree: &Tree) -> Result<Vec<u8>, Box<dyn Error>> {
    let [width, height] =
        [tree.size().width(), tree.size().height()].map(|side| side * POINTS_PER_PIXEL);
    let mut canvas = Canvas {
        content: Content::new(),
        glyphs: GlyphRemapper::new(),
        meanings: BTreeMap::new(),
        opacities: BTreeSet::new(),
    };
    let upright = Transform::from_row(POINTS_PER_PIXEL, 0.0, 0.0, -POINTS_PER_PIXEL, 0.0, height);
    canvas.group(tree.root(), upright);

    let mut pdf = Pdf::new();
    // pdflatex warns of an included file whose version is above its own.
    pdf.set_version(1, 4);
    let mut next = Ref::new(1);
    let [catalog, pages, page, content] = [(); 4].map(|()| next.bump());
    let font = embed_font(&mut pdf, &mut next, &canvas)?;
    pdf.catalog(catalog).pages(pages);
    pdf.pages(pages).kids([page]).count(1);
    let states = Vec::from_iter(canvas.opacities.iter().map(|&opacity| (opacity, next.bump())));
    for &(opacity, state) in &states {
        pdf.ext_graphics(state).non_stroking_alpha(f32::from(opacity) / 255.0);
    }
    pdf.stream(content, &deflate(&canvas.content.finish())).filter(Filter::FlateDecode);
    {
        let mut page = pdf.page(page);
        page.parent(pages).media_box(Rect::new(0.0, 0.0, width, height)).contents(content);
        let mut resources = page.resources();
        resources.fonts().pair(FONT_KEY, font);
        let mut named = resources.ext_g_states();
        for (opacity, state) in states {
            named.pair(Name(opacity_key(opacity).as_bytes()), state);
        }
    }
    Ok(pdf.finish())
}

/// The page's operators, and the resources that they use.
struct Canvas {
    content: Content,
    glyphs: GlyphRemapper,
    /// The text that each glyph of the whole font stands for, so that readers can search and copy.
    meanings: BTreeMap<u16, String>,
    opacities: BTreeSet<u8>,
}

impl Canvas {
    fn group(&mut self, group: &Group, outer: Transform) {
        let to_page = outer.pre_concat(group.transform());
        if let Some(clip) = group.clip_path() {
            // Nothing shows through an empty clip.
            let Some(frame) = clip.root().bounding_box() else { return };
            let frame = tiny_skia::PathBuilder::from_rect(frame);
            self.content.save_state();
            self.outline(&frame, to_page.pre_concat(clip.transform()));
            self.content.clip_nonzero().end_path();
        }
        for node in group.children() {
            match node {
                Node::Group(inner) => self.group(inner, to_page),
                Node::Path(path) => self.path(path, to_page),
                Node::Text(text) => self.text(text, to_page),
                Node::Image(_) => {}
            }
        }
        if group.clip_path().is_some() {
            self.content.restore_state();
        }
    }

    fn path(&mut self, path: &Path, to_page: Transform) {
        self.content.save_state();
        self.paint(path.fill(), path.stroke(), to_page);
        self.outline(path.data(), to_page);
        match (path.fill(), path.stroke()) {
            (Some(_), Some(_)) => self.content.fill_nonzero_and_stroke(),
            (Some(_), None) => self.content.fill_nonzero(),
            (None, Some(_)) => self.content.stroke(),
            (None, None) => self.content.end_path(),
        };
        self.content.restore_state();
    }

    fn outline(&mut self, path: &tiny_skia::Path, to_page: Transform) {
        let place = |mut point: Point| {
            to_page.map_point(&mut point);
            Point::from_xy(rounded(point.x), rounded(point.y))
        };
        let mut pen = Point::zero();
        for segment in path.segments() {
            pen = match segment {
                PathSegment::MoveTo(to) => {
                    self.content.move_to(place(to).x, place(to).y);
                    to
                }
                PathSegment::LineTo(to) => {
                    self.content.line_to(place(to).x, place(to).y);
                    to
                }
                PathSegment::QuadTo(control, to) => {
                    let towards = |end: Point| {
                        let mix = |end: f32, control: f32| (end + 2.0 * control) / 3.0;
                        Point::from_xy(mix(end.x, control.x), mix(end.y, control.y))
                    };
                    let [a, b, c] = [towards(pen), towards(to), to].map(place);
                    self.content.cubic_to(a.x, a.y, b.x, b.y, c.x, c.y);
                    to
                }
                PathSegment::CubicTo(first, second, to) => {
                    let [a, b, c] = [first, second, to].map(place);
                    self.content.cubic_to(a.x, a.y, b.x, b.y, c.x, c.y);
                    to
                }
                PathSegment::Close => {
                    self.content.close_path();
                    pen
                }
            };
        }
    }

    fn paint(&mut self, fill: Option<&Fill>, stroke: Option<&Stroke>, to_page: Transform) {
        if let Some(fill) = fill {
            let [red, green, blue] = rgb(fill.paint());
            self.content.set_fill_rgb(red, green, blue);
            let opacity = fill.opacity().to_u8();
            if opacity < u8::MAX {
                self.opacities.insert(opacity);
                self.content.set_parameters(Name(opacity_key(opacity).as_bytes()));
            }
        }
        if let Some(stroke) = stroke {
            let [red, green, blue] = rgb(stroke.paint());
            let scaled = |length: f32| rounded(length * scale(to_page));
            self.content.set_stroke_rgb(red, green, blue);
            self.content.set_line_width(scaled(stroke.width().get()));
            if stroke.linejoin() == LineJoin::Round {
                self.content.set_line_join(LineJoinStyle::RoundJoin);
            }
            if let Some(dashes) = stroke.dasharray() {
                self.content.set_dash_pattern(dashes.iter().copied().map(scaled), 0.0);
            }
        }
    }

    fn text(&mut self, text: &Text, to_page: Transform) {
        for character in text.chunks().iter().flat_map(|chunk| chunk.text().chars()) {
            self.meanings.extend(FONT.glyph(character).map(|glyph| (glyph, character.into())));
        }
        for span in text.layouted() {
            let size = rounded(span.font_size.get() * scale(to_page));
            let per_size = f32::from(FONT.metrics.units_per_em) / size;
            self.content.save_state();
            self.paint(span.fill.as_ref(), span.stroke.as_ref(), to_page);
            // A stroke is the rim under a name.
            let rim = span.stroke.as_ref().map(|_| TextRenderingMode::Stroke);
            for mode in rim.into_iter().chain([TextRenderingMode::Fill]) {
                self.content.begin_text().set_font(FONT_KEY, size).set_text_rendering_mode(mode);
                for glyph in &span.positioned_glyphs {
                    let id = glyph.id.0 as u16;
                    // A ligature is no single character's glyph.
                    self.meanings.entry(id).or_insert_with(|| glyph.text.clone());
                    let at =
                        to_page.pre_concat(glyph.outline_transform()).pre_scale(per_size, per_size);
                    let matrix = [at.sx, at.ky, at.kx, at.sy, at.tx, at.ty].map(rounded);
                    let code = self.glyphs.remap(id).to_be_bytes();
                    self.content.set_text_matrix(matrix).show(Str(&code));
                }
                self.content.end_text();
            }
            self.content.restore_state();
        }
    }
}

/// Writes the glyphs that `canvas` uses as a font of their own.
fn embed_font(pdf: &mut Pdf, next: &mut Ref, canvas: &Canvas) -> Result<Ref, Box<dyn Error>> {
    let [font, descendant, descriptor, file, unicode] = [(); 5].map(|()| next.bump());
    let glyphs = Vec::from_iter(canvas.glyphs.remapped_gids());
    let name = format!("{}+{}", subset_tag(&glyphs), Font::NAME);
    let name = Name(name.as_bytes());
    pdf.type0_font(font)
        .base_font(name)
        .encoding_predefined(Name(b"Identity-H"))
        .descendant_font(descendant)
        .to_unicode(unicode);
    pdf.cid_font(descendant)
        .subtype(CidFontType::Type2)
        .base_font(name)
        .system_info(IDENTITY)
        .font_descriptor(descriptor)
        .cid_to_gid_map_predefined(Name(b"Identity"))
        .widths()
        .consecutive(0, glyphs.iter().map(|&glyph| 1000.0 * FONT.advance(glyph)));

    let metrics = &FONT.metrics;
    let per_mille = |units: f32| (1000.0 * units / f32::from(metrics.units_per_em)).round();
    let bounds = metrics.bounds.unwrap_or_default();
    let [left, bottom, right, top] =
        [bounds.x_min, bounds.y_min, bounds.x_max, bounds.y_max].map(per_mille);
    pdf.font_descriptor(descriptor)
        .name(name)
        .flags(FontFlags::SYMBOLIC)
        .bbox(Rect::new(left, bottom, right, top))
        .italic_angle(metrics.italic_angle)
        .ascent(per_mille(metrics.ascent))
        .descent(per_mille(metrics.descent))
        .cap_height(per_mille(metrics.cap_height.unwrap_or(metrics.ascent)))
        // Zero says that the width of the stems is not known.
        .stem_v(0.0)
        .font_file2(file);
    let subset = subsetter::subset(FONT.data, 0, &canvas.glyphs)?;
    pdf.stream(file, &deflate(&subset))
        .filter(Filter::FlateDecode)
        .pair(Name(b"Length1"), subset.len() as i32);

    let mut meanings = UnicodeCmap::new(Name(b"Custom"), IDENTITY);
    for (code, glyph) in (0_u16..).zip(&glyphs) {
        if let Some(text) = canvas.meanings.get(glyph).filter(|text| !text.is_empty()) {
            meanings.pair_with_multiple(code, text.chars());
        }
    }
    pdf.cmap(unicode, &meanings.finish());
    Ok(font)
}

/// Six capitals, which keep the subsets of two figures apart in one paper.
fn subset_tag(glyphs: &[u16]) -> String {
    let hash =
        glyphs.iter().fold(0_u64, |hash, &id| (hash * 65_599 + u64::from(id)) % 26_u64.pow(6));
    (0..6).map(|place| char::from(b'A' + (hash / 26_u64.pow(place) % 26) as u8)).collect()
}

fn opacity_key(opacity: u8) -> String {
    format!("A{opacity}")
}

fn rgb(paint: &Paint) -> [f32; 3] {
    match paint {
        Paint::Color(c) => [c.red, c.green, c.blue].map(|part| rounded(f32::from(part) / 255.0)),
        _ => [0.0; 3],
    }
}

/// By how much a transform that keeps angles stretches lengths.
fn scale(transform: Transform) -> f32 {
    transform.sx.hypot(transform.ky)
}

/// Further digits would only make the file larger.
fn rounded(value: f32) -> f32 {
    (value * 1000.0).round() / 1000.0
}

/// Not through flate2, whose backend, and so whose bytes, depend on what else is built.
fn deflate(bytes: &[u8]) -> Vec<u8> {
    miniz_oxide::deflate::compress_to_vec_zlib(bytes, 6)
}
