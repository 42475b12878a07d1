//! What the demo plays: eight bars in A minor, of sixteen steps each.

use std::f64::consts::FRAC_PI_4;

use super::instruments::{self, AH, BLOCK_FRAMES, EE, OH, OO, RATE, Sound, Vowel};

/// A sixteenth note: 190 ms.
const STEP_FRAMES: usize = 38 * BLOCK_FRAMES;
const BAR_STEPS: usize = 16;
pub(super) const LOOP_FRAMES: usize = 8 * BAR_STEPS * STEP_FRAMES;

/// Each bar's bass note and chord, as MIDI note numbers.
const HARMONY: [(u8, [u8; 4]); 8] = [
    (33, [57, 60, 64, 71]),
    (29, [53, 57, 60, 67]),
    (36, [55, 60, 64, 67]),
    (31, [55, 59, 62, 69]),
    (33, [57, 64, 69, 72]),
    (38, [57, 62, 65, 69]),
    (29, [53, 60, 65, 69]),
    (28, [56, 59, 64, 68]),
];

/// A sung phrase: each syllable's note, length in steps and vowel.
type Phrase = &'static [(u8, usize, Vowel)];

/// The phrases, and the steps on which they start.
const SONG: [(usize, Phrase); 4] = [
    (2, &[(64, 2, OH), (69, 4, AH), (72, 2, EE), (71, 2, AH), (69, 8, AH), (65, 6, OO)]),
    (34, &[(67, 2, OO), (72, 4, AH), (76, 6, EE), (74, 7, OH)]),
    (66, &[(69, 2, AH), (76, 6, AH), (74, 2, EE), (72, 4, OH), (77, 8, AH), (74, 3, OO)]),
    (98, &[(72, 4, EE), (69, 4, OH), (65, 3, AH), (64, 7, OO)]),
];

/// A sound, at a level and a place in the stereo field.
pub(super) struct Note {
    sound: Sound,
    gains: [f64; 2],
}

impl Note {
    /// `pan` runs from −1 (left) to 1 (right).
    fn new(sound: Sound, db: f64, pan: f64) -> Self {
        let (right, left) = ((pan + 1.0) * FRAC_PI_4).sin_cos();
        Self { sound, gains: [left, right].map(|share| share * 10_f64.powf(db / 20.0)) }
    }

    /// Adds the next frames to a stereo block, and says whether the note goes on.
    pub(super) fn mix_into(&mut self, block: &mut [f32]) -> bool {
        block.chunks_exact_mut(2).all(|frame| {
            let Some(sample) = self.sound.next() else { return false };
            frame.iter_mut().zip(self.gains).for_each(|(slot, gain)| *slot += (sample * gain) as f32);
            true
        })
    }
}

/// The sounds that never stop.
pub(super) fn room() -> Vec<Note> {
    vec![
        Note::new(instruments::hum(), -58.0, 0.0),
        Note::new(instruments::pink(1), -76.0, -1.0),
        Note::new(instruments::pink(2), -76.0, 1.0),
    ]
}

/// The notes that start at this frame of the loop.
pub(super) fn notes_at(frame: usize) -> Vec<Note> {
    if !frame.is_multiple_of(STEP_FRAMES) {
        return Vec::new();
    }
    let step = frame / STEP_FRAMES;
    // The band rests for the second half of every fourth bar, which shows the quiet sounds.
    let band_plays = step % (4 * BAR_STEPS) < 3 * BAR_STEPS + BAR_STEPS / 2;
    let band = [drum(step), cymbal(step), bass(step), guitar(step)].into_iter().filter(|_| band_plays);
    band.chain([singer(step), wildlife(step), sweep(step)]).flatten().collect()
}

fn drum(step: usize) -> Option<Note> {
    match step % BAR_STEPS {
        0 | 7 | 10 => Some(Note::new(instruments::kick(), -7.0, 0.0)),
        4 | 12 => Some(Note::new(instruments::snare(step as u64), -17.0, 0.1)),
        _ => None,
    }
}

fn cymbal(step: usize) -> Option<Note> {
    let (decay, db) = match step % BAR_STEPS {
        14 => (0.07, -27.0),
        2 | 6 | 10 => (0.018, -24.0),
        0 | 8 | 9 => (0.01, -31.0),
        _ => return None,
    };
    Some(Note::new(instruments::hat(decay, step as u64), db, 0.5))
}

fn bass(step: usize) -> Option<Note> {
    let (interval, steps) = match step % BAR_STEPS {
        0 => (0, 3),
        3 => (12, 3),
        8 => (7, 3),
        11 => (12, 2),
        14 => (0, 2),
        _ => return None,
    };
    let hz = hz_from_note(HARMONY[step / BAR_STEPS].0 + interval);
    Some(Note::new(instruments::bass(hz, seconds_from_steps(steps)), -14.0, 0.0))
}

/// Picks through the bar's chord, a string every other step.
fn guitar(step: usize) -> Option<Note> {
    const STRINGS: [usize; 8] = [0, 1, 2, 3, 0, 2, 1, 3];
    let string = STRINGS[step % BAR_STEPS / 2];
    let hz = hz_from_note(HARMONY[step / BAR_STEPS].1[string]);
    step.is_multiple_of(2).then(|| Note::new(instruments::pluck(hz), -21.0, string as f64 * 0.3 - 0.7))
}

fn singer(step: usize) -> Option<Note> {
    let (_, phrase) = SONG.iter().find(|(start, _)| *start == step)?;
    let syllables =
        phrase.iter().map(|&(note, steps, vowel)| (hz_from_note(note), seconds_from_steps(steps), vowel));
    Some(Note::new(instruments::voice(syllables.collect()), -13.0, 0.0))
}

fn wildlife(step: usize) -> Option<Note> {
    match step {
        26 | 56 | 92 => Some(Note::new(instruments::chirps(5, 0.2, 3200.0, 7500.0), -30.0, -0.6)),
        8 | 84 | 121 => Some(Note::new(instruments::chirps(3, 0.3, 9500.0, 4500.0), -34.0, 0.7)),
        // A bat, low enough for this sample rate.
        15 | 55 | 78 | 119 => Some(Note::new(instruments::chirps(8, 0.16, 22_000.0, 13_000.0), -36.0, 0.3)),
        _ => None,
    }
}

fn sweep(step: usize) -> Option<Note> {
    let (from, to) = match step {
        44 => (60.0, 20_000.0),
        108 => (20_000.0, 60.0),
        _ => return None,
    };
    Some(Note::new(instruments::sweep(from, to, seconds_from_steps(20)), -27.0, 0.0))
}

fn hz_from_note(note: u8) -> f64 {
    440.0 * ((f64::from(note) - 69.0) / 12.0).exp2()
}

fn seconds_from_steps(steps: usize) -> f64 {
    (steps * STEP_FRAMES) as f64 / f64::from(RATE)
}
