//! The labels of an axis of categories.

use super::range::{AxisRange, Tick};
use super::text::{fitted, shortened, text_width};

/// With more categories than this, only every second, third, … has a label.
const MOST_LABELS: usize = 14;
/// The least distance between two slanted labels.
const LEAST_SLOT: f64 = 18.0;
const MOST_CHARACTERS: usize = 22;

/// Labels stand level if there is room, and else slant by 45°.
pub(super) struct Categories {
    pub ticks: Vec<Tick>,
    /// How much further down than level labels they reach; 0 if they are level.
    pub depth: f64,
}

impl Categories {
    /// `width` is that of the axis, and `left` the room to its left.
    pub fn new(names: &[String], range: &AxisRange, width: f64, left: f64) -> Self {
        let most = ((width / LEAST_SLOT) as usize).clamp(1, MOST_LABELS);
        let stride = names.len().div_ceil(most).max(1);
        let slot = width * stride as f64 / names.len() as f64;
        let is_level = names.iter().all(|name| text_width(name) < slot - 2.0);
        let tick = |(index, name): (usize, &String)| {
            let share = range.share(index as f64)?;
            // A slanted label runs down to the left, and must end within the panel.
            let room = (left + share * width - 8.0) * std::f64::consts::SQRT_2;
            let label = fitted(&shortened(name, MOST_CHARACTERS), room);
            Some(Tick { share, label, exponent: String::new() })
        };
        let ticks: Vec<Tick> = names.iter().enumerate().step_by(stride).filter_map(tick).collect();
        let longest = ticks.iter().map(|tick| slanted(&tick.label)).fold(0.0, f64::max);
        Self { ticks, depth: if is_level { 0.0 } else { (0.9 * longest).ceil() } }
    }
}

/// How far slanted text reaches, both across and down.
fn slanted(text: &str) -> f64 {
    text_width(text) * std::f64::consts::FRAC_1_SQRT_2
}
