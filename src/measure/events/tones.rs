//! Finds tones that last for ten seconds or for hours, by how they stand above the frequencies beside them.

use super::event::{Measures, overlap_ratio};
use super::finder::Stretch;
use crate::backend::tones::{RUN, STRIDE};
use crate::backend::{Candidate, Compute, Job, Scan};
use crate::dsp::{Pool, Window, Windows};
use crate::settings::{Channel, FftSize, Transform};
use crate::tape::{Signal, Tape};
use crate::units::{Frame, Frames, Hz, Power, SampleRate, Span};
/// The mean ratios of a bin to its neighbours: in noise, where a tone goes on, where it comes back, and where one is proved.
const NOISE: f32 = 0.93;
const EDGE: f32 = 1.65;
const RETURN: f32 = 2.0;
const CORE: f32 = 2.35;

/// A tone whose ratio never reaches this is faint, and may be lost in the noise for up to so many runs.
const CLEAR: f32 = 2.95;
const LONGEST_FADE: i64 = 12;

/// The windows in a column, and the most runs in a job.
const GROUP: usize = 2;
const MOST_RUNS: i64 = 24;

/// The bins by which a tone may move from one run to the next.
const DRIFT: u32 = 2;

/// One frequency that holds.
#[derive(Clone, Copy, Debug)]
pub(super) struct Line {
    pub(super) span: Span,
    pub(super) band: [Hz; 2],
    pub(super) measures: Measures,
}

struct Track {
    channel: Channel,
    /// Its highest bin in each run, with the run's number.
    points: Vec<(i64, Candidate)>,
    height: f32,
}

pub(super) struct Tones {
    transform: Transform,
    noise_bins: f64,
    rate: SampleRate,
    channel: Channel,
    band: [Hz; 2],
    /// The present stretch, and the number of its next run.
    stretch: Span,
    next: i64,
    tracks: Vec<Track>,
    ended: Vec<Line>,
}

impl Tones {
    pub(super) fn new(rate: SampleRate, channel: Channel, band: [Hz; 2]) -> Self {
        let transform = Transform::plain(FftSize::near(0.7, rate, 64, 1 << 17).get(), Window::Hann);
        Self {
            transform,
            noise_bins: transform.noise_bins(),
            rate,
            channel,
            band,
            stretch: Span::default(),
            next: 0,
            tracks: Vec::new(),
            ended: Vec::new(),
        }
    }

    /// The frames from one column to the next.
    fn column(&self) -> i64 {
        (GROUP * self.transform.size / 2) as i64
    }

    pub(super) fn advance(&mut self, compute: &Compute, tape: &Tape, stretch: Stretch, until: Frame) {
        let (hop, stride, size) = (Frames::of(self.transform.size / 2), STRIDE as i64, self.transform.size);
        let columns = ((until - stretch.span.start).0 - hop.0) / self.column();
        let (runs, spacing) = ((columns - RUN as i64).div_euclid(stride) + 1, self.rate.hz() / size as f64);
        self.stretch = Span::new(stretch.span.start, until);
        while self.next < runs {
            let count = (runs - self.next).min(MOST_RUNS);
            let start = stretch.span.start + Frames(self.next * stride * self.column());
            let windows = Windows { start, hop, count: GROUP * ((count - 1) as usize * STRIDE + RUN) };
            let mut found = Vec::new();
            for channel in self.channel.parts(tape.format().channels) {
                let job = Job::new(self.transform, Signal::from_tape(tape, channel), windows)
                    .pooled(GROUP, Pool::Mean);
                let mut bins = compute.scan(&job, Scan::Tones { least: EDGE });
                bins.retain(|bin| {
                    (self.band[0].0..=self.band[1].0).contains(&(f64::from(bin.row) * spacing))
                });
                let peaks = bins.chunk_by(|a, b| a.column == b.column && a.row + 1 == b.row);
                found.extend(peaks.filter_map(|peak| Some((channel, joined(peak)?))));
            }
            for run in self.next..self.next + count {
                let column = ((run - self.next) * stride) as u32;
                found
                    .iter()
                    .filter(|(_, peak)| peak.column == column)
                    .for_each(|&(channel, peak)| self.follow(channel, run, peak));
                self.end_tracks(
                    |track| {
                        run - track.last().0
                            > if track.height < CLEAR && track.height >= RETURN { LONGEST_FADE } else { 0 }
                    },
                    run + 1,
                );
            }
            self.next += count;
        }
        if stretch.ends_at(until) {
            self.end_tracks(|_| true, self.next);
            self.next = 0;
        }
    }

    fn follow(&mut self, channel: Channel, run: i64, peak: Candidate) {
        let goes_on = |track: &&mut Track| {
            let (last_run, last) = track.last();
            track.channel == channel
                && last.row.abs_diff(peak.row) <= DRIFT
                && (last_run + 1 == run || last_run < run && peak.value >= RETURN)
        };
        match self.tracks.iter_mut().find(goes_on) {
            Some(track) => {
                track.points.push((run, peak));
                track.height = track.height.max(peak.value);
            }
            None => self.tracks.push(Track { channel, points: vec![(run, peak)], height: peak.value }),
        }
    }

    fn end_tracks(&mut self, has_ended: impl Fn(&Track) -> bool, runs: i64) {
        for track in Vec::from_iter(self.tracks.extract_if(.., |track| has_ended(track))) {
            self.ended.extend(self.line(&track, runs));
        }
    }

    /// With those that are still going on.
    pub(super) fn lines(&self) -> Vec<Line> {
        self.ended
            .iter()
            .copied()
            .chain(self.tracks.iter().filter_map(|track| self.line(track, self.next)))
            .collect()
    }

    /// `None` if the track proves no tone. The stretch has had so many `runs`.
    fn line(&self, track: &Track, runs: i64) -> Option<Line> {
        let plateau = if track.height < CLEAR { (track.height - 0.3).max(CORE - 0.2) } else { track.height };
        let share = |peak: &Candidate| f64::from(((peak.value - NOISE) / (plateau - NOISE)).min(1.0));
        let points: Vec<_> = track.points.iter().filter(|(_, peak)| share(peak) >= 0.5).collect();
        let (&&(first_run, first), &&(last_run, last)) =
            points.first().zip(points.last()).filter(|_| track.height >= CORE)?;
        // A run that a tone only partly fills tells where that begins or ends.
        let at = |run: i64, share: f64| {
            self.stretch.start
                + Frames(
                    ((run as f64 * STRIDE as f64 + share * RUN as f64 + 0.25) * self.column() as f64) as i64,
                )
        };
        let start = if first_run == 0 && share(&first) > 0.95 {
            self.stretch.start
        } else {
            at(first_run, 1.0 - share(&first))
        };
        let end = if last_run + 1 == runs && share(&last) > 0.95 {
            self.stretch.end
        } else {
            at(last_run, share(&last))
        };
        let spacing = self.rate.hz() / self.transform.size as f64;
        let hz = |row: f64| Hz(row * spacing);
        let rows = || points.iter().map(|(_, peak)| f64::from(peak.row));
        let power = points.iter().map(|(_, peak)| f64::from(peak.power) / share(peak)).sum::<f64>()
            / points.len() as f64;
        let measures = Measures {
            channel: track.channel,
            level: Some(Power(power / self.noise_bins).db()),
            peak_hz: Some(hz(rows().sum::<f64>() / points.len() as f64)),
            ..Measures::default()
        };
        let band = [hz(rows().fold(f64::MAX, f64::min) - 2.0), hz(rows().fold(0.0, f64::max) + 2.0)];
        Some(Line { span: Span::new(start, end), band, measures })
    }
}

impl Track {
    fn last(&self) -> (i64, Candidate) {
        self.points[self.points.len() - 1]
    }
}

/// The strongest of neighbouring bins, with the power of them all.
fn joined(bins: &[Candidate]) -> Option<Candidate> {
    let strongest = bins.iter().max_by(|a, b| a.power.total_cmp(&b.power))?;
    Some(Candidate { power: bins.iter().map(|bin| bin.power).sum(), ..*strongest })
}

/// Each tone with its harmonics, the strongest line first.
pub(super) fn families(mut lines: Vec<Line>) -> Vec<Vec<Line>> {
    /// A line this far under another at the same time is an artefact of that.
    const ARTEFACT_DB: f64 = 60.0;
    let level = |line: &Line| line.measures.level.map_or(0.0, |level| level.0);
    lines.sort_by(|a, b| a.band[0].0.total_cmp(&b.band[0].0));
    let covers = |a: &Line, b: &Line| 2 * a.span.intersect(b.span).length().0 > b.span.length().0;
    let is_artefact = |line: &Line| {
        lines.iter().any(|other| covers(other, line) && level(other) > level(line) + ARTEFACT_DB)
    };
    let mut families: Vec<Vec<Line>> = Vec::new();
    for line in lines.iter().filter(|line| !is_artefact(line)) {
        let is_related = |family: &&mut Vec<Line>| {
            let [lowest, own] = [&family[0], line].map(|line| line.measures.peak_hz.map_or(1.0, |hz| hz.0));
            let error = (family[0].band[1].0 - family[0].band[0].0) / 8.0;
            // The lowest line may be the second harmonic, as in a transformer's hum.
            let order = 2.0 * own / lowest;
            let is_harmonic = (order - order.round()).abs() * lowest / 2.0
                < (error * (1.0 + order / 2.0)).min(lowest / 8.0)
                && (order < 24.5 || family.len() > 2);
            is_harmonic
                && (overlap_ratio(family[0].span, line.span) > 0.7
                    || covers(&family[0], line) && level(line) < level(&family[0]))
        };
        match families.iter_mut().find(is_related) {
            Some(family) => family.push(*line),
            None => families.push(vec![*line]),
        }
    }
    families.iter_mut().for_each(|family| family.sort_by(|a, b| level(b).total_cmp(&level(a))));
    families
}
