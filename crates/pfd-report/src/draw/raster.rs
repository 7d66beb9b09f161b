//! SVG to PNG, in a built-in font so that every machine draws the same.

use resvg::tiny_skia::{Pixmap, Transform};
use resvg::usvg::fontdb::Database;
use resvg::usvg::{FontdbResolver, Options, Resolvers, Tree};

/// Pixels per unit of the SVG: three panels across a page come to over 300 dpi.
const ZOOM: f32 = 2.0;

pub(super) fn png(svg: &str) -> Result<Vec<u8>, Box<dyn std::error::Error>> {
    let font = FontdbResolver::new(fonts);
    let resolvers = Resolvers { font: &font, ..Resolvers::default() };
    let tree = Tree::from_str(svg, &Options::default(), &resolvers)?;
    let size = tree.size().to_int_size().scale_by(ZOOM);
    let mut pixmap = size
        .and_then(|size| Pixmap::new(size.width(), size.height()))
        .ok_or("the image is too large")?;
    resvg::render(&tree, Transform::from_scale(ZOOM, ZOOM), &mut pixmap.as_mut());
    Ok(encode(&pixmap)?)
}

/// `Pixmap::encode_png` tries every filter on every row, which is slow and no use on flat colours.
/// Figures are opaque, so their premultiplied pixels need no conversion.
fn encode(pixmap: &Pixmap) -> Result<Vec<u8>, png::EncodingError> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, pixmap.width(), pixmap.height());
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_filter(png::Filter::NoFilter);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(pixmap.data())?;
    writer.finish()?;
    Ok(bytes)
}

fn fonts() -> Database {
    let mut fonts = Database::new();
    fonts.load_font_data(dejavu::sans::regular().to_vec());
    fonts
}
