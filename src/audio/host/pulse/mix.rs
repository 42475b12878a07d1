//! The sum of the streams that one program plays at the same time.

use std::collections::BTreeMap;

use cpal::StreamConfig;

/// The most seconds that the sum waits for a stream that has fallen silent.
const LONGEST_WAIT: f64 = 0.25;

/// The server sends each stream's audio in packets of its own, at the same pace.
pub(super) struct Mix {
    sum: Vec<f32>,
    /// How many of those samples each stream has added to.
    added: BTreeMap<u32, usize>,
    longest: usize,
}

impl Mix {
    pub(super) fn new(config: StreamConfig) -> Self {
        let frames = (LONGEST_WAIT * f64::from(config.sample_rate)) as usize;
        Self { sum: Vec::new(), added: BTreeMap::new(), longest: frames * usize::from(config.channels) }
    }

    /// Adds the next whole frames of a stream. One that is new joins where the sum has got to.
    pub(super) fn add(&mut self, stream: u32, samples: &[f32]) {
        let added = self.added.entry(stream).or_default();
        let (shared, new) = samples.split_at(samples.len().min(self.sum.len() - *added));
        self.sum[*added..].iter_mut().zip(shared).for_each(|(sum, sample)| *sum += sample);
        self.sum.extend_from_slice(new);
        *added += samples.len();
    }

    /// Stops waiting for the streams that are no longer playing.
    pub(super) fn retain(&mut self, is_playing: impl Fn(u32) -> bool) {
        self.added.retain(|&stream, _| is_playing(stream));
    }

    /// The frames to which every stream has added.
    pub(super) fn take(&mut self) -> Vec<f32> {
        if self.sum.len() > self.longest {
            self.added.retain(|_, added| *added > 0);
        }
        let complete = self.added.values().copied().min().unwrap_or(self.sum.len());
        self.added.values_mut().for_each(|added| *added -= complete);
        self.sum.drain(..complete).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mix() -> Mix {
        Mix::new(StreamConfig { channels: 1, sample_rate: 16, buffer_size: cpal::BufferSize::Default })
    }

    #[test]
    fn streams_are_summed_whatever_their_packets_and_the_rest_of_one_that_ends_is_kept() {
        let mut mix = mix();
        mix.add(1, &[1.0, 2.0]);
        mix.add(2, &[10.0]);
        assert_eq!(mix.take(), [11.0]);
        mix.add(2, &[20.0, 30.0, 40.0]);
        assert_eq!(mix.take(), [22.0]);
        mix.retain(|stream| stream == 1);
        mix.add(1, &[3.0]);
        assert_eq!(mix.take(), [33.0]);
        mix.retain(|_| false);
        assert_eq!(mix.take(), [40.0]);
    }

    #[test]
    fn a_stream_that_falls_silent_holds_up_the_others_for_a_quarter_of_a_second() {
        let mut mix = mix();
        mix.add(1, &[]);
        mix.add(2, &[1.0; 4]);
        assert_eq!(mix.take(), [0.0; 0]);
        mix.add(2, &[1.0]);
        assert_eq!(mix.take(), [1.0; 5]);
    }
}
