use std::f64::consts::TAU;
use std::sync::Arc;
use std::time::Instant;

use super::detector::Detector;
use super::event::overlap_ratio;
use super::finder::{Finder, Stretch};
use super::matcher::Matcher;
use super::*;
use crate::backend::Compute;
use crate::settings::{Channel, DeviceChoice};
use crate::tape::{GapCause, Tape};
use crate::units::{Frame, Frames, Hz, Span};

/// Coloured noise with sounds planted in it.
struct Night {
    rate: f64,
    samples: Vec<f32>,
    planted: Vec<(EventKind, Span, f64)>,
}

impl Night {
    /// Its level drifts by `drift` dB and back every 20 minutes.
    fn new(rate: u32, seconds: usize, drift: f64) -> Self {
        let (mut random, mut low, mut samples) = (fastrand::Rng::with_seed(3), 0.0, Vec::new());
        for second in 0..seconds {
            let gain = 0.002 * 10_f64.powf(drift / 40.0 * (TAU * second as f64 / 1200.0).sin()) as f32;
            samples.extend((0..rate).map(|_| {
                let white = random.f32() - random.f32();
                low += 0.03 * (white - low);
                gain * (white + 20.0 * low)
            }));
        }
        Self { rate: rate.into(), samples, planted: Vec::new() }
    }

    /// `wave` is given the seconds into the sound, which has `hz` among its frequencies.
    fn plant(&mut self, [start, seconds]: [f64; 2], hz: f64, wave: impl Fn(f64) -> f64) {
        let span = Span::at(Frame((start * self.rate) as i64), Frames((seconds * self.rate) as i64));
        for (index, sample) in self.samples[span.start.0 as usize..span.end.0 as usize].iter_mut().enumerate()
        {
            let time = index as f64 / self.rate;
            *sample += (wave(time) * (10.0 * time.min(seconds - time) / seconds.min(0.1)).min(1.0)) as f32;
        }
        self.planted.push((if seconds > 2.0 { EventKind::Tone } else { EventKind::Sound }, span, hz));
    }

    fn chirp(&mut self, at @ [_, seconds]: [f64; 2], [from, to]: [f64; 2], amplitude: f64) {
        self.plant(at, from.midpoint(to), |time| {
            amplitude * (TAU * time * (from + (to - from) * time / seconds / 2.0)).sin()
        });
    }

    fn thump(&mut self, start: f64, amplitude: f64) {
        self.plant([start, 0.3], 70.0, |time| {
            amplitude * (-time / 0.1).exp() * ((TAU * 70.0 * time).sin() + 0.4 * (TAU * 125.0 * time).sin())
        });
    }

    fn tape(&self) -> Arc<Tape> {
        let tape = Tape::of(self.rate as u32, 1, &self.samples);
        tape.finish();
        Arc::new(tape)
    }

    /// Each must be found once, with at most `false_alarms` more.
    #[track_caller]
    fn assert_found(&self, events: &[Event], false_alarms: usize) {
        let is_it = |event: &Event, &(kind, span, hz): &(EventKind, Span, f64)| {
            let [low, high] = event.region.band.unwrap();
            (event.kind == kind || event.kind == EventKind::Match)
                && overlap_ratio(event.region.span, span) > 0.5
                && (low.0..high.0).contains(&hz)
        };
        let others: Vec<_> =
            events.iter().filter(|event| !self.planted.iter().any(|planted| is_it(event, planted))).collect();
        for planted in &self.planted {
            assert_eq!(
                events.iter().filter(|event| is_it(event, planted)).count(),
                1,
                "{planted:?} among {others:?}"
            );
        }
        assert!(others.len() <= false_alarms, "{others:?}");
    }

    fn example(&self, tape: &Arc<Tape>, index: usize, band: [f64; 2]) -> Example {
        Example {
            tape: Arc::clone(tape),
            region: Region {
                span: self.planted[index].1,
                band: Some(band.map(Hz)),
                channel: Channel::Loudest,
            },
        }
    }
}

fn run(tape: &Arc<Tape>, query: Query) -> Vec<Event> {
    Search::new(tape, query, Channel::Loudest).run(&Compute::cpu(), &mut |_| true)
}

fn events(tape: &Arc<Tape>) -> Vec<Event> {
    run(tape, Query::Events(EventSettings::default()))
}

fn like(wanted: &[Example], unwanted: &[Example]) -> Query {
    Query::Like {
        examples: Arc::new(Examples::new(wanted, unwanted).unwrap()),
        least: Examples::USUAL_SCORE,
        most: 1000,
    }
}

#[test]
fn every_thump_chirp_and_faint_tone_in_a_drifting_hour_is_found_once() {
    let mut night = Night::new(8000, 3600, 10.0);
    for number in 0..24 {
        let start = 31.7 + 149.3 * f64::from(number);
        night.thump(start, 0.1);
        night.chirp([start + 40.0, 0.05 + 0.02 * f64::from(number)], [1500.0, 3000.0], 0.012);
    }
    // Each is some 20 dB under the noise as a whole.
    for (at, hz) in [([400.0, 180.0], 1000.0), ([1500.0, 300.0], 437.0), ([2900.0, 120.0], 3400.0)] {
        night.chirp(at, [hz, hz], 4e-4);
    }
    night.assert_found(&events(&night.tape()), 2);
}

#[test]
fn steady_noise_and_silence_have_no_events_even_with_gaps() {
    let noise = Night::new(48_000, 100, 0.0).samples;
    let kinds =
        vec![EventKind::Sound, EventKind::Tone, EventKind::Clipping, EventKind::Dropout, EventKind::Feedback];
    for samples in [&noise[..], &[0.0; 500_000], &noise[..1]] {
        let tape = Tape::of(48_000, 1, samples);
        tape.append_gap(Frames(30_000), GapCause::Unrecorded);
        tape.append(&Vec::from_iter(samples.iter().take(400_000).map(|sample| 8.0 * sample)), Instant::now());
        tape.finish();
        assert_eq!(
            run(&Arc::new(tape), Query::Events(EventSettings { kinds: kinds.clone(), ..Default::default() })),
            []
        );
    }
}

#[test]
fn bat_calls_of_three_milliseconds_are_separate_and_measured() {
    let mut night = Night::new(384_000, 3, 0.0);
    (0..20).for_each(|number| night.chirp([0.5 + 0.09 * f64::from(number), 0.003], [80e3, 40e3], 0.1));
    // Each has an echo.
    (0..20).for_each(|number| night.chirp([0.508 + 0.09 * f64::from(number), 0.003], [80e3, 40e3], 0.02));
    night.planted.truncate(20);
    let found = events(&night.tape());
    night.assert_found(&found, 0);
    let Measures { start_hz: Some(start), end_hz: Some(end), .. } = found[3].measures.unwrap() else {
        panic!()
    };
    assert!((70e3..85e3).contains(&start.0) && (35e3..50e3).contains(&end.0), "{start} to {end}");
}

#[test]
fn harmonics_share_a_box_and_another_band_has_its_own() {
    let mut night = Night::new(32_000, 20, 0.0);
    let note = |time: f64| {
        (1..=4).map(|order| 0.05 / f64::from(order) * (TAU * 2000.0 * f64::from(order) * time).sin()).sum()
    };
    night.plant([5.0, 0.3], 8000.0, note);
    night.thump(5.0, 0.2);
    let found = events(&night.tape());
    night.assert_found(&found, 0);
    assert!(
        found.iter().any(|event| event
            .region
            .band
            .is_some_and(|[low, high]| (1000.0..2000.0).contains(&low.0) && high.0 < 10e3)),
        "{found:?}"
    );
}

#[test]
fn a_box_has_the_level_of_its_sine_and_its_height_over_white_noise() {
    let mut night = Night::new(16_000, 10, 0.0);
    let mut random = fastrand::Rng::with_seed(1);
    night.samples.fill_with(|| 0.02 * (random.f32() - 0.5));
    night.chirp([4.0, 1.0], [1234.0, 1234.0], 0.1);
    let tape = night.tape();
    let measures = BoxMeter::new(None).measure(&tape, night.example(&tape, 0, [1000.0, 2000.0]).region);
    let height = 10.0 * (0.005 / (0.02_f64.powi(2) / 12.0 / 8.0)).log10();
    assert!(
        (measures.level.unwrap().0 + 20.0).abs() < 0.2 && (measures.snr_db.unwrap() - height).abs() < 1.0,
        "{measures:?}"
    );
    assert!((measures.peak_hz.unwrap().0 - 1234.0).abs() < 1.0);
}

#[test]
fn clipping_zeros_and_a_break_are_found_where_they_are() {
    let mut samples = crate::dsp::test_signals::sine(440.0, 0.5, 240_000);
    samples[48_000..50_400].iter_mut().for_each(|sample| *sample = (*sample * 3.0).clamp(-1.0, 1.0));
    samples[100_000..100_256].fill(0.0);
    samples.drain(180_000..180_040);
    let tape = Tape::of(48_000, 1, &samples);
    tape.finish();
    let found = run(
        &Arc::new(tape),
        Query::Events(EventSettings {
            kinds: vec![EventKind::Clipping, EventKind::Dropout],
            ..Default::default()
        }),
    );
    let places = Vec::from_iter(
        found
            .iter()
            .map(|event| (event.kind, event.region.span.start.0 / 100, event.region.span.length().0 / 200)),
    );
    assert_eq!(
        places,
        [(EventKind::Clipping, 480, 11), (EventKind::Dropout, 1000, 1), (EventKind::Dropout, 1800, 0)]
    );
}

/// Rising chirps at other levels, pitches and paces, and then as many falling ones.
fn calls() -> Night {
    let mut night = Night::new(16_000, 70, 0.0);
    let variants =
        [(1.0, 1.0, 0.05), (1.03, 1.0, 0.01), (0.97, 1.08, 0.3), (1.0, 0.92, 0.02), (1.02, 1.05, 0.008)];
    for (first, sweep) in [(2.0, [2000.0, 4000.0]), (8.3, [4000.0, 2000.0])] {
        for (number, (pitch, pace, amplitude)) in (0..).zip(variants) {
            night.chirp(
                [first + 14.0 * f64::from(number), 0.2 * pace],
                sweep.map(|hz| hz * pitch),
                amplitude,
            );
        }
    }
    night
}

#[test]
fn an_example_finds_its_like_at_any_level_and_nothing_else() {
    let mut night = calls();
    let tape = night.tape();
    let found = run(&tape, like(&[night.example(&tape, 0, [1900.0, 4100.0])], &[]));
    night.planted.truncate(5);
    night.assert_found(&found, 0);
    assert!(found.is_sorted_by(|a, b| a.score >= b.score) && found[0].score > Some(0.95));
}

#[test]
fn a_rejected_match_counts_against_its_like() {
    let mut night = Night::new(16_000, 40, 0.0);
    for number in 0..8 {
        let start = 2.0 + 4.0 * f64::from(number);
        night.chirp([start, 0.2], [2000.0, 4000.0], 0.05);
        if number % 2 == 1 {
            night.chirp([start + 0.14, 0.05], [2200.0, 2200.0], 0.03);
            night.planted.pop();
        }
    }
    let tape = night.tape();
    let [wanted, unwanted] = [0, 1].map(|index| [night.example(&tape, index, [1900.0, 4100.0])]);
    night.assert_found(&run(&tape, like(&wanted, &[])), 0);
    night.planted = night.planted.iter().copied().step_by(2).collect();
    night.assert_found(&run(&tape, like(&wanted, &unwanted)), 0);
}

#[track_caller]
fn assert_alike(a: &[Event], b: &[Event]) {
    let places = |events: &[Event]| {
        let mut places = Vec::from_iter(
            events.iter().map(|event| (event.region, (event.strength().unwrap() * 20.0).round())),
        );
        places.sort_by_key(|(region, _)| region.span.start);
        places
    };
    assert!(a.len() >= 5);
    assert_eq!(places(a), places(b));
}

#[test]
fn results_depend_on_neither_steps_nor_borders_nor_the_device() {
    let mut night = calls();
    night.chirp([20.0, 40.0], [700.0, 700.0], 0.002);
    night.thump(29.9, 0.2);
    let (tape, meter, cpu) = (night.tape(), BoxMeter::new(None), Compute::cpu());
    let wanted = [night.example(&tape, 0, [1900.0, 4100.0])];
    let examples = Examples::new(&wanted, &[]).unwrap();
    let in_steps = |step: usize| {
        let finders: [Box<dyn Finder>; 2] = [
            Box::new(Detector::new(&EventSettings::default(), &tape, Channel::Loudest, &meter, &[])),
            Box::new(Matcher::new(&examples, &[], tape.format().rate, Channel::Loudest, (0.5, 100))),
        ];
        finders.map(|mut finder| {
            let (stretch, end) = (Stretch { span: tape.span(), is_open: false }, tape.span().end);
            (0..end.0)
                .step_by(step)
                .map(Frame)
                .chain([end])
                .for_each(|until| finder.advance(&cpu, &tape, stretch, until));
            finder.found()
        })
    };
    in_steps(7919).iter().zip(&in_steps(1 << 30)).for_each(|(a, b)| assert_alike(a, b));
    let device = Compute::open(&DeviceChoice::OpenCl).unwrap();
    for query in
        [Query::Events(EventSettings::default()), like(&wanted, &[night.example(&tape, 5, [1900.0, 4100.0])])]
    {
        // Two of these cut a call, and all cut something.
        let borders = [2.1, 25.0, 30.0, 44.1].map(|seconds| Frame((seconds * night.rate) as i64)).into();
        let search = Search {
            borders,
            first: Some(Span::at(Frame(300_000), Frames(200_000))),
            ..Search::new(&tape, query.clone(), Channel::Loudest)
        };
        assert_alike(&search.run(&device, &mut |_| true), &run(&tape, query));
        assert_eq!(device.device().id, device.chosen().id);
    }
    assert_eq!(device.new_notices(), [""; 0]);
}

#[test]
fn a_louder_recording_that_follows_another_is_no_event() {
    let mut night = Night::new(16_000, 80, 0.0);
    night.samples[480_000..640_000].iter_mut().for_each(|sample| *sample = 10.0 * *sample + 0.05);
    let search = Search {
        borders: vec![Frame(480_000), Frame(640_000)],
        ..Search::new(&night.tape(), Query::Events(EventSettings::default()), Channel::Loudest)
    };
    assert_eq!(search.run(&Compute::cpu(), &mut |_| true), []);
}

#[test]
fn a_match_at_the_start_of_a_stretch_stays_inside_it() {
    let night = calls();
    let (example, tape) =
        (night.example(&night.tape(), 0, [1900.0, 4100.0]), Tape::of(16_000, 1, &night.samples[..16_000]));
    tape.append_gap(Frames(16_000), GapCause::Unrecorded);
    tape.append(&night.samples[32_300..64_000], Instant::now());
    tape.finish();
    let starts = Vec::from_iter(
        run(&Arc::new(tape), like(&[example], &[])).iter().map(|found| found.region.span.start),
    );
    assert_eq!(starts, [Frame(32_000)]);
}

#[test]
fn a_faint_example_does_not_match_the_hum_that_it_lies_in() {
    let mut night = Night::new(8000, 60, 0.0);
    night.plant([0.0, 60.0], 50.0, |time| {
        (1..8).map(|order| 0.02 * (TAU * 150.0 * f64::from(order) * time).sin()).sum()
    });
    night.planted.clear();
    (0..4).for_each(|number| night.chirp([5.0 + 13.0 * f64::from(number), 0.3], [1200.0, 1600.0], 0.004));
    let tape = night.tape();
    night.assert_found(&run(&tape, like(&[night.example(&tape, 0, [100.0, 1700.0])], &[])), 0);
}

#[test]
fn a_long_burst_of_noise_is_one_event() {
    let mut night = Night::new(16_000, 80, 0.0);
    night.samples[500_000..660_000].iter_mut().for_each(|sample| *sample *= 40.0);
    night.planted.push((EventKind::Sound, Span::new(Frame(500_000), Frame(660_000)), 200.0));
    night.assert_found(&events(&night.tape()), 0);
}
