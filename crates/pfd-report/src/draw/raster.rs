//! A drawn figure as PNG.

use resvg::tiny_skia::{Color, Pixmap, Transform};
use resvg::usvg::Tree;

const DOTS_PER_INCH: f32 = 300.0;
/// An SVG has 96 pixels to the inch.
const ZOOM: f32 = DOTS_PER_INCH / 96.0;

pub(super) fn png(tree: &Tree) -> Result<Vec<u8>, Box<dyn std::error::Error>> {
    let dots = |pixels: f32| (pixels * ZOOM).round() as u32;
    let mut pixmap = Pixmap::new(dots(tree.size().width()), dots(tree.size().height()))
        .ok_or("the image is too large")?;
    pixmap.fill(Color::WHITE);
    resvg::render(tree, Transform::from_scale(ZOOM, ZOOM), &mut pixmap.as_mut());
    Ok(encode(&pixmap)?)
}

/// `Pixmap::encode_png` tries every filter on every row, which is slow and no use on flat colours.
/// Figures are opaque, so their premultiplied pixels need no conversion.
fn encode(pixmap: &Pixmap) -> Result<Vec<u8>, png::EncodingError> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, pixmap.width(), pixmap.height());
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_filter(png::Filter::NoFilter);
    let per_metre = (DOTS_PER_INCH / 0.0254).round() as u32;
    let unit = png::Unit::Meter;
    encoder.set_pixel_dims(Some(png::PixelDimensions { xppu: per_metre, yppu: per_metre, unit }));
    let mut writer = encoder.write_header()?;
    writer.write_image_data(pixmap.data())?;
    writer.finish()?;
    Ok(bytes)
}
