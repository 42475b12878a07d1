//! The playback gain. The automatic one looks ahead, so that a bang after a quiet hour is not played loud.

use std::collections::VecDeque;

use super::render::{Listening, Stereo};
use crate::units::{Db, SampleRate};

/// The gain is set for blocks of this many seconds, and glides through each.
const BLOCK_SECONDS: f64 = 0.02;
const BLOCKS_AHEAD: usize = 25;
/// Quiet audio is raised until its peaks reach this level in dBFS, by at most so many dB.
const TARGET: f64 = -12.0;
const MOST: f64 = 60.0;
/// How far the gain may rise and fall from one block to the next, in dB: 5 dB and 150 dB a second.
const RISE: f64 = 0.1;
const FALL: f64 = 3.0;

/// Frames with the gain applied, clamped to full scale.
pub(super) struct Gain<I> {
    source: I,
    fixed_db: f64,
    is_automatic: bool,
    block_frames: usize,
    /// The coming blocks, each with the most gain that it can take.
    ahead: VecDeque<(Vec<Stereo>, f64)>,
    /// The automatic gain at the end of the last block.
    automatic_db: Option<f64>,
    ready: std::vec::IntoIter<Stereo>,
}

impl<I: Iterator<Item = Stereo>> Gain<I> {
    pub(super) fn new(source: I, listening: &Listening, rate: SampleRate) -> Self {
        Self {
            source,
            fixed_db: listening.gain_db,
            is_automatic: listening.auto_gain,
            block_frames: rate.frames_from_seconds(BLOCK_SECONDS).count().max(1),
            ahead: VecDeque::new(),
            automatic_db: None,
            ready: Vec::new().into_iter(),
        }
    }

    fn look_ahead(&mut self) {
        while self.ahead.len() < if self.is_automatic { BLOCKS_AHEAD } else { 1 } {
            let block: Vec<_> = self.source.by_ref().take(self.block_frames).collect();
            if block.is_empty() {
                return;
            }
            let peak = block.as_flattened().iter().fold(0.0, |peak, sample| sample.abs().max(peak));
            let room = (TARGET - Db::from_amplitude(peak.into()).0).clamp(0.0, MOST);
            self.ahead.push_back((block, if self.is_automatic { room } else { 0.0 }));
        }
    }

    fn next_block(&mut self) -> Option<Vec<Stereo>> {
        self.look_ahead();
        let rooms = || self.ahead.iter().map(|(_, room)| *room);
        let from = self.automatic_db.unwrap_or_else(|| rooms().fold(MOST, f64::min));
        let limits = (0_u32..)
            .zip(rooms())
            .map(|(distance, room)| room + FALL * f64::from(distance.saturating_sub(1)));
        let to = *self.automatic_db.insert(limits.fold(from + RISE, f64::min));
        let (mut block, _) = self.ahead.pop_front()?;
        let [from, to] = [from, to].map(|db| Db(db + self.fixed_db).power().0.sqrt() as f32);
        for (index, frame) in block.iter_mut().enumerate() {
            let gain = from + (to - from) * index as f32 / self.block_frames as f32;
            *frame = frame.map(|sample| (gain * sample).clamp(-1.0, 1.0));
        }
        Some(block)
    }
}

impl<I: Iterator<Item = Stereo>> Iterator for Gain<I> {
    type Item = Stereo;

    fn next(&mut self) -> Option<Stereo> {
        if self.ready.len() == 0 {
            self.ready = self.next_block()?.into_iter();
        }
        self.ready.next()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::units::Span;

    /// The level of each frame in dBFS, at 1 kHz.
    fn played(amplitudes: &[f32], gain_db: f64, auto_gain: bool) -> Vec<f64> {
        let listening = Listening { gain_db, auto_gain, ..Listening::of(Span::default()) };
        let frames = Gain::new(amplitudes.iter().map(|&sample| [sample; 2]), &listening, SampleRate(1000));
        frames.map(|[left, _]| 20.0 * f64::from(left).log10()).collect()
    }

    #[test]
    fn a_fixed_gain_is_exact_and_stops_at_full_scale() {
        let levels = played(&[0.001, 0.5], 20.0, false);
        assert!((levels[0] + 40.0).abs() < 1e-4 && levels[1] == 0.0);
    }

    #[test]
    fn quiet_audio_is_raised_and_a_bang_in_it_is_not() {
        let mut night = vec![0.001; 20_000];
        night[5007] = 0.5;
        let levels = played(&night, 0.0, true);
        assert_eq!(levels.len(), night.len());
        assert!([0, 4000, 19_999].iter().all(|&frame| (levels[frame] + 12.0).abs() < 0.01));
        assert!((levels[5007] + 6.02).abs() < 0.01);
        assert!(levels.iter().enumerate().all(|(frame, &level)| frame == 5007 || level < -11.99));
    }
}
