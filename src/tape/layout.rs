//! Where the loudspeaker of each channel stands.

use strum::VariantArray;

use crate::settings::Channel;

/// A loudspeaker, in the order of the bits of a WAV channel mask. Its text is ffmpeg's abbreviation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString, VariantArray)]
pub(crate) enum Position {
    #[strum(serialize = "FL")]
    FrontLeft,
    #[strum(serialize = "FR")]
    FrontRight,
    #[strum(serialize = "FC")]
    FrontCenter,
    #[strum(serialize = "LFE")]
    Lfe,
    #[strum(serialize = "BL")]
    BackLeft,
    #[strum(serialize = "BR")]
    BackRight,
    #[strum(serialize = "FLC")]
    FrontLeftOfCenter,
    #[strum(serialize = "FRC")]
    FrontRightOfCenter,
    #[strum(serialize = "BC")]
    BackCenter,
    #[strum(serialize = "SL")]
    SideLeft,
    #[strum(serialize = "SR")]
    SideRight,
    #[strum(serialize = "TC")]
    TopCenter,
    #[strum(serialize = "TFL")]
    TopFrontLeft,
    #[strum(serialize = "TFC")]
    TopFrontCenter,
    #[strum(serialize = "TFR")]
    TopFrontRight,
    #[strum(serialize = "TBL")]
    TopBackLeft,
    #[strum(serialize = "TBC")]
    TopBackCenter,
    #[strum(serialize = "TBR")]
    TopBackRight,
    /// A channel that is meant for no loudspeaker, such as an input of an audio interface.
    #[strum(serialize = "AUX")]
    Aux,
}

impl Position {
    /// Its bit in a WAV channel mask.
    fn bit(self) -> u32 {
        if self == Self::Aux { 0 } else { 1 << self as u32 }
    }
}

/// A position for each channel, in any order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Layout([Position; Channel::MAX_COUNT]);

impl Layout {
    /// No channel has a loudspeaker.
    pub(crate) const AUX: Self = Self([Position::Aux; Channel::MAX_COUNT]);

    /// The channels beyond `positions` have no loudspeaker.
    pub(crate) fn new(positions: impl IntoIterator<Item = Position>) -> Self {
        let mut layout = Self::AUX;
        layout.0.iter_mut().zip(positions).for_each(|(slot, position)| *slot = position);
        layout
    }

    /// What a WAV channel mask says, if anything.
    pub(crate) fn from_mask(mask: u32) -> Option<Self> {
        // Some writers just set a bit for each channel, which for five makes half a back pair.
        let back_pair = Position::BackLeft.bit() | Position::BackRight.bit();
        let is_meant = mask != 0 && (mask & back_pair).count_ones() != 1;
        let positions = Position::VARIANTS.iter().copied().filter(|position| mask & position.bit() != 0);
        is_meant.then(|| Self::new(positions))
    }

    /// The WAV channel mask that says the same, if there is one. A mask has only one order.
    pub(crate) fn mask(&self) -> Option<u32> {
        let mask = self.0.iter().fold(0, |mask, position| mask | position.bit());
        (Self::from_mask(mask) == Some(*self)).then_some(mask)
    }

    /// The positions of the first `channels` channels.
    pub(crate) fn positions(&self, channels: usize) -> &[Position] {
        &self.0[..channels.min(Channel::MAX_COUNT)]
    }

    /// Reads positions with spaces between them, as in `FL FR LFE`.
    pub(crate) fn from_text(text: &str) -> Option<Self> {
        let positions: Result<Vec<Position>, _> = text.split(' ').map(str::parse).collect();
        positions.ok().map(Self::new)
    }

    pub(crate) fn text(&self, channels: usize) -> String {
        self.positions(channels).iter().map(Position::to_string).collect::<Vec<_>>().join(" ")
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fuzz::seeds;

    #[test]
    fn a_mask_is_given_only_for_the_order_that_it_stands_for() {
        // The masks are Microsoft's KSAUDIO_SPEAKER_5POINT1 and KSAUDIO_SPEAKER_7POINT1_SURROUND.
        for (text, mask) in [
            ("FL FR FC LFE BL BR", Some(0x3f)),
            ("FL FR FC LFE BL BR SL SR", Some(0x63f)),
            ("FL FR AUX AUX", Some(0x3)),
            ("FL FR BL BR FC LFE", None),
            ("FL FR FL FR", None),
            ("AUX AUX AUX", None),
        ] {
            assert_eq!(Layout::from_text(text).unwrap().mask(), mask, "{text}");
        }
    }

    #[test]
    fn any_layout_is_read_back_from_its_text_and_a_damaged_text_is_refused() {
        for seed in seeds("HERTZFALL_CASES", 200) {
            let mut random = fastrand::Rng::with_seed(seed);
            let channels = random.usize(1..=Channel::MAX_COUNT);
            let layout = Layout::new((0..channels).map(|_| *random.choice(Position::VARIANTS).unwrap()));
            let mut text = layout.text(channels);
            assert_eq!(Layout::from_text(&text), Some(layout), "seed {seed}");
            text.insert(random.usize(..=text.len()), random.char('a'..='ü'));
            assert_eq!(Layout::from_text(&text), None, "seed {seed}");
        }
    }
}
