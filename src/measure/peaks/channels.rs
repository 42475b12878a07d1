//! One list of the peaks of several channels.

use super::list::shortened;
use super::series::Peak;
use super::{Peaks, PeaksRecipe};
use crate::measure::loudest::{Greatest, HasChannel};
use crate::settings::Channel;

/// Peaks of two channels are one tone if they lie within this many bins, and within this ratio.
const SAME_TONE: [f64; 2] = [0.25, 0.005];

impl HasChannel for PeaksRecipe {
    fn channel_mut(&mut self) -> &mut Channel {
        &mut self.analysis.channel
    }
}

impl Greatest for Peaks {
    /// A tone that both have is listed once, as the channel has it in which it is louder.
    fn greater(mut self, other: Self) -> Self {
        let spectrum = self.spectrum.greater(other.spectrum);
        let spacing = spectrum.as_ref().map_or(0.0, |spectrum| spectrum.bins.spacing().0);
        let is_same = |a: &Peak, b: &Peak| {
            a.channel != b.channel
                && (a.hz.0 - b.hz.0).abs() <= (SAME_TONE[0] * spacing).min(SAME_TONE[1] * a.hz.0)
        };
        self.list.extend(other.list);
        self.list.sort_by(|a, b| b.level.0.total_cmp(&a.level.0));
        let mut list: Vec<Peak> = Vec::new();
        for peak in self.list {
            if !list.iter().any(|louder| is_same(louder, &peak)) {
                list.push(peak);
            }
        }
        for ring in other.rings {
            match self.rings.iter_mut().find(|known| known.slider() == ring.slider()) {
                Some(known) if ring.seconds > known.seconds => *known = ring,
                Some(_) => {}
                None => self.rings.push(ring),
            }
        }
        Self { list: shortened(list), rings: self.rings, spectrum }
    }
}
