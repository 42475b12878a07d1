//! The weight of each channel, which follows from where its loudspeaker stands (ITU-R BS.1770).

use crate::tape::{Format, Layout, Position};

/// The layout by which channels are weighed.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Speakers {
    layout: Layout,
    channels: usize,
    /// Whether the source names none, so that it goes by the number of channels.
    pub(crate) is_assumed: bool,
}

impl Speakers {
    pub(crate) fn of(Format { layout, channels, .. }: Format) -> Self {
        let is_assumed = layout.is_none() && channels > 2;
        Self {
            layout: layout.or_else(|| usual_layout(channels)).unwrap_or(Layout::AUX),
            channels,
            is_assumed,
        }
    }

    /// Such as `FL FR FC LFE BL BR`.
    pub(crate) fn text(&self) -> String {
        self.layout.text(self.channels)
    }
}

/// Surrounds weigh 1.41, the LFE channel nothing, and every other channel 1.
pub(super) fn channel_weights(format: Format) -> Vec<f64> {
    let layout = Speakers::of(format).layout;
    let positions = layout.positions(format.channels);
    let has_sides = positions.contains(&Position::SideLeft) || positions.contains(&Position::SideRight);
    let weigh = |position: &Position| match position {
        Position::Lfe => 0.0,
        Position::SideLeft | Position::SideRight => 1.41,
        // The back pair stands at the sides, unless another pair does.
        Position::BackLeft | Position::BackRight if !has_sides => 1.41,
        _ => 1.0,
    };
    positions.iter().map(weigh).collect()
}

/// What up to 8 channels are taken for when the source doesn't say, as in FLAC.
fn usual_layout(channels: usize) -> Option<Layout> {
    Layout::from_text(match channels {
        1 => "FC",
        2 => "FL FR",
        3 => "FL FR FC",
        4 => "FL FR BL BR",
        5 => "FL FR FC BL BR",
        6 => "FL FR FC LFE BL BR",
        7 => "FL FR FC LFE BC SL SR",
        8 => "FL FR FC LFE BL BR SL SR",
        _ => return None,
    })
}
