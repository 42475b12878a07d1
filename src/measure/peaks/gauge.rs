//! The measurement itself.

use std::sync::Arc;

use super::bass::Bass;
use super::feedback::{Listener, prominent};
use super::list::Lister;
use super::series::Peak;
use super::statistics::{BinStatistics, PowerStatistics};
use super::{Lobe, Ring};
use crate::backend::{Compute, Job, Values};
use crate::calibration::Calibration;
use crate::dsp::{Grid, Pool, Windows};
use crate::measure::average::{Average, inside};
use crate::measure::spectrum::Spectrum;
use crate::measure::{Gauge, Measurement};
use crate::settings::{AnalysisSettings, FftSize, Transform};
use crate::tape::{Format, Signal, Tape};
use crate::units::{Frame, Hz, SampleRate, Span};

/// Windows are pooled into columns of about this many seconds.
const COLUMN: f64 = 0.085;
/// The seconds that a quick average covers, and that it covers in the bass.
const QUICK: [f64; 2] = [1.0, 4.5];
/// The seconds for which a live list stands still, so that it can be read.
const REST: f64 = 0.3;
/// The seconds for which a live ring is shown after it stops.
const RING_MEMORY: f64 = 10.0;
/// The most values that one job may give.
const VALUES_PER_JOB: usize = 1 << 21;

/// What audio the list describes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Scope {
    /// Live: the last second.
    #[default]
    Quick,
    /// Live: everything since the start.
    Long,
    /// A file or a selection, with every ring in it.
    Whole,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct PeaksRecipe {
    pub(crate) analysis: AnalysisSettings,
    pub(crate) scope: Scope,
    pub(crate) calibration: Calibration,
}

/// What has been found. Every level is corrected for the microphone.
#[derive(Clone, Debug, Default)]
pub(crate) struct Peaks {
    pub(super) list: Vec<Peak>,
    pub(crate) rings: Vec<Ring>,
    /// `None` when there is no audio to average.
    pub(crate) spectrum: Option<Spectrum>,
}

pub(crate) struct PeaksGauge {
    settings: PeaksRecipe,
    rate: SampleRate,
    transform: Transform,
    /// The windows of the next column.
    column: Windows,
    lobe: Lobe,
    statistics: PowerStatistics,
    /// For audio that is shorter than a window. It is dropped once one fits.
    fallback: Option<Average>,
    /// `None` when the chosen window is much longer than its own.
    bass: Option<Bass>,
    listener: Listener,
    /// The last reading, and the end of its audio.
    shown: Option<(Peaks, Frame)>,
    values: Values,
}

impl PeaksGauge {
    /// Takes in the windows that end by `end`, in multiples of `multiple`.
    fn add_windows(&mut self, compute: &Compute, tape: &Tape, end: Frame, multiple: usize) {
        let (size, Windows { hop, count: group, .. }) = (self.transform.size, self.column);
        let most = group * (VALUES_PER_JOB / self.transform.length).max(1);
        while let Some(spare) = (end - self.column.start).count().checked_sub(size) {
            let count = ((spare / hop.count() + 1) / multiple * multiple).min(most);
            if count == 0 {
                break;
            }
            let run = Windows { count, ..self.column };
            self.column.start += hop * count as i64;
            for (index, stretch) in tape.stretches(run.span(size)).into_iter().enumerate() {
                if index > 0 {
                    self.statistics.interrupt();
                    self.listener.interrupt();
                }
                self.add_run(compute, tape, inside(run, size, stretch));
            }
        }
    }

    fn add_run(&mut self, compute: &Compute, tape: &Tape, run: Windows) {
        if run.count == 0 {
            return;
        }
        self.fallback = None;
        let (signal, group) = (Signal::from_tape(tape, self.settings.analysis.channel), self.column.count);
        compute.run(&Job::new(self.transform, signal, run).pooled(group, Pool::Mean), &mut self.values);
        let windows_of = |index: usize| run.part(index * group..(index + 1) * group);
        let column = |index, powers: &mut Vec<f64>| {
            self.values.copy_column(index, powers);
            windows_of(index).count as f64 / group as f64
        };
        let tones =
            self.statistics.add(self.values.column_count(), column, |powers| prominent(powers, &self.lobe));
        for (index, tones) in tones.into_iter().enumerate() {
            let seconds =
                self.rate.seconds_from_frames(windows_of(index).span(self.transform.size).end - Frame(0));
            self.listener.add(&tones, &self.lobe, seconds);
        }
    }

    fn conclude(&self, mean: Option<BinStatistics>, compute: &Compute) -> Peaks {
        let (bins, calibration) = (self.transform.bins(self.rate), &self.settings.calibration);
        let Some(mean) = mean else { return Peaks::default() };
        let lister = Lister {
            channel: self.settings.analysis.channel,
            mean: &mean,
            lobe: &self.lobe,
            bins,
            precision: self.transform.precision,
            calibration,
        };
        let gain = |bin: u32| calibration.gain(Hz(f64::from(bin) * bins.spacing().0));
        let powers = (0..).zip(&mean.powers).map(|(bin, power)| power * gain(bin)).collect();
        Peaks {
            list: lister.peaks(self.bass.as_ref(), compute),
            rings: Vec::new(),
            spectrum: Some(Spectrum { bins, powers: Arc::new(powers), held: None }),
        }
    }
}

impl Measurement for PeaksGauge {
    type Result = Peaks;

    fn add(&mut self, compute: &Compute, tape: &Tape, end: Frame) {
        self.add_windows(compute, tape, end, self.column.count);
        self.fallback.iter_mut().for_each(|average| average.add(compute, tape, end));
        self.bass.iter_mut().for_each(|bass| bass.add(tape, end));
    }

    fn needed_from(&self) -> Frame {
        let others =
            [self.fallback.as_ref().map(Average::needed_from), self.bass.as_ref().map(|bass| bass.next)];
        others.into_iter().flatten().fold(self.column.start, Frame::min)
    }

    fn finish(mut self, compute: &Compute, tape: &Tape, end: Frame) -> Peaks {
        self.add(compute, tape, end);
        self.add_windows(compute, tape, end, 1);
        let short = self.fallback.take().and_then(|average| average.finish(compute, tape, end));
        let mean = match short.filter(|short| short.transform.size >= FftSize::MIN) {
            Some(short) => {
                (self.transform, self.lobe) = (short.transform, Lobe::new(short.transform));
                Some(BinStatistics::of_one_window(short.powers))
            }
            None => self.statistics.mean(),
        };
        Peaks { rings: self.listener.rings.clone(), ..self.conclude(mean, compute) }
    }
}

impl Gauge for PeaksGauge {
    type Settings = PeaksRecipe;

    fn start(settings: &PeaksRecipe, Format { rate, .. }: Format, start: Frame) -> Self {
        let (analysis, scope) = (settings.analysis, settings.scope);
        let (transform, grid @ Grid { hop, size }) = (analysis.transform(rate), analysis.grid(rate));
        let group = ((COLUMN / rate.seconds_from_frames(hop)).round() as usize).max(1);
        let [column_seconds, window_seconds] =
            [hop * group as i64, size].map(|length| rate.seconds_from_frames(length));
        let first = grid.span(grid.inside(Span::default()).start).start;
        let [memory, bass_memory] = QUICK.map(|seconds| (scope == Scope::Quick).then_some(seconds));
        let keep = memory.map(|seconds| (seconds / column_seconds).ceil() as usize);
        let ring_memory = (scope != Scope::Whole).then_some(RING_MEMORY);
        Self {
            settings: settings.clone(),
            rate,
            transform,
            column: Windows { start: start + (first - Frame(0)), hop, count: group },
            lobe: Lobe::new(transform),
            statistics: PowerStatistics::new(transform, hop, group, keep),
            fallback: Some(Average::new(transform, hop, analysis.channel, start)),
            bass: (window_seconds < 2.5 * super::bass::SECONDS)
                .then(|| Bass::new(analysis.channel, rate, start, bass_memory)),
            listener: Listener::new(
                transform.bins(rate).spacing(),
                column_seconds,
                window_seconds,
                ring_memory,
            ),
            shown: None,
            values: Values::default(),
        }
    }

    fn read(&mut self, compute: &Compute, _: &Tape, end: Frame) -> Peaks {
        let rest = self.rate.frames_from_seconds(REST);
        let standing = self.shown.take().filter(|(peaks, at)| peaks.spectrum.is_some() && end < *at + rest);
        let (peaks, at) = standing.unwrap_or_else(|| (self.conclude(self.statistics.mean(), compute), end));
        self.shown = Some((peaks.clone(), at));
        Peaks { rings: self.listener.rings.clone(), ..peaks }
    }
}
