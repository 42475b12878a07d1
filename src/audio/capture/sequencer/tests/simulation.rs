//! Random lives of an input: stalls, bursts, drift, sleep and losses, with the truth to compare with.

use std::time::Instant;

use fastrand::Rng;

use super::*;
use crate::fuzz::seeds;

const RATE: u32 = 1000;
const BLOCK: usize = 20;

/// What a gap should be: the number of the frame after it, its seconds and its cause.
type Loss = (usize, f64, GapCause);

/// An input whose samples are their own numbers, and the sequencer that it feeds.
struct Life {
    random: Rng,
    sequencer: Sequencer,
    /// The seconds that one block takes by the machine's clock.
    period: f64,
    /// The blocks that are delivered together.
    burst: usize,
    jitter: f64,
    /// When the last block ended.
    captured: f64,
    /// When it arrived, and when the next may.
    arrived: f64,
    blocked_until: f64,
    next_tick: f64,
    slept: f64,
    /// When each block started.
    starts: Vec<f64>,
    losses: Vec<Loss>,
}

impl Life {
    fn new(seed: u64) -> Self {
        let mut random = Rng::with_seed(seed);
        let start = Moment { instant: Instant::now(), seconds: 0.0, slept: 0.0 };
        Self {
            sequencer: Sequencer::new("Mic".to_owned(), GapCause::Idle, Format::float(RATE, 1), start),
            // Up to 300 ppm. Drift can't be seen inside a backlog, and the longest one lasts 50 s.
            period: BLOCK as f64 / f64::from(RATE) * (1.0 + (random.f64() - 0.5) * 6e-4),
            burst: random.choice([1, 1, 2, 4]).unwrap(),
            jitter: random.f64() * 0.01,
            random,
            captured: 0.0,
            arrived: 0.0,
            blocked_until: 0.0,
            next_tick: 0.0,
            slept: 0.0,
            starts: Vec::new(),
            losses: Vec::new(),
        }
    }

    fn moment(&self, seconds: f64) -> Moment {
        Moment { instant: Instant::now(), seconds, slept: self.slept }
    }

    fn between(&mut self, least: f64, most: f64) -> f64 {
        least + self.random.f64() * (most - least)
    }

    fn tick_until(&mut self, seconds: f64) {
        while self.next_tick < seconds {
            self.sequencer.tick(self.moment(self.next_tick));
            self.next_tick += TICK.as_secs_f64();
        }
    }

    /// Delivers one burst. A backlog drains `speed` times as fast as it plays.
    fn deliver(&mut self, speed: f64, mut interruption: Option<Interruption>) {
        let due = self.captured + self.burst as f64 * self.period + self.between(0.0, self.jitter);
        for _ in 0..self.burst {
            self.arrived = due.max(self.blocked_until).max(self.arrived + self.period / speed);
            self.tick_until(self.arrived);
            let first = self.starts.len() * BLOCK;
            self.starts.push(self.captured);
            self.captured += self.period;
            self.sequencer.receive(Block {
                samples: (first..first + BLOCK).map(|number| number as f32).collect(),
                arrived: self.moment(self.arrived),
                overrun: Frames(0),
                interruption: interruption.take(),
            });
        }
    }

    fn run_for(&mut self, seconds: f64) {
        let end = self.captured + seconds;
        while self.captured < end {
            self.deliver(1e4, None);
        }
    }

    /// Nothing arrives for a while, and then everything does. The catching up may itself stall.
    fn stall(&mut self) {
        let speed = self.random.choice([1.5, 4.0, 100.0]).unwrap();
        let mut stalls = 0;
        while stalls == 0 || self.arrived > self.captured + self.jitter + self.burst as f64 * self.period {
            if stalls == 0 || stalls < 3 && self.random.u32(..50) == 0 {
                self.blocked_until = self.arrived + self.between(0.1, 5.0);
                stalls += 1;
            }
            self.deliver(speed, None);
        }
        self.run_for(0.01);
    }

    fn lose(&mut self, seconds: f64, cause: GapCause) {
        self.losses.push((self.starts.len() * BLOCK, seconds, cause));
        self.captured += seconds;
    }

    fn live_through_something(&mut self) {
        let seconds = self.between(0.15, 4.0);
        match self.random.u32(..6) {
            0 => return self.stall(),
            1 => self.lose(seconds, GapCause::Stalled),
            2 => {
                self.lose(seconds / 4.0, GapCause::Overrun);
                self.deliver(1e4, Some(Interruption::Xrun));
            }
            3 => {
                self.sequencer.interrupt(GapCause::Disconnected, "gone".to_owned());
                self.lose(seconds, GapCause::Disconnected);
            }
            4 => {
                self.lose(seconds * 5000.0, GapCause::Asleep);
                self.slept += seconds * 5000.0;
                self.next_tick += seconds * 5000.0;
            }
            _ => self.run_for(seconds * 10.0),
        }
        // A loss needs this long to prove itself, but the next fault needn't wait for the proof.
        let seconds = self.between(0.6, 1.5);
        self.run_for(seconds);
    }
}

#[test]
fn every_frame_arrives_at_its_time_and_the_gaps_are_the_losses() {
    for seed in seeds("HERTZFALL_CASES", 300) {
        let mut life = Life::new(seed);
        life.run_for(1.0);
        (0..12).for_each(|_| life.live_through_something());
        life.run_for(3.0);

        let (mut next, mut gaps) = (0, Vec::<Loss>::new());
        let mut clock = None;
        while let Some(entry) = life.sequencer.pop() {
            match entry {
                Entry::Frames { samples, .. } => {
                    assert!(samples.iter().map(|&n| n as usize).eq(next..next + BLOCK), "seed {seed}");
                    let error = clock.take().map_or(0.0, |time| time - life.starts[next / BLOCK]);
                    assert!((-0.02..0.1).contains(&error), "seed {seed}: the clock is off by {error}");
                    next += BLOCK;
                }
                Entry::Other(Event::Gap { lost, cause }) => {
                    let seconds = lost.0 as f64 / f64::from(RATE);
                    match gaps.last_mut() {
                        Some(last) if (last.0, last.2) == (next, cause) => last.1 += seconds,
                        _ => gaps.push((next, seconds, cause)),
                    }
                    clock = None;
                }
                Entry::Clock(time) => clock = Some(time),
                Entry::Other(_) => {}
            }
        }
        assert_eq!(next, life.starts.len() * BLOCK, "seed {seed}");
        let is_same =
            |(gap, loss): (&Loss, &Loss)| (gap.0, gap.2) == (loss.0, loss.2) && (gap.1 - loss.1).abs() < 0.02;
        assert!(
            gaps.len() == life.losses.len() && gaps.iter().zip(&life.losses).all(is_same),
            "seed {seed}: {gaps:?} were marked, and {:?} lost",
            life.losses
        );
    }
}
