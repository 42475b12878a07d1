//! The demo signal: a synthesised tune in a room with birds and mains hum.

mod instruments;
mod score;

use std::thread;
use std::time::{Duration, Instant};

use self::instruments::{BLOCK_FRAMES, RATE};
use self::score::{LOOP_FRAMES, Note};
use crate::audio::{AudioError, Event, Source};
use crate::tape::Format;

/// A deterministic signal that arrives in real time, like an input's.
pub(crate) struct Demo {
    /// When frame 0 was due, once the format has been announced.
    started: Option<Instant>,
    frame: usize,
    sounding: Vec<Note>,
    block: [f32; 2 * BLOCK_FRAMES],
}

impl Demo {
    pub(crate) const FORMAT: Format = Format::float(RATE, 2);

    pub(crate) fn new() -> Self {
        Self { started: None, frame: 0, sounding: score::room(), block: [0.0; 2 * BLOCK_FRAMES] }
    }

    /// The first `frames` frames, interleaved, as fast as they can be made.
    #[cfg(test)]
    pub(crate) fn render(frames: usize) -> Vec<f32> {
        let mut demo = Self::new();
        let blocks = std::iter::repeat_with(|| {
            demo.synthesise();
            demo.block
        });
        blocks.flatten().take(2 * frames).collect()
    }

    /// Makes the next block.
    fn synthesise(&mut self) {
        self.sounding.extend(score::notes_at(self.frame % LOOP_FRAMES));
        self.block.fill(0.0);
        self.sounding.retain_mut(|note| note.mix_into(&mut self.block));
        self.frame += BLOCK_FRAMES;
    }
}

impl Source for Demo {
    fn name(&self) -> String {
        "Demo signal".to_owned()
    }

    fn is_live(&self) -> bool {
        true
    }

    fn next(&mut self) -> Result<Event<'_>, AudioError> {
        let Some(started) = self.started else {
            self.started = Some(Instant::now());
            return Ok(Event::Format(Self::FORMAT));
        };
        self.synthesise();
        let due = started + Duration::from_secs_f64(self.frame as f64 / f64::from(RATE));
        thread::sleep(due.saturating_duration_since(Instant::now()));
        Ok(Event::Frames { samples: &self.block, arrived: Instant::now() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_demo_is_loud_and_stereo_but_never_clips() {
        let samples = Demo::render(LOOP_FRAMES + 4 * RATE as usize);
        assert!(samples.iter().all(|sample| sample.abs() < 0.95));
        assert!(samples.iter().any(|sample| sample.abs() > 0.4));
        assert!(samples.chunks_exact(2).any(|frame| (frame[0] - frame[1]).abs() > 0.01));
    }

    #[test]
    fn the_live_demo_gives_the_rendered_samples_and_never_early() {
        let (mut demo, start) = (Demo::new(), Instant::now());
        assert!(matches!(demo.next(), Ok(Event::Format(Demo::FORMAT))));
        let mut live = Vec::new();
        while live.len() < 2 * 4800 {
            let Ok(Event::Frames { samples, .. }) = demo.next() else { panic!("the demo gives only frames") };
            live.extend_from_slice(samples);
        }
        assert!(start.elapsed() >= Duration::from_millis(100));
        assert_eq!(live, Demo::render(4800));
    }
}
