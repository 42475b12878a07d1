//! One ranked list, from the chosen transform's tones and the finer ones of the bass.

use super::bass::{self, Bass, Line};
use super::lobe::Lobe;
use super::pick::{Floor, Picker, Tone};
use super::series::{self, Peak};
use super::statistics::BinStatistics;
use crate::backend::{Compute, Runs};
use crate::calibration::Calibration;
use crate::dsp::Bins;
use crate::settings::{Channel, Precision};
use crate::units::{Hz, Power};

/// The length of the list. Mains hum is listed whatever its rank.
const MOST: usize = 32;
/// How far below the strongest bin the bass is clear of its filter's aliases: 90 dB.
const BASS_RANGE: f64 = 1e-9;
/// A line and a tone that lie within this many bins are one and the same.
const SAME: f64 = 0.15;
/// A tone this far above its floor has a level that the bass can't better: 30 dB.
const CLEAR: f64 = 1000.0;
/// The ratio within which two readings of one power agree: 1 dB.
const AGREE: f64 = 1.25;

/// A tone on its way to the list.
#[derive(Clone, Copy)]
struct Entry {
    line: Line,
    /// False for a tone that the bass looked for and didn't find steady.
    may_be_hum: bool,
}

pub(super) struct Lister<'a> {
    pub(super) channel: Channel,
    pub(super) mean: &'a BinStatistics,
    pub(super) lobe: &'a Lobe,
    pub(super) bins: Bins,
    pub(super) precision: Precision,
    pub(super) calibration: &'a Calibration,
}

impl Lister<'_> {
    /// Strongest first.
    pub(super) fn peaks(&self, bass: Option<&Bass>, compute: &Compute) -> Vec<Peak> {
        let strongest = self.mean.powers.iter().copied().fold(0.0, f64::max);
        // Rounding leaves spurs near −140 dB in an f32 transform, and near −150 dB in the samples.
        let range = if self.precision == Precision::F32 { 1e-13 } else { 1e-14 };
        let least = |range: f64| (strongest * range).max(Power::SILENCE.0);
        let picker =
            Picker { mean: self.mean, lobe: self.lobe, floor: Floor::LowerQuartile, least: least(range) };
        let entries = self.merge(picker.tones(), bass.and_then(|bass| bass.lines(least(BASS_RANGE))));

        let peak = |Entry { line: Line { hz, power, floor }, may_be_hum }| Peak {
            channel: self.channel,
            hz,
            level: Power(power * self.calibration.gain(hz)).db(),
            height: Power(1.0 + power / floor).db().0,
            may_be_hum: may_be_hum && self.lasts(hz, power),
            harmonic: None,
        };
        let peaks: Vec<Peak> = entries.into_iter().map(peak).collect();
        let (depths, mut order): (Vec<_>, _) =
            (peaks.iter().map(|peak| -peak.level.0 as f32).collect(), Vec::new());
        compute.sort(Runs { values: &depths, length: depths.len().max(1) }, &mut order);
        let mut peaks: Vec<Peak> = order.iter().map(|ranked| peaks[ranked.index()]).collect();
        series::group(&mut peaks);
        shortened(peaks)
    }

    /// Lines take the place of the tones that they account for. Other tones, such as short notes, stay.
    fn merge(&self, tones: Vec<Tone>, lines: Option<Vec<Line>>) -> Vec<Entry> {
        let (spacing, reach) = (self.bins.spacing().0, self.lobe.reach as f64);
        let (has_bass, mut lines) = (lines.is_some(), lines.unwrap_or_default());
        let mut entries = Vec::new();
        for Tone { position, power, floor } in tones {
            let distance = |line: &Line| (line.hz.0 / spacing - position).abs();
            let near: Vec<&Line> = lines.iter().filter(|line| distance(line) < reach).collect();
            let rest =
                power - near.iter().filter(|line| self.sounds(line)).map(|line| line.power).sum::<f64>();
            let is_same = |line: &Line| distance(line) < SAME * self.lobe.stride as f64;
            let is_clear = power > CLEAR * floor && position > 2.0 * reach;
            let is_lone = matches!(near[..], [line] if is_same(line));
            // Noise beats with a tone, and so moves its power by more than the noise's own.
            let doubt = (power * floor).sqrt().max(power * (1.0 - 1.0 / AGREE));
            if rest < power.min(doubt) && !(is_clear && is_lone) {
                continue;
            }
            let same = lines.extract_if(.., |line| is_same(line)).max_by(|a, b| a.power.total_cmp(&b.power));
            let hz = same.map_or(Hz(position * spacing), |line| line.hz);
            entries.push(Entry { line: Line { hz, power, floor }, may_be_hum: same.is_some() || !has_bass });
        }
        let lines = lines.into_iter().filter(|line| self.sounds(line));
        entries.into_iter().chain(lines.map(|line| Entry { line, may_be_hum: true })).collect()
    }

    /// Whether half of a tone's power is still there a moment later, as hum's is and a drum's isn't.
    fn lasts(&self, hz: Hz, power: f64) -> bool {
        let position = hz.0 / self.bins.spacing().0;
        let bin = position.round() as usize;
        let in_bin = (power * self.lobe.leakage(bin, position).min(1.0))
            .min(self.mean.powers.get(bin).copied().unwrap_or(0.0));
        self.mean.lasting.get(bin).is_some_and(|&lasting| lasting >= in_bin / 2.0)
    }

    /// Whether the spectrum has room for `line`. Live, the bass still remembers a tone that has stopped.
    fn sounds(&self, line: &Line) -> bool {
        let position = line.hz.0 / self.bins.spacing().0;
        let bin = position.round() as usize;
        let leaked = line.power * self.lobe.leakage(bin, position).min(1.0);
        // This spectrum's wider bins hold more noise, which can cancel part of a faint tone for a while.
        let noise = line.floor * self.bins.spacing().0 * self.lobe.stride as f64 * bass::SECONDS;
        // Beside DC, so can the tone's own image.
        bin <= self.lobe.arm || self.mean.powers.get(bin).is_none_or(|power| leaked < AGREE * power + noise)
    }
}

/// The first of `ranked`, and any hum among the rest.
pub(super) fn shortened(ranked: Vec<Peak>) -> Vec<Peak> {
    let listed = ranked.into_iter().enumerate().filter(|(rank, peak)| *rank < MOST || peak.mains().is_some());
    listed.map(|(_, peak)| peak).collect()
}
